/* Writes a call, with its arguments, into its row. Inlined, since it runs for every call. */
#pragma once

#include "formats/row_writer.h"
#include "merger/placed_call.h"

HOT_INLINE void row_add_transfer(struct row_writer *writer, const struct placed_call *call,
                                 enum role role, const struct recorded_transfer *transfer)
{
    row_writer_add_transfer(writer, (struct transfer){
                                        .call = row_writer_last_call(writer),
                                        .role = role,
                                        .communicator = call->communicator->id,
                                        .peer = world_rank_of(call->communicator, transfer->peer),
                                        .tag = transfer->tag,
                                        .size_bytes = transfer->size_bytes,
                                    });
}

HOT_INLINE void row_add_arguments(struct row_writer *writer, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    unsigned layout = active_layout(recorded);
    if (layout & LAYOUT_SENDS)
        row_add_transfer(writer, call, ROLE_SEND, &recorded->arguments.send);
    if (layout & LAYOUT_RECEIVES)
        row_add_transfer(writer, call, ROLE_RECEIVE, &recorded->arguments.receive);
    if (layout & LAYOUT_COLLECTIVE)
        *VECTOR_ADD(writer->block.collectives) = (struct collective_part){
            .call = row_writer_last_call(writer),
            .communicator = call->communicator->id,
            .ordinal = (int64_t)recorded->ordinal,
            .root = world_rank_of(call->communicator, recorded->arguments.root),
            .operation = recorded->shape.operation,
            .sent_bytes = recorded->arguments.sent_bytes,
            .received_bytes = recorded->arguments.received_bytes,
        };
    if (UNLIKELY(layout & LAYOUT_PROBES)) {
        row_add_transfer(writer, call, ROLE_PROBE, &recorded->arguments.receive);
        if (recorded->result.got == GOT_ALL)
            row_add_transfer(writer, call, ROLE_FOUND, &recorded->result.transfer);
    }
    if (UNLIKELY(layout & LAYOUT_MOVES)) {
        if (recorded->arguments.given.size_bytes || !recorded->arguments.taken.size_bytes)
            row_add_transfer(writer, call, ROLE_GIVE, &recorded->arguments.given);
        if (recorded->arguments.taken.size_bytes)
            row_add_transfer(writer, call, ROLE_TAKE, &recorded->arguments.taken);
    }
    if (UNLIKELY(!layout && call->communicator->id))
        row_add_transfer(writer, call, ROLE_USE, &(struct recorded_transfer){PEER_NONE});
}

/* Returns the call's number in its row. */
HOT_INLINE int64_t row_add_call(struct row_writer *writer, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    row_writer_add_call(writer, recorded->shape.site, recorded->shape.kind, call->begin_ns,
                        call->end_ns);
    if (UNLIKELY(recorded->shape.call_class == CLASS_STARTUP))
        writer->row.work_begin_ns = call->end_ns;
    if (UNLIKELY(recorded->shape.call_class == CLASS_SHUTDOWN))
        writer->row.work_end_ns = call->begin_ns;
    if (UNLIKELY(recorded->ending == ENDING_IN_PROGRESS))
        writer->row.ends_in_call = true;
    if (UNLIKELY(recorded->ending == ENDING_FAILED))
        row_add_transfer(writer, call, ROLE_FAILED, &(struct recorded_transfer){PEER_NONE});
    else
        row_add_arguments(writer, call);
    return (int64_t)writer->row.call_count - 1;
}

HOT_INLINE void row_add_completion(struct row_writer *writer,
                                   const struct recorded_completion *completion,
                                   int64_t opening_call)
{
    *VECTOR_ADD(writer->block.completions) = (struct completion){
        .call = row_writer_last_call(writer),
        .outcome = completion->outcome,
        .thread = (int64_t)(completion->request >> REQUEST_NUMBER_BITS),
        .opening_call = opening_call,
    };
}
