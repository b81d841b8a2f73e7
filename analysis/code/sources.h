/* Where a function's instructions and loops lie in the source, through inlining. */
#pragma once

#include "analysis/code/graph.h"

struct code_range {
    uint64_t address;
    uint64_t end;
    Dwarf_Die entry;
};

typedef VECTOR(struct code_range) RangeVector;

/* The function itself, or one copy of a function that was inlined into it. */
struct scope {
    Dwarf_Die entry;
    uint32_t parent;
    uint32_t call_line;
    const char *call_file;
};

struct source_line {
    const char *file; /* as the line table has it; NULL if it is unknown */
    uint32_t line;
    uint32_t scope;
};

/* It starts zeroed but for the binary. Each thread needs its own. */
struct sources {
    const struct binary *binary;
    Dwarf_Addr shift; /* from the debug information's addresses to the binary's */
    RangeVector units;
    bool has_listed_units;
    Dwarf_Die unit;        /* the latest function's */
    RangeVector functions; /* of that unit */
    GHashTable *scoped_names;

    /* These describe the latest function. */
    const char *producer; /* the compiler, with its options if it tells them; may be empty */
    VECTOR(struct scope) scopes;
    VECTOR(struct source_line) lines; /* by instruction */
};

struct loop_source {
    uint32_t scope; /* in which the loop is written */
    const char *file;
    uint32_t first_line;
    uint32_t last_line;
};

void sources_read(struct sources *sources, const struct graph *graph);
void sources_release(struct sources *sources);

struct loop_source sources_of_loop(const struct sources *sources, const struct graph *graph,
                                   uint32_t loop);

/* The instruction's line as that scope sees it: for an inlined function's, the line of the call. */
struct source_line sources_line_in(const struct sources *sources, uint32_t instruction,
                                   uint32_t scope);

/* The caller frees these. Each is NULL if it is unknown. */
char *sources_scope_name(struct sources *sources, uint32_t scope);
char *sources_path(struct sources *sources, const char *file);
