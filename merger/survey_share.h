/* What a merger has found in its ranks' definitions, and how all mergers come to number it alike.
 */
#pragma once

#include "merger/merge.h"

struct findings {
    GHashTable *kinds; /* names, to a class and a call's id */
    GHashTable *texts; /* a set */
};

void findings_init(struct findings *findings);
void findings_release(struct findings *findings);
void findings_add_call(struct findings *findings, const char *name, uint32_t id,
                       enum call_class call_class);
void findings_add_text(struct findings *findings, const char *text);

/* Afterwards every merger has all ranks' clocks, row counts, communicators, kinds and texts. */
void survey_share(struct merge *merge, struct findings *findings);
