/* The part of a run that `--from`, `--to` and `--ranks` choose. */
#pragma once

#include "formats/timeline.h"

struct loop_options;
struct merge_observer;
struct source_options;
struct what_if;

/* As the user typed them. NULL means no narrowing. */
struct selection_text {
    char *from;
    char *to;
    char *ranks;
};

struct selection {
    int64_t from_ns; /* [from_ns, to_ns) is not empty and lies within the run */
    int64_t to_ns;
    GArray *rows; /* uint32_t, ascending: every row of the chosen ranks */
    uint32_t rank_count;

    /* The asker may then set these. */
    const struct merge_observer *observer; /* hears of long work */
    const struct what_if *what_if;         /* for a replay */
    const struct loop_options *loop_options;
    const struct source_options *source_options;
};

/* Checks what can be checked without a timeline, so that a typing error need not wait for a merge.
 */
MUST_USE bool selection_check_text(const struct selection_text *text, GError **error);

/* On success, release with selection_release(), which also accepts a zeroed selection. */
MUST_USE bool selection_parse(struct selection *selection, const struct selection_text *text,
                              const struct timeline *timeline, GError **error);
void selection_release(struct selection *selection);

/* Without a timeline: a flag for each rank, which the caller frees. `text` may be NULL. */
MUST_USE bool *selection_parse_ranks(const char *text, uint32_t rank_count, GError **error);

/* Never NULL. */
const struct merge_observer *selection_observer(const struct selection *selection);

static inline struct timeline_row selection_row(const struct selection *selection,
                                                const struct timeline *timeline, guint index)
{
    return timeline_row(timeline, g_array_index(selection->rows, uint32_t, index));
}
