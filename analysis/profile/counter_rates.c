/* Counters by function and by region, with the rates that they give. */
#include "analysis/profile/full_file.h"
#include "analysis/profile/overlap.h"
#include "analysis/profile/row_counters.h"
#include "analysis/profile/series_sums.h"
#include "analysis/profile/sites.h"
#include "analysis/registry.h"
#include "merger/workers.h"

enum subject {
    SUBJECT_SAMPLED_FRAME,
    SUBJECT_KIND,
    SUBJECT_REGION,
    SUBJECT_TEAM,
};

struct count {
    const char *subject;
    const char *counter;
    int64_t time_ns;
    uint64_t amount;
    int64_t subject_ns; /* the most of its counters' times */
};

struct profile {
    struct table *table;
    const struct selection *selection;
    bool is_by_region;
    GMutex lock; /* for the table's texts, and all that follows */
    struct contexts contexts;
    struct int_map count_by_names;
    VECTOR(struct count) counts;
};

static const char *name_of(struct profile *profile, enum subject subject, uint32_t key)
{
    const struct timeline *timeline = profile->contexts.timeline;
    if (subject == SUBJECT_SAMPLED_FRAME) {
        uint32_t node = context_of_frame(&profile->contexts, key);
        return context_function(&profile->contexts, node).name;
    }
    if (subject == SUBJECT_KIND)
        return key == KIND_COMPUTING ? "[outside MPI]" : timeline_kind_name(timeline, key);
    if (subject == SUBJECT_REGION)
        return timeline_text(timeline, key);
    struct value site = value_of_place(profile->table, timeline, frame_own_place(timeline, key));
    g_autofree char *name = g_strconcat("OpenMP at ", site.type ? site.text : "[unknown]", NULL);
    return table_keep_text(profile->table, name).text;
}

/* Takes times and amounts, and empties them. */
static void add_sums(struct profile *profile, const struct row_counter *counter,
                     enum subject subject, struct int_map *sums)
{
    g_mutex_lock(&profile->lock);
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(sums, sum));) {
        const char *name =
            table_keep_text(profile->table, name_of(profile, subject, (uint32_t)int_map_key(sum)))
                .text;
        struct int_map_entry *known =
            int_map_get(&profile->count_by_names, hash_number((uintptr_t)name, counter->name) / 2);
        if (!known->first) {
            *VECTOR_ADD(profile->counts) =
                (struct count){name, timeline_text(counter->timeline, counter->name)};
            known->first = (int64_t)profile->counts.count;
        }
        struct count *count = &profile->counts.items[known->first - 1];
        count->time_ns += sum->first;
        count->amount += (uint64_t)sum->second;
    }
    g_mutex_unlock(&profile->lock);
    int_map_clear(sums);
}

static void add_times(struct int_map *sums, const struct int_map *times)
{
    for (const struct int_map_entry *time = NULL; (time = int_map_next(times, time));)
        int_map_get(sums, int_map_key(time))->first += time->second;
}

/* A sampled count has no length: its time is that of the samples. */
static void add_spans(const struct row_counter *counter, struct series_range readings,
                      struct record_list spans, struct int_map *sums)
{
    overlap_sum(readings, spans, sums);
    if (!counter->sampled.count)
        return;
    CLEANUP(int_map_release) struct int_map times = {0};
    readings.nodes = series_find(counter->timeline, counter->row, SERIES_ON_CPU, 0);
    overlap_sum(readings, spans, &times);
    add_times(sums, &times);
}

static void add_regions(struct profile *profile, const struct row_counter *counter,
                        struct series_range readings, struct int_map *sums)
{
    /* A region's ends need not be near a call, but they are near a sample. */
    readings.nodes = counter->sampled.count ? counter->sampled : counter->at_calls;
    for (enum subject subject = SUBJECT_REGION; subject <= SUBJECT_TEAM; subject++) {
        enum series_type type = subject == SUBJECT_TEAM ? SERIES_TEAMS : SERIES_REGIONS;
        for (uint32_t index = 0; index <= SPAN_PIECES; index++)
            add_spans(counter, readings, series_find(counter->timeline, counter->row, type, index),
                      sums);
        add_sums(profile, counter, subject, sums);
    }
}

struct lengths {
    struct series_range range;
    struct int_map *sums;
};

static void add_length(const struct event *reading, void *data)
{
    const struct lengths *lengths = data;
    int64_t length_ns = MIN(reading->begin_ns + reading->length_ns, lengths->range.to_ns) -
                        MAX(reading->begin_ns, lengths->range.from_ns);
    if (length_ns > 0)
        int_map_get(lengths->sums, (uint64_t)reading->subject)->first += length_ns;
}

/* Sums the amounts, and leaves the times to be added. */
static void sum_amounts(struct series_range readings, struct int_map *sums)
{
    series_sum(readings, sums);
    for (struct int_map_entry *sum = NULL; (sum = int_map_next(sums, sum));)
        sum->first = 0;
}

static void add_functions(struct profile *profile, const struct row_counter *counter,
                          struct series_range readings, struct int_map *sums)
{
    struct series_range samples =
        series_of_row(counter->timeline, profile->selection, counter->row, SERIES_ON_CPU, 0);
    readings.nodes = counter->sampled.count ? counter->sampled : counter->at_calls;
    if (counter->sampled.count) {
        CLEANUP(int_map_release) struct int_map times = {0};
        sum_amounts(readings, sums);
        series_sum(samples, &times);
        add_times(sums, &times);
    } else if (samples.nodes.count) {
        overlap_sum(readings, samples.nodes, sums);
    } else {
        struct lengths lengths = {readings, sums};
        sum_amounts(readings, sums);
        series_visit_overlapping(readings, add_length, &lengths);
    }
    add_sums(profile, counter,
             counter->sampled.count || samples.nodes.count ? SUBJECT_SAMPLED_FRAME : SUBJECT_KIND,
             sums);
}

static void add_rows(struct tasks *tasks, void *data)
{
    struct profile *profile = data;
    const struct timeline *timeline = profile->contexts.timeline;
    const struct selection *selection = profile->selection;
    CLEANUP(int_map_release) struct int_map sums = {0};
    for (size_t index; tasks_next(tasks, &index);) {
        struct timeline_row row = selection_row(selection, timeline, (guint)index);
        struct series_range range = {timeline, {0}, selection->from_ns, selection->to_ns};
        for (struct row_counter counter = {timeline, &row}; row_counter_next(&counter);)
            (profile->is_by_region ? add_regions : add_functions)(profile, &counter, range, &sums);
    }
}

static int compare_counts(const void *left, const void *right)
{
    const struct count *one = left, *other = right;
    int order = order_of(other->subject_ns, one->subject_ns);
    order = order ? order : strcmp(one->subject, other->subject);
    return order ? order : strcmp(one->counter, other->counter);
}

static void sort_counts(struct profile *profile)
{
    CLEANUP(int_map_release) struct int_map times = {0};
    struct count *first = profile->counts.items, *end = first + profile->counts.count;
    for (const struct count *count = first; count < end; count++) {
        struct int_map_entry *most = int_map_get(&times, (uintptr_t)count->subject);
        most->first = MAX(most->first, count->time_ns);
    }
    for (struct count *count = first; count < end; count++)
        count->subject_ns = int_map_get(&times, (uintptr_t)count->subject)->first;
    qsort(first, profile->counts.count, sizeof *first, compare_counts);
}

/* Counters that took turns cover different times, so they are set against each other as rates. */
static struct value relate(const struct count *count, const struct count *to, double scale)
{
    if (!count || !to)
        return (struct value){VALUE_UNKNOWN};
    double stretch =
        count->time_ns && to->time_ns ? (double)to->time_ns / (double)count->time_ns : 1;
    return value_quotient(scale * (double)count->amount * stretch, (double)to->amount);
}

/* Returns the end of the counts that share the subject of the first. */
static const struct count *add_subject(struct table *table, const struct count *first,
                                       const struct count *limit)
{
    const struct count *by_meaning[COUNTS_CYCLES + 1] = {0}, *end = first;
    for (; end < limit && end->subject == first->subject; end++)
        by_meaning[counter_meaning_of(end->counter)] = end;
    for (const struct count *count = first; count < end; count++) {
        table_add(table, value_text(count->subject));
        table_add(table, value_text(count->counter));
        table_add(table, value_number(VALUE_COUNT, (int64_t)count->amount));
        table_add(table, value_number(VALUE_TIME, count->time_ns));
        table_add(table, value_quotient(1e9 * (double)count->amount, (double)count->time_ns));
        table_add(table, relate(count, by_meaning[COUNTS_INSTRUCTIONS], 1000));
        table_add(table, relate(by_meaning[COUNTS_INSTRUCTIONS], by_meaning[COUNTS_CYCLES], 1));
    }
    return end;
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection, bool is_by_region)
{
    struct profile profile = {table, selection, is_by_region, .contexts = {timeline}};
    g_mutex_init(&profile.lock);
    workers_run(selection->rows->len, add_rows, &profile);
    g_mutex_clear(&profile.lock);
    table->text_decimals = QUOTIENT_DECIMALS;
    table_note_summed_calls(table, timeline, selection);
    if (!table->values.count)
        table_note_lost_samples(table, timeline, selection);
    if (profile.counts.count) {
        sort_counts(&profile);
        const struct count *end = profile.counts.items + profile.counts.count;
        for (const struct count *next = profile.counts.items; next < end;)
            next = add_subject(table, next, end);
    }
    g_free(profile.counts.items);
    int_map_release(&profile.count_by_names);
    contexts_release(&profile.contexts);
}

static void fill_functions(struct table *table, const struct timeline *timeline,
                           const struct selection *selection)
{
    fill(table, timeline, selection, false);
}

static void fill_regions(struct table *table, const struct timeline *timeline,
                         const struct selection *selection)
{
    fill(table, timeline, selection, true);
}

/* clang-format off */
#define RATE_COLUMNS                                                                               \
    {"counter", VALUE_TEXT, "PAPI's name for it"},                                                 \
    {"count", VALUE_COUNT, "what it counted there, over the chosen ranks", COLUMN_COST},           \
    {"time_s", VALUE_TIME, "the time there for which it counted"},                                 \
    {"per_second", VALUE_REAL, "a thread's rate: FLOP/s for PAPI_FP_OPS, and Hz for cycles"},      \
    {"per_1000_instructions", VALUE_REAL, "the count for each thousand instructions"},             \
    {"ipc", VALUE_REAL, "instructions per cycle there, the same for each counter", COLUMN_FACT}
/* clang-format on */

static const struct column function_columns[] = {
    {"function", VALUE_TEXT,
     "without what it calls; with no samples, an MPI call or `[outside MPI]`"},
    RATE_COLUMNS,
};

const struct analysis function_counters_analysis = {
    "function_counters", "Counters and their rates by function",
    function_columns,    G_N_ELEMENTS(function_columns),
    fill_functions,
};

static const struct column region_columns[] = {
    {"region", VALUE_TEXT, "the program's or OpenMP's, with all that it holds"},
    RATE_COLUMNS,
};

const struct analysis region_counters_analysis = {
    "region_counters", "Counters and their rates by region",
    region_columns,    G_N_ELEMENTS(region_columns),
    fill_regions,
};
