#include "analysis/cqa/analyser.h"

#include "analysis/cqa/rows.h"
#include "merger/function_names.h"

enum {
    /* Each batch may ask llvm-mca once. */
    BATCH_INSTRUCTIONS = 1 << 19,
    STRUCTURE_TABLES =
        RESULT_BIT(RESULT_BLOCKS) | RESULT_BIT(RESULT_INSTRUCTIONS) | RESULT_BIT(RESULT_FUNCTIONS),
};

enum interest {
    IS_WANTED = 1,
    IS_LISTED = 2,
};

struct work {
    struct analyser *analyser;
    struct model *model;
    struct code_reader reader;
    struct sources sources;
    struct surveyor surveyor;
    struct row_source rows;
    VECTOR(struct graph) batch;
    size_t batch_instructions;
    VECTOR(uint8_t) interests; /* by loop */
};

static bool wants(const struct work *work, enum result_table table)
{
    return work->analyser->request->tables & RESULT_BIT(table);
}

static void mark_sampled(struct work *work, const struct graph *graph)
{
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        const struct block *record = &graph->blocks.items[block];
        const struct instruction *last = &graph->instructions.items[record->end - 1];
        for (uint64_t at = block_address(graph, block);
             record->loop != NOWHERE && at < last->address + last->size_bytes; at++) {
            struct int_map_entry *sampled = int_map_find(work->analyser->request->addresses, at);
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

static bool lies_in_named(struct work *work, uint32_t scope)
{
    for (; scope; scope = work->sources.scopes.items[scope].parent) {
        g_autofree char *name = sources_scope_name(&work->sources, scope);
        if (name && function_is_named(name, work->analyser->request->function))
            return true;
    }
    return false;
}

/* Returns whether any loop is wanted. */
static bool choose_loops(struct work *work, const struct graph *graph)
{
    struct analyser *analyser = work->analyser;
    bool takes_all = !analyser->request->addresses && !analyser->seeks_inlined;
    VECTOR_RESERVE(work->interests, graph->loops.count + 1);
    memset(work->interests.items, takes_all ? IS_WANTED | IS_LISTED : 0, graph->loops.count);
    if (analyser->request->addresses)
        mark_sampled(work, graph);
    bool has_some = false;
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        if (analyser->seeks_inlined &&
            lies_in_named(work, sources_of_loop(&work->sources, graph, loop).scope)) {
            work->interests.items[loop] = IS_WANTED | IS_LISTED;
            analyser->found_count++;
        }
        has_some |= work->interests.items[loop];
    }
    return has_some;
}

static void add_paths(uint32_t loop, void *data)
{
    struct work *work = data;
    if (wants(work, RESULT_PATHS) && work->interests.items[loop])
        rows_add_paths(&work->rows, loop);
}

static void add_rows(struct work *work, const struct graph *graph)
{
    bool takes_all = !work->analyser->request->addresses && !work->analyser->seeks_inlined;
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
    if (work->analyser->request->tables &
        ~(RESULT_BIT(RESULT_FUNCTIONS) | RESULT_BIT(RESULT_BLOCKS)))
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

static bool finish_batch(struct work *work, GError **error)
{
    bool is_answered = model_answer(work->model, error);
    for (size_t index = 0; index < work->batch.count; index++) {
        if (is_answered)
            add_rows(work, &work->batch.items[index]);
        graph_release(&work->batch.items[index]);
    }
    work->batch.count = work->batch_instructions = 0;
    return is_answered;
}

static void add_to_batch(struct work *work, struct graph *graph, const struct routine *routine)
{
    if (!graph_build(graph, &work->reader, routine)) {
        work->analyser->results->skipped_count++;
        graph->blocks.count = 0;
    }
    const struct cqa_request *request = work->analyser->request;
    if (!graph->loops.count && (request->addresses || !(request->tables & STRUCTURE_TABLES)))
        return;
    for (size_t index = 0; index < graph->blocks.count; index++) {
        const struct block *block = &graph->blocks.items[index];
        for (uint32_t at = block->first; block->loop != NOWHERE && at < block->end; at++) {
            struct instruction *instruction = &graph->instructions.items[at];
            model_ask(work->model, instruction,
                      binary_bytes(work->reader.binary, instruction->address, 1));
        }
    }
    work->batch_instructions += graph->instructions.count;
    *VECTOR_ADD(work->batch) = *graph;
    *graph = (struct graph){0};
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

    struct work work = {analyser, model, {binary, &model->decoder}, {binary}};
    work.surveyor = (struct surveyor){model, NULL, &work.reader, &work.sources};
    work.rows =
        (struct row_source){analyser->results, &work.surveyor, .core_count = request->core_count};
    CLEANUP(graph_release) struct graph graph = {0};
    bool is_well = true;
    for (size_t index = 0; is_well && index < binary->routines.count; index++) {
        if (is_chosen[index])
            add_to_batch(&work, &graph, &binary->routines.items[index]);
        if (work.batch_instructions >= BATCH_INSTRUCTIONS || index + 1 == binary->routines.count)
            is_well = finish_batch(&work, error);
    }
    int_map_release(&work.reader.endings);
    sources_release(&work.sources);
    surveyor_release(&work.surveyor);
    advice_release(&work.rows.advice);
    g_free(work.batch.items);
    g_free(work.interests.items);
    return is_well;
}
