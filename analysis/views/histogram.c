#include "analysis/views/histogram.h"

#include "analysis/views/inbox_sums.h"
#include "merger/workers.h"

enum {
    /* Few rows are split by time, in a way that does not depend on the number of cores. */
    LEAST_TASKS = 4,
    LEAST_CALLS_TO_SPLIT = 100000,
};

typedef VECTOR(struct filled_cell) FilledCellVector;

struct pass {
    struct histogram *histogram;
    struct windows *windows;
    const ObjectVector *objects;
    size_t share_count;

    const struct view_window *measured;
    struct value_range *ranges; /* by task */

    struct row_sums *shares; /* by task, if rows are split */
    _Atomic size_t cell_count;
    int64_t *outside_ns; /* by row */

    enum view_level inbox_level;
    struct histogram_row *inboxes; /* by object of that level */
};

static size_t count_shares(const struct pass *pass, bool has_memory)
{
    const struct span *range = &pass->histogram->plan.range;
    return has_memory || !pass->objects->count || range->to_ns - range->from_ns < LEAST_TASKS ||
                   timeline_call_count(pass->windows->trace->timeline) < LEAST_CALLS_TO_SPLIT
               ? 1
               : MAX(LEAST_TASKS / pass->objects->count, 1);
}

static struct span share_of(const struct pass *pass, size_t task)
{
    struct span range = pass->histogram->plan.range;
    int64_t count = (int64_t)pass->share_count, share = (int64_t)task % count;
    int64_t length_ns = (range.to_ns - range.from_ns) / count;
    return (struct span){range.from_ns + share * length_ns,
                         share + 1 < count ? range.from_ns + (share + 1) * length_ns : range.to_ns};
}

HOT_INLINE void widen(struct value_range *range, double value)
{
    range->has_zero |= value == 0;
    if (isfinite(value)) {
        range->has_fractions =
            range->has_fractions || (fabs(value) < 0x1p53 && value != (double)(int64_t)value);
        range->least = MIN(range->least, value != 0 ? value : INFINITY);
        range->greatest = MAX(range->greatest, value);
    }
}

/* False once it has come to `to_ns`. */
HOT_INLINE bool widen_by_batch(struct value_range *range, const struct bursts *bursts,
                               int64_t to_ns)
{
    for (const struct burst *burst = bursts->at, *end = bursts->end; burst < end; burst++) {
        widen(range, burst->value);
        if (burst->end_ns >= to_ns)
            return false;
    }
    return true;
}

/* As in Paraver, bursts of no length count too. */
static void measure_rows(struct tasks *tasks, void *data)
{
    const struct pass *pass = data;
    CLEANUP(window_worker_finish) struct window_worker worker = {pass->windows};
    for (size_t task; tasks_next(tasks, &task) && !pass->windows->failure;) {
        struct span share = share_of(pass, task);
        share.from_ns -= task % pass->share_count > 0;
        g_autoptr(Bursts) bursts = window_bursts(
            &worker, pass->measured, pass->objects->items[task / pass->share_count], share);
        struct value_range range = {INFINITY};
        bursts_reach(bursts, share.from_ns);
        while (widen_by_batch(&range, bursts, share.to_ns))
            bursts_next_batch(bursts);
        pass->ranges[task] = range;
    }
}

static struct value_range measure(struct histogram *histogram, struct windows *windows,
                                  const struct view_window *window)
{
    ObjectVector objects = objects_of_window(&windows->objects, window);
    struct pass pass = {histogram, windows, &objects, .measured = window};
    pass.share_count = count_shares(&pass, window_has_memory(window));
    size_t task_count = objects.count * pass.share_count;
    g_autofree struct value_range *ranges = pass.ranges = g_new0(struct value_range, task_count);
    workers_run(task_count, measure_rows, &pass);
    g_free(objects.items);
    struct value_range all = {INFINITY};
    for (size_t task = 0; task < task_count; task++)
        all = (struct value_range){
            MIN(all.least, ranges[task].least), MAX(all.greatest, ranges[task].greatest),
            all.has_zero || ranges[task].has_zero, all.has_fractions || ranges[task].has_fractions};
    all.least = isfinite(all.least) ? all.least : 0;
    return all;
}

static bool set_bins(struct histogram *histogram, struct windows *windows, struct bins *bins,
                     const struct view_axis *axis, enum bin_use use, GError **error)
{
    bool are_few = axis->is_fitted
                       ? bins_fit(bins, axis, measure(histogram, windows, axis->window), use)
                       : bins_divide(bins, axis);
    return windows_check(windows, error) &&
           (are_few ||
            view_fail(windows->view, histogram->plan.table->line, error,
                      "the values of '%s' need more than %d bins", axis->window->name, MAX_BINS));
}

bool histogram_set_bins(struct histogram *histogram, struct windows *windows,
                        enum bin_use columns_use, GError **error)
{
    struct table_plan *plan = &histogram->plan;
    const struct view_table *table = plan->table;
    plan->planes.count = 1;
    plan->columns.count = windows->objects.counts[table->columns.window->level];
    return (table->statistic->points ||
            set_bins(histogram, windows, &plan->columns, &table->columns, columns_use, error)) &&
           (!table->planes.window ||
            set_bins(histogram, windows, &plan->planes, &table->planes, BINS_FOR_PLANES, error));
}

static int compare_sums(const void *left, const void *right)
{
    uint64_t first = ((const struct sums *)left)->key, second = ((const struct sums *)right)->key;
    return (first > second) - (first < second);
}

static void finish_plane(struct histogram_row *row, const struct table_plan *plan,
                         const struct sums *cells, size_t count)
{
    struct sums whole = sums_new(0);
    for (size_t index = 0; index < count; index++)
        sums_join(&whole, &cells[index]);
    struct cell_facts facts = {cells, &whole, plan->table->columns.window->unit_ns,
                               plan->table->data->unit_ns,
                               (double)(plan->range.to_ns - plan->range.from_ns)};
    for (; facts.cell < cells + count; facts.cell++)
        row->cells[row->count++] =
            (struct filled_cell){(uint32_t)(facts.cell->key >> 32), (uint32_t)facts.cell->key,
                                 plan->table->statistic->give(&facts)};
}

/* Empties `sums`. */
static void finish_cells(struct pass *pass, struct histogram_row *row, struct row_sums *sums)
{
    struct sums *cells = sums->cells.items;
    size_t count = sums->cells.count;
    pass->cell_count += count;
    if (count)
        qsort(cells, count, sizeof *cells, compare_sums);
    row->cells = g_new(struct filled_cell, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && cells[end].key >> 32 == cells[first].key >> 32)
            end++;
        finish_plane(row, &pass->histogram->plan, cells + first, end - first);
    }
    row_sums_release(sums);
}

static void finish_row(struct pass *pass, size_t index, struct row_sums *sums)
{
    pass->outside_ns[index] = sums->outside_ns;
    finish_cells(pass, &pass->histogram->rows[index], sums);
}

static void sum_rows(struct tasks *tasks, void *data)
{
    struct pass *pass = data;
    const struct table_plan *plan = &pass->histogram->plan;
    CLEANUP(window_worker_finish) struct window_worker worker = {pass->windows};
    for (size_t task; tasks_next(tasks, &task) && !pass->windows->failure &&
                      pass->cell_count <= MAX_FILLED_CELLS;) {
        uint32_t object = pass->objects->items[task / pass->share_count];
        struct row_sums sums = {0};
        if (plan->table->statistic->points)
            row_sums_add_messages(&sums, &worker, plan, object);
        else
            row_sums_add_pieces(&sums, &worker, plan, object, share_of(pass, task));
        if (pass->shares)
            pass->shares[task] = sums;
        else
            finish_row(pass, task, &sums);
    }
}

static void join_shares(struct pass *pass, size_t row)
{
    struct row_sums *whole = &pass->shares[row * pass->share_count];
    for (struct row_sums *share = whole + 1; share < whole + pass->share_count; share++) {
        for (size_t index = 0; index < share->cells.count; index++) {
            const struct sums *cell = &share->cells.items[index];
            sums_join(row_sums_cell(whole, cell->key), cell);
        }
        whole->outside_ns += share->outside_ns;
        row_sums_release(share);
    }
    finish_row(pass, row, whole);
}

static void sum_inboxes(struct tasks *tasks, void *data)
{
    struct pass *pass = data;
    for (size_t task; tasks_next(tasks, &task) && pass->cell_count <= MAX_FILLED_CELLS;) {
        struct row_sums sums = {0};
        for (struct object_range ranks = objects_below(&pass->windows->objects, pass->inbox_level,
                                                       (uint32_t)task, LEVEL_TASK);
             ranks.first < ranks.end; ranks.first++)
            inbox_sums_add(&sums, pass->windows, &pass->histogram->plan, ranks.first);
        finish_cells(pass, &pass->inboxes[task], &sums);
    }
}

/* The inboxes ascend, and so each row's columns do. */
static void fill_from_inboxes(struct pass *pass)
{
    const struct view_table *table = pass->histogram->plan.table;
    const uint32_t *counts = pass->windows->objects.counts;
    enum view_level level = table->columns.window->level;
    pass->inbox_level = MAX(level, LEVEL_TASK);
    g_autofree struct histogram_row *inboxes = pass->inboxes =
        g_new0(struct histogram_row, counts[pass->inbox_level]);
    workers_run(counts[pass->inbox_level], sum_inboxes, pass);

    bool is_of_sends = table->statistic->points == POINTS_SENT;
    g_autofree FilledCellVector *by_object = g_new0(FilledCellVector, counts[level]);
    for (uint32_t inbox = 0; inbox < counts[pass->inbox_level]; inbox++) {
        for (size_t at = 0; at < inboxes[inbox].count; at++) {
            struct filled_cell cell = inboxes[inbox].cells[at];
            FilledCellVector *own = &by_object[is_of_sends ? cell.column : cell.plane];
            *VECTOR_ADD(*own) =
                (struct filled_cell){0, is_of_sends ? cell.plane : cell.column, cell.value};
        }
        g_free(inboxes[inbox].cells);
    }
    for (size_t row = 0; row < pass->objects->count; row++) {
        FilledCellVector *own = &by_object[pass->objects->items[row]];
        pass->histogram->rows[row] =
            (struct histogram_row){g_steal_pointer(&own->items), own->count};
    }
    for (uint32_t object = 0; object < counts[level]; object++)
        g_free(by_object[object].items);
}

static void fill_by_rows(struct pass *pass)
{
    struct histogram *histogram = pass->histogram;
    const struct view_table *table = histogram->plan.table;
    size_t row_count = histogram->objects.count;
    pass->share_count =
        count_shares(pass, table->statistic->points || window_has_memory(table->columns.window) ||
                               window_has_memory(table->data) ||
                               (table->planes.window && window_has_memory(table->planes.window)));
    g_autofree int64_t *outside_ns = pass->outside_ns = g_new0(int64_t, row_count);
    g_autofree struct row_sums *shares = pass->shares =
        pass->share_count > 1 ? g_new0(struct row_sums, row_count * pass->share_count) : NULL;
    workers_run(row_count * pass->share_count, sum_rows, pass);
    for (size_t row = 0; row < row_count; row++) {
        if (shares)
            join_shares(pass, row);
        histogram->outside_share +=
            (double)outside_ns[row] / (double)row_count /
            (double)(histogram->plan.range.to_ns - histogram->plan.range.from_ns);
    }
}

bool histogram_fill(struct histogram *histogram, struct windows *windows, GError **error)
{
    const struct view_table *table = histogram->plan.table;
    struct pass pass = {histogram, windows, &histogram->objects};
    const struct paraver_filter messages = {point_streams(table->statistic->points)};
    histogram->rows = g_new0(struct histogram_row, histogram->objects.count);
    if (inbox_sums_serve(windows, table))
        fill_from_inboxes(&pass);
    else if (paraver_prepare(windows->trace, &messages, error))
        fill_by_rows(&pass);
    else
        return false;
    return windows_check(windows, error) &&
           (pass.cell_count <= MAX_FILLED_CELLS ||
            view_fail(windows->view, table->line, error,
                      "the table fills more than %d cells; choose fewer ranks or wider bins",
                      MAX_FILLED_CELLS));
}

void histogram_release(struct histogram *histogram)
{
    for (size_t row = 0; histogram->rows && row < histogram->objects.count; row++)
        g_free(histogram->rows[row].cells);
    g_free(histogram->rows);
    g_free(histogram->objects.items);
}
