/* Tables that are made of another. Each result starts zeroed, and needs table_release(). */
#pragma once

#include "analysis/table/table.h"

/* Appends the rows to `copy`, which owns all their texts and takes the first source's columns. */
void table_append_copy(struct table *copy, const struct table *source);

/* Appends one row, with texts of its own, and returns it. */
struct value *table_add_copy(struct table *table, const struct value *row);

/* `compare` gets two rows. Equal ones keep their order. */
void table_sort_rows(struct table *table, GCompareDataFunc compare, void *data);

/* The number of columns if it is no tree. */
size_t table_depth_column(const struct table *table);

/* For people: details are left out, as are a tree's depth and path, by which its first text is
 * indented. False if that changes nothing. The result borrows the source's texts. */
bool table_outline(struct table *outline, const struct table *source);

/* A row for each column that has a value, and a column for each row, named by its first text. It
 * borrows the source's texts. */
void table_turn(struct table *turned, const struct table *source);
