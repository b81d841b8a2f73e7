#include "formats/packed_table.h"

#include "formats/varint.h"

enum {
    MAX_PACKED_BITS = 56, /* what one unaligned load holds; wider values take whole words */
    RUN_HEADER_BYTES = 1 + VARINT_SLACK,
};

static void make_steps(uint64_t *column, size_t row_count, size_t stride)
{
    uint64_t previous = *column;
    for (size_t row = 0; row < row_count; row++, column += stride) {
        uint64_t value = *column;
        *column = value - previous;
        previous = value;
    }
}

static void undo_steps(uint64_t *column, size_t row_count, size_t stride, uint64_t value)
{
    for (size_t row = 0; row < row_count; row++, column += stride)
        *column = value += *column;
}

/* Joins `per_store` values before each store, since the stores depend on one another. */
HOT_INLINE uint8_t *pack_bits(uint8_t *to, const int64_t *values, size_t count, size_t stride,
                              uint64_t least, unsigned width, unsigned per_store)
{
    uint64_t pending = 0;
    unsigned pending_bits = 0;
    for (size_t row = 0; row < count; row += per_store) {
        uint64_t joined = 0;
#pragma GCC unroll 4
        for (unsigned part = per_store; part-- > 0;)
            joined = joined << width | ((uint64_t)values[(row + part) * stride] - least);
        pending |= joined << pending_bits;
        pending_bits += width * per_store;
        store_u64(to, pending);
        to += pending_bits / 8;
        pending >>= pending_bits & ~7U;
        pending_bits %= 8;
    }
    return to + (pending_bits > 0);
}

static uint8_t *pack_run(uint8_t *to, const int64_t *values, size_t count, size_t stride)
{
    int64_t least = values[0], most = values[0];
    size_t row = 1;
    while (row < count && values[row * stride] == least)
        row++;
#pragma GCC unroll 4
    for (; row < count; row++) {
        int64_t value = values[row * stride];
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    uint64_t range = (uint64_t)most - (uint64_t)least;
    unsigned width = range ? 64 - (unsigned)__builtin_clzll(range) : 0;
    *to++ = (uint8_t)(width > MAX_PACKED_BITS ? 64 : width);
    to = varint_put_signed(to, least);

    if (width == 0)
        return to;
    if (count % 4 == 0 && 4 * width <= MAX_PACKED_BITS)
        return pack_bits(to, values, count, stride, (uint64_t)least, width, 4);
    if (count % 2 == 0 && 2 * width <= MAX_PACKED_BITS)
        return pack_bits(to, values, count, stride, (uint64_t)least, width, 2);
    if (width <= MAX_PACKED_BITS)
        return pack_bits(to, values, count, stride, (uint64_t)least, width, 1);
    for (row = 0; row < count; row++, to += 8)
        store_u64(to, (uint64_t)values[row * stride] - (uint64_t)least);
    return to;
}

void table_pack(ByteVector *out, void *rows, size_t row_count, struct table_shape shape)
{
    size_t stride = shape.column_count, run_count = row_count / RUN_ROWS + 2;
    VECTOR_RESERVE(*out, out->count + 3 * VARINT_SLACK +
                             stride * (row_count * 8 + run_count * RUN_HEADER_BYTES));
    uint8_t *to = varint_put(out->items + out->count, row_count);
    int64_t *values = rows;
    for (size_t column = 0; row_count && column < stride; column++) {
        /* The first value stands apart, or it would widen the first run of steps. */
        if (shape.stepped_columns >> column & 1) {
            to = varint_put(to, (uint64_t)values[column]);
            make_steps((uint64_t *)values + column, row_count, stride);
        }
    }
    for (size_t first = 0; first < row_count; first += RUN_ROWS) {
        for (size_t column = 0; column < stride; column++)
            to = pack_run(to, values + first * stride + column, MIN(RUN_ROWS, row_count - first),
                          stride);
    }
    out->count = (size_t)(to - out->items);
}

size_t table_take_count(struct table_input *in)
{
    uint64_t row_count = in->next && in->next < in->end ? varint_take(&in->next) : UINT64_MAX;
    if (in->next && in->next <= in->end && row_count / RUN_ROWS <= (size_t)(in->end - in->next))
        return row_count;
    in->next = NULL;
    return 0;
}

struct run {
    const uint8_t *bits; /* NULL if it is cut off */
    uint64_t least;
    unsigned width;
};

HOT_INLINE struct run take_run(struct table_input *in, size_t count)
{
    if (!in->next || in->next >= in->end) {
        in->next = NULL;
        return (struct run){0};
    }
    unsigned width = *in->next++;
    uint64_t least = (uint64_t)varint_take_signed(&in->next);
    const uint8_t *bits = in->next;
    size_t size_bytes = (count * width + 7) / 8;
    bool fits = width <= 64 && bits <= in->end && size_bytes <= (size_t)(in->end - bits);
    in->next = fits ? bits + size_bytes : NULL;
    return (struct run){fits ? bits : NULL, least, width};
}

void table_skip_run(struct table_input *in, size_t count)
{
    take_run(in, count);
}

uint64_t table_sum_run(struct table_input *in, size_t count)
{
    struct run run = take_run(in, count);
    if (!run.bits)
        return 0;
    unsigned width = run.width;
    uint64_t sum = run.least * count, mask = width < 64 ? (1ULL << width) - 1 : UINT64_MAX;
    size_t row = width ? 0 : count, at = 0;
    /* Every other value of a word leaves room for the carries of a whole run. */
    if (1U << MIN(width, 16) >= RUN_ROWS && 4 * width <= MAX_PACKED_BITS) {
        uint64_t every_other = mask | mask << 2 * width, sums = 0;
        for (; row + 4 <= count; row += 4, at += 4 * width) {
            uint64_t word = load_u64(run.bits + at / 8) >> at % 8;
            sums += (word & every_other) + (word >> width & every_other);
        }
        sum += (sums & ((1ULL << 2 * width) - 1)) + (sums >> 2 * width);
    }
    for (; row < count; row++, at += width)
        sum += load_u64(run.bits + at / 8) >> at % 8 & mask;
    return sum;
}

static void unpack_run(struct table_input *in, uint64_t *values, size_t count, size_t stride)
{
    struct run run = take_run(in, count);
    if (!run.bits)
        return;
    const uint8_t *bits = run.bits;
    uint64_t least = run.least;
    unsigned width = run.width;
    uint64_t mask = width < 64 ? (1ULL << width) - 1 : UINT64_MAX;
    size_t row = 0, at = 0;
    if (width == 0) {
#pragma GCC unroll 4
        for (; row < count; row++)
            values[row * stride] = least;
    } else if (4 * width <= MAX_PACKED_BITS) {
        for (; row + 4 <= count; row += 4, at += 4 * width) {
            uint64_t word = load_u64(bits + at / 8) >> at % 8;
#pragma GCC unroll 4
            for (size_t part = 0; part < 4; part++, word >>= width)
                values[(row + part) * stride] = least + (word & mask);
        }
    }
    for (; row < count; row++, at += width)
        values[row * stride] = least + (load_u64(bits + at / 8) >> at % 8 & mask);
}

bool table_take_rows(struct table_input *in, void *rows, size_t row_count, struct table_shape shape)
{
    size_t stride = shape.column_count;
    uint64_t *values = rows, first_values[32] = {0};
    for (size_t column = 0; in->next && row_count && column < stride; column++) {
        if (shape.stepped_columns >> column & 1 && in->next < in->end)
            first_values[column] = varint_take(&in->next);
    }
    for (size_t first = 0; in->next && first < row_count; first += RUN_ROWS) {
        for (size_t column = 0; in->next && column < stride; column++)
            unpack_run(in, values + first * stride + column, MIN(RUN_ROWS, row_count - first),
                       stride);
    }
    for (size_t column = 0; in->next && row_count && column < stride; column++) {
        if (shape.stepped_columns >> column & 1)
            undo_steps(values + column, row_count, stride, first_values[column]);
    }
    return in->next != NULL;
}
