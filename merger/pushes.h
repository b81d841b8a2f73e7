/* Where no straight clock leaves every message going forwards, the call that receives it is made to
 * end later. What follows keeps its time as soon as it can. */
#pragma once

#include "formats/int_map.h"
#include "formats/vector.h"

/* The thread's call that was measured to end at `from_ns` ends at `to_ns` at the earliest. */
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

/* Replaces a rank's pushes with `found`, if there are any, and empties that. Any thread may call
 * this. Returns whether anything has changed. */
bool pushes_set(struct pushes *pushes, uint32_t rank, PushVector *found);

/* Steps through one thread's pushes. */
struct push_cursor {
    bool is_active;
    const struct push *next;
    const struct push *end;
};

struct push_cursor pushes_of_thread(const struct pushes *pushes, uint32_t rank, uint32_t thread);

/* Returns how late a call must end that was measured to end at `end_ns`, or 0. */
int64_t push_cursor_move(struct push_cursor *cursor, int64_t end_ns);
