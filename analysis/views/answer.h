/* What `--cfg` gives: one table of a view, on one trace. */
#pragma once

#include "analysis/table/writers.h"
#include "analysis/views/view.h"

/* `choice` is the name of a table or a window, or a table's number from 1. With NULL it takes the
 * last table or, if there is none, the last window that is open. A window gives its time by value.
 * The result lasts as long as the view. */
MUST_USE const struct view_table *view_choose(struct view *view, const char *choice,
                                              GError **error);

/* The window of that name or, with NULL, the last that is open. */
MUST_USE const struct view_window *view_choose_window(const struct view *view, const char *name,
                                                      GError **error);

/* Works out the cells. What a reader should know of them goes to the selection's observer. */
MUST_USE struct view_answer *view_answer_new(const struct view *view,
                                             const struct view_table *chosen,
                                             const struct timeline *timeline,
                                             const struct selection *selection, GError **error);

/* As often as need be. The answer must outlive the table's use. */
void view_answer_fill(const struct view_answer *answer, struct table *table);
void view_answer_write(const struct view_answer *answer, const struct table_writer *writer,
                       FILE *out);
const struct layout *view_answer_layout(const struct view_answer *answer);
void view_answer_free(struct view_answer *answer);

typedef struct view_answer ViewAnswer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ViewAnswer, view_answer_free)
