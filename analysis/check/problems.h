/* A fault that a check has found, and the list that merges such faults across ranks. */
#pragma once

#include "formats/error.h"

#include <stdbool.h>
#include <stdint.h>

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
};

enum {
    NOT_KNOWN = -1,
};

struct problem_frame {
    const char *function; /* these two may be NULL */
    const char *file;
    uint32_t line; /* 0 if unknown */
};

struct problem_location {
    const char *role;                   /* such as "waits here" or "allocated here" */
    const struct problem_frame *frames; /* from the innermost; the first is the user's own code */
    size_t frame_count;
};

struct problem {
    const char *kind;
    enum severity severity;
    int64_t rank;    /* or NOT_KNOWN */
    int64_t time_ns; /* of its first occurrence on the timeline, or NOT_KNOWN */
    uint64_t count;  /* of occurrences */
    const char *message;
    const struct problem_location *locations; /* the first is where the fault shows */
    size_t location_count;
    bool keeps_own_row; /* as each rank of a deadlock does */
};

struct problems;

/* Copies it. Problems of one kind at the same locations become one, with the earliest's message.
 * Any thread may add. */
void problems_add(struct problems *problems, const struct problem *problem);

/* Says what could not be checked, and why. A check with a doubt calls no earlier problem fixed. */
void problems_add_doubt(struct problems *problems, const char *text);
