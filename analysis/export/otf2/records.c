#include "analysis/export/otf2/records.h"

#include "formats/collective_block.h"

enum {
    SENDS_PER_CALL_BITS = 16,
    THREAD_SHIFT = 53,
};

struct open_collective {
    OTF2_CollectiveOp operation;
    uint32_t root;
    struct collective_part part;
};

/* Requests are unique within a rank, since another thread may complete a receive. */
static uint64_t receive_request(const struct receipt *receipt)
{
    return 2 * receipt->number + 1;
}

static uint64_t call_request(const struct records *records, int64_t call, int64_t index)
{
    return (uint64_t)records->row.thread << THREAD_SHIFT |
           2 * (((uint64_t)call << SENDS_PER_CALL_BITS) + (uint64_t)index);
}

/* A request that this thread never completes is written like a blocking call, as Score-P does. */
static void find_awaited(struct records *records)
{
    const struct timeline *timeline = records->groups->catalogue->timeline;
    const struct timeline_row *row = &records->row;
    CLEANUP(call_block_release) struct call_block block = {0};
    uint64_t first_block = row_find_block(timeline, row, records->selection->from_ns);
    records->is_awaited.count = 0;
    for (uint64_t index = first_block; index < row->blocks.count; index++) {
        struct call_block_entry entry = row_block_entry(timeline, row, index);
        if (index == first_block)
            records->first_call = entry.first_call;
        if (entry.begin_ns >= records->selection->to_ns)
            break;
        bytes_append(&records->is_awaited, (uint8_t[CALLS_PER_BLOCK / 8]){0}, CALLS_PER_BLOCK / 8);
        call_block_read(&block, timeline, &entry, PART_CALLS | PART_ALL_DETAILS);
        for (size_t at = 0; at < block.completions.count; at++) {
            const struct completion *completion = &block.completions.items[at];
            uint64_t call = (uint64_t)completion->opening_call - records->first_call;
            if (completion->thread == row->thread && completion->outcome != OUTCOME_AWAITED &&
                call / 8 < records->is_awaited.count &&
                (size_t)completion->call < block.calls.count &&
                block.calls.items[completion->call].end_ns <= records->selection->to_ns)
                records->is_awaited.items[call / 8] |= 1U << call % 8;
        }
    }
}

static bool is_awaited(const struct records *records, const struct walked_call *call)
{
    uint64_t bit = (uint64_t)call->number - records->first_call;
    return bit / 8 < records->is_awaited.count && records->is_awaited.items[bit / 8] >> bit % 8 & 1;
}

static void post_receives(struct records *records, const ReceiptVector *posted, int64_t time_ns)
{
    for (size_t at = 0; at < posted->count; at++) {
        const struct receipt *receipt = &posted->items[at];
        if (receipt->message.received_ns > records->selection->to_ns) {
            struct member sender =
                groups_member(records->groups, receipt->message.communicator, receipt->sender_rank);
            OTF2_AttributeList_AddUint32(records->attributes, ATTRIBUTE_SENDER, sender.place);
            OTF2_AttributeList_AddCommRef(records->attributes, ATTRIBUTE_COMMUNICATOR,
                                          sender.communicator);
            OTF2_AttributeList_AddUint32(records->attributes, ATTRIBUTE_TAG,
                                         (uint32_t)receipt->message.tag);
        }
        OTF2_EvtWriter_MpiIrecvRequest(records->out, records->attributes, time_ns,
                                       receive_request(receipt));
    }
}

static void forget_open_collectives(struct records *records)
{
    struct int_map *open = &records->open_collectives;
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(open, entry));)
        g_free((void *)entry->first);
    int_map_release(open);
}

void records_begin_row(struct records *records, const struct timeline_row *row,
                       const ReceiptVector *posted)
{
    records->row = *row;
    int_map_clear(&records->open_sends);
    int_map_clear(&records->ordinals);
    forget_open_collectives(records);
    find_awaited(records);
    post_receives(records, posted, row->begin_ns);
}

void records_release(struct records *records)
{
    forget_open_collectives(records);
    bytes_release(&records->is_awaited);
    int_map_release(&records->open_sends);
    int_map_release(&records->ended_receives);
    int_map_release(&records->ordinals);
    int_map_release(&records->operations);
}

static void write_send(struct records *records, const struct walked_call *call,
                       const struct transfer *send)
{
    struct member to = groups_member(records->groups, send->communicator, send->peer);
    if (!is_awaited(records, call)) {
        OTF2_EvtWriter_MpiSend(records->out, NULL, call->begin_ns, to.place, to.communicator,
                               (uint32_t)send->tag, send->size_bytes);
        return;
    }
    int64_t index = int_map_get(&records->open_sends, (uint64_t)call->number)->second++;
    OTF2_EvtWriter_MpiIsend(records->out, NULL, call->begin_ns, to.place, to.communicator,
                            (uint32_t)send->tag, send->size_bytes,
                            call_request(records, call->number, index));
}

static void write_move(struct records *records, const struct walked_call *call,
                       const struct transfer *move)
{
    uint64_t id = call_request(records, call->number, move->role == ROLE_TAKE);
    if (move->peer >= 0) {
        struct member target = groups_member(records->groups, move->communicator, move->peer);
        OTF2_RmaWinRef window = groups_window(records->groups, target.communicator);
        (move->role == ROLE_GIVE ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet)(
            records->out, NULL, call->begin_ns, window, target.place, move->size_bytes, id);
        OTF2_EvtWriter_RmaOpCompleteBlocking(records->out, NULL, call->begin_ns, window, id);
    } else if (records->groups->catalogue->timeline->kinds[call->site.kind].call_class ==
               CLASS_FILE) {
        OTF2_IoHandleRef file = groups_file(records->groups, (uint32_t)move->communicator);
        OTF2_EvtWriter_IoOperationBegin(records->out, NULL, call->begin_ns, file,
                                        move->role == ROLE_GIVE ? OTF2_IO_OPERATION_MODE_WRITE
                                                                : OTF2_IO_OPERATION_MODE_READ,
                                        OTF2_IO_OPERATION_FLAG_NONE, move->size_bytes, id);
        OTF2_EvtWriter_IoOperationComplete(records->out, NULL, call->begin_ns, file,
                                           move->size_bytes, id);
    }
}

/* Readers pair collectives by counting, so one that any member began earlier is left out by all. */
static bool is_in_selection(const struct records *records, const struct collective_part *part)
{
    struct collective whole;
    return !records->selection->from_ns ||
           !collective_find(records->groups->catalogue->timeline, (uint32_t)part->communicator,
                            (uint64_t)part->ordinal, &whole) ||
           whole.first_begin_ns >= records->selection->from_ns;
}

/* On an intercommunicator, the others of the root's own side name no root. */
static uint32_t root_of(struct records *records, const struct collective_part *part,
                        OTF2_RegionRole role)
{
    if (part->root >= 0) {
        struct member root = groups_member(records->groups, part->communicator, part->root);
        return root.communicator ? root.place : OTF2_COLLECTIVE_ROOT_NONE;
    }
    if (part->root == PEER_THIS_ROOT)
        return OTF2_COLLECTIVE_ROOT_SELF;
    bool has_root = role == OTF2_REGION_ROLE_COLL_ONE2ALL || role == OTF2_REGION_ROLE_COLL_ALL2ONE;
    return has_root && part->root == PEER_NONE &&
                   groups_is_intercommunicator(records->groups, part->communicator)
               ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
               : OTF2_COLLECTIVE_ROOT_NONE;
}

static void begin_collective(struct records *records, const struct walked_call *call,
                             const struct collective_part *part)
{
    struct int_map_entry *next = int_map_get(&records->ordinals, (uint64_t)part->communicator);
    next->second = next->second || (part->communicator && is_in_selection(records, part));
    if (!next->second)
        return;
    if (part->ordinal != next->first)
        OTF2_AttributeList_AddUint64(records->attributes, ATTRIBUTE_ORDINAL, part->ordinal);
    next->first = part->ordinal + 1;
    if (is_awaited(records, call))
        OTF2_EvtWriter_NonBlockingCollectiveRequest(records->out, records->attributes,
                                                    call->begin_ns,
                                                    call_request(records, call->number, 0));
    else
        OTF2_EvtWriter_MpiCollectiveBegin(records->out, records->attributes, call->begin_ns);

    struct int_map_entry *known = int_map_get(&records->operations, call->site.kind);
    if (!known->second) {
        struct collective_meaning meaning = collective_of_mpi_name(
            timeline_kind_name(records->groups->catalogue->timeline, call->site.kind));
        known->first = meaning.operation;
        known->second = meaning.role;
    }
    struct open_collective open = {(OTF2_CollectiveOp)known->first,
                                   root_of(records, part, (OTF2_RegionRole)known->second), *part};
    int_map_get(&records->open_collectives, (uint64_t)call->number)->first =
        (intptr_t)g_memdup2(&open, sizeof open);
}

static void end_collective(struct records *records, const struct walked_call *call,
                           int64_t opening_call)
{
    struct int_map_entry *entry = int_map_find(&records->open_collectives, (uint64_t)opening_call);
    if (!entry)
        return;
    g_autofree struct open_collective *open = (struct open_collective *)entry->first;
    int_map_remove(&records->open_collectives, entry);
    const struct collective_part *part = &open->part;
    if (opening_call == call->number)
        OTF2_EvtWriter_MpiCollectiveEnd(records->out, NULL, call->end_ns, open->operation,
                                        part->communicator, open->root, part->sent_bytes,
                                        part->received_bytes);
    else
        OTF2_EvtWriter_NonBlockingCollectiveComplete(
            records->out, NULL, call->end_ns, open->operation, part->communicator, open->root,
            part->sent_bytes, part->received_bytes, call_request(records, opening_call, 0));
}

void records_enter(struct records *records, const struct walked_call *call)
{
    if (call->collectives.count)
        begin_collective(records, call, call->collectives.items);
    for (size_t at = 0; at < call->transfers.count; at++) {
        const struct transfer *transfer = &call->transfers.items[at];
        if (transfer->role == ROLE_SEND && transfer->peer >= 0)
            write_send(records, call, transfer);
        else if ((transfer->role == ROLE_GIVE || transfer->role == ROLE_TAKE) &&
                 transfer->size_bytes)
            write_move(records, call, transfer);
    }
    post_receives(records, call->posted, call->begin_ns);
}

static void write_receipt(struct records *records, const struct receipt *receipt, int64_t time_ns)
{
    const struct message *message = &receipt->message;
    struct member from =
        groups_member(records->groups, message->communicator, receipt->sender_rank);
    if (receipt->posting_call == POSTED_WITH_ITS_END) {
        OTF2_EvtWriter_MpiRecv(records->out, NULL, time_ns, from.place, from.communicator,
                               (uint32_t)message->tag, message->size_bytes);
        return;
    }
    OTF2_EvtWriter_MpiIrecv(records->out, NULL, time_ns, from.place, from.communicator,
                            (uint32_t)message->tag, message->size_bytes, receive_request(receipt));
    if (receipt->posting_call >= 0 &&
        int_map_find(&records->open_sends, (uint64_t)receipt->posting_call))
        int_map_get(&records->ended_receives, (uint64_t)receipt->posting_call)->first++;
}

/* One call may start several requests. Its sends are taken to end in their order. */
static void end_send(struct records *records, const struct completion *completion, int64_t time_ns)
{
    uint64_t opening_call = (uint64_t)completion->opening_call;
    struct int_map_entry *sends = int_map_find(&records->open_sends, opening_call);
    struct int_map_entry *receives = int_map_find(&records->ended_receives, opening_call);
    if (!sends || (receives && receives->first-- > 0))
        return;
    (completion->outcome == OUTCOME_CANCELLED ? OTF2_EvtWriter_MpiRequestCancelled
                                              : OTF2_EvtWriter_MpiIsendComplete)(
        records->out, NULL, time_ns, call_request(records, completion->opening_call, sends->first));
    if (++sends->first == sends->second)
        int_map_remove(&records->open_sends, sends);
}

void records_leave(struct records *records, const struct walked_call *call)
{
    for (size_t at = 0; at < call->received->count; at++)
        write_receipt(records, &call->received->items[at], call->end_ns);
    for (size_t at = 0; at < call->completions.count; at++) {
        const struct completion *completion = &call->completions.items[at];
        if (completion->thread == records->row.thread && completion->outcome != OUTCOME_AWAITED) {
            end_send(records, completion, call->end_ns);
            end_collective(records, call, completion->opening_call);
        }
    }
    if (records->ended_receives.count)
        int_map_clear(&records->ended_receives);
    if (call->collectives.count && !is_awaited(records, call))
        end_collective(records, call, call->number);
}
