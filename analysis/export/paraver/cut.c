#include "analysis/export/paraver/cut.h"

#include "analysis/paraver/numbering.h"
#include "analysis/paraver/reader.h"
#include "formats/totals.h"

static const struct paraver_filter all_lines = {ALL_STREAMS & ~STREAM_BIT(FOREIGN_RECEIVES)};

struct cut cut_new(const struct export_job *job)
{
    struct cut cut = {paraver_trace_open(job->timeline, job->selection, job->path), job->progress,
                      g_new0(struct cut_task, job->timeline->rank_count)};
    cut.application_sizes = g_new0(uint32_t, cut.trace->applications.count);
    for (guint index = 0; index < job->selection->rows->len; index++) {
        uint32_t rank =
            cut.trace->threads[g_array_index(job->selection->rows, uint32_t, index)].rank;
        if (cut.tasks[rank].task)
            continue;
        uint32_t task = ++cut.application_sizes[cut.trace->tasks[rank].application];
        cut.application_count += task == 1;
        *VECTOR_ADD(cut.ranks) = rank;
        cut.tasks[rank] = (struct cut_task){cut.application_count, task, (uint32_t)cut.ranks.count};
    }
    return cut;
}

void cut_release(struct cut *cut)
{
    paraver_trace_close(cut->trace);
    g_free(cut->tasks);
    g_free(cut->ranks.items);
    g_free(cut->application_sizes);
}

struct cutter {
    struct sort_feed *feed;
    const struct cut *cut;
    uint32_t row;
    uint32_t cpu;
    int64_t from_ns;
    int64_t to_ns;
    int64_t last_ns; /* what happens at the very end of a whole trace is in it */
    struct paraver_reader reader;
    ForeignEventVector events;
};

static void put_events(struct cutter *cutter, int64_t time_ns, const struct foreign_event *events,
                       size_t count)
{
    if (count)
        sort_feed_add(cutter->feed, cutter->row,
                      &(struct foreign_record){time_ns - cutter->from_ns, FOREIGN_EVENTS,
                                               cutter->cpu, .events = events,
                                               .event_count = count});
}

static bool is_inside(const struct cutter *cutter, int64_t time_ns)
{
    return time_ns >= cutter->from_ns && time_ns <= cutter->last_ns;
}

/* A message that is sent in the cut and arrives after it is kept as a send without a receive. */
static void cut_message(struct cutter *cutter, struct foreign_record record)
{
    struct foreign_message *message = &record.message;
    uint32_t task =
        cutter->cut->tasks[cutter->cut->trace->threads[message->receiver_row].rank].task_overall;
    if (!task || !is_inside(cutter, message->logical_send_ns))
        return;
    if (message->physical_receive_ns < cutter->from_ns ||
        message->physical_receive_ns > cutter->to_ns) {
        struct foreign_event events[] = {
            {TYPE_LONE_SEND_BYTES, false, (uint64_t)message->size_bytes},
            {TYPE_LONE_SEND_TASK, false, task}};
        put_events(cutter, message->logical_send_ns, events, G_N_ELEMENTS(events));
        return;
    }
    int64_t *times[] = {&record.time_ns, &message->logical_send_ns, &message->physical_send_ns,
                        &message->logical_receive_ns, &message->physical_receive_ns};
    for (size_t index = 0; index < G_N_ELEMENTS(times); index++)
        *times[index] = CLAMP(*times[index], cutter->from_ns, cutter->to_ns) - cutter->from_ns;
    sort_feed_add(cutter->feed, cutter->row, &record);
}

/* At the cut's start, the exit from an earlier call goes. At its end, only what closes stays. */
static void cut_events(struct cutter *cutter, const struct foreign_record *record)
{
    const struct cut *cut = cutter->cut;
    bool has_entered = !cutter->from_ns || record->time_ns > cutter->from_ns;
    cutter->events.count = 0;
    for (size_t index = 0; index < record->event_count; index++) {
        struct foreign_event event = record->events[index];
        bool is_call = paraver_type_is_mpi(event.type);
        if (event.type >= TYPE_SUMMED_NS && event.type <= TYPE_LAST_SUMMED)
            continue;
        has_entered |= is_call && event.value;
        if (event.type == TYPE_LONE_SEND_TASK)
            event.value = event.value - 1 < cut->trace->timeline->rank_count
                              ? cut->tasks[event.value - 1].task_overall
                              : 0;
        if (record->time_ns > cutter->last_ns ? !event.value && !is_call : has_entered || !is_call)
            *VECTOR_ADD(cutter->events) = event;
    }
    put_events(cutter, record->time_ns, cutter->events.items, cutter->events.count);
}

static void cut_record(struct cutter *cutter, const struct foreign_record *record)
{
    cutter->cpu = record->cpu;
    if (record->stream == FOREIGN_SENDS) {
        cut_message(cutter, *record);
    } else if (record->stream == FOREIGN_EVENTS) {
        cut_events(cutter, record);
    } else if (record->time_ns <= cutter->last_ns &&
               (record->time_ns >= cutter->from_ns || record->end_ns > cutter->from_ns)) {
        struct foreign_record state = *record;
        state.time_ns = MAX(state.time_ns, cutter->from_ns) - cutter->from_ns;
        state.end_ns = CLAMP(state.end_ns, cutter->from_ns, cutter->to_ns) - cutter->from_ns;
        sort_feed_add(cutter->feed, cutter->row, &state);
    }
}

/* A call that spans an edge is entered or left there. One that began earlier counts as none. */
static void cut_row_records(struct cutter *cutter)
{
    static const struct paraver_filter sends = {STREAM_BIT(FOREIGN_SENDS)};
    const struct paraver_trace *trace = cutter->cut->trace;
    const struct foreign_record *record;
    cutter->cpu = trace->threads[cutter->row].cpu;
    struct foreign_event entry[] = {paraver_call_spanning(trace, cutter->row, cutter->from_ns),
                                    {TYPE_CALL_COUNT}};
    put_events(cutter, cutter->from_ns, entry, entry[0].type ? G_N_ELEMENTS(entry) : 0);
    paraver_reader_start(&cutter->reader, trace, &all_lines, cutter->row, cutter->from_ns);
    while ((record = paraver_reader_next(&cutter->reader)) && record->time_ns <= cutter->to_ns)
        cut_record(cutter, record);
    if (cutter->last_ns == cutter->to_ns)
        return;

    /* Sends are in the order of the ends of their calls. */
    paraver_reader_start(&cutter->reader, trace, &sends, cutter->row, cutter->to_ns + 1);
    while ((record = paraver_reader_next(&cutter->reader)) &&
           record->message.logical_send_ns <= cutter->last_ns)
        cut_record(cutter, record);
    struct foreign_event exit = {paraver_call_spanning(trace, cutter->row, cutter->to_ns).type};
    exit.type =
        exit.type ? exit.type : paraver_call_spanning(trace, cutter->row, cutter->last_ns).type;
    put_events(cutter, cutter->to_ns, &exit, exit.type != 0);
}

static void put_total(struct cutter *cutter, int64_t time_ns, const struct total *total,
                      uint32_t type, uint64_t value)
{
    struct foreign_event events[] = {{TYPE_SUMMED_COUNT, false, (uint64_t)total->count},
                                     {TYPE_SUMMED_AMOUNT, false, (uint64_t)total->sum},
                                     {type, false, value}};
    if (value && (total->count || total->sum))
        put_events(cutter, time_ns, events, G_N_ELEMENTS(events));
}

static void cut_totals(struct cutter *cutter)
{
    const struct paraver_trace *trace = cutter->cut->trace;
    struct timeline_row row = timeline_row(trace->timeline, cutter->row);
    CLEANUP(totals_release) struct totals totals = {0};
    if (!totals_of_summed(&totals, trace->timeline, &row, cutter->from_ns, cutter->to_ns))
        return;
    int64_t time_ns = MAX(row.summed.begin_ns, cutter->from_ns);
    struct foreign_event length = {TYPE_SUMMED_NS, false,
                                   (uint64_t)(MIN(row.summed.end_ns, cutter->to_ns) - time_ns)};
    cutter->cpu = trace->threads[cutter->row].cpu;
    put_events(cutter, time_ns, &length, 1);
    for (uint32_t kind = 0; kind < totals.by_kind.count; kind++) {
        struct foreign_event entry = paraver_call_entry(trace, kind);
        put_total(cutter, time_ns, &totals.by_kind.items[kind],
                  TYPE_SUMMED_CALL + entry.type - TYPE_POINT_TO_POINT, entry.value);
    }
    for (size_t at = 0; at < totals.listed.count; at++) {
        const struct total *sent = &totals.listed.items[at];
        if (sent->key < trace->timeline->rank_count)
            put_total(cutter, time_ns, sent, TYPE_SUMMED_TASK,
                      cutter->cut->tasks[sent->key].task_overall);
    }
}

static void cut_rows(struct sort_feed *feed)
{
    const struct paraver_trace *trace = feed->trace;
    const struct selection *selection = trace->selection;
    bool has_end = selection->to_ns >= trace->timeline->header.duration_ns;
    bool is_whole =
        has_end && !selection->from_ns && selection->rows->len == trace->timeline->row_count;
    struct cutter cutter = {feed, feed->data, .from_ns = selection->from_ns,
                            .to_ns = selection->to_ns, .last_ns = selection->to_ns - !has_end};
    for (uint32_t index = feed->first; index < feed->end; index++) {
        cutter.row = g_array_index(selection->rows, uint32_t, index);
        if (is_whole) {
            paraver_reader_start(&cutter.reader, trace, &all_lines, cutter.row, 0);
            for (const struct foreign_record *record;
                 (record = paraver_reader_next(&cutter.reader));)
                sort_feed_add(feed, cutter.row, record);
        } else {
            cut_row_records(&cutter);
        }
        /* A whole .prv has its own. */
        if (!is_whole || trace->numbering)
            cut_totals(&cutter);
        progress_advance(cutter.cut->progress, 1);
    }
    paraver_reader_release(&cutter.reader);
    g_free(cutter.events.items);
}

struct log_store *cut_sort(const struct cut *cut, GError **error)
{
    uint32_t row_count = cut->trace->selection->rows->len;
    progress_begin(cut->progress, "sorting", row_count);
    return paraver_prepare(cut->trace, &all_lines, error)
               ? log_store_new_sorted(
                     (struct sort_job){cut->trace, row_count, cut_rows, (void *)cut}, error)
               : NULL;
}
