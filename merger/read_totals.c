/* Puts into a row the totals that its rank kept once its file was full. */
#include "merger/rank_pass.h"

static int64_t length_ns(const struct rank_pass *pass, uint64_t time)
{
    return pass_time_ns(pass, MIN(time, 1ULL << 44)) - pass_time_ns(pass, 0);
}

static int32_t peer_of(const struct total_record *record)
{
    return (int32_t)(record->peer - PEER_BIAS);
}

/* False if the receiver cannot be named. */
static bool add_sends(struct totals *totals, const struct communicator_view *communicator,
                      int32_t peer, uint64_t count, uint64_t size_bytes)
{
    int32_t receiver = world_rank_of(communicator, peer);
    if (receiver >= 0) {
        struct int_map_entry *sent = int_map_get(&totals->by_receiver, (uint64_t)receiver);
        sent->first = (int64_t)((uint64_t)sent->first + count);
        sent->second = (int64_t)((uint64_t)sent->second + size_bytes);
    }
    return receiver >= 0 || receiver == PEER_NONE;
}

/* The calls that follow the stretch may start it too. */
static void keep_request(struct rank_pass *pass, const struct total_record *record)
{
    if (record->communicator && record->communicator != UINT32_MAX)
        persistent_add(
            &pass->persistent_requests,
            &(struct recorded_call){
                .shape.layout = LAYOUT_SENDS,
                .shape.communicator = rank_ids_communicator(&pass->ids, record->communicator),
                .request = record->subject & REQUEST_NAME_MASK,
                .arguments.send = {peer_of(record), 0, (int64_t)MIN(record->sum, MAX_SIZE_BYTES)},
            },
            NO_CALL);
}

static bool add_starts(struct rank_pass *pass, struct totals *totals,
                       const struct total_record *record)
{
    const struct persistent_request *kept =
        persistent_find(&pass->persistent_requests, record->subject & REQUEST_NAME_MASK);
    const struct recorded_call *request = kept ? &kept->as_started : NULL;
    if (!request || !(request->shape.layout & LAYOUT_SENDS))
        return request || record->communicator;
    const struct recorded_transfer *send = &request->arguments.send;
    return add_sends(totals, request->shape.communicator, send->peer, record->count,
                     record->count * (uint64_t)send->size_bytes);
}

static void add_time(struct rank_pass *pass, struct totals *totals, uint32_t kind,
                     const struct total_record *record)
{
    struct total *total = totals_of_kind(totals, kind);
    total->count += (int64_t)MIN(record->count, MAX_SIZE_BYTES);
    total->sum += length_ns(pass, record->sum);
}

static struct shape_meaning call_of(const struct rank_pass *pass, const struct total_record *record)
{
    return rank_ids_shape(&pass->ids,
                          &(struct shape_definition){record->subject % (MAX_CALL_ID + 1)});
}

/* A file can be full before its first block. The start of MPI is then the stretch's first call, and
 * is taken out of it. */
static bool place_startup(struct rank_pass *pass, struct thread_pass *thread,
                          const struct total_record *record, int64_t *from_ns)
{
    if (record->type != TOTAL_CALL || thread->writer.row.call_count)
        return false;
    struct shape_meaning call = call_of(pass, record);
    if (call.call_class != CLASS_STARTUP ||
        !marks_add_entry(pass, thread, &call, *from_ns, *from_ns + length_ns(pass, record->sum)))
        return false;
    *from_ns = thread->writer.row.work_begin_ns = thread->end_ns;
    return true;
}

/* False if some of it is lost. */
static bool add_record(struct rank_pass *pass, struct totals *totals,
                       const struct total_record *record)
{
    struct shape_meaning call;
    switch (record->type) {
    case TOTAL_CALL:
        call = call_of(pass, record);
        add_time(pass, totals, call.kind, record);
        pass->trust.summed_calls += class_is_mpi(call.call_class) ? record->count : 0;
        return true;
    case TOTAL_PAUSE:
        add_time(pass, totals, names_kind(&pass->merge->names, PAUSE_NAME, CLASS_PAUSE), record);
        return true;
    case TOTAL_GAP:
        add_time(pass, totals, KIND_UNRECORDED, record);
        return true;
    case TOTAL_SEND:
        return add_sends(totals, rank_ids_communicator(&pass->ids, record->communicator),
                         peer_of(record), record->count, record->sum);
    case TOTAL_REQUEST:
        return add_starts(pass, totals, record);
    default:
        return record->type == TOTAL_STRETCH;
    }
}

static void write_stretch(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns,
                          int64_t until_ns)
{
    const struct recording_file *file = thread->reader.blocks.file;
    struct row_writer *writer = &thread->writer;
    bool is_whole = true, has_calls = false;
    int64_t last_event_ns = until_ns;
    for (size_t index = 0; index < file->totals.count; index++) {
        const struct total_record *record = &file->totals.items[index];
        if (record->type == TOTAL_REQUEST)
            keep_request(pass, record);
        if ((record->stream != thread->reader.stream && record->type != TOTAL_CUT) ||
            place_startup(pass, thread, record, &from_ns))
            continue;
        is_whole &= add_record(pass, &writer->summed, record);
        has_calls |= record->type == TOTAL_CALL && record->count;
        if (record->type == TOTAL_STRETCH) {
            from_ns = from_ns ? from_ns : MAX(pass_time_ns(pass, record->subject), 0);
            last_event_ns = pass_time_ns(pass, record->sum);
            until_ns = MAX(until_ns, last_event_ns);
        }
    }
    if (!is_whole)
        flaws_add(&pass->merge->flaws, file->header.rank,
                  "%s: the totals had no room for all messages", file->path);

    /* It is drawn as not recorded, but counts as what the totals say. */
    from_ns = MAX(from_ns, thread->end_ns);
    until_ns = MAX(until_ns, from_ns + 1);
    if (thread->reader.call.starts_thread)
        totals_of_kind(&writer->summed, KIND_UNRECORDED)->sum += until_ns - last_event_ns;
    thread->filler_count += !has_calls;
    row_writer_add_call(writer, 0, KIND_UNRECORDED, from_ns, until_ns);
    row_writer_sum_up(writer);
    thread->end_ns = until_ns;
}

bool totals_take_stretch(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns,
                         int64_t until_ns)
{
    const struct block_reader *blocks = &thread->reader.blocks;
    uint64_t end_block = blocks->stream->summed_until_block;
    if (!end_block || thread->has_taken_totals ||
        (until_ns && blocks->position.sequence < end_block))
        return false;
    thread->has_taken_totals = true;
    /* The partners of what follows are somewhere in other ranks' totals. */
    thread->products &= ~(unsigned)PRODUCT_ENDS;
    if (pass->products & PRODUCT_ROWS)
        write_stretch(pass, thread, from_ns, until_ns);
    return true;
}
