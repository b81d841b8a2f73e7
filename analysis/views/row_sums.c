#include "analysis/views/row_sums.h"

enum {
    CONTROL,
    DATA,
    PLANES,
    ROLES,
};

HOT_INLINE uint64_t key_of(uint32_t plane, uint32_t column)
{
    return (uint64_t)plane << 32 | column;
}

HOT_INLINE void add_piece(struct row_sums *row, const struct table_plan *plan,
                          struct bursts *const *roles, int64_t length_ns, bool has_limits)
{
    double control = roles[CONTROL]->at->value, value = roles[DATA]->at->value;
    uint32_t plane = roles[PLANES] ? bin_of(&plan->planes, roles[PLANES]->at->value) : 0;
    uint32_t column = bin_of(&plan->columns, control);
    const double *limits = plan->table->limits;
    if (UNLIKELY(has_limits)) {
        double length = (double)length_ns / plan->table->columns.window->unit_ns;
        if (value < limits[0] || value > limits[1] || length < limits[2] || length > limits[3])
            return;
    }
    if (plane != NO_BIN && column != NO_BIN)
        sums_add(row_sums_cell(row, key_of(plane, column)), control, value, length_ns);
    else if (plane != NO_BIN && control != 0)
        row->outside_ns += length_ns;
}

/* `streams` are the different ones among `roles`. */
HOT_INLINE void add_pieces(struct row_sums *row, const struct table_plan *plan,
                           struct bursts *const *roles, struct bursts *const *streams, size_t count,
                           struct span share)
{
    const double *limits = plan->table->limits;
    bool has_limits = limits[0] > -1e300 || limits[1] < 1e300 || limits[2] > 0 || limits[3] < 1e300;
    for (int64_t now_ns = share.from_ns; now_ns < share.to_ns;) {
        int64_t begin_ns = plan->range.from_ns, end_ns = plan->range.to_ns;
        for (size_t index = 0; index < count; index++) {
            bursts_reach(streams[index], now_ns);
            begin_ns = MAX(begin_ns, streams[index]->begin_ns);
            end_ns = MIN(end_ns, streams[index]->at->end_ns);
        }
        if (LIKELY(begin_ns == now_ns))
            add_piece(row, plan, roles, end_ns - begin_ns, has_limits);
        now_ns = end_ns;
    }
}

static void add_leaf(struct row_sums *row, struct window_worker *worker,
                     const struct table_plan *plan, enum view_level level, uint32_t leaf,
                     struct span share)
{
    const struct view_table *table = plan->table;
    const struct view_window *windows[] = {table->columns.window, table->data,
                                           table->planes.window};
    struct bursts *roles[ROLES] = {0}, *streams[ROLES];
    size_t count = 0;
    for (int role = 0; role < ROLES && windows[role]; role++) {
        for (int earlier = 0; earlier < role; earlier++)
            roles[role] = windows[earlier] == windows[role] ? roles[earlier] : roles[role];
        if (!roles[role])
            roles[role] = streams[count++] = window_bursts(
                worker, windows[role],
                objects_above(&worker->windows->objects, level, leaf, windows[role]->level), share);
    }
    if (count == 1)
        add_pieces(row, plan, roles, streams, 1, share);
    else
        add_pieces(row, plan, roles, streams, count, share);
    while (count)
        bursts_close(streams[--count]);
}

/* Where another window has several rows for this one, the pieces of all of them count. */
void row_sums_add_pieces(struct row_sums *row, struct window_worker *worker,
                         const struct table_plan *plan, uint32_t object, struct span share)
{
    const struct objects *objects = &worker->windows->objects;
    const struct view_table *table = plan->table;
    enum view_level own = table->columns.window->level, finest = MIN(own, table->data->level);
    finest = table->planes.window ? MIN(finest, table->planes.window->level) : finest;
    for (struct object_range leaves = objects_below(objects, own, object, finest);
         leaves.first < leaves.end; leaves.first++) {
        if (objects->is_selected[finest][leaves.first])
            add_leaf(row, worker, plan, finest, leaves.first, share);
    }
}

/* A send at the edge between two bursts belongs to the later, and a receive to the earlier. */
static uint32_t plane_of_point(const struct table_plan *plan, struct bursts *planes,
                               const struct message_point *point)
{
    if (!planes)
        return 0;
    bursts_reach(planes, MIN(point->time_ns - point->is_end, plan->range.to_ns - 1));
    return bin_of(&plan->planes, planes->at->value);
}

/* `cpu` is 0 for all of the thread's messages. */
static void add_thread_messages(struct row_sums *row, struct window_worker *worker,
                                const struct table_plan *plan, uint32_t thread, uint32_t cpu)
{
    const struct windows *windows = worker->windows;
    const struct view_window *control = plan->table->columns.window;
    const struct view_window *of_planes = plan->table->planes.window;
    g_autoptr(Bursts) planes =
        of_planes ? window_bursts(worker, of_planes,
                                  objects_holding(&windows->objects, of_planes->level, thread, cpu),
                                  plan->range)
                  : NULL;
    struct message_points *points = message_points_open(
        &windows->filters[window_origin(control)->index], thread,
        (struct point_choice){plan->table->statistic->points, true, .is_unordered = !planes});
    int64_t last_ns = plan->range.to_ns - (plan->range.to_ns < windows->duration_ns);
    for (const struct message_point *point = message_points_current(points);
         point->time_ns != FOREIGN_END_NS; message_points_advance(points)) {
        if (point->time_ns < plan->range.from_ns || point->time_ns > last_ns ||
            (cpu && point->cpu != cpu))
            continue;
        uint32_t plane = plane_of_point(plan, planes, point);
        uint32_t partner = objects_holding(&windows->objects, control->level, point->partner_row,
                                           point->partner_cpu);
        if (plane != NO_BIN && partner != UINT32_MAX)
            sums_add(row_sums_cell(row, key_of(plane, partner)), 0, (double)point->size_bytes, 0);
    }
    message_points_close(points);
}

void row_sums_add_messages(struct row_sums *row, struct window_worker *worker,
                           const struct table_plan *plan, uint32_t object)
{
    const struct objects *objects = &worker->windows->objects;
    enum view_level own = plan->table->columns.window->level;
    enum view_level lowest = level_is_hardware(own) ? LEVEL_CPU : LEVEL_THREAD;
    struct object_range leaves = objects_below(objects, own, object, lowest);
    for (uint32_t leaf = leaves.first; leaf < leaves.end; leaf++) {
        if (lowest == LEVEL_THREAD && objects->is_selected[lowest][leaf])
            add_thread_messages(row, worker, plan, leaf, 0);
        for (size_t index = 0; lowest == LEVEL_CPU && index < objects->threads_by_cpu[leaf].count;
             index++)
            add_thread_messages(row, worker, plan, objects->threads_by_cpu[leaf].items[index],
                                leaf + 1);
    }
}

void row_sums_release(struct row_sums *row)
{
    int_map_release(&row->places);
    g_free(row->cells.items);
    *row = (struct row_sums){0};
}
