#include "analysis/waits/wait_sums.h"

#include "formats/int_map.h"

enum {
    ALL_CAUSES = 1 << 17,
    LEAST_CAUSES = 3,
    MOST_CAUSES = 16,
    NO_CAUSE = -1,
};

struct cause {
    int64_t rank;
    int64_t count;
    int64_t time_ns;
    int64_t wrong_order_ns;
};

/* The first of its causes stands for all that are not kept apart. */
struct group {
    uint64_t key;
    int64_t first_ns;
    int64_t last_ns;
    VECTOR(struct cause) causes;
};

struct row_state {
    uint32_t rank;
    uint32_t last_group; /* from 1 */
    size_t last_cause;
    int64_t last_ns;
};

struct wait_sums {
    size_t most_causes;
    size_t last_index; /* of a cause in its group */
    struct row_state *rows;
    struct int_map group_by_key;
    VECTOR(struct group) groups;
};

struct wait_sums *wait_sums_new(const struct timeline *timeline)
{
    struct wait_sums *sums = g_new0(struct wait_sums, 1);
    sums->most_causes = CLAMP(ALL_CAUSES / timeline->row_count, LEAST_CAUSES, MOST_CAUSES);
    sums->rows = g_new0(struct row_state, timeline->row_count);
    for (uint32_t row = 0; row < timeline->row_count; row++)
        sums->rows[row].rank = timeline_row(timeline, row).rank;
    return sums;
}

HOT_INLINE struct group *group_of(struct wait_sums *sums, const struct wait *wait)
{
    struct row_state *row = &sums->rows[wait->begin.row];
    uint64_t key = (uint64_t)wait->begin.row << 32 | (wait->begin.site * WAIT_KINDS + wait->kind);
    if (!row->last_group || sums->groups.items[row->last_group - 1].key != key) {
        struct int_map_entry *known = int_map_get(&sums->group_by_key, key);
        if (!known->first) {
            struct group *group = VECTOR_ADD(sums->groups);
            *group = (struct group){key, wait->begin.time_ns};
            VECTOR_RESERVE(group->causes, LEAST_CAUSES + 1);
            *VECTOR_ADD(group->causes) = (struct cause){NO_CAUSE};
            known->first = (int64_t)sums->groups.count;
        }
        row->last_group = (uint32_t)known->first;
    }
    return &sums->groups.items[row->last_group - 1];
}

HOT_INLINE struct cause *cause_of(const struct wait_sums *sums, struct group *group, int64_t rank)
{
    struct cause *causes = group->causes.items, *least;
    /* In a collective, each row has met its causes in nearly the same order. */
    for (size_t index = MIN(sums->last_index, group->causes.count - 1) + 1; index--;) {
        if (causes[index].rank == rank)
            return &causes[index];
    }
    for (size_t index = sums->last_index + 1; index < group->causes.count; index++) {
        if (causes[index].rank == rank)
            return &causes[index];
    }
    if (group->causes.count <= sums->most_causes) {
        least = VECTOR_ADD(group->causes);
    } else {
        least = &causes[1];
        for (size_t index = 2; index < group->causes.count; index++)
            least = causes[index].time_ns < least->time_ns ? &causes[index] : least;
        causes->count += least->count;
        causes->time_ns += least->time_ns;
        causes->wrong_order_ns += least->wrong_order_ns;
    }
    *least = (struct cause){rank};
    return least;
}

void wait_sums_add(struct wait_sums *sums, const struct wait *wait, int64_t counted_ns)
{
    struct row_state *row = &sums->rows[wait->begin.row];
    row->last_ns = counted_ns;
    if (!counted_ns)
        return;
    struct group *group = group_of(sums, wait);
    uint32_t cause_row = wait->kind >= WAIT_OPENMP_BARRIER ? wait->begin.row : wait->cause.row;
    struct cause *cause = cause_of(sums, group, sums->rows[cause_row].rank);
    cause->count++;
    cause->time_ns += counted_ns;
    group->last_ns = wait->cause.time_ns;
    sums->last_index = row->last_cause = (size_t)(cause - group->causes.items);
}

void wait_sums_prefetch(const struct wait_sums *sums, uint32_t last, uint32_t later, uint32_t soon)
{
    __builtin_prefetch(&sums->rows[last]);
    if (sums->rows[later].last_group)
        __builtin_prefetch(&sums->groups.items[sums->rows[later].last_group - 1]);
    if (sums->rows[soon].last_group) {
        const struct cause *causes =
            sums->groups.items[sums->rows[soon].last_group - 1].causes.items;
        __builtin_prefetch(causes);
        __builtin_prefetch(causes + LEAST_CAUSES);
    }
}

void wait_sums_mark_wrong_order(struct wait_sums *sums, uint32_t row)
{
    const struct row_state *state = &sums->rows[row];
    if (state->last_ns)
        sums->groups.items[state->last_group - 1].causes.items[state->last_cause].wrong_order_ns +=
            state->last_ns;
}

static int compare_groups(const void *left, const void *right)
{
    uint64_t one = ((const struct group *)left)->key, other = ((const struct group *)right)->key;
    return (one > other) - (one < other);
}

void wait_sums_finish(struct wait_sums *sums, WaitSumVector *listed)
{
    if (sums->groups.count)
        qsort(sums->groups.items, sums->groups.count, sizeof *sums->groups.items, compare_groups);
    for (size_t at = 0; at < sums->groups.count; at++) {
        const struct group *group = &sums->groups.items[at];
        for (size_t index = 0; index < group->causes.count; index++) {
            const struct cause *cause = &group->causes.items[index];
            if (cause->count)
                *VECTOR_ADD(*listed) = (struct wait_sum){(int64_t)(group->key >> 32),
                                                         (uint32_t)group->key / WAIT_KINDS,
                                                         (uint32_t)group->key % WAIT_KINDS,
                                                         cause->rank,
                                                         cause->count,
                                                         cause->time_ns,
                                                         cause->wrong_order_ns,
                                                         group->first_ns,
                                                         group->last_ns};
        }
        g_free(group->causes.items);
    }
    int_map_release(&sums->group_by_key);
    g_free(sums->groups.items);
    g_free(sums->rows);
    g_free(sums);
}
