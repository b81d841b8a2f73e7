/* The process's open requests, by handle. The table lives in the mapped file, so the requests of a
 * wait that never returned can still be named. Its size follows the most that were open at once. */
#pragma once

#include "formats/checksum.h"
#include "formats/compiler.h"
#include "formats/recording_layout.h"

#include <stdbool.h>
#include <stddef.h>

struct request_table {
    struct request_slot *slots;
    size_t mask;
    size_t room;
    struct request_slot newest; /* if it has a handle, it has yet to be inserted */
    _Atomic uint64_t displaced_count;
    _Atomic uint64_t large_count;
    unsigned shift;
    bool is_shared; /* threads may call MPI at once */
    bool is_plain;  /* neither shared, nor too large to stay in the cache */
};

extern struct request_table request_table __attribute__((visibility("hidden")));

MUST_USE bool request_table_start(bool is_shared);
MUST_USE bool request_table_grow(void);
void request_table_put_shared(struct request_slot request);
struct request_slot request_table_take_shared(uint64_t handle, uint64_t displaced_before);

HOT_INLINE size_t request_home(uint64_t handle)
{
    return hash_top_bits(handle) >> request_table.shift;
}

/* Another thread may be moving the table. GCC drops a call that only prefetches, unless it has
 * inlined it at once. */
__attribute__((always_inline)) static inline void request_table_prefetch(uint64_t handle)
{
    if (LIKELY(!request_table.is_shared))
        __builtin_prefetch(&request_table.slots[request_home(handle)], 1);
}

/* Returns the request that had this handle before, which has ended without our knowing yet. */
HOT_INLINE struct request_slot request_table_insert(struct request_slot request)
{
    if (UNLIKELY(!request_table.room) && !request_table_grow())
        return (struct request_slot){0};
    struct request_slot *slots = request_table.slots;
    size_t at = request_home(request.handle);
    while (UNLIKELY(slots[at].handle) && slots[at].handle != request.handle)
        at = (at + 1) & request_table.mask;
    struct request_slot displaced = slots[at];
    request_table.room -= !displaced.handle;
    slots[at] = request;
    return displaced;
}

HOT_INLINE struct request_slot request_table_remove(uint64_t handle)
{
    struct request_slot *slots = request_table.slots;
    size_t mask = request_table.mask, hole = request_home(handle);
    for (; UNLIKELY(slots[hole].handle != handle); hole = (hole + 1) & mask) {
        if (!slots[hole].handle)
            return (struct request_slot){0};
    }
    struct request_slot request = slots[hole];
    if (UNLIKELY(!handle))
        return request;
    for (size_t at = (hole + 1) & mask; UNLIKELY(slots[at].handle); at = (at + 1) & mask) {
        if (((at - request_home(slots[at].handle)) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].handle = 0;
    request_table.room++;
    return request;
}

/* Before a wait, so that a kill finds all its requests in the file. */
HOT_INLINE void request_table_settle(void)
{
    if (LIKELY(!request_table.newest.handle))
        return;
    struct request_slot request = request_table.newest;
    request_table.newest.handle = 0;
    request_table_insert(request);
}

/* In a large table, a request is inserted only once its slot has had time to reach the cache. */
HOT_INLINE void request_table_put(struct request_slot request)
{
    if (LIKELY(request_table.is_plain)) {
        request_table_insert(request);
    } else if (request_table.is_shared) {
        request_table_put_shared(request);
    } else {
        request_table_prefetch(request.handle);
        request_table_settle();
        request_table.newest = request;
    }
}

/* The result's handle is 0 if the request is not one of ours.
 * `displaced_before` is the table's `displaced_count` from before the call that ended it. */
HOT_INLINE struct request_slot request_table_take(uint64_t handle, uint64_t displaced_before)
{
    if (UNLIKELY(!request_table.is_plain)) {
        if (request_table.is_shared)
            return request_table_take_shared(handle, displaced_before);
        request_table_settle();
    }
    return request_table_remove(handle);
}
