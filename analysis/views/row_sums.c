#include "analysis/views/row_sums.h"

#define NO_CELL UINT64_MAX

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

struct piece {
    int64_t length_ns;
    double values[ROLES];
    uint64_t key; /* and then the place of its cell */
};

static bool is_within_limits(const struct view_table *table, const struct piece *piece)
{
    double length = (double)piece->length_ns / table->columns.window->unit_ns;
    return piece->values[DATA] >= table->limits[0] && piece->values[DATA] <= table->limits[1] &&
           length >= table->limits[2] && length <= table->limits[3];
}

/* Each step has its own loop, so that no piece waits for the one before it to find its cell. */
static void add_batch(struct row_sums *row, const struct table_plan *plan, struct piece *pieces,
                      size_t count)
{
    const struct view_table *table = plan->table;
    const double *limits = table->limits;
    const struct bins columns = plan->columns, planes = plan->planes;
    bool has_limits = limits[0] > -1e300 || limits[1] < 1e300 || limits[2] > 0 || limits[3] < 1e300;
    bool has_planes = table->planes.window, is_of_time = table->statistic->is_of_time;
    struct piece *end = pieces + count, *piece;
    int64_t outside_ns = 0;
    for (piece = pieces; piece < end; piece++) {
        uint32_t plane = has_planes ? bin_of(&planes, piece->values[PLANES]) : 0;
        uint32_t column = bin_of(&columns, piece->values[CONTROL]);
        bool counts = plane != NO_BIN && (!has_limits || is_within_limits(table, piece));
        piece->key = counts && column != NO_BIN ? key_of(plane, column) : NO_CELL;
        outside_ns +=
            counts && column == NO_BIN && piece->values[CONTROL] != 0 ? piece->length_ns : 0;
    }
    row->outside_ns += outside_ns;
    for (piece = pieces; piece < end; piece++) {
        if (piece->key != NO_CELL)
            piece->key = row_sums_place(row, piece->key);
    }
    struct sums *cells = row->cells.items;
    for (piece = pieces; piece < end; piece++) {
        if (piece->key == NO_CELL)
            continue;
        struct sums *cell = &cells[piece->key];
        sums_add_time(cell, piece->values[CONTROL], piece->length_ns);
        if (!is_of_time)
            sums_add_value(cell, piece->values[DATA], piece->length_ns);
    }
}

/* `streams` are the different ones among `roles`. */
HOT_INLINE void add_pieces(struct row_sums *row, const struct table_plan *plan,
                           struct bursts *const *roles, struct bursts *const *streams, size_t count,
                           struct span share)
{
    struct piece pieces[BURSTS_PER_BATCH];
    size_t piece_count = 0;
    const struct span range = plan->range;
    for (int64_t now_ns = share.from_ns; now_ns < share.to_ns;) {
        int64_t begin_ns = range.from_ns, end_ns = range.to_ns;
        for (size_t index = 0; index < count; index++) {
            bursts_reach(streams[index], now_ns);
            begin_ns = MAX(begin_ns, streams[index]->begin_ns);
            end_ns = MIN(end_ns, streams[index]->at->end_ns);
        }
        if (LIKELY(begin_ns == now_ns)) {
            struct piece *piece = &pieces[piece_count++];
            piece->length_ns = end_ns - begin_ns;
            for (int role = 0; role < ROLES; role++)
                piece->values[role] = (count == 1 ? streams[0] : roles[role])->at->value;
        }
        now_ns = end_ns;
        if (UNLIKELY(piece_count == BURSTS_PER_BATCH || now_ns >= share.to_ns)) {
            add_batch(row, plan, pieces, piece_count);
            piece_count = 0;
        }
    }
}

static void add_leaf(struct row_sums *row, struct window_worker *worker,
                     const struct table_plan *plan, enum view_level level, uint32_t leaf,
                     struct span share)
{
    const struct view_table *table = plan->table;
    const struct view_window *windows[] = {table->columns.window, table->data,
                                           table->planes.window ? table->planes.window
                                                                : table->data};
    struct bursts *roles[ROLES] = {0}, *streams[ROLES];
    size_t count = 0;
    for (int role = 0; role < ROLES; role++) {
        for (int earlier = 0; earlier < role; earlier++)
            roles[role] = windows[earlier] == windows[role] ? roles[earlier] : roles[role];
        if (!roles[role])
            roles[role] = streams[count++] = window_bursts(
                worker, windows[role],
                objects_above(&worker->windows->objects, level, leaf, windows[role]->level), share);
    }
    if (count == 1)
        add_pieces(row, plan, roles, streams, 1, share);
    else if (count == 2)
        add_pieces(row, plan, roles, streams, 2, share);
    else
        add_pieces(row, plan, roles, streams, ROLES, share);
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

void row_sums_add_message(struct row_sums *row, uint32_t plane, uint32_t column, int64_t size_bytes)
{
    struct sums *cell = row_sums_cell(row, key_of(plane, column));
    sums_add_time(cell, 0, 0);
    sums_add_value(cell, (double)size_bytes, 0);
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
    for (const struct message_point *point = message_points_current(points);
         point->time_ns != FOREIGN_END_NS; message_points_advance(points)) {
        if (!plan_holds(plan, windows, point->time_ns) || (cpu && point->cpu != cpu))
            continue;
        uint32_t plane = plane_of_point(plan, planes, point);
        uint32_t partner = objects_holding(&windows->objects, control->level, point->partner_row,
                                           point->partner_cpu);
        if (plane != NO_BIN && partner != UINT32_MAX)
            row_sums_add_message(row, plane, partner, point->size_bytes);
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
