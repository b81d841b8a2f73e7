/* A user's command line: which launcher it starts, and how that one is told of ranks and settings.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum launcher_kind {
    LAUNCHER_NONE,
    LAUNCHER_OPEN_MPI,
    LAUNCHER_MPICH,
    LAUNCHER_SLURM,
    LAUNCHER_UNKNOWN, /* it is trusted to pass on its environment */
};

struct launch {
    GPtrArray *words;
    GStrv environment;
    GPtrArray *forwarded; /* names of variables */
    enum launcher_kind kind;
    guint launcher; /* its word, which may follow such as `time` */
    guint program;  /* the first word after its options */
};

/* Moves the user's own LD_PRELOAD, LD_LIBRARY_PATH, OMP_NUM_THREADS and TRACE_* from the launcher's
 * options, or from `env`, to the environment, so that they can be read and added to. */
void launch_init(struct launch *launch, char **words, char **environment);
void launch_release(struct launch *launch);

const char *launch_get(const struct launch *launch, const char *name);

/* Every rank will get it. */
void launch_set(struct launch *launch, const char *name, const char *value);

/* 0 if the command does not say. */
unsigned launch_rank_count(const struct launch *launch);

/* Fills in `{ranks}`, or else the launcher's option. False if there is no one place for it. */
bool launch_set_rank_count(struct launch *launch, unsigned count);
void launch_set_thread_count(struct launch *launch, unsigned count);

/* Puts these words, which end with NULL, before the program, or before each of `a : b`. */
void launch_wrap_programs(struct launch *launch, const char *const *words);

/* Adds what forwards the settings, and ends `words` with NULL. A script's own mpirun is told
 * through a file at `tune_path`. */
void launch_finish(struct launch *launch, const char *tune_path);
