#include "analysis/check/mpi/steps.h"

#include "analysis/waits/receives.h"
#include "formats/varint.h"
#include "merger/workers.h"

enum {
    MAX_STEP_BYTES = 9 * VARINT_SLACK,
    /* A request that outlasts this many calls is not waited for. Those that are complete from the
     * start have no completion, so a table of all would grow with the trace. */
    RECENT_CALLS = 1 << 14,
};

/* What a call has started, and a later one will wait for. */
struct deferred {
    uint64_t name; /* its row and its number, plus 1 */
    enum step_type type;
    uint32_t subject;
    int64_t detail;
};

struct shared {
    const struct checker *checker;
    struct pending *pending;
    const struct scratch_file *scratch;
    struct progress *progress;
    struct row_steps *by_row;
    GMutex lock; /* for what they add to `pending` */
};

struct writer {
    struct shared *shared;
    struct checker checker;
    uint32_t index;
    struct timeline_row row;
    struct call_block block;
    size_t next_transfer;
    size_t next_completion;
    size_t next_collective;
    struct call call;
    uint64_t number;
    int64_t last_ns;
    uint32_t last_subject;
    int64_t offered_bytes;  /* the most of that call's receives */
    bool is_free_to_choose; /* its next receive follows from a wildcard or a poll */
    struct receives receives;
    struct chunk_writer chunks;
    struct deferred recent[RECENT_CALLS];
};

HOT_INLINE uint8_t *put_step(struct writer *writer, enum step_type type, uint64_t subject,
                             int64_t detail)
{
    uint8_t *to = chunk_writer_begin_step(&writer->chunks, MAX_STEP_BYTES);
    to = varint_put(to, (uint64_t)writer->call.site << STEP_TYPE_BITS | type);
    to = varint_put(to, (uint64_t)(writer->call.begin_ns - writer->last_ns));
    to = varint_put_signed(varint_put_signed(to, (int64_t)subject - writer->last_subject), detail);
    writer->last_subject = (uint32_t)subject;
    writer->last_ns = writer->call.begin_ns;
    chunk_writer_end_step(&writer->chunks, to);
    return to;
}

HOT_INLINE uint64_t call_name(const struct writer *writer, uint64_t number)
{
    return ((uint64_t)writer->index << 40 ^ number) + 1;
}

HOT_INLINE void put_wait(struct writer *writer, const struct deferred *wait)
{
    put_step(writer, wait->type, wait->subject,
             wait->detail - (wait->type == STEP_AWAIT_POST ? writer->call.begin_ns : 0));
}

/* MPICH does not say what such a wildcard took, so the merger has left that without a receiver. */
RARE static void excuse_unseen_receive(struct writer *writer)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer->shared->lock);
    int_map_get(&writer->shared->pending->withdrawn, pair_key(PEER_ANY, writer->row.rank))->first++;
}

/* Returns the wait for its send, if it has just one. */
HOT_INLINE struct deferred take_transfers(struct writer *writer, int64_t index)
{
    const struct call_block *block = &writer->block;
    const struct int_map *lone = &writer->shared->pending->lone_by_key;
    struct deferred wait = {0};
    size_t count = 0;
    writer->offered_bytes = NOT_KNOWN;
    for (; writer->next_transfer < block->transfers.count &&
           block->transfers.items[writer->next_transfer].call <= index;
         writer->next_transfer++, count++) {
        const struct transfer *transfer = &block->transfers.items[writer->next_transfer];
        if (transfer->role != ROLE_SEND) {
            writer->offered_bytes = MAX(writer->offered_bytes, transfer->size_bytes);
            if (UNLIKELY(transfer->peer == PEER_ANY || transfer->tag == TAG_ANY) &&
                transfer->role == ROLE_RECEIVE &&
                writer->checker.rules[writer->call.site].habits & HABIT_EXCHANGES &&
                writer->checker.traits[writer->call.site] & TRAIT_DEFERS)
                excuse_unseen_receive(writer);
            writer->is_free_to_choose |=
                transfer->peer == PEER_ANY ||
                (transfer->role == ROLE_FOUND &&
                 checker_call_class(&writer->checker, (uint32_t)writer->call.site) == CLASS_POLL);
        } else if (LIKELY(checker_is_whole(&writer->checker, transfer->peer)) &&
                   LIKELY(!int_map_find(lone, message_key(writer->index, writer->call.begin_ns,
                                                          (uint64_t)transfer->peer)))) {
            put_step(writer, STEP_SEND, (uint64_t)transfer->peer, 0);
            wait = (struct deferred){1, STEP_AWAIT_POST, (uint32_t)transfer->peer,
                                     writer->call.begin_ns};
        }
    }
    /* A completion does not say which of a start's requests it is. */
    if (UNLIKELY(writer->checker.rules[writer->call.site].habits & HABIT_BUFFERS) ||
        (UNLIKELY(count > 1) && writer->checker.traits[writer->call.site] & TRAIT_NO_MEETING))
        wait.name = 0;
    return wait;
}

HOT_INLINE void take_collectives(struct writer *writer, int64_t index, bool waits,
                                 struct deferred *wait)
{
    const struct call_block *block = &writer->block;
    for (; writer->next_collective < block->collectives.count &&
           block->collectives.items[writer->next_collective].call <= index;
         writer->next_collective++) {
        const struct collective_part *part = &block->collectives.items[writer->next_collective];
        uint32_t traits = writer->checker.traits[writer->call.site];
        bool meets = waits && !(traits & (TRAIT_DEFERS | TRAIT_NO_MEETING));
        uint8_t *to = put_step(writer, meets ? STEP_MEET : STEP_ARRIVE,
                               (uint64_t)part->communicator, part->ordinal);
        to = varint_put_signed(to, part->root == PEER_THIS_ROOT ? writer->row.rank : part->root);
        to = varint_put(varint_put(to, (uint64_t)part->operation), (uint64_t)part->sent_bytes);
        to = varint_put(to, (uint64_t)part->received_bytes);
        chunk_writer_end_step(&writer->chunks, to);
        if (!meets && !(traits & TRAIT_NO_MEETING))
            *wait = (struct deferred){1, STEP_AWAIT_OTHERS, (uint32_t)part->communicator,
                                      part->ordinal};
    }
}

/* The merger leaves a message without a receiver for each cancelled send and each freed wildcard.
 */
RARE static void note_withdrawal(struct writer *writer, const struct completion *done)
{
    struct found_call opening = checker_call_of_thread(&writer->checker, writer->row.rank,
                                                       done->thread, done->opening_call);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer->shared->lock);
    for (size_t at = 0; at < opening.transfer_count; at++) {
        const struct transfer *transfer = &opening.transfers[at];
        struct int_map *withdrawn = &writer->shared->pending->withdrawn;
        if (transfer->role == ROLE_SEND && done->outcome == OUTCOME_CANCELLED)
            int_map_get(withdrawn, pair_key(writer->row.rank, (uint32_t)transfer->peer))->first++;
        if (transfer->role == ROLE_RECEIVE && done->outcome == OUTCOME_FREED &&
            (transfer->peer == PEER_ANY || transfer->tag == TAG_ANY))
            int_map_get(withdrawn, pair_key(PEER_ANY, writer->row.rank))->first++;
    }
}

HOT_INLINE void take_completions(struct writer *writer, int64_t index, bool waits)
{
    const struct call_block *block = &writer->block;
    for (; writer->next_completion < block->completions.count &&
           block->completions.items[writer->next_completion].call <= index;
         writer->next_completion++) {
        const struct completion *done = &block->completions.items[writer->next_completion];
        const struct deferred *wait = &writer->recent[(uint64_t)done->opening_call % RECENT_CALLS];
        bool is_recent = done->thread == writer->row.thread &&
                         wait->name == call_name(writer, (uint64_t)done->opening_call);
        if (UNLIKELY(done->outcome == OUTCOME_CANCELLED ||
                     (done->outcome == OUTCOME_FREED && !is_recent)))
            note_withdrawal(writer, done);
        else if (UNLIKELY(done->thread != writer->row.thread))
            writer->shared->by_row[writer->index].completes_for_others = true;
        else if (waits && is_recent)
            put_wait(writer, wait);
    }
}

RARE static void note_overflow(struct writer *writer, const struct message *message)
{
    struct spot receive = {writer->row.rank, writer->index, (uint32_t)writer->call.site,
                           writer->call.begin_ns};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer->shared->lock);
    *VECTOR_ADD(writer->shared->pending->overflows) =
        (struct overflow){*message, receive, writer->offered_bytes};
}

HOT_INLINE void put_message(struct writer *writer, enum step_type type,
                            const struct message *message)
{
    const struct checker *checker = &writer->checker;
    if (LIKELY(checker->is_whole[checker->rank_of_row[message->sender_row]]))
        put_step(writer, type, message->sender_row, message->sent_ns - writer->call.begin_ns);
}

/* All that a call offers comes before all that it waits for. */
HOT_INLINE void take_call(struct writer *writer, int64_t index)
{
    const struct checker *checker = &writer->checker;
    int64_t site = writer->call.site;
    bool returned = !writer->row.ends_in_call || writer->number + 1 < writer->row.call_count;
    bool waits = returned && !(checker->rules[site].habits & HABIT_TAKES_ANY);
    struct deferred wait = take_transfers(writer, index);
    take_collectives(writer, index, waits, &wait);
    const struct message *message;
    bool has_posted = false;
    for (; (message = receives_post(&writer->receives, writer->call.end_ns - 1));
         has_posted = true) {
        put_message(writer, writer->is_free_to_choose ? STEP_POST_ANY : STEP_POST, message);
        if (UNLIKELY(message->size_bytes > writer->offered_bytes) &&
            message->posted_ns == writer->call.begin_ns && writer->offered_bytes >= 0)
            note_overflow(writer, message);
    }
    writer->is_free_to_choose &= !has_posted;

    while ((message = receives_complete(&writer->receives, writer->call.end_ns)))
        put_message(writer, waits ? STEP_AWAIT_SEND : STEP_TAKE, message);
    take_completions(writer, index, waits);
    if (wait.name && checker->traits[site] & TRAIT_DEFERS) {
        wait.name = call_name(writer, writer->number);
        writer->recent[writer->number % RECENT_CALLS] = wait;
    } else if (wait.name && waits) {
        put_wait(writer, &wait);
    }
}

static void write_row(struct writer *writer, uint32_t index)
{
    const struct timeline *timeline = writer->checker.timeline;
    writer->index = index;
    writer->chunks.row = &writer->shared->by_row[index].chunks;
    writer->row = timeline_row(timeline, index);
    writer->last_ns = writer->last_subject = 0;
    writer->is_free_to_choose = false;
    receives_start(&writer->receives, timeline, writer->row.rank, index, 0);
    for (uint64_t at = 0; at < writer->row.blocks.count; at++) {
        struct call_block_entry entry = row_block_entry(timeline, &writer->row, at);
        call_block_read(&writer->block, timeline, &entry, PART_CALLS | PART_ALL_DETAILS);
        writer->next_transfer = writer->next_completion = writer->next_collective = 0;
        for (size_t call = 0; call < writer->block.calls.count; call++) {
            writer->call = writer->block.calls.items[call];
            writer->number = entry.first_call + call;
            take_call(writer, (int64_t)call);
        }
        progress_advance(writer->shared->progress, writer->block.calls.count);
    }
    chunk_writer_end_chunk(&writer->chunks, true);
}

static void write_rows(struct tasks *tasks, void *data)
{
    g_autofree struct writer *writer = g_new0(struct writer, 1);
    writer->shared = data;
    writer->checker = *writer->shared->checker;
    writer->checker.cache = (struct block_cache){0};
    writer->chunks = chunk_writer_for(writer->shared->scratch->appender, tasks->count);
    for (size_t row; tasks_next(tasks, &row);) {
        if (writer->checker.is_whole[writer->checker.rank_of_row[row]])
            write_row(writer, (uint32_t)row);
    }
    call_block_release(&writer->block);
    call_block_release(&writer->checker.cache.block);
    receives_release(&writer->receives);
    g_free(writer->chunks.bytes.items);
}

struct row_steps *steps_write(const struct checker *checker, struct pending *pending,
                              const struct scratch_file *scratch, struct progress *progress)
{
    const struct timeline *timeline = checker->timeline;
    struct shared shared = {checker, pending, scratch, progress,
                            g_new0(struct row_steps, timeline->row_count)};
    progress_begin(progress, "checking", timeline_call_count(timeline));
    workers_run(timeline->row_count, write_rows, &shared);
    return shared.by_row;
}
