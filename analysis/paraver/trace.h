/* Any timeline as Paraver sees it: its objects and its labels here, and its records in reader.h.
 * An imported .prv has its own. Every other timeline gets them in Extrae's numbering. */
#pragma once

#include "analysis/selection.h"
#include "formats/foreign_log.h"

/* Every name is the trace's own, and is empty if the object has none. */
struct paraver_application {
    const char *name;
    uint32_t first_rank;
    uint32_t rank_count;
};

struct paraver_task {
    const char *name;
    uint32_t application; /* from 0 */
    uint32_t node;        /* from 1; 0 is unknown */
    uint32_t first_row;
    uint32_t row_count;
};

struct paraver_thread {
    const char *name;
    uint32_t rank;
    uint32_t cpu; /* of the records that we make for it */
    struct record_list logs[FOREIGN_STREAMS];
};

struct paraver_node {
    const char *name;
    uint32_t first_cpu; /* from 1 */
    uint32_t cpu_count;
};

struct paraver_label {
    uint64_t value;
    const char *name;
    uint32_t colour; /* of a state: 0xffRRGGBB, or 0 */
};

typedef VECTOR(struct paraver_label) ParaverLabelVector;

struct paraver_event_type {
    uint32_t type;
    const char *name;
    uint32_t precision;
    uint32_t first_label; /* in the trace's `labels`; they ascend, and types may share them */
    uint32_t label_count;
    bool is_from_series;
};

struct paraver_trace {
    const struct timeline *timeline;
    const struct selection *selection;
    struct foreign_trace foreign;
    VECTOR(struct paraver_application) applications;
    struct paraver_task *tasks;     /* by rank */
    struct paraver_thread *threads; /* by row */
    VECTOR(struct paraver_node) nodes;
    VECTOR(const char *) cpu_names; /* there may be fewer than CPUs */
    ParaverLabelVector states;
    VECTOR(struct paraver_event_type) types; /* ascending */
    ParaverLabelVector labels;

    /* The rest is the reader's. */
    GStringChunk *texts;
    struct numbering *numbering;
    char *scratch_beside;
    struct log_store *messages;
    bool has_receives; /* among those */
    struct log_store *series;
};

/* Reads no calls. Records outside the selection, which must outlive the trace, may be missing, and
 * a recording's regions are clipped to it. Scratch files go beside the path `scratch_beside`, or
 * with NULL into the folder for temporary files. */
struct paraver_trace *paraver_trace_open(const struct timeline *timeline,
                                         const struct selection *selection,
                                         const char *scratch_beside);
void paraver_trace_close(struct paraver_trace *trace);

typedef struct paraver_trace ParaverTrace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParaverTrace, paraver_trace_close)

/* An array of the foreign trace, which is empty if it is damaged. */
const void *paraver_array(const struct paraver_trace *trace, struct extent extent,
                          size_t item_bytes, size_t *count);
