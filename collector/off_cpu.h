/* Samples threads that wait in the kernel. A signal would cut their sleep short, so the watcher
 * asks the kernel where they are, and walks their stacks from outside. */
#pragma once

#include "collector/threads.h"

/* Needs the threads' lock. The thread has used `used_ns` of the `period_ns` since the last look. */
void off_cpu_look(struct thread *thread, uint64_t period_ns, uint64_t used_ns);
