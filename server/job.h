/* The answering of one question. */
#pragma once

#include "analysis/table/packing.h"
#include "merger/progress.h"
#include "server/question.h"
#include "server/wire.h"

/* What the first question opens, and all workers inherit. */
struct opened_run {
    struct timeline *timeline;
    bool is_far; /* the viewer is on another machine, so answers are packed and kept small */
};

struct job {
    struct opened_run *run;
    const struct timeline *timeline;
    struct question question;
    GVariantDict *answer;
    struct merge_observer observer; /* its notes join the answer */
    const atomic_bool *cancel;

    int fd;
    struct frame_head head;
    GString *notes;
    int64_t next_progress_us;
};

/* Writes any early frames to `fd`, and then the answer or the failure. */
void job_run(struct opened_run *run, const struct frame *question, int fd,
             const atomic_bool *cancel);

/* Sends the answer so far, and empties it. */
void job_send_part(struct job *job);

/* In between, a newer question waits instead of ending the worker. */
void job_shield(struct job *job, bool is_shielded);

/* The asked ranks and time. Its rows are borrowed. */
MUST_USE bool job_selection(struct job *job, struct selection *selection, GError **error);

/* The asked time, within the run. Without one, the whole run. */
struct span job_span(const struct job *job);

/* The folders to look for source files under. The caller frees them. */
GStrv job_roots(const struct job *job);

typedef bool answerer(struct job *job, GError **error);
answerer answer_open, answer_script, answer_scene, answer_event, answer_wait, answer_step,
    answer_search, answer_moment, answer_table, answer_export, answer_matrix, answer_histogram,
    answer_view, answer_source, answer_loop, answer_prediction, answer_problems;
