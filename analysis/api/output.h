/* Takes the cells of a user's table. */
#pragma once

#include "analysis/api/trace.h"

/* Calls `fill`, unless this is the second making of a long table: a user's code may have state or
 * side effects, so the rows then come from a scratch file. A failure goes to the table. */
void output_fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection, const char *name, ranktape_fill *fill,
                 void *data);
