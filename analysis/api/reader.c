#include "analysis/api/reader.h"

#include "analysis/profile/full_file.h"
#include "merger/progress.h"

#include <inttypes.h>

static int compare_rows(const void *left, const void *right)
{
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    return (one > other) - (one < other);
}

static int choose_rows(ranktape_reader *reader, const ranktape_trace *trace, int32_t rank,
                       int32_t thread)
{
    const struct timeline *timeline = trace->run->timeline;
    GArray *rows = trace->selection.rows;
    reader->row_count = rows->len;
    if (rank == RANKTAPE_ALL)
        return thread == RANKTAPE_ALL ? 0 : ranktape_fail("a thread needs its rank");
    if ((uint32_t)rank >= timeline->rank_count)
        return ranktape_fail("there is no rank %" PRId32 "; the run has ranks 0 to %" PRIu32, rank,
                             timeline->rank_count - 1);
    struct timeline_rank record = timeline_rank(timeline, (uint32_t)rank);
    if (trace_check(trace))
        return -1;
    if (!g_array_binary_search(rows, &record.first_row, compare_rows, &reader->first_row))
        return ranktape_fail("rank %" PRId32 " is not among the chosen ranks", rank);
    reader->row_count = record.row_count;
    if (thread == RANKTAPE_ALL)
        return 0;
    if ((uint32_t)thread >= record.row_count)
        return ranktape_fail("there is no thread %" PRId32 "; rank %" PRId32
                             " has threads 0 to %" PRIu32,
                             thread, rank, record.row_count - 1);
    reader->first_row += (guint)thread;
    reader->row_count = 1;
    reader->has_one_thread = true;
    return 0;
}

ranktape_reader *ranktape_read(const ranktape_trace *trace, int32_t rank, int32_t thread)
{
    g_autofree ranktape_reader *reader = g_new0(ranktape_reader, 1);
    if (!trace_timeline(trace) || choose_rows(reader, trace, rank, thread))
        return NULL;
    reader->trace = trace_copy(trace);
    return g_steal_pointer(&reader);
}

void ranktape_close_reader(ranktape_reader *reader)
{
    if (!reader)
        return;
    for (size_t sort = 0; sort < SORTS; sort++)
        bytes_release(&reader->cursors[sort].batch);
    call_block_release(&reader->block);
    g_free(reader->names);
    int_map_release(&reader->row_ids);
    ranktape_close(reader->trace);
    g_free(reader);
}

static void note_gap(const ranktape_trace *trace, const struct cursor *cursor)
{
    static const char *const names[SORTS] = {"calls",  "states",  "messages", "regions",
                                             "values", "samples", "counts"};
    const struct selection *selection = &trace->selection;
    bool lacks = cursor->sort >= SORT_SAMPLES && lacks_samples(&cursor->row, selection);
    lacks |= cursor->sort != SORT_SAMPLES && lacks_marks(&cursor->row, selection) &&
             cursor->row.summed.end_ns > selection->from_ns;
    unsigned bit = 1U << cursor->sort;
    if (lacks && !(trace->run->noted_gaps & bit)) {
        trace->run->noted_gaps |= bit;
        observer_note(&api_observer,
                      "warning: a rank's file was full, so its later %s cannot be read one by one",
                      names[cursor->sort]);
    }
}

static bool begin_row(const ranktape_reader *reader, struct cursor *cursor)
{
    const ranktape_trace *trace = reader->trace;
    if (cursor->rows_begun == reader->row_count)
        return false;
    uint32_t number =
        g_array_index(trace->selection.rows, uint32_t, reader->first_row + cursor->rows_begun);
    *cursor = (struct cursor){
        .sort = cursor->sort,
        .rows_begun = cursor->rows_begun + 1,
        .row_number = number,
        .row = timeline_row(trace->run->timeline, number),
        .batch = cursor->batch,
    };
    note_gap(trace, cursor);
    return true;
}

int reader_next(ranktape_reader *reader, enum event_sort sort, take_block *take, size_t event_bytes)
{
    if (!trace_timeline(reader ? reader->trace : NULL))
        return -1;
    struct cursor *cursor = &reader->cursors[sort];
    cursor->sort = sort;
    cursor->batch.count = 0;
    while (!cursor->batch.count && (cursor->is_in_row || begin_row(reader, cursor)))
        cursor->is_in_row = take(reader, cursor);
    return trace_check(reader->trace) ? -1 : (int)(cursor->batch.count / event_bytes);
}
