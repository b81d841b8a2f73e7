/* Where no straight clock leaves every message going forwards, the call that receives it is made to
 * end later. What follows keeps its time as soon as it can. */
#pragma once

#include "formats/int_map.h"
#include "formats/vector.h"

/* The thread's first call that ends from `from_ns` on ends at `to_ns` at the earliest. */
struct push {
    uint32_t thread;
    int64_t from_ns;
    int64_t to_ns;
};

typedef VECTOR(struct push) PushVector;

/* A zeroed one is empty. */
struct pushes {
    GMutex lock;
    struct int_map by_rank;
    uint64_t count;
};

void pushes_release(struct pushes *pushes);

/* Takes over and empties `found`. Any thread may call this. Returns how many it has kept. */
uint64_t pushes_add(struct pushes *pushes, uint32_t rank, PushVector *found);

/* Steps through one thread's pushes. */
struct push_cursor {
    int64_t watch_from_ns; /* a call that ends before this is not moved */
    bool is_lagging;       /* the last call was moved */
    const struct push *next;
    const struct push *end;
};

struct push_cursor pushes_of_thread(const struct pushes *pushes, uint32_t rank, uint32_t thread);

/* Returns where a call ends that was measured to end at `end_ns`, and can at `least_end_ns`. */
int64_t push_cursor_move(struct push_cursor *cursor, int64_t end_ns, int64_t least_end_ns);
