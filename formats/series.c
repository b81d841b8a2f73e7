#include "formats/series.h"

#include "formats/totals.h"

#define EVENT_SHAPE TABLE_SHAPE(struct event, COLUMN_BIT(struct event, begin_ns))

enum {
    EVENTS_PER_BLOCK = 512,
    SERIES_FANOUT = 16,
};

static void add_sum(struct int_map *sums, int64_t subject, int64_t count, int64_t amount)
{
    struct int_map_entry *sum = int_map_get(sums, (uint32_t)subject);
    sum->first += count;
    sum->second = (int64_t)((uint64_t)sum->second + (uint64_t)amount);
}

static void cover(struct series_node *node, int64_t begin_ns, int64_t end_ns)
{
    node->begin_ns = MIN(node->begin_ns, begin_ns);
    node->end_ns = MAX(node->end_ns, end_ns);
}

static void add_parent(struct series_writer *writer, struct append_file *file, size_t depth)
{
    struct series_level *level = &writer->levels[depth], *above = level + 1;
    struct series_node parent = {.first_child = level->adopted_count, .begin_ns = INT64_MAX};
    for (; level->adopted_count < level->nodes.count;
         level->adopted_count++, parent.child_count++) {
        const struct series_node *child = &level->nodes.items[level->adopted_count];
        cover(&parent, child->begin_ns, child->end_ns);
    }

    g_autofree struct total *totals = g_new(struct total, level->sums.count);
    size_t count = 0;
    for (struct int_map_entry *sum = NULL; (sum = int_map_next(&level->sums, sum));)
        totals[count++] = (struct total){(int64_t)int_map_key(sum), sum->first, sum->second};
    qsort(totals, count, sizeof *totals, total_compare_keys);
    for (size_t index = 0; index < count; index++)
        add_sum(&above->sums, totals[index].key, totals[index].count, totals[index].sum);
    int_map_clear(&level->sums);

    writer->scratch.count = 0;
    table_pack(&writer->scratch, totals, count, TOTAL_SHAPE);
    parent.content = append_extent(file, writer->scratch.items, writer->scratch.count);
    *VECTOR_ADD(above->nodes) = parent;
}

static void add_leaf(struct series_writer *writer, struct append_file *file)
{
    struct series_node leaf = {.begin_ns = INT64_MAX};
    for (size_t index = 0; index < writer->events.count; index++) {
        const struct event *event = &writer->events.items[index];
        cover(&leaf, event->begin_ns, event->begin_ns + MAX(event->length_ns, 1));
        add_sum(&writer->levels[0].sums, event->subject, 1, event->amount);
    }
    writer->scratch.count = 0;
    table_pack(&writer->scratch, writer->events.items, writer->events.count, EVENT_SHAPE);
    leaf.content = append_extent(file, writer->scratch.items, writer->scratch.count);
    *VECTOR_ADD(writer->levels[0].nodes) = leaf;
    writer->events.count = 0;

    for (size_t depth = 0; depth + 1 < SERIES_LEVELS; depth++) {
        const struct series_level *level = &writer->levels[depth];
        if (level->nodes.count - level->adopted_count == SERIES_FANOUT)
            add_parent(writer, file, depth);
    }
}

void series_add(struct series_writer *writer, struct append_file *file, struct event event)
{
    *VECTOR_ADD(writer->events) = event;
    if (writer->events.count == EVENTS_PER_BLOCK)
        add_leaf(writer, file);
}

struct record_list series_finish(struct series_writer *writer, struct append_file *file)
{
    if (writer->events.count)
        add_leaf(writer, file);
    if (!writer->levels[0].nodes.count)
        return (struct record_list){0};

    VECTOR(struct series_node) all = {0};
    size_t below_at = 0;
    for (size_t depth = 0; depth < SERIES_LEVELS && writer->levels[depth].nodes.count; depth++) {
        struct series_level *level = &writer->levels[depth];
        if (level->nodes.count > MAX(level->adopted_count, 1) && depth + 1 < SERIES_LEVELS)
            add_parent(writer, file, depth);
        size_t level_at = all.count;
        for (size_t index = 0; index < level->nodes.count; index++) {
            level->nodes.items[index].first_child += below_at;
            level->nodes.items[index].has_frames = writer->has_frames;
            *VECTOR_ADD(all) = level->nodes.items[index];
        }
        below_at = level_at;
        level->nodes.count = level->adopted_count = 0;
        int_map_clear(&level->sums);
    }
    struct record_list nodes = append_records(file, all.items, all.count, sizeof *all.items);
    g_free(all.items);
    return nodes;
}

void series_writer_release(struct series_writer *writer)
{
    for (size_t depth = 0; depth < SERIES_LEVELS; depth++) {
        g_free(writer->levels[depth].nodes.items);
        int_map_release(&writer->levels[depth].sums);
    }
    g_free(writer->events.items);
    g_free(writer->scratch.items);
}

struct record_list series_find(const struct timeline *timeline, const struct timeline_row *row,
                               enum series_type type, uint32_t index)
{
    for (uint64_t at = 0; at < row->series.count; at++) {
        struct timeline_series series =
            TIMELINE_RECORD(timeline, struct timeline_series, row->series, at);
        if (series.type == type && series.index == index)
            return series.nodes;
    }
    return (struct record_list){0};
}

struct walk {
    struct series_range range;
    struct int_map *sums; /* NULL to visit every event */
    void (*visit)(const struct event *event, void *data);
    void *data;
    bool visits_earlier;
    VECTOR(struct event) events;
    TotalVector totals;
    struct renumbering subjects;
};

static int64_t amount_before(const struct event *event, int64_t time_ns)
{
    int64_t passed_ns = time_ns - event->begin_ns;
    if (passed_ns <= 0 || passed_ns >= event->length_ns)
        return passed_ns > 0 ? event->amount : 0;
    return share_of(event->amount, passed_ns, event->length_ns);
}

static void take_events(struct walk *walk, struct table_input *in)
{
    const struct series_range *range = &walk->range;
    TABLE_UNPACK(in, walk->events, EVENT_SHAPE);
    for (size_t index = 0; index < walk->events.count; index++) {
        struct event *event = &walk->events.items[index];
        event->subject = renumber(walk->subjects, event->subject);
        bool starts_here = event->begin_ns >= range->from_ns && event->begin_ns < range->to_ns;
        int64_t amount = amount_before(event, range->to_ns) - amount_before(event, range->from_ns);
        if (walk->sums && (starts_here || amount))
            add_sum(walk->sums, event->subject, starts_here, amount);
        else if (walk->visit &&
                 (starts_here || (walk->visits_earlier && event->begin_ns < range->from_ns &&
                                  event->begin_ns + event->length_ns > range->from_ns)))
            walk->visit(event, walk->data);
    }
}

static void take_sums(struct walk *walk, struct table_input *in)
{
    TABLE_UNPACK(in, walk->totals, TOTAL_SHAPE);
    for (size_t index = 0; index < walk->totals.count; index++) {
        const struct total *total = &walk->totals.items[index];
        add_sum(walk->sums, renumber(walk->subjects, total->key), total->count, total->sum);
    }
}

static void take_node(struct walk *walk, uint64_t index)
{
    const struct series_range *range = &walk->range;
    struct series_node node =
        TIMELINE_RECORD(range->timeline, struct series_node, range->nodes, index);
    if (node.end_ns <= range->from_ns || node.begin_ns >= range->to_ns)
        return;
    bool is_whole = walk->sums && node.begin_ns >= range->from_ns && node.end_ns <= range->to_ns;
    if (node.child_count && !is_whole) {
        for (uint64_t child = 0; child < node.child_count && node.first_child + child < index;
             child++)
            take_node(walk, node.first_child + child);
        return;
    }
    struct table_input in = timeline_tables(range->timeline, node.content);
    walk->subjects = node.has_frames
                         ? timeline_renumbering(range->timeline, node.content, PART_FRAMES)
                         : (struct renumbering){0};
    (node.child_count ? take_sums : take_events)(walk, &in);
    if (!in.next)
        timeline_mark_damaged(range->timeline);
}

static void take_root(struct walk walk)
{
    if (walk.range.nodes.count)
        take_node(&walk, walk.range.nodes.count - 1);
    g_free(walk.events.items);
    g_free(walk.totals.items);
}

void series_sum(struct series_range range, struct int_map *sums)
{
    take_root((struct walk){range, sums});
}

void series_visit(struct series_range range, void (*visit)(const struct event *event, void *data),
                  void *data)
{
    take_root((struct walk){range, NULL, visit, data});
}

void series_visit_overlapping(struct series_range range,
                              void (*visit)(const struct event *event, void *data), void *data)
{
    take_root((struct walk){range, NULL, visit, data, true});
}

bool series_repeats_another(const struct timeline *timeline, const struct timeline_row *row,
                            const struct timeline_series *series)
{
    if (series->type == SERIES_SAMPLED_COUNTS)
        return series_find(timeline, row, SERIES_CALL_COUNTS, (uint32_t)series->index).count;
    if (series->type == SERIES_REGIONS || series->type == SERIES_TEAMS)
        return series->index == SPAN_PIECES;
    return series->type == SERIES_TEAM_WORK || series->type >= SERIES_FIRST_FOREIGN;
}
