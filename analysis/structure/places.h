/* Which node a run's line or address lies in. */
#pragma once

#include "analysis/structure/code.h"

/* It starts zeroed but for the code. */
struct places {
    const struct code *code;
    GHashTable *nodes_by_file;
};

void places_release(struct places *places);

/* The innermost node that is no call, or NO_NODE. Of the procedures that include one file,
 * `function` says which is meant. */
uint32_t places_find_line(struct places *places, const char *recorded_path, uint32_t line,
                          const char *function);

/* NO_NODE unless that code was read from its binary. */
uint32_t places_find_address(const struct places *places, const char *module, uint64_t address);

/* The innermost loop that it is or lies in, or NO_NODE. */
uint32_t code_loop_around(const struct code *code, uint32_t node);
