/* A run's problems with their states, and the forms in which they are shown. */
#pragma once

#include "analysis/check/problem_list.h"
#include "analysis/selection.h"
#include "analysis/table/table.h"

/* All may be 0. */
struct check_options {
    char *baseline;
    char **suppressions; /* in place of the usual files */
    gboolean is_afresh;
};

/* In the order in which they are shown. `options` may be NULL. NULL after a failure. */
MUST_USE struct problems *check_run(const struct timeline *timeline,
                                    const struct selection *selection,
                                    const struct check_options *options, GError **error);

/* Both append to a table that starts zeroed, which owns its texts. `index` is of the list. */
void problem_add_row(struct table *table, const struct problems *problems, size_t index);
void problem_add_frames(struct table *table, const struct problems *problems, size_t index);

/* The table `problems`. */
void problems_fill_table(struct table *table, const struct problems *problems);

/* The rest is for people. The caller frees each text that is not constant. */

/* `2 errors and 1 warning`, or `No problem`. */
char *problems_headline(const struct problems *problems);

/* Sentences on what was looked for, and on what has changed since the baseline. */
char *problems_account(const struct problems *problems);

/* `new, ranks 0-3, 12 times, first at 1.5 s`, for a row of the table. */
char *problem_circumstances(const struct table *problems, size_t row);

/* For the same: an open problem's severity, and else its state. */
const char *problem_standing(const struct table *problems, size_t row);

/* `solve at solve.c:12`, or the part of that which a row of either table has. */
char *problem_frame_words(const struct table *table, size_t row);

/* A row of the first table, with its rows of the second, which start at `*frame`. */
void problem_write_text(const struct table *problems, size_t row, const struct table *frames,
                        size_t *frame, FILE *out);
void problems_write_text(const struct problems *problems, FILE *out);
void problems_write_sarif(const struct problems *problems, FILE *out);
