/* What MPI demands of each kind of call, by its name. */
#pragma once

#include "formats/timeline.h"

enum call_habit {
    HABIT_BUFFERS = 1 << 0,      /* its sends never wait for their receives */
    HABIT_TAKES_ANY = 1 << 1,    /* it returns once one of its requests is done, or at once */
    HABIT_NEEDS_ALL = 1 << 2,    /* a collective that cannot end before every member has come */
    HABIT_NEEDS_A_PEER = 1 << 3, /* it waits for some member of its window */
    HABIT_TESTS = 1 << 4,        /* a poll of requests */
    HABIT_PROBES = 1 << 5,
    HABIT_ABORTS = 1 << 6,
    HABIT_SYNCHRONOUS = 1 << 7,
    HABIT_EXCHANGES = 1 << 8,
    HABIT_FLUSHES = 1 << 9,         /* it waits for its rank's buffered sends */
    HABIT_SEEKS_PARTNERS = 1 << 10, /* in the same call, whom the recording does not name */
};

/* What must agree among a collective's members. */
enum size_rule {
    SIZES_SAME_SENT = 1 << 0,
    SIZES_SAME_RECEIVED = 1 << 1,
    SIZES_SAME_LARGER = 1 << 2,
    SIZES_BALANCE = 1 << 3,      /* all that is sent is received once */
    SIZES_BALANCE_EACH = 1 << 4, /* all that is sent is received by every member */
};

struct call_rule {
    uint32_t name; /* the same for a call and its large-count twin */
    uint16_t habits;
    uint16_t sizes;
};

/* The caller frees them. */
struct call_rule *call_rules_by_site(const struct timeline *timeline);
