#include "analysis/cqa/survey.h"

#include <math.h>

static const unsigned changes_of[SCENARIOS] = {
    [IF_VECTORISED] = VECTORISED,
    [IF_UNCHAINED] = UNCHAINED_DATA,
    [IF_ARITHMETIC_ONLY] = NO_MEMORY,
    [IF_MEMORY_ONLY] = NO_ARITHMETIC,
    [IF_CONTIGUOUS] = VECTORISED | UNIT_STRIDES,
    [IF_OPTIMISED] = NO_STACK,
    [IF_OPTIMISED_TO_VECTORS] = NO_STACK | VECTORISED,
    [IF_HOISTED] = HOISTED_DIVISIONS,
};

static uint32_t index_of(const struct surveyor *surveyor, const struct step *step)
{
    return (uint32_t)(step->instruction - surveyor->graph->instructions.items);
}

static void add_amounts(double *amounts, const struct step *step, double share)
{
    const struct instruction *instruction = step->instruction;
    enum instruction_op operation = instruction->operation;
    bool walks = step_walks_memory(step);
    double width = step->width_share;
    const double own[AMOUNTS] = {
        [AMOUNT_INSTRUCTIONS] = 1,
        [AMOUNT_FLOPS] = instruction_flops(instruction),
        [AMOUNT_LOADED_BYTES] = instruction->loads * instruction->access_bytes,
        [AMOUNT_STORED_BYTES] = instruction->stores * instruction->access_bytes,
        [AMOUNT_COMPUTING] = step->computes,
        [AMOUNT_PACKED] = step->computes && step->is_packed,
        [AMOUNT_WIDTH] = step->computes * width,
        [AMOUNT_WALKING] = walks,
        [AMOUNT_PACKED_WALKING] = walks && step->is_packed,
        [AMOUNT_WALKING_WIDTH] = walks * width,
        [AMOUNT_STRIDED] = step->access == ACCESS_STRIDED,
        [AMOUNT_INDIRECT] = step->access == ACCESS_INDIRECT,
        [AMOUNT_GATHERS] = instruction->is_gather,
        [AMOUNT_SPILLS] = step->access == ACCESS_STACK,
        [AMOUNT_CONVERSIONS] = operation == OP_CONVERT,
        [AMOUNT_DIVISIONS] = operation == OP_DIVIDE || operation == OP_ROOT,
        [AMOUNT_CALLS] = instruction->flow == FLOW_CALL,
    };
    for (int amount = 0; amount < AMOUNTS; amount++)
        amounts[amount] += share * own[amount];
}

static int64_t known_stride(const struct step *step)
{
    int64_t stride = step->stride_bytes;
    return stride < -LONGEST_KNOWN_STRIDE || stride > LONGEST_KNOWN_STRIDE ? INT64_MAX : stride;
}

static void note_stride(struct loop_survey *survey, const struct step *step)
{
    int64_t stride = known_stride(step);
    int at = 0;
    while (at < LISTED_STRIDES - 1 && survey->strides_bytes[at] &&
           survey->strides_bytes[at] != stride)
        at++;
    survey->strides_bytes[at] = stride;
}

/* A path that skips some accesses of an unrolled loop leaves gaps, so the fullest one decides. */
static void note_gaps(const struct surveyor *surveyor, struct loop_survey *survey)
{
    const struct step *strided = NULL;
    uint32_t walking_count = 0;
    EACH_STEP (step, &surveyor->pass) {
        walking_count += step_walks_memory(step);
        strided = !strided && step->access == ACCESS_STRIDED ? step : strided;
    }
    if (walking_count < survey->most_walking_count + !strided)
        return;
    survey->most_walking_count = walking_count;
    survey->signs[SIGN_STRIDE] = strided ? index_of(surveyor, strided) : NOWHERE;
    survey->odd_stride_bytes = strided ? known_stride(strided) : 0;
}

static void note_unmodelled(struct loop_survey *survey, const char *name)
{
    g_autofree char *known = survey->unmodelled;
    g_autofree char *padded = g_strdup_printf(" %s ", known ? known : ""),
                    *word = g_strdup_printf(" %s ", name);
    survey->unmodelled = strstr(padded, word)
                             ? g_strdup(known)
                             : g_strconcat(known ? known : "", known ? " " : "", name, NULL);
}

static void note_signs(const struct surveyor *surveyor, struct loop_survey *survey,
                       const struct step *step, uint32_t loop)
{
    const struct instruction *instruction = step->instruction;
    bool forks = false;
    if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP) {
        uint32_t staying_count = 0,
                 block = graph_block_of(surveyor->graph, index_of(surveyor, step));
        EACH_SUCCESSOR (next, surveyor->graph, block)
            staying_count += loop_holds(surveyor->graph, loop, *next);
        bool may_leave = staying_count < surveyor->graph->blocks.items[block].edge_count;
        forks = survey->path_count > 1
                    ? staying_count > 1
                    : may_leave && (survey->exit_count > 1 || step->follows_arrays);
    }
    const bool shows[SIGNS] = {
        [SIGN_CALL] = instruction->flow == FLOW_CALL,
        [SIGN_BRANCH] = forks,
        [SIGN_REDUCTION] = step == surveyor->pass.reduction,
        [SIGN_RECURRENCE] = step == surveyor->pass.recurrence,
        [SIGN_LONG_DOUBLE] =
            instruction->access_bytes == LONG_DOUBLE_BYTES && step_walks_memory(step),
        [SIGN_INDIRECT] = step->access == ACCESS_INDIRECT,
        [SIGN_RELOAD] = step->access == ACCESS_FIXED &&
                        (instruction->stores || instruction->place.base) &&
                        surveyor->model->machine != MACHINE_X86,
        [SIGN_STORE] = instruction->stores && step->access != ACCESS_STACK,
        [SIGN_HOISTABLE] = step_is_hoistable(step),
        [SIGN_COUNTER_ON_STACK] =
            step->access == ACCESS_STACK && instruction->stores && step->is_counter,
        [SIGN_OLD] = instruction->is_old && step->computes,
    };
    if (step->access == ACCESS_UNIT || step->access == ACCESS_STRIDED)
        note_stride(survey, step);
    if (shows[SIGN_CALL] && survey->signs[SIGN_CALL] == NOWHERE)
        survey->callee = step->callee;
    for (int sign = 0; sign < SIGNS; sign++) {
        if (shows[sign] && survey->signs[sign] == NOWHERE)
            survey->signs[sign] = index_of(surveyor, step);
    }
    if (step->access == ACCESS_UNIT && !shows[SIGN_LONG_DOUBLE]) {
        unsigned element_bytes =
            step->is_packed ? instruction->element_bits / 8U : instruction->access_bytes;
        double elements = fabs((double)step->stride_bytes) / MAX(element_bytes, 1);
        survey->elements = survey->elements ? fmin(survey->elements, elements) : elements;
    }
}

/* Returns its slowest link. */
static uint32_t follow_chain(struct surveyor *surveyor, int which, bool marks)
{
    const struct pass *pass = &surveyor->pass;
    const IndexVector *chain = &pass->chains[which].dependences;
    uint32_t slowest = NOWHERE;
    float most = -1;
    for (size_t index = 0; index < chain->count; index++) {
        const struct dependence *link = &pass->dependences.items[chain->items[index]];
        const struct step *step = pass_step_of(pass, link->to);
        surveyor->is_on_chain.items[index_of(surveyor, step)] |= marks;
        float weight = link->latency + (step->computes ? 100.0F : 0);
        slowest = weight >= most ? index_of(surveyor, step) : slowest;
        most = MAX(most, weight);
    }
    return slowest;
}

/* By the paths so far, of which the latest is the one in question. */
static bool may_apply(const struct loop_survey *survey, enum scenario scenario)
{
    if (changes_of[scenario] & NO_STACK)
        return survey->amounts[AMOUNT_SPILLS];
    return scenario == IF_HOISTED ? survey->signs[SIGN_HOISTABLE] != NOWHERE : scenario != AS_BUILT;
}

static void add_path(struct surveyor *surveyor, uint32_t loop, const struct path *path,
                     double *heaviest)
{
    struct loop_survey *survey = &surveyor->loops.items[loop];
    struct pass *pass = &surveyor->pass;
    bool is_innermost = loop_is_innermost(surveyor->graph, loop);
    pass_build(pass, surveyor->model, surveyor->graph, surveyor->reader,
               surveyor->paths.blocks.items + path->first, path->count);
    EACH_STEP (step, pass) {
        add_amounts(survey->amounts, step, path->share);
        note_signs(surveyor, survey, step, loop);
    }
    for (size_t index = 0; index < pass->dependences.count; index++) {
        const struct dependence *link = &pass->dependences.items[index];
        const struct step *writer = pass_step_of(pass, link->from);
        if (link->distance && link->link != LINK_MEMORY &&
            (writer->is_counter || writer->computes) && !writer->instruction->in_vectors)
            survey->signs[SIGN_KEPT_IN_REGISTER] = index_of(surveyor, writer);
    }
    struct estimate estimate = estimate_pass(pass, 0);
    *VECTOR_ADD(surveyor->estimates) =
        (struct path_estimate){estimate, (uint32_t)pass->steps.count};
    for (int scenario = 0; scenario < SCENARIOS; scenario++) {
        bool differs = is_innermost && may_apply(survey, scenario);
        survey->cycles[scenario] +=
            path->share * (differs ? estimate_pass(pass, changes_of[scenario]) : estimate).cycles;
    }
    survey->least_cycles = fmin(survey->least_cycles, estimate.cycles);
    survey->most_cycles = fmax(survey->most_cycles, estimate.cycles);

    uint32_t link = follow_chain(surveyor, estimate.slowest_chain, is_innermost);
    if (path->share * estimate.cycles > *heaviest) {
        *heaviest = path->share * estimate.cycles;
        survey->usual = estimate;
        survey->chain_instruction = link;
    }
    note_gaps(surveyor, survey);
}

static void survey_loop(struct surveyor *surveyor, uint32_t loop)
{
    const struct graph *graph = surveyor->graph;
    struct paths *paths = &surveyor->paths;
    paths_find(paths, graph, surveyor->reader, loop);
    struct loop_survey *survey = VECTOR_ADD(surveyor->loops);
    *survey = (struct loop_survey){sources_of_loop(surveyor->sources, graph, loop),
                                   .least_cycles = INFINITY, .path_count = paths->total_count,
                                   .exit_count = paths->exit_count};
    memset(survey->signs, 0xff, sizeof survey->signs);
    if (paths->rare_call)
        survey->signs[SIGN_RARE_CALL] = (uint32_t)(paths->rare_call - graph->instructions.items);
    surveyor->estimates.count = 0;
    double heaviest = -1;
    for (size_t index = 0; index < paths->chosen.count; index++)
        add_path(surveyor, loop, &paths->chosen.items[index], &heaviest);
    EACH_MEMBER (block, graph, loop) {
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++) {
            const struct instruction *instruction = &graph->instructions.items[at];
            if (!surveyor->model->costs.items[instruction->cost].is_known)
                note_unmodelled(survey, instruction->name);
        }
    }
}

static void forget_loops(struct surveyor *surveyor)
{
    while (surveyor->loops.count)
        g_free(surveyor->loops.items[--surveyor->loops.count].unmodelled);
}

void survey_function(struct surveyor *surveyor, void (*on_paths)(uint32_t loop, void *data),
                     void *data)
{
    const struct graph *graph = surveyor->graph;
    forget_loops(surveyor);
    VECTOR_RESERVE(surveyor->is_on_chain, graph->instructions.count + 1);
    memset(surveyor->is_on_chain.items, 0, graph->instructions.count);
    surveyor->keeping_count = 0;
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        survey_loop(surveyor, loop);
        surveyor->keeping_count +=
            surveyor->loops.items[loop].signs[SIGN_KEPT_IN_REGISTER] != NOWHERE;
        if (on_paths)
            on_paths(loop, data);
    }
    survey_versions(surveyor);
}

void surveyor_release(struct surveyor *surveyor)
{
    forget_loops(surveyor);
    paths_release(&surveyor->paths);
    pass_release(&surveyor->pass);
    g_free(surveyor->estimates.items);
    g_free(surveyor->is_on_chain.items);
    g_free(surveyor->loops.items);
}

/* A loop that only copies is judged by its accesses. */
static double share_of(const struct loop_survey *survey, enum amount part)
{
    const double *amounts =
        survey->amounts +
        (survey->amounts[AMOUNT_COMPUTING] ? 0 : AMOUNT_WALKING - AMOUNT_COMPUTING);
    return amounts[AMOUNT_COMPUTING] ? amounts[part] / amounts[AMOUNT_COMPUTING] : -1;
}

double survey_vector_ratio(const struct loop_survey *survey)
{
    return share_of(survey, AMOUNT_PACKED);
}

double survey_width_share(const struct loop_survey *survey)
{
    return share_of(survey, AMOUNT_WIDTH);
}
