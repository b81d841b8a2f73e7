#include "analysis/picture/strip.h"

/* What a scan costs beyond its calls, counted in calls. */
enum {
    COST_PER_SCANNED_ROW = 2 * CALLS_PER_BLOCK / 3,
};

enum pass {
    PASS_COST,
    PASS_COARSE,
    PASS_EXACT,
};

struct walk {
    const struct timeline *timeline;
    const struct strip_request *request;
    struct strip *strip;
    enum pass pass;
    uint64_t cost;

    struct record_list tiles;
    struct cell *cells;
    uint32_t first_row;
    uint32_t end_row;
    int64_t scan_first_bin; /* neighbouring leaves are scanned together */
    int64_t scan_end_bin;
};

static bool is_cancelled(const struct walk *walk)
{
    return walk->request->cancel && *walk->request->cancel;
}

static void scan_pending(struct walk *walk)
{
    size_t bin_count = (size_t)(walk->scan_end_bin - walk->scan_first_bin);
    if (!bin_count)
        return;
    walk->cost += (uint64_t)(walk->end_row - walk->first_row) * COST_PER_SCANNED_ROW;
    if (walk->pass == PASS_EXACT) {
        bin_times_start(&walk->strip->bins, walk->timeline, walk->scan_first_bin, bin_count,
                        walk->strip->grid.shift);
        walk->strip->row.is_for_one_range = true;
        for (uint32_t row = walk->first_row; row < walk->end_row && !is_cancelled(walk); row++) {
            row_scan_start(&walk->strip->row, walk->timeline, row);
            bin_times_add_row(&walk->strip->bins, NULL, &walk->strip->row);
        }
        bin_times_take_cells(&walk->strip->bins,
                             walk->cells + (walk->scan_first_bin - walk->strip->grid.first_bin));
    }
    walk->scan_first_bin = walk->scan_end_bin;
}

static void copy_cells(const struct walk *walk, const struct tile_node *node, uint32_t extra_shift,
                       int64_t first_bin, int64_t end_bin)
{
    const struct cell *stored = (const struct cell *)timeline_bytes(walk->timeline, node->cells);
    struct cell *to = walk->cells + (first_bin - walk->strip->grid.first_bin);
    if (!stored || node->cells.size_bytes != TILE_CELLS * sizeof *stored) {
        timeline_mark_damaged(walk->timeline);
        memset(to, 0, (size_t)(end_bin - first_bin) * sizeof *to);
        return;
    }
    for (int64_t bin = first_bin; bin < end_bin; bin++)
        *to++ = stored[(bin >> extra_shift) & (TILE_CELLS - 1)];
}

static void walk_tile(struct walk *walk, uint64_t index, uint32_t shift, int64_t tile)
{
    const struct strip *strip = walk->strip;
    uint32_t extra_shift = shift - strip->grid.shift, span_shift = TILE_SHIFT + extra_shift;
    int64_t first_bin = MAX(tile << span_shift, strip->grid.first_bin);
    int64_t end_bin = MIN((tile + 1) << span_shift, strip->grid.first_bin + strip->grid.bin_count);
    if (first_bin >= end_bin || (walk->pass == PASS_COST && !extra_shift))
        return;

    struct tile_node node = TIMELINE_RECORD(walk->timeline, struct tile_node, walk->tiles, index);
    if (extra_shift && node.has_children) {
        walk_tile(walk, node.children[0], shift - 1, 2 * tile);
        walk_tile(walk, node.children[1], shift - 1, 2 * tile + 1);
    } else if (!extra_shift || walk->pass == PASS_COARSE) {
        copy_cells(walk, &node, extra_shift, first_bin, end_bin);
    } else {
        /* A bin in which something changes costs about two calls. */
        uint64_t calls =
            (uint64_t)((__int128)node.call_count * (end_bin - first_bin) >> span_shift);
        walk->cost += calls + 2 * MIN(calls, (uint64_t)(end_bin - first_bin));
        if (first_bin != walk->scan_end_bin) {
            scan_pending(walk);
            walk->scan_first_bin = first_bin;
        }
        walk->scan_end_bin = end_bin;
    }
}

static void walk_lanes(struct walk *walk, enum pass pass)
{
    const struct timeline *timeline = walk->timeline;
    const struct strip_request *request = walk->request;
    uint32_t group_shift = GROUP_SHIFT * request->level;
    walk->pass = pass;
    for (uint32_t index = 0; index < walk->strip->lane_count; index++) {
        if (pass == PASS_COST && walk->cost > request->call_budget)
            return;
        uint64_t lane = request->first_lane + index;
        uint64_t record = lane_index(timeline->row_count, request->level, (uint32_t)lane);
        walk->tiles =
            TIMELINE_RECORD(timeline, struct timeline_lane, timeline->header.lanes, record).tiles;
        walk->cells = walk->strip->cells + (size_t)index * walk->strip->grid.bin_count;
        walk->first_row = (uint32_t)(lane << group_shift);
        walk->end_row = (uint32_t)MIN((lane + 1) << group_shift, timeline->row_count);
        walk_tile(walk, walk->tiles.count - 1, timeline->header.root_shift, 0);
        scan_pending(walk);
    }
}

struct grid grid_over(const struct timeline *timeline, int64_t from_ns, int64_t to_ns,
                      uint32_t columns)
{
    uint64_t length_ns = (uint64_t)MAX(to_ns - from_ns, 1);
    uint32_t shift = 0;
    while (shift < timeline->header.root_shift && (length_ns - 1) >> shift >= MAX(columns, 1))
        shift++;
    from_ns = CLAMP(from_ns, 0, timeline->header.duration_ns);
    to_ns = CLAMP(to_ns, 0, timeline->header.duration_ns);
    return (struct grid){
        from_ns >> shift, shift,
        from_ns < to_ns ? (uint32_t)(((to_ns - 1) >> shift) + 1 - (from_ns >> shift)) : 0};
}

static void lay_out(struct strip *strip, const struct timeline *timeline,
                    const struct strip_request *request)
{
    strip->grid = grid_over(timeline, request->from_ns, request->to_ns, request->columns);
    uint32_t lane_count = request->level <= lane_top_level(timeline->row_count)
                              ? lane_count_at(timeline->row_count, request->level)
                              : 0;
    strip->lane_count = MIN(request->lane_count, lane_count - MIN(request->first_lane, lane_count));
    size_t cell_count = (size_t)strip->lane_count * strip->grid.bin_count;
    if (cell_count > strip->capacity) {
        g_free(strip->cells);
        strip->capacity = cell_count + cell_count / 2;
        strip->cells = g_new(struct cell, strip->capacity);
    }
}

uint64_t strip_cost(const struct timeline *timeline, const struct strip_request *request,
                    struct strip *strip)
{
    lay_out(strip, timeline, request);
    struct walk walk = {.timeline = timeline, .request = request, .strip = strip};
    if (strip->grid.bin_count && request->call_budget != STRIP_NO_BUDGET)
        walk_lanes(&walk, PASS_COST);
    return walk.cost;
}

void strip_query(const struct timeline *timeline, const struct strip_request *request,
                 struct strip *strip)
{
    struct walk walk = {.timeline = timeline, .request = request, .strip = strip};
    strip->is_exact = strip_cost(timeline, request, strip) <= request->call_budget;
    if (strip->grid.bin_count)
        walk_lanes(&walk, strip->is_exact ? PASS_EXACT : PASS_COARSE);
    strip->is_exact &= !is_cancelled(&walk);
}

void strip_release(struct strip *strip)
{
    g_free(strip->cells);
    bin_times_release(&strip->bins);
    call_block_release(&strip->row.block);
    *strip = (struct strip){0};
}
