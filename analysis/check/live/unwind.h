/* The call stacks of running ranks, as addresses in their modules. */
#pragma once

#include "analysis/check/live/process.h"
#include "formats/symbols_file.h"
#include "merger/names.h"

struct live_frame {
    const struct module *module;
    const struct symbol *symbol; /* empty until live_stacks_resolve() */
};

struct live_stack {
    uint32_t rank;
    bool is_main;
    VECTOR(struct live_frame) frames; /* from the innermost */
};

/* Starts zeroed. */
struct live_stacks {
    VECTOR(struct live_stack) list;
    GHashTable *modules; /* by path */
    SymbolTable *symbols;
};

/* Adds one for each thread, which is stopped only while it is read. */
MUST_USE bool live_stacks_add(struct live_stacks *stacks, const struct rank_process *process,
                              uint32_t rank, GError **error);
void live_stacks_resolve(struct live_stacks *stacks);
void live_stacks_release(struct live_stacks *stacks);
