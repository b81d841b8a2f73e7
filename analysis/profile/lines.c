#include "analysis/profile/contexts.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/samples.h"
#include "analysis/registry.h"

struct line {
    struct sampled_times times;
    struct code_function function;
    const char *file;
    uint32_t number;
};

struct profile {
    struct contexts contexts;
    struct int_map line_by_key;
    VECTOR(struct line) lines;
    uint64_t stack_count;
};

static struct line *line_of(struct profile *profile, uint32_t node, struct timeline_place place)
{
    uint32_t key[] = {profile->contexts.nodes.items[node].function, place.line ? place.file : 0,
                      place.line};
    struct int_map_entry *known =
        int_map_get(&profile->line_by_key, hash_bytes(key, sizeof key, 0) / 2);
    if (!known->first) {
        *VECTOR_ADD(profile->lines) =
            (struct line){.function = context_function(&profile->contexts, node),
                          place.line ? timeline_text(profile->contexts.timeline, place.file) : "",
                          place.line};
        known->first = (int64_t)profile->lines.count;
    }
    return &profile->lines.items[known->first - 1];
}

/* Each place of the stack, inlined or not, has a context of its own. */
static void add_stack(uint32_t frame, enum measure measure, int64_t time_ns, void *data)
{
    struct profile *profile = data;
    const struct timeline *timeline = profile->contexts.timeline;
    uint32_t innermost = context_of_frame(&profile->contexts, frame);
    struct timeline_frame record = timeline_frame(timeline, frame);
    uint32_t next_place = record.place;
    profile->stack_count++;
    for (uint32_t node = innermost; node; node = profile->contexts.nodes.items[node].caller) {
        struct timeline_place place = timeline_place(timeline, next_place);
        sampled_times_add(&line_of(profile, node, place)->times, profile->stack_count,
                          node == innermost, measure, time_ns);
        if (!place.inlined_into)
            record = timeline_frame(timeline, record.caller);
        next_place = place.inlined_into ? place.inlined_into : record.place;
    }
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *one = left, *other = right;
    int order = sampled_times_compare(&one->times, &other->times);
    order = order ? order : strcmp(one->file, other->file);
    order = order ? order : order_of(one->number, other->number);
    order = order ? order : strcmp(one->function.name, other->function.name);
    return order ? order : strcmp(one->function.module, other->function.module);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct profile profile = {{timeline}};
    samples_visit(timeline, selection, add_stack, &profile);
    if (profile.lines.count)
        qsort(profile.lines.items, profile.lines.count, sizeof(struct line), compare_lines);

    table_note_lost_samples(table, timeline, selection);
    for (size_t index = 0; index < profile.lines.count; index++) {
        const struct line *line = &profile.lines.items[index];
        table_add(table, value_text_if_any(line->file));
        table_add(table, value_if(line->number, VALUE_ID, line->number));
        table_add_sampled_times(table, &line->times);
        table_add(table, table_keep_text(table, line->function.name));
    }
    g_free(profile.lines.items);
    int_map_release(&profile.line_by_key);
    contexts_release(&profile.contexts);
}

static const struct column columns[] = {
    {"file", VALUE_TEXT, "the source file; empty for code that was built without -g"},
    {"line", VALUE_ID, "its line; without one, the row is the whole function's"},
    SAMPLED_TIME_COLUMNS("the line"),
    {"function", VALUE_TEXT, "the function that holds it, also an inlined one"},
};

const struct analysis lines_analysis = {
    "lines", "Time by source line over the chosen ranks, estimated from samples",
    columns, G_N_ELEMENTS(columns),
    fill,
};
