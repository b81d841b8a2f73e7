#include "analysis/picture/moment.h"

#include "analysis/machine/facts.h"
#include "analysis/machine/topology.h"
#include "analysis/picture/stretch.h"
#include "analysis/profile/sites.h"
#include "formats/message_tree.h"

enum {
    MOST_RECEIVERS = 256,
    MOST_MESSAGES = 200,
    MOST_HOSTS = 8,
    MOST_SEATS = 512,
};

/* clang-format off */
#define ACTIVITY_COLUMNS {"label", VALUE_TEXT}, {"row", VALUE_ID}, {"activity", VALUE_TEXT},        \
    {"family", VALUE_ID}, {"site", VALUE_TEXT}
/* clang-format on */

struct activity activity_at(struct moments *moments, uint32_t row, int64_t time_ns)
{
    struct contexts *contexts = &moments->contexts;
    const struct timeline *timeline = contexts->timeline;
    struct timeline_row record = timeline_row(timeline, row);
    time_ns = CLAMP(time_ns, 0, timeline->header.duration_ns - 1);
    struct stretch stretch = stretch_at(timeline, &record, time_ns, &moments->block, 0);
    struct activity activity = {timeline_kind_name(timeline, stretch.kind),
                                kind_family(timeline, stretch.kind)};
    uint32_t frame = stretch.is_call
                         ? timeline->sites[moments->block.calls.items[stretch.index].site].frame
                     : stretch.kind ? frame_sampled_at(timeline, &record, time_ns)
                                    : 0;
    if (!frame)
        return activity;
    uint32_t node = context_of_frame(contexts, frame),
             depth = context_depth_of_own_code(contexts, node);
    /* A sample stands for a while, and may have been taken in the call that comes next. */
    depth = MAX(depth, context_function(contexts, node).is_waiting);
    activity.place = frame_caller_place(timeline, frame, depth);
    if (stretch.is_call)
        return activity;
    return (struct activity){context_function(contexts, context_caller(contexts, node, depth)).name,
                             FAMILY_FUNCTION, activity.place, frame};
}

static void add_activity(struct table *table, struct moments *moments, uint32_t row,
                         int64_t time_ns)
{
    const struct timeline *timeline = moments->contexts.timeline;
    struct activity activity = activity_at(moments, row, time_ns);
    g_autofree char *label = row_label(timeline, row);
    TABLE_ADD_ROW(table, table_keep_text(table, label), value_number(VALUE_ID, row),
                  value_text(activity.name), value_number(VALUE_ID, activity.family),
                  value_of_place(table, timeline, activity.place));
}

void moment_list_rows(struct table *table, struct moments *moments, struct row_list rows,
                      int64_t time_ns)
{
    static const struct column columns[] = {ACTIVITY_COLUMNS};
    *table = TABLE_OF(columns);
    for (uint32_t at = 0; at < rows.count; at++)
        add_activity(table, moments, rows.rows[at], time_ns);
}

struct flight_listing {
    struct table *table;
    uint32_t row;
};

static bool has_room(struct message_walk *walk, G_GNUC_UNUSED const struct message_node *node)
{
    return table_row_count(((const struct flight_listing *)walk->data)->table) < MOST_MESSAGES;
}

static void add_message(struct message_walk *walk, const struct message *message)
{
    const struct flight_listing *listing = walk->data;
    if (message->receiver_row != listing->row || !has_room(walk, NULL))
        return;
    struct table *table = listing->table;
    g_autofree char *sender = row_label(walk->timeline, message->sender_row);
    g_autofree char *receiver = row_label(walk->timeline, message->receiver_row);
    TABLE_ADD_ROW(table, table_keep_text(table, sender), table_keep_text(table, receiver),
                  value_number(VALUE_BYTES, message->size_bytes),
                  value_ratio((double)(walk->from_ns - message->sent_ns),
                              (double)(message->received_ns - message->sent_ns)),
                  value_number(VALUE_ID, listing->row),
                  value_number(VALUE_TIME, message->received_ns));
}

uint32_t moment_list_messages(struct table *table, const struct timeline *timeline,
                              struct row_list rows, int64_t time_ns)
{
    static const struct column columns[] = {{"sender", VALUE_TEXT}, {"receiver", VALUE_TEXT},
                                            {"bytes", VALUE_BYTES}, {"share", VALUE_RATIO},
                                            {"row", VALUE_ID},      {"time", VALUE_TIME}};
    *table = TABLE_OF(columns);
    struct flight_listing listing = {table};
    struct message_walk walk = {timeline, time_ns, time_ns, has_room, add_message, &listing};
    uint32_t count = 0;
    for (; count < MIN(rows.count, MOST_RECEIVERS) && has_room(&walk, NULL); count++) {
        listing.row = rows.rows[count];
        message_tree_walk(&walk, timeline_row(timeline, listing.row).rank);
    }
    return count - !has_room(&walk, NULL);
}

struct seat {
    int package; /* these three are -1 without a topology */
    int core;
    int cpu;
    uint32_t row;
    bool is_bound;
};

static int index_above(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_type_t type)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return above ? (int)above->logical_index : 0;
}

/* A thread that may run on several CPUs is shown on the emptiest of them. */
static void seat_row(GArray *seats, guint cpu_count, uint32_t *crowds, const char *cpus,
                     uint32_t row)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (!*cpus || hwloc_bitmap_list_sscanf(allowed, cpus) != 0)
        hwloc_bitmap_fill(allowed);
    guint best = cpu_count;
    for (guint at = 0; at < cpu_count; at++) {
        if (hwloc_bitmap_isset(allowed, (unsigned)g_array_index(seats, struct seat, at).cpu) &&
            (best == cpu_count || crowds[at] < crowds[best]))
            best = at;
    }
    struct seat seat =
        best < cpu_count ? g_array_index(seats, struct seat, best) : (struct seat){-1, -1, -1};
    seat.row = row;
    seat.is_bound = hwloc_bitmap_weight(allowed) == 1;
    hwloc_bitmap_free(allowed);
    if (best < cpu_count && !crowds[best]++)
        g_array_index(seats, struct seat, best) = seat;
    else
        g_array_append_val(seats, seat);
}

static int compare_seats(const void *left, const void *right)
{
    const struct seat *one = left, *other = right;
    return compare_keys((int64_t[][2]){{one->package, other->package},
                                       {one->core, other->core},
                                       {one->cpu, other->cpu}},
                        3);
}

static GArray *list_seats(const struct timeline *timeline, uint32_t host)
{
    GArray *seats = g_array_new(false, false, sizeof(struct seat));
    for (uint32_t index = 0; index < timeline->rank_count && !seats->len; index++) {
        struct timeline_rank rank = timeline_rank(timeline, index);
        hwloc_topology_t topology = rank.host == host ? topology_of_rank(timeline, &rank) : NULL;
        for (hwloc_obj_t cpu = NULL;
             topology && (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));)
            g_array_append_vals(seats,
                                &(struct seat){index_above(topology, cpu, HWLOC_OBJ_PACKAGE),
                                               index_above(topology, cpu, HWLOC_OBJ_CORE),
                                               (int)cpu->os_index, NO_ROW},
                                1);
        if (topology)
            hwloc_topology_destroy(topology);
    }
    guint cpu_count = seats->len;
    g_autofree uint32_t *crowds = g_new0(uint32_t, cpu_count + 1);
    for (uint32_t index = 0; index < timeline->rank_count && seats->len < cpu_count + MOST_SEATS;
         index++) {
        struct timeline_rank rank = timeline_rank(timeline, index);
        for (uint32_t thread = 0; rank.host == host && thread < rank.row_count; thread++)
            seat_row(seats, cpu_count, crowds,
                     facts_find(facts_of_rank(timeline, index), (int)thread, "cpus"),
                     rank.first_row + thread);
    }
    g_array_sort(seats, compare_seats);
    return seats;
}

static void add_host(struct table *table, struct moments *moments, uint32_t host, int64_t time_ns)
{
    const struct timeline *timeline = moments->contexts.timeline;
    if (!moments->seats_by_host)
        moments->seats_by_host =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GArray *seats = g_hash_table_lookup(moments->seats_by_host, GUINT_TO_POINTER(host));
    if (!seats)
        g_hash_table_insert(moments->seats_by_host, GUINT_TO_POINTER(host),
                            seats = list_seats(timeline, host));
    for (guint at = 0; at < seats->len; at++) {
        const struct seat *seat = &g_array_index(seats, struct seat, at);
        TABLE_ADD_ROW(table, value_text(timeline_text(timeline, host)),
                      value_if(seat->cpu >= 0, VALUE_ID, seat->package),
                      value_if(seat->cpu >= 0, VALUE_ID, seat->core),
                      value_if(seat->cpu >= 0, VALUE_ID, seat->cpu),
                      value_number(VALUE_ID, seat->is_bound));
        if (seat->row != NO_ROW)
            add_activity(table, moments, seat->row, time_ns);
        while (table->values.count % table->column_count)
            table_add(table, (struct value){VALUE_UNKNOWN});
    }
}

void moment_list_cores(struct table *table, struct moments *moments, struct row_list rows,
                       int64_t time_ns)
{
    static const struct column columns[] = {{"host", VALUE_TEXT}, {"package", VALUE_ID},
                                            {"core", VALUE_ID},   {"cpu", VALUE_ID},
                                            {"bound", VALUE_ID},  ACTIVITY_COLUMNS};
    *table = TABLE_OF(columns);
    const struct timeline *timeline = moments->contexts.timeline;
    CLEANUP(int_map_release) struct int_map hosts = {0};
    for (uint32_t at = 0; at < MIN(rows.count, MOST_SEATS) && hosts.count < MOST_HOSTS &&
                          table_row_count(table) < MOST_SEATS;
         at++) {
        uint32_t host = timeline_rank(timeline, timeline_row(timeline, rows.rows[at]).rank).host;
        if (!int_map_get(&hosts, host)->first++)
            add_host(table, moments, host, time_ns);
    }
}
