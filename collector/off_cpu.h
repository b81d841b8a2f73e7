/* Samples threads that wait in the kernel. A signal would cut their sleep short, so the watcher
 * asks the kernel where they are, and walks their stacks from outside. */
#pragma once

#include "collector/threads.h"

enum {
    SYSTEM_CALL_LINE_BYTES = 256,
};

/* `running`, or the number and arguments of its system call, its stack pointer and instruction. */
void off_cpu_read_system_call(const struct thread *thread, char line[SYSTEM_CALL_LINE_BYTES]);

/* Needs the threads' lock. */
void off_cpu_look(struct thread *thread);
