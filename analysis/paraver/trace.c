#include "analysis/paraver/trace.h"

#include "analysis/paraver/log_store.h"
#include "analysis/paraver/numbering.h"

const void *paraver_array(const struct paraver_trace *trace, struct extent extent,
                          size_t item_bytes, size_t *count)
{
    const void *items = extent.size_bytes ? timeline_bytes(trace->timeline, extent) : NULL;
    *count = items ? extent.size_bytes / item_bytes : 0;
    return items;
}

static void list_threads(struct paraver_trace *trace)
{
    const struct timeline *timeline = trace->timeline;
    trace->tasks = g_new(struct paraver_task, timeline->rank_count);
    trace->threads = g_new0(struct paraver_thread, timeline->row_count);
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        struct foreign_row own = {0};
        if (trace->foreign.rows.count)
            own = TIMELINE_RECORD(timeline, struct foreign_row, trace->foreign.rows, row);
        trace->threads[row].name = timeline_text(timeline, own.name);
        memcpy(trace->threads[row].logs, own.logs, sizeof own.logs);
    }
    size_t count;
    const struct foreign_task *tasks =
        paraver_array(trace, trace->foreign.tasks, sizeof *tasks, &count);
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        struct timeline_rank record = timeline_rank(timeline, rank);
        struct foreign_task own = rank < count ? tasks[rank] : (struct foreign_task){0};
        trace->tasks[rank] = (struct paraver_task){timeline_text(timeline, own.name), 0, own.node,
                                                   record.first_row, record.row_count};
        for (uint32_t thread = 0; thread < record.row_count; thread++)
            trace->threads[record.first_row + thread].rank = rank;
    }
}

static void list_applications(struct paraver_trace *trace)
{
    size_t count;
    const struct foreign_application *own =
        paraver_array(trace, trace->foreign.applications, sizeof *own, &count);
    if (!count)
        *VECTOR_ADD(trace->applications) =
            (struct paraver_application){"", 0, trace->timeline->rank_count};
    for (uint32_t index = 0, rank = 0; index < count; index++) {
        *VECTOR_ADD(trace->applications) = (struct paraver_application){
            timeline_text(trace->timeline, own[index].name), rank, own[index].rank_count};
        for (uint32_t end = rank + own[index].rank_count; rank < end; rank++)
            trace->tasks[rank].application = index;
    }
}

static void list_own_nodes(struct paraver_trace *trace)
{
    size_t count;
    const struct foreign_node *nodes =
        paraver_array(trace, trace->foreign.nodes, sizeof *nodes, &count);
    for (uint32_t index = 0, cpu = 1; index < count; cpu += nodes[index++].cpu_count)
        *VECTOR_ADD(trace->nodes) = (struct paraver_node){
            timeline_text(trace->timeline, nodes[index].name), cpu, nodes[index].cpu_count};
    const uint32_t *cpus = paraver_array(trace, trace->foreign.cpus, sizeof *cpus, &count);
    for (size_t index = 0; index < count; index++)
        *VECTOR_ADD(trace->cpu_names) = timeline_text(trace->timeline, cpus[index]);
}

/* As in Extrae, each host is a node, with a CPU for each of its threads. */
static void make_nodes(struct paraver_trace *trace)
{
    const struct timeline *timeline = trace->timeline;
    CLEANUP(int_map_release) struct int_map node_by_host = {0};
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        struct paraver_task *task = &trace->tasks[rank];
        uint32_t host = timeline_rank(timeline, rank).host;
        struct int_map_entry *known = int_map_get(&node_by_host, host);
        if (!known->first) {
            *VECTOR_ADD(trace->nodes) = (struct paraver_node){timeline_text(timeline, host)};
            known->first = (int64_t)trace->nodes.count;
        }
        task->node = (uint32_t)known->first;
        for (uint32_t thread = 0; thread < task->row_count; thread++)
            trace->threads[task->first_row + thread].cpu =
                trace->nodes.items[task->node - 1].cpu_count++;
    }
    for (uint32_t index = 0, cpu = 1; index < trace->nodes.count; index++) {
        struct paraver_node *node = &trace->nodes.items[index];
        node->first_cpu = cpu;
        for (uint32_t own = 1; own <= node->cpu_count; own++, cpu++)
            *VECTOR_ADD(trace->cpu_names) = trace_format(trace, "%u.%s", own, node->name);
    }
    g_assert(trace->nodes.items);
    for (uint32_t row = 0; row < timeline->row_count; row++)
        trace->threads[row].cpu +=
            trace->nodes.items[trace->tasks[trace->threads[row].rank].node - 1].first_cpu;
}

static void list_labels(struct paraver_trace *trace, struct extent extent,
                        ParaverLabelVector *labels)
{
    size_t count;
    const struct foreign_label *own = paraver_array(trace, extent, sizeof *own, &count);
    for (size_t index = 0; index < count; index++)
        *VECTOR_ADD(*labels) = (struct paraver_label){
            own[index].value, timeline_text(trace->timeline, own[index].name), own[index].colour};
}

static void list_own_types(struct paraver_trace *trace)
{
    list_labels(trace, trace->foreign.labels, &trace->labels);
    size_t count;
    const struct foreign_type *own =
        paraver_array(trace, trace->foreign.types, sizeof *own, &count);
    for (size_t index = 0; index < count; index++) {
        if ((uint64_t)own[index].first_label + own[index].label_count <= trace->labels.count)
            *VECTOR_ADD(trace->types) = (struct paraver_event_type){
                own[index].type, timeline_text(trace->timeline, own[index].name),
                own[index].precision, own[index].first_label, own[index].label_count};
    }
}

struct paraver_trace *paraver_trace_open(const struct timeline *timeline,
                                         const struct selection *selection,
                                         const char *scratch_beside)
{
    struct paraver_trace *trace = g_new(struct paraver_trace, 1);
    *trace = (struct paraver_trace){
        timeline, selection, foreign_trace_of(timeline), .texts = g_string_chunk_new(4096),
        .scratch_beside = scratch_beside ? g_strdup(scratch_beside)
                                         : g_build_filename(g_get_tmp_dir(), "ranktape", NULL)};
    list_threads(trace);
    list_applications(trace);
    list_own_types(trace);
    if (timeline->header.origin == ORIGIN_PARAVER) {
        list_own_nodes(trace);
        list_labels(trace, trace->foreign.states, &trace->states);
    } else {
        make_nodes(trace);
        trace->numbering = numbering_new(trace);
    }
    return trace;
}

void paraver_trace_close(struct paraver_trace *trace)
{
    void *arrays[] = {trace->applications.items,
                      trace->tasks,
                      trace->threads,
                      trace->nodes.items,
                      (void *)trace->cpu_names.items,
                      trace->states.items,
                      trace->types.items,
                      trace->labels.items,
                      trace->scratch_beside};
    for (size_t index = 0; index < G_N_ELEMENTS(arrays); index++)
        g_free(arrays[index]);
    g_string_chunk_free(trace->texts);
    g_clear_pointer(&trace->numbering, numbering_free);
    g_clear_pointer(&trace->messages, log_store_free);
    g_clear_pointer(&trace->series, log_store_free);
    g_free(trace);
}
