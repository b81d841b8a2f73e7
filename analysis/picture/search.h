/* Finds the nearest call or stroke of some name. */
#pragma once

#include "analysis/picture/strokes.h"

struct search {
    const struct timeline *timeline;
    struct row_list rows;
    struct span span; /* in which it must begin */
    bool may_begin_earlier;
    bool backward;    /* the last, and not the first */
    const char *text; /* NULL for any; in any letter case, and a part of a name will do */
    bool needs_whole_name;
    const atomic_bool *cancel;
    const struct merge_observer *observer;
};

/* In both, a stroke with no length says that there is none. */

/* The text may also be in the function or the file:line of the call's site. */
struct stroke search_calls(const struct search *search, bool by_class);
struct stroke search_strokes(const struct search *search, struct stroke_source *source);
