/* MPI does not let messages overtake, so a channel's n-th send is taken by its n-th receive. Where
 * a damaged block hides some of either, times say where to pick up again, and what follows is
 * counted as uncertain. */
#include "formats/message_tree.h"
#include "merger/merge.h"
#include "merger/send_queues.h"
#include "merger/workers.h"

enum {
    /* Far above what the counters of one machine's cores differ by. */
    ONE_CLOCK_SLACK_NS = 1000000,
};

struct sender {
    struct send_queues queues;
    const struct merged_rank *rank;
    bool bounds_clocks;
};

struct matcher {
    struct merge *merge;
    struct bucket_pieces bucket;
    struct merged_rank *receiver;
    struct piece_reader receives;
    struct piece_reader late_receives;
    VECTOR(struct sender) senders;
    struct int_map sender_by_rank;
    struct send_pool pool;
    int64_t receives_lost_until_ns;
    uint32_t drained_first_row;
    struct timeline_trust trust;
    struct clock_bounds bounds;
    PushVector pushes;
    bool needs_pushes;
    bool is_rehearsal;
    bool has_moved_sends;
    struct message_writer writer;
};

HOT_INLINE void add_message(struct matcher *matcher, struct message message)
{
    if (LIKELY(!matcher->is_rehearsal))
        message_writer_add(&matcher->writer, message);
}

static void add_lone_send(struct matcher *matcher, uint32_t first_row, struct send_end send)
{
    matcher->trust.unmatched_messages++;
    if (send.thread == PAUSED_THREAD)
        return;
    add_message(matcher, (struct message){first_row + send.thread, NO_ROW, send.sent_ns,
                                          send.sent_ns, send.sent_ns, send.size_bytes,
                                          shown_tag(send.tag), send.communicator});
}

/* No later send can be the one that a receive took. */
HOT_INLINE int64_t latest_send_ns(const struct matcher *matcher, const struct sender *sender,
                                  const struct receive_end *receive, bool follows_loss)
{
    bool shares_clock = sender->rank->clock == matcher->receiver->clock;
    if (receive->state != RECEIVE_COMPLETED || receive->thread == PAUSED_THREAD ||
        ((!shares_clock || matcher->has_moved_sends) && !follows_loss))
        return INT64_MAX;
    return receive->received_ns + (shares_clock && follows_loss ? 0 : ONE_CLOCK_SLACK_NS);
}

HOT_INLINE bool may_have_lost_some(const struct matcher *matcher, const struct sender *sender,
                                   const struct receive_end *receive)
{
    return matcher->receives_lost_until_ns || sender->rank->first_loss_ns <= receive->received_ns;
}

/* Only a pair that is certain may move a clock or a call. */
static void take_flight(struct matcher *matcher, const struct sender *sender,
                        const struct receive_end *receive, int64_t sent_ns)
{
    if (receive->state != RECEIVE_COMPLETED || may_have_lost_some(matcher, sender, receive))
        return;
    if (sender->bounds_clocks)
        clock_bounds_add(&matcher->bounds, &matcher->merge->clocks, sender->rank->clock,
                         matcher->receiver->clock, sent_ns, receive->received_ns,
                         receive->received_ns - receive->posted_ns);
    else if (matcher->merge->purpose == FOR_PUSHES)
        *VECTOR_ADD(matcher->pushes) =
            (struct push){receive->thread, receive->received_ns, sent_ns};
    else
        matcher->needs_pushes = !matcher->is_rehearsal;
}

HOT_INLINE bool take_send(struct matcher *matcher, struct sender *sender,
                          const struct receive_end *receive, struct send_end *send)
{
    bool follows_loss = may_have_lost_some(matcher, sender, receive);
    int64_t latest_ns = latest_send_ns(matcher, sender, receive, follows_loss);
    while (send_queues_take(&sender->queues, &matcher->pool, &matcher->bucket,
                            channel_of(receive->communicator, receive->tag), latest_ns, send)) {
        if (LIKELY(send->sent_ns >= matcher->receives_lost_until_ns)) {
            matcher->trust.uncertain_messages += follows_loss && receive->state != RECEIVE_OPEN;
            return true;
        }
        add_lone_send(matcher, sender->rank->record.first_row, *send);
    }
    return false;
}

HOT_INLINE void match_receive(struct matcher *matcher, const struct receive_end *receive)
{
    struct message message = {
        .sender_row = NO_ROW,
        .receiver_row = matcher->receiver->record.first_row + receive->thread,
        .sent_ns = receive->received_ns,
        .posted_ns = receive->posted_ns,
        .received_ns = receive->received_ns,
        .size_bytes = receive->size_bytes,
        .tag = shown_tag(receive->tag),
        .communicator = receive->communicator,
    };
    const struct int_map_entry *found = int_map_find(&matcher->sender_by_rank, receive->sender);
    struct sender *sender = found ? &matcher->senders.items[found->first] : NULL;
    struct send_end send;
    if (UNLIKELY(!sender || !take_send(matcher, sender, receive, &send))) {
        matcher->trust.unmatched_messages += receive->state == RECEIVE_COMPLETED;
        if (receive->state == RECEIVE_COMPLETED && receive->thread != PAUSED_THREAD)
            add_message(matcher, message);
        return;
    }
    if (UNLIKELY(receive->state == RECEIVE_OPEN)) {
        add_lone_send(matcher, sender->rank->record.first_row, send);
        return;
    }
    if (UNLIKELY((send.thread | receive->thread) & PAUSED_THREAD)) {
        matcher->trust.paused_messages += !(send.thread & receive->thread & PAUSED_THREAD);
        return;
    }
    if (UNLIKELY(receive->state == RECEIVE_FREED))
        message.received_ns = MAX(message.received_ns, send.sent_ns);
    message.sender_row = sender->rank->record.first_row + send.thread;
    message.sent_ns = send.sent_ns;
    /* A receive that was truncated or freed does not know the size. */
    message.size_bytes = send.size_bytes;
    matcher->trust.matched_messages++;
    if (UNLIKELY(message.received_ns < message.sent_ns || sender->bounds_clocks)) {
        matcher->trust.backward_messages++;
        take_flight(matcher, sender, receive, send.sent_ns);
    }
    add_message(matcher, message);
}

static bool bounds_clocks(const struct matcher *matcher, const struct run_clock *from)
{
    const struct run_clock *to = matcher->receiver->clock;
    return from && to && from != to &&
           clock_pair_is_sampled(from, to, matcher->merge->clocks.all->len);
}

static void start_readers(struct matcher *matcher, const struct piece *first,
                          const struct piece *end)
{
    piece_reader_start(&matcher->receives, end, end);
    piece_reader_start(&matcher->late_receives, end, end);
    for (const struct piece *next = first; first < end; first = next) {
        while (next < end && next->source == first->source)
            next++;
        struct piece_reader *reader =
            first->source == SOURCE_RECEIVES ? &matcher->receives : &matcher->late_receives;
        if (first->source < SOURCE_RECEIVES) {
            const struct merged_rank *rank = &matcher->merge->ranks[first->source];
            bool is_for_clocks = matcher->merge->purpose == FOR_CLOCKS;
            if (is_for_clocks && !bounds_clocks(matcher, rank->clock))
                continue;
            int_map_get(&matcher->sender_by_rank, first->source)->first =
                (int64_t)matcher->senders.count;
            struct sender *sender = VECTOR_ADD(matcher->senders);
            *sender = (struct sender){.rank = rank, .bounds_clocks = is_for_clocks};
            reader = &sender->queues.reader;
        }
        piece_reader_start(reader, first, next);
    }
}

static void add_drained_send(struct send_end send, void *data)
{
    struct matcher *matcher = data;
    add_lone_send(matcher, matcher->drained_first_row, send);
}

static void match_receiver(struct matcher *matcher, const struct piece *first,
                           const struct piece *end)
{
    matcher->receiver = &matcher->merge->ranks[first->address];
    matcher->receives_lost_until_ns = 0;
    start_readers(matcher, first, end);

    while (piece_reader_has_more(&matcher->receives, &matcher->bucket)) {
        struct receive_end receive = receive_end_take(&matcher->receives);
        if (UNLIKELY(receive.state == RECEIVE_LATE) &&
            piece_reader_has_more(&matcher->late_receives, &matcher->bucket))
            receive = receive_end_take(&matcher->late_receives);
        if (LIKELY(receive.state <= RECEIVE_OPEN))
            match_receive(matcher, &receive);
        else if (receive.state == RECEIVE_LOSS)
            matcher->receives_lost_until_ns = MAX(receive.posted_ns, 1);
    }

    for (size_t index = 0; index < matcher->senders.count; index++) {
        struct sender *sender = &matcher->senders.items[index];
        matcher->drained_first_row = sender->rank->record.first_row;
        send_queues_drain(&sender->queues, &matcher->pool, &matcher->bucket, add_drained_send,
                          matcher);
    }
    matcher->senders.count = 0;
    int_map_clear(&matcher->sender_by_rank);
    matcher->needs_pushes |= pushes_set(&matcher->merge->corrections->pushes,
                                        (uint32_t)first->address, &matcher->pushes);
    if (!matcher->is_rehearsal)
        matcher->receiver->record.message_tree = message_writer_finish(&matcher->writer);
}

static void match_buckets(struct tasks *tasks, void *data)
{
    struct merge *merge = data;
    g_autofree struct matcher *matcher = g_new0(struct matcher, 1);
    struct bucket_pieces *bucket = &matcher->bucket;
    matcher->merge = merge;
    matcher->writer.file = merge->out;
    matcher->is_rehearsal = merge->purpose != FOR_TIMELINE;
    matcher->has_moved_sends = merge->corrections->has_pushes;
    for (size_t index; tasks_next(tasks, &index);) {
        bucket_pieces_load(bucket, merge->messages, index);
        for (const struct piece *first = NULL, *end = NULL;
             bucket_next_address(bucket, &first, &end);)
            match_receiver(matcher, first, end);
    }
    merge->new_push_count += matcher->needs_pushes;
    merge_add_trust(merge, &matcher->trust);
    merge_add_bounds(merge, &matcher->bounds);
    g_free(matcher->pushes.items);

    bucket_pieces_release(bucket);
    message_writer_release(&matcher->writer);
    int_map_release(&matcher->sender_by_rank);
    g_free(matcher->receives.buffer.items);
    g_free(matcher->late_receives.buffer.items);
    g_free(matcher->senders.items);
    g_free(matcher->pool.slots.items);
}

void match_messages(struct merge *merge)
{
    workers_run(MIN(merge->rank_count, SHUFFLE_BUCKETS), match_buckets, merge);
}
