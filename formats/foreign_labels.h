/* What a foreign trace's labels say of its events. */
#pragma once

#include "formats/foreign_log.h"
#include "formats/series.h"

int foreign_label_compare(const void *left, const void *right);
int foreign_type_compare(const void *left, const void *right);

/* Both search a list that ascends, and give NULL if it lacks the number. */
const struct foreign_label *foreign_label_find(const struct foreign_label *labels, size_t count,
                                               uint64_t value);
const struct foreign_type *foreign_type_find(const struct foreign_type *types, size_t count,
                                             uint32_t type);

/* Sets the amount and the detail of an event of SERIES_VALUES.  */
void foreign_event_to_value(const struct foreign_event *event, double divisor, struct event *value);
