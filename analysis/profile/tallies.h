/* Counts, times and bytes by a key, and how the time is spread over ranks or threads. */
#pragma once

#include "analysis/table/table.h"
#include "formats/int_map.h"

struct spread {
    int64_t member_count;
    int64_t least_ns;
    int64_t most_ns;
    uint32_t most_rank;
};

struct tally {
    uint64_t key;
    int64_t count;
    int64_t time_ns;
    int64_t longest_ns;
    uint64_t given_bytes;
    uint64_t taken_bytes;
    bool has_bytes;
    struct spread spread;
};

/* A zeroed one is empty. */
struct tallies {
    struct int_map index_by_key;
    VECTOR(struct tally) list;
};

/* Adds the key if it is new, which moves the others. */
HOT_INLINE struct tally *tally_of(struct tallies *tallies, uint64_t key)
{
    struct int_map_entry *known = int_map_get(&tallies->index_by_key, key);
    if (UNLIKELY(!known->first)) {
        *VECTOR_ADD(tallies->list) = (struct tally){key};
        known->first = (int64_t)tallies->list.count;
    }
    return &tallies->list.items[known->first - 1];
}

void tallies_clear(struct tallies *tallies);
void tallies_release(struct tallies *tallies);

/* Adds `part` to the tally of its key, and returns that. */
struct tally *tallies_add(struct tallies *tallies, const struct tally *part);

/* The same for all that one rank or thread has of the key, which the spread then takes in. */
struct tally *tallies_add_member(struct tallies *tallies, const struct tally *part, uint32_t rank);

/* After this, only clear or release them. */
void tallies_sort(struct tallies *tallies, GCompareDataFunc compare, const void *data);

/* The longest first. In groups, a key is its group times MAX_KINDS plus a kind. */
int tally_compare_times(const void *left, const void *right, void *unused);
int tally_compare_in_groups(const void *left, const void *right, void *unused);

int64_t tallies_time(const struct tallies *tallies);

/* clang-format off */
#define SPREAD_COLUMNS(member)                                                                     \
    {"least_s", VALUE_TIME, "the least of any " member, COLUMN_FACT},                              \
    {"mean_s", VALUE_TIME, "the mean", COLUMN_FACT},                                               \
    {"most_s", VALUE_TIME, "the most of any " member},                                             \
    {"most_rank", VALUE_ID, "the first rank with that much", COLUMN_FACT}
/* clang-format on */

/* Those of `member_count` that the tally has not met count as 0. */
void table_add_spread(struct table *table, const struct tally *tally, int64_t member_count);
