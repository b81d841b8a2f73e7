/* Builds one lane's tree of tiles. A tile is split for as long as it holds many calls, so the index
 * is fine where the run is busy, and a view finer than the index has few calls to scan. */
#pragma once

#include "formats/bin_times.h"
#include "merger/progress.h"

/* Starts zeroed but for its first three members, and keeps its memory from one lane to the next. */
struct tile_builder {
    const struct timeline *timeline;
    struct append_file *out;
    struct progress *progress; /* advances by the calls of rows */
    VECTOR(struct tile_node) nodes;
    VECTOR(uint64_t) times; /* a tile's worth for each depth */
    struct bin_times leaf;
    struct row_scan scan;
    struct bin_times *group;
    bool is_row;
    uint64_t call_count;
};

void tile_builder_release(struct tile_builder *builder);

/* Also adds the row to `group`, unless that is NULL. Gives the row's number of calls. */
struct record_list tiles_of_row(struct tile_builder *builder, uint32_t row, struct bin_times *group,
                                uint64_t *call_count);

/* Takes every bin of `group`, which covers the root tile with a power of two of bins. */
struct record_list tiles_of_group(struct tile_builder *builder, struct bin_times *group,
                                  uint64_t call_count);

enum {
    MAX_CALLS_PER_LEAF = 32 * TILE_CELLS,
};
