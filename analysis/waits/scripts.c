#include "analysis/waits/script_entries.h"
#include "merger/workers.h"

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

static void note_fork(const struct event *team, void *data)
{
    struct writer *writer = data;
    *VECTOR_ADD(writer->forks_ns) = team->begin_ns;
}

static int compare_latest_first(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
    return (one < other) - (one > other);
}

static void find_forks(struct writer *writer, struct series_range teams)
{
    writer->forks_ns.count = 0;
    series_visit(teams, note_fork, writer);
    if (writer->forks_ns.count)
        qsort(writer->forks_ns.items, writer->forks_ns.count, sizeof(int64_t),
              compare_latest_first);
}

static void put_forks(struct writer *writer, int64_t after_ns, int64_t until_ns)
{
    while (writer->forks_ns.count &&
           writer->forks_ns.items[writer->forks_ns.count - 1] <= until_ns) {
        int64_t time_ns = writer->forks_ns.items[--writer->forks_ns.count];
        struct call fork = {0, time_ns, time_ns};
        if (time_ns < after_ns)
            continue;
        if (writer->scripts->change)
            row_change_add_call(&writer->change, &fork);
        PUT(&writer->mark, NEED_TO_FORK);
        put_mark(writer, fork, &writer->mark);
    }
}

/* Returns how far it has come. A call that never returned keeps its time, and needs nothing. */
static int64_t take_block(struct writer *writer, const struct call_block_entry *entry,
                          int64_t now_ns, int64_t to_ns)
{
    const struct timeline_row *row = &writer->row;
    struct call_block *block = &writer->block;
    call_block_read(block, writer->scripts->timeline, entry, PART_CALLS | PART_ALL_DETAILS);
    writer->next_transfer = writer->next_completion = writer->next_collective = 0;
    progress_advance(writer->scripts->progress, block->calls.count);
    for (size_t index = call_block_find(block, now_ns); index < block->calls.count; index++) {
        struct call call = block->calls.items[index];
        uint64_t number = entry->first_call + index;
        if (UNLIKELY(call.begin_ns >= to_ns))
            return INT64_MAX;
        call.begin_ns = MAX(call.begin_ns, now_ns);
        call.end_ns = MIN(call.end_ns, row->work_end_ns);
        if (UNLIKELY(writer->forks_ns.count))
            put_forks(writer, now_ns, call.begin_ns);
        if (UNLIKELY(row->ends_in_call && number + 1 == row->call_count) &&
            !(writer->scripts->traits[call.site] & TRAITS_OF_OPENMP))
            call.site = 0;
        take_call(writer, call, (int64_t)index, (int64_t)number);
        now_ns = call.end_ns;
    }
    return now_ns;
}

static void write_row(struct writer *writer, uint32_t index)
{
    const struct scripts *scripts = writer->scripts;
    const struct timeline *timeline = scripts->timeline;
    const struct timeline_row *row = &writer->row;
    writer->row = timeline_row(timeline, index);
    writer->script = &scripts->by_row[index];
    writer->chunks.row = &writer->script->chunks;
    int64_t now_ns = row->work_begin_ns, to_ns = MIN(row->work_end_ns, scripts->to_ns);
    if (now_ns >= to_ns)
        return;

    writer->end_ns = writer->script->begin_ns = now_ns;
    writer->script->end_ns = row->work_end_ns;
    writer->skipped_ns = writer->prelude.inside_ns = 0;
    writer->meetings.count = 0;
    int_map_clear(&writer->meeting_by_call);
    int_map_clear(&writer->sends_by_call);
    receives_start(&writer->receives, timeline, row->rank, index, now_ns);
    if (scripts->change)
        row_change_start(&writer->change, scripts->change, index);
    struct record_list teams =
        row->thread ? (struct record_list){0} : series_find(timeline, row, SERIES_TEAMS, 0);
    for (uint64_t at = row_find_block(timeline, row, now_ns);
         at < row->blocks.count && now_ns < to_ns; at++) {
        struct call_block_entry entry = row_block_entry(timeline, row, at);
        find_forks(writer, (struct series_range){timeline, teams, now_ns, entry.end_ns});
        now_ns = take_block(writer, &entry, now_ns, to_ns);
    }
    struct call last = {0, MAX(to_ns, writer->end_ns), MAX(to_ns, writer->end_ns)};
    if (scripts->change)
        row_change_add_call(&writer->change, &last);
    put_step(writer, last, NULL, NULL);
    chunk_writer_end_chunk(&writer->chunks, true);
}

static void write_rows(struct tasks *tasks, void *data)
{
    struct scripts *scripts = data;
    g_autofree struct writer *writer = g_new0(struct writer, 1);
    writer->scripts = scripts;
    writer->chunks = chunk_writer_for(scripts->file, tasks->count);
    writer->knows_requests = scripts->timeline->header.origin != ORIGIN_PARAVER;
    for (size_t row; tasks_next(tasks, &row);)
        write_row(writer, (uint32_t)row);
    call_block_release(&writer->block);
    int_map_release(&writer->meeting_by_call);
    int_map_release(&writer->sends_by_call);
    receives_release(&writer->receives);
    row_change_release(&writer->change);
    g_free(writer->meetings.items);
    g_free(writer->deeds.items);
    g_free(writer->needs.items);
    g_free(writer->mark.items);
    g_free(writer->forks_ns.items);
    g_free(writer->chunks.bytes.items);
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
        g_free(scripts->by_row[row].chunks.runs.items);
    g_free(scripts->by_row);
}
