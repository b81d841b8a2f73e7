/* Faults of where the ranks ran. */
#include "analysis/findings/review.h"
#include "analysis/machine/facts.h"
#include "analysis/profile/series_sums.h"

#include <hwloc.h>
#include <inttypes.h>

#define SLOW_NODE_RATIO 1.1

struct crowd {
    const struct row_facts *rows[2]; /* its first two */
    int64_t row_count;
    int64_t cpu_count;
    const char *cpus;
};

static int count_cpus(const char *list)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    int count = set && hwloc_bitmap_list_sscanf(set, list) == 0 ? hwloc_bitmap_weight(set) : 0;
    hwloc_bitmap_free(set);
    return count > 0 ? count : INT_MAX;
}

/* The time for which it neither ran nor slept. Without samples that is not known. */
static int64_t starved_ns(const struct review *review, const struct row_facts *facts)
{
    struct timeline_row row = timeline_row(review->timeline, facts->row);
    int64_t from_ns = MAX(row.work_begin_ns, review->from_ns),
            to_ns = MIN(row.work_end_ns, review->to_ns);
    int64_t seen_ns = 0;
    for (enum series_type type = SERIES_ON_CPU; type <= SERIES_OFF_CPU; type++)
        seen_ns += series_total((struct series_range){
            review->timeline, series_find(review->timeline, &row, type, 0), from_ns, to_ns});
    return seen_ns && !row.unsampled_from_ns ? MIN(to_ns - from_ns, review->measured_ns) - seen_ns
                                             : 0;
}

static struct crowd find_worst_crowd(const struct review *review)
{
    const struct timeline *timeline = review->timeline;
    CLEANUP(int_map_release) struct int_map crowd_by_place = {0};
    VECTOR(struct crowd) crowds = {0};
    struct crowd worst = {.row_count = 1, .cpu_count = 1};
    for (size_t at = 0; at < review->rows.count; at++) {
        const struct row_facts *row = &review->rows.items[at];
        const char *cpus = facts_find(facts_of_rank(timeline, row->rank), (int)row->thread, "cpus");
        if (!*cpus)
            continue;
        uint64_t place = hash_bytes(cpus, strlen(cpus), timeline_rank(timeline, row->rank).host);
        struct int_map_entry *known = int_map_get(&crowd_by_place, place / 2);
        if (!known->first) {
            *VECTOR_ADD(crowds) = (struct crowd){.cpu_count = count_cpus(cpus), .cpus = cpus};
            known->first = (int64_t)crowds.count;
        }
        struct crowd *crowd = &crowds.items[known->first - 1];
        g_assert(crowds.count);
        if (crowd->row_count < 2)
            crowd->rows[crowd->row_count] = row;
        if (++crowd->row_count * worst.cpu_count > worst.row_count * crowd->cpu_count)
            worst = *crowd;
    }
    g_free(crowds.items);
    return worst;
}

void find_shared_cores(struct review *review)
{
    struct crowd crowd = find_worst_crowd(review);
    if (!crowd.rows[1])
        return;
    int64_t one_ns = starved_ns(review, crowd.rows[0]),
            other_ns = starved_ns(review, crowd.rows[1]);
    if (MIN(one_ns, other_ns) < review->least_saving_ns)
        return;
    uint32_t first = crowd.rows[0]->rank, second = crowd.rows[1]->rank;
    g_autofree char *whose = first == second
                                 ? g_strdup_printf("rank %" PRIu32 "'s", first)
                                 : g_strdup_printf("ranks %" PRIu32 " and %" PRIu32, first, second);
    const char *host = timeline_text(review->timeline, timeline_rank(review->timeline, first).host);
    review_add(
        review,
        (struct finding){
            "shared_core", MIN(one_ns, other_ns),
            g_strdup_printf("%" PRId64 " threads, among them %s, share CPU%s %s of %s",
                            crowd.row_count, whose, crowd.cpu_count > 1 ? "s" : "", crowd.cpus,
                            host),
            .advice = g_strdup("Give each a core of its own; see the launcher's --bind-to. Until "
                               "then, the other findings may only be its effects."),
            .rank = value_number(VALUE_ID, first)});
}

struct host {
    uint32_t name;
    uint32_t first_rank;
    int64_t rank_count;
    int64_t mean_ns;
    int64_t least_ns;
};

static int compare_hosts(const void *left, const void *right)
{
    return order_of(((const struct host *)left)->mean_ns, ((const struct host *)right)->mean_ns);
}

/* Every rank of the slowest host must be slower than all the other hosts are on the whole. */
void find_slow_node(struct review *review)
{
    CLEANUP(int_map_release) struct int_map host_by_name = {0};
    VECTOR(struct host) hosts = {0};
    for (size_t at = 0; at < review->rows.count; at++) {
        const struct row_facts *row = &review->rows.items[at];
        uint32_t name = timeline_rank(review->timeline, row->rank).host;
        if (row->thread || !name)
            continue;
        struct int_map_entry *known = int_map_get(&host_by_name, name);
        if (!known->first) {
            *VECTOR_ADD(hosts) = (struct host){name, row->rank, .least_ns = INT64_MAX};
            known->first = (int64_t)hosts.count;
        }
        struct host *host = &hosts.items[known->first - 1];
        host->mean_ns += (row->useful_ns - host->mean_ns) / ++host->rank_count;
        host->least_ns = MIN(host->least_ns, row->useful_ns);
    }
    g_autofree struct host *all = hosts.items;
    if (hosts.count < 2)
        return;
    qsort(all, hosts.count, sizeof *all, compare_hosts);
    struct host slowest = all[hosts.count - 1], next = all[hosts.count - 2];
    if ((double)slowest.least_ns < SLOW_NODE_RATIO * (double)next.mean_ns ||
        slowest.mean_ns - next.mean_ns < review->least_saving_ns ||
        (slowest.rank_count == 1 && hosts.count == 2))
        return;
    review_add(
        review,
        (struct finding){
            "slow_node", slowest.mean_ns - next.mean_ns,
            g_strdup_printf("The ranks on %s compute for %s each, and those on the next "
                            "slowest host for %s",
                            timeline_text(review->timeline, slowest.name),
                            review_duration(review, (double)slowest.mean_ns),
                            review_duration(review, (double)next.mean_ns)),
            .advice = g_strdup("Unless they have more work, run without that host and report it."),
            .rank = value_number(VALUE_ID, slowest.first_rank)});
}
