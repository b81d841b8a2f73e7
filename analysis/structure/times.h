/* A run's sampled time on a program's nodes and lines. */
#pragma once

#include "analysis/selection.h"
#include "analysis/structure/places.h"

struct code_time {
    int64_t self_ns;
    int64_t total_ns;
    int64_t mpi_ns;
    uint64_t last_stack; /* so that recursion counts once */
};

struct timed_line {
    const struct code_file *file;
    uint32_t line;
    uint32_t node;
    struct code_time time;
};

/* A zeroed one has no times. */
struct code_times {
    struct code_time *by_node;
    VECTOR(struct timed_line) lines;
    EdgeVector seen_edges; /* which also know where a pointer has led */
    int64_t all_ns;        /* without idle threads, whose stacks never reach the code */
};

void code_times_make(struct code_times *times, struct places *places,
                     const struct timeline *timeline, const struct selection *selection);
void code_times_release(struct code_times *times);
