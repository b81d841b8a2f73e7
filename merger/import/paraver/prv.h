/* A Paraver trace on its way into a timeline. The stages, in order:
 *
 * - header.c: the objects and the communicators
 * - labels.c: the .pcf and the .row
 * - records.c: every line, through a sort, into the logs of its row
 * - row_calls.c: each row's logs into calls, messages and series, with row_events.c and stacks.c */
#pragma once

#include "formats/foreign_labels.h"
#include "formats/foreign_log.h"
#include "formats/paraver_numbers.h"
#include "merger/import/paraver/lines.h"
#include "merger/merge.h"

#define MAX_PRV_TIME_NS (INT64_C(1) << 61)

enum {
    MAX_PRV_RANKS = 1 << 20, /* and as many nodes */
    MAX_PRV_THREADS = 1 << 16,
    MAX_PRV_ROWS = 1 << 21,
    MAX_PRV_CPUS = 1 << 26,
    MAX_LINE_EVENTS = 1 << 16,
    MAX_LABELS = 1 << 22,
    MAX_LABEL_BYTES = 256 << 20,
    MAX_NESTING = 1 << 16,
};

typedef VECTOR(struct foreign_label) LabelVector;

struct prv {
    struct merge *merge;
    const char *path;
    struct foreign_trace trace;
    int64_t unit_ns;
    int64_t end_ns; /* the header's, or the last record's if that is later */
    uint64_t cpu_count;

    VECTOR(struct foreign_application) applications;
    VECTOR(uint32_t) first_ranks; /* by application */
    VECTOR(struct foreign_task) tasks;
    VECTOR(uint32_t) first_rows; /* by rank, and one more */
    VECTOR(struct foreign_node) nodes;
    VECTOR(uint32_t) cpus;
    VECTOR(int32_t) communicator_lines;
    struct int_map communicators; /* by prv_communicator_key(), to the timeline's number */
    struct foreign_row *rows;

    LabelVector states;
    LabelVector labels;
    VECTOR(struct foreign_type) types;
    char *text; /* a copy that holds these names and never moves */

    struct foreign_call calls[MAX_KINDS];
    GError *error; /* the first of any worker; the merge's lock guards this and `calls` */
};

/* Without an id, it is the one of all the application's tasks. */
static inline uint64_t prv_communicator_key(uint32_t application, const uint64_t *id)
{
    return (uint64_t)application << 33 | (id ? MIN(*id, UINT32_MAX) : 1ULL << 32);
}

/* Also lays the merge's ranks out, and leaves `lines` at the first record. */
MUST_USE bool prv_read_header(struct prv *prv, struct lines *lines, GError **error);

/* A file that does not exist is no error, and a line that makes no sense becomes a problem. */
MUST_USE bool prv_read_pcf(struct prv *prv, const char *path, GError **error);
MUST_USE bool prv_read_row(struct prv *prv, const char *path, GError **error);

MUST_USE bool prv_read_records(struct prv *prv, struct lines *lines, GError **error);
MUST_USE bool prv_make_rows(struct prv *prv, GError **error);

/* The first gives NULL, and the others an empty text, for what the .pcf does not name. */
const struct foreign_type *prv_type(const struct prv *prv, uint32_t type);
const char *prv_value_name(const struct prv *prv, uint32_t type, uint64_t value);
const char *prv_state_name(const struct prv *prv, uint64_t state);
