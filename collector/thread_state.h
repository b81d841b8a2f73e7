/* What the kernel tells of a thread of this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    NO_SYSTEM_CALL = -1,
    SYSTEM_CALL_ARGUMENTS = 6,
};

/* Where a thread waits in the kernel. */
struct kernel_wait {
    bool is_running;
    long call; /* none in a page fault, while it runs, or if the kernel does not tell */
    uint64_t arguments[SYSTEM_CALL_ARGUMENTS];
    uintptr_t stack; /* these two are 0 where unknown */
    uintptr_t instruction;
};

struct kernel_wait thread_state_wait(pid_t thread);

/* A number from its `status` file, or 0. */
uint64_t thread_state_number(pid_t thread, const char *field, int base);

/* Whether it has the signal blocked, or hides its mask just now. */
bool thread_state_may_block(pid_t thread, int signal, bool mostly_sleeps);
