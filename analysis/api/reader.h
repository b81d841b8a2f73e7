/* What stands behind a ranktape_reader: a cursor for each sort of event, which turns one stored
 * block at a time into a batch. */
#pragma once

#include "analysis/api/trace.h"
#include "formats/call_block.h"

enum event_sort {
    SORT_CALLS,
    SORT_STATES,
    SORT_MESSAGES,
    SORT_REGIONS,
    SORT_VALUES,
    SORT_SAMPLES,
    SORT_COUNTS,
    SORTS,
};

struct cursor {
    enum event_sort sort;
    guint rows_begun;
    bool is_in_row;
    uint32_t row_number;
    struct timeline_row row;

    /* These are zero at each row's start. */
    uint64_t next_series;
    uint64_t next_block;
    struct timeline_series series;

    ByteVector batch;
};

struct call_name {
    const char *name;
    const char *category;
    bool is_mpi;
};

struct ranktape_reader {
    ranktape_trace *trace;
    guint first_row; /* within the selection */
    guint row_count;
    bool has_one_thread;
    struct cursor cursors[SORTS];
    struct call_block block;
    struct call_name *names; /* by kind */
    struct int_map row_ids;  /* each row's rank plus 1, and its thread */
};

/* Appends the chosen events of the row's next block to the batch. False at the row's end. */
typedef bool take_block(ranktape_reader *reader, struct cursor *cursor);

/* Fills the sort's batch with at least one event. Returns how many, 0 at the end, or -1. */
int reader_next(ranktape_reader *reader, enum event_sort sort, take_block *take,
                size_t event_bytes);

#define READER_NEXT(reader, sort, take, events)                                                    \
    __extension__({                                                                                \
        int count_ = reader_next(reader, sort, take, sizeof **(events));                           \
        *(events) = count_ > 0 ? (const void *)(reader)->cursors[sort].batch.items : NULL;         \
        count_;                                                                                    \
    })
