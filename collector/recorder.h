/* One thread's stream of calls, with the table that interns their constant parts. A recorder whose
 * thread has ended goes to the next new thread, so short-lived threads share a few streams. */
#pragma once

#include "collector/stream.h"
#include "formats/checksum.h"

enum {
    SHAPE_TABLE_BITS = 11,
    SHAPE_CALL_BITS = 11,
    SITE_NOTE_BITS = 9,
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
    void *scope_data; /* the caller's */
    union {           /* the caller's, and 0 in a new shape */
        uint64_t last_ordinal;
        struct folded_polls *polls;
    };
};

/* For the caller to remember something about a code address, while `stamp` holds. */
struct site_note {
    const void *address;
    uint32_t stamp;
    uint16_t origin;
    uint16_t frame_words;
};

/* A run of failed polls lasts for as long as nothing else is written. */
struct poll_run {
    const uint8_t *first;
    const uint8_t *end;
    uint32_t countdown; /* to the next poll that is timed */
    uint32_t stride;    /* how many polls that one stands for */
    uint64_t timed_end;
    uint64_t timed_length;
};

struct recorder {
    struct stream stream;
    const void *open_frame; /* the stack frame of the call in progress, or NULL */
    const void *open_return_address;
    struct poll_run polls;
    struct live_awaited *awaited;
    size_t awaited_capacity_bytes;
    void *scratch;
    size_t scratch_bytes;
    uint32_t shape_count;
    bool is_in_use;
    bool is_in_tool; /* the last call went to another tool */
    struct shape shapes[1 << SHAPE_TABLE_BITS];
    struct site_note site_notes[1 << SITE_NOTE_BITS];
};

extern __thread struct recorder *this_recorder
    __attribute__((tls_model("initial-exec"), visibility("hidden")));
extern _Atomic uint32_t shape_epoch __attribute__((visibility("hidden")));

/* Starts the file and this thread's recorder. False, after a warning, if it cannot be written. */
MUST_USE bool recorders_start(const struct recording_header *header);

/* Flushes every stream and finishes the file. No other thread may be in a call. */
void recorders_finish(void);

/* Restores `this_recorder`, which may be cleared to send a thread's next call down its slow path.
 * NULL if nothing can be recorded. */
struct recorder *recorder_of_thread(void);

/* Whether a call with this stack frame comes from inside the call in progress. */
bool recorder_is_inside_call(const struct recorder *recorder, const void *frame);

/* For a call that does not. False if nothing more can be recorded. */
MUST_USE bool recorder_make_room(struct recorder *recorder);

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
    return hash_top_bits(mixed) >> (64 - SHAPE_TABLE_BITS);
}

HOT_INLINE bool shape_matches(const struct shape *shape, struct shape_key key)
{
    return LIKELY(shape->site == key.site) && LIKELY(shape->scope == key.scope) &&
           LIKELY(shape->detail == key.detail) && LIKELY(shape->stamp == key.stamp);
}

/* Returns the key's shape or, if it has none, the slot to define it in. */
struct shape *recorder_probe_shape(struct recorder *recorder, const struct shape_key *key);

void recorder_define_shape(struct recorder *recorder, struct shape *slot,
                           const struct shape_key *key, const struct shape_definition *definition);

/* Each makes room for at least so many bytes, or stops the recording and returns false. */
MUST_USE bool recorder_grow_awaited(struct recorder *recorder, size_t size_bytes);
MUST_USE bool recorder_grow_scratch(struct recorder *recorder, size_t size_bytes);
