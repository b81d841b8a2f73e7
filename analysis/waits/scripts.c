#include "analysis/waits/scripts.h"

#include "analysis/waits/call_traits.h"
#include "analysis/waits/receives.h"
#include "formats/call_block.h"
#include "formats/int_map.h"
#include "formats/varint.h"
#include "merger/workers.h"

enum {
    ALL_CHUNKS_BYTES = 64 << 20,
    LEAST_CHUNK_BYTES = 1 << 10,
    MOST_CHUNK_BYTES = 64 << 10,
    MAX_ENTRY_BYTES = 7 * VARINT_SLACK,
    /* A loop of polls is a wait if it spends one part in this many inside them. */
    TIGHT_LOOP_PARTS = 4,
};

/* Polls that have found nothing yet. */
struct prelude {
    int64_t begin_ns;
    int64_t inside_ns;
    int64_t site;
};

/* A collective that a later call completes. */
struct deferred_meeting {
    int64_t call;
    int64_t site;
    struct collective_part part;
};

struct writer {
    struct scripts *scripts;
    size_t chunk_bytes;
    bool knows_requests;
    struct timeline_row row;
    struct script *script;
    int64_t end_ns; /* of the last step */
    int64_t skipped_ns;
    struct prelude prelude;
    struct call_block block;
    size_t next_transfer;
    size_t next_completion;
    size_t next_collective;
    struct int_map sends_by_call; /* to their start, and the requests still open */
    VECTOR(struct deferred_meeting) meetings;
    struct receives receives;
    struct row_change change;
    ByteVector deeds;
    ByteVector needs;
    ByteVector chunk;
};

HOT_INLINE void put_entry(ByteVector *list, size_t count, const uint64_t *numbers)
{
    VECTOR_RESERVE(*list, list->count + MAX_ENTRY_BYTES);
    uint8_t *to = list->items + list->count;
#pragma GCC unroll 6
    for (size_t index = 0; index < count; index++)
        to = varint_put(to, numbers[index]);
    list->count = (size_t)(to - list->items);
}

#define PUT(list, ...)                                                                             \
    put_entry(list, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t),                              \
              (const uint64_t *)(int64_t[]){__VA_ARGS__})

static void end_chunk(struct writer *writer)
{
    ByteVector *chunk = &writer->chunk;
    *VECTOR_ADD(writer->script->chunks) = (struct script_chunk){
        append_bytes(writer->scripts->file, chunk->items, chunk->count), chunk->count};
    chunk->count = 0;
}

/* Lists are short, and have room for whole words. */
HOT_INLINE uint8_t *put_list(uint8_t *to, ByteVector *list)
{
    if (!list || !list->count)
        return to;
    for (size_t at = 0; at < list->count; at += sizeof(uint64_t))
        store_u64(to + at, load_u64(list->items + at));
    to += list->count;
    list->count = 0;
    return varint_put(to, 0);
}

HOT_INLINE void put_step(struct writer *writer, struct call call, ByteVector *deeds,
                         ByteVector *needs)
{
    ByteVector *chunk = &writer->chunk;
    if (UNLIKELY(chunk->count >= writer->chunk_bytes))
        end_chunk(writer);
    int64_t change_ns = UNLIKELY(writer->scripts->change) ? row_change_take(&writer->change) : 0;
    uint64_t flags = (deeds && deeds->count ? STEP_HAS_DEEDS : 0) |
                     (needs && needs->count ? STEP_HAS_NEEDS : 0) |
                     (writer->skipped_ns ? STEP_SKIPS_CALLS : 0) |
                     (change_ns ? STEP_CHANGES_WORK : 0);
    VECTOR_RESERVE(*chunk, chunk->count + MAX_ENTRY_BYTES + (deeds ? deeds->count : 0) +
                               (needs ? needs->count : 0));
    uint8_t *to = chunk->items + chunk->count;
    to = varint_put(to, (uint64_t)call.site << STEP_FLAG_BITS | flags);
    to = varint_put(to, (uint64_t)(call.begin_ns - writer->end_ns));
    to = varint_put(to, (uint64_t)(call.end_ns - call.begin_ns));
    to = writer->skipped_ns ? varint_put(to, (uint64_t)writer->skipped_ns) : to;
    to = change_ns ? varint_put_signed(to, change_ns) : to;
    chunk->count = (size_t)(put_list(put_list(to, deeds), needs) - chunk->items);
    writer->end_ns = call.end_ns;
    writer->skipped_ns = 0;
    writer->script->step_count++;
}

static void take_gates(struct writer *writer, const struct call *call, uint32_t traits,
                       const struct transfer *transfer)
{
    int64_t lock = GATE_OF_FIRST_LOCK + MAX(transfer->peer, 0);
    if (traits & (TRAIT_UNLOCKS | TRAIT_POSTS | TRAIT_COMPLETES)) {
        CLEANUP(bytes_release) ByteVector opening = {0};
        PUT(&opening, NEED_TO_OPEN, transfer->communicator,
            traits & TRAIT_UNLOCKS ? lock
            : traits & TRAIT_POSTS ? GATE_OF_POSTS
                                   : GATE_OF_COMPLETES);
        put_step(writer, (struct call){call->site, call->begin_ns, call->begin_ns}, NULL, &opening);
        writer->prelude.inside_ns = 0;
    }
    if (traits & (TRAIT_LOCKS | TRAIT_AWAITS_POST | TRAIT_AWAITS_COMPLETE))
        PUT(&writer->needs, NEED_GATE, transfer->communicator,
            traits & TRAIT_LOCKS         ? lock
            : traits & TRAIT_AWAITS_POST ? GATE_OF_POSTS
                                         : GATE_OF_COMPLETES);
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
        send_count += transfer->role == ROLE_SEND && transfer->peer >= 0;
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

HOT_INLINE void need_meeting(struct writer *writer, int64_t site,
                             const struct collective_part *part)
{
    PUT(&writer->needs, NEED_MEETING, part->communicator, part->ordinal, site,
        is_root(writer, part), MAX(part->sent_bytes, part->received_bytes));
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
        PUT(&writer->deeds, DEED_ARRIVE, part->communicator, part->ordinal, is_root(writer, part));
        if (traits & TRAIT_DEFERS)
            *VECTOR_ADD(writer->meetings) = (struct deferred_meeting){number, call->site, *part};
        else
            need_meeting(writer, call->site, part);
    }
    return meets;
}

static void complete_meeting(struct writer *writer, int64_t opening_call)
{
    for (size_t at = 0; at < writer->meetings.count; at++) {
        struct deferred_meeting *meeting = &writer->meetings.items[at];
        if (meeting->call == opening_call) {
            need_meeting(writer, meeting->site, &meeting->part);
            *meeting = writer->meetings.items[--writer->meetings.count];
            return;
        }
    }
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

/* A tight loop of polls or a probe, and the call that ends it, become one step. */
static struct call join_prelude(struct writer *writer, struct call call)
{
    struct prelude prelude = writer->prelude;
    if (TIGHT_LOOP_PARTS * prelude.inside_ns < call.begin_ns - prelude.begin_ns)
        return call;
    writer->skipped_ns -= prelude.inside_ns;
    return (struct call){prelude.inside_ns > call.end_ns - call.begin_ns ? prelude.site : call.site,
                         prelude.begin_ns, call.end_ns};
}

static void add_to_prelude(struct prelude *prelude, const struct call *call)
{
    /* After work, a new loop begins. */
    if (TIGHT_LOOP_PARTS * (prelude->inside_ns + call->end_ns - call->begin_ns) <
            call->end_ns - prelude->begin_ns ||
        !prelude->inside_ns)
        *prelude = (struct prelude){call->begin_ns};
    prelude->inside_ns += call->end_ns - call->begin_ns;
    prelude->site = call->site;
}

HOT_INLINE void take_call(struct writer *writer, struct call call, int64_t index, int64_t number)
{
    const struct scripts *scripts = writer->scripts;
    uint32_t traits = scripts->traits[call.site];
    if (UNLIKELY(scripts->change))
        row_change_add_call(&writer->change, &call);
    bool is_named = take_transfers(writer, &call, index, number, traits);
    is_named |= take_collectives(writer, &call, index, number, traits);
    take_completions(writer, &call, index);
    take_messages(writer, &call);
    if (UNLIKELY(traits & TRAITS_OF_OPENMP))
        PUT(&writer->needs, NEED_TEAM);

    bool is_bare = !writer->deeds.count && !writer->needs.count;
    if (UNLIKELY(writer->prelude.inside_ns) && writer->needs.count && !is_named &&
        !(traits & TRAITS_OF_OPENMP))
        call = join_prelude(writer, call);
    if (UNLIKELY(traits & TRAIT_POLLS) && is_bare)
        add_to_prelude(&writer->prelude, &call);
    else
        writer->prelude.inside_ns = 0;

    if (!is_bare || (scripts->keeps_every_call && !(traits & TRAIT_POLLS)))
        put_step(writer, call, &writer->deeds, &writer->needs);
    else if (!(traits & TRAIT_KEEPS_TIME))
        writer->skipped_ns += call.end_ns - call.begin_ns;
}

/* False once it has passed the end. */
static bool take_block(struct writer *writer, const struct call_block_entry *entry, int64_t to_ns)
{
    struct call_block *block = &writer->block;
    call_block_read(block, writer->scripts->timeline, entry, PART_CALLS | PART_ALL_DETAILS);
    writer->next_transfer = writer->next_completion = writer->next_collective = 0;
    progress_advance(writer->scripts->progress, block->calls.count);
    for (size_t index = call_block_find(block, writer->end_ns); index < block->calls.count;
         index++) {
        struct call call = block->calls.items[index];
        if (UNLIKELY(call.begin_ns >= to_ns))
            return false;
        call.begin_ns = MAX(call.begin_ns, writer->end_ns);
        take_call(writer, call, (int64_t)index, (int64_t)(entry->first_call + index));
    }
    return true;
}

static void write_row(struct writer *writer, uint32_t index)
{
    const struct scripts *scripts = writer->scripts;
    const struct timeline *timeline = scripts->timeline;
    const struct timeline_row *row = &writer->row;
    writer->row = timeline_row(timeline, index);
    writer->script = &scripts->by_row[index];
    int64_t from_ns = MAX(row->work_begin_ns, scripts->from_ns);
    int64_t to_ns = MIN(row->work_end_ns, scripts->to_ns);
    if (from_ns >= to_ns)
        return;

    writer->end_ns = writer->script->begin_ns = from_ns;
    writer->skipped_ns = writer->prelude.inside_ns = 0;
    writer->meetings.count = 0;
    int_map_clear(&writer->sends_by_call);
    receives_start(&writer->receives, timeline, row->rank, index, from_ns);
    if (scripts->change)
        row_change_start(&writer->change, scripts->change, index, from_ns);
    for (uint64_t at = row_find_block(timeline, row, from_ns); at < row->blocks.count; at++) {
        struct call_block_entry entry = row_block_entry(timeline, row, at);
        if (!take_block(writer, &entry, to_ns))
            break;
    }
    struct call last = {0, MAX(to_ns, writer->end_ns), MAX(to_ns, writer->end_ns)};
    if (scripts->change)
        row_change_add_call(&writer->change, &last);
    put_step(writer, last, NULL, NULL);
    end_chunk(writer);
}

static void write_rows(struct tasks *tasks, void *data)
{
    struct scripts *scripts = data;
    g_autofree struct writer *writer = g_new0(struct writer, 1);
    writer->scripts = scripts;
    writer->chunk_bytes =
        CLAMP(ALL_CHUNKS_BYTES / tasks->count, LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES);
    writer->knows_requests = scripts->timeline->header.origin != ORIGIN_PARAVER;
    for (size_t row; tasks_next(tasks, &row);)
        write_row(writer, (uint32_t)row);
    call_block_release(&writer->block);
    int_map_release(&writer->sends_by_call);
    receives_release(&writer->receives);
    row_change_release(&writer->change);
    g_free(writer->meetings.items);
    g_free(writer->deeds.items);
    g_free(writer->needs.items);
    g_free(writer->chunk.items);
}

void scripts_write(struct scripts *scripts)
{
    scripts->by_row = g_new0(struct script, scripts->timeline->row_count);
    progress_begin(scripts->progress, "finding what each call waits for",
                   timeline_call_count(scripts->timeline));
    workers_run(scripts->timeline->row_count, write_rows, scripts);
}

void scripts_release(struct scripts *scripts)
{
    for (uint32_t row = 0; scripts->by_row && row < scripts->timeline->row_count; row++)
        g_free(scripts->by_row[row].chunks.items);
    g_free(scripts->by_row);
}
