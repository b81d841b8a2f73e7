/* What stands behind a ranktape_trace. */
#pragma once

#include "analysis/api/errors.h"
#include "analysis/selection.h"
#include "analysis/table/table.h"
#include "formats/int_map.h"

/* Shared by all selections of one timeline, and by what came from them. */
struct run {
    const struct timeline *timeline; /* NULL once a lent one was taken back */
    struct timeline *owned;
    GMutex lock;
    struct table texts;   /* keeps those that the timeline lacks */
    struct int_map sites; /* a text for each frame */
    _Atomic unsigned noted_gaps;
};

struct ranktape_trace {
    struct run *run;
    struct selection selection;
};

/* For a table's `fill`. Whatever its user still holds after the second only gives errors. */
ranktape_trace *trace_lend(const struct timeline *timeline, const struct selection *selection);
void trace_take_back(ranktape_trace *trace);

ranktape_trace *trace_copy(const ranktape_trace *trace);

/* NULL, with the API's error set, if the trace is NULL or stale. */
const struct timeline *trace_timeline(const ranktape_trace *trace);

/* 0, or -1 with the API's error set if a read has met damage. */
int trace_check(const ranktape_trace *trace);

/* For the rest of a scope. Otherwise elfutils would tell a server which binaries the user runs. */
#define HIDE_DEBUG_SERVERS                                                                         \
    G_GNUC_UNUSED CLEANUP(debug_servers_restore)                                                   \
    char *servers = debug_servers_hide()
char *debug_servers_hide(void);
void debug_servers_restore(char **servers);
