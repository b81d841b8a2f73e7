/* What there is to say of the loop that some rows are in at one time. */
#pragma once

#include "analysis/loops/profile.h"

/* All plain text, never markup. */
struct loop_annotation {
    char *title;
    GStrv notes;
    GStrv advice; /* for each, its gain and then its text */
    char *model;
};

/* The loop that most of the rows are in, or NO_LOOP. `who` gets those rows' ranks, in words. */
uint32_t loop_of_rows(const struct hot_loops *hot, const uint32_t *rows, size_t count,
                      int64_t time_ns, GString *who);

struct loop_annotation loop_annotation_of(const struct loop_profile *profile, uint32_t loop);
void loop_annotation_release(struct loop_annotation *annotation);
