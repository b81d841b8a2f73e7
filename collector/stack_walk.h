/* Walks a thread's stack from frame to frame. It never faults and takes no lock of the loader's or
 * of malloc's, so it is safe in a signal handler. */
#pragma once

#include "collector/frame_rules.h"
#include "collector/peek.h"

#include <ucontext.h>

/* Zero where unknown. */
struct stack_bounds {
    uintptr_t low;
    uintptr_t high;
};

/* The registers are 0 where unknown. */
struct stack_walk {
    uintptr_t address; /* one past a byte of the instruction, as a return address is */
    uintptr_t stack;
    uintptr_t frame;
    uintptr_t link;
    struct stack_bounds mapped; /* may be read without asking the kernel */
    struct peek peek;
};

/* Starts at the caller of a function of this thread, given that function's frame pointer and its
 * caller's stack pointer. */
HOT_INLINE void stack_walk_from_call(struct stack_walk *walk, struct stack_bounds own,
                                     const uintptr_t *frame, uintptr_t stack)
{
    walk->address = frame[1];
    walk->stack = stack;
    walk->frame = frame[0];
    walk->link = walk->peek.begin = 0;
    walk->mapped = (struct stack_bounds){stack, stack > own.low && stack < own.high ? own.high : 0};
}

/* Starts where a signal has interrupted this thread. */
void stack_walk_from_signal(struct stack_walk *walk, struct stack_bounds own,
                            const ucontext_t *context);

/* Starts where another thread waits in the kernel, which tells only these two registers. */
void stack_walk_from_wait(struct stack_walk *walk, uintptr_t instruction, uintptr_t stack);

/* For a frame that needs the frame pointer while that is unknown: looks for it on the stack. */
bool stack_walk_guess_step(struct stack_walk *walk);

__attribute__((no_sanitize_address)) static inline bool
stack_walk_read(struct stack_walk *walk, uintptr_t address, uintptr_t *word)
{
    if (UNLIKELY(address < walk->mapped.low || address >= walk->mapped.high || address % 8))
        return peek_bytes(&walk->peek, address, word, sizeof *word);
    *word = *(const uintptr_t *)address;
    return true;
}

HOT_INLINE bool stack_walk_follow(struct stack_walk *walk, const struct frame_rule *rule)
{
    uintptr_t terms[TERM_COUNT] = {0, walk->stack, walk->frame, walk->link};
    unsigned sum = 0;
    for (; sum < rule->load_count; sum++) {
        if (!stack_walk_read(walk, terms[rule->bases[sum]] + (uintptr_t)rule->offsets[sum],
                             &terms[TERM_FIRST_LOAD + sum]))
            return false;
    }
    /* Arm may sign a return address in its top bits. */
    walk->address = terms[rule->return_term] & (UINTPTR_MAX >> 16);
    walk->stack = terms[rule->bases[sum]] + (uintptr_t)rule->offsets[sum];
    walk->frame = terms[rule->frame_term];
    walk->link = 0;
    return walk->address > 1;
}

/* Moves to the caller. False at the outermost frame, or where the way is lost. */
HOT_INLINE bool stack_walk_step(struct stack_walk *walk)
{
    struct frame_rule rule;
    if (UNLIKELY(!frame_rule_recall(walk->address - 1, &rule)) &&
        !frame_rule_learn(walk->address - 1, &rule))
        return false;
    if (UNLIKELY(!walk->frame) && rule.bases[0] == TERM_FRAME)
        return stack_walk_guess_step(walk);
    return stack_walk_follow(walk, &rule);
}
