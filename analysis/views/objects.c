#include "analysis/views/objects.h"

#include "merger/workers.h"

static uint32_t parent_of(const struct objects *objects, enum view_level level, uint32_t object)
{
    return level == LEVEL_THREAD ? objects->trace->threads[object].rank
           : level == LEVEL_TASK ? objects->trace->tasks[object].application
           : level == LEVEL_CPU  ? objects->node_by_cpu[object]
                                 : 0;
}

static struct object_range children_of(const struct objects *objects, enum view_level level,
                                       uint32_t object)
{
    const struct paraver_trace *trace = objects->trace;
    uint32_t first = 0, count = objects->counts[level - 1];
    if (level == LEVEL_TASK) {
        first = trace->tasks[object].first_row;
        count = trace->tasks[object].row_count;
    } else if (level == LEVEL_APPLICATION) {
        first = trace->applications.items[object].first_rank;
        count = trace->applications.items[object].rank_count;
    } else if (level == LEVEL_NODE) {
        first = trace->nodes.items[object].first_cpu - 1;
        count = trace->nodes.items[object].cpu_count;
    }
    return (struct object_range){first, first + count};
}

uint32_t objects_above(const struct objects *objects, enum view_level level, uint32_t object,
                       enum view_level higher)
{
    for (; level < higher; level++)
        object = parent_of(objects, level, object);
    return object;
}

struct object_range objects_below(const struct objects *objects, enum view_level level,
                                  uint32_t object, enum view_level lower)
{
    struct object_range range = {object, object + 1};
    for (; level > lower && range.first < range.end; level--)
        range = (struct object_range){children_of(objects, level, range.first).first,
                                      children_of(objects, level, range.end - 1).end};
    return range;
}

uint32_t objects_holding(const struct objects *objects, enum view_level level, uint32_t row,
                         uint32_t cpu)
{
    enum view_level leaves = level_is_hardware(level) ? LEVEL_CPU : LEVEL_THREAD;
    uint32_t leaf = leaves == LEVEL_CPU ? cpu - 1 : row;
    return leaf < objects->counts[leaves] ? objects_above(objects, leaves, leaf, level)
                                          : UINT32_MAX;
}

struct cpu_search {
    const struct objects *objects;
    ObjectVector *cpus; /* for each selected row */
};

static void find_cpus(struct tasks *tasks, void *data)
{
    static const struct paraver_filter filter = {STREAM_BIT(FOREIGN_STATES) |
                                                 STREAM_BIT(FOREIGN_EVENTS)};
    const struct cpu_search *search = data;
    const struct paraver_trace *trace = search->objects->trace;
    uint32_t cpu_count = search->objects->counts[LEVEL_CPU];
    g_autofree size_t *last_finder = g_new0(size_t, cpu_count + 1);
    CLEANUP(paraver_reader_release) struct paraver_reader reader = {0};
    for (size_t task; tasks_next(tasks, &task);) {
        uint32_t row = g_array_index(trace->selection->rows, uint32_t, task);
        if (trace->numbering) {
            *VECTOR_ADD(search->cpus[task]) = trace->threads[row].cpu - 1;
            continue;
        }
        paraver_reader_start(&reader, trace, &filter, row, 0);
        for (const struct foreign_record *record; (record = paraver_reader_next(&reader));) {
            uint32_t cpu = record->cpu - 1;
            if (cpu < cpu_count && last_finder[cpu] != task + 1) {
                last_finder[cpu] = task + 1;
                *VECTOR_ADD(search->cpus[task]) = cpu;
            }
        }
    }
}

static void select_upwards(struct objects *objects, enum view_level level, uint32_t object)
{
    for (enum view_level top = level_is_hardware(level) ? LEVEL_SYSTEM : LEVEL_WORKLOAD;
         level <= top; object = parent_of(objects, level++, object))
        objects->is_selected[level][object] = true;
}

static void list_threads_by_cpu(struct objects *objects)
{
    const GArray *rows = objects->trace->selection->rows;
    g_autofree ObjectVector *cpus = g_new0(ObjectVector, rows->len);
    workers_run(rows->len, find_cpus, &(struct cpu_search){objects, cpus});
    objects->threads_by_cpu = g_new0(ObjectVector, objects->counts[LEVEL_CPU]);
    for (guint index = 0; index < rows->len; index++) {
        for (size_t found = 0; found < cpus[index].count; found++)
            *VECTOR_ADD(objects->threads_by_cpu[cpus[index].items[found]]) =
                g_array_index(rows, uint32_t, index);
        g_free(cpus[index].items);
    }
    for (uint32_t cpu = 0; cpu < objects->counts[LEVEL_CPU]; cpu++) {
        if (!objects->is_narrowed || objects->threads_by_cpu[cpu].count)
            select_upwards(objects, LEVEL_CPU, cpu);
    }
}

void objects_init(struct objects *objects, const struct paraver_trace *trace, bool has_cpus)
{
    uint32_t node_count = (uint32_t)trace->nodes.count, cpu_count = 0;
    for (uint32_t node = 0; node < node_count; node++)
        cpu_count += trace->nodes.items[node].cpu_count;
    *objects = (struct objects){
        trace,
        {trace->timeline->row_count, trace->timeline->rank_count,
         (uint32_t)trace->applications.count, 1, cpu_count, node_count, node_count > 0},
        .is_narrowed = trace->selection->rank_count < trace->timeline->rank_count,
        .node_by_cpu = g_new(uint32_t, cpu_count),
    };
    for (uint32_t node = 0; node < node_count; node++) {
        for (struct object_range cpus = children_of(objects, LEVEL_NODE, node);
             cpus.first < cpus.end; cpus.first++)
            objects->node_by_cpu[cpus.first] = node;
    }
    for (int level = 0; level < VIEW_LEVELS; level++)
        objects->is_selected[level] = g_new0(bool, objects->counts[level]);
    for (guint index = 0; index < trace->selection->rows->len; index++)
        select_upwards(objects, LEVEL_THREAD,
                       g_array_index(trace->selection->rows, uint32_t, index));
    if (has_cpus)
        list_threads_by_cpu(objects);
}

void objects_release(struct objects *objects)
{
    for (int level = 0; level < VIEW_LEVELS; level++)
        g_free(objects->is_selected[level]);
    for (uint32_t cpu = 0; objects->threads_by_cpu && cpu < objects->counts[LEVEL_CPU]; cpu++)
        g_free(objects->threads_by_cpu[cpu].items);
    g_free(objects->threads_by_cpu);
    g_free(objects->node_by_cpu);
}

/* A choice that does not fit this trace was made for another one. */
static void hide_rows(const struct objects *objects, const struct row_choice *choice,
                      enum view_level row_level, bool *is_hidden)
{
    enum view_level level = level_is_hardware(choice->level) ? LEVEL_NODE : LEVEL_APPLICATION;
    struct object_range range = {0, objects->counts[level]};
    for (const uint32_t *step = choice->path; level > choice->level; level--, step++) {
        if (*step >= range.end - range.first)
            return;
        range = children_of(objects, level, range.first + *step);
    }
    for (uint32_t index = 0; choice->count <= range.end - range.first && index < choice->count;
         index++) {
        struct object_range rows = objects_below(objects, level, range.first + index, row_level);
        if (!choice->is_shown[index])
            memset(is_hidden + rows.first, true, rows.end - rows.first);
    }
}

ObjectVector objects_of_window(const struct objects *objects, const struct view_window *window)
{
    enum view_level level = window->level;
    uint32_t count = objects->counts[level];
    g_autofree bool *is_hidden = g_new0(bool, count + 1);
    for (size_t index = 0; !objects->is_narrowed && index < window->row_choices.count; index++) {
        const struct row_choice *choice = &window->row_choices.items[index];
        if (choice->level >= level && level_is_hardware(choice->level) == level_is_hardware(level))
            hide_rows(objects, choice, level, is_hidden);
    }
    bool hides_all = !memchr(is_hidden, false, count);
    ObjectVector rows = {0};
    for (uint32_t object = 0; object < count; object++) {
        if (objects->is_selected[level][object] && (hides_all || !is_hidden[object]))
            *VECTOR_ADD(rows) = object;
    }
    return rows;
}

static const char *own_name(const struct paraver_trace *trace, enum view_level level,
                            uint32_t object)
{
    switch (level) {
    case LEVEL_THREAD:
        return trace->threads[object].name;
    case LEVEL_TASK:
        return trace->tasks[object].name;
    case LEVEL_APPLICATION:
        return trace->applications.items[object].name;
    case LEVEL_WORKLOAD:
        return timeline_text(trace->timeline, trace->foreign.workload_name);
    case LEVEL_CPU:
        return object < trace->cpu_names.count ? trace->cpu_names.items[object] : "";
    case LEVEL_NODE:
        return trace->nodes.items[object].name;
    default:
        return timeline_text(trace->timeline, trace->foreign.system_name);
    }
}

char *objects_name(const struct objects *objects, enum view_level level, uint32_t object)
{
    static const char *const titles[] = {"THREAD", "TASK", "APPL",  "WORKLOAD",
                                         "CPU",    "NODE", "SYSTEM"};
    const char *own = own_name(objects->trace, level, object);
    GString *name = g_string_new(*own ? own : titles[level]);
    int top = level_is_hardware(level) ? LEVEL_NODE : LEVEL_APPLICATION;
    for (int part = top; !*own && part >= (int)level; part--) {
        uint32_t holder = objects_above(objects, level, object, part);
        uint32_t first = children_of(objects, part + 1, parent_of(objects, part, holder)).first;
        g_string_append_printf(name, "%c%u", part == top ? ' ' : '.', holder - first + 1);
    }
    return g_string_free(name, false);
}
