#include "collector/stack_walk.h"

#include <string.h>

enum {
    MAX_GUESSED_FRAME_BYTES = 64 << 10,
    MAX_CHECKED_FRAMES = 256,
};

void stack_walk_from_signal(struct stack_walk *walk, struct stack_bounds own,
                            const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
#if defined(__x86_64__)
    walk->address = (uintptr_t)saved->gregs[REG_RIP] + 1;
    walk->stack = (uintptr_t)saved->gregs[REG_RSP];
    walk->frame = (uintptr_t)saved->gregs[REG_RBP];
    walk->link = 0;
#else
    walk->address = saved->pc + 1;
    walk->stack = saved->sp;
    walk->frame = saved->regs[29];
    walk->link = saved->regs[30];
#endif
    walk->peek.begin = 0;
    /* A coroutine's stack has unknown bounds. */
    bool is_own = walk->stack > own.low && walk->stack < own.high;
    walk->mapped = (struct stack_bounds){walk->stack, is_own ? own.high : 0};
}

void stack_walk_from_wait(struct stack_walk *walk, uintptr_t instruction, uintptr_t stack)
{
    *walk = (struct stack_walk){instruction, stack};
}

#if defined(__x86_64__)
/* Where a stub of the procedure linkage table leads, or else `address` itself. */
static uintptr_t past_stub(struct peek *peek, uintptr_t address)
{
    uint8_t code[12] = {0};
    peek_bytes(peek, address, code, sizeof code);
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    at += code[at] == 0xf2;                                       /* bnd */
    int32_t distance;
    memcpy(&distance, code + at + 2, sizeof distance);
    if (code[at] == 0xff && code[at + 1] == 0x25) /* jmp *distance(%rip) */
        peek_bytes(peek, address + at + 6 + (uintptr_t)distance, &address, sizeof address);
    return address;
}
#endif

/* Old return addresses lie about on a stack, but most of them follow a call to something else. */
static bool may_have_called(uintptr_t return_address, uintptr_t function)
{
#if defined(__x86_64__)
    struct peek peek = {0};
    uint8_t code[7];
    int32_t distance;
    if (!peek_bytes(&peek, return_address - sizeof code, code, sizeof code))
        return false;
    memcpy(&distance, code + 3, sizeof distance);
    uintptr_t target = return_address + (uintptr_t)distance;
    if (code[2] == 0xe8 && modules_find(target))
        return target == function || past_stub(&peek, target) == function;
    return memchr(code, 0xff, sizeof code - 1) != NULL; /* an indirect call */
#else
    (void)return_address, (void)function;
    return true;
#endif
}

static bool reaches_outermost_frame(struct stack_walk walk)
{
    for (int depth = 0; depth < MAX_CHECKED_FRAMES; depth++) {
        struct frame_rule rule;
        if (!modules_find(walk.address) || (!frame_rule_recall(walk.address - 1, &rule) &&
                                            !frame_rule_learn(walk.address - 1, &rule)))
            return false;
        if (!rule.return_term)
            return true;
        if (!stack_walk_follow(&walk, &rule))
            return false;
    }
    return true;
}

bool stack_walk_guess_step(struct stack_walk *walk)
{
    /* Only another thread's walk has the time for this. */
    if (walk->mapped.low || !modules_find(walk->address))
        return false;
    uintptr_t function = frame_rule_function(walk->address - 1), low = walk->stack;
    for (uintptr_t frame = low; frame < low + MAX_GUESSED_FRAME_BYTES; frame += sizeof frame) {
        walk->frame = frame;
        uintptr_t word;
        if (!stack_walk_read(walk, frame + sizeof frame, &word))
            return false;
        if (modules_find(word) && may_have_called(word, function) &&
            stack_walk_follow(walk, &plain_frame_rule) && reaches_outermost_frame(*walk))
            return true;
    }
    return false;
}
