/* Faults of where the ranks ran. */
#include "analysis/findings/review.h"
#include "analysis/machine/facts.h"
#include "analysis/profile/series_sums.h"

#include <hwloc.h>
#include <inttypes.h>

#define SLOW_NODE_RATIO 1.1

struct crowd {
    const struct row_facts *rows[2]; /* its first two */
    int rank_count;
    int cpu_count;
    const char *cpus;
};

static int count_cpus(const char *list)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    int count = set && hwloc_bitmap_list_sscanf(set, list) == 0 ? hwloc_bitmap_weight(set) : 0;
    hwloc_bitmap_free(set);
    return count > 0 ? count : INT_MAX;
}

/* A rank that sleeps leaves its core to the others. */
static int64_t crowding_ns(const struct review *review, const struct crowd *crowd)
{
    int64_t awake_ns = review->measured_ns;
    for (int index = 0; index < 2; index++) {
        struct timeline_row row = timeline_row(review->timeline, crowd->rows[index]->row);
        int64_t asleep_ns = series_total(
            series_of_row(review->timeline, review->selection, &row, SERIES_OFF_CPU, 0));
        awake_ns = MIN(awake_ns, review->measured_ns - asleep_ns);
    }
    return share_of(awake_ns, crowd->rank_count - crowd->cpu_count, crowd->rank_count);
}

void find_shared_cores(struct review *review)
{
    const struct timeline *timeline = review->timeline;
    CLEANUP(int_map_release) struct int_map crowd_by_place = {0};
    VECTOR(struct crowd) crowds = {0};
    struct crowd worst = {.rank_count = 1, .cpu_count = 1};
    for (size_t at = 0; at < review->rows.count; at++) {
        const struct row_facts *row = &review->rows.items[at];
        const char *cpus =
            row->thread ? "" : facts_find(facts_of_rank(timeline, row->rank), 0, "cpus");
        if (!*cpus)
            continue;
        struct int_map_entry *known = int_map_get(
            &crowd_by_place,
            hash_bytes(cpus, strlen(cpus), timeline_rank(timeline, row->rank).host) / 2);
        if (!known->first) {
            *VECTOR_ADD(crowds) = (struct crowd){.cpu_count = count_cpus(cpus), .cpus = cpus};
            known->first = (int64_t)crowds.count;
        }
        struct crowd *crowd = &crowds.items[known->first - 1];
        if (crowd->rank_count < 2)
            crowd->rows[crowd->rank_count] = row;
        if ((int64_t)++crowd->rank_count * worst.cpu_count >
            (int64_t)worst.rank_count * crowd->cpu_count)
            worst = *crowd;
    }
    g_free(crowds.items);
    int64_t saving_ns = worst.rows[1] ? crowding_ns(review, &worst) : 0;
    if (!worst.rows[1] || saving_ns < review->least_saving_ns)
        return;
    review_add(review,
               (struct finding){
                   "shared_core", saving_ns,
                   g_strdup_printf(
                       "%d ranks, from %" PRIu32 " and %" PRIu32 " on, share CPU%s %s of %s",
                       worst.rank_count, worst.rows[0]->rank, worst.rows[1]->rank,
                       worst.cpu_count > 1 ? "s" : "", worst.cpus,
                       timeline_text(timeline, timeline_rank(timeline, worst.rows[0]->rank).host)),
                   .advice = g_strdup(
                       "Give each rank a core of its own; see the launcher's --bind-to. Until "
                       "then, the other findings may only be its effects.")});
}

struct host {
    uint32_t name;
    int64_t rank_count;
    int64_t mean_ns;
    int64_t least_ns;
};

static int compare_hosts(const void *left, const void *right)
{
    return compare_keys((int64_t[][2]){{((const struct host *)left)->mean_ns,
                                        ((const struct host *)right)->mean_ns}},
                        1);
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
            *VECTOR_ADD(hosts) = (struct host){name, .least_ns = INT64_MAX};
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
    review_add(review,
               (struct finding){
                   "slow_node", slowest.mean_ns - next.mean_ns,
                   g_strdup_printf("The ranks on %s compute for %s each, and those on the next "
                                   "slowest host for %s",
                                   timeline_text(review->timeline, slowest.name),
                                   review_duration(review, (double)slowest.mean_ns),
                                   review_duration(review, (double)next.mean_ns)),
                   .advice = g_strdup(
                       "Unless they have more work, run without that host and report it.")});
}
