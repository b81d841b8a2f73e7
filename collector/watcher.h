/* The tracer's one thread. It stores the samples, looks at threads that wait, and notes that the
 * rank is alive: without that, a rank that hangs and is killed would seem to have died when it
 * hung. */
#pragma once

enum {
    WATCH_PERIOD_NS = 20000000,
};

/* If no thread can be made, the recording does without. */
void watcher_start(void);

/* Ends with a last round. */
void watcher_stop(void);

/* Stores every sample while its addresses still mean what they did. Any thread may call this. */
void watcher_store_samples(void);
