/* The running process that writes a rank's file, and no other. */
#pragma once

#include "merger/folder.h"

#include <sys/types.h>

struct rank_process {
    pid_t id;
    uint64_t inode; /* of the rank's file */
    char *ending;   /* of that file's path */
    bool is_far;    /* after a failure: the rank has another host */
};

/* Fails, saying why, unless the rank runs here. `process` starts zeroed, and needs releasing. */
MUST_USE bool rank_process_find(struct rank_process *process, const struct recording_folder *folder,
                                uint32_t rank, GError **error);
void rank_process_release(struct rank_process *process);

/* A stopped thread. It runs on if we die, and keeps any signal that was on its way. */
struct held_thread {
    pid_t id; /* 0 if it is not held */
    int signal;
};

/* Fails, with advice, if that is not permitted. A
 * thread that is no longer the rank's, or does not stop, is no failure, but is not held. */
MUST_USE bool thread_hold(struct held_thread *held, const struct rank_process *process,
                          pid_t thread, GError **error);
void thread_release(struct held_thread *held);
