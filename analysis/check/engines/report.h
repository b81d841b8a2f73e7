/* One report of an engine, as its log has it, and what becomes of it. */
#pragma once

#include "analysis/check/owners.h"
#include "analysis/check/problem_list.h"
#include "analysis/check/source_lines.h"

#include <stdio.h>

enum {
    MOST_REPORT_PARTS = 12,
    MOST_REPORT_FRAMES = 40,
};

/* No text is NULL. */
struct report_frame {
    const char *module;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t column; /* 0 if unknown */
};

/* A sentence, and the stack that follows it, if any. */
struct report_part {
    const char *heading;
    const struct report_frame *frames;
    size_t frame_count;
};

struct engine_report {
    const char *kind; /* in the engine's own word */
    struct report_part parts[MOST_REPORT_PARTS];
    size_t part_count;
    uint64_t count;
};

struct log_reading {
    struct problems *problems;
    enum finder finder;
    uint32_t rank;
    struct source_lines *lines;
    bool has_openmp; /* under Helgrind, which cannot see how that orders its threads */
};

/* Both add what they find, and return whether the log was whole. */
bool valgrind_log_read(struct log_reading *reading, FILE *log);
bool sanitizer_log_read(struct log_reading *reading, FILE *log);

/* Makes a problem of it, unless it is the noise of MPI, the tracer or a library. */
void report_add(const struct log_reading *reading, const struct engine_report *report);

/* The rest is for races.c. */

/* Whether its function is one that a compiler has made of an OpenMP region. */
bool frame_is_region(const struct report_frame *frame);

/* The innermost frame that is the user's, or the number of frames. */
size_t part_own_frame(const struct report_part *part);

/* From that frame on. The location lasts as long as `arrays`, and has no frames if none is. */
struct problem_location part_locate(const struct report_part *part, const char *role,
                                    GPtrArray *arrays);
void race_add(const struct log_reading *reading, const struct engine_report *report);
