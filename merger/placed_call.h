/* A recorded call with its times in the run, on its way to its row and to matching. */
#pragma once

#include "formats/call_reader.h"
#include "formats/checksum.h"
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

/* Stands for one direction of one communicator, peer and tag, within a rank. */
static inline uint64_t channel_hash(bool is_send, const struct communicator_view *communicator,
                                    const struct recorded_transfer *transfer)
{
    uint64_t channel[] = {is_send, communicator->id, (uint64_t)transfer->peer,
                          (uint64_t)transfer->tag};
    return hash_bytes(channel, sizeof channel, 0);
}
