/* A timeline keeps a message with its receiver, and with the starts of its calls. A first sort
 * brings it to its sender, who knows when that call ended. A second takes it back, if need be. */
#include "analysis/paraver/call_walk.h"
#include "analysis/paraver/log_store.h"
#include "analysis/paraver/numbering.h"
#include "formats/message_tree.h"

struct gathering {
    struct sort_feed *feed;
    uint32_t first_row;
    VECTOR(struct call_walk) walks; /* by thread */
};

static void gather_message(struct message_walk *tree, const struct message *message)
{
    struct gathering *gathering = tree->data;
    const struct paraver_trace *trace = gathering->feed->trace;
    struct foreign_record record = {
        message->sent_ns, FOREIGN_SENDS,
        .message = {message->sender_row, message->receiver_row,
                    trace->threads[message->sender_row].cpu,
                    trace->threads[message->receiver_row].cpu, message->sent_ns, message->sent_ns,
                    message->posted_ns, message->received_ns, message->size_bytes, message->tag}};
    struct call_walk *walk = &gathering->walks.items[message->receiver_row - gathering->first_row];
    call_walk_seek(walk, message->posted_ns);
    const struct call *call = call_walk_current(walk);
    if (call && call->begin_ns == message->posted_ns &&
        trace->numbering->kinds[trace->timeline->sites[call->site].kind].state ==
            STATE_IMMEDIATE_RECEIVE)
        record.message.logical_receive_ns = call->end_ns;
    sort_feed_add(gathering->feed, message->sender_row, &record);
}

static void gather_ranks(struct sort_feed *feed)
{
    const struct paraver_trace *trace = feed->trace;
    struct gathering gathering = {feed};
    struct message_walk tree = {trace->timeline,         trace->selection->from_ns,
                                trace->selection->to_ns, NULL,
                                gather_message,          &gathering};
    for (uint32_t rank = feed->first; rank < feed->end; rank++) {
        const struct paraver_task *task = &trace->tasks[rank];
        gathering.first_row = task->first_row;
        for (uint32_t thread = 0; thread < task->row_count; thread++) {
            if (thread == gathering.walks.count)
                *VECTOR_ADD(gathering.walks) = (struct call_walk){0};
            call_walk_start(&gathering.walks.items[thread], trace->timeline,
                            task->first_row + thread, PART_CALLS);
        }
        message_tree_walk(&tree, rank);
    }
    for (size_t thread = 0; thread < gathering.walks.count; thread++)
        call_block_release(&gathering.walks.items[thread].block);
    g_free(gathering.walks.items);
}

struct second_sort {
    const struct log_store *gathered;
    bool has_receives;
};

struct sending {
    struct sort_feed *feed;
    bool has_receives;
    struct foreign_log_writer sends;
    uint32_t row;
    struct foreign_log gathered;
    struct call_walk walk;
    struct int_map received; /* the current call's messages, by receiver and tag */
};

static uint64_t channel_key(int64_t rank, int64_t tag)
{
    return (uint64_t)rank << 32 | (uint32_t)tag;
}

static void pass_on(struct sending *sending, int64_t physical_send_ns)
{
    struct foreign_record record = sending->gathered.record;
    record.time_ns = record.message.physical_send_ns = physical_send_ns;
    foreign_log_add(&sending->sends, sending->feed->store->appender, &record);
    record.stream = FOREIGN_RECEIVES;
    record.time_ns = record.message.physical_receive_ns;
    if (sending->has_receives)
        sort_feed_add(sending->feed, record.message.receiver_row, &record);
    foreign_log_advance(&sending->gathered);
}

static void take_call(struct sending *sending, const struct call *call)
{
    const struct paraver_trace *trace = sending->feed->trace;
    const struct foreign_record *next = &sending->gathered.record;
    while (next->time_ns < call->begin_ns)
        pass_on(sending, next->time_ns);
    for (; next->time_ns < call->end_ns; pass_on(sending, call->end_ns)) {
        uint32_t rank = trace->threads[next->message.receiver_row].rank;
        int_map_get(&sending->received, channel_key(rank, next->message.tag))->first++;
    }
    for (const struct transfer *send;
         (send = CALL_WALK_DETAIL(&sending->walk, transfers, next_transfer));) {
        if (send->role != ROLE_SEND || send->peer < 0)
            continue;
        struct int_map_entry *count =
            int_map_find(&sending->received, channel_key(send->peer, send->tag));
        if (count && !--count->first)
            int_map_remove(&sending->received, count);
        if (count || call->begin_ns < trace->selection->from_ns)
            continue;
        struct foreign_event events[] = {{TYPE_LONE_SEND_BYTES, false, (uint64_t)send->size_bytes},
                                         {TYPE_LONE_SEND_TASK, false, (uint64_t)send->peer + 1}};
        sort_feed_add(sending->feed, sending->row,
                      &(struct foreign_record){call->begin_ns, FOREIGN_EVENTS, .events = events,
                                               .event_count = 2});
    }
    if (UNLIKELY(sending->received.count))
        int_map_clear(&sending->received);
}

static void send_rows(struct sort_feed *feed)
{
    const struct second_sort *second = feed->data;
    const struct log_store *gathered = second->gathered;
    const struct selection *selection = feed->trace->selection;
    struct sending sending = {feed, second->has_receives};
    const struct foreign_record *next = &sending.gathered.record;
    for (sending.row = feed->first; sending.row < feed->end; sending.row++) {
        foreign_log_start(&sending.gathered, gathered->timeline,
                          gathered->rows[sending.row].logs[FOREIGN_SENDS], FOREIGN_SENDS,
                          INT64_MIN);
        call_walk_start(&sending.walk, feed->trace->timeline, sending.row,
                        PART_CALLS | PART_TRANSFERS);
        call_walk_seek(&sending.walk, MIN(next->time_ns, selection->from_ns));
        for (const struct call *call;
             (call = call_walk_current(&sending.walk)) && call->begin_ns < selection->to_ns;
             sending.walk.at++)
            take_call(&sending, call);
        while (next->time_ns != FOREIGN_END_NS)
            pass_on(&sending, next->time_ns);
        feed->store->rows[sending.row].logs[FOREIGN_SENDS] =
            foreign_log_finish(&sending.sends, feed->store->appender);
    }
    foreign_log_writer_release(&sending.sends);
    call_block_release(&sending.walk.block);
    int_map_release(&sending.received);
}

struct log_store *message_logs_new(const struct paraver_trace *trace, bool with_receives,
                                   GError **error)
{
    const struct timeline *timeline = trace->timeline;
    g_autoptr(LogStore) gathered =
        log_store_new((struct sort_job){trace, timeline->rank_count, gather_ranks}, error);
    struct second_sort second = {gathered, with_receives};
    g_autoptr(LogStore) sorted =
        gathered ? log_store_new((struct sort_job){trace, timeline->row_count, send_rows, &second},
                                 error)
                 : NULL;
    return sorted && timeline_check(gathered->timeline, error) ? g_steal_pointer(&sorted) : NULL;
}
