#include "analysis/cqa/analyser.h"

#include "analysis/cqa/function_rows.h"
#include "analysis/table/reshape.h"
#include "merger/workers.h"

enum {
    /* Each batch may ask llvm-mca once. */
    BATCH_BYTES = 3 << 20,
    BYTES_PER_WORKER = 64 << 10,
    STRUCTURE_TABLES =
        RESULT_BIT(RESULT_BLOCKS) | RESULT_BIT(RESULT_INSTRUCTIONS) | RESULT_BIT(RESULT_FUNCTIONS),
};

struct function {
    struct graph graph; /* its routine is NULL if it has no rows to give */
    bool is_whole;
    struct results *results;
};

struct batch {
    struct analyser *analyser;
    const struct binary *binary;
    struct model *model;
    VECTOR(struct function) functions;
    size_t size_bytes;
    struct function_rows workers[MOST_ANALYSING_WORKERS];
    struct tasks tasks; /* the functions */
};

static void build_graphs(struct tasks *workers, void *data)
{
    struct batch *batch = data;
    const struct cqa_request *request = batch->analyser->request;
    bool needs_loops = request->addresses || !(request->tables & STRUCTURE_TABLES);
    CLEANUP(graph_release) struct graph graph = {0};
    for (size_t worker, task; tasks_next(workers, &worker);) {
        while (tasks_next(&batch->tasks, &task)) {
            struct function *function = &batch->functions.items[task];
            function->is_whole =
                graph_build(&graph, &batch->workers[worker].reader, function->graph.routine);
            graph.blocks.count *= function->is_whole;
            function->graph = graph.loops.count || !needs_loops ? graph : (struct graph){0};
            graph = function->graph.routine ? (struct graph){0} : graph;
        }
    }
}

static void make_rows(struct tasks *workers, void *data)
{
    struct batch *batch = data;
    for (size_t worker, task; tasks_next(workers, &worker);) {
        while (tasks_next(&batch->tasks, &task)) {
            struct function *function = &batch->functions.items[task];
            if (!function->graph.routine)
                continue;
            results_init(function->results = g_new(struct results, 1));
            function_rows_add(&batch->workers[worker], &function->graph, function->results);
        }
    }
}

static void ask_for_costs(struct batch *batch, struct graph *graph)
{
    for (size_t index = 0; index < graph->blocks.count; index++) {
        const struct block *block = &graph->blocks.items[index];
        for (uint32_t at = block->first; block->loop != NOWHERE && at < block->end; at++)
            model_ask(batch->model, &graph->instructions.items[at], batch->binary);
    }
}

static void hand_over(struct function *function, struct results *results)
{
    for (int which = 0; function->results && which < RESULT_TABLES; which++) {
        const struct table *own = &function->results->tables[which];
        for (size_t row = 0; row < table_row_count(own); row++) {
            table_add_copy(&results->tables[which], table_row(own, row));
            table_offer_rows(&results->tables[which]);
        }
    }
    if (function->results)
        results_release(function->results);
    results->skipped_count += !function->is_whole;
    g_free(function->results);
    graph_release(&function->graph);
}

static bool run_batch(struct batch *batch, GError **error)
{
    struct analyser *analyser = batch->analyser;
    size_t count =
        MIN(MIN(workers_count(), MOST_ANALYSING_WORKERS), batch->size_bytes / BYTES_PER_WORKER + 1);
    for (size_t worker = 0; worker < count; worker++) {
        struct decoder *decoder = &analyser->decoders[batch->binary->machine][worker];
        if (!decoder->mnemonics && !(decoder_start(decoder, batch->binary->machine,
                                                   batch->model->core->vector_bits, error) &&
                                     decoder_need_texts(decoder, error)))
            return false;
        if (batch->workers[worker].request)
            continue;
        batch->workers[worker] = (struct function_rows){analyser->request, analyser->seeks_inlined};
        function_rows_start(&batch->workers[worker], batch->binary, batch->model, decoder);
    }
    batch->tasks = (struct tasks){.count = batch->functions.count};
    workers_run(count, build_graphs, batch);
    for (size_t index = 0; index < batch->functions.count; index++)
        ask_for_costs(batch, &batch->functions.items[index].graph);
    bool is_answered = model_answer(batch->model, error);
    batch->tasks = (struct tasks){.count = is_answered ? batch->functions.count : 0};
    workers_run(count, make_rows, batch);
    for (size_t index = 0; index < batch->functions.count; index++)
        hand_over(&batch->functions.items[index], analyser->results);
    batch->functions.count = batch->size_bytes = 0;
    return is_answered;
}

static bool *choose_routines(struct analyser *analyser, const struct binary *binary)
{
    const struct cqa_request *request = analyser->request;
    bool *is_chosen = g_new0(bool, binary->routines.count + 1);
    if (request->addresses) {
        for (struct int_map_entry *entry = NULL;
             (entry = int_map_next(request->addresses, entry));) {
            const struct routine *routine = binary_routine(binary, int_map_key(entry));
            is_chosen[routine ? (size_t)(routine - binary->routines.items)
                              : binary->routines.count] = true;
            entry->second = (int64_t)NO_ADDRESS;
        }
    } else if (request->function && !analyser->seeks_inlined) {
        analyser->found_count += routines_mark_named(binary, request->function, is_chosen);
    } else if (!request->function || dwfl_module_getdwarf(binary->file.module, &(Dwarf_Addr){0})) {
        memset(is_chosen, true, binary->routines.count);
    }
    return is_chosen;
}

bool analyse_binary(struct analyser *analyser, const struct binary *binary, GError **error)
{
    const struct cqa_request *request = analyser->request;
    struct core_choice choice = core_for_machine(request->core, binary->machine);
    if (request->insists_on_core && choice.core != request->core.core)
        return fail(error, "%s: holds %s code, which %s does not run; choose a --cpu such as %s",
                    binary->name, binary->machine == MACHINE_ARM64 ? "Arm64" : "x86",
                    request->core.core->name, choice.core->name);
    g_autofree bool *is_chosen = choose_routines(analyser, binary);
    struct model *model = &analyser->models[binary->machine];
    if (!memchr(is_chosen, true, binary->routines.count))
        return true;
    if (!model->core && !model_start(model, choice, binary->machine, error))
        return false;

    g_autofree struct batch *batch = g_new0(struct batch, 1);
    *batch = (struct batch){analyser, binary, model};
    bool is_well = true;
    for (size_t index = 0; is_well && index < binary->routines.count; index++) {
        const struct routine *routine = &binary->routines.items[index];
        if (is_chosen[index]) {
            *VECTOR_ADD(batch->functions) = (struct function){.graph.routine = routine};
            batch->size_bytes += routine->end - routine->address;
        }
        if (batch->size_bytes >= BATCH_BYTES || index + 1 == binary->routines.count)
            is_well = run_batch(batch, error);
    }
    for (struct function_rows *worker = batch->workers;
         worker < batch->workers + MOST_ANALYSING_WORKERS; worker++) {
        analyser->found_count += worker->found_count;
        function_rows_release(worker);
    }
    g_free(batch->functions.items);
    return is_well;
}
