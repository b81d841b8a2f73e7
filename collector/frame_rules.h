/* How to step from a code address to its caller.
 *
 * libunwind's own walks take the loader's lock and trust every address, so they cannot run in a
 * signal handler. It is only asked, once for each address, to step over made-up registers. What it
 * reads on the way is the rule, which then takes a few nanoseconds to follow. All of this is safe
 * in a signal handler. */
#pragma once

#include "collector/modules.h"
#include "formats/checksum.h"
#include "formats/compiler.h"

enum {
    MAX_RULE_LOADS = 3,
    RULE_CACHE_BITS = 13,
};

enum term {
    TERM_UNKNOWN,
    TERM_STACK,
    TERM_FRAME,
    TERM_LINK, /* Arm's register for the return address */
    TERM_FIRST_LOAD,
    TERM_COUNT = TERM_FIRST_LOAD + MAX_RULE_LOADS,
};

/* Each load reads a term plus an offset, and gives the next term. The sum after the last load is
 * the caller's stack pointer. */
struct frame_rule {
    int32_t offsets[MAX_RULE_LOADS + 1];
    uint8_t bases[MAX_RULE_LOADS + 1];
    uint8_t load_count;
    uint8_t return_term; /* unknown in a thread's outermost frame */
    uint8_t frame_term;
};

struct cached_rule {
    _Atomic uint64_t key;
    struct frame_rule rule;
};

extern struct cached_rule rule_cache[1 << RULE_CACHE_BITS] __attribute__((visibility("hidden")));

/* For code that keeps a frame pointer. */
extern const struct frame_rule plain_frame_rule;

/* Without it, code that has no unwinding table is taken to keep a frame pointer. */
void frame_rules_start(void);

/* The libunwind that is asked, which the program may use too. */
const struct module *frame_rules_unwinder(void);

/* False if this thread is already learning one. `address` lies inside an instruction. */
bool frame_rule_learn(uintptr_t address, struct frame_rule *rule);

/* The start of the function around `address`, or 0. */
uintptr_t frame_rule_function(uintptr_t address);

HOT_INLINE uint64_t frame_rule_key(uintptr_t address)
{
    return address ^ (uint64_t)atomic_load_explicit(&modules_epoch, memory_order_relaxed) << 48;
}

HOT_INLINE struct cached_rule *frame_rule_slot(uintptr_t address)
{
    return &rule_cache[hash_top_bits(address) >> (64 - RULE_CACHE_BITS)];
}

HOT_INLINE bool frame_rule_recall(uintptr_t address, struct frame_rule *rule)
{
    struct cached_rule *slot = frame_rule_slot(address);
    uint64_t key = frame_rule_key(address);
    if (atomic_load_explicit(&slot->key, memory_order_acquire) != key)
        return false;
    *rule = slot->rule;
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&slot->key, memory_order_relaxed) == key;
}
