/* The runs of an experiment that have ended well, so that the same command can go on from them. */
#pragma once

#include "tools/run/experiment.h"
#include "tools/run/job.h"

struct journal {
    char *path; /* NULL for a single run */
    GKeyFile *runs;
};

/* Another command, folder, setting or build of a program that it names is another experiment. */
void journal_open(struct journal *journal, const struct experiment *experiment, const char *folder);
void journal_release(struct journal *journal);

/* False if that run is still to do. */
bool journal_find(const struct journal *journal, const char *name, struct job *job);
void journal_add(struct journal *journal, const char *name, const struct job *job);
void journal_remove(const struct journal *journal);
