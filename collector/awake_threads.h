/* Keeps the fact of which threads could still act. Without it, a thread that joins another cannot
 * be told from one that computes, and no hang of a threaded rank could be called a deadlock. */
#pragma once

/* For each of the watcher's rounds. Needs the threads' lock. */
void awake_threads_note(void);
