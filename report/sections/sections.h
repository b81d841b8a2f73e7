/* Each of these adds the blocks of one part of a report, or none if the run has nothing for it. */
#pragma once

#include "formats/error.h"
#include "report/compose.h"

typedef void SectionMaker(struct report *report, const struct part *part);

struct section {
    const char *name;
    SectionMaker *add;
};

/* NULL, with `error` naming the choices, if there is none of that name. */
const struct section *section_find(const char *name, GError **error);

SectionMaker add_verdict, add_findings, add_efficiency, add_warnings, add_trust, add_timeline,
    add_matrix, add_flame_graph, add_hot_functions, add_hot_loops, add_loop_details, add_roofline,
    add_machine, add_bindings, add_scaling_verdict, add_scaling, add_scaling_losses,
    add_comparison_verdict, add_comparison, add_errors, add_problems;

/* These fail if the user's own script or view does. */
MUST_USE bool add_table(struct report *report, const struct part *part, GError **error);
MUST_USE bool add_view(struct report *report, const struct part *part, GError **error);

/* With the part's caption and its number of rows. */
struct block *section_add_block(struct report *report, const struct part *part,
                                enum block_kind kind, const char *title, const char *text);

/* Whether it has rows. If it could not be made, the report says so. */
bool section_can_show(struct report *report, const char *name, const struct table *table);

/* Copies the named columns, or with NULL the first MOST_COLUMNS. A tree keeps its depth. */
void table_copy_columns(struct table *copy, const struct table *source, const char *const *names);

/* Whether it is one process, whose only calls are its start and its end. */
bool lacks_mpi(const struct timeline *timeline);

/* On and off the CPU, over all chosen threads. */
double sampled_time_ns(struct subject *run);

/* A verdict's. */
void block_add_figure(struct block *block, const char *label, struct value value);

/* Starts a plot's table. */
void block_name_axes(struct block *block, struct column along, struct column up);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
