/* The checkers that trace-run --check runs a job under, and the logs that they leave. */
#pragma once

#include "analysis/check/problem_list.h"
#include "analysis/selection.h"

/* A log is named HOST.PID. Until the job ends, their folder lies beside the recording, and its name
 * has a dot and the job's tag in front. */
#define ENGINE_LOGS "logs"

/* As sanitizer_log.c reads a frame. */
#define SANITIZER_FRAME_FORMAT "    #%n|%l|%c|%m|%s|%f"

enum engine_id {
    ENGINE_LEAKS,
    ENGINE_MEMORY,
    ENGINE_HELGRIND,
    ENGINE_SANITIZER,
    ENGINES,
};

struct engine {
    const char *check;       /* as the user asks for it */
    const char *disturbance; /* as the recording names it */
    enum finder finder;
};

extern const struct engine engines[ENGINES];

/* NULL for an ordinary run. */
const struct engine *engine_of_run(const struct timeline *timeline);
uint64_t engine_logged_bytes(const struct timeline *timeline);

/* A log that is missing or cut off gives a doubt. */
void engine_read_logs(struct problems *problems, const struct engine *engine,
                      const struct timeline *timeline, const struct selection *selection);
