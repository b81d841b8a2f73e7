/* What the user asks trace-run for, by flags or in a file. */
#pragma once

#include "formats/error.h"

enum level {
    LEVEL_PROFILE = 1,
    LEVEL_TRIPS,
    LEVEL_SCALING,
};

struct experiment {
    GStrv command;
    GStrv environment;   /* the inherited one, with the settings */
    GArray *rank_counts; /* these two hold unsigned, in rising order, and may be empty */
    GArray *thread_counts;
    unsigned repeats;
    unsigned level; /* 0 until it is chosen */
    GPtrArray *reports;
    char *layout;
    const char *check; /* what --check names, or NULL */
};

/* One for each key. They end with an empty one, and last for good. */
const GOptionEntry *experiment_options(void);

/* The flags win over the file, which may be NULL, and so does `command` if it has any word. */
MUST_USE bool experiment_read(struct experiment *experiment, const char *path, char **command,
                              GError **error);
void experiment_release(struct experiment *experiment);
