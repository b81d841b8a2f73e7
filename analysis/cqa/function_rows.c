#include "analysis/cqa/function_rows.h"

#include "merger/function_names.h"

enum interest {
    IS_WANTED = 1,
    IS_LISTED = 2,
};

void function_rows_start(struct function_rows *work, const struct binary *binary,
                         const struct model *model, struct decoder *decoder)
{
    work->reader = (struct code_reader){binary, decoder};
    work->sources.binary = binary;
    work->surveyor =
        (struct surveyor){model, NULL, &work->reader, &work->sources, work->request->addresses};
    work->rows =
        (struct row_source){.surveyor = &work->surveyor, .core_count = work->request->core_count};
}

static bool wants(const struct function_rows *work, enum result_table table)
{
    return work->request->tables & RESULT_BIT(table);
}

static void mark_sampled(struct function_rows *work, const struct graph *graph)
{
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        const struct block *record = &graph->blocks.items[block];
        const struct instruction *last = &graph->instructions.items[record->end - 1];
        for (uint64_t at = block_address(graph, block);
             record->loop != NOWHERE && at < last->address + last->size_bytes; at++) {
            struct int_map_entry *sampled = int_map_find(work->request->addresses, at);
            if (!sampled)
                continue;
            sampled->second =
                (int64_t)block_address(graph, graph->loops.items[record->loop].header);
            work->interests.items[record->loop] |= sampled->first ? IS_LISTED : 0;
            for (uint32_t loop = record->loop; loop != NOWHERE;
                 loop = graph->loops.items[loop].parent)
                work->interests.items[loop] |= IS_WANTED;
        }
    }
}

static bool lies_in_named(struct function_rows *work, uint32_t scope)
{
    for (; scope; scope = work->sources.scopes.items[scope].parent) {
        g_autofree char *name = sources_scope_name(&work->sources, scope);
        if (name && function_is_named(name, work->request->function))
            return true;
    }
    return false;
}

/* Returns whether any loop is wanted. */
static bool choose_loops(struct function_rows *work, const struct graph *graph)
{
    bool takes_all = !work->request->addresses && !work->seeks_inlined;
    VECTOR_RESERVE(work->interests, graph->loops.count + 1);
    memset(work->interests.items, takes_all ? IS_WANTED | IS_LISTED : 0, graph->loops.count);
    if (work->request->addresses)
        mark_sampled(work, graph);
    bool has_some = false;
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        if (work->seeks_inlined &&
            lies_in_named(work, sources_of_loop(&work->sources, graph, loop).scope)) {
            work->interests.items[loop] = IS_WANTED | IS_LISTED;
            work->found_count++;
        }
        has_some |= work->interests.items[loop];
    }
    return has_some;
}

static void add_paths(uint32_t loop, void *data)
{
    struct function_rows *work = data;
    if (wants(work, RESULT_PATHS) && work->interests.items[loop])
        rows_add_paths(&work->rows, loop);
}

void function_rows_add(struct function_rows *work, const struct graph *graph,
                       struct results *results)
{
    work->rows.results = results;
    bool takes_all = !work->request->addresses && !work->seeks_inlined;
    sources_read(&work->sources, graph);
    if (!choose_loops(work, graph) && !takes_all)
        return;
    g_autofree char *described = sources_scope_name(&work->sources, 0);
    g_autofree char *name =
        described ? g_steal_pointer(&described) : routine_name(work->reader.binary, graph->routine);
    work->rows.function = name;
    work->surveyor.graph = graph;
    if (wants(work, RESULT_FUNCTIONS))
        rows_add_function(&work->rows, graph->blocks.count);
    if (work->request->tables & ~(RESULT_BIT(RESULT_FUNCTIONS) | RESULT_BIT(RESULT_BLOCKS)))
        survey_function(&work->surveyor, add_paths, work);
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        if (wants(work, RESULT_LOOPS) && work->interests.items[loop])
            rows_add_loop(&work->rows, loop);
        if (wants(work, RESULT_ADVICE) && work->interests.items[loop])
            rows_add_advice(&work->rows, loop);
    }
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        uint32_t loop = graph->blocks.items[block].loop;
        bool is_listed = takes_all || (loop != NOWHERE && work->interests.items[loop] & IS_LISTED);
        if (is_listed && wants(work, RESULT_BLOCKS))
            rows_add_block(&work->rows, block);
        if (is_listed && wants(work, RESULT_INSTRUCTIONS))
            rows_add_instructions(&work->rows, block);
    }
}

void function_rows_release(struct function_rows *work)
{
    int_map_release(&work->reader.endings);
    sources_release(&work->sources);
    surveyor_release(&work->surveyor);
    advice_release(&work->rows.advice);
    g_free(work->interests.items);
}
