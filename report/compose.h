/* Makes the document that a layout describes. */
#pragma once

#include "report/document.h"
#include "report/layout.h"
#include "report/subject.h"

struct report {
    const struct report_layout *layout;
    char **source_roots; /* these two may be NULL */
    char **notes;
    struct subject run;

    struct subject before; /* its name is NULL unless two runs are compared */
    struct table scaling;  /* these three are empty unless it is a study */
    struct table losses;
    GPtrArray *incomplete_runs;

    struct document document;
};

/* Takes what the layout needs of the earlier run. Call it before the next. */
MUST_USE bool report_take_before(struct report *report, const struct timeline *timeline,
                                 const struct selection *selection, GError **error);
MUST_USE bool report_compose(struct report *report, const struct timeline *timeline,
                             const struct selection *selection, GError **error);
void report_release(struct report *report);
