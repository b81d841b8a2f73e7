/* What a region means to us, and the frames that regions and calling contexts make. Each worker
 * has its own, so that it seldom takes the lock of the names. */
#pragma once

#include "merger/import/otf2/definitions.h"
#include "merger/names.h"

enum {
    MAX_NESTING = 1 << 16,
};

enum nature {
    NATURE_REGION,
    NATURE_CALL, /* MPI's, or a stretch that was not recorded */
    NATURE_OPENMP_WAIT,
    NATURE_TEAM,
};

/* A region, entered from one frame. */
struct scope {
    enum nature nature;
    enum call_class call_class;
    uint32_t text;
    uint32_t kind;
    uint32_t site;
    uint32_t frame;
};

/* Starts zeroed but for the first two. */
struct stacks {
    const struct definitions *definitions;
    struct names *names;
    struct int_map meanings; /* by region; these two index `scopes` */
    struct int_map by_caller;
    VECTOR(struct scope) scopes;
    struct int_map frames; /* by calling context */
    struct int_map texts;  /* by string */
};

void stacks_release(struct stacks *stacks);
struct scope stacks_enter(struct stacks *stacks, uint32_t caller, OTF2_RegionRef region);

/* A call that the archive has no region for. */
struct scope stacks_call(struct stacks *stacks, const char *name, enum call_class call_class);
uint32_t stacks_frame(struct stacks *stacks, OTF2_CallingContextRef context);
uint32_t stacks_text(struct stacks *stacks, OTF2_StringRef string);
