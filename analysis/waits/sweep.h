/* Goes through all rows' steps in the order of their ends. It finds what each waited for, and
 * replays the run as it goes: whatever a call depends on began before that call ended. */
#pragma once

#include "analysis/selection.h"
#include "analysis/waits/work_change.h"
#include "merger/progress.h"

enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_COLLECTIVE,
    WAIT_ONE_SIDED,
    WAIT_OPENMP_BARRIER,
    WAIT_OPENMP_IDLE,
    WAIT_OPENMP_LOCK,
    WAIT_KINDS,
    /* No wait: the row's last was for a sender, and its next receive got an older message. */
    WAIT_WAS_IN_WRONG_ORDER = WAIT_KINDS,
};

/* The start of a call. */
struct moment {
    int64_t time_ns;
    uint32_t row;
    uint32_t site;
};

struct wait {
    enum wait_kind kind;
    struct moment begin;
    struct moment cause; /* which ends it; its row is NO_ROW if that is not known */
};

struct network {
    bool is_modelled; /* or else each call keeps what it took beyond its wait */
    double latency_ns;
    double ns_per_byte;
};

struct step_times {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t predicted_begin_ns;
    int64_t predicted_end_ns;
};

/* Any of these may be NULL. */
struct sweep_listener {
    /* In order, but maybe on another thread. */
    void (*take_waits)(void *data, const struct wait *waits, size_t count);
    /* With this, every call but a poll is a step. */
    void (*take_step)(void *data, uint32_t row, const struct step_times *times);
    void *data;
};

struct sweep_plan {
    const struct timeline *timeline;
    int64_t to_ns; /* it always starts with the run, since waits reach far back */
    struct network network;
    const struct work_change *change; /* may be NULL */
    struct sweep_listener listener;
    struct progress *progress;
};

enum {
    CURVE_POINTS = 4097,
};

struct sweep_result {
    int64_t *predicted_ends_ns; /* of each row's work, or 0; the caller frees them */
    /* How far the foremost row has come in the replay, at every 2^shift ns of the run. */
    uint32_t curve_shift;
    int64_t curve_ns[CURVE_POINTS];
};

/* It needs scratch space, of about a third of what the range takes in the timeline. */
MUST_USE bool sweep_run(const struct sweep_plan *plan, struct sweep_result *result, GError **error);

/* For a process that must stay small. A sweep of 100,000 rows then takes over 100 MiB less, and
 * about a third longer. */
extern bool sweep_spares_memory;
