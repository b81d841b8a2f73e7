/* One thread's stream of calls, with the table that interns their constant parts. A recorder whose
 * thread has ended goes to the next new thread, so short-lived threads share a few streams. */
#pragma once

#include "collector/stream.h"

enum {
    SHAPE_TABLE_BITS = 11,
    SHAPE_CALL_BITS = 11,
};

struct shape_key {
    const void *site;
    uintptr_t scope; /* two handles that the collector only compares */
    uintptr_t detail;
    uint32_t stamp; /* from shape_stamp() */
};

struct shape {
    const void *site;
    uintptr_t scope;
    uintptr_t detail;
    uint32_t stamp;
    uint32_t token;
    void *scope_data;      /* the caller's */
    uint64_t last_ordinal; /* the caller's, and 0 in a new shape */
};

struct recorder {
    struct stream stream;
    const void *open_frame; /* the stack frame of the call in progress, or NULL */
    const void *open_return_address;
    struct live_awaited *awaited;
    size_t awaited_capacity_bytes;
    void *scratch;
    size_t scratch_bytes;
    uint32_t shape_count;
    bool is_in_use;
    struct shape shapes[1 << SHAPE_TABLE_BITS];
};

extern __thread struct recorder *this_recorder
    __attribute__((tls_model("initial-exec"), visibility("hidden")));
extern _Atomic uint32_t shape_epoch __attribute__((visibility("hidden")));

/* Starts the file and this thread's recorder. False, after a warning, if it cannot be written. */
MUST_USE bool recorders_start(const struct recording_header *header);

/* Flushes every stream and finishes the file. No other thread may be in a call. */
void recorders_finish(void);

/* Returns this thread's recorder with room for a call, or NULL if the call cannot be recorded. */
struct recorder *recorder_prepare(const void *frame);

/* Starts a new block, and with it a new shape table. */
bool recorder_flush(struct recorder *recorder);

#define frame_return_address(frame) (((const void *const *)(frame))[1])

/* Makes every thread define its shapes again, because a scope's handle or a site's address may now
 * be reused. */
static inline void shapes_forget(void)
{
    shape_epoch += 1U << SHAPE_CALL_BITS;
}

HOT_INLINE uint32_t shape_stamp(uint32_t call)
{
    return atomic_load_explicit(&shape_epoch, memory_order_relaxed) | call;
}

HOT_INLINE size_t shape_home(struct shape_key key)
{
    uint64_t mixed = (uintptr_t)key.site + key.scope + key.detail;
    return mixed * 0x9e3779b97f4a7c15ULL >> (64 - SHAPE_TABLE_BITS);
}

HOT_INLINE bool shape_matches(const struct shape *shape, struct shape_key key)
{
    return LIKELY(shape->site == key.site) && LIKELY(shape->scope == key.scope) &&
           LIKELY(shape->detail == key.detail) && LIKELY(shape->stamp == key.stamp);
}

/* Returns the key's shape or, if it has none, the slot to define it in. */
struct shape *recorder_probe_shape(struct recorder *recorder, const struct shape_key *key);

/* Writes the definition, whose place it fills in from the key's site. */
void recorder_define_shape(struct recorder *recorder, struct shape *slot,
                           const struct shape_key *key, struct shape_definition definition);

/* Each makes room for at least so many bytes, or stops the recording and returns false. */
MUST_USE bool recorder_grow_awaited(struct recorder *recorder, size_t size_bytes);
MUST_USE bool recorder_grow_scratch(struct recorder *recorder, size_t size_bytes);
