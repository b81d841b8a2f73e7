/* Turns calls of the timeline into a problem. */
#pragma once

#include "analysis/check/mpi/checker.h"

enum {
    MAX_COMPLAINT_PLACES = 4,
};

struct complaint {
    const char *kind;
    enum severity severity;
    struct {
        const char *role;
        struct spot spot;
    } places[MAX_COMPLAINT_PLACES]; /* up to one without a role; the first gives the rank */
    uint64_t count;                 /* 0 stands for 1 */
    bool lasts;                     /* until the run's end */
    bool keeps_own_row;
};

/* Leaves out what is outside the selection. */
PRINTF_LIKE(3, 4)
void complaint_add(struct checker *checker, const struct complaint *complaint, const char *format,
                   ...);

/* Appends `from rank 1 with tag 5`, `to rank 0 with tag 2` or `from any rank with any tag`. */
void complaint_append_ends(GString *text, bool is_send, int64_t peer, int64_t tag);
