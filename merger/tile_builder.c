#include "merger/tile_builder.h"

static uint64_t row_calls_in(const struct tile_builder *builder, int64_t from_ns, int64_t to_ns)
{
    const struct timeline_row *row = &builder->scan.row;
    uint64_t first = row_find_block(builder->timeline, row, from_ns);
    uint64_t last = row_find_block(builder->timeline, row, to_ns);
    return MIN(last * CALLS_PER_BLOCK, row->call_count) -
           MIN(first * CALLS_PER_BLOCK, row->call_count);
}

/* A group's calls are taken to be spread evenly. */
static uint64_t calls_in(const struct tile_builder *builder, int64_t from_ns, int64_t to_ns)
{
    int64_t duration_ns = builder->timeline->header.duration_ns;
    if (builder->is_row)
        return row_calls_in(builder, from_ns, to_ns);
    int64_t length_ns = MAX(MIN(to_ns, duration_ns) - from_ns, 0);
    return (uint64_t)((__int128)builder->call_count * length_ns / duration_ns);
}

static void add_times(uint64_t *to, const uint64_t *from, size_t kind_count)
{
    for (size_t kind = 0; kind < kind_count; kind++)
        to[kind] += from[kind];
}

static void take_times(struct bin_times *bins, uint64_t *times, uint32_t extra_shift)
{
    size_t kind_count = bins->kind_count, bin_count = (size_t)TILE_CELLS << extra_shift;
    for (size_t bin = 0; bin < bin_count;) {
        for (size_t end = bin + bin_times_take_run(bins, bin_count - bin); bin < end;) {
            size_t cell = bin >> extra_shift, count = MIN((cell + 1) << extra_shift, end) - bin;
            for (size_t kind = 0; kind < kind_count; kind++)
                times[cell * kind_count + kind] += count * bins->current[kind];
            bin += count;
        }
    }
}

/* The group takes the leaf's sums where they are fine enough for it, and else each call. */
static void fill_row_leaf(struct tile_builder *builder, uint64_t *times, uint32_t shift,
                          int64_t tile, uint64_t call_count)
{
    struct bin_times *leaf = &builder->leaf, *group = builder->group;
    bool takes_sums = group && shift <= group->shift;
    bin_times_start(leaf, builder->timeline, tile * TILE_CELLS, TILE_CELLS, shift);
    bin_times_add_row(leaf, takes_sums ? NULL : group, &builder->scan);
    take_times(leaf, times, 0);
    progress_advance(builder->progress, call_count);
    for (int64_t bin = 0; takes_sums && bin < TILE_CELLS; bin++)
        bin_times_add_at(group, leaf->from_ns + (bin << shift), times + bin * leaf->kind_count);
}

/* Leaves the tile's times at its depth in `builder->times`. Returns its node's index. */
static uint32_t build(struct tile_builder *builder, uint32_t shift, int64_t tile)
{
    const struct timeline *timeline = builder->timeline;
    size_t kind_count = timeline->kind_count, tile_size = TILE_CELLS * kind_count;
    size_t depth = timeline->header.root_shift - shift;
    VECTOR_RESERVE(builder->times, (depth + 1) * tile_size);
    memset(builder->times.items + depth * tile_size, 0, tile_size * sizeof(uint64_t));

    int64_t length_ns = (int64_t)TILE_CELLS << shift;
    struct tile_node node = {.call_count =
                                 calls_in(builder, tile * length_ns, (tile + 1) * length_ns)};
    node.has_children = node.call_count > MAX_CALLS_PER_LEAF &&
                        shift > (builder->is_row ? 0 : builder->group->shift);
    for (size_t half = 0; node.has_children && half < 2; half++) {
        node.children[half] = build(builder, shift - 1, 2 * tile + (int64_t)half);
        uint64_t *own = builder->times.items + depth * tile_size, *child = own + tile_size;
        for (size_t bin = 0; bin < TILE_CELLS; bin++)
            add_times(own + (half * TILE_CELLS + bin) / 2 * kind_count, child + bin * kind_count,
                      kind_count);
    }
    uint64_t *times = builder->times.items + depth * tile_size;
    if (!node.has_children && builder->is_row)
        fill_row_leaf(builder, times, shift, tile, node.call_count);
    else if (!node.has_children)
        take_times(builder->group, times, shift - builder->group->shift);

    struct cell cells[TILE_CELLS];
    for (size_t bin = 0; bin < TILE_CELLS; bin++, times += kind_count) {
        bool is_like_last =
            bin && memcmp(times, times - kind_count, kind_count * sizeof *times) == 0;
        cells[bin] = is_like_last ? cells[bin - 1] : cell_of_times(timeline, times);
    }
    node.cells = append_extent(builder->out, cells, sizeof cells);
    *VECTOR_ADD(builder->nodes) = node;
    return (uint32_t)builder->nodes.count - 1;
}

static struct record_list build_tree(struct tile_builder *builder)
{
    builder->nodes.count = 0;
    build(builder, builder->timeline->header.root_shift, 0);
    return append_records(builder->out, builder->nodes.items, builder->nodes.count,
                          sizeof *builder->nodes.items);
}

struct record_list tiles_of_row(struct tile_builder *builder, uint32_t row, struct bin_times *group,
                                uint64_t *call_count)
{
    row_scan_start(&builder->scan, builder->timeline, row);
    builder->is_row = true;
    builder->group = group;
    *call_count = builder->scan.row.call_count;
    return build_tree(builder);
}

struct record_list tiles_of_group(struct tile_builder *builder, struct bin_times *group,
                                  uint64_t call_count)
{
    builder->is_row = false;
    builder->group = group;
    builder->call_count = call_count;
    return build_tree(builder);
}

void tile_builder_release(struct tile_builder *builder)
{
    g_free(builder->nodes.items);
    g_free(builder->times.items);
    bin_times_release(&builder->leaf);
    call_block_release(&builder->scan.block);
}
