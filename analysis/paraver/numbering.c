#include "analysis/paraver/numbering.h"

#include "analysis/profile/series_sums.h"

#include <math.h>

enum {
    UNRESOLVED = 1,
    FIRST_RESOLVED = 3,
    FIRST_UNNUMBERED_CALL = 300,
    SIGNIFICANT_DIGITS = 15,
    MOST_PRECISION = 30,
};

const char *trace_format(struct paraver_trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(trace->texts, text);
}

static void add_label(struct paraver_trace *trace, uint64_t value, const char *name)
{
    *VECTOR_ADD(trace->labels) = (struct paraver_label){value, name};
}

static int compare_labels(const void *left, const void *right)
{
    const struct paraver_label *one = left, *other = right;
    return (one->value > other->value) - (one->value < other->value);
}

/* A type without a number or a name, whose labels are all from `first_label` on. */
static struct paraver_event_type close_labels(struct paraver_trace *trace, size_t first_label)
{
    size_t count = trace->labels.count - first_label;
    if (count)
        qsort(trace->labels.items + first_label, count, sizeof *trace->labels.items,
              compare_labels);
    return (struct paraver_event_type){.first_label = (uint32_t)first_label,
                                       .label_count = (uint32_t)count};
}

static void add_type(struct paraver_trace *trace, struct paraver_event_type like, uint32_t type,
                     const char *name)
{
    like.type = type;
    like.name = name;
    *VECTOR_ADD(trace->types) = like;
}

static struct numbered_kind number_kind(const struct timeline *timeline, uint32_t kind)
{
    const char *name = timeline_kind_name(timeline, kind);
    enum call_class call_class = timeline->kinds[kind].call_class;
    if (kind < KIND_FIRST_CALL)
        return (struct numbered_kind){kind == KIND_COMPUTING ? STATE_RUNNING : STATE_NOT_TRACING};
    if (class_is_mpi(call_class)) {
        struct paraver_call call = paraver_call_named(name, call_class);
        return (struct numbered_kind){call.state, call.type,
                                      call.value ? call.value : FIRST_UNNUMBERED_CALL + kind};
    }
    if (call_class == CLASS_PAUSE)
        return (struct numbered_kind){STATE_NOT_TRACING, TYPE_TRACING, 0, 1};
    if (call_class != CLASS_OPENMP || g_str_equal(name, OPENMP_IDLE_NAME))
        return (struct numbered_kind){call_class == CLASS_OPENMP ? STATE_IDLE : STATE_OTHER};
    return strstr(name, "barrier") ? (struct numbered_kind){STATE_SYNCHRONIZING, TYPE_BARRIER, 1}
           : strstr(name, "task")
               ? (struct numbered_kind){STATE_SYNCHRONIZING, TYPE_TASK_WAIT, 1}
               : (struct numbered_kind){STATE_SYNCHRONIZING, TYPE_UNNAMED_LOCK, 3};
}

static void number_kinds(struct paraver_trace *trace)
{
    static const char *const names[] = {"MPI Point-to-point", "MPI Collective Comm", "MPI Other",
                                        "MPI One-sided", "MPI I/O"};
    static const struct {
        uint32_t type, value;
        const char *name, *zero, *other;
    } switches[] = {
        {TYPE_TRACING, 1, "Tracing", "Disabled", "Enabled"},
        {TYPE_BARRIER, 1, "OpenMP barrier", "End", "Begin"},
        {TYPE_TASK_WAIT, 1, "OMP taskwait", "End", "Begin"},
        {TYPE_UNNAMED_LOCK, 3, "OpenMP unnamed-Lock", "Unlocked status", "Lock"},
    };
    const struct timeline *timeline = trace->timeline;
    bool has_totals = timeline->header.trust.summed_calls;
    struct numbered_kind *kinds = trace->numbering->kinds =
        g_new(struct numbered_kind, timeline->kind_count);
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        kinds[kind] = number_kind(timeline, kind);
    for (uint32_t type = TYPE_POINT_TO_POINT; type <= TYPE_FILE; type++) {
        size_t first = trace->labels.count;
        add_label(trace, 0, "Outside MPI");
        for (uint32_t kind = 0; kind < timeline->kind_count; kind++) {
            if (kinds[kind].type == type && (timeline->kinds[kind].count || has_totals))
                add_label(trace, kinds[kind].entry_value, timeline_kind_name(timeline, kind));
        }
        struct paraver_event_type calls = close_labels(trace, first);
        uint32_t family = type - TYPE_POINT_TO_POINT;
        add_type(trace, calls, type, names[family]);
        if (has_totals)
            add_type(trace, calls, TYPE_SUMMED_CALL + family,
                     trace_format(trace, "Call of a total: %s", names[family]));
    }
    for (size_t index = 0; index < G_N_ELEMENTS(switches); index++) {
        uint32_t kind = 0;
        while (kind < timeline->kind_count &&
               (kinds[kind].type != switches[index].type || !timeline->kinds[kind].count))
            kind++;
        if (kind == timeline->kind_count)
            continue;
        add_label(trace, 0, switches[index].zero);
        add_label(trace, switches[index].value, switches[index].other);
        add_type(trace, close_labels(trace, trace->labels.count - 2), switches[index].type,
                 switches[index].name);
    }
}

static void add_plain_types(struct paraver_trace *trace)
{
    static const struct paraver_event_type types[] = {
        {TYPE_ONE_SIDED_BYTES, "MPI One-sided size"},
        {TYPE_ONE_SIDED_TARGET, "MPI One-sided target rank"},
        {TYPE_SENT_BYTES, "Send Size in MPI Global OP"},
        {TYPE_RECEIVED_BYTES, "Recv Size in MPI Global OP"},
        {TYPE_IS_ROOT, "Root in MPI Global OP"},
        {TYPE_COMMUNICATOR, "Communicator in MPI Global OP"},
        {TYPE_CALL_COUNT, "Calls that this entry stands for"},
        {TYPE_LONE_SEND_BYTES, "Size of a send without a receive"},
        {TYPE_LONE_SEND_TASK, "Task of a send without a receive"},
        {TYPE_SUMMED_NS, "Length of a stretch with only totals (ns)"},
        {TYPE_SUMMED_COUNT, "Count of a total"},
        {TYPE_SUMMED_AMOUNT, "Nanoseconds or bytes of a total"},
        {TYPE_SUMMED_TASK, "Receiving task of a total"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++)
        *VECTOR_ADD(trace->types) = types[index];
    for (uint32_t state = 0; state < STATE_COUNT; state++)
        *VECTOR_ADD(trace->states) = (struct paraver_label){
            state, paraver_states[state].name, 0xff000000 | paraver_states[state].colour};
}

void numbering_add_stack(const struct paraver_trace *trace, uint32_t frame, uint32_t function_type,
                         uint32_t line_type, uint32_t most_depth, ForeignEventVector *events)
{
    const struct timeline *timeline = trace->timeline;
    for (uint32_t depth = 0; frame && depth < most_depth;) {
        struct timeline_frame found = timeline_frame(timeline, frame);
        uint32_t place = found.place < timeline->header.places.count ? found.place : 0;
        do {
            add_event(events, function_type + depth, trace->numbering->function_by_place[place]);
            add_event(events, line_type + depth, place ? place + FIRST_RESOLVED - 1 : UNRESOLVED);
            place = timeline_place(timeline, place).inlined_into;
        } while (++depth < most_depth && place && place < timeline->header.places.count);
        frame = found.caller;
    }
}

static size_t start_code_labels(struct paraver_trace *trace)
{
    add_label(trace, 0, "End");
    add_label(trace, UNRESOLVED, "Unresolved");
    add_label(trace, UNRESOLVED + 1, "_NOT_Found");
    return trace->labels.count - FIRST_RESOLVED;
}

/* Gives the labels of the functions, and those of the lines. */
static void number_places(struct paraver_trace *trace, struct paraver_event_type code[2])
{
    const struct timeline *timeline = trace->timeline;
    uint32_t count = (uint32_t)timeline->header.places.count;
    uint32_t *functions = trace->numbering->function_by_place = g_new0(uint32_t, count + 1);
    CLEANUP(int_map_release) struct int_map value_by_name = {0};
    size_t first = start_code_labels(trace);
    for (uint32_t place = 0; place < count; place++) {
        uint32_t name = timeline_place(timeline, place).function;
        struct int_map_entry *known = int_map_get(&value_by_name, name);
        if (name && !known->first) {
            known->first = (int64_t)(trace->labels.count - first);
            add_label(trace, (uint64_t)known->first, timeline_text(timeline, name));
        }
        functions[place] = name ? (uint32_t)known->first : UNRESOLVED;
    }
    code[0] = close_labels(trace, first);
    first = start_code_labels(trace);
    for (uint32_t index = 1; index < count; index++) {
        struct timeline_place place = timeline_place(timeline, index);
        add_label(trace, index + FIRST_RESOLVED - 1,
                  trace_format(trace, "%u (%s, %s)", place.line,
                               place.file ? timeline_text(timeline, place.file) : "Unresolved",
                               timeline_text(timeline, place.module)));
    }
    code[1] = close_labels(trace, first);
}

static void number_sites(struct paraver_trace *trace, const struct paraver_event_type code[2])
{
    const struct timeline *timeline = trace->timeline;
    struct numbering *numbering = trace->numbering;
    size_t *starts = numbering->site_starts = g_new0(size_t, timeline->site_count + 1), most = 0;
    for (uint32_t site = 0; site < timeline->site_count; site++) {
        if (timeline_kind_is_mpi(timeline, timeline->sites[site].kind))
            numbering_add_stack(trace, timeline->sites[site].frame, TYPE_CALLER + 1,
                                TYPE_CALLER_LINE + 1, PARAVER_DEPTHS - 1, &numbering->callers);
        starts[site + 1] = numbering->callers.count;
        most = MAX(most, (starts[site + 1] - starts[site]) / 2);
    }
    for (uint32_t depth = 1; depth <= most; depth++) {
        add_type(trace, code[0], TYPE_CALLER + depth,
                 trace_format(trace, "Caller at level %u", depth));
        add_type(trace, code[1], TYPE_CALLER_LINE + depth,
                 trace_format(trace, "Caller line at level %u", depth));
    }
}

static uint32_t counter_type(const char *name)
{
    static const struct {
        const char *name;
        uint32_t code;
    } presets[] = {
        {"PAPI_L1_DCM", 0},   {"PAPI_L1_ICM", 1},    {"PAPI_L2_DCM", 2},   {"PAPI_L2_ICM", 3},
        {"PAPI_L3_DCM", 4},   {"PAPI_L1_TCM", 6},    {"PAPI_L2_TCM", 7},   {"PAPI_L3_TCM", 8},
        {"PAPI_TLB_DM", 20},  {"PAPI_BR_MSP", 46},   {"PAPI_TOT_INS", 50}, {"PAPI_FP_INS", 52},
        {"PAPI_LD_INS", 53},  {"PAPI_SR_INS", 54},   {"PAPI_BR_INS", 55},  {"PAPI_VEC_INS", 56},
        {"PAPI_RES_STL", 57}, {"PAPI_TOT_CYC", 59},  {"PAPI_FP_OPS", 102}, {"PAPI_SP_OPS", 103},
        {"PAPI_DP_OPS", 104}, {"PAPI_REF_CYC", 107},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(presets); index++) {
        if (g_str_equal(name, presets[index].name))
            return TYPE_PRESET_COUNTER + presets[index].code;
    }
    return TYPE_NATIVE_COUNTER + (uint32_t)(hash_bytes(name, strlen(name), 0) % COUNTERS_PER_KIND);
}

struct survey {
    unsigned series_types;
    struct int_map regions;
    struct int_map values; /* by name, to whether any is a fraction, and the largest's exponent */
    struct int_map texts;  /* that are values */
};

static void survey_value(const struct event *event, void *data)
{
    struct survey *survey = data;
    double real = event_value(event);
    struct int_map_entry *known = int_map_get(&survey->values, (uint64_t)event->subject);
    if (isnan(real) && event->amount)
        int_map_get(&survey->texts, (uint64_t)event->subject << 32 | (uint32_t)event->amount);
    if (!isfinite(real) || real == 0)
        return;
    known->first |= real != floor(real);
    known->second = MAX(known->second, (int64_t)floor(log10(fabs(real))) + MOST_PRECISION);
}

static void survey_row(struct paraver_trace *trace, struct survey *survey,
                       const struct timeline_row *row)
{
    const struct timeline *timeline = trace->timeline;
    for (uint64_t at = 0; at < row->series.count; at++) {
        struct timeline_series series =
            TIMELINE_RECORD(timeline, struct timeline_series, row->series, at);
        struct series_range all = {timeline, series.nodes, 0, INT64_MAX};
        survey->series_types |= 1U << MIN(series.type, SERIES_FIRST_FOREIGN);
        if (series.type == SERIES_REGIONS)
            series_sum(all, &survey->regions);
        if (series.type == SERIES_VALUES)
            series_visit(all, survey_value, survey);
        if (series.type != SERIES_CALL_COUNTS && series.type != SERIES_SAMPLED_COUNTS)
            continue;
        struct int_map_entry *known = int_map_get(&trace->numbering->counters, series.index);
        const char *name = timeline_text(timeline, (uint32_t)series.index);
        if (known->first)
            continue;
        known->first = counter_type(name);
        /* Without brackets, only a label's first word is the counter's name. */
        add_type(trace, (struct paraver_event_type){.is_from_series = true}, (uint32_t)known->first,
                 strchr(name, ' ') ? trace_format(trace, "(%s)", name) : name);
    }
}

static void number_values(struct paraver_trace *trace, struct survey *survey)
{
    TotalVector texts = {0};
    sums_take_sorted(&survey->texts, &texts);
    struct int_map *values = &trace->numbering->values;
    g_autofree struct total *names = g_new(struct total, survey->values.count + 1);
    size_t count = 0, next_text = 0;
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(&survey->values, entry));)
        names[count++] = (struct total){(int64_t)int_map_key(entry), entry->first, entry->second};
    qsort(names, count, sizeof *names, total_compare_keys);
    for (uint32_t index = 0; index < count; index++) {
        size_t first = trace->labels.count;
        for (; next_text < texts.count && texts.items[next_text].key >> 32 == names[index].key;
             next_text++) {
            uint32_t text = (uint32_t)texts.items[next_text].key;
            add_label(trace, text, timeline_text(trace->timeline, text));
        }
        struct paraver_event_type type = close_labels(trace, first);
        int64_t digits = SIGNIFICANT_DIGITS - 1 - (names[index].sum - MOST_PRECISION);
        type.precision = names[index].count ? (uint32_t)CLAMP(digits, 0, MOST_PRECISION) : 0;
        type.is_from_series = true;
        add_type(trace, type, TYPE_FIRST_VALUE + index,
                 timeline_text(trace->timeline, (uint32_t)names[index].key));
        struct int_map_entry *known = int_map_get(values, (uint64_t)names[index].key);
        known->first = TYPE_FIRST_VALUE + index;
        known->second = type.precision;
    }
    g_free(texts.items);
}

static void number_series(struct paraver_trace *trace, struct paraver_event_type code[2])
{
    struct survey survey = {0};
    for (uint32_t index = 0; index < trace->timeline->row_count; index++) {
        struct timeline_row row = timeline_row(trace->timeline, index);
        survey_row(trace, &survey, &row);
    }
    number_values(trace, &survey);
    size_t first_type = trace->types.count, first = trace->labels.count;
    if (survey.regions.count) {
        add_label(trace, 0, "End");
        for (struct int_map_entry *entry = NULL; (entry = int_map_next(&survey.regions, entry));)
            add_label(trace, int_map_key(entry) + FIRST_REGION_VALUE,
                      timeline_text(trace->timeline, (uint32_t)int_map_key(entry)));
        add_type(trace, close_labels(trace, first), TYPE_USER_FUNCTION, "User function");
    }
    if (survey.series_types & 1 << SERIES_TEAMS) {
        add_label(trace, 0, "close");
        add_label(trace, PARALLEL_REGION, "REGION (open)");
        add_type(trace, close_labels(trace, trace->labels.count - 2), TYPE_PARALLEL,
                 "Parallel (OMP)");
        add_type(trace, code[0], TYPE_PARALLEL_FUNCTION, "Executed OpenMP parallel function");
        add_type(trace, code[1], TYPE_PARALLEL_LINE,
                 "Executed OpenMP parallel function line and file");
    }
    if (survey.series_types & (1 << SERIES_ON_CPU | 1 << SERIES_OFF_CPU)) {
        add_type(trace, (struct paraver_event_type){0}, TYPE_SAMPLED_NS, "Sampled CPU time (ns)");
        add_type(trace, (struct paraver_event_type){0}, TYPE_SAMPLED_OFF_CPU_NS,
                 "Sampled time off the CPU (ns)");
        for (uint32_t depth = 0; depth < PARAVER_DEPTHS; depth++) {
            add_type(trace, code[0], TYPE_SAMPLED_FUNCTION + depth,
                     depth ? trace_format(trace, "Sampled functions (depth %u)", depth)
                           : "Sampled functions");
            add_type(trace, code[1], TYPE_SAMPLED_LINE + depth,
                     trace_format(trace, "Sampled line functions (depth %u)", depth));
        }
    }
    for (size_t index = first_type; index < trace->types.count; index++)
        trace->types.items[index].is_from_series = true;
    int_map_release(&survey.regions);
    int_map_release(&survey.values);
    int_map_release(&survey.texts);
}

static int compare_types(const void *left, const void *right)
{
    const struct paraver_event_type *one = left, *other = right;
    return (one->type > other->type) - (one->type < other->type);
}

struct numbering *numbering_new(struct paraver_trace *trace)
{
    struct paraver_event_type code[2];
    trace->numbering = g_new0(struct numbering, 1);
    number_kinds(trace);
    add_plain_types(trace);
    number_places(trace, code);
    number_sites(trace, code);
    number_series(trace, code);
    qsort(trace->types.items, trace->types.count, sizeof *trace->types.items, compare_types);
    return trace->numbering;
}

void numbering_free(struct numbering *numbering)
{
    g_free(numbering->kinds);
    g_free(numbering->function_by_place);
    g_free(numbering->site_starts);
    g_free(numbering->callers.items);
    int_map_release(&numbering->counters);
    int_map_release(&numbering->values);
    g_free(numbering);
}
