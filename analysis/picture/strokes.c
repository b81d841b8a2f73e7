#include "analysis/picture/strokes.h"

#include "analysis/cqa/notes.h"
#include "analysis/profile/sites.h"
#include "formats/series.h"

enum {
    SAMPLES_PER_NODE = 512,
    /* Summing a bin reads a block at each of its ends. */
    SAMPLES_PER_SUM = 4 * SAMPLES_PER_NODE,
    /* A reading of a counter says nothing without the one before it. */
    COUNTER_REACH_NS = 250000000,
};

struct row_reading {
    struct stroke_reader *reader;
    uint32_t number;
    struct timeline_row row;
    int64_t last_ns;
    VECTOR(struct stroke) covered;
};

static struct row_reading start_row(struct stroke_reader *reader, uint32_t row)
{
    return (struct row_reading){reader, row, timeline_row(reader->source->timeline, row)};
}

HOT_INLINE void give(const struct row_reading *reading, int64_t begin_ns, int64_t end_ns,
                     uint64_t code, double amount)
{
    if (end_ns > begin_ns)
        reading->reader->take(reading->reader,
                              &(struct stroke){reading->number, begin_ns, end_ns, code, amount});
}

static struct series_range series_of(const struct row_reading *reading, enum series_type type,
                                     uint32_t index)
{
    const struct stroke_reader *reader = reading->reader;
    const struct timeline *timeline = reader->source->timeline;
    return (struct series_range){timeline, series_find(timeline, &reading->row, type, index),
                                 reader->span.from_ns, reader->span.to_ns};
}

static void give_sample(const struct event *sample, void *data)
{
    const struct row_reading *reading = data;
    const struct loop_profile *loops = reading->reader->source->loops;
    uint64_t code = (uint64_t)sample->subject;
    if (loops) {
        struct loop_stack stack = hot_loops_stack(&loops->hot, code);
        if (stack.is_waiting || stack.loop == NO_LOOP)
            return;
        code = stack.loop;
    }
    give(reading, sample->begin_ns, sample->begin_ns + sample->length_ns, code, 0);
}

static void give_sums(struct row_reading *reading, struct series_range range)
{
    CLEANUP(int_map_release) struct int_map sums = {0};
    const struct stroke_reader *reader = reading->reader;
    for (; range.from_ns < reader->span.to_ns && !*reader->cancel; range.from_ns = range.to_ns) {
        range.to_ns = range.from_ns + (INT64_C(1) << reader->shift);
        int_map_clear(&sums);
        series_sum(range, &sums);
        for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&sums, sum));)
            give_sample(&(struct event){range.from_ns, sum->second, (int64_t)int_map_key(sum)},
                        reading);
    }
}

static void read_samples(struct stroke_reader *reader, uint32_t row)
{
    struct row_reading reading = start_row(reader, row);
    int64_t bin_count = (reader->source->timeline->header.duration_ns >> reader->shift) + 1;
    for (enum series_type type = SERIES_ON_CPU; type <= SERIES_OFF_CPU; type++) {
        struct series_range range = series_of(&reading, type, 0);
        if (range.nodes.count * SAMPLES_PER_NODE / (uint64_t)bin_count > SAMPLES_PER_SUM)
            give_sums(&reading, range);
        else
            series_visit_overlapping(range, give_sample, &reading);
    }
}

static void keep_frame(const struct event *sample, void *frame)
{
    *(uint32_t *)frame = (uint32_t)sample->subject;
}

uint32_t frame_sampled_at(const struct timeline *timeline, const struct timeline_row *row,
                          int64_t time_ns)
{
    uint32_t frame = 0;
    for (enum series_type type = SERIES_ON_CPU; type <= SERIES_OFF_CPU && !frame; type++)
        series_visit_overlapping((struct series_range){timeline,
                                                       series_find(timeline, row, type, 0), time_ns,
                                                       time_ns + 1},
                                 keep_frame, &frame);
    return frame;
}

/* The program's own innermost function, or the call that it is in. */
static const char *frame_function_name(struct contexts *contexts, uint32_t frame)
{
    uint32_t node = context_of_frame(contexts, frame);
    if (!context_function(contexts, node).is_waiting)
        node = context_caller(contexts, node, context_depth_of_own_code(contexts, node));
    return context_function(contexts, node).name;
}

static char *name_function(struct stroke_source *source, uint64_t frame)
{
    return g_strdup(frame_function_name(&source->contexts, (uint32_t)frame));
}

struct stroke_source strokes_of_functions(const struct timeline *timeline)
{
    return (struct stroke_source){timeline, read_samples, name_function, FAMILY_FUNCTION,
                                  .contexts = {timeline}};
}

static char *name_loop(struct stroke_source *source, uint64_t loop)
{
    return loop_title(source->loops->hot.loops.items[loop].row);
}

struct stroke_source strokes_of_loops(const struct loop_profile *loops)
{
    return (struct stroke_source){loops->hot.timeline, read_samples, name_loop, FAMILY_LOOP,
                                  .loops = loops};
}

/* Regions come as they end, so one shows wherever none that came before it does. Those within one
 * bin are remembered as one, whose amount is the gaps between them. */
static void give_region(const struct event *region, void *data)
{
    struct row_reading *reading = data;
    struct stroke own = {.begin_ns = region->begin_ns,
                         .end_ns = region->begin_ns + MAX(region->length_ns, 1)};
    int64_t open_until_ns = own.end_ns;
    const struct stroke *inner;
    for (; reading->covered.count &&
           (inner = &reading->covered.items[reading->covered.count - 1])->end_ns > own.begin_ns &&
           inner->begin_ns < own.end_ns;
         reading->covered.count--) {
        give(reading, inner->end_ns, open_until_ns, (uint64_t)region->subject, 0);
        give(reading, inner->begin_ns, inner->begin_ns + (int64_t)inner->amount,
             (uint64_t)region->subject, 0);
        open_until_ns = inner->begin_ns;
    }
    give(reading, own.begin_ns, open_until_ns, (uint64_t)region->subject, 0);
    own.begin_ns = MIN(own.begin_ns, open_until_ns);
    struct stroke *last =
        reading->covered.count ? &reading->covered.items[reading->covered.count - 1] : NULL;
    if (last && last->end_ns <= own.begin_ns &&
        !((last->begin_ns ^ own.end_ns) >> reading->reader->shift)) {
        last->amount += (double)(own.begin_ns - last->end_ns);
        last->end_ns = own.end_ns;
    } else {
        *VECTOR_ADD(reading->covered) = own;
    }
}

static char *name_text(struct stroke_source *source, uint64_t text)
{
    return g_strdup(timeline_text(source->timeline, (uint32_t)text));
}

static void read_regions(struct stroke_reader *reader, uint32_t row)
{
    struct row_reading reading = start_row(reader, row);
    series_visit_overlapping(
        series_of(&reading, reader->source->name == name_text ? SERIES_REGIONS : SERIES_TEAMS, 0),
        give_region, &reading);
    g_free(reading.covered.items);
}

struct stroke_source strokes_of_regions(const struct timeline *timeline)
{
    return (struct stroke_source){timeline, read_regions, name_text, FAMILY_REGION};
}

static char *name_team(struct stroke_source *source, uint64_t frame)
{
    CLEANUP(table_release) struct table texts = {0};
    struct timeline_place place = frame_own_place(source->timeline, (uint32_t)frame);
    return g_strconcat("parallel at ",
                       text_or(value_of_place(&texts, source->timeline, place), "an unknown place"),
                       NULL);
}

struct stroke_source strokes_of_teams(const struct timeline *timeline)
{
    return (struct stroke_source){timeline, read_regions, name_team, FAMILY_REGION};
}

static void give_flag(const struct event *event, void *data)
{
    give(data, event->begin_ns, event->begin_ns + 1, (uint64_t)event->subject, event_value(event));
}

static void read_flags(struct stroke_reader *reader, uint32_t row)
{
    struct row_reading reading = start_row(reader, row);
    series_visit(series_of(&reading, SERIES_VALUES, 0), give_flag, &reading);
    series_visit(series_of(&reading, SERIES_REGIONS, 0), give_flag, &reading);
}

struct stroke_source strokes_of_flags(const struct timeline *timeline)
{
    return (struct stroke_source){timeline, read_flags, name_text, FAMILY_REGION};
}

static char *name_wait(G_GNUC_UNUSED struct stroke_source *source, uint64_t kind)
{
    return g_strdup(wait_kind_title((int64_t)kind));
}

static void give_wait(const struct logged_wait *wait, void *data)
{
    struct stroke_reader *reader = data;
    reader->take(reader, &(struct stroke){(uint32_t)wait->row, wait->begin_ns,
                                          wait->begin_ns + wait->length_ns, (uint64_t)wait->kind});
}

struct stroke_source strokes_of_waits(const struct timeline *timeline, const struct wait_log *waits)
{
    return (struct stroke_source){timeline, NULL, name_wait, FAMILY_VALUE, .waits = waits};
}

HOT_INLINE void read_durations(struct stroke_reader *reader, uint32_t number, bool of_calls)
{
    const struct timeline *timeline = reader->source->timeline;
    struct row_reading reading = start_row(reader, number);
    uint64_t at = row_find_block(timeline, &reading.row, reader->span.from_ns);
    int64_t now_ns =
        at ? row_block_entry(timeline, &reading.row, at - 1).end_ns : reading.row.begin_ns;
    for (; at < reading.row.blocks.count && now_ns < reader->span.to_ns && !*reader->cancel; at++) {
        struct call_block_entry entry = row_block_entry(timeline, &reading.row, at);
        call_block_read(&reader->block, timeline, &entry, PART_CALLS);
        for (size_t index = 0; index < reader->block.calls.count; index++) {
            const struct call *call = &reader->block.calls.items[index];
            if (!of_calls)
                give(&reading, now_ns, call->begin_ns, 0, (double)(call->begin_ns - now_ns));
            else if (timeline_kind_is_mpi(timeline, timeline->sites[call->site].kind))
                give(&reading, call->begin_ns, call->end_ns, 0,
                     (double)(call->end_ns - call->begin_ns));
            now_ns = call->end_ns;
        }
    }
    if (!of_calls && at == reading.row.blocks.count)
        give(&reading, now_ns, reading.row.end_ns, 0, (double)(reading.row.end_ns - now_ns));
}

static void read_call_durations(struct stroke_reader *reader, uint32_t row)
{
    read_durations(reader, row, true);
}

static void read_computing_durations(struct stroke_reader *reader, uint32_t row)
{
    read_durations(reader, row, false);
}

struct stroke_source strokes_of_durations(const struct timeline *timeline, bool of_calls)
{
    return (struct stroke_source){timeline,
                                  of_calls ? read_call_durations : read_computing_durations,
                                  .scale = {.is_logarithmic = true, VALUE_TIME}};
}

/* A sampled count has no length, and is of the time since the one before. */
static void give_rate(const struct event *count, void *data)
{
    struct row_reading *reading = data;
    int64_t end_ns = count->begin_ns + count->length_ns;
    int64_t begin_ns = count->length_ns ? count->begin_ns : reading->last_ns;
    give(reading, begin_ns, end_ns, 0,
         1e9 * (double)count->amount / (double)MAX(end_ns - begin_ns, 1));
    reading->last_ns = end_ns;
}

static void read_counter(struct stroke_reader *reader, uint32_t row)
{
    const struct timeline *timeline = reader->source->timeline;
    struct row_reading reading = start_row(reader, row);
    for (uint64_t at = 0; at < reading.row.series.count; at++) {
        struct timeline_series series =
            TIMELINE_RECORD(timeline, struct timeline_series, reading.row.series, at);
        if ((series.type != SERIES_SAMPLED_COUNTS && series.type != SERIES_CALL_COUNTS) ||
            series_repeats_another(timeline, &reading.row, &series) ||
            g_ascii_strcasecmp(timeline_text(timeline, (uint32_t)series.index),
                               reader->source->counter))
            continue;
        struct series_range range = {timeline, series.nodes,
                                     reader->span.from_ns - COUNTER_REACH_NS,
                                     reader->span.to_ns + COUNTER_REACH_NS};
        reading.last_ns = range.from_ns <= reading.row.begin_ns ? reading.row.begin_ns : INT64_MAX;
        series_visit_overlapping(range, give_rate, &reading);
    }
}

struct stroke_source strokes_of_counter(const struct timeline *timeline, const char *counter)
{
    return (struct stroke_source){timeline, read_counter, .scale.type = VALUE_REAL,
                                  .counter = counter};
}

void strokes_read(struct stroke_reader *reader, struct row_list rows)
{
    const struct stroke_source *source = reader->source;
    for (uint32_t first, count; !*reader->cancel && (count = row_list_take_run(&rows, &first));) {
        if (source->waits)
            wait_log_visit(
                source->waits,
                (struct wait_range){first, count, reader->span.from_ns, reader->span.to_ns},
                give_wait, reader);
        for (uint32_t row = first; !source->waits && row < first + count && !*reader->cancel; row++)
            source->read_row(reader, row);
    }
}

void stroke_reader_release(struct stroke_reader *reader)
{
    call_block_release(&reader->block);
    if (reader->worker.windows)
        window_worker_finish(&reader->worker);
}
