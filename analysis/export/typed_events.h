/* Those events of an imported .prv that are in none of its calls and series, as values. */
#pragma once

#include "formats/foreign_labels.h"

/* Starts zeroed, and may be started again. Free `log.events.items` after the last use. */
struct typed_events {
    struct foreign_log log; /* its record is the next */
    struct foreign_trace trace;
    const struct foreign_type *types;
    const struct foreign_label *labels;
};

void typed_events_start(struct typed_events *events, const struct timeline *timeline,
                        const struct timeline_row *row, int64_t from_ns);

/* Visits the next record's events as those of SERIES_VALUES, and moves on. A value that has a label
 * is that text. */
void typed_events_take(struct typed_events *events,
                       void (*visit)(const struct event *event, void *data), void *data);
