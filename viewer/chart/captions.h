/* What a picture says about the run as a whole. The caller frees each result: plain text. */
#pragma once

#include "analysis/selection.h"

char *captions_title(const struct timeline *timeline);

/* `4 ranks · 1.25 s` */
char *captions_subtitle(const struct timeline *timeline, const struct selection *selection);

/* Why the picture is not the whole truth: a line that sums it up, then a line for each of the
 * first few problems. NULL if nothing is wrong. Queries can find damage, so ask after them. */
char *captions_warning(const struct timeline *timeline);
