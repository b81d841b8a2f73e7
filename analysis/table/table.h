/* The one form that every answer takes. */
#pragma once

#include "formats/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum value_type {
    VALUE_UNKNOWN,
    VALUE_TEXT,
    VALUE_ID, /* a number that names something, such as a rank */
    VALUE_COUNT,
    VALUE_BYTES,
    VALUE_TIME, /* held in nanoseconds, and written as seconds */
    VALUE_RATIO,
    VALUE_REAL,
    VALUE_MIXED, /* only for a column: each of its values has its own type */
};

struct value {
    enum value_type type;
    union {
        int64_t number;
        double real;
        const char *text; /* valid UTF-8 that outlives the table, such as the timeline's */
    };
};

/* What a comparison makes of a column. */
enum column_use {
    COLUMN_USUAL, /* texts and ids are keys, and the rest go by their types and names */
    COLUMN_KEY,
    COLUMN_FACT,  /* neither a key, nor better one way */
    COLUMN_NOTE,  /* left out */
    COLUMN_COST,  /* more is worse */
    COLUMN_MERIT, /* less is worse */

    /* Keys that place a row in a tree. Text leaves both out, and indents by the depth. */
    COLUMN_DEPTH,
    COLUMN_PATH,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): most columns leave out the last */
struct column {
    const char *name;
    enum value_type type;
    const char *help;
    enum column_use use;
    bool is_detail; /* text leaves it out, to fit a screen */
};

enum {
    ROWS_PER_BATCH = 16384,
    MOST_VALUES_PER_BATCH = 1 << 20,
};

struct table {
    const struct column *columns;
    size_t column_count;
    VECTOR(struct value) values;       /* row by row */
    GStringChunk *texts;               /* those that it owns */
    VECTOR(struct column) own_columns; /* those of table_add_column() */
    GError *failure;                   /* set by an analysis that cannot answer */

    /* If this is set, a table that grows with the run holds only its latest rows. */
    void (*take_batch)(struct table *table, void *data);
    void *batch_data;
    FILE *spool; /* all rows of a user's long table, for when it is made again */
    void *kept;  /* the same for what one of ours has taken long to find */
    GDestroyNotify free_kept;
    bool has_earlier_rows;
    bool has_later_rows;

    /* For text. */
    size_t *least_widths; /* NULL, or one for each column */
    int text_decimals;    /* of a VALUE_REAL; with 0 it is exact */
};

static inline void table_release(struct table *table)
{
    g_free(table->values.items);
    g_free(table->least_widths);
    g_clear_error(&table->failure);
    g_free(table->own_columns.items);
    if (table->texts)
        g_string_chunk_free(table->texts);
    if (table->spool)
        fclose(table->spool);
    if (table->kept)
        table->free_kept(table->kept);
}

static inline size_t table_row_count(const struct table *table)
{
    return table->column_count ? table->values.count / table->column_count : 0;
}

static inline const struct value *table_row(const struct table *table, size_t row)
{
    return table->values.items + row * table->column_count;
}

/* The number of columns if there is none of that name. */
static inline size_t table_find_column(const struct table *table, const char *name)
{
    size_t column = 0;
    while (column < table->column_count && strcmp(table->columns[column].name, name) != 0)
        column++;
    return column;
}

/* Unknown if there is no such row or column. */
static inline struct value table_cell(const struct table *table, size_t row, const char *name)
{
    size_t column = table_find_column(table, name);
    return column < table->column_count && row < table_row_count(table)
               ? table_row(table, row)[column]
               : (struct value){VALUE_UNKNOWN};
}

/* For a table whose columns are not known in advance, before its first value. */
static inline void table_add_column(struct table *table, struct column column)
{
    *VECTOR_ADD(table->own_columns) = column;
    table->columns = table->own_columns.items;
    table->column_count = table->own_columns.count;
}

/* Appends the next value of the current row. */
static inline void table_add(struct table *table, struct value value)
{
    *VECTOR_ADD(table->values) = value;
}

#define TABLE_ADD_ROW(table, ...)                                                                  \
    do {                                                                                           \
        const struct value row_[] = {__VA_ARGS__};                                                 \
        for (size_t at_ = 0; at_ < G_N_ELEMENTS(row_); at_++)                                      \
            table_add(table, row_[at_]);                                                           \
    } while (0)

/* For a table with an array of columns. */
#define TABLE_OF(columns) ((struct table){columns, G_N_ELEMENTS(columns)})

/* Between two rows: hands on those so far, if they are many and there is a taker. */
static inline void table_offer_rows(struct table *table)
{
    if (!table->take_batch ||
        table->values.count < MIN(ROWS_PER_BATCH * table->column_count, MOST_VALUES_PER_BATCH))
        return;
    table->has_later_rows = true;
    table->take_batch(table, table->batch_data);
    table->has_later_rows = false;
    table->has_earlier_rows = true;
    table->values.count = 0;
}

static inline struct value value_number(enum value_type type, int64_t number)
{
    return (struct value){type, .number = number};
}

static inline struct value value_if(bool is_known, enum value_type type, int64_t number)
{
    return value_number(is_known ? type : VALUE_UNKNOWN, number);
}

static inline struct value value_text(const char *text)
{
    return (struct value){VALUE_TEXT, .text = text};
}

static inline const char *text_or(struct value value, const char *otherwise)
{
    return value.type == VALUE_TEXT ? value.text : otherwise;
}

/* Any kind of number as a double, and 0 for all else. */
static inline double real_of(struct value value)
{
    return value.type == VALUE_RATIO || value.type == VALUE_REAL ? value.real
           : value.type > VALUE_TEXT                             ? (double)value.number
                                                                 : 0;
}

static inline struct value value_real(double real)
{
    return (struct value){VALUE_REAL, .real = real};
}

/* For a text that would not outlive the table. */
static inline struct value table_keep_text(struct table *table, const char *text)
{
    table->texts = table->texts ? table->texts : g_string_chunk_new(4096);
    return value_text(g_string_chunk_insert_const(table->texts, text));
}

static inline struct value value_text_if_any(const char *text)
{
    return *text ? value_text(text) : (struct value){VALUE_UNKNOWN};
}

static inline struct value table_keep_text_if_any(struct table *table, const char *text)
{
    return *text ? table_keep_text(table, text) : (struct value){VALUE_UNKNOWN};
}

static inline int order_of(int64_t one, int64_t other)
{
    return (one > other) - (one < other);
}

/* For qsort(): the order of the first pair that differs. */
static inline int compare_keys(int64_t (*pairs)[2], size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (pairs[index][0] != pairs[index][1])
            return pairs[index][0] < pairs[index][1] ? -1 : 1;
    }
    return 0;
}

/* Unknown if there is nothing to divide by. */
static inline struct value value_ratio(double part, double whole)
{
    return whole > 0 ? (struct value){VALUE_RATIO, .real = part / whole} : (struct value){0};
}

enum {
    QUOTIENT_DECIMALS = 3, /* enough for such quotients */
};

/* The same for a quotient that is no share of anything, such as a rate. */
static inline struct value value_quotient(double dividend, double divisor)
{
    return divisor > 0 ? (struct value){VALUE_REAL, .real = dividend / divisor} : (struct value){0};
}
