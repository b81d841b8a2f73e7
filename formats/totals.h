/* Sums over a row's calls. The timeline stores them from the row's start up to every few blocks, so
 * those of any stretch are a difference of two, and cost a few blocks however long it is. */
#pragma once

#include "formats/call_block.h"
#include "formats/int_map.h"

struct total {
    int64_t key;
    int64_t count;
    int64_t sum;
};

typedef VECTOR(struct total) TotalVector;

#define TOTAL_SHAPE TABLE_SHAPE(struct total, COLUMN_BIT(struct total, key))

int total_compare_keys(const void *left, const void *right);

/* The part of `amount` that `part` is of `whole`, rounded towards zero. */
static inline int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    return (int64_t)((__int128)amount * part / whole);
}

enum totals_part {
    TOTALS_CALLS = 1,
    TOTALS_SENDS = 2,
};

/* A zeroed one is empty. */
struct totals {
    TotalVector by_kind;        /* indexed by kind; `sum` is nanoseconds */
    struct int_map by_receiver; /* by world rank, to the count and the bytes */
    TotalVector listed;
    struct call_block block;
};

void totals_clear(struct totals *totals);
void totals_release(struct totals *totals);

HOT_INLINE struct total *totals_of_kind(struct totals *totals, size_t kind)
{
    while (UNLIKELY(totals->by_kind.count <= kind)) {
        int64_t key = (int64_t)totals->by_kind.count;
        *VECTOR_ADD(totals->by_kind) = (struct total){key};
    }
    return &totals->by_kind.items[kind];
}

/* `sign` is 1, or -1 to take away. */
HOT_INLINE void totals_add_call(struct totals *totals, size_t kind, int64_t time_ns, int64_t sign)
{
    struct total *total = totals_of_kind(totals, kind);
    total->count += sign;
    total->sum += sign * time_ns;
}

HOT_INLINE void totals_add_transfer(struct totals *totals, const struct transfer *transfer,
                                    int64_t sign)
{
    if (transfer->role != ROLE_SEND || transfer->peer < 0)
        return;
    struct int_map_entry *entry = int_map_get(&totals->by_receiver, (uint64_t)transfer->peer);
    entry->first += sign;
    entry->second = (int64_t)((uint64_t)entry->second + (uint64_t)(sign * transfer->size_bytes));
}

/* Fills `totals->listed` with the receivers that got something, in order. */
void totals_list_receivers(struct totals *totals);

struct extent totals_write(struct totals *totals, struct append_file *file, ByteVector *scratch);

/* Adds the row's calls and sends that start in [from_ns, to_ns), and the time that any of its calls
 * spends there. Of a summed stretch, it adds the range's share. `parts` are enum totals_part bits.
 */
void totals_add_range(struct totals *totals, const struct timeline *timeline,
                      const struct timeline_row *row, int64_t from_ns, int64_t to_ns,
                      unsigned parts);

/* Replaces `totals` with the range's share of the row's summed stretch, and lists its receivers.
 * False, leaving them alone, if the range has none of it. */
bool totals_of_summed(struct totals *totals, const struct timeline *timeline,
                      const struct timeline_row *row, int64_t from_ns, int64_t to_ns);
