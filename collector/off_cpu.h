/* Samples threads that wait in the kernel. A signal would cut their sleep short, so the watcher
 * asks the kernel where they are, and walks their stacks from outside. */
#pragma once

#include "collector/threads.h"

/* Needs the threads' lock. */
void off_cpu_look(struct thread *thread);
