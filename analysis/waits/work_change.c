#include "analysis/waits/work_change.h"

#include "analysis/profile/contexts.h"
#include "formats/error.h"
#include "merger/workers.h"

enum {
    GRID_CELLS = 1 << 16,
    /* Ten samples, at the usual interval. */
    WELL_SAMPLED_NS = 50000000,
};

/* Ends with a call that stands for the end of the row's work. */
static void visit_calls(struct row_change *own, const struct timeline_row *row, int64_t from_ns,
                        void (*visit)(struct row_change *, const struct call *, void *), void *data)
{
    const struct timeline *timeline = own->change->timeline;
    for (uint64_t at = row_find_block(timeline, row, from_ns); at < row->blocks.count; at++) {
        struct call_block_entry entry = row_block_entry(timeline, row, at);
        call_block_read(&own->block, timeline, &entry, PART_CALLS);
        for (size_t index = call_block_find(&own->block, from_ns);
             index < own->block.calls.count &&
             own->block.calls.items[index].begin_ns < row->work_end_ns;
             index++)
            visit(own, &own->block.calls.items[index], data);
    }
    visit(own, &(struct call){0, row->work_end_ns, row->work_end_ns}, data);
}

static void note_samples(struct row_change *own, const struct call *call, void *unused)
{
    (void)unused;
    struct work_seen seen = work_spans_take(&own->spans, call->end_ns);
    if (seen.all_ns) {
        struct int_map_entry *sums = int_map_get(&own->seen_by_site, (uint64_t)call->site);
        sums->first += seen.chosen_ns;
        sums->second += seen.all_ns;
    }
}

static void rewind_spans(struct row_change *own, const struct timeline_row *row, int64_t from_ns)
{
    work_spans_start(&own->spans, row);
    work_spans_take(&own->spans, from_ns);
}

void row_change_start(struct row_change *own, const struct work_change *change, uint32_t row,
                      int64_t from_ns)
{
    struct timeline_row record = timeline_row(change->timeline, row);
    own->change = change;
    own->is_chosen = change->is_chosen_row[row];
    own->gets_mean = change->balances && (change->has_workers || !record.thread);
    own->end_ns = from_ns;
    own->pending_ns = 0;
    if (!own->is_chosen || !change->name)
        return;
    own->spans.timeline = change->timeline;
    own->spans.frame_uses = change->frame_uses;
    own->spans.region = change->name;
    int_map_clear(&own->seen_by_site);
    if (change->frame_uses) {
        rewind_spans(own, &record, from_ns);
        visit_calls(own, &record, from_ns, note_samples, NULL);
    }
    rewind_spans(own, &record, from_ns);
}

void row_change_release(struct row_change *own)
{
    g_free(own->spans.spans.items);
    int_map_release(&own->seen_by_site);
    call_block_release(&own->block);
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

struct piece_of_work {
    int64_t begin_ns;
    int64_t end_ns;
    double share;
};

static struct piece_of_work take_gap(struct row_change *own, const struct call *call)
{
    const struct selection *selection = own->change->selection;
    int64_t begin_ns = MAX(own->end_ns, selection->from_ns);
    struct piece_of_work piece = {begin_ns, MAX(MIN(call->begin_ns, selection->to_ns), begin_ns),
                                  share_of_gap(own, call, call->begin_ns - own->end_ns)};
    own->end_ns = MAX(own->end_ns, call->end_ns);
    return piece;
}

static double mean_until_ns(const struct work_change *change, int64_t time_ns)
{
    int64_t cell = CLAMP(time_ns >> change->grid_shift, 0, GRID_CELLS - 1);
    const double *ends_ns = change->mean_until_ns + cell;
    return ends_ns[0] + (ends_ns[1] - ends_ns[0]) *
                            (double)(time_ns - (cell << change->grid_shift)) /
                            (double)(INT64_C(1) << change->grid_shift);
}

/* What others do while this row waits in the call is what it must do before the call. */
void row_change_add_call(struct row_change *own, const struct call *call)
{
    const struct work_change *change = own->change;
    if (!own->is_chosen)
        return;
    int64_t last_end_ns = own->end_ns;
    struct piece_of_work piece = take_gap(own, call);
    double old_ns = piece.share * (double)(piece.end_ns - piece.begin_ns);
    double new_ns = own->gets_mean
                        ? mean_until_ns(change, own->end_ns) - mean_until_ns(change, last_end_ns)
                        : old_ns;
    own->pending_ns += new_ns / change->speedup - old_ns;
}

/* Each cell gets the time in it. Whole cells are kept as steps in the rate, to be summed later. */
struct grid {
    double time_ns[GRID_CELLS + 1];
    double rate_steps[GRID_CELLS + 1];
    bool has_row_worked;
};

struct survey {
    struct work_change *change;
    GMutex lock;
    bool has_workers;
    size_t row_counts[2]; /* of first threads, and of the others */
};

static void add_to_grid(struct row_change *own, const struct call *call, void *data)
{
    struct grid *grid = data;
    struct piece_of_work piece = take_gap(own, call);
    if (!piece.share || piece.begin_ns == piece.end_ns)
        return;
    uint32_t shift = own->change->grid_shift;
    int64_t first = piece.begin_ns >> shift, last = piece.end_ns >> shift;
    grid->time_ns[first] -= piece.share * (double)(piece.begin_ns - (first << shift));
    grid->time_ns[last] += piece.share * (double)(piece.end_ns - (last << shift));
    grid->rate_steps[first] += piece.share;
    grid->rate_steps[last] -= piece.share;
    grid->has_row_worked = true;
}

static void survey_rows(struct tasks *tasks, void *data)
{
    struct survey *survey = data;
    struct work_change *change = survey->change;
    g_autofree struct grid *grid = g_new0(struct grid, 1);
    CLEANUP(row_change_release) struct row_change own = {0};
    size_t row_counts[2] = {0};
    bool has_workers = false;
    for (size_t task; tasks_next(tasks, &task);) {
        uint32_t index = g_array_index(change->selection->rows, uint32_t, task);
        struct timeline_row row = timeline_row(change->timeline, index);
        if (row.work_begin_ns >= row.work_end_ns)
            continue;
        grid->has_row_worked = false;
        row_change_start(&own, change, index, row.work_begin_ns);
        visit_calls(&own, &row, row.work_begin_ns, add_to_grid, grid);
        row_counts[row.thread != 0]++;
        has_workers |= row.thread && grid->has_row_worked;
    }
    g_mutex_lock(&survey->lock);
    double rate = 0;
    for (size_t cell = 0; cell < GRID_CELLS; cell++) {
        rate += grid->rate_steps[cell];
        change->mean_until_ns[cell + 1] +=
            grid->time_ns[cell] + rate * (double)(INT64_C(1) << change->grid_shift);
    }
    for (int index = 0; index < 2; index++)
        survey->row_counts[index] += row_counts[index];
    survey->has_workers |= has_workers;
    g_mutex_unlock(&survey->lock);
}

static void survey_work(struct work_change *change)
{
    struct survey survey = {change};
    memset(change->mean_until_ns, 0, (GRID_CELLS + 1) * sizeof *change->mean_until_ns);
    workers_run(change->selection->rows->len, survey_rows, &survey);
    change->has_workers = survey.has_workers;
    size_t row_count = survey.row_counts[0] + (change->has_workers ? survey.row_counts[1] : 0);
    double sum_ns = 0;
    for (size_t cell = 1; cell <= GRID_CELLS; cell++) {
        sum_ns += change->mean_until_ns[cell];
        change->mean_until_ns[cell] = sum_ns / (double)MAX(row_count, 1);
    }
    change->total_ns = (int64_t)sum_ns;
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
    while (timeline->header.duration_ns >> change->grid_shift >= GRID_CELLS)
        change->grid_shift++;
    change->mean_until_ns = g_new(double, GRID_CELLS + 1);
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
    g_free(change->mean_until_ns);
}
