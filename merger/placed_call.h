/* A recorded call with its times in the run, on its way to its row and to matching. */
#pragma once

#include "formats/call_reader.h"
#include "merger/communicators.h"

struct placed_call {
    const struct recorded_call *recorded;
    const struct communicator_view *communicator;
    uint32_t thread;
    int64_t begin_ns;
    int64_t end_ns;
};

/* What the call itself does: a persistent request sends and receives only when it is started. */
HOT_INLINE unsigned active_layout(const struct recorded_call *call)
{
    unsigned layout = call->shape.layout;
    return UNLIKELY(layout & LAYOUT_PERSISTENT) ? layout & LAYOUT_COLLECTIVE : layout;
}
