#include "analysis/waits/blamed_code.h"

#include "formats/series.h"
#include "formats/totals.h"

enum {
    /* An excess this much smaller than the largest is put down to the sampling. */
    NOISE_RATIO = 6,
    /* Those who waited did not run a function if they spent this much less time in it. */
    ABSENT_RATIO = 6,
};

void samples_add_scaled(const struct timeline *timeline, uint32_t row, int64_t from_ns,
                        int64_t to_ns, double scale, struct int_map *by_frame)
{
    CLEANUP(int_map_release) struct int_map sums = {0};
    struct timeline_row record = timeline_row(timeline, row);
    for (enum series_type type = SERIES_ON_CPU; type <= SERIES_OFF_CPU; type++)
        series_sum((struct series_range){timeline, series_find(timeline, &record, type, 0), from_ns,
                                         to_ns},
                   &sums);
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&sums, sum));)
        int_map_get(by_frame, int_map_key(sum))->second += (int64_t)(scale * (double)sum->second);
}

void code_shares_list(struct contexts *contexts, const struct int_map *by_frame,
                      CodeShareVector *shares)
{
    CLEANUP(int_map_release) struct int_map share_by_context = {0};
    shares->count = 0;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(by_frame, sum));) {
        uint32_t frame = (uint32_t)int_map_key(sum), node = context_of_frame(contexts, frame);
        if (!sum->second || context_function(contexts, node).is_waiting)
            continue;
        uint32_t depth = context_depth_of_own_code(contexts, node);
        node = context_caller(contexts, node, depth);
        struct int_map_entry *known = int_map_get(&share_by_context, node);
        if (!known->first) {
            *VECTOR_ADD(*shares) = (struct code_share){node};
            known->first = (int64_t)shares->count;
        }
        struct code_share *share = &shares->items[known->first - 1];
        share->time_ns += sum->second;
        if (sum->second > share->frame_ns)
            *share = (struct code_share){node, frame, depth, sum->second, share->time_ns};
    }
}

enum side {
    LATE,
    WAITING,
    SIDES,
};

struct comparison {
    struct contexts contexts;
    struct int_map by_frame[SIDES];
    CodeShareVector shares[SIDES];
    struct int_map by_function; /* with all that it calls, for each side */
};

static void sum_by_function(struct comparison *both, enum side side)
{
    struct contexts *contexts = &both->contexts;
    for (const struct int_map_entry *sum = NULL;
         (sum = int_map_next(&both->by_frame[side], sum));) {
        for (uint32_t node = context_of_frame(contexts, (uint32_t)int_map_key(sum)); node;
             node = contexts->nodes.items[node].caller) {
            struct int_map_entry *total =
                int_map_get(&both->by_function, contexts->nodes.items[node].function);
            *(side == LATE ? &total->first : &total->second) += sum->second;
        }
    }
}

/* Where the late row went another way than the others, the first function on that way says most. */
static void name_by_difference(struct comparison *both, struct code_share *share)
{
    const struct contexts *contexts = &both->contexts;
    uint32_t depth = share->depth, named_depth = UINT32_MAX;
    for (uint32_t node = share->context; node; node = contexts->nodes.items[node].caller, depth++) {
        const struct int_map_entry *total =
            int_map_get(&both->by_function, contexts->nodes.items[node].function);
        struct code_function function = context_function(contexts, node);
        bool is_shared = ABSENT_RATIO * total->second >= total->first;
        if (!function.is_system && !is_shared) {
            /* If no caller is shared, as by an idle thread, the innermost must do. */
            share->depth = named_depth == UINT32_MAX ? depth : share->depth;
            named_depth = depth;
        } else if (!function.is_system && named_depth != UINT32_MAX) {
            share->depth = named_depth;
            return;
        } else if (function.is_waiting) {
            return;
        }
    }
}

static bool is_in_team(const struct contexts *contexts, uint32_t node)
{
    while (node && !context_function(contexts, node).is_waiting)
        node = contexts->nodes.items[node].caller;
    return node;
}

/* Leaves it in the late side's shares, and returns its sum. */
static int64_t find_excess(struct comparison *both, bool is_serial)
{
    CLEANUP(int_map_release) struct int_map usual = {0};
    int_map_clear(&both->by_function);
    for (enum side side = LATE; side < SIDES; side++) {
        code_shares_list(&both->contexts, &both->by_frame[side], &both->shares[side]);
        sum_by_function(both, side);
        int_map_clear(&both->by_frame[side]);
    }
    for (size_t at = 0; at < both->shares[WAITING].count; at++)
        int_map_get(&usual, both->shares[WAITING].items[at].context)->first =
            both->shares[WAITING].items[at].time_ns;

    CodeShareVector *late = &both->shares[LATE];
    int64_t largest_ns = 1, sum_ns = 0;
    for (size_t at = 0; at < late->count; at++) {
        late->items[at].time_ns -= int_map_get(&usual, late->items[at].context)->first;
        if (is_serial && is_in_team(&both->contexts, late->items[at].context))
            late->items[at].time_ns = 0;
        largest_ns = MAX(largest_ns, late->items[at].time_ns);
    }
    size_t count = 0;
    for (size_t at = 0; at < late->count; at++) {
        if (NOISE_RATIO * late->items[at].time_ns < largest_ns)
            continue;
        name_by_difference(both, &late->items[at]);
        sum_ns += late->items[at].time_ns;
        late->items[count++] = late->items[at];
    }
    late->count = count;
    return sum_ns;
}

static int compare_subjects(const void *left, const void *right)
{
    return order_of(((const struct pick *)left)->subject, ((const struct pick *)right)->subject);
}

static void split_delay(struct comparison *both, struct delay whole, DelayVector *split)
{
    int64_t left_ns = find_excess(both, !whole.site);
    for (size_t at = 0; at < both->shares[LATE].count; at++) {
        const struct code_share *share = &both->shares[LATE].items[at];
        struct delay *part = VECTOR_ADD(*split);
        *part = whole;
        part->frame = share->frame;
        part->depth = share->depth;
        whole.direct_ns -= part->direct_ns = share_of(whole.direct_ns, share->time_ns, left_ns);
        whole.indirect_ns -= part->indirect_ns =
            share_of(whole.indirect_ns, share->time_ns, left_ns);
        left_ns -= share->time_ns;
    }
    if (!both->shares[LATE].count)
        *VECTOR_ADD(*split) = whole;
}

void blamed_code_split(const struct timeline *timeline, struct picks *picks,
                       const DelayVector *whole, DelayVector *split)
{
    struct comparison both = {{timeline}};
    if (picks->kept.count)
        qsort(picks->kept.items, picks->kept.count, sizeof *picks->kept.items, compare_subjects);
    for (size_t index = 0, at = 0; index < whole->count; index++) {
        size_t first = at;
        for (; at < picks->kept.count && (size_t)picks->kept.items[at].subject == index; at++) {
            const struct pick *pick = &picks->kept.items[at];
            for (enum side side = LATE; side < SIDES; side++)
                samples_add_scaled(timeline, (uint32_t)(side == LATE ? pick->row : pick->other_row),
                                   pick->begin_ns, pick->end_ns, pick_scale(picks, pick),
                                   &both.by_frame[side]);
        }
        if (at > first)
            split_delay(&both, whole->items[index], split);
        else
            *VECTOR_ADD(*split) = whole->items[index];
    }
    contexts_release(&both.contexts);
    int_map_release(&both.by_function);
    for (enum side side = LATE; side < SIDES; side++) {
        int_map_release(&both.by_frame[side]);
        g_free(both.shares[side].items);
    }
}
