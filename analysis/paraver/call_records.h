/* A row's calls as Paraver's states, and as its events. */
#pragma once

#include "analysis/paraver/call_walk.h"
#include "analysis/paraver/trace.h"

/* Starts zeroed, and may be started again. It gives either states or events. */
struct call_records {
    struct foreign_record record; /* its time is FOREIGN_END_NS after the last */
    const struct paraver_trace *trace;
    struct call_walk walk;
    bool has_callers;
    bool has_details;
    struct foreign_event exit; /* of the call that was entered last, unless its type is 0 */
    int64_t exit_ns;
    ForeignEventVector events;
};

/* Set `has_callers` and `has_details` first. `from_ns` is as for foreign_log_start(). */
void call_records_start(struct call_records *records, const struct paraver_trace *trace,
                        uint32_t row, enum foreign_stream stream, int64_t from_ns);
void call_records_next_state(struct call_records *records);
void call_records_next_events(struct call_records *records);
void call_records_release(struct call_records *records);
