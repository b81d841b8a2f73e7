/* Passes a call's sends, receives and arrivals on to matching. Inlined, since it runs for every
 * call. */
#pragma once

#include "merger/placed_call.h"
#include "merger/receive_queue.h"

#define NOT_A_RECEIVE (-1)

enum {
    BUSY_CHANNELS = 1024,
};

struct busy_channel {
    uint64_t key;
    int64_t until_ns;
};

struct rank_ends {
    struct busy_channel *busy; /* NULL unless the rank has several threads */
    struct receive_queue receives;
    struct outbox sends;
    struct outbox arrivals;
    bool skips_arrivals;
    struct timeline_trust trust;
};

/* Partitioned requests pair up in the order in which they were made, and only with each other. */
HOT_INLINE struct recorded_transfer to_match(const struct recorded_call *call,
                                             struct recorded_transfer transfer)
{
    if (UNLIKELY(call->shape.layout & LAYOUT_PARTITIONED))
        transfer.tag = (int32_t)partitioned_tag((uint32_t)transfer.tag, call->ordinal);
    return transfer;
}

/* MPI does not say which of two threads came first while both were in a call on one channel. */
static inline void ends_count_race(struct rank_ends *ends, const struct placed_call *call,
                                   bool is_send, const struct recorded_transfer *transfer)
{
    if (call->thread == PAUSED_THREAD)
        return;
    uint64_t key = channel_hash(is_send, call->communicator, transfer);
    struct busy_channel *busy = &ends->busy[key % BUSY_CHANNELS];
    ends->trust.ambiguous_messages += busy->key == key && busy->until_ns > call->begin_ns;
    *busy = (struct busy_channel){key, busy->key == key ? MAX(busy->until_ns, call->end_ns)
                                                        : call->end_ns};
}

HOT_INLINE void ends_add_send(struct rank_ends *ends, const struct placed_call *call)
{
    const struct recorded_transfer send = to_match(call->recorded, call->recorded->arguments.send);
    if (UNLIKELY(ends->busy))
        ends_count_race(ends, call, true, &send);
    int32_t receiver = world_rank_of(call->communicator, send.peer);
    if (LIKELY(receiver >= 0))
        send_end_put(&ends->sends, (uint32_t)receiver,
                     (struct send_end){call->thread, call->communicator->id, (uint32_t)send.tag,
                                       send.size_bytes, call->begin_ns});
    else
        ends->trust.unmatched_messages += receiver != PEER_NONE;
}

HOT_INLINE void ends_add_arrival(struct rank_ends *ends, const struct placed_call *call)
{
    const struct communicator_view *communicator = call->communicator;
    if (communicator->size > 1)
        arrival_put(&ends->arrivals, communicator->id, call->recorded->ordinal,
                    call->recorded->shape.kind, call->thread, call->begin_ns);
    else if (communicator->size == 1)
        ends->trust.matched_collectives += call->thread != PAUSED_THREAD;
    else
        ends->trust.unmatched_collectives++;
}

/* Returns the number of the receive that it posts, or NOT_A_RECEIVE. */
HOT_INLINE int64_t ends_add_call(struct rank_ends *ends, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    unsigned layout = recorded->ending == ENDING_FAILED ? 0 : active_layout(recorded);
    if (layout & LAYOUT_SENDS)
        ends_add_send(ends, call);
    if (layout & LAYOUT_COLLECTIVE && LIKELY(!ends->skips_arrivals))
        ends_add_arrival(ends, call);
    bool claims = layout & LAYOUT_PROBES && recorded->ending == ENDING_OPENED_REQUEST;
    if (!(layout & LAYOUT_RECEIVES || claims) || recorded->arguments.receive.peer == PEER_NONE)
        return NOT_A_RECEIVE;

    struct recorded_transfer posted =
        to_match(recorded, claims ? recorded->result.transfer : recorded->arguments.receive);
    if (UNLIKELY(ends->busy))
        ends_count_race(ends, call, false, &posted);
    uint64_t number = receive_queue_post(&ends->receives, call->communicator, &posted, call->thread,
                                         call->begin_ns);
    if (recorded->ending == ENDING_RETURNED)
        receive_queue_complete(&ends->receives, number, OUTCOME_COMPLETED, &recorded->result,
                               call->thread, call->end_ns);
    return (int64_t)number;
}

HOT_INLINE void ends_add_completion(struct rank_ends *ends, const struct placed_call *call,
                                    const struct recorded_completion *completion, int64_t receive)
{
    if (receive != NOT_A_RECEIVE && LIKELY(completion->outcome != OUTCOME_AWAITED))
        receive_queue_complete(&ends->receives, (uint64_t)receive, completion->outcome,
                               &completion->result, call->thread, call->end_ns);
}

static inline struct rank_ends ends_into(struct shuffle *messages, struct shuffle *arrivals)
{
    return (struct rank_ends){
        .receives.in_order.shuffle = messages,
        .receives.late_outbox.shuffle = messages,
        .sends.shuffle = messages,
        .arrivals.shuffle = arrivals,
    };
}

static inline void ends_start(struct rank_ends *ends, uint32_t rank)
{
    ends->sends.source = ends->arrivals.source = rank;
    receive_queue_start(&ends->receives, rank);
}

static inline void ends_finish(struct rank_ends *ends)
{
    receive_queue_finish(&ends->receives);
    outbox_flush(&ends->sends);
    outbox_flush(&ends->arrivals);
    ends->trust.unmatched_messages += ends->receives.unmatched_count;
    ends->trust.ambiguous_messages += ends->receives.ambiguous_count;
    g_clear_pointer(&ends->busy, g_free);
}

static inline void ends_release(struct rank_ends *ends)
{
    receive_queue_release(&ends->receives);
    outbox_release(&ends->sends);
    outbox_release(&ends->arrivals);
}
