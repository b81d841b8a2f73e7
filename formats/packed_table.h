/* Packs an array of structures whose members are all int64_t, column by column. Each run of 64
 * values is stored as its least value and fixed-width offsets from that, so a constant column costs
 * next to nothing, and unpacking takes about a nanosecond a value. */
#pragma once

#include "formats/vector.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    RUN_ROWS = 64,
};

struct table_shape {
    uint32_t column_count;
    uint32_t stepped_columns; /* a bit for each column stored as steps from the row before */
};

#define COLUMN_BIT(type, member) (1U << offsetof(type, member) / sizeof(int64_t))
#define TABLE_SHAPE(type, stepped) ((struct table_shape){sizeof(type) / sizeof(int64_t), stepped})

/* Appends to `out`. Stepped columns of `rows` are left holding their steps. */
void table_pack(ByteVector *out, void *rows, size_t row_count, struct table_shape shape);

/* At least 16 bytes must be readable past `end`. After a failure, `next` is NULL. */
struct table_input {
    const uint8_t *next;
    const uint8_t *end;
};

size_t table_take_count(struct table_input *in);
MUST_USE bool table_take_rows(struct table_input *in, void *rows, size_t row_count,
                              struct table_shape shape);

/* Without stepped columns, rows may be taken RUN_ROWS at a time, or be passed over column by
 * column with these. */
void table_skip_run(struct table_input *in, size_t count);
uint64_t table_sum_run(struct table_input *in, size_t count);

/* Replaces the vector's items with the next table's rows, or with none on failure. */
#define TABLE_UNPACK(in, vector, shape)                                                            \
    do {                                                                                           \
        size_t row_count_ = table_take_count(in);                                                  \
        VECTOR_RESERVE(vector, row_count_);                                                        \
        (vector).count = table_take_rows(in, (vector).items, row_count_, shape) ? row_count_ : 0;  \
    } while (0)
