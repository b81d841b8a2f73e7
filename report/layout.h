/* A report's description: which parts it has, and in what order. See docs/report.md. */
#pragma once

#include "analysis/registry.h"
#include "analysis/views/answer.h"

enum part_kind {
    PART_HEADING,
    PART_TEXT,
    PART_SECTION,
    PART_TABLE,
    PART_COMPARISON,
    PART_VIEW,
};

struct part {
    enum part_kind kind;
    char *value; /* as it was written */
    const struct section *section;
    const struct analysis *analysis; /* of a table or a comparison */
    struct view *view;
    const struct view_table *view_table;

    /* What the lines after it say. Each may be NULL or 0. */
    char *caption;
    size_t most_rows;
    GStrv columns;
    char *order;
    char *bars;
};

struct report_layout {
    char *title;
    VECTOR(struct part) parts;
};

/* `name` is a built-in report's, or a path. This also runs its scripts and reads its views, so that
 * any mistake shows before the work begins. `layout` starts zeroed, and needs releasing. */
MUST_USE bool report_layout_read(struct report_layout *layout, const char *name, GError **error);

/* Unless a section's name starts with `stem`, these go first. They end with NULL. */
void report_layout_require(struct report_layout *layout, const char *stem,
                           const char *const *sections);

/* Appends the tables of all scripts and plug-ins, under a heading. */
void report_layout_add_own_tables(struct report_layout *layout);
void report_layout_release(struct report_layout *layout);

/* A file of report/data/, or NULL. It lasts for good. */
const char *report_data(const char *name, const char *ending);

#define BUILT_IN_LAYOUTS "full, screen, check"
#define LAYOUT_ENDING ".report"
