/* What trace-source says on standard error about how far its table can be trusted. */
#pragma once

#include "analysis/structure/rows.h"

/* Of its times, and of its shares of peak. `timeline` may be NULL. */
void source_note_trust(const struct table *table, const struct timeline *timeline,
                       const struct source_options *options);

/* Says nothing if the table lists them. Returns whether any is an error. */
bool source_note_faults(const struct code *code, bool are_listed);
