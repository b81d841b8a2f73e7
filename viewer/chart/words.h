/* A run in a few words. The caller frees them. */
#pragma once

#include "analysis/words.h"

/* `4 ranks · 1.25 s` */
char *words_of_outline(GVariant *outline, const char *ranks);
