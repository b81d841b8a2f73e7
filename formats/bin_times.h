/* The time that some rows spend in each kind, bin by bin: what cells are made from, both for the
 * index and for views finer than the index.
 *
 * Only the changes from one bin to the next are stored. So a call costs the same however many bins
 * it covers, and reading costs little where nothing changes. */
#pragma once

#include "formats/call_block.h"

/* A zeroed one is ready for bin_times_start(). It may be started again once every bin is taken. */
struct bin_times {
    const struct timeline *timeline;
    int64_t from_ns;
    int64_t to_ns;
    uint32_t shift;
    uint32_t kind_count;
    size_t bin_count;
    size_t next_bin;
    size_t capacity;
    uint64_t *changes; /* bin by bin, then kind by kind */
    uint8_t *has_change;
    uint64_t *current; /* by kind; KIND_COMPUTING holds the sum of all kinds */
};

void bin_times_start(struct bin_times *bins, const struct timeline *timeline, int64_t first_bin,
                     size_t bin_count, uint32_t shift);
void bin_times_release(struct bin_times *bins);

/* A row, and the block of it that was read last. Zero it before use. */
struct row_scan {
    struct timeline_row row;
    bool is_for_one_range; /* so the rest of a block need not be unpacked */
    uint64_t loaded_block;
    struct call_block block;
};

void row_scan_start(struct row_scan *scan, const struct timeline *timeline, uint32_t row);

/* Adds the row over the range of `bins`. If `wider` is not NULL, it gets the same stretch. */
void bin_times_add_row(struct bin_times *bins, struct bin_times *wider, struct row_scan *scan);

/* Adds `times`, which are laid out like `current`, to the bin that holds `time_ns`. */
void bin_times_add_at(struct bin_times *bins, int64_t time_ns, const uint64_t *times);

/* Both must have been started alike. */
void bin_times_add(struct bin_times *to, const struct bin_times *from);

/* The same in two steps, with bytes between them. `bytes` must be followed by VARINT_SLACK more. */
void bin_times_pack(const struct bin_times *bins, ByteVector *bytes);
void bin_times_unpack(struct bin_times *bins, const uint8_t *bytes, const uint8_t *end);

/* Moves `current` to the next bin, and on over the bins that are like it. Gives their number, from
 * 1 to `most_count`. */
size_t bin_times_take_run(struct bin_times *bins, size_t most_count);

/* `times` is laid out like `current`. */
struct cell cell_of_times(const struct timeline *timeline, const uint64_t *times);

/* Takes every bin. */
void bin_times_take_cells(struct bin_times *bins, struct cell *cells);
