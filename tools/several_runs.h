/* What trace-stats does with more than one run: a comparison, or a scaling table. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/writers.h"

struct several_runs {
    /* As the user typed them. Any may be NULL. */
    char **more_inputs;
    char *compared;
    char *threshold;
    char *scaling;

    const struct selection_text *narrowing;
    /* Gives the table of one run to a writer, as if that run alone had been named. */
    bool (*answer)(const char *input, const struct table_writer *writer, const char *output_path,
                   GError **error);
    bool has_regressed;
};

/* clang-format off */
#define SCALING_OPTION(runs)                                                                       \
    {"scaling", 0, 0, G_OPTION_ARG_FILENAME, &(runs).scaling,                                      \
     "Whether several runs scale strong or weak; by default as found", "TYPE"}
/* clang-format on */

static inline bool several_runs_are_asked(const struct several_runs *runs)
{
    return runs->more_inputs || runs->compared || runs->threshold || runs->scaling;
}

/* `table_name` is NULL if the user chose no table in any way. */
MUST_USE bool several_runs_answer(struct several_runs *runs, const char *input,
                                  const char *table_name, const struct table_writer *writer,
                                  const char *output_path, GError **error);

/* The tables `scaling` and `scaling_losses` of `input` and the further ones. `incomplete` gets the
 * names of such runs. It and `losses` may be NULL. */
MUST_USE bool several_runs_scale(const struct several_runs *runs, const char *input,
                                 struct table *scaling, struct table *losses, GPtrArray *incomplete,
                                 GError **error);
