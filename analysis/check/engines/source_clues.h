/* What the source says of a report, in C, C++ or Fortran, and no engine tells. */
#pragma once

#include "analysis/check/engines/report.h"

struct parallel_loop {
    const char *file; /* NULL if the access is in none */
    uint32_t line;    /* of its directive */
    bool is_in_order; /* each thread has one piece, and a later thread a later one */
};

struct parallel_loop parallel_loop_around(const struct report_part *access,
                                          struct source_lines *lines);

/* The variable that the frame's line assigns to, or NULL. The caller frees it. `is_update` says
 * that the new value is made from the old. */
char *assigned_variable(const struct report_frame *frame, struct source_lines *lines,
                        bool *is_update);

/* Whether the frame's line allocates only variables that its file declares as allocatable. Those
 * cannot leak, but the main program's look lost once it has returned. */
bool is_fortran_allocatable(const struct report_frame *frame, struct source_lines *lines);
