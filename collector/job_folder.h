/* The folder that a job's ranks share, which they agree on without a message. */
#pragma once

#include "formats/recording_layout.h"

#include <limits.h>
#include <stdbool.h>

/* Set for a spawned world: a hexadecimal key, a colon, and the job's folder or just its name. */
#define PARENT_VARIABLE "RANKTAPE_PARENT"

struct job_folder {
    char path[PATH_MAX];     /* absolute, so that the program may change directory */
    char job_path[PATH_MAX]; /* the same, unless the world was spawned */
    uint32_t rank;
};

/* Creates this rank's file, which never existed before, and gives its path. Returns its
 * descriptor, or -1 with `errno` set. `folder` is filled either way. */
int job_folder_create_file(struct job_folder *folder, const struct recording_header *header,
                           char file_path[PATH_MAX]);

/* True for one of the ranks that ask, so that a job warns once. */
bool job_folder_claim_warning(const struct job_folder *folder);
