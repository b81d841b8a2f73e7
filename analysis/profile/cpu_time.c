#include "analysis/profile/cpu_use.h"
#include "analysis/profile/samples.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

struct runtime_time {
    const struct timeline_row *row;
    const struct selection *selection;
    struct cpu_uses *uses;
    struct call_block_entry entry; /* of `block` */
    struct call_block block;
    int64_t spin_ns;
};

/* Before a worker's first wait and after its last, it has no region to work for. */
static bool waits_at(struct runtime_time *time, int64_t time_ns)
{
    const struct timeline *timeline = time->uses->contexts.timeline;
    const struct timeline_row *row = time->row;
    if (time_ns < time->entry.begin_ns || time_ns >= time->entry.end_ns) {
        uint64_t index = row_find_block(timeline, row, time_ns);
        if (index == row->blocks.count || time_ns < row->begin_ns)
            return row->thread > 0;
        time->entry = row_block_entry(timeline, row, index);
        call_block_read(&time->block, timeline, &time->entry, PART_CALLS);
    }
    size_t at = call_block_find(&time->block, time_ns);
    const struct call *call = at < time->block.calls.count ? &time->block.calls.items[at] : NULL;
    return call && call->begin_ns <= time_ns &&
           timeline->kinds[timeline->sites[call->site].kind].call_class == CLASS_OPENMP;
}

static void add_sample(const struct event *sample, void *data)
{
    struct runtime_time *time = data;
    int64_t end_ns = sample->begin_ns + sample->length_ns;
    int64_t chosen_ns =
        MIN(end_ns, time->selection->to_ns) - MAX(sample->begin_ns, time->selection->from_ns);
    if (chosen_ns > 0 &&
        cpu_use_of_frame(time->uses, (uint32_t)sample->subject) == CPU_IN_RUNTIME &&
        waits_at(time, end_ns))
        time->spin_ns += chosen_ns;
}

/* A runtime is usually stripped, so the recorded waits say when it was spinning. */
static void share_out_runtime(struct runtime_time time, int64_t *times_ns)
{
    struct series_range samples =
        series_of_row(time.uses->contexts.timeline, time.selection, time.row, SERIES_ON_CPU, 0);
    series_visit_overlapping(samples, add_sample, &time);
    call_block_release(&time.block);
    times_ns[CPU_THREAD_SPIN] += time.spin_ns;
    times_ns[CPU_OVERHEAD] += times_ns[CPU_IN_RUNTIME] - time.spin_ns;
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(cpu_uses_release) struct cpu_uses uses = {{timeline}};
    CLEANUP(int_map_release) struct int_map by_frame = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        int64_t times_ns[CPU_USES] = {0}, cpu_ns = 0;
        int_map_clear(&by_frame);
        series_sum(series_of_row(timeline, selection, &row, SERIES_ON_CPU, 0), &by_frame);
        for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&by_frame, sum));) {
            times_ns[cpu_use_of_frame(&uses, (uint32_t)int_map_key(sum))] += sum->second;
            cpu_ns += sum->second;
        }
        if (times_ns[CPU_IN_RUNTIME])
            share_out_runtime((struct runtime_time){&row, selection, &uses}, times_ns);
        bool is_known = row_has_samples(timeline, selection, &row);
        int64_t spin_ns = times_ns[CPU_MPI_SPIN] + times_ns[CPU_THREAD_SPIN];
        table_add(table, value_number(VALUE_ID, row.rank));
        table_add(table, value_number(VALUE_ID, row.thread));
        table_add(table, value_if(is_known, VALUE_TIME, cpu_ns));
        table_add(table, value_if(is_known, VALUE_TIME, times_ns[CPU_EFFECTIVE]));
        table_add(table, value_if(is_known, VALUE_TIME, spin_ns));
        table_add(table, value_if(is_known, VALUE_TIME, times_ns[CPU_OVERHEAD]));
        table_add(table, value_if(is_known, VALUE_TIME, times_ns[CPU_MPI_SPIN]));
        table_add(table,
                  value_ratio((double)times_ns[CPU_EFFECTIVE], is_known ? (double)cpu_ns : 0));
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"cpu_s", VALUE_TIME, "its CPU time, which the next three columns share out"},
    {"effective_s", VALUE_TIME, "in the program's code and libraries, and in input and output"},
    {"spin_s", VALUE_TIME, "busy in MPI's communication, or waiting for a barrier or a lock"},
    {"overhead_s", VALUE_TIME,
     "starting and scheduling threads, in the rest of MPI, and in the tracer"},
    {"mpi_spin_s", VALUE_TIME, "the part of spin_s that is MPI's"},
    {"effective_share", VALUE_RATIO, "of its CPU time", COLUMN_MERIT},
};

const struct analysis cpu_time_analysis = {
    "cpu_time", "Each thread's effective, spin and overhead time, estimated from samples",
    columns,    G_N_ELEMENTS(columns),
    fill,
};
