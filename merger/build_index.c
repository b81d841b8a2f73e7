/* Summarises over ranks as well as time: each row's times go into its group of four rows, and each
 * finished group's into the group above. Rows are taken in order, so few groups are open at once.
 */
#include "formats/varint.h"
#include "merger/merge.h"
#include "merger/tile_builder.h"
#include "merger/workers.h"

enum {
    GROUP_SIZE = 1 << GROUP_SHIFT,
    LEAST_GROUP_DEPTH = 4, /* the whole run is exact on the widest screen */
    MAX_GROUP_BYTES = 8 << 20,
    ROWS_PER_WORKER_FOR_WHOLE_GROUPS = 32,
};

struct open_group {
    struct bin_times *bins;
    uint64_t call_count;
    uint32_t done_count;
};

struct index {
    struct merge *merge;
    const struct timeline *timeline; /* this merger's rows, from 0 */
    uint32_t first_row;
    uint32_t end_row;
    uint32_t top_level;
    uint32_t group_depth;
    uint32_t rows_per_task;
    GMutex lock;
    struct open_group *groups; /* indexed like the lanes */
    GPtrArray *spare_bins;
};

static void free_bins(void *bins)
{
    bin_times_release(bins);
    g_free(bins);
}

static struct bin_times *take_bins(struct index *index)
{
    g_mutex_lock(&index->lock);
    GPtrArray *spare = index->spare_bins;
    struct bin_times *bins =
        spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : g_new0(struct bin_times, 1);
    g_mutex_unlock(&index->lock);
    bin_times_start(bins, index->timeline, 0, (size_t)TILE_CELLS << index->group_depth,
                    index->timeline->header.root_shift - index->group_depth);
    return bins;
}

static void return_bins(struct index *index, struct bin_times *bins)
{
    g_mutex_lock(&index->lock);
    g_ptr_array_add(index->spare_bins, bins);
    g_mutex_unlock(&index->lock);
}

static struct open_group *group_at(const struct index *index, uint32_t level, uint32_t lane)
{
    uint32_t row_count = index->merge->row_count;
    return &index->groups[lane_index(row_count, level, lane) - row_count];
}

/* Takes over what the group has so far, so that a further part is added up only once. */
static struct open_group borrow_group(struct index *index, uint32_t level, uint32_t lane)
{
    struct open_group *group = group_at(index, level, lane);
    g_mutex_lock(&index->lock);
    struct open_group part = *group;
    *group = (struct open_group){0};
    g_mutex_unlock(&index->lock);
    part.bins = part.bins ? part.bins : take_bins(index);
    return part;
}

/* Adds `part` to a group, which keeps its bins or gives them back. Returns the group's whole sum to
 * whoever completes it, and NULL bins to the others. */
static struct open_group add_to_group(struct index *index, uint32_t level, uint32_t lane,
                                      struct open_group part)
{
    uint32_t row_count = index->merge->row_count;
    uint32_t child_count = MIN(GROUP_SIZE, lane_count_at(row_count, level - 1) - lane * GROUP_SIZE);
    struct open_group *group = group_at(index, level, lane);
    for (;;) {
        g_mutex_lock(&index->lock);
        struct open_group other = *group;
        bool is_whole = part.done_count == child_count;
        *group = other.bins || is_whole ? (struct open_group){0} : part;
        g_mutex_unlock(&index->lock);
        if (!other.bins)
            return is_whole ? part : (struct open_group){0};
        bin_times_add(part.bins, other.bins);
        part.call_count += other.call_count;
        part.done_count += other.done_count;
        return_bins(index, other.bins);
    }
}

static void finish_groups(struct index *index, struct tile_builder *builder, uint32_t first_row,
                          uint32_t level, struct open_group part)
{
    for (; level <= index->top_level; level++) {
        uint32_t lane = first_row >> (GROUP_SHIFT * level);
        struct open_group whole = add_to_group(index, level, lane, part);
        if (!whole.bins)
            return;
        /* Building the tiles uses the bins up, so the level above gets them first. */
        if (level < index->top_level) {
            part = borrow_group(index, level + 1, lane >> GROUP_SHIFT);
            part.call_count += whole.call_count;
            part.done_count++;
            bin_times_add(part.bins, whole.bins);
        }
        index->merge->lanes[lane_index(index->merge->row_count, level, lane)].tiles =
            tiles_of_group(builder, whole.bins, whole.call_count);
        return_bins(index, whole.bins);
    }
}

static struct tile_builder new_builder(const struct index *index)
{
    return (struct tile_builder){index->timeline, index->merge->out, &index->merge->progress};
}

static void index_rows(struct tasks *tasks, void *data)
{
    struct index *index = data;
    CLEANUP(tile_builder_release) struct tile_builder builder = new_builder(index);
    for (size_t task; tasks_next(tasks, &task);) {
        uint32_t whole_first =
            (index->first_row / index->rows_per_task + (uint32_t)task) * index->rows_per_task;
        uint32_t first_row = MAX(whole_first, index->first_row);
        uint32_t end_row = MIN(whole_first + index->rows_per_task, index->end_row);
        struct open_group part = {index->top_level ? take_bins(index) : NULL, 0,
                                  end_row - first_row};
        for (uint32_t row = first_row; row < end_row; row++) {
            uint64_t call_count;
            index->merge->lanes[row].tiles =
                tiles_of_row(&builder, row - index->first_row, part.bins, &call_count);
            part.call_count += call_count;
        }
        finish_groups(index, &builder, first_row, 1, part);
    }
}

/* As fine as the rows' own tiles, within a fixed amount of memory. */
static uint32_t choose_group_depth(const struct timeline *timeline, uint64_t row_count)
{
    uint64_t call_count = timeline_call_count(timeline);
    uint64_t root_bytes = (uint64_t)TILE_CELLS * timeline->kind_count * sizeof(uint64_t);
    uint32_t depth = LEAST_GROUP_DEPTH;
    while (call_count >> depth > row_count * MAX_CALLS_PER_LEAF / GROUP_SIZE &&
           root_bytes << (depth + 1) <= MAX_GROUP_BYTES)
        depth++;
    return MIN(depth, timeline->header.root_shift);
}

struct index *build_index(struct merge *merge, const struct timeline *draft)
{
    uint32_t row_count = merge->row_count, top_level = lane_top_level(row_count);
    uint32_t first_row = merge_first_row(merge, merge->first_own_rank);
    uint32_t end_row = merge_first_row(merge, merge->end_own_rank);
    uint64_t lane_count = lane_index(row_count, top_level, 1);
    bool has_many_rows = end_row - first_row >= ROWS_PER_WORKER_FOR_WHOLE_GROUPS * workers_count();
    struct index *index = g_new(struct index, 1);
    *index = (struct index){
        .merge = merge,
        .timeline = draft,
        .first_row = first_row,
        .end_row = end_row,
        .top_level = top_level,
        .group_depth = choose_group_depth(draft, row_count),
        .rows_per_task = has_many_rows ? GROUP_SIZE : 1,
        .groups = g_new0(struct open_group, lane_count - row_count),
        .spare_bins = g_ptr_array_new_with_free_func(free_bins),
    };
    merge->lanes = g_new0(struct timeline_lane, lane_count);
    if (first_row < end_row)
        workers_run((end_row - 1) / index->rows_per_task + 1 - first_row / index->rows_per_task,
                    index_rows, index);
    return index;
}

static uint32_t owner_of_row(const struct merge *merge, uint64_t row)
{
    uint32_t low = 0, high = merge->rank_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(merge_first_row(merge, middle) <= row ? &low : &high) = middle;
    }
    return mergers_owner(merge->mergers, low, merge->rank_count);
}

/* Hands the open part of the group that this merger's rows begin in to the merger that it begins
 * in.
 */
static void give_first_group(struct index *index, uint32_t level, uint32_t owner)
{
    struct merge *merge = index->merge;
    uint32_t lane = index->first_row >> (GROUP_SHIFT * level);
    struct open_group *group = group_at(index, level, lane);
    CLEANUP(bytes_release) ByteVector bytes = {0};
    PARCEL_PUT(&bytes, *group);
    if (group->bins) {
        bin_times_pack(group->bins, &bytes);
        return_bins(index, group->bins);
    }
    *group = (struct open_group){0};
    mergers_swap(merge->mergers, owner, &bytes, NO_MERGER, &(ByteVector){0});
}

static void take_last_group(struct index *index, struct tile_builder *builder, uint32_t level,
                            uint32_t from)
{
    CLEANUP(bytes_release) ByteVector bytes = {0};
    mergers_swap(index->merge->mergers, NO_MERGER, &bytes, from, &bytes);
    VECTOR_RESERVE(bytes, bytes.count + VARINT_SLACK);
    struct parcel parcel = {bytes.items, bytes.items + bytes.count};
    struct open_group part = PARCEL_TAKE(&parcel, struct open_group);
    if (!part.bins)
        return;
    part.bins = take_bins(index);
    bin_times_unpack(part.bins, parcel.next, parcel.end);
    finish_groups(index, builder, index->end_row - 1, level, part);
}

/* Only a merger in which a child of the group begins can hold a part of it. */
static void join_level(struct index *index, struct tile_builder *builder, uint32_t level)
{
    const struct merge *merge = index->merge;
    uint32_t own = merge->mergers->index, shift = GROUP_SHIFT * level;
    uint64_t child_rows = 1ULL << (shift - GROUP_SHIFT);
    uint64_t first_group = (uint64_t)index->first_row >> shift << shift;
    uint64_t first_child = index->first_row + -(uint64_t)index->first_row % child_rows;
    if (first_group < index->first_row &&
        first_child < MIN(index->end_row, first_group + (1ULL << shift)))
        give_first_group(index, level, owner_of_row(merge, first_group));

    uint64_t last_group = (uint64_t)(index->end_row - 1) >> shift << shift;
    uint64_t end = MIN(last_group + (1ULL << shift), merge->row_count);
    for (uint64_t child = last_group, last = own; last_group >= index->first_row && child < end;
         child += child_rows) {
        uint32_t from = owner_of_row(merge, child);
        if (from != last)
            take_last_group(index, builder, level, from);
        last = from;
    }
}

void build_index_across(struct index *index)
{
    CLEANUP(tile_builder_release) struct tile_builder builder = new_builder(index);
    for (uint32_t level = 1; index->first_row < index->end_row && level <= index->top_level;
         level++)
        join_level(index, &builder, level);
    g_ptr_array_unref(index->spare_bins);
    g_free(index->groups);
    g_free(index);
}
