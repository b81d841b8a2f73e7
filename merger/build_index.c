/* Summarises over ranks as well as time: each row's times go into its group of four rows, and each
 * finished group's into the group above. Rows are taken in order, so few groups are open at once.
 */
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
    const struct timeline *timeline;
    struct append_file *out;
    struct progress *progress;
    uint32_t top_level;
    uint32_t group_depth;
    uint32_t rows_per_task;
    struct timeline_lane *lanes;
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

/* Adds `part` to a group, which keeps its bins or gives them back. Returns the group's whole sum to
 * whoever completes it, and NULL bins to the others. */
static struct open_group add_to_group(struct index *index, uint32_t level, uint32_t lane,
                                      struct open_group part)
{
    uint32_t row_count = index->timeline->row_count;
    uint32_t child_count = MIN(GROUP_SIZE, lane_count_at(row_count, level - 1) - lane * GROUP_SIZE);
    struct open_group *group = &index->groups[lane_index(row_count, level, lane) - row_count];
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
                          struct open_group part)
{
    for (uint32_t level = 1; level <= index->top_level; level++) {
        uint32_t lane = first_row >> (GROUP_SHIFT * level);
        struct open_group whole = add_to_group(index, level, lane, part);
        if (!whole.bins)
            return;
        /* Building the tiles uses the bins up, so the level above gets a copy. */
        if (level < index->top_level) {
            part = (struct open_group){take_bins(index), whole.call_count, 1};
            bin_times_add(part.bins, whole.bins);
        }
        index->lanes[lane_index(index->timeline->row_count, level, lane)].tiles =
            tiles_of_group(builder, whole.bins, whole.call_count);
        return_bins(index, whole.bins);
    }
}

static void index_rows(struct tasks *tasks, void *data)
{
    struct index *index = data;
    CLEANUP(tile_builder_release)
    struct tile_builder builder = {index->timeline, index->out, index->progress};
    for (size_t task; tasks_next(tasks, &task);) {
        uint32_t first_row = (uint32_t)task * index->rows_per_task;
        uint32_t end_row = MIN(first_row + index->rows_per_task, index->timeline->row_count);
        struct open_group part = {index->top_level ? take_bins(index) : NULL, 0,
                                  end_row - first_row};
        for (uint32_t row = first_row; row < end_row; row++) {
            uint64_t call_count;
            index->lanes[row].tiles = tiles_of_row(&builder, row, part.bins, &call_count);
            part.call_count += call_count;
        }
        finish_groups(index, &builder, first_row, part);
    }
}

/* As fine as the rows' own tiles, within a fixed amount of memory. */
static uint32_t choose_group_depth(const struct timeline *timeline)
{
    uint64_t call_count = timeline_call_count(timeline);
    uint64_t root_bytes = (uint64_t)TILE_CELLS * timeline->kind_count * sizeof(uint64_t);
    uint32_t depth = LEAST_GROUP_DEPTH;
    while (call_count >> depth > (uint64_t)timeline->row_count * MAX_CALLS_PER_LEAF / GROUP_SIZE &&
           root_bytes << (depth + 1) <= MAX_GROUP_BYTES)
        depth++;
    return MIN(depth, timeline->header.root_shift);
}

struct record_list build_index(const struct timeline *draft, struct append_file *out,
                               struct progress *progress)
{
    uint32_t row_count = draft->row_count, top_level = lane_top_level(row_count);
    uint64_t lane_count = lane_index(row_count, top_level, 1);
    g_autofree struct timeline_lane *lanes = g_new0(struct timeline_lane, lane_count);
    g_autofree struct open_group *groups = g_new0(struct open_group, lane_count - row_count);
    g_autoptr(GPtrArray) spare_bins = g_ptr_array_new_with_free_func(free_bins);
    bool has_many_rows = row_count >= ROWS_PER_WORKER_FOR_WHOLE_GROUPS * workers_count();
    struct index index = {
        .timeline = draft,
        .out = out,
        .progress = progress,
        .top_level = top_level,
        .group_depth = choose_group_depth(draft),
        .rows_per_task = has_many_rows ? GROUP_SIZE : 1,
        .lanes = lanes,
        .groups = groups,
        .spare_bins = spare_bins,
    };
    workers_run(lane_count_at(row_count, has_many_rows), index_rows, &index);
    return append_records(out, lanes, lane_count, sizeof *lanes);
}
