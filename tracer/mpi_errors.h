/* What MPI's error codes mean for a recording, and the ways in which a rank ends before its time.
 */
#pragma once

#include "tracer/mpi_family.h"

/* A collective whose arguments MPI refused never met the other ranks. After other errors it has. */
bool error_is_refusal(int result);

/* A truncated receive fails, but has taken its message. */
bool error_is_truncation(int result);

/* Whether the request of `status` is over, although its wait or test returned an error. */
bool error_has_ended(int result, const MPI_Status *status);

RARE uint8_t *encode_error(uint8_t *to, int result);

/* Where `result` only points to the statuses, writes the first error in them. */
RARE uint8_t *encode_error_in_status(uint8_t *to, int result, const MPI_Status *statuses,
                                     int count);

void errors_note_if_fatal(const void *handler, int code, const char *function);
void errors_note_exit(void);
