/* What the tables of a program's structure share. */
#pragma once

#include "analysis/registry.h"
#include "analysis/structure/open.h"
#include "analysis/structure/times.h"
#include "analysis/trips/peaks.h"

/* In bytes for each flop: about what a core of a server gets from memory, over its peak. */
#define USUAL_BALANCE 0.2

/* The registry's tables whose names start so also work with no timeline, given a folder. */
#define SOURCE_PREFIX "source_"

struct source_rows {
    struct table *table;
    const struct source_options *options;
    const struct code *code;
    struct kept_code own;
    struct places places;
    struct code_times times;
    struct peaks peaks;
};

/* False after it has set the table's failure. `rows` starts zeroed, and needs releasing either way.
 */
MUST_USE bool source_rows_start(struct source_rows *rows, struct table *table,
                                const struct timeline *timeline, const struct selection *selection,
                                bool wants_variables);
void source_rows_release(struct source_rows *rows);

/* The table keeps what these give. */
struct value rows_text(const struct source_rows *rows, const char *text);
struct value rows_file(const struct source_rows *rows, const struct code_file *file);
struct value rows_unit(const struct source_rows *rows, const struct node *node);

static inline struct value value_line(uint32_t line)
{
    return value_if(line, VALUE_ID, line);
}

static inline struct code_time rows_time(const struct source_rows *rows, uint32_t node)
{
    return rows->times.by_node ? rows->times.by_node[node] : (struct code_time){0};
}

/* clang-format off */
#define TIME_COLUMNS(self)                                                                         \
    {"share", VALUE_RATIO, "its total, of all time sampled in this code", COLUMN_FACT},                         \
    {"total_s", VALUE_TIME, "all time in it, from any caller, with what it calls and with sleep"}, \
    {"self_s", VALUE_TIME, "CPU time " self},                                                      \
    {"mpi_s", VALUE_TIME, "the part of its total in MPI", .is_detail = true}
#define SOURCE_FILE_COLUMN {"file", VALUE_TEXT, "its source file, from the named folder on"}
/* clang-format on */

/* With NULL, or without samples, they are unknown. */
void rows_add_times(const struct source_rows *rows, const struct code_time *time);

/* Whether the options let these through. */
bool rows_want_unit(const struct source_rows *rows, uint32_t node);
bool rows_want_time(const struct source_rows *rows, int64_t total_ns);
bool rows_want_text(const struct source_rows *rows, const char *text);

/* Takes the last row back unless one of its texts holds what is searched for. */
void rows_end_row(const struct source_rows *rows);

/* The bytes that the machine moves for each flop of its peak. */
double rows_balance(const struct source_rows *rows, const struct work *work);

/* Unknown without operations, or with inner loops. `work` may be NULL. */
struct value work_bytes_per_flop(const struct work *work);
struct value rows_peak_share(const struct source_rows *rows, const struct work *work,
                             uint32_t size_bytes);

static inline uint32_t work_flops(const struct work *work)
{
    return work->adds + work->multiplies + work->divides + work->functions;
}
