/* Facts about the machine and the process. */
#pragma once

#include "collector/recorder.h"

#include <sys/types.h>

/* The command line, the harmless settings and, for one rank of each host, hwloc's topology. */
void machine_describe(void);

/* Both note only what has changed, and need the threads' lock. */
void machine_note_binding(struct recorder *recorder, pid_t thread);
void machine_note_memory(void);
