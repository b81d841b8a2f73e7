/* Imbalance and serialisation: the causes of waits, gathered by the function that they lie in. */
#include "analysis/findings/review.h"
#include "analysis/profile/sites.h"

#include <inttypes.h>

struct group {
    const struct delay *heaviest; /* of those with a function, if any has one */
    int64_t time_ns;
    int64_t serial_ns;      /* for which OpenMP's workers were idle */
    double weighted_excess; /* of the late rows' useful time over the mean */
    int64_t first_ns;
    int64_t last_ns;
    int64_t row; /* that is being summed */
    int64_t row_ns;
    int64_t worst_row;
    int64_t worst_ns;
};

static int64_t cost_ns(const struct delay *delay)
{
    return delay->direct_ns + delay->indirect_ns;
}

static bool says_more(const struct delay *one, const struct delay *other)
{
    return !other || (!one->frame == !other->frame ? cost_ns(one) > cost_ns(other) : one->frame);
}

static uint32_t function_node(struct review *review, const struct delay *delay)
{
    return context_caller(&review->contexts,
                          context_of_frame(&review->contexts, (uint32_t)delay->frame),
                          (uint32_t)delay->depth);
}

/* A delay without a function goes with the heaviest before the same call. */
static uint64_t key_of(struct review *review, const struct delay *delay,
                       const struct delay **heaviest_by_site)
{
    delay = delay->frame ? delay : heaviest_by_site[delay->site];
    if (!delay->frame)
        return (uint64_t)delay->site;
    uint32_t node = function_node(review, delay);
    return UINT64_C(1) << 32 | review->contexts.nodes.items[node].function;
}

static void add_delay(struct group *group, const struct delay *delay, double excess_ns,
                      int64_t idle_ns)
{
    group->first_ns = group->heaviest ? MIN(group->first_ns, delay->first_ns) : delay->first_ns;
    group->last_ns = MAX(group->last_ns, delay->last_ns);
    group->heaviest = says_more(delay, group->heaviest) ? delay : group->heaviest;
    group->time_ns += cost_ns(delay);
    group->serial_ns += MIN(cost_ns(delay), idle_ns);
    group->weighted_excess += excess_ns * (double)cost_ns(delay);
    group->row_ns = (group->row == delay->row ? group->row_ns : 0) + cost_ns(delay);
    group->row = delay->row;
    if (group->row_ns > group->worst_ns) {
        group->worst_ns = group->row_ns;
        group->worst_row = delay->row;
    }
}

static char *describe(struct review *review, const struct group *group, const char *work)
{
    struct timeline_row row = timeline_row(review->timeline, (uint32_t)group->worst_row);
    g_autofree char *thread = row.thread ? g_strdup_printf(" thread %" PRIu32, row.thread) : NULL;
    return g_strdup_printf("%s makes others wait %s in all, %.0f%% of it for rank %" PRIu32 "%s",
                           work, review_duration(review, (double)group->time_ns),
                           100 * (double)group->worst_ns / (double)group->time_ns, row.rank,
                           thread ? thread : "");
}

static void add_finding(struct review *review, const struct group *group, int64_t saving_ns)
{
    const struct timeline *timeline = review->timeline;
    const struct delay *delay = group->heaviest;
    g_autofree char *unnamed =
        g_strconcat("The work before ",
                    delay->site ? timeline_kind_name(timeline, timeline->sites[delay->site].kind)
                                : "OpenMP's next region",
                    NULL);
    const char *work = delay->frame
                           ? context_function(&review->contexts, function_node(review, delay)).name
                           : unnamed;
    bool is_serial = 2 * group->serial_ns > group->time_ns;
    bool is_steady = 3 * group->worst_ns > 2 * group->time_ns ||
                     2 * group->weighted_excess > (double)saving_ns * (double)group->time_ns;
    const char *advice =
        is_serial ? "One thread runs this while OpenMP's others idle. Make it parallel or shorter."
        : is_steady
            ? "The same ones are always late. Give them less of this work, or make it faster."
            : "Ranks take turns to be late. Let them work at the same time: send earlier, "
              "post receives first, or synchronise less often.";
    review_add(review, (struct finding){
                           is_steady && !is_serial ? "imbalance" : "serialisation", saving_ns,
                           describe(review, group, work),
                           delay->frame ? frame_caller_place(timeline, (uint32_t)delay->frame,
                                                             (uint32_t)delay->depth)
                                        : place_of_site(timeline, (uint32_t)delay->site),
                           group->first_ns, group->last_ns, g_strdup(advice),
                           .rank = value_number(
                               VALUE_ID, timeline_row(timeline, (uint32_t)group->worst_row).rank)});
}

void find_delays(struct review *review)
{
    const struct timeline *timeline = review->timeline;
    const struct digest *digest = &review->digest;
    g_autofree const struct delay **heaviest = g_new0(const struct delay *, timeline->site_count);
    g_autofree int64_t *idle_by_rank_ns = g_new0(int64_t, timeline->rank_count);
    double all_ns = 0;
    for (size_t at = 0; at < digest->delays.count; at++) {
        const struct delay *delay = &digest->delays.items[at];
        heaviest[delay->site] =
            says_more(delay, heaviest[delay->site]) ? delay : heaviest[delay->site];
        all_ns += (double)cost_ns(delay);
    }
    for (size_t at = 0; at < digest->waits.count; at++) {
        const struct wait_sum *sum = &digest->waits.items[at];
        if (sum->kind == WAIT_OPENMP_IDLE && (uint64_t)sum->cause_rank < timeline->rank_count)
            idle_by_rank_ns[sum->cause_rank] += sum->time_ns;
    }

    CLEANUP(int_map_release) struct int_map group_by_key = {0};
    VECTOR(struct group) groups = {0};
    const struct row_facts *row = review->rows.items, *last = row + review->rows.count - 1;
    for (size_t at = 0; at < digest->delays.count; at++) {
        const struct delay *delay = &digest->delays.items[at];
        while (row < last && row->row < delay->row)
            row++;
        struct int_map_entry *known = int_map_get(&group_by_key, key_of(review, delay, heaviest));
        if (!known->first) {
            *VECTOR_ADD(groups) = (struct group){0};
            known->first = (int64_t)groups.count;
        }
        add_delay(&groups.items[known->first - 1], delay,
                  (double)row->useful_ns - review->mean_useful_ns,
                  row->thread ? 0 : idle_by_rank_ns[row->rank % timeline->rank_count]);
    }
    /* Waits that an ideal network would do away with are the network's. */
    double share = MIN(1 / (double)review->rows.count,
                       ((double)review->ideal_ns - review->mean_useful_ns) / MAX(all_ns, 1));
    for (size_t at = 0; at < groups.count; at++) {
        int64_t saving_ns = (int64_t)(share * (double)groups.items[at].time_ns);
        if (saving_ns >= review->least_saving_ns)
            add_finding(review, &groups.items[at], saving_ns);
    }
    g_free(groups.items);
}
