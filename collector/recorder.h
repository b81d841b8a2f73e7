/* One thread's stream of calls, with the table that interns their constant parts. A recorder whose
 * thread has ended goes to the next new thread, so short-lived threads share a few streams. */
#pragma once

#include "collector/stack_walk.h"
#include "collector/stream.h"
#include "formats/checksum.h"

enum {
    SHAPE_TABLE_BITS = 11,
    SHAPE_CALL_BITS = 11,
    SITE_NOTE_BITS = 9,
    LABEL_NOTES = 64,
    /* Past a stream's limit, so that only a wait for thousands of requests spans two blocks. */
    LONG_CALL_BYTES = 8 << 10,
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

/* What is known of a code address, while the modules' epoch holds. */
struct site_note {
    uintptr_t address;
    uint32_t epoch;
    uint32_t origin; /* the caller's, and 0 in a new note */
    const struct module *module;
};

struct label_note {
    uint64_t hash;
    uint32_t label;
};

/* A run of failed polls lasts for as long as nothing else is written. */
struct poll_run {
    const uint8_t *first;
    const uint8_t *end;
    struct shape *repeatable; /* of its last poll, if the next may go untimed */
    uint32_t countdown;       /* to the next poll that is timed */
    uint32_t stride;          /* how many polls that one stands for */
    uint64_t timed_end;
    uint64_t timed_length;
};

struct recorder {
    struct stream stream;
    const void *open_frame; /* the stack frame of the call in progress, or NULL */
    const void *open_return_address;
    uint32_t open_call;
    struct poll_run polls;
    struct live_awaited *awaited;
    size_t awaited_capacity_bytes;
    void *scratch;
    size_t scratch_bytes;
    uint32_t shape_count;
    uint16_t id;
    bool is_in_use;
    bool is_started; /* its thread has written to it */
    bool is_in_tool; /* the last call went to another tool */
    bool is_waiting; /* a wait for OpenMP has been entered and not left */
    atomic_bool is_held;
    uint64_t last_team; /* in this block */
    uint64_t binding_hash;
    struct stack_bounds stack;
    struct shape shapes[1 << SHAPE_TABLE_BITS];
    struct site_note site_notes[1 << SITE_NOTE_BITS];
    struct label_note label_notes[LABEL_NOTES];
};

/* For the common case of a call. NULL sends the thread's next call down its slow path. */
extern THREAD_LOCAL struct recorder *this_recorder __attribute__((visibility("hidden")));
extern _Atomic uint32_t shape_epoch __attribute__((visibility("hidden")));

/* Called when a recorder's thread or the recording ends, to close what the tracer has open in it.
 */
extern void (*recorder_on_end)(struct recorder *recorder, uint64_t time);

void recorders_start(uint64_t start_time);

/* These four need the threads' lock. The first gives NULL once every stream is taken. */
struct recorder *recorder_take(void);
MUST_USE bool recorder_start(struct recorder *recorder, struct stack_bounds stack);
void recorder_give_back(struct recorder *recorder);
void recorders_finish(struct recorder *own);

/* For an event that is not an MPI call, and so may come while another thread finishes MPI. False if
 * it is not to be recorded; that includes one from inside a call. */
MUST_USE bool recorder_hold(struct recorder *recorder, const void *frame);

static inline void recorder_let_go(struct recorder *recorder)
{
    atomic_store_explicit(&recorder->is_held, false, memory_order_release);
}

/* Whether a call with this stack frame comes from inside the call in progress. */
bool recorder_is_inside_call(const struct recorder *recorder, const void *frame);

/* For an event that does not, at a time that has passed or else now. It follows the pauses up to
 * there. False if nothing more can be recorded. */
bool recorder_make_room_at(struct recorder *recorder, uint64_t time);

MUST_USE static inline bool recorder_make_room(struct recorder *recorder)
{
    return recorder_make_room_at(recorder, UINT64_MAX);
}

/* Ends the wait for OpenMP, if there is one. */
void recorder_end_wait(struct recorder *recorder, uint64_t time);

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

void recorder_make_note(struct site_note *note, uintptr_t address);

HOT_INLINE struct site_note *recorder_note(struct recorder *recorder, uintptr_t address)
{
    struct site_note *note = &recorder->site_notes[hash_top_bits(address) >> (64 - SITE_NOTE_BITS)];
    if (UNLIKELY(note->address != address ||
                 note->epoch != atomic_load_explicit(&modules_epoch, memory_order_relaxed)))
        recorder_make_note(note, address);
    return note;
}

static inline struct code_place recorder_place(struct recorder *recorder, uintptr_t address)
{
    return module_place(recorder_note(recorder, address)->module, address);
}

/* Each makes room for at least so many bytes, or stops the recording and returns false. */
MUST_USE bool recorder_grow_awaited(struct recorder *recorder, size_t size_bytes);
MUST_USE bool recorder_grow_scratch(struct recorder *recorder, size_t size_bytes);
