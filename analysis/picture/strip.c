#include "analysis/picture/strip.h"

#include "formats/bin_times.h"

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
    struct bin_times bins;
    struct row_scan row;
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
        bin_times_start(&walk->bins, walk->timeline, walk->scan_first_bin, bin_count,
                        walk->strip->shift);
        for (uint32_t row = walk->first_row; row < walk->end_row && !is_cancelled(walk); row++) {
            row_scan_start(&walk->row, walk->timeline, row);
            bin_times_add_row(&walk->bins, NULL, &walk->row);
        }
        bin_times_take_cells(&walk->bins,
                             walk->cells + (walk->scan_first_bin - walk->strip->first_bin));
    }
    walk->scan_first_bin = walk->scan_end_bin;
}

static void copy_cells(const struct walk *walk, const struct tile_node *node, uint32_t extra_shift,
                       int64_t first_bin, int64_t end_bin)
{
    const struct cell *stored = (const struct cell *)timeline_bytes(walk->timeline, node->cells);
    struct cell *to = walk->cells + (first_bin - walk->strip->first_bin);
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
    uint32_t extra_shift = shift - strip->shift, span_shift = TILE_SHIFT + extra_shift;
    int64_t first_bin = MAX(tile << span_shift, strip->first_bin);
    int64_t end_bin = MIN((tile + 1) << span_shift, strip->first_bin + strip->bin_count);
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
        walk->cells = walk->strip->cells + (size_t)index * walk->strip->bin_count;
        walk->first_row = (uint32_t)(lane << group_shift);
        walk->end_row = (uint32_t)MIN((lane + 1) << group_shift, timeline->row_count);
        walk_tile(walk, walk->tiles.count - 1, timeline->header.root_shift, 0);
        scan_pending(walk);
    }
}

static void lay_out(struct strip *strip, const struct timeline *timeline,
                    const struct strip_request *request)
{
    uint64_t length_ns = (uint64_t)MAX(request->to_ns - request->from_ns, 1);
    strip->shift = 0;
    while (strip->shift < timeline->header.root_shift &&
           (length_ns - 1) >> strip->shift >= MAX(request->columns, 1))
        strip->shift++;

    int64_t from_ns = CLAMP(request->from_ns, 0, timeline->header.duration_ns);
    int64_t to_ns = CLAMP(request->to_ns, 0, timeline->header.duration_ns);
    strip->first_bin = from_ns >> strip->shift;
    strip->bin_count =
        from_ns < to_ns ? (uint32_t)(((to_ns - 1) >> strip->shift) + 1 - strip->first_bin) : 0;

    uint32_t lane_count = request->level <= lane_top_level(timeline->row_count)
                              ? lane_count_at(timeline->row_count, request->level)
                              : 0;
    strip->lane_count = MIN(request->lane_count, lane_count - MIN(request->first_lane, lane_count));
    size_t cell_count = (size_t)strip->lane_count * strip->bin_count;
    if (cell_count > strip->capacity) {
        g_free(strip->cells);
        strip->capacity = cell_count + cell_count / 2;
        strip->cells = g_new(struct cell, strip->capacity);
    }
}

void strip_query(const struct timeline *timeline, const struct strip_request *request,
                 struct strip *strip)
{
    lay_out(strip, timeline, request);
    struct walk walk = {.timeline = timeline, .request = request, .strip = strip};
    strip->is_exact = true;
    if (!strip->bin_count)
        return;
    if (request->call_budget != STRIP_NO_BUDGET)
        walk_lanes(&walk, PASS_COST);
    bool is_affordable = walk.cost <= request->call_budget;
    walk_lanes(&walk, is_affordable ? PASS_EXACT : PASS_COARSE);
    strip->is_exact = is_affordable && !is_cancelled(&walk);
    bin_times_release(&walk.bins);
    call_block_release(&walk.row.block);
}

void strip_release(struct strip *strip)
{
    g_free(strip->cells);
    *strip = (struct strip){0};
}
