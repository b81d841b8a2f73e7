/* Collects what a rank left open or got wrong, for trace-check. */
#include "merger/rank_pass.h"

/* A handle's entry holds the thread that made it, plus this for each making that no free has
 * undone. One thread's making may be read before the free by another that made the handle
 * available. */
#define ONE_MAKING MAX_STREAMS

static bool is_peer(const struct communicator_view *communicator, int32_t peer)
{
    return (uint32_t)peer < communicator->peer_count || peer == PEER_NONE;
}

static struct loose_fault find_bad_argument(const struct recorded_call *call)
{
    const struct communicator_view *on = call->shape.communicator;
    const struct recorded_arguments *given = &call->arguments;
    unsigned layout = call->shape.layout, receives = LAYOUT_RECEIVES | LAYOUT_PROBES;
    const struct {
        unsigned layouts;
        enum bad_argument argument;
        int32_t value;
        bool is_valid;
    } checks[] = {
        {LAYOUT_SENDS | receives | LAYOUT_COLLECTIVE | LAYOUT_MOVES, BAD_COMMUNICATOR, 0, on->id},
        {LAYOUT_SENDS, BAD_DESTINATION, given->send.peer, is_peer(on, given->send.peer)},
        {LAYOUT_SENDS, BAD_TAG, given->send.tag, given->send.tag >= 0},
        {receives, BAD_SOURCE, given->receive.peer,
         is_peer(on, given->receive.peer) || given->receive.peer == PEER_ANY},
        {receives, BAD_TAG, given->receive.tag, given->receive.tag >= TAG_ANY},
        {LAYOUT_COLLECTIVE, BAD_ROOT, given->root,
         is_peer(on, given->root) || (given->root == PEER_THIS_ROOT && on->peer_count < on->size)},
        {LAYOUT_MOVES, BAD_TARGET, given->given.peer, is_peer(on, given->given.peer)},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(checks); index++) {
        if (layout & checks[index].layouts && !checks[index].is_valid)
            return (struct loose_fault){.argument = checks[index].argument,
                                        .value = checks[index].value,
                                        .peer_count = on->peer_count};
    }
    return (struct loose_fault){0};
}

static void take_fault(struct rank_pass *pass, const struct call_reader *reader, int64_t call)
{
    const struct recorded_call *recorded = &reader->call;
    struct loose_fault fault = find_bad_argument(recorded);
    fault.thread = reader->stream;
    fault.call = call;
    if (recorded->note == TOKEN_ERROR || recorded->ending == ENDING_FAILED)
        fault.error_class = recorded->note == TOKEN_ERROR && recorded->note_value < ERROR_CLASS_END
                                ? MAX((int64_t)recorded->note_value, ERROR_CLASS_OTHER)
                                : ERROR_CLASS_OTHER;
    else if (recorded->ending != ENDING_IN_PROGRESS || !fault.argument)
        return;
    struct int_map_entry *known = int_map_get(
        &pass->faults_by_site, (uint64_t)fault.error_class << 32 | recorded->shape.site);
    if (!known->second++) {
        known->first = (int64_t)pass->loose.faults.count;
        *VECTOR_ADD(pass->loose.faults) = fault;
    }
    pass->loose.faults.items[known->first].count++;
}

void loose_take_call(struct rank_pass *pass, const struct thread_pass *thread, int64_t call)
{
    const struct recorded_call *recorded = &thread->reader.call;
    uint64_t handle = recorded->note_value & INT64_MAX;
    if (recorded->note == TOKEN_CREATED) {
        struct int_map_entry *made = int_map_get(&pass->handles, handle);
        made->first = call;
        made->second = (made->second / ONE_MAKING + 1) * ONE_MAKING + thread->reader.stream;
    } else if (recorded->note == TOKEN_DESTROYED) {
        struct int_map_entry *made = int_map_find(&pass->handles, handle);
        if (made && (made->second -= ONE_MAKING) < ONE_MAKING)
            int_map_remove(&pass->handles, made);
    } else {
        take_fault(pass, &thread->reader, call);
    }
}

void loose_take_request(struct rank_pass *pass, uint64_t name, int64_t call,
                        int64_t awaiting_thread)
{
    struct loose_request request = {(int64_t)(name >> REQUEST_NUMBER_BITS), call, ALL_PARTS,
                                    awaiting_thread};
    const struct persistent_request *started = persistent_find(&pass->persistent_requests, name);
    if (started) {
        request.thread = started->starting_thread;
        request.part = started->part;
        persistent_remove(&pass->persistent_requests, name);
    }
    *VECTOR_ADD(pass->loose.requests) = request;
}

static void take_open_requests(struct rank_pass *pass)
{
    const struct open_requests *open = pass->open_requests;
    for (const struct int_map_entry *old = NULL; (old = int_map_next(&open->older, old));)
        loose_take_request(pass, int_map_key(old), old->first, NO_THREAD);
    for (size_t at = 0, left = open->recent_count; left; at++) {
        const struct int_map_entry *recent = &open->recent[at];
        if (recent->stored_key)
            loose_take_request(pass, int_map_key(recent), recent->first, NO_THREAD);
        left -= recent->stored_key != 0;
    }
}

static void take_objects(struct rank_pass *pass)
{
    const struct int_map *idle = &pass->persistent_requests.by_name;
    for (const struct int_map_entry *each = NULL; (each = int_map_next(idle, each));)
        *VECTOR_ADD(pass->loose.objects) =
            (struct loose_object){(int64_t)(int_map_key(each) >> REQUEST_NUMBER_BITS),
                                  ((const struct persistent_request *)each->first)->making_call};
    for (const struct int_map_entry *each = NULL; (each = int_map_next(&pass->handles, each));)
        *VECTOR_ADD(pass->loose.objects) =
            (struct loose_object){each->second % ONE_MAKING, each->first};
}

static uint32_t find_flags(const struct rank_pass *pass, const struct recording_file *file)
{
    uint32_t flags = RANK_IS_RECORDED;
    flags |= file->header.version >= FIRST_VERSION_WITH_HANDLES ? RANK_KNOWS_HANDLES : 0;
    flags |= pass->shutdown_ns != INT64_MAX ? RANK_SHUT_DOWN : 0;
    flags |= file->damage->len || file->header.state == RECORDING_STOPPED ? RANK_LOST_CALLS : 0;
    for (uint32_t index = 0; index < pass->rank->record.row_count; index++) {
        const struct thread_pass *thread = &pass->threads.items[index];
        flags |= thread->pause_count ? RANK_WAS_PAUSED : 0;
        flags |= thread->reader.blocks.position.unrecorded_calls ? RANK_HID_CALLS : 0;
    }
    return flags;
}

void loose_finish(struct rank_pass *pass, const struct recording_file *file)
{
    struct timeline_rank *record = &pass->rank->record;
    record->flags = find_flags(pass, file);
    record->alive_ns = pass->last_alive_ns;
    record->surveyed_ns = pass_time_ns(pass, pass->rank->surveyed_time);
    take_open_requests(pass);
    if (record->flags & RANK_SHUT_DOWN)
        take_objects(pass);
    /* Whatever ended them may be among the lost calls. */
    if (record->flags & RANK_LOST_CALLS)
        pass->loose.requests.count = pass->loose.objects.count = 0;
    record->loose_ends = loose_ends_write(&pass->loose, pass->merge->out);
    int_map_clear(&pass->faults_by_site);
    int_map_clear(&pass->handles);
}

void loose_release(struct rank_pass *pass)
{
    loose_ends_release(&pass->loose);
    int_map_release(&pass->faults_by_site);
    int_map_release(&pass->handles);
}
