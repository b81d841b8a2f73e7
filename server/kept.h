/* What a worker keeps from one question to the next. Each lasts until a question needs another. */
#pragma once

#include "server/job.h"

/* Each returns NULL after a failure. */
const struct selection *kept_ranks(struct job *job, GError **error);
struct arrangement *kept_arrangement(struct job *job, GError **error);
const struct wait_log *kept_waits(struct job *job, GError **error);

bool has_kept_waits(const struct job *job);

/* Of the whole run. NULL if there are none, with a note if they cannot be analysed. */
const struct loop_profile *kept_loops(struct job *job);
bool has_kept_loops(void);

/* The strokes of the question's look, if that is not by call or by state. */
MUST_USE bool kept_colouring(struct job *job, struct stroke_source *source, GError **error);

/* Those of its highlighted cells. */
MUST_USE bool kept_highlight(struct job *job, struct stroke_source *source, GError **error);

MUST_USE struct view *view_of_file(struct view_file file, GError **error);
