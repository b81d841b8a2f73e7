/* The parts of a Paraver trace that are not records. */
#include "analysis/export/paraver/cut.h"

#include <inttypes.h>

struct communicator_lines {
    GString *text;
    size_t count;
    VECTOR(uint32_t) ranks; /* of the next */
};

/* A communicator that has lost all its members goes. */
static void add_communicator(const struct cut *cut, struct communicator_lines *lines, uint32_t id)
{
    size_t count = 0;
    uint32_t *ranks = lines->ranks.items;
    for (size_t index = 0; index < lines->ranks.count; index++) {
        if (ranks[index] < cut->trace->timeline->rank_count && cut->tasks[ranks[index]].task)
            ranks[count++] = ranks[index];
    }
    lines->ranks.count = 0;
    if (!count)
        return;
    g_string_append_printf(lines->text, "c:%u:%u:%zu", cut->tasks[*ranks].application, id, count);
    for (size_t index = 0; index < count; index++)
        g_string_append_printf(lines->text, ":%u", cut->tasks[ranks[index]].task);
    g_string_append_c(lines->text, '\n');
    lines->count++;
}

static void add_own_communicators(const struct cut *cut, struct communicator_lines *lines)
{
    const struct paraver_trace *trace = cut->trace;
    size_t size;
    const int32_t *all = paraver_array(trace, trace->foreign.communicators, sizeof *all, &size);
    for (size_t at = 0; at < size; at += 2 + (size_t)all[at + 1]) {
        const int32_t *numbers = all + at + 2, count = numbers[-1];
        if (cut->ranks.count == trace->timeline->rank_count) {
            g_string_append_c(lines->text, (char)all[at]);
            for (int32_t index = 0; index < count; index++)
                g_string_append_printf(lines->text, ":%" PRId32, numbers[index]);
            g_string_append_c(lines->text, '\n');
            lines->count++;
        } else if (all[at] == 'c' && (uint32_t)numbers[0] - 1 < trace->applications.count) {
            const struct paraver_application *application =
                &trace->applications.items[numbers[0] - 1];
            for (int32_t index = 3; index < count; index++) {
                if ((uint32_t)numbers[index] - 1 < application->rank_count)
                    *VECTOR_ADD(lines->ranks) =
                        application->first_rank + (uint32_t)numbers[index] - 1;
            }
            add_communicator(cut, lines, (uint32_t)numbers[1]);
        }
    }
}

static void add_made_communicators(const struct cut *cut, struct communicator_lines *lines)
{
    const struct timeline *timeline = cut->trace->timeline;
    for (uint32_t id = 1; id < timeline->header.communicators.count; id++) {
        struct timeline_communicator communicator = TIMELINE_RECORD(
            timeline, struct timeline_communicator, timeline->header.communicators, id);
        size_t count;
        const int32_t *members =
            paraver_array(cut->trace, communicator.members, sizeof *members, &count);
        for (uint32_t index = 0; index < communicator.size; index++)
            *VECTOR_ADD(lines->ranks) = index < count ? (uint32_t)members[index] : index;
        add_communicator(cut, lines, id);
    }
}

static char *date_of(const struct paraver_trace *trace)
{
    if (trace->timeline->header.origin == ORIGIN_PARAVER)
        return g_strdup(timeline_text(trace->timeline, trace->foreign.date));
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_utc(trace->timeline->header.start_unix_ns / 1000000000);
    return g_date_time_format(start, "%d/%m/%Y at %H:%M");
}

GString *cut_header(const struct cut *cut)
{
    const struct paraver_trace *trace = cut->trace;
    GString *text = g_string_new(NULL);
    g_autofree char *date = date_of(trace);
    g_string_printf(text, "#Paraver (%s):%" PRId64 "_ns:%zu", date,
                    trace->selection->to_ns - trace->selection->from_ns, trace->nodes.count);
    for (size_t node = 0; node < trace->nodes.count; node++)
        g_string_append_printf(text, "%c%u%s", node ? ',' : '(', trace->nodes.items[node].cpu_count,
                               node + 1 == trace->nodes.count ? ")" : "");
    g_string_append_printf(text, ":%u", cut->application_count);
    for (size_t index = 0; index < cut->ranks.count; index++) {
        const struct paraver_task *task = &trace->tasks[cut->ranks.items[index]];
        uint32_t number = cut->tasks[cut->ranks.items[index]].task,
                 size = cut->application_sizes[task->application];
        if (number == 1)
            g_string_append_printf(text, "%c%u", index ? ',' : ':', size);
        g_string_append_printf(text, "%c%u:%u%s", number == 1 ? '(' : ',', task->row_count,
                               task->node, number == size ? ")" : "");
    }
    struct communicator_lines lines = {g_string_new(NULL)};
    (trace->timeline->header.origin == ORIGIN_PARAVER ? add_own_communicators
                                                      : add_made_communicators)(cut, &lines);
    g_string_append_printf(text, ",%zu\n%s", lines.count, lines.text->str);
    g_string_free(lines.text, true);
    g_free(lines.ranks.items);
    return text;
}

static void add_labels(GString *text, const struct paraver_label *labels, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (*labels[index].name)
            g_string_append_printf(text, "%" PRId64 "   %s\n", (int64_t)labels[index].value,
                                   labels[index].name);
    }
}

static int compare_blocks(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct paraver_event_type *one = left, *other = right;
    int64_t steps[] = {(int64_t)one->first_label - other->first_label,
                       (int64_t)one->label_count - other->label_count,
                       (int64_t)one->precision - other->precision};
    int64_t step = steps[0] ? steps[0] : steps[1] ? steps[1] : steps[2];
    return (step > 0) - (step < 0);
}

GString *cut_pcf(const struct cut *cut)
{
    const struct paraver_trace *trace = cut->trace;
    GString *text = g_string_new("DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\n"
                                 "DEFAULT_SEMANTIC\n\nTHREAD_FUNC State As Is\n\nSTATES\n");
    add_labels(text, trace->states.items, trace->states.count);
    g_string_append(text, "\nSTATES_COLOR\n");
    for (size_t index = 0; index < trace->states.count; index++) {
        uint32_t colour = trace->states.items[index].colour;
        if (colour)
            g_string_append_printf(text, "%" PRIu64 "   {%u,%u,%u}\n",
                                   trace->states.items[index].value, colour >> 16 & 0xff,
                                   colour >> 8 & 0xff, colour & 0xff);
    }
    size_t count = trace->types.count;
    g_autofree struct paraver_event_type *types =
        g_memdup2(trace->types.items, count * sizeof *types);
    g_qsort_with_data(types, (int)count, sizeof *types, compare_blocks, NULL);
    for (const struct paraver_event_type *type = types; count && type < types + count; type++) {
        if (type == types || compare_blocks(type - 1, type, NULL))
            g_string_append(text, "\nEVENT_TYPE\n");
        g_string_append_printf(text, "0   %u   %s\n", type->type, type->name);
        if (type + 1 < types + count && !compare_blocks(type, type + 1, NULL))
            continue;
        if (type->precision)
            g_string_append_printf(text, "PRECISION %u\n", type->precision);
        if (type->label_count) {
            g_string_append(text, "VALUES\n");
            add_labels(text, trace->labels.items + type->first_label, type->label_count);
        }
    }
    return text;
}

/* Writes the level if any of its objects has a name, and empties `names`. */
static void add_level(GString *text, const char *level, GPtrArray *names)
{
    guint named = 0;
    while (named < names->len && !*(char *)names->pdata[named])
        named++;
    if (named < names->len) {
        g_string_append_printf(text, "LEVEL %s SIZE %u\n", level, names->len);
        for (guint index = 0; index < names->len; index++)
            g_string_append_printf(text, "%s\n", (char *)names->pdata[index]);
        g_string_append_c(text, '\n');
    }
    g_ptr_array_set_size(names, 0);
}

GString *cut_row(const struct cut *cut)
{
    const struct paraver_trace *trace = cut->trace;
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t cpu = 0; cpu < trace->cpu_names.count; cpu++)
        g_ptr_array_add(names, g_strdup(trace->cpu_names.items[cpu]));
    add_level(text, "CPU", names);
    for (size_t node = 0; node < trace->nodes.count; node++)
        g_ptr_array_add(names, g_strdup(trace->nodes.items[node].name));
    add_level(text, "NODE", names);
    g_ptr_array_add(names, g_strdup(timeline_text(trace->timeline, trace->foreign.system_name)));
    add_level(text, "SYSTEM", names);
    g_ptr_array_add(names, g_strdup(timeline_text(trace->timeline, trace->foreign.workload_name)));
    add_level(text, "WORKLOAD", names);
    for (size_t index = 0; index < trace->applications.count; index++) {
        if (cut->application_sizes[index])
            g_ptr_array_add(names, g_strdup(trace->applications.items[index].name));
    }
    add_level(text, "APPL", names);
    for (size_t index = 0; index < cut->ranks.count; index++)
        g_ptr_array_add(names, g_strdup(trace->tasks[cut->ranks.items[index]].name));
    add_level(text, "TASK", names);
    /* A thread keeps the name that it has in the whole trace. */
    for (guint index = 0; index < trace->selection->rows->len; index++) {
        uint32_t row = g_array_index(trace->selection->rows, uint32_t, index),
                 rank = trace->threads[row].rank;
        const struct paraver_task *task = &trace->tasks[rank];
        g_ptr_array_add(
            names, *trace->threads[row].name
                       ? g_strdup(trace->threads[row].name)
                       : g_strdup_printf(
                             "THREAD %u.%u.%u", task->application + 1,
                             rank - trace->applications.items[task->application].first_rank + 1,
                             row - task->first_row + 1));
    }
    add_level(text, "THREAD", names);
    return text;
}
