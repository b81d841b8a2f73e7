#include "analysis/waits/blame.h"

#include "analysis/waits/blamed_code.h"
#include "analysis/waits/wide_array.h"
#include "formats/int_map.h"
#include "formats/totals.h"

enum {
    REMEMBERED = 4,
    /* A wait that is this much shorter than the present one did not bring two rows into step. */
    NOISE_RATIO = 4,
    ROUNDING_RATIO = 1024,
};

/* One occasion of one of the delays. */
struct root {
    uint32_t delay;
    uint32_t occasion : 31;
    uint32_t is_a_turn : 1;
};

/* One wait, or several neighbours in time that have been joined. */
struct past_wait {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t waited_ns;
    struct root root;
    uint32_t cause_row;
};

struct history {
    int64_t met_ns; /* when it last waited for a whole group */
    uint32_t count;
    uint32_t last_delay; /* that it caused, from 1 */
    struct past_wait waits[REMEMBERED];
};

struct blame {
    const struct timeline *timeline;
    struct history *histories;
    struct int_map delay_by_site;
    DelayVector delays;
    struct picks picks;
};

struct blame *blame_new(const struct timeline *timeline, int64_t from_ns)
{
    struct blame *blame = g_new0(struct blame, 1);
    blame->timeline = timeline;
    blame->histories = wide_array_new(timeline->row_count, sizeof *blame->histories);
    for (uint32_t row = 0; row < timeline->row_count; row++)
        blame->histories[row].met_ns = MAX(from_ns, timeline_row(timeline, row).work_begin_ns);
    return blame;
}

HOT_INLINE uint32_t delay_of(struct blame *blame, const struct wait *wait)
{
    struct history *history = &blame->histories[wait->cause.row];
    if (!history->last_delay ||
        blame->delays.items[history->last_delay - 1].site != wait->cause.site) {
        struct int_map_entry *known =
            int_map_get(&blame->delay_by_site, (uint64_t)wait->cause.row << 32 | wait->cause.site);
        if (!known->first) {
            *VECTOR_ADD(blame->delays) =
                (struct delay){wait->cause.row, wait->cause.site, .first_ns = wait->begin.time_ns};
            known->first = (int64_t)blame->delays.count;
        }
        history->last_delay = (uint32_t)known->first;
    }
    return history->last_delay - 1;
}

HOT_INLINE int64_t last_in_step_ns(const struct history *own, const struct history *other,
                                   const struct wait *wait)
{
    int64_t since_ns = own->met_ns, length_ns = wait->cause.time_ns - wait->begin.time_ns;
    for (uint32_t at = 0; at < own->count; at++) {
        if (NOISE_RATIO * own->waits[at].waited_ns >= length_ns)
            since_ns = MAX(since_ns, own->waits[at].end_ns);
    }
    for (uint32_t at = 0; at < other->count; at++) {
        const struct past_wait *past = &other->waits[at];
        if (past->cause_row == wait->begin.row && past->end_ns <= wait->begin.time_ns &&
            NOISE_RATIO * past->waited_ns >= length_ns)
            since_ns = MAX(since_ns, past->end_ns);
    }
    return MIN(since_ns, wait->begin.time_ns);
}

/* Also gives the root of the longest. */
HOT_INLINE int64_t waited_between(const struct history *history, int64_t from_ns, int64_t to_ns,
                                  struct root *root)
{
    int64_t sum_ns = 0, longest_ns = 0;
    for (uint32_t at = history->count; at-- && history->waits[at].end_ns > from_ns;) {
        const struct past_wait *past = &history->waits[at];
        int64_t span_ns = past->end_ns - past->begin_ns;
        int64_t part_ns = MIN(past->end_ns, to_ns) - MAX(past->begin_ns, from_ns);
        if (part_ns <= 0)
            continue;
        if (span_ns != past->waited_ns)
            part_ns = (int64_t)((double)past->waited_ns * (double)part_ns / (double)span_ns);
        sum_ns += part_ns;
        if (part_ns > longest_ns) {
            longest_ns = part_ns;
            *root = past->root;
        }
    }
    return sum_ns;
}

HOT_INLINE bool has_suffered(const struct history *history, struct root root)
{
    for (uint32_t at = 0; at < history->count; at++) {
        if (history->waits[at].root.delay == root.delay &&
            history->waits[at].root.occasion == root.occasion)
            return true;
    }
    return false;
}

/* Joins the two neighbours that are the least for their age. */
HOT_INLINE void remember(struct history *history, struct past_wait new)
{
    struct past_wait *waits = history->waits;
    if (history->count == REMEMBERED) {
        uint32_t least = 0;
        float least_ns = 1, least_age_ns = 0;
        for (uint32_t at = 0; at + 1 < REMEMBERED; at++) {
            float both_ns = (float)(waits[at].waited_ns + waits[at + 1].waited_ns);
            float age_ns = (float)(new.end_ns - waits[at + 1].end_ns);
            if (both_ns * least_age_ns < least_ns * age_ns) {
                least = at;
                least_ns = both_ns;
                least_age_ns = age_ns;
            }
        }
        struct past_wait joined =
            waits[least + (waits[least + 1].waited_ns >= waits[least].waited_ns)];
        joined.begin_ns = waits[least].begin_ns;
        joined.end_ns = waits[least + 1].end_ns;
        joined.waited_ns = waits[least].waited_ns + waits[least + 1].waited_ns;
        waits[least] = joined;
        for (uint32_t at = least + 1; at + 1 < REMEMBERED; at++)
            waits[at] = waits[at + 1];
        history->count--;
    }
    waits[history->count++] = new;
}

void blame_add(struct blame *blame, const struct wait *wait, int64_t counted_ns)
{
    struct history *own = &blame->histories[wait->begin.row];
    const struct history *other = &blame->histories[wait->cause.row];
    int64_t begin_ns = wait->begin.time_ns, end_ns = wait->cause.time_ns;
    int64_t since_ns =
        wait->kind == WAIT_OPENMP_IDLE ? begin_ns : last_in_step_ns(own, other, wait);
    struct root passed = {0}, unused;
    int64_t passed_ns = waited_between(other, since_ns, end_ns, &passed);
    if (passed_ns)
        passed_ns -= waited_between(own, since_ns, begin_ns, &unused);
    /* Where ranks take turns, one delay would go round and round. Only what goes on during the wait
     * then counts. */
    bool is_a_turn = passed_ns > 0 && (passed.is_a_turn || has_suffered(own, passed));
    if (is_a_turn)
        passed_ns = waited_between(other, begin_ns, end_ns, &passed);
    passed_ns = CLAMP(passed_ns, 0, end_ns - begin_ns);
    if (UNLIKELY(counted_ns < end_ns - begin_ns))
        passed_ns = share_of(passed_ns, counted_ns, end_ns - begin_ns);

    struct root root = passed;
    if (passed_ns) {
        blame->delays.items[passed.delay].indirect_ns += passed_ns;
        blame->delays.items[passed.delay].last_ns = end_ns;
    }
    if (passed_ns < counted_ns) {
        uint32_t index = delay_of(blame, wait);
        struct delay *delay = &blame->delays.items[index];
        delay->direct_ns += counted_ns - passed_ns;
        delay->last_ns = MAX(delay->last_ns, end_ns);
        if (is_a_turn ? passed_ns < counted_ns - counted_ns / ROUNDING_RATIO
                      : 2 * passed_ns <= counted_ns)
            root = (struct root){index, (uint32_t)end_ns & INT32_MAX, is_a_turn};
        picks_offer(&blame->picks, (struct pick){counted_ns - passed_ns, wait->cause.row, since_ns,
                                                 end_ns, wait->begin.row, index});
    }
    remember(own, (struct past_wait){begin_ns, end_ns, end_ns - begin_ns, root, wait->cause.row});
    if (wait->kind >= WAIT_COLLECTIVE)
        own->met_ns = end_ns;
}

void blame_prefetch(const struct blame *blame, const struct wait *later, const struct wait *soon)
{
    if (later->cause.row == NO_ROW || soon->cause.row == NO_ROW)
        return;
    for (size_t at = 0; at < sizeof(struct history); at += CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)&blame->histories[later->begin.row] + at);
        __builtin_prefetch((const char *)&blame->histories[later->cause.row] + at);
    }
    uint32_t last_delay = blame->histories[soon->cause.row].last_delay;
    if (last_delay)
        __builtin_prefetch(&blame->delays.items[last_delay - 1]);
}

void blame_finish(struct blame *blame, DelayVector *delays)
{
    blamed_code_split(blame->timeline, &blame->picks, &blame->delays, delays);
    if (delays->count)
        qsort(delays->items, delays->count, sizeof *delays->items, digest_compare_items);
    picks_release(&blame->picks);
    int_map_release(&blame->delay_by_site);
    g_free(blame->delays.items);
    free(blame->histories);
    g_free(blame);
}
