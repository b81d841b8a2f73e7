/* Performance counters, through a copy of PAPI that the program cannot see or disturb. */
#pragma once

#include "formats/recording_layout.h"

#include <signal.h>
#include <stdbool.h>

/* Ignored by default, so one that comes late can end no process. */
#define OVERFLOW_SIGNAL SIGURG

/* A zeroed one is stopped. Only the thread that started it may use it. */
struct counter_set {
    bool is_running;
    bool overflows;
    volatile bool is_being_read;
    int event_set;
    int descriptor_count;
    int8_t places[MAX_COUNTERS]; /* of each counter in the event set, or -1 */
};

/* Around the start of MPI and of the recording. The kernel takes 30 ms over a machine's first
 * counter, and this hides them. */
void counters_warm_up(void);
void counters_cool_down(void);

/* Loads PAPI and defines the counters that the settings ask for and this machine has. With a
 * handler, each thread's set also raises OVERFLOW_SIGNAL after every `interval_ns` in user mode. */
void counters_start(void (*handler)(int, siginfo_t *, void *), uint64_t interval_ns);
uint32_t counters_count(void);

/* Counts this thread, as far as descriptors and time can be spared. */
void counter_set_start(struct counter_set *set);

/* Counts what belongs to no thread, such as a package's energy. NULL after the last. */
struct counter_set *counters_of_node(unsigned index);

void counter_set_stop(struct counter_set *set);

/* Adds to `values` what the set has counted since it started. Safe in a signal handler. */
bool counter_set_read(struct counter_set *set, int64_t values[MAX_COUNTERS]);

/* Leaves OVERFLOW_SIGNAL to the program. The counters run on without it. */
void counters_end_overflows(void);
