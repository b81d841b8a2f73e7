#include "analysis/profile/contexts.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/samples.h"
#include "analysis/registry.h"

struct function {
    struct sampled_times times;
    const char *name;
    const char *module;
};

struct profile {
    struct contexts contexts;
    VECTOR(struct function) functions;
    uint64_t stack_count;
};

static void add_stack(uint32_t frame, enum measure measure, int64_t time_ns, void *data)
{
    struct profile *profile = data;
    const struct contexts *contexts = &profile->contexts;
    uint32_t innermost = context_of_frame(&profile->contexts, frame);
    while (profile->functions.count < contexts->functions.count) {
        struct code_function new = contexts->functions.items[profile->functions.count];
        *VECTOR_ADD(profile->functions) = (struct function){.name = new.name, new.module};
    }
    profile->stack_count++;
    for (uint32_t node = innermost; node; node = contexts->nodes.items[node].caller)
        sampled_times_add(&profile->functions.items[contexts->nodes.items[node].function].times,
                          profile->stack_count, node == innermost, measure, time_ns);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function *one = left, *other = right;
    int order = sampled_times_compare(&one->times, &other->times);
    order = order ? order : strcmp(one->name, other->name);
    return order ? order : strcmp(one->module, other->module);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct profile profile = {{timeline}};
    samples_visit(timeline, selection, add_stack, &profile);
    if (profile.functions.count)
        qsort(profile.functions.items, profile.functions.count, sizeof(struct function),
              compare_functions);

    table_note_lost_samples(table, timeline, selection);
    for (size_t index = 0; index < profile.functions.count; index++) {
        const struct function *function = &profile.functions.items[index];
        table_add(table, table_keep_text(table, function->name));
        table_add_sampled_times(table, &function->times);
        table_add(table, table_keep_text_if_any(table, function->module));
    }
    g_free(profile.functions.items);
    contexts_release(&profile.contexts);
}

static const struct column columns[] = {
    {"function", VALUE_TEXT, "also an inlined one; all inside an MPI call counts as that call"},
    SAMPLED_TIME_COLUMNS("the function"),
    {"module", VALUE_TEXT, "its program or library"},
};

const struct analysis functions_analysis = {
    "functions", "Time by function over the chosen ranks, estimated from samples",
    columns,     G_N_ELEMENTS(columns),
    fill,
};
