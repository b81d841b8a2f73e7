/* A report before it has a format: a list of blocks, which own all that they show. */
#pragma once

#include "analysis/table/table.h"

enum block_kind {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_WARNING,
    BLOCK_VERDICT,  /* its table has a label and a value for each key figure */
    BLOCK_FINDINGS, /* the table of that name */
    BLOCK_PROBLEMS, /* the same, with `problem_locations` as its source */
    BLOCK_FACTORS,  /* metric, value, depth and meaning */
    BLOCK_TABLE,
    BLOCK_TIMELINE,
    BLOCK_MATRIX,   /* a label, and then a column for each receiver */
    BLOCK_FLAME,    /* the table `top_down` */
    BLOCK_PLOT,     /* see enum plot_column */
    BLOCK_HOT_LOOP, /* its text has a line for each note, and its table has the advice */
};

enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_FAIR,
    TONE_POOR,
};

/* Rows that follow each other with one name are a line, or else a point. The names of the two
 * numbers' columns are the axes' titles. */
enum plot_column {
    PLOT_NAME,
    PLOT_X,
    PLOT_Y,
};

enum {
    MOST_KEPT_ROWS = 5000, /* unless a report asks for more */
    MOST_COLUMNS = 256,
};

struct picture {
    GBytes *png;
    uint32_t width_px;
    uint32_t height_px;
    struct table ticks[2]; /* along and down: a label, and its place from 0 to 1 */
    GString *sketch;       /* the same in characters */
};

struct block {
    enum block_kind kind;
    enum tone tone;
    char *title;
    char *text;
    char *name; /* the table's in trace-stats, if it is one of those */
    struct table table;
    size_t whole_count; /* of rows, before any were left out; 0 if none were */
    size_t most_rows;   /* 0 leaves it to the format */
    char *order;        /* the column by which the rows fall */
    char *bars;         /* the column that is drawn */
    bool is_by_columns; /* its rows differ in kind, so sorting them means nothing */
    bool is_graded;     /* its ratios are efficiencies */
    bool is_log[2];     /* a plot's axes */

    struct picture picture; /* a timeline's, whose table is the legend: name and colour */
    struct table source;    /* these two are a loop's */
    struct table assembly;
};

struct document {
    char *title;
    char *subtitle;
    GPtrArray *blocks;
};

void document_release(struct document *document);

/* Both texts are copied and made printable, and may be NULL. */
struct block *document_add(struct document *document, enum block_kind kind, const char *title,
                           const char *text);

static inline const struct block *document_block(const struct document *document, size_t index)
{
    return document->blocks->pdata[index];
}

size_t block_shown_rows(const struct block *block, size_t usual_count);

/* Says which rows were left out, or is NULL. The caller frees it. */
char *block_cut_note(const struct block *block, size_t shown_count);

/* Whether people need it: it has a value other than 0, and is not just a place in a tree. */
bool column_says_something(const struct table *table, size_t column, size_t row_count);

/* The first column of text, by which a tree is indented; or 0. */
size_t table_label_column(const struct table *table);

/* `load_balance` gives `Load balance`; a name that is no identifier stays. The caller frees it. */
char *column_title(const struct column *column);

enum tone tone_of_efficiency(double efficiency);

/* A value in words that last as long as `keeper`. */
const char *kept_words(struct table *keeper, struct value value);

/* The row after the last of the line or point that starts at `first`. */
size_t plot_series_end(const struct table *plot, size_t first);
