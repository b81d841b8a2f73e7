#include "analysis/profile/rank_totals.h"
#include "analysis/profile/tallies.h"
#include "analysis/registry.h"

static int compare_by_time(const void *left, const void *right, void *timeline)
{
    const struct tally *one = left, *other = right;
    int order = order_of(other->time_ns, one->time_ns);
    return order ? order
                 : strcmp(timeline_kind_name(timeline, (uint32_t)one->key),
                          timeline_kind_name(timeline, (uint32_t)other->key));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(tallies_release) struct tallies calls = {0};
    for (struct rank_totals each = {timeline, selection, TOTALS_CALLS}; rank_totals_next(&each);) {
        for (uint32_t kind = KIND_FIRST_CALL; kind < each.totals.by_kind.count; kind++) {
            const struct total *total = &each.totals.by_kind.items[kind];
            if ((total->sum || total->count) && timeline_kind_is_mpi(timeline, kind))
                tallies_add_member(&calls, &(struct tally){kind, total->count, total->sum},
                                   each.rank);
        }
    }
    tallies_sort(&calls, compare_by_time, timeline);
    int64_t mpi_ns = tallies_time(&calls);
    for (size_t index = 0; index < calls.list.count; index++) {
        const struct tally *call = &calls.list.items[index];
        table_add(table, value_text(timeline_kind_name(timeline, (uint32_t)call->key)));
        table_add(table, value_number(VALUE_COUNT, call->count));
        table_add(table, value_number(VALUE_TIME, call->time_ns));
        table_add(table, value_ratio((double)call->time_ns, (double)mpi_ns));
        table_add_spread(table, call, selection->rank_count);
        table_add(table, value_number(VALUE_COUNT, call->spread.member_count));
    }
}

static const struct column columns[] = {
    {"call", VALUE_TEXT, "the MPI function"},
    {"count", VALUE_COUNT, "calls that start in the chosen time"},
    {"time_s", VALUE_TIME, "time inside it, summed over the chosen ranks"},
    {"share", VALUE_RATIO, "of their time in MPI"},
    SPREAD_COLUMNS("chosen rank"),
    {"ranks", VALUE_COUNT, "how many of them call it"},
};

const struct analysis call_profile_analysis = {
    "call_profile", "MPI calls over all ranks, the most costly first",
    columns,        G_N_ELEMENTS(columns),
    fill,
};
