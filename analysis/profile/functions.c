#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

enum {
    ON_CPU,
    OFF_CPU,
    MEASURES,
};

struct function {
    const char *name;
    const char *module;
    int64_t self_ns[MEASURES];
    int64_t total_ns[MEASURES];
    uint64_t last_stack; /* so that recursion counts once */
};

/* A place, with those that it was inlined into. */
struct named_place {
    uint32_t function; /* from 1; 0 until it is looked up */
    uint32_t inlined_into;
};

struct profile {
    struct table *table;
    const struct timeline *timeline;
    struct named_place *places;
    struct timeline_frame *frames; /* one whose checksum is 0 is yet to be read */
    struct int_map function_by_texts;
    VECTOR(struct function) functions;
    uint64_t stack_count;
};

static struct function describe(struct profile *profile, const struct timeline_place *place)
{
    const char *name = timeline_text(profile->timeline, place->function);
    const char *module = timeline_text(profile->timeline, place->module);
    g_autofree char *file = g_path_get_basename(module);
    g_autofree char *stand_in = g_strdup_printf("[%s]", *module ? file : "unknown");
    return (struct function){*name ? name : table_keep_text(profile->table, stand_in).text,
                             *module ? table_keep_text(profile->table, file).text : ""};
}

static struct named_place place_of(struct profile *profile, uint32_t index)
{
    struct named_place *named = &profile->places[index % profile->timeline->header.places.count];
    if (named->function)
        return *named;
    struct timeline_place place = timeline_place(profile->timeline, index);
    struct int_map_entry *known =
        int_map_get(&profile->function_by_texts, (uint64_t)place.function << 32 | place.module);
    if (!known->first) {
        *VECTOR_ADD(profile->functions) = describe(profile, &place);
        known->first = (int64_t)profile->functions.count;
    }
    return *named = (struct named_place){(uint32_t)known->first, place.inlined_into};
}

static struct timeline_frame frame_of(struct profile *profile, uint32_t index)
{
    struct timeline_frame *frame = &profile->frames[index % profile->timeline->header.frames.count];
    if (!frame->checksum)
        *frame = timeline_frame(profile->timeline, index);
    return *frame;
}

static void add_stack(struct profile *profile, uint32_t innermost, int measure, int64_t time_ns)
{
    bool is_innermost = true;
    profile->stack_count++;
    struct timeline_frame frame = {.caller = innermost};
    do {
        frame = frame_of(profile, frame.caller);
        struct named_place place = {.inlined_into = frame.place};
        do {
            place = place_of(profile, place.inlined_into);
            struct function *function = &profile->functions.items[place.function - 1];
            function->self_ns[measure] += is_innermost ? time_ns : 0;
            function->total_ns[measure] +=
                function->last_stack != profile->stack_count ? time_ns : 0;
            function->last_stack = profile->stack_count;
            is_innermost = false;
        } while (place.inlined_into);
    } while (frame.caller);
}

static void add_measure(struct profile *profile, const struct selection *selection, int measure)
{
    CLEANUP(int_map_release) struct int_map by_frame = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, profile->timeline, index);
        series_sum(series_of_row(profile->timeline, selection, &row,
                                 measure == ON_CPU ? SERIES_ON_CPU : SERIES_OFF_CPU, 0),
                   &by_frame);
    }
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&by_frame, sum));)
        add_stack(profile, (uint32_t)int_map_key(sum), measure, sum->second);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function *one = left, *other = right;
    int64_t keys[][2] = {
        {one->self_ns[ON_CPU] + one->self_ns[OFF_CPU],
         other->self_ns[ON_CPU] + other->self_ns[OFF_CPU]},
        {one->total_ns[ON_CPU] + one->total_ns[OFF_CPU],
         other->total_ns[ON_CPU] + other->total_ns[OFF_CPU]},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        if (keys[index][0] != keys[index][1])
            return keys[index][0] > keys[index][1] ? -1 : 1;
    }
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->module, other->module);
}

/* It goes first, since it holds for every row. */
static void note_full_files(struct table *table, const struct timeline *timeline,
                            const struct selection *selection)
{
    int64_t from_ns = INT64_MAX;
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        if (lacks_samples(&row, selection))
            from_ns = MIN(from_ns, row.unsampled_from_ns);
    }
    if (from_ns < INT64_MAX)
        table_add_full_note(table, NULL, from_ns);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    g_autofree struct named_place *places =
        g_new0(struct named_place, timeline->header.places.count);
    g_autofree struct timeline_frame *frames =
        g_new0(struct timeline_frame, timeline->header.frames.count);
    struct profile profile = {table, timeline, places, frames};
    add_measure(&profile, selection, ON_CPU);
    add_measure(&profile, selection, OFF_CPU);
    if (profile.functions.count)
        qsort(profile.functions.items, profile.functions.count, sizeof(struct function),
              compare_functions);

    note_full_files(table, timeline, selection);
    for (size_t index = 0; index < profile.functions.count; index++) {
        const struct function *function = &profile.functions.items[index];
        table_add(table, value_text(function->name));
        for (int measure = 0; measure < MEASURES; measure++) {
            table_add(table, value_number(VALUE_TIME, function->self_ns[measure]));
            table_add(table, value_number(VALUE_TIME, function->total_ns[measure]));
        }
        table_add(table, value_text_if_any(function->module));
    }
    g_free(profile.functions.items);
    int_map_release(&profile.function_by_texts);
}

static const struct column columns[] = {
    {"function", VALUE_TEXT, "also an inlined one; all inside an MPI call counts as that call"},
    {"self_s", VALUE_TIME, "CPU time in the function itself, with its system calls"},
    {"total_s", VALUE_TIME, "CPU time with all that it calls"},
    {"self_off_cpu_s", VALUE_TIME, "time that it spent asleep or waiting for input or output"},
    {"total_off_cpu_s", VALUE_TIME, "the same with all that it calls"},
    {"module", VALUE_TEXT, "its program or library"},
};

const struct analysis functions_analysis = {
    "functions", "Time by function over the chosen ranks, estimated from samples",
    columns,     G_N_ELEMENTS(columns),
    fill,
};
