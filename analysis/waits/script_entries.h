/* Finds a call's deeds and needs. Inlined into scripts.c, since it runs for every call. */
#pragma once

#include "analysis/waits/script_writer.h"

static void take_gates(struct writer *writer, const struct call *call, uint32_t traits,
                       const struct transfer *transfer)
{
    int64_t lock = GATE_OF_FIRST_LOCK + MAX(transfer->peer, 0);
    if (traits & (TRAIT_UNLOCKS | TRAIT_POSTS | TRAIT_COMPLETES))
        open_gate(writer, call, transfer->communicator,
                  traits & TRAIT_UNLOCKS ? lock
                  : traits & TRAIT_POSTS ? GATE_OF_POSTS
                                         : GATE_OF_COMPLETES);
    if (traits & (TRAIT_LOCKS | TRAIT_AWAITS_POST | TRAIT_AWAITS_COMPLETE))
        PUT(&writer->needs, NEED_GATE, transfer->communicator,
            traits & TRAIT_LOCKS         ? lock
            : traits & TRAIT_AWAITS_POST ? GATE_OF_POSTS
                                         : GATE_OF_COMPLETES);
}

static void take_probe(struct writer *writer, const struct call *call, const struct transfer *found)
{
    const struct message *message = receives_find_next(&writer->receives, found->peer, found->tag);
    if (message && message->sent_ns <= call->end_ns)
        PUT(&writer->needs, NEED_PROBE, message->sender_row, call->end_ns - message->sent_ns);
}

/* Returns whether the call sends. */
HOT_INLINE bool take_transfers(struct writer *writer, const struct call *call, int64_t index,
                               int64_t number, uint32_t traits)
{
    const struct call_block *block = &writer->block;
    int64_t send_count = 0, request_count = 0;
    for (; writer->next_transfer < block->transfers.count &&
           block->transfers.items[writer->next_transfer].call <= index;
         writer->next_transfer++) {
        const struct transfer *transfer = &block->transfers.items[writer->next_transfer];
        if (UNLIKELY(transfer->call < index))
            continue;
        send_count += transfer->role == ROLE_SEND &&
                      (uint64_t)transfer->peer < writer->scripts->timeline->rank_count &&
                      !writer->scripts->is_absent[transfer->peer];
        if (UNLIKELY(transfer->role == ROLE_FOUND))
            take_probe(writer, call, transfer);
        request_count += transfer->role <= ROLE_RECEIVE;
        if (UNLIKELY(traits & TRAITS_OF_GATES))
            take_gates(writer, call, traits, transfer);
    }
    if (!send_count)
        return false;
    if (!(traits & TRAIT_DEFERS)) {
        request_count = 1;
        PUT(&writer->needs, NEED_DELIVERY, call->end_ns - call->begin_ns);
    } else if (LIKELY(writer->knows_requests)) {
        request_count = traits & TRAIT_NO_MEETING ? request_count : 1;
        struct int_map_entry *open = int_map_get(&writer->sends_by_call, (uint64_t)number);
        open->first = call->begin_ns;
        open->second = request_count;
    } else {
        request_count = 0;
    }
    PUT(&writer->deeds, DEED_SEND, send_count + request_count);
    return true;
}

static bool is_root(const struct writer *writer, const struct collective_part *part)
{
    return part->root == writer->row.rank || part->root == PEER_THIS_ROOT;
}

static void need_meeting(struct writer *writer, int64_t site, const struct collective_part *part)
{
    if (UNLIKELY(writer->scripts->traits[site] & TRAIT_MEETS_SOME))
        PUT(&writer->needs, NEED_GATE, part->communicator, GATE_OF_ARRIVALS);
    else
        PUT(&writer->needs, NEED_MEETING, part->communicator, part->ordinal, site,
            is_root(writer, part), MAX(part->sent_bytes, part->received_bytes));
}

static void defer_meeting(struct writer *writer, struct deferred_meeting meeting)
{
    int_map_get(&writer->meeting_by_call, (uint64_t)meeting.call)->first =
        (int64_t)writer->meetings.count;
    *VECTOR_ADD(writer->meetings) = meeting;
}

HOT_INLINE bool take_collectives(struct writer *writer, const struct call *call, int64_t index,
                                 int64_t number, uint32_t traits)
{
    const struct call_block *block = &writer->block;
    bool meets = false;
    for (; writer->next_collective < block->collectives.count &&
           block->collectives.items[writer->next_collective].call <= index;
         writer->next_collective++) {
        const struct collective_part *part = &block->collectives.items[writer->next_collective];
        if (part->call < index || traits & TRAIT_NO_MEETING ||
            (traits & TRAIT_DEFERS && !writer->knows_requests))
            continue;
        meets = true;
        if (UNLIKELY(traits & TRAIT_MEETS_SOME))
            open_gate(writer, call, part->communicator, GATE_OF_ARRIVALS);
        else
            PUT(&writer->deeds, DEED_ARRIVE, part->communicator, part->ordinal,
                is_root(writer, part));
        if (traits & TRAIT_DEFERS)
            defer_meeting(writer, (struct deferred_meeting){number, call->site, *part});
        else if (LIKELY(!(traits & TRAIT_MEETS_SOME) &&
                        (writer->next_collective + 1 == block->collectives.count ||
                         part[1].call > index)))
            PUT(&writer->needs, NEED_OWN_MEETING, MAX(part->sent_bytes, part->received_bytes));
        else
            need_meeting(writer, call->site, part);
    }
    return meets;
}

static void complete_meeting(struct writer *writer, int64_t opening_call)
{
    struct int_map_entry *open = int_map_find(&writer->meeting_by_call, (uint64_t)opening_call);
    if (!open)
        return;
    struct deferred_meeting *meeting = &writer->meetings.items[open->first];
    need_meeting(writer, meeting->site, &meeting->part);
    *meeting = writer->meetings.items[--writer->meetings.count];
    int_map_slot(&writer->meeting_by_call, (uint64_t)meeting->call)->first = open->first;
    int_map_remove(&writer->meeting_by_call, open);
}

HOT_INLINE void take_completions(struct writer *writer, const struct call *call, int64_t index)
{
    const struct call_block *block = &writer->block;
    for (; writer->next_completion < block->completions.count &&
           block->completions.items[writer->next_completion].call <= index;
         writer->next_completion++) {
        const struct completion *done = &block->completions.items[writer->next_completion];
        if (done->call < index || done->thread != writer->row.thread ||
            done->outcome > OUTCOME_FREED)
            continue;
        struct int_map_entry *open =
            int_map_find(&writer->sends_by_call, (uint64_t)done->opening_call);
        if (open) {
            PUT(&writer->needs, NEED_DELIVERY, call->end_ns - open->first);
            if (!--open->second)
                int_map_remove(&writer->sends_by_call, open);
        } else if (UNLIKELY(writer->meetings.count)) {
            complete_meeting(writer, done->opening_call);
        }
    }
}

HOT_INLINE void take_messages(struct writer *writer, const struct call *call)
{
    const struct message *message;
    while ((message = receives_post(&writer->receives, call->end_ns - 1))) {
        if (message->posted_ns > message->sent_ns || message->size_bytes > EAGER_BYTES)
            PUT(&writer->deeds, DEED_POST, message->sender_row, call->end_ns - message->sent_ns,
                message->size_bytes);
    }
    while ((message = receives_complete(&writer->receives, call->end_ns)))
        PUT(&writer->needs, NEED_RECEIVE, message->sender_row, call->end_ns - message->sent_ns,
            message->size_bytes);
}
