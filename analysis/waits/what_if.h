/* A replay that the user asks for. */
#pragma once

#include "analysis/waits/sweep.h"

/* As the user typed them. Any may be NULL. */
struct what_if_text {
    char *network; /* `measured`, `ideal`, or a latency and a bandwidth: `2us,10GB/s` */
    char *function;
    char *faster;
    gboolean balanced;
    char *save_path;
};

struct what_if {
    struct network network;
    const char *function; /* or a region; NULL for all computing */
    double speedup;
    bool balances;
    const char *save_path; /* may be NULL */
};

bool what_if_is_asked(const struct what_if_text *text);

/* The network is ideal if nothing at all is asked for, and else as measured unless it is named. */
MUST_USE bool what_if_parse(struct what_if *what_if, const struct what_if_text *text,
                            GError **error);

/* Replays the whole run. The work changes only in the chosen ranks and time. `result` starts
 * zeroed, and the caller frees its ends either way. */
MUST_USE bool what_if_run(const struct what_if *what_if, const struct timeline *timeline,
                          const struct selection *selection, struct sweep_listener listener,
                          struct sweep_result *result, GError **error);
