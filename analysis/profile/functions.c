#include "analysis/profile/contexts.h"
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

struct profile {
    const struct timeline *timeline;
    struct contexts contexts;
    VECTOR(struct function) functions;
    uint64_t stack_count;
};

static void add_stack(struct profile *profile, uint32_t frame, int measure, int64_t time_ns)
{
    const struct contexts *contexts = &profile->contexts;
    uint32_t innermost = context_of_frame(&profile->contexts, frame);
    while (profile->functions.count < contexts->functions.count) {
        struct code_function new = contexts->functions.items[profile->functions.count];
        *VECTOR_ADD(profile->functions) = (struct function){new.name, new.module};
    }
    profile->stack_count++;
    for (uint32_t node = innermost; node; node = contexts->nodes.items[node].caller) {
        struct function *function = &profile->functions.items[contexts->nodes.items[node].function];
        function->self_ns[measure] += node == innermost ? time_ns : 0;
        function->total_ns[measure] += function->last_stack != profile->stack_count ? time_ns : 0;
        function->last_stack = profile->stack_count;
    }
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
        {other->self_ns[ON_CPU] + other->self_ns[OFF_CPU],
         one->self_ns[ON_CPU] + one->self_ns[OFF_CPU]},
        {other->total_ns[ON_CPU] + other->total_ns[OFF_CPU],
         one->total_ns[ON_CPU] + one->total_ns[OFF_CPU]},
    };
    int order = compare_keys(keys, G_N_ELEMENTS(keys));
    order = order ? order : strcmp(one->name, other->name);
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
    struct profile profile = {timeline, {timeline}};
    add_measure(&profile, selection, ON_CPU);
    add_measure(&profile, selection, OFF_CPU);
    if (profile.functions.count)
        qsort(profile.functions.items, profile.functions.count, sizeof(struct function),
              compare_functions);

    note_full_files(table, timeline, selection);
    for (size_t index = 0; index < profile.functions.count; index++) {
        const struct function *function = &profile.functions.items[index];
        table_add(table, table_keep_text(table, function->name));
        for (int measure = 0; measure < MEASURES; measure++) {
            table_add(table, value_number(VALUE_TIME, function->self_ns[measure]));
            table_add(table, value_number(VALUE_TIME, function->total_ns[measure]));
        }
        table_add(table, table_keep_text_if_any(table, function->module));
    }
    g_free(profile.functions.items);
    contexts_release(&profile.contexts);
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
