#include "analysis/api/reader.h"

static const char *const categories[] = {
    [CLASS_OTHER] = "other",
    [CLASS_STARTUP] = "startup",
    [CLASS_SHUTDOWN] = "shutdown",
    [CLASS_SEND] = "send",
    [CLASS_RECEIVE] = "receive",
    [CLASS_WAIT] = "wait",
    [CLASS_POLL] = "poll",
    [CLASS_COLLECTIVE] = "collective",
    [CLASS_COMMUNICATOR] = "communicator",
    [CLASS_ONE_SIDED] = "one_sided",
    [CLASS_FILE] = "file",
    [CLASS_OPENMP] = "openmp",
    [CLASS_PAUSE] = "pause",
    [CLASS_STATE] = "state",
};

static struct call_name *names_of_kinds(const struct timeline *timeline)
{
    struct call_name *names = g_new(struct call_name, timeline->kind_count);
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++) {
        size_t call_class = timeline->kinds[kind].call_class;
        names[kind] = (struct call_name){
            timeline_kind_name(timeline, kind),
            kind == KIND_UNRECORDED ? "lost"
                                    : categories[MIN(call_class, G_N_ELEMENTS(categories) - 1)],
            timeline_kind_is_mpi(timeline, kind),
        };
    }
    return names;
}

HOT_INLINE void join(int32_t *field, int64_t number)
{
    if (number >= 0)
        *field = *field == RANKTAPE_NONE || *field == number ? (int32_t)number : RANKTAPE_SEVERAL;
}

HOT_INLINE void add_bytes(int64_t *sum, int64_t size_bytes)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)size_bytes);
}

HOT_INLINE void add_transfer(struct ranktape_call *call, const struct transfer *transfer)
{
    int64_t role = transfer->role;
    if (role == ROLE_USE || role == ROLE_FAILED)
        return;
    bool is_message = role < ROLE_USE, is_outward = role == ROLE_SEND || role == ROLE_GIVE;
    if (is_message && transfer->peer == PEER_NONE)
        return;
    join(is_outward ? &call->destination : &call->source, transfer->peer);
    if (is_message)
        join(&call->tag, transfer->tag);
    if (role != ROLE_PROBE && role != ROLE_FOUND)
        add_bytes(is_outward ? &call->sent_bytes : &call->receive_bytes, transfer->size_bytes);
}

static void add_details(struct ranktape_call *calls, const struct call_block *block)
{
    size_t count = block->calls.count;
    for (size_t at = 0; at < block->folds.count; at++) {
        const struct fold *fold = &block->folds.items[at];
        if ((size_t)fold->call < count && calls[fold->call].count)
            calls[fold->call].count = fold->count;
    }
    for (size_t at = 0; at < block->transfers.count; at++) {
        const struct transfer *transfer = &block->transfers.items[at];
        if ((size_t)transfer->call < count && calls[transfer->call].count)
            add_transfer(&calls[transfer->call], transfer);
    }
    for (size_t at = 0; at < block->collectives.count; at++) {
        const struct collective_part *part = &block->collectives.items[at];
        if ((size_t)part->call >= count || !calls[part->call].count)
            continue;
        struct ranktape_call *call = &calls[part->call];
        join(&call->root, part->root == PEER_THIS_ROOT ? call->rank : part->root);
        add_bytes(&call->sent_bytes, part->sent_bytes);
        add_bytes(&call->receive_bytes, part->received_bytes);
    }
}

static size_t keep_chosen(struct ranktape_call *calls, size_t count, const struct call_name *names,
                          bool wants_mpi)
{
    size_t kept_count = 0;
    for (size_t at = 0; at < count; at++) {
        if (calls[at].begin_ns >= calls[at].end_ns || names[calls[at].name_id].is_mpi != wants_mpi)
            continue;
        if (kept_count != at)
            calls[kept_count] = calls[at];
        kept_count++;
    }
    return kept_count;
}

/* Returns how many are MPI's. A compound literal would zero each call first, which is slow. */
static size_t describe_calls(struct ranktape_call *restrict calls, const ranktape_reader *reader,
                             const struct timeline_row *row)
{
    const ranktape_trace *trace = reader->trace;
    const struct timeline_site *sites = trace->run->timeline->sites;
    size_t mpi_count = 0;
    for (size_t at = 0; at < reader->block.calls.count; at++) {
        const struct call *stored = &reader->block.calls.items[at];
        struct timeline_site site = sites[stored->site];
        struct ranktape_call *call = &calls[at];
        call->name = reader->names[site.kind].name;
        call->category = reader->names[site.kind].category;
        call->begin_ns = MAX(stored->begin_ns, trace->selection.from_ns);
        call->end_ns = MIN(stored->end_ns, trace->selection.to_ns);
        call->count = stored->begin_ns >= trace->selection.from_ns;
        call->sent_bytes = call->receive_bytes = 0;
        call->rank = (int32_t)row->rank;
        call->thread = (int32_t)row->thread;
        call->destination = call->source = call->root = call->tag = RANKTAPE_NONE;
        call->name_id = (int32_t)site.kind;
        call->stack = site.frame;
        mpi_count += reader->names[site.kind].is_mpi;
    }
    return mpi_count;
}

static bool take_calls(ranktape_reader *reader, struct cursor *cursor)
{
    const struct timeline *timeline = reader->trace->run->timeline;
    int64_t from_ns = reader->trace->selection.from_ns, to_ns = reader->trace->selection.to_ns;
    if (!cursor->next_block)
        cursor->next_block = row_find_block(timeline, &cursor->row, from_ns);
    if (cursor->next_block >= cursor->row.blocks.count)
        return false;
    struct call_block_entry entry = row_block_entry(timeline, &cursor->row, cursor->next_block++);
    if (entry.begin_ns >= to_ns)
        return false;
    bool wants_mpi = cursor->sort == SORT_CALLS;
    struct call_block *block = &reader->block;
    call_block_read(block, timeline, &entry, PART_CALLS | (wants_mpi ? PART_ALL_DETAILS : 0));
    reader->names = reader->names ? reader->names : names_of_kinds(timeline);

    size_t count = block->calls.count;
    VECTOR_RESERVE(cursor->batch, count * sizeof(struct ranktape_call));
    struct ranktape_call *calls = (struct ranktape_call *)cursor->batch.items;
    size_t mpi_count = describe_calls(calls, reader, &cursor->row);
    add_details(calls, block);
    if (mpi_count != (wants_mpi ? count : 0) || entry.begin_ns < from_ns || entry.end_ns > to_ns)
        count = keep_chosen(calls, count, reader->names, wants_mpi);
    cursor->batch.count = count * sizeof *calls;
    return true;
}

int ranktape_next_calls(ranktape_reader *reader, const struct ranktape_call **calls)
{
    return READER_NEXT(reader, SORT_CALLS, take_calls, calls);
}

int ranktape_next_states(ranktape_reader *reader, const struct ranktape_call **states)
{
    return READER_NEXT(reader, SORT_STATES, take_calls, states);
}
