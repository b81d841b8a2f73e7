/* Streams one row of any timeline as Paraver's records, in order of time. At equal times they come
 * as receives, sends, events and states; enum foreign_stream says which time counts.
 *
 *     paraver_prepare(trace, &filter, error);
 *     paraver_reader_start(&reader, trace, &filter, row, from_ns);
 *     for (const struct foreign_record *record; (record = paraver_reader_next(&reader));) ...
 *     paraver_check(trace, error);
 */
#pragma once

#include "analysis/paraver/call_records.h"

#define STREAM_BIT(stream) (1U << (stream))
#define ALL_STREAMS (STREAM_BIT(FOREIGN_STREAMS) - 1)

struct paraver_type_range {
    uint32_t first;
    uint32_t last;
};

/* What is not asked for is not read. A record whose events are all unwanted is left out. */
struct paraver_filter {
    unsigned streams;
    const struct paraver_type_range *types; /* NULL for all */
    size_t type_count;
};

HOT_INLINE bool paraver_wants(const struct paraver_filter *filter, uint32_t first, uint32_t last)
{
    for (size_t index = 0; index < filter->type_count; index++) {
        if (filter->types[index].first <= last && filter->types[index].last >= first)
            return true;
    }
    return !filter->types;
}

/* Sorts what the filter needs and the timeline has in another order, unless that has been done: a
 * recording's messages, and its series. No reader may be running. */
MUST_USE bool paraver_prepare(struct paraver_trace *trace, const struct paraver_filter *filter,
                              GError **error);

/* False if any reader has met damage. */
MUST_USE bool paraver_check(const struct paraver_trace *trace, GError **error);

enum {
    MAX_READER_SOURCES = 8,
};

struct reader_source {
    const struct foreign_record *record;
    struct foreign_log *log; /* NULL for calls */
};

/* Starts zeroed, may be started again, and must not move. Each thread needs its own. */
struct paraver_reader {
    const struct paraver_filter *filter;
    bool joins_events; /* of one instant; a .prv's lines stay as they are */
    uint32_t cpu;
    size_t source_count;
    struct reader_source sources[MAX_READER_SOURCES];
    const struct reader_source *given;
    struct foreign_log logs[MAX_READER_SOURCES];
    struct call_records call_states;
    struct call_records call_events;
    struct foreign_record joined;
    ForeignEventVector events;
};

/* It begins with any state that spans `from_ns`. The filter must outlive the reading. */
void paraver_reader_start(struct paraver_reader *reader, const struct paraver_trace *trace,
                          const struct paraver_filter *filter, uint32_t row, int64_t from_ns);

/* NULL after the last. The record lasts until the next call. */
const struct foreign_record *paraver_reader_next(struct paraver_reader *reader);
void paraver_reader_release(struct paraver_reader *reader);

/* The event that entered the MPI call which starts before `time_ns` and has not ended by then. Its
 * type is 0 if there is none. */
struct foreign_event paraver_call_spanning(const struct paraver_trace *trace, uint32_t row,
                                           int64_t time_ns);

/* The event that enters a call. Its type is 0 if the kind is not MPI's. */
struct foreign_event paraver_call_entry(const struct paraver_trace *trace, uint32_t kind);
