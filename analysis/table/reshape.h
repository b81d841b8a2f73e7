/* Tables that are made of another. Each result starts zeroed, and needs table_release(). */
#pragma once

#include "analysis/table/table.h"

/* Appends the rows to `copy`, which owns all their texts and takes the first source's columns. */
void table_append_copy(struct table *copy, const struct table *source);

/* A tree for people: its first text is indented, and its depth and path are left out. False if
 * `source` is no tree. The result borrows the source's texts. */
bool table_outline(struct table *outline, const struct table *source);

/* A row for each column that has a value, and a column for each row, named by its first text. It
 * borrows the source's texts. */
void table_turn(struct table *turned, const struct table *source);
