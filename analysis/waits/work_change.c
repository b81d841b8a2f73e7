#include "analysis/waits/work_change.h"

#include "analysis/profile/contexts.h"
#include "analysis/waits/call_traits.h"
#include "formats/error.h"
#include "merger/workers.h"

enum {
    MAX_PHASES = 1 << 16,
    /* Ten samples, at the usual interval. */
    WELL_SAMPLED_NS = 50000000,
};

/* Ends with a call that stands for the end of the row's work. */
static void visit_calls(struct row_change *own, const struct timeline_row *row,
                        void (*visit)(struct row_change *, const struct call *))
{
    const struct timeline *timeline = own->change->timeline;
    for (uint64_t at = row_find_block(timeline, row, row->work_begin_ns); at < row->blocks.count;
         at++) {
        struct call_block_entry entry = row_block_entry(timeline, row, at);
        call_block_read(&own->block, timeline, &entry, PART_CALLS);
        for (size_t index = call_block_find(&own->block, row->work_begin_ns);
             index < own->block.calls.count &&
             own->block.calls.items[index].begin_ns < row->work_end_ns;
             index++)
            visit(own, &own->block.calls.items[index]);
    }
    visit(own, &(struct call){0, row->work_end_ns, row->work_end_ns});
}

static void note_samples(struct row_change *own, const struct call *call)
{
    struct work_seen seen = work_spans_take(&own->spans, call->end_ns);
    if (seen.all_ns) {
        struct int_map_entry *sums = int_map_get(&own->seen_by_site, (uint64_t)call->site);
        sums->first += seen.chosen_ns;
        sums->second += seen.all_ns;
    }
}

static double share_of_gap(struct row_change *own, const struct call *call, int64_t gap_ns)
{
    if (!own->change->name)
        return 1;
    if (!own->change->frame_uses) {
        int64_t chosen_ns = work_spans_take(&own->spans, call->begin_ns).chosen_ns;
        work_spans_take(&own->spans, call->end_ns);
        return (double)MIN(chosen_ns, gap_ns) / (double)MAX(gap_ns, 1);
    }
    struct work_seen seen = work_spans_take(&own->spans, call->end_ns);
    const struct int_map_entry *sums = int_map_find(&own->seen_by_site, (uint64_t)call->site);
    if (sums && seen.all_ns < WELL_SAMPLED_NS)
        seen = (struct work_seen){sums->first, sums->second};
    return (double)seen.chosen_ns / (double)MAX(seen.all_ns, 1);
}

/* Returns the chosen work in the gap before the call, and moves on to that gap's phase. */
static double take_gap(struct row_change *own, const struct call *call)
{
    const struct work_change *change = own->change;
    int64_t chosen_ns = MIN(call->begin_ns, change->selection->to_ns) -
                        MAX(own->end_ns, change->selection->from_ns);
    double share = share_of_gap(own, call, call->begin_ns - own->end_ns);
    own->end_ns = MAX(own->end_ns, call->end_ns);
    while (call->begin_ns > change->phase_ends_ns.items[own->phase])
        own->phase++;
    return share * (double)MAX(chosen_ns, 0);
}

static void note_work(struct row_change *own, const struct call *call)
{
    double work_ns = take_gap(own, call);
    own->own_by_phase_ns[own->phase] += work_ns;
}

static void rewind_row(struct row_change *own, const struct timeline_row *row)
{
    own->end_ns = row->work_begin_ns;
    own->phase = 0;
    if (own->change->name) {
        work_spans_start(&own->spans, row);
        work_spans_take(&own->spans, row->work_begin_ns);
    }
}

static void measure_row(struct row_change *own, const struct work_change *change,
                        const struct timeline_row *row, bool sums_phases)
{
    own->change = change;
    own->spans.timeline = change->timeline;
    own->spans.frame_uses = change->frame_uses;
    own->spans.region = change->name;
    int_map_clear(&own->seen_by_site);
    if (change->frame_uses) {
        rewind_row(own, row);
        visit_calls(own, row, note_samples);
    }
    if (sums_phases) {
        g_free(own->own_by_phase_ns);
        own->own_by_phase_ns = g_new0(double, change->phase_ends_ns.count);
        rewind_row(own, row);
        visit_calls(own, row, note_work);
    }
    rewind_row(own, row);
}

void row_change_start(struct row_change *own, const struct work_change *change, uint32_t row)
{
    struct timeline_row record = timeline_row(change->timeline, row);
    own->is_chosen = change->is_chosen_row[row];
    own->gets_mean = change->balances && (change->has_workers || !record.thread);
    own->pending_ns = 0;
    if (own->is_chosen)
        measure_row(own, change, &record, own->gets_mean);
}

void row_change_release(struct row_change *own)
{
    g_free(own->spans.spans.items);
    g_free(own->own_by_phase_ns);
    int_map_release(&own->seen_by_site);
    call_block_release(&own->block);
}

/* A row keeps the shape of its work. One that had none in a phase gets it all at the start. */
void row_change_add_call(struct row_change *own, const struct call *call)
{
    if (!own->is_chosen)
        return;
    double old_ns = take_gap(own, call), new_ns = old_ns;
    if (own->gets_mean && (own->phase || !own->change->keeps_first_phase)) {
        double mean_ns = own->change->mean_by_phase_ns[own->phase];
        double *whole_ns = &own->own_by_phase_ns[own->phase];
        new_ns = *whole_ns ? old_ns * mean_ns / *whole_ns : mean_ns;
        *whole_ns = *whole_ns ? *whole_ns : 1;
    }
    own->pending_ns += new_ns / own->change->speedup - old_ns;
}

struct survey {
    struct work_change *change;
    GMutex lock;
    bool has_workers;
    size_t row_counts[2]; /* of first threads, and of the others */
};

static void survey_rows(struct tasks *tasks, void *data)
{
    struct survey *survey = data;
    struct work_change *change = survey->change;
    CLEANUP(row_change_release) struct row_change own = {0};
    for (size_t task; tasks_next(tasks, &task);) {
        struct timeline_row row = selection_row(change->selection, change->timeline, (guint)task);
        if (row.work_begin_ns >= row.work_end_ns)
            continue;
        measure_row(&own, change, &row, true);
        g_mutex_lock(&survey->lock);
        survey->row_counts[row.thread != 0]++;
        for (size_t phase = 0; phase < change->phase_ends_ns.count; phase++) {
            change->mean_by_phase_ns[phase] += own.own_by_phase_ns[phase];
            change->total_ns += (int64_t)own.own_by_phase_ns[phase];
            survey->has_workers |= row.thread && own.own_by_phase_ns[phase];
        }
        g_mutex_unlock(&survey->lock);
    }
}

static void survey_work(struct work_change *change)
{
    struct survey survey = {change};
    workers_run(change->selection->rows->len, survey_rows, &survey);
    change->has_workers = survey.has_workers;
    size_t row_count = survey.row_counts[0] + (change->has_workers ? survey.row_counts[1] : 0);
    for (size_t phase = 0; phase < change->phase_ends_ns.count; phase++)
        change->mean_by_phase_ns[phase] /= (double)MAX(row_count, 1);
}

/* Of very many, every second is dropped, again and again. */
static void end_phase(struct work_change *change, int64_t time_ns, uint64_t *seen_count,
                      uint64_t *step)
{
    if (++*seen_count % *step)
        return;
    *VECTOR_ADD(change->phase_ends_ns) = time_ns;
    if (change->phase_ends_ns.count < MAX_PHASES)
        return;
    change->phase_ends_ns.count /= 2;
    *step *= 2;
    for (size_t at = 0; at < change->phase_ends_ns.count; at++)
        change->phase_ends_ns.items[at] = change->phase_ends_ns.items[2 * at + 1];
}

static bool joins_all(const struct work_change *change, uint32_t traits, int64_t communicator)
{
    struct record_list all = change->timeline->header.communicators;
    return !(traits & (TRAIT_DEFERS | TRAIT_FROM_ROOT | TRAIT_TO_ROOT | TRAIT_MEETS_SOME)) &&
           (uint64_t)communicator < all.count &&
           TIMELINE_RECORD(change->timeline, struct timeline_communicator, all,
                           (uint64_t)communicator)
                   .size >= change->selection->rank_count;
}

/* By the first chosen row's collectives or, within one rank, its barriers. */
static void find_phases(struct work_change *change)
{
    const struct timeline *timeline = change->timeline;
    struct timeline_row row = selection_row(change->selection, timeline, 0);
    g_autofree uint32_t *traits = call_traits_by_site(timeline);
    CLEANUP(call_block_release) struct call_block block = {0};
    uint64_t seen_count = 0, step = 1;
    for (uint64_t at = 0; change->balances && at < row.blocks.count; at++) {
        struct call_block_entry entry = row_block_entry(timeline, &row, at);
        call_block_read(&block, timeline, &entry, PART_CALLS | PART_ALL_DETAILS);
        const struct collective_part *part = block.collectives.items;
        for (size_t index = 0, left = block.collectives.count; index < block.calls.count; index++) {
            uint32_t own = traits[block.calls.items[index].site];
            bool meets = own & TRAIT_OPENMP_BARRIER && change->selection->rank_count == 1;
            for (; left && (size_t)part->call <= index; left--, part++)
                meets |= joins_all(change, own, part->communicator);
            bool starts =
                timeline->kinds[timeline->sites[block.calls.items[index].site].kind].call_class ==
                CLASS_STARTUP;
            change->keeps_first_phase |= starts && !seen_count;
            if (meets || starts)
                end_phase(change, block.calls.items[index].end_ns, &seen_count, &step);
        }
    }
    *VECTOR_ADD(change->phase_ends_ns) = INT64_MAX;
    change->mean_by_phase_ns = g_new0(double, change->phase_ends_ns.count);
}

static uint8_t *find_frame_uses(const struct timeline *timeline, const char *name)
{
    CLEANUP(contexts_release) struct contexts contexts = {timeline};
    uint8_t *uses = g_malloc(timeline->header.frames.count);
    for (uint32_t frame = 0; frame < timeline->header.frames.count; frame++) {
        uint32_t node = context_of_frame(&contexts, frame);
        uses[frame] = context_function(&contexts, node).is_waiting ? FRAME_WAITS : FRAME_WORKS;
        for (; node && uses[frame] == FRAME_WORKS; node = contexts.nodes.items[node].caller) {
            if (g_str_equal(context_function(&contexts, node).name, name))
                uses[frame] = FRAME_IS_CHOSEN;
        }
    }
    return uses;
}

bool work_change_prepare(struct work_change *change, GError **error)
{
    const struct timeline *timeline = change->timeline;
    change->is_chosen_row = g_new0(bool, timeline->row_count);
    for (guint index = 0; index < change->selection->rows->len; index++)
        change->is_chosen_row[g_array_index(change->selection->rows, uint32_t, index)] = true;
    find_phases(change);
    survey_work(change);
    if (change->name && !change->total_ns) {
        change->frame_uses = find_frame_uses(timeline, change->name);
        survey_work(change);
    }
    return change->total_ns || !change->name ||
           fail(error,
                "--function: the chosen ranks spent no time in '%s'; the tables 'functions' and "
                "'regions' have the names",
                change->name);
}

void work_change_release(struct work_change *change)
{
    g_free(change->frame_uses);
    g_free(change->is_chosen_row);
    g_free(change->phase_ends_ns.items);
    g_free(change->mean_by_phase_ns);
}
