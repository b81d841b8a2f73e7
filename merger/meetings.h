/* Bounds the clocks by collectives: no member gets data before those who give it have come. */
#pragma once

#include "merger/clock_bounds.h"
#include "merger/outbox.h"
#include "merger/placed_call.h"

struct merge;

/* The calls in which all who take data depend on all who give it. Ends with NULL. */
extern const char *const binding_calls[];

/* For such a call, made outside a pause. */
void meeting_put(struct outbox *outbox, const struct placed_call *call);

/* Links each member's clock with the first member's. */
void meetings_bound_clocks(struct merge *merge);
