/* Writes a whole call into its row, links its requests, and passes its ends on to matching. OTF2
 * says what a request is for only when it ends, so its call is amended then, if still in memory. */
#include "merger/import/otf2/reading.h"

enum {
    MOST_WAITING = 1 << 16, /* sends or collectives, behind one that is still open */
    NO_CALL = -1,
};

enum request_type {
    REQUEST_SEND,
    REQUEST_RECEIVE,
    REQUEST_NAMED_RECEIVE,
    REQUEST_COLLECTIVE,
    REQUEST_TYPES,
};

struct request {
    enum request_type type;
    uint32_t thread;
    int64_t call;
    uint64_t number; /* among the sends, the receives or the collectives */
};

static struct request unpack(const struct int_map_entry *entry)
{
    return (struct request){entry->second % REQUEST_TYPES, (uint32_t)(entry->first % MAX_STREAMS),
                            entry->first / MAX_STREAMS - 1,
                            (uint64_t)entry->second / REQUEST_TYPES};
}

static int64_t number_of_call(const struct location_reading *at)
{
    return at->call.is_hidden ? NO_CALL : (int64_t)at->writer.row.call_count - 1;
}

/* The first of a block's details that belong to the row's `call`, or their end. */
#define FIRST_OF_CALL(list, writer, number)                                                        \
    __extension__({                                                                                \
        int64_t wanted_ = (number) - (int64_t)(writer)->next_entry.first_call;                     \
        wanted_ < 0 ? (list).count : VECTOR_COUNT_UP_TO(list, call, wanted_ - 1);                  \
    })

#define NEXT_NUMBER(list) ((list).dropped_count + (list).all.count)

/* NULL if it waits no longer. */
#define STILL_WAITING(list, number)                                                                \
    ((number) >= (list).dropped_count + (list).first                                               \
         ? &(list).all.items[(number) - (list).dropped_count]                                      \
         : NULL)

/* Gives `pass_on` the items up to the first that is open, and more until only `most` wait. */
#define PASS_ON(rank, list, most, pass_on)                                                         \
    do {                                                                                           \
        __auto_type list_ = &(rank)->list;                                                         \
        __auto_type items_ = list_->all.items;                                                     \
        while (list_->first < list_->all.count &&                                                  \
               (!items_[list_->first].is_open || list_->all.count - list_->first > (most)))        \
            pass_on(rank, &items_[list_->first++]);                                                \
        if (list_->first && 2 * list_->first >= list_->all.count) {                                \
            list_->all.count -= list_->first;                                                      \
            memmove(items_, items_ + list_->first, list_->all.count * sizeof *items_);             \
            list_->dropped_count += list_->first;                                                  \
            list_->first = 0;                                                                      \
        }                                                                                          \
    } while (0)

static struct transfer transfer_of(int64_t call, enum role role, const struct party *party,
                                   struct recorded_transfer what)
{
    return (struct transfer){call, role, party->view.id, what.peer, what.tag, what.size_bytes};
}

static void add_transfer(struct location_reading *at, enum role role, const struct party *party,
                         struct recorded_transfer what)
{
    if (!at->call.is_hidden)
        row_writer_add_transfer(&at->writer,
                                transfer_of(row_writer_last_call(&at->writer), role, party, what));
}

static void amend_receive(struct row_writer *writer, int64_t call, const struct mpi_operation *end)
{
    struct transfer *transfers = writer->block.transfers.items;
    size_t first = FIRST_OF_CALL(writer->block.transfers, writer, call);
    for (size_t at = first;
         at < writer->block.transfers.count && transfers[at].call == transfers[first].call; at++) {
        if (transfers[at].role == ROLE_RECEIVE && transfers[at].peer == PEER_UNKNOWN) {
            transfers[at] =
                transfer_of(transfers[at].call, ROLE_RECEIVE, end->party, end->transfer);
            return;
        }
    }
}

static void pass_collective_on(struct rank_reading *rank, const struct waiting_collective *waiting)
{
    const struct mpi_operation *operation = &waiting->operation;
    const struct party *party = operation->party ? operation->party : &rank->unknown_party;
    struct int_map_entry *next = int_map_get(&rank->ordinals, party->view.id);
    int64_t ordinal = operation->ordinal == NEXT_ORDINAL ? next->first : operation->ordinal;
    next->first = ordinal + 1;
    rank->recorded.ordinal = (uint64_t)ordinal;
    rank->recorded.shape.kind = (uint16_t)waiting->kind;
    ends_add_arrival(&rank->ends, &(struct placed_call){&rank->recorded, &party->view,
                                                        waiting->thread, waiting->begin_ns});
    struct row_writer *writer = &rank->locations.items[waiting->thread].writer;
    struct collective_part *parts = writer->block.collectives.items;
    for (size_t at = FIRST_OF_CALL(writer->block.collectives, writer, waiting->call);
         at < writer->block.collectives.count; at++) {
        if (parts[at].ordinal == NEXT_ORDINAL) {
            parts[at] = (struct collective_part){
                parts[at].call,           party->view.id, ordinal,
                operation->transfer.peer, OPERATION_NONE, operation->transfer.size_bytes,
                operation->received_bytes};
            return;
        }
    }
}

static void pass_collectives_on(struct rank_reading *rank, size_t most_waiting)
{
    PASS_ON(rank, collectives, most_waiting, pass_collective_on);
}

static void pass_send_on(struct rank_reading *rank, const struct waiting_send *send)
{
    rank->recorded.arguments.send = send->transfer;
    if (!send->is_cancelled)
        ends_add_send(&rank->ends,
                      &(struct placed_call){&rank->recorded, &send->party->view, send->thread,
                                            send->begin_ns, send->end_ns});
}

static void pass_sends_on(struct rank_reading *rank, size_t most_waiting)
{
    PASS_ON(rank, sends, most_waiting, pass_send_on);
}

/* Its call then sends to nobody. One that is written already stays a send, without a receive. */
RARE static void cancel_send(struct rank_reading *rank, struct waiting_send *send, int64_t call)
{
    struct row_writer *writer = &rank->locations.items[send->thread].writer;
    send->is_cancelled = true;
    if (call < (int64_t)writer->next_entry.first_call) {
        rank->trust.unmatched_messages++;
        return;
    }
    struct transfer *transfer = &writer->block.transfers.items[send->place];
    totals_add_transfer(&writer->totals, transfer, -1);
    transfer->peer = PEER_NONE;
}

/* `end` is NULL, or has no party, if the request did nothing. */
static void close_request(struct location_reading *at, struct request request,
                          const struct mpi_operation *end)
{
    struct rank_reading *rank = at->rank;
    bool is_named = end && end->party;
    if (request.type == REQUEST_COLLECTIVE) {
        struct waiting_collective *waiting = STILL_WAITING(rank->collectives, request.number);
        if (!waiting)
            return;
        int64_t ordinal = waiting->operation.ordinal;
        waiting->is_open = false;
        waiting->operation = is_named ? *end : waiting->operation;
        waiting->operation.ordinal = ordinal;
        pass_collectives_on(rank, MOST_WAITING);
    } else if (request.type == REQUEST_SEND) {
        struct waiting_send *waiting = STILL_WAITING(rank->sends, request.number);
        if (!waiting)
            return;
        waiting->is_open = false;
        if (UNLIKELY(end && end->type == DO_CANCEL))
            cancel_send(rank, waiting, request.call);
        pass_sends_on(rank, MOST_WAITING);
    } else {
        struct recorded_result result = {GOT_AS_POSTED};
        if (is_named) {
            result = (struct recorded_result){GOT_ALL, end->transfer};
            receive_queue_set_communicator(&rank->ends.receives, request.number, &end->party->view);
            amend_receive(&rank->locations.items[request.thread].writer, request.call, end);
        }
        receive_queue_complete(&rank->ends.receives, request.number,
                               is_named ? OUTCOME_COMPLETED : OUTCOME_CANCELLED, &result,
                               at->thread, at->call.end_ns);
    }
}

/* EZTrace reuses the name of a request whose end it never wrote. */
static void open_request(struct location_reading *at, uint64_t name, enum request_type type,
                         uint64_t number)
{
    struct int_map_entry *entry = int_map_get(&at->rank->requests, name);
    if (UNLIKELY(entry->first || entry->second)) {
        at->rank->lost_receives += unpack(entry).type == REQUEST_RECEIVE;
        close_request(at, unpack(entry), NULL);
    }
    entry->first = (number_of_call(at) + 1) * MAX_STREAMS + at->thread;
    entry->second = (int64_t)(number * REQUEST_TYPES + type);
}

/* False if no such request is open. */
static bool end_request(struct location_reading *at, const struct mpi_operation *end)
{
    struct int_map_entry *entry = int_map_find(&at->rank->requests, end->request);
    if (!entry)
        return false;
    struct request request = unpack(entry);
    bool is_collective = end->type == DO_COLLECTIVE;
    if (end->party &&
        (request.type == REQUEST_SEND || is_collective != (request.type == REQUEST_COLLECTIVE)))
        return false;
    int_map_remove(&at->rank->requests, entry);
    if (request.call != NO_CALL && !at->call.is_hidden)
        *VECTOR_ADD(at->writer.block.completions) =
            (struct completion){row_writer_last_call(&at->writer),
                                end->type == DO_CANCEL ? OUTCOME_CANCELLED : OUTCOME_COMPLETED,
                                request.thread, request.call};
    close_request(at, request, end);
    return true;
}

static void take_send(struct location_reading *at, const struct mpi_operation *send)
{
    struct rank_reading *rank = at->rank;
    uint64_t number = NEXT_NUMBER(rank->sends);
    *VECTOR_ADD(rank->sends.all) = (struct waiting_send){
        .party = send->party,
        .transfer = send->transfer,
        .is_open = send->has_request,
        .thread = at->thread,
        .begin_ns = at->call.begin_ns,
        .end_ns = at->call.end_ns,
        .place = at->writer.block.transfers.count,
    };
    add_transfer(at, ROLE_SEND, send->party, send->transfer);
    if (send->has_request)
        open_request(at, send->request, REQUEST_SEND, number);
    pass_sends_on(rank, MOST_WAITING);
}

static void take_receive(struct location_reading *at, const struct mpi_operation *receive)
{
    struct rank_reading *rank = at->rank;
    const struct party *party = receive->party ? receive->party : &rank->unknown_party;
    struct recorded_transfer posted =
        receive->party ? receive->transfer : (struct recorded_transfer){PEER_UNKNOWN, TAG_ANY};
    add_transfer(at, ROLE_RECEIVE, party, posted);
    uint64_t number = receive_queue_post(&rank->ends.receives, &party->view, &posted, at->thread,
                                         at->call.begin_ns);
    if (receive->type == DO_POST)
        open_request(at, receive->request, receive->party ? REQUEST_NAMED_RECEIVE : REQUEST_RECEIVE,
                     number);
    else
        receive_queue_complete(&rank->ends.receives, number, OUTCOME_COMPLETED,
                               &(struct recorded_result){GOT_ALL, posted}, at->thread,
                               at->call.end_ns);
}

static void take_collective(struct location_reading *at, const struct mpi_operation *operation)
{
    struct rank_reading *rank = at->rank;
    bool is_open = !operation->party;
    if (is_open)
        open_request(at, operation->request, REQUEST_COLLECTIVE, NEXT_NUMBER(rank->collectives));
    *VECTOR_ADD(at->writer.block.collectives) = (struct collective_part){
        row_writer_last_call(&at->writer), .ordinal = NEXT_ORDINAL, .root = PEER_NONE};
    *VECTOR_ADD(rank->collectives.all) = (struct waiting_collective){
        *operation,         is_open,          at->thread, at->call.scope.kind,
        number_of_call(at), at->call.begin_ns};
    pass_collectives_on(rank, MOST_WAITING);
}

static void take_operation(struct location_reading *at, const struct mpi_operation *operation)
{
    switch (operation->type) {
    case DO_SEND:
        take_send(at, operation);
        break;
    case DO_RECEIVE:
    case DO_POST:
        take_receive(at, operation);
        break;
    case DO_END:
    case DO_CANCEL:
        if (!end_request(at, operation) && operation->party)
            take_receive(at, operation);
        break;
    case DO_COLLECTIVE:
        if (!operation->has_request || !operation->party || !end_request(at, operation))
            take_collective(at, operation);
        break;
    default:
        add_transfer(at, operation->type == DO_GIVE ? ROLE_GIVE : ROLE_TAKE, operation->party,
                     operation->transfer);
    }
}

void traffic_take_call(struct location_reading *at)
{
    struct open_call *call = &at->call;
    struct timeline_row *row = &at->writer.row;
    if (LIKELY(!call->is_hidden)) {
        call->begin_ns = MAX(call->begin_ns, row->end_ns);
        call->end_ns = MAX(call->end_ns, call->begin_ns + 1);
        row_writer_add_call(&at->writer, call->scope.site, call->scope.kind, call->begin_ns,
                            call->end_ns);
    }
    if (UNLIKELY(call->is_summed))
        row_writer_sum_up(&at->writer);
    if (UNLIKELY(call->count != 1 || call->is_folded)) {
        row_writer_add_fold(&at->writer, call->scope.kind, call->count);
        at->rank->trust.folded_polls += (uint64_t)call->count;
    }
    if (UNLIKELY(call->scope.call_class == CLASS_STARTUP))
        row->work_begin_ns = call->end_ns;
    if (UNLIKELY(call->scope.call_class == CLASS_SHUTDOWN))
        row->work_end_ns = call->begin_ns;
    for (size_t index = 0; index < at->operations.count; index++)
        take_operation(at, &at->operations.items[index]);
    at->operations.count = 0;
    at->is_ready = false;
    call->scope.nature = NATURE_REGION;
}

void traffic_finish(struct rank_reading *rank)
{
    pass_sends_on(rank, 0);
    pass_collectives_on(rank, 0);
    for (struct int_map_entry *open = NULL; (open = int_map_next(&rank->requests, open));)
        rank->lost_receives += unpack(open).type == REQUEST_RECEIVE;
    ends_finish(&rank->ends);
    for (struct int_map_entry *party = NULL; (party = int_map_next(&rank->parties, party));)
        g_free((void *)party->first);
    int_map_clear(&rank->parties);
    int_map_clear(&rank->requests);
    int_map_clear(&rank->ordinals);
}
