#include "analysis/profile/efficiency.h"

#include "analysis/profile/series_sums.h"
#include "analysis/waits/digest.h"
#include "formats/foreign_log.h"
#include "formats/totals.h"

const struct column factor_columns[FACTORS] = {FACTOR_COLUMNS};

struct rank_time {
    uint32_t thread_count;
    int64_t unpaused_ns; /* the most of its threads */
    int64_t mpi_ns;      /* the same */
};

struct thread_time {
    int64_t useful_ns;
    int64_t mpi_ns;
    int64_t paused_ns;
    int64_t lost_ns;
};

static struct thread_time time_of_row(const struct timeline *timeline,
                                      const struct timeline_row *row, struct totals *totals)
{
    struct thread_time time = {row->work_end_ns - row->work_begin_ns};
    totals_clear(totals);
    totals_add_range(totals, timeline, row, row->work_begin_ns, row->work_end_ns, TOTALS_CALLS);
    for (uint32_t kind = 0; kind < totals->by_kind.count; kind++) {
        int64_t time_ns = totals->by_kind.items[kind].sum;
        time.useful_ns -= time_ns;
        time.mpi_ns += timeline_kind_is_mpi(timeline, kind) ? time_ns : 0;
        time.paused_ns += timeline->kinds[kind].call_class == CLASS_PAUSE ? time_ns : 0;
        time.lost_ns += kind == KIND_UNRECORDED ? time_ns : 0;
    }
    return time;
}

static void finish_rank(struct useful_time *useful, struct rank_time *rank)
{
    int64_t outside_ns = rank->unpaused_ns - rank->mpi_ns;
    useful->rank_count += rank->thread_count > 0;
    useful->thread_count += rank->thread_count;
    useful->mean_outside_mpi_ns += (double)outside_ns * rank->thread_count;
    useful->most_outside_mpi_ns = MAX(useful->most_outside_mpi_ns, outside_ns);
    *rank = (struct rank_time){0};
}

struct useful_time useful_time_of(const struct timeline *timeline,
                                  const struct selection *selection)
{
    /* As BSC's tools have it: every thread's time in state 1, over the whole trace. */
    bool is_paraver = timeline->header.origin == ORIGIN_PARAVER;
    struct useful_time useful = {0};
    if (is_paraver && !foreign_trace_of(timeline).has_states)
        return useful;
    CLEANUP(totals_release) struct totals totals = {0};
    struct rank_time rank = {0};
    int64_t begin_ns = INT64_MAX, end_ns = 0, least_paused_ns = INT64_MAX;
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        row.work_begin_ns = MAX(is_paraver ? 0 : row.work_begin_ns, selection->from_ns);
        row.work_end_ns = MIN(is_paraver ? INT64_MAX : row.work_end_ns, selection->to_ns);
        if (row.thread == 0)
            finish_rank(&useful, &rank);
        if (row.work_begin_ns >= row.work_end_ns)
            continue;
        struct thread_time time = time_of_row(timeline, &row, &totals);
        if (is_paraver)
            time = (struct thread_time){
                series_total(series_of_row(timeline, selection, &row, SERIES_USEFUL, 0)),
                time.mpi_ns};
        if (row.thread == 0)
            least_paused_ns = MIN(least_paused_ns, time.paused_ns);

        rank.thread_count++;
        rank.mpi_ns = MAX(rank.mpi_ns, time.mpi_ns);
        rank.unpaused_ns = MAX(rank.unpaused_ns,
                               row.work_end_ns - row.work_begin_ns - time.paused_ns - time.lost_ns);
        useful.mean_ns += (double)time.useful_ns;
        useful.most_ns = MAX(useful.most_ns, time.useful_ns);
        begin_ns = MIN(begin_ns, row.work_begin_ns);
        end_ns = MAX(end_ns, row.work_end_ns);
    }
    finish_rank(&useful, &rank);
    if (useful.thread_count) {
        useful.mean_ns /= useful.thread_count;
        useful.mean_outside_mpi_ns /= useful.thread_count;
        useful.paused_ns = least_paused_ns < INT64_MAX ? least_paused_ns : 0;
        useful.measured_ns = MAX(end_ns - begin_ns - useful.paused_ns, useful.most_ns);
    }
    return useful;
}

/* `ideal` may be unknown. No network makes a run shorter than its busiest member's work. */
static void fill_tree(struct value *factors, double mean_ns, int64_t most_ns, int64_t measured_ns,
                      struct value ideal)
{
    double ideal_ns = (double)CLAMP(ideal.number, most_ns, measured_ns);
    factors[PARALLEL_EFFICIENCY] = value_ratio(mean_ns, (double)measured_ns);
    factors[LOAD_BALANCE] = value_ratio(mean_ns, (double)most_ns);
    factors[COMMUNICATION_EFFICIENCY] = value_ratio((double)most_ns, (double)measured_ns);
    factors[SERIALIZATION_EFFICIENCY] = value_ratio((double)most_ns, ideal.type ? ideal_ns : 0);
    factors[TRANSFER_EFFICIENCY] = value_ratio(ideal_ns, ideal.type ? (double)measured_ns : 0);
}

bool efficiencies_of(struct efficiencies *pop, const struct timeline *timeline,
                     const struct selection *selection, GError **error)
{
    struct useful_time useful = useful_time_of(timeline, selection);
    int64_t replayed_ns = -1;
    if (!digest_ideal_time(timeline, selection, &replayed_ns, error))
        return false;
    *pop = (struct efficiencies){
        useful,
        value_if(replayed_ns >= 0 && useful.measured_ns, VALUE_TIME,
                 CLAMP(replayed_ns - useful.paused_ns, useful.most_ns, useful.measured_ns))};
    fill_tree(pop->factors, useful.mean_ns, useful.most_ns, useful.measured_ns, pop->ideal_time);
    if (useful.thread_count == useful.rank_count)
        return true;

    struct value *of_mpi = pop->factors + FIRST_HYBRID_FACTOR;
    fill_tree(of_mpi, useful.mean_outside_mpi_ns,
              MIN(useful.most_outside_mpi_ns, useful.measured_ns), useful.measured_ns,
              pop->ideal_time);
    for (enum factor factor = 0; factor <= COMMUNICATION_EFFICIENCY; factor++) {
        if (pop->factors[factor].type && of_mpi[factor].type)
            pop->factors[FIRST_OPENMP_FACTOR + factor] =
                value_ratio(pop->factors[factor].real, of_mpi[factor].real);
    }
    return true;
}
