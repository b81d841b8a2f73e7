/* Writes a table as text for people, or as CSV or JSON for programs. */
#pragma once

#include "analysis/table/table.h"

#include <stdio.h>

struct table_writer {
    const char *name;
    /* A failed write is left for the caller to find with ferror(). */
    void (*write)(const struct table *table, FILE *out);
};

/* Any letter case. NULL, with `error` naming the choices, if there is none of that name. */
const struct table_writer *table_writer_find(const char *name, GError **error);

void table_write_text(const struct table *table, FILE *out);
void table_write_csv(const struct table *table, FILE *out);
void table_write_json(const struct table *table, FILE *out);

/* CSV with tabs, which a spreadsheet takes from the clipboard. */
void table_write_tabbed(const struct table *table, FILE *out);

/* Widens the table's `least_widths` to those of its values. */
void table_measure_text(struct table *table);

/* For the writers. Both append to `line`, whatever the locale. */
void append_integer(GString *line, int64_t number);
void append_exact_number(GString *line, const struct value *value);

/* Writes and empties `pending` once it is worth a write, or always if `is_last`. */
void write_pending(GString *pending, FILE *out, bool is_last);

/* Only for the table `stacks`. */
void table_write_folded(const struct table *table, FILE *out);

/* A paragraph of 100 columns, indented as far as `lead` is long. Returns its lines. */
size_t write_wrapped(FILE *out, const char *lead, const char *text);
