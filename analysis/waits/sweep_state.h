/* What sweep.c, which orders the steps, shares with sweep_needs.h, which ties them together. */
#pragma once

#include "analysis/waits/open_set.h"
#include "analysis/waits/relay.h"
#include "analysis/waits/scripts.h"
#include "analysis/waits/sweep.h"

/* A moment, and when it comes in the replay. */
struct replayed {
    struct moment real;
    int64_t predicted_ns;
};

struct team_visit {
    struct replayed arrival;
    int64_t end_ns;
    int64_t latest_arrival_ns; /* of any thread */
};

/* Two cache lines, which every step uses. */
struct runner {
    const uint8_t *next;
    const uint8_t *end;
    struct replayed begin; /* of its current step */
    int64_t end_ns;
    uint32_t flags;
    int64_t next_curve_ns;
    int64_t awaited_send_ns; /* if its last receive was late */
    /* The end of the last step that was taken in the order of time. */
    int64_t anchor_ns;
    int64_t predicted_anchor_ns;
    uint32_t first_sibling;
    uint32_t sibling_count;
    uint64_t meeting_hash; /* these two are of its last arrival */
    bool is_root;
    uint8_t *buffer; /* for one chunk of its script */
} __attribute__((aligned(64)));

_Static_assert(sizeof(struct runner) == 128, "a runner takes two cache lines");

/* These three are items of an open_set. */
struct open_send {
    uint64_t hash;
    struct replayed sent; /* its predicted time is 0 until the sender has come to it */
    struct replayed posted;
    float size_bytes;
    int32_t need_count;
};

struct open_meeting {
    uint64_t hash;
    struct replayed last; /* the latest in the run, and the latest in the replay */
    struct replayed root;
    uint32_t member_count;
    uint32_t arrived_count;
    uint32_t left_count;
};

struct open_gate {
    uint64_t hash;
    struct replayed opened;
};

struct sweep {
    const struct sweep_plan *plan;
    const uint32_t *traits;
    struct network network;
    struct runner *runners;
    struct team_visit *last_barriers; /* by row */
    struct replayed *last_forks;
    struct open_set sends;
    struct open_set meetings;
    struct open_set gates;
    struct relay relay;
    uint32_t *member_counts; /* by communicator, of those that are present; 0 until it is used */
    int64_t clock_slack_ns;
    struct scripts scripts;
    struct sweep_result *result;
    int failure;
};
