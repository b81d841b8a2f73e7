/* Gives Extrae's numbers, and labels for them, to what a timeline holds. */
#pragma once

#include "analysis/paraver/trace.h"
#include "formats/int_map.h"
#include "formats/paraver_numbers.h"

enum {
    FIRST_REGION_VALUE = 3, /* plus the offset of its name */
    PARALLEL_REGION = 3,
};

struct numbered_kind {
    enum paraver_state state;
    uint32_t type; /* 0 if it has no events */
    uint32_t entry_value;
    uint32_t exit_value;
};

struct numbering {
    struct numbered_kind *kinds;
    uint32_t *function_by_place;
    size_t *site_starts; /* each site's callers in `callers`, and one more */
    ForeignEventVector callers;
    struct int_map counters; /* by name, to the type */
    struct int_map values;   /* by name, to the type and its precision */
};

/* Adds the labels to `trace`. */
struct numbering *numbering_new(struct paraver_trace *trace);
void numbering_free(struct numbering *numbering);

/* Adds a function and a line for each level of the frame, with types that rise from these two. */
void numbering_add_stack(const struct paraver_trace *trace, uint32_t frame, uint32_t function_type,
                         uint32_t line_type, uint32_t most_depth, ForeignEventVector *events);

/* Text that lasts as long as the trace. */
PRINTF_LIKE(2, 3) const char *trace_format(struct paraver_trace *trace, const char *format, ...);

HOT_INLINE void add_event(ForeignEventVector *events, uint32_t type, uint64_t value)
{
    *VECTOR_ADD(*events) = (struct foreign_event){type, false, value};
}
