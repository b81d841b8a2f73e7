/* One recorded run of the user's command. */
#pragma once

#include "formats/error.h"
#include "tools/run/child.h"
#include "tools/run/launcher.h"

struct job {
    struct ending ending;
    char *recording; /* NULL if nothing was recorded, and then a note has said why */
};

/* Absolute. The caller frees it. */
char *job_runs_folder(const struct launch *launch);

/* Uses up `launch`, which the caller still releases. False if the tracer is missing. `out_fd` is 0
 * for our own output. */
MUST_USE bool job_run(struct job *job, struct launch *launch, int out_fd, GError **error);

static inline void job_release(struct job *job)
{
    g_clear_pointer(&job->recording, g_free);
}

/* In no_recording.c. The caller frees it. */
char *explain_no_recording(const struct launch *launch, const char *folder, struct ending ending);
