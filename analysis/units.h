/* Times and sizes as people read and type them, the same in every locale. */
#pragma once

#include "formats/compiler.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads `1.5s`, `200ms`, `3 us`, `40ns`, `2min` or `1h`. A bare number is seconds. */
MUST_USE bool units_parse_time(const char *text, int64_t *time_ns, GError **error);

/* Reads `5%` or `0.05`. A failure names the option. */
MUST_USE bool units_parse_share(const char *option, const char *text, double *share,
                                GError **error);

/* Three or four digits and a unit: `1.25 ms`. The caller frees each result. */
char *units_format_duration(int64_t duration_ns);

/* A time with the digits that tell apart times `step_ns` from each other, in the unit that suits
 * `scale_ns`: (1250000, 10000, 2000000) gives `1.25 ms`. */
char *units_format_time(int64_t time_ns, int64_t step_ns, int64_t scale_ns);

/* The least of 1, 2, 5, 10, 20... that is no less than `least_ns`. */
int64_t units_round_step_ns(double least_ns);
