/* Gathers the MPI, one-sided and I/O records of the open call. */
#include "merger/import/otf2/reading.h"

static const struct party *party_of(struct location_reading *at, OTF2_CommRef reference)
{
    struct rank_reading *rank = at->rank;
    struct int_map_entry *known = int_map_get(&rank->parties, reference);
    if (UNLIKELY(!known->first)) {
        struct party party = processes_party(rank->processes, reference, rank->rank);
        known->first = (intptr_t)g_memdup2(&party, sizeof party);
    }
    return (const struct party *)known->first;
}

/* An undefined size counts as none. */
static int64_t size_of(uint64_t size_bytes)
{
    return size_bytes <= INT64_MAX / 2 ? (int64_t)size_bytes : 0;
}

static struct mpi_operation with_peer(struct location_reading *at, enum operation_type type,
                                      OTF2_CommRef communicator, uint32_t peer, uint32_t tag,
                                      uint64_t size_bytes)
{
    const struct party *party = party_of(at, communicator);
    int32_t world_rank = party_rank(at->rank->processes, party, at->rank->rank, peer);
    return (struct mpi_operation){type, .party = party,
                                  .transfer = {world_rank, (int32_t)tag, size_of(size_bytes)}};
}

static struct mpi_operation with_request(struct mpi_operation operation, uint64_t request)
{
    operation.has_request = true;
    operation.request = MIN(request, UINT64_MAX - 1);
    return operation;
}

/* Outside MPI's regions, as in a trace of Charm++, a record becomes a call of its own. */
RARE static OTF2_CallbackCode add_alone(struct location_reading *at, struct mpi_operation operation)
{
    struct stacks *stacks = &at->rank->stacks;
    nesting_interrupt_wait(at);
    at->call = (struct open_call){.begin_ns = at->now_ns, .count = 1};
    if (operation.type == DO_SEND)
        at->call.scope = stacks_call(stacks, "Message sent", CLASS_SEND);
    else if (operation.type == DO_COLLECTIVE)
        at->call.scope = stacks_call(stacks, "Collective operation", CLASS_COLLECTIVE);
    else if (operation.type == DO_RECEIVE || (operation.type == DO_END && operation.party))
        at->call.scope = stacks_call(stacks, "Message received", CLASS_RECEIVE);
    else
        at->call.is_hidden = true;
    *VECTOR_ADD(at->operations) = operation;
    return nesting_end_call(at);
}

HOT_INLINE OTF2_CallbackCode add(struct location_reading *at, struct mpi_operation operation)
{
    if (UNLIKELY(at->call.scope.nature != NATURE_CALL))
        return add_alone(at, operation);
    *VECTOR_ADD(at->operations) = operation;
    return OTF2_CALLBACK_SUCCESS;
}

#define MESSAGE_PARAMETERS                                                                         \
    uint32_t peer, OTF2_CommRef communicator, uint32_t tag, uint64_t size_bytes
#define MESSAGE(type) with_peer(data, type, communicator, peer, tag, size_bytes)

static OTF2_CallbackCode on_send(EVENT_PARAMETERS, MESSAGE_PARAMETERS)
{
    return add(location_at(data, tick), MESSAGE(DO_SEND));
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, MESSAGE_PARAMETERS, uint64_t request)
{
    return add(location_at(data, tick), with_request(MESSAGE(DO_SEND), request));
}

static OTF2_CallbackCode on_receive(EVENT_PARAMETERS, MESSAGE_PARAMETERS)
{
    return add(location_at(data, tick), MESSAGE(DO_RECEIVE));
}

static OTF2_CallbackCode on_ireceive(EVENT_PARAMETERS, MESSAGE_PARAMETERS, uint64_t request)
{
    return add(location_at(data, tick), with_request(MESSAGE(DO_END), request));
}

static OTF2_CallbackCode on_post(EVENT_PARAMETERS, uint64_t request)
{
    struct location_reading *at = location_at(data, tick);
    struct mpi_operation post = {DO_POST};
    int64_t sender, communicator, tag;
    if (OTF2_AttributeList_GetNumberOfElements(attributes) &&
        attribute_take(at, attributes, ATTRIBUTE_SENDER, &sender) &&
        attribute_take(at, attributes, ATTRIBUTE_COMMUNICATOR, &communicator) &&
        attribute_take(at, attributes, ATTRIBUTE_TAG, &tag))
        post = with_peer(at, DO_POST, (uint32_t)communicator, (uint32_t)sender, (uint32_t)tag, 0);
    return add(at, with_request(post, request));
}

static OTF2_CallbackCode on_sent(EVENT_PARAMETERS, uint64_t request)
{
    return add(location_at(data, tick), with_request((struct mpi_operation){DO_END}, request));
}

static OTF2_CallbackCode on_cancelled(EVENT_PARAMETERS, uint64_t request)
{
    return add(location_at(data, tick), with_request((struct mpi_operation){DO_CANCEL}, request));
}

static struct mpi_operation collective(struct location_reading *at, enum operation_type type,
                                       OTF2_CommRef communicator, uint32_t root,
                                       uint64_t sent_bytes, uint64_t received_bytes)
{
    struct mpi_operation operation = with_peer(at, type, communicator, root, 0, sent_bytes);
    if (root >= OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        operation.transfer.peer = root == OTF2_COLLECTIVE_ROOT_SELF ? PEER_THIS_ROOT : PEER_NONE;
    operation.received_bytes = size_of(received_bytes);
    operation.ordinal = at->call.scope.nature == NATURE_CALL ? at->call.ordinal : NEXT_ORDINAL;
    return operation;
}

static OTF2_CallbackCode on_collective_begin(EVENT_PARAMETERS)
{
    struct location_reading *at = location_at(data, tick);
    attribute_take(at, attributes, ATTRIBUTE_ORDINAL, &at->call.ordinal);
    return OTF2_CALLBACK_SUCCESS;
}

#define COLLECTIVE_PARAMETERS uint32_t root, uint64_t sent_bytes, uint64_t received_bytes

static OTF2_CallbackCode on_collective(EVENT_PARAMETERS, G_GNUC_UNUSED OTF2_CollectiveOp type,
                                       OTF2_CommRef communicator, COLLECTIVE_PARAMETERS)
{
    return add(location_at(data, tick),
               collective(data, DO_COLLECTIVE, communicator, root, sent_bytes, received_bytes));
}

static OTF2_CallbackCode on_collective_request(EVENT_PARAMETERS, uint64_t request)
{
    struct mpi_operation operation = {DO_COLLECTIVE, .ordinal = NEXT_ORDINAL};
    attribute_take(data, attributes, ATTRIBUTE_ORDINAL, &operation.ordinal);
    return add(location_at(data, tick), with_request(operation, request));
}

static OTF2_CallbackCode on_collective_complete(EVENT_PARAMETERS,
                                                G_GNUC_UNUSED OTF2_CollectiveOp type,
                                                OTF2_CommRef communicator, COLLECTIVE_PARAMETERS,
                                                uint64_t request)
{
    struct mpi_operation operation =
        collective(data, DO_COLLECTIVE, communicator, root, sent_bytes, received_bytes);
    return add(location_at(data, tick), with_request(operation, request));
}

static OTF2_CommRef communicator_of(const struct location_reading *at, OTF2_RmaWinRef window)
{
    const OTF2_CommRef *found = defined_find(at->rank->definitions, DEFINED_WINDOW, window);
    return found ? *found : OTF2_UNDEFINED_COMM;
}

/* What MPI does inside its call is not the call's own. */
static bool is_in_call_itself(const struct location_reading *at)
{
    return at->call.scope.nature == NATURE_CALL && at->call.depth == at->stack.count;
}

static OTF2_CallbackCode on_window_collective(EVENT_PARAMETERS,
                                              G_GNUC_UNUSED OTF2_CollectiveOp type,
                                              G_GNUC_UNUSED OTF2_RmaSyncLevel level,
                                              OTF2_RmaWinRef window, COLLECTIVE_PARAMETERS)
{
    struct location_reading *at = location_at(data, tick);
    return is_in_call_itself(at)
               ? add(at, collective(at, DO_COLLECTIVE, communicator_of(at, window), root,
                                    sent_bytes, received_bytes))
               : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode move(struct location_reading *at, enum operation_type type,
                              OTF2_RmaWinRef window, uint32_t peer, uint64_t size_bytes)
{
    if (is_in_call_itself(at))
        return add(at, with_peer(at, type, communicator_of(at, window), peer, 0, size_bytes));
    measures_count(at, type == DO_GIVE ? "Bytes put" : "Bytes got", size_of(size_bytes));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_put(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t size_bytes, G_GNUC_UNUSED uint64_t id)
{
    return move(location_at(data, tick), DO_GIVE, window, peer, size_bytes);
}

static OTF2_CallbackCode on_get(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                uint64_t size_bytes, G_GNUC_UNUSED uint64_t id)
{
    return move(location_at(data, tick), DO_TAKE, window, peer, size_bytes);
}

static OTF2_CallbackCode on_atomic(EVENT_PARAMETERS, OTF2_RmaWinRef window, uint32_t peer,
                                   G_GNUC_UNUSED OTF2_RmaAtomicType type, uint64_t sent_bytes,
                                   uint64_t received_bytes, G_GNUC_UNUSED uint64_t id)
{
    move(location_at(data, tick), DO_GIVE, window, peer, sent_bytes);
    return received_bytes ? move(data, DO_TAKE, window, peer, received_bytes)
                          : OTF2_CALLBACK_SUCCESS;
}

static uint64_t io_key(OTF2_IoHandleRef handle, uint64_t id)
{
    return hash_number(id, handle) / 2;
}

/* MPI's calls have the size that they asked for, as in our recordings. Others count what they got.
 */
static OTF2_CallbackCode on_io_begin(EVENT_PARAMETERS, OTF2_IoHandleRef handle,
                                     OTF2_IoOperationMode mode,
                                     G_GNUC_UNUSED OTF2_IoOperationFlag flags, uint64_t size_bytes,
                                     uint64_t id)
{
    struct location_reading *at = location_at(data, tick);
    bool writes = mode == OTF2_IO_OPERATION_MODE_WRITE;
    if (mode == OTF2_IO_OPERATION_MODE_FLUSH)
        return OTF2_CALLBACK_SUCCESS;
    if (is_in_call_itself(at))
        return add(at, (struct mpi_operation){writes ? DO_GIVE : DO_TAKE,
                                              .party = &at->rank->unknown_party,
                                              .transfer = {PEER_NONE, 0, size_of(size_bytes)}});
    int_map_get(&at->open_io, io_key(handle, id))->first = writes;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_io_end(EVENT_PARAMETERS, OTF2_IoHandleRef handle, uint64_t size_bytes,
                                   uint64_t id)
{
    struct location_reading *at = location_at(data, tick);
    struct int_map_entry *open = int_map_find(&at->open_io, io_key(handle, id));
    if (open) {
        measures_count(at, open->first ? "Bytes written" : "Bytes read", size_of(size_bytes));
        int_map_remove(&at->open_io, open);
    }
    return OTF2_CALLBACK_SUCCESS;
}

void operations_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    LISTEN(callbacks, MpiSend, on_send);
    LISTEN(callbacks, MpiIsend, on_isend);
    LISTEN(callbacks, MpiRecv, on_receive);
    LISTEN(callbacks, MpiIrecv, on_ireceive);
    LISTEN(callbacks, MpiIrecvRequest, on_post);
    LISTEN(callbacks, MpiIsendComplete, on_sent);
    LISTEN(callbacks, MpiRequestCancelled, on_cancelled);
    LISTEN(callbacks, MpiCollectiveBegin, on_collective_begin);
    LISTEN(callbacks, MpiCollectiveEnd, on_collective);
    LISTEN(callbacks, NonBlockingCollectiveRequest, on_collective_request);
    LISTEN(callbacks, NonBlockingCollectiveComplete, on_collective_complete);
    LISTEN(callbacks, RmaCollectiveEnd, on_window_collective);
    LISTEN(callbacks, RmaPut, on_put);
    LISTEN(callbacks, RmaGet, on_get);
    LISTEN(callbacks, RmaAtomic, on_atomic);
    LISTEN(callbacks, IoOperationBegin, on_io_begin);
    LISTEN(callbacks, IoOperationComplete, on_io_end);
}
