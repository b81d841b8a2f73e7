/* Sorts foreign records by time through a scratch file. They go in as batches, which are sorted
 * and cut into pieces, and come out as windows of time. Each lane is sorted on its own. Records of
 * equal time keep the order of their batches' numbers, and their order within a batch. */
#pragma once

#include "formats/foreign_log.h"

struct sort_entry {
    int64_t time_ns;
    uint32_t address; /* the row times FOREIGN_STREAMS, plus the stream */
    uint32_t offset;  /* of the payload's size, which the payload follows */
};

typedef VECTOR(struct sort_entry) SortEntryVector;

struct time_sort {
    int fd;
    struct append_file *scratch;
    uint32_t row_count;
    unsigned row_shift; /* neighbouring rows share their lanes */
    uint32_t receives_apart;
    uint32_t lane_count;
    struct sort_lane *lanes;
    GMutex lock;
    _Atomic int failure; /* the errno of a read that failed */
};

/* `scratch` appends to the file that `fd` reads. A sort for time_sort_write_logs() needs the number
 * of rows. With 0 instead, it has one lane. */
void time_sort_init(struct time_sort *sort, int fd, struct append_file *scratch,
                    uint32_t row_count);
void time_sort_release(struct time_sort *sort);

/* One thread's. */
struct sort_batch {
    struct time_sort *sort;
    SortEntryVector *lanes;
    SortEntryVector spare;
    ByteVector payloads;
    ByteVector piece;
};

struct sort_batch sort_batch_new(struct time_sort *sort);
void sort_batch_flush(struct sort_batch *batch, uint64_t number);
void sort_batch_release(struct sort_batch *batch);
void sort_batch_put_long_size(struct sort_batch *batch, size_t size_bytes);

HOT_INLINE void sort_batch_add(struct sort_batch *batch, uint32_t row,
                               const struct foreign_record *record)
{
    const struct time_sort *sort = batch->sort;
    size_t offset = batch->payloads.count;
    SortEntryVector *lane =
        &batch->lanes[row >> sort->row_shift << sort->receives_apart |
                      (record->stream == FOREIGN_RECEIVES ? sort->receives_apart : 0)];
    *VECTOR_ADD(*lane) = (struct sort_entry){
        record->time_ns, row * FOREIGN_STREAMS + record->stream, (uint32_t)offset};
    VECTOR_RESERVE(batch->payloads, offset + foreign_payload_bound(record) + 4 * VARINT_SLACK);
    uint8_t *start = batch->payloads.items + offset;
    size_t size_bytes = (size_t)(foreign_payload_put(start + 1, record) - start) - 1;
    if (LIKELY(size_bytes < VARINT_ONE_BYTE_LIMIT)) {
        varint_put(start, size_bytes);
        batch->payloads.count = offset + 1 + size_bytes;
    } else {
        sort_batch_put_long_size(batch, size_bytes);
    }
}

/* Starts zeroed, and may be loaded again. */
struct sort_window {
    uint64_t number;      /* counts the lane's windows */
    uint64_t piece_count; /* that start in it */
    SortEntryVector entries;
    SortEntryVector spare;
    ByteVector bytes;
};

uint64_t time_sort_piece_count(const struct time_sort *sort, uint32_t lane);

/* Loads the lane's next window, once the scratch file is flushed. Any thread may. */
bool time_sort_next(struct time_sort *sort, uint32_t lane, struct sort_window *window);
void sort_window_release(struct sort_window *window);

/* Writes every row's logs, and puts them into `rows`. `path` names the scratch file. */
MUST_USE bool time_sort_write_logs(struct time_sort *sort, struct append_file *file,
                                   struct foreign_row *rows, const char *path, GError **error);

/* Opens what has been appended to `file`, which `fd` reads, for reading logs from it. */
MUST_USE struct timeline *logs_open(struct append_file *file, int fd, const char *path,
                                    GError **error);
