/* What the user may say about the analysis of loops. */
#pragma once

#include "formats/error.h"

struct loop_options {
    char *cpu;      /* NULL for the recorded one, or the host's */
    int core_count; /* for the advice to use threads; 0 for the cores that a rank has */
};

/* clang-format off */
#define LOOP_OPTIONS(chosen)                                                                       \
    {"cpu", 0, 0, G_OPTION_ARG_FILENAME, &(chosen).cpu,                                            \
     "Model loops on this CPU; by default the recorded one, or this machine's", "NAME"},           \
    {"cores", 0, 0, G_OPTION_ARG_INT, &(chosen).core_count,                                        \
     "Give the gain from threading a loop on this many cores", "N"}
/* clang-format on */

MUST_USE bool loop_options_check(const struct loop_options *options, GError **error);
