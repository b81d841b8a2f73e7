/* A window's filter, fitted to a trace: which events and messages pass. */
#pragma once

#include "analysis/views/objects.h"

/* It must not move. */
struct filter {
    struct view_filter rules; /* with the trace's numbers for its labels */
    const struct view_window *window;
    const struct objects *objects;
    struct paraver_filter records; /* what its thread function needs from the reader */
    bool tests_events;             /* the reader gives more than pass */
    _Atomic bool has_met_record;
    GArray *numbers[2];
    GArray *types;
};

void filter_init(struct filter *filter, const struct view_window *window,
                 const struct objects *objects, unsigned streams);
void filter_release(struct filter *filter);

bool filter_passes_type(const struct filter *filter, uint32_t type);
bool filter_passes_event(const struct filter *filter, uint32_t type, double value);
bool filter_passes_message(const struct filter *filter, const struct foreign_message *message);

/* In the window's units. It may be 0 or less. */
double filter_flight_time(const struct filter *filter, const struct foreign_message *message);
