/* The colour of each name. A call's is the same in every view, every trace and both themes. Any
 * other name gets its family's next colour when it is first shown, and keeps it. */
#pragma once

#include "analysis/picture/layer.h"
#include "viewer/chart/theme.h"

/* For a name of which only the run's kinds can tell. */
#define FAMILY_ANY FAMILY_FUNCTION

struct palette *palette_shared(void);

/* From an outline, so that a call has its colour also as a function or as a value of a view. */
void palette_learn_calls(struct palette *palette, const struct table *kinds);

/* So that the heaviest get the most distinct colours. */
void palette_learn_legend(struct palette *palette, const struct table *legend);
bool palette_knows_call(const struct palette *palette, const char *name);
uint32_t palette_colour(struct palette *palette, const struct theme *theme, const char *name,
                        int64_t family);

/* The legend's rows as uint32_t, the heaviest first. */
GArray *legend_order(const struct table *legend);
