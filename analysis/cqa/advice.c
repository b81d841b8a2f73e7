#include "analysis/cqa/advice.h"

#include "analysis/code/callees.h"
#include "analysis/code/patterns.h"
#include "analysis/cqa/compilers.h"
#include "merger/function_names.h"

#include <inttypes.h>

#define LEAST_GAIN 1.1

struct adviser {
    AdviceVector *list;
    const struct surveyor *surveyor;
    const struct loop_survey *survey;
    struct compiler compiler;
    unsigned blocker_count; /* of those that vectorising needs gone */
    char *target;  /* the option for the core's own instructions, after a space; or empty */
    char *options; /* all that vectorising needs */
};

static bool shows(const struct adviser *adviser, enum sign sign)
{
    return adviser->survey->signs[sign] != NOWHERE;
}

static const struct instruction *instruction_of(const struct adviser *adviser, enum sign sign)
{
    return &adviser->surveyor->graph->instructions.items[adviser->survey->signs[sign]];
}

/* With SIGNS, it names the loop's own line. */
PRINTF_LIKE(5, 6)
static void add(struct adviser *adviser, const char *kind, enum scenario scenario, enum sign sign,
                const char *format, ...)
{
    const struct loop_source *source = &adviser->survey->source;
    double gain = survey_gain(adviser->survey, scenario);
    bool vectorises = scenario == IF_VECTORISED || scenario == IF_CONTIGUOUS;
    adviser->blocker_count += vectorises;
    if (gain < LEAST_GAIN)
        return;
    struct source_line place = {0};
    if (sign != SIGNS)
        place = sources_line_in(adviser->surveyor->sources, adviser->survey->signs[sign],
                                source->scope);
    bool is_inside = place.line >= source->first_line && place.line <= source->last_line;
    va_list arguments;
    va_start(arguments, format);
    *VECTOR_ADD(*adviser->list) =
        (struct advice){kind, gain, is_inside ? place.line : source->first_line,
                        g_strdup_vprintf(format, arguments), vectorises};
    va_end(arguments);
}

static bool is_unoptimised(const struct adviser *adviser)
{
    if (adviser->compiler.tells_options)
        return adviser->compiler.is_unoptimised;
    /* An optimiser may spill one loop's counter, but not those of a whole function. */
    return shows(adviser, SIGN_COUNTER_ON_STACK) && !shows(adviser, SIGN_KEPT_IN_REGISTER) &&
           3 * adviser->surveyor->keeping_count < adviser->surveyor->loops.count &&
           graph_has_frame_pointer(adviser->surveyor->graph, adviser->surveyor->model->machine);
}

static void advise_on_call(struct adviser *adviser)
{
    const char *symbol = adviser->survey->callee;
    g_autofree char *name = symbol ? readable_name(symbol) : g_strdup("a function");
    if (maths_call_cycles(symbol))
        add(adviser, "call", IF_VECTORISED, SIGN_CALL,
            "The call to %s keeps it scalar. Build with %s%s for the library's vector versions, "
            "which round a little differently.",
            name, adviser->compiler.vector_maths, adviser->target);
    else if (adviser->survey->amounts[AMOUNT_WALKING] && adviser->survey->amounts[AMOUNT_FLOPS] &&
             !(symbol && g_ascii_strncasecmp(symbol, "mpi_", 4) == 0))
        add(adviser, "call", IF_VECTORISED, SIGN_CALL,
            "The call to %s keeps it scalar. Let the compiler inline it (put it in the same file, "
            "or build with -flto), or move it out of the loop. The gain leaves out its own time.",
            name);
    else
        adviser->blocker_count++;
}

static void advise_on_rare_call(struct adviser *adviser)
{
    const char *symbol =
        callee_symbol(adviser->surveyor->reader, instruction_of(adviser, SIGN_RARE_CALL));
    if (g_str_has_prefix(symbol, "sqrt"))
        add(adviser, "call", IF_VECTORISED, SIGN_RARE_CALL,
            "It calls %s for a negative number, only to set errno, and that keeps it scalar. Build "
            "with %s -fno-math-errno.",
            symbol, adviser->options);
    else
        add(adviser, "call", IF_VECTORISED, SIGN_RARE_CALL,
            "Its complex arithmetic calls %s for special values, and that keeps it scalar. Build "
            "with %s %s, which changes the results for infinite and very large numbers.",
            symbol, adviser->options, adviser->compiler.plain_complex);
}

static void advise_on_accesses(struct adviser *adviser)
{
    int64_t stride = adviser->survey->odd_stride_bytes;
    g_autofree char *steps = stride == INT64_MAX
                                 ? g_strdup("steps that are set at run time")
                                 : g_strdup_printf("steps of %" PRId64 " bytes", stride);
    if (shows(adviser, SIGN_STRIDE))
        add(adviser, "stride", IF_CONTIGUOUS, SIGN_STRIDE,
            "It goes through memory in %s, so vectors cannot be loaded whole. Make the innermost "
            "loop run over the %s index, or %s; then build with %s.",
            steps, adviser->compiler.is_fortran ? "first" : "last",
            adviser->compiler.is_fortran && stride == INT64_MAX
                ? "declare its pointers and assumed-shape arrays `contiguous` if they are"
                : "give each field its own array",
            adviser->options);
    if (shows(adviser, SIGN_INDIRECT))
        add(adviser, "indirect", IF_CONTIGUOUS, SIGN_INDIRECT,
            "An address depends on data, so elements are fetched one by one. If they are used "
            "again and again, copy them once into the order of use; then build with %s.",
            adviser->options);
}

static void advise_on_aliasing(struct adviser *adviser)
{
    const struct compiler *compiler = &adviser->compiler;
    add(adviser, "aliasing", IF_VECTORISED, shows(adviser, SIGN_RELOAD) ? SIGN_RELOAD : SIGN_STORE,
        "The compiler may fear that a store changes what the loop reads. %s, or put `%s` before "
        "the loop and build with %s; use %s. That is safe only if the arrays never overlap, which "
        "is "
        "not proven here.",
        compiler->is_fortran ? "Pass the arrays as plain arguments, not as pointers"
                             : "Declare the pointers `restrict`",
        compiler->simd, compiler->simd_option, adviser->options);
}

static void advise_on_scalars(struct adviser *adviser)
{
    const struct compiler *compiler = &adviser->compiler;
    bool walks = adviser->survey->amounts[AMOUNT_WALKING];
    if (shows(adviser, SIGN_CALL))
        advise_on_call(adviser);
    if (shows(adviser, SIGN_RECURRENCE)) {
        adviser->blocker_count++;
        add(adviser, "recurrence", IF_UNCHAINED, SIGN_RECURRENCE,
            "Each pass needs a result of an earlier one, so it can be neither vectorised nor "
            "overlapped. Interleave independent cases, as by making another loop the innermost, or "
            "choose a "
            "method without the recurrence.");
        return;
    }
    if (shows(adviser, SIGN_LONG_DOUBLE))
        return;
    if (shows(adviser, SIGN_RARE_CALL))
        advise_on_rare_call(adviser);
    if (shows(adviser, SIGN_BRANCH))
        add(adviser, "branch", IF_VECTORISED, SIGN_BRANCH,
            adviser->survey->path_count > 1
                ? "A branch keeps it scalar. Compute both cases and choose the value, with no "
                  "store under the condition, or move the test out of the loop; then build with %s "
                  "%s."
                : "It may end at any pass, which keeps it scalar. Give it a fixed count, note the "
                  "condition in a variable, and test that after the loop; then build with %s %s.",
            adviser->options, compiler->speculate);
    advise_on_accesses(adviser);
    if (shows(adviser, SIGN_REDUCTION) && instruction_of(adviser, SIGN_REDUCTION)->is_float)
        add(adviser, "reduction", IF_VECTORISED, SIGN_REDUCTION,
            "Its reduction is done in the written order, one element after another. Allow another "
            "order with `%s reduction(...)` and %s, or with %s; use %s. That changes the rounding, "
            "and the directive is safe only if the passes are otherwise independent, which is not "
            "proven here.",
            compiler->simd, compiler->simd_option,
            instruction_of(adviser, SIGN_REDUCTION)->operation > OP_FUSED ? "-ffast-math"
                                                                          : compiler->reorder,
            adviser->options);
    bool may_alias =
        shows(adviser, SIGN_STORE) && (shows(adviser, SIGN_RELOAD) || compiler->may_vectorise);
    if (may_alias && walks &&
        (!adviser->blocker_count ||
         (shows(adviser, SIGN_RELOAD) && instruction_of(adviser, SIGN_RELOAD)->stores)))
        advise_on_aliasing(adviser);
    if (!adviser->blocker_count && (walks || adviser->survey->amounts[AMOUNT_FLOPS]))
        add(adviser, "vectorise", IF_VECTORISED, SIGNS,
            "Nothing in its code stands against vectors. Build with %s. If it stays scalar, put "
            "`%s` before it and add %s, which is safe only if its arrays never overlap; that is "
            "not "
            "proven here.",
            adviser->options, compiler->simd, compiler->simd_option);
}

static void advise_on_vectors(struct adviser *adviser)
{
    const struct core *core = adviser->surveyor->model->core;
    double used_bits = survey_width_share(adviser->survey) * core->vector_bits;
    bool is_by_choice =
        adviser->compiler.targets_cpu || (!shows(adviser, SIGN_OLD) && used_bits > 128);
    advise_on_accesses(adviser);
    if (shows(adviser, SIGN_OLD) ||
        (used_bits <= core->vector_bits / 2.0 && (!is_by_choice || core->vector_bits > 256)))
        add(adviser, "instruction_set", IF_VECTORISED, SIGNS,
            "Its vectors have %.0f of the %u bits that %s takes. Build with %s%s%s%s; it then no "
            "longer runs on older CPUs.",
            used_bits, core->vector_bits, core->title, adviser->compiler.target, core->name,
            core->vector_bits > 256 ? " " : "",
            core->vector_bits <= 256   ? ""
            : core->maker == MAKER_ARM ? "-msve-vector-bits=512"
                                       : adviser->compiler.full_width);
    if (shows(adviser, SIGN_REDUCTION))
        add(adviser, "accumulators", IF_UNCHAINED, SIGN_REDUCTION,
            "Each step of its reduction waits for the one before. Keep several partial results and "
            "join them after the loop, by hand or with %s.",
            adviser->compiler.accumulators);
}

static void advise(struct adviser *adviser)
{
    const struct loop_survey *survey = adviser->survey;
    if (is_unoptimised(adviser)) {
        bool stays_scalar = false;
        for (enum sign sign = SIGN_CALL; sign <= SIGN_INDIRECT; sign++)
            stays_scalar |= shows(adviser, sign);
        add(adviser, "optimise", stays_scalar ? IF_OPTIMISED : IF_OPTIMISED_TO_VECTORS, SIGNS,
            "It was built without optimisation, and keeps its variables in memory. Build with %s.",
            adviser->options);
        return;
    }
    if (survey->version == VERSION_ALTERNATIVE && adviser->surveyor->is_for_run)
        advise_on_accesses(adviser);
    if (survey->version > VERSION_MAIN)
        return;
    if (shows(adviser, SIGN_HOISTABLE))
        add(adviser, "division", IF_HOISTED, SIGN_HOISTABLE,
            "It divides by the same number in every pass. Multiply by the reciprocal, computed "
            "before the loop, or build with %s. That changes the rounding.",
            adviser->compiler.reciprocals);
    double ratio = survey_vector_ratio(survey);
    bool is_in_order =
        shows(adviser, SIGN_REDUCTION) && (instruction_of(adviser, SIGN_REDUCTION)->lanes == 1 ||
                                           instruction_of(adviser, SIGN_REDUCTION)->is_ordered);
    if (ratio >= 0.5 && !is_in_order)
        advise_on_vectors(adviser);
    else if (ratio >= 0)
        advise_on_scalars(adviser);
}

static bool is_parallel_region(const char *symbol)
{
    return symbol && pattern_matches("\\._?omp_(fn|outlined)", symbol, -1);
}

static int compare_gains(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    double one = ((const struct advice *)left)->gain, other = ((const struct advice *)right)->gain;
    return (one < other) - (one > other);
}

static void clear(AdviceVector *list)
{
    while (list->count)
        g_free(list->items[--list->count].text);
}

void advice_list(AdviceVector *list, const struct surveyor *surveyor, uint32_t loop,
                 unsigned core_count)
{
    const struct loop_survey *survey = &surveyor->loops.items[loop];
    const struct core *core = surveyor->model->core;
    const char *producer = surveyor->sources->producer;
    clear(list);
    if (core_count > 1 && !surveyor->graph->loops.items[loop].depth &&
        survey->version <= VERSION_MAIN && survey->signs[SIGN_RECURRENCE] == NOWHERE &&
        !is_parallel_region(surveyor->graph->routine->symbol))
        *VECTOR_ADD(*list) =
            (struct advice){"threads", core_count, survey->source.first_line,
                            advice_on_threads(producer, survey->source.file, core_count)};
    if (!loop_is_innermost(surveyor->graph, loop))
        return;
    struct compiler compiler = compiler_of(producer, survey->source.file, core->maker == MAKER_ARM);
    g_autofree char *target =
        compiler.targets_cpu ? g_strdup("") : g_strconcat(" ", compiler.target, core->name, NULL);
    g_autofree char *options = g_strconcat(compiler.vectorise, target, NULL);
    struct adviser adviser = {list, surveyor, survey, compiler, 0, target, options};
    advise(&adviser);
    for (size_t index = 0; index < list->count; index++)
        list->items[index].needs_others &=
            adviser.blocker_count > 1 && survey_vector_ratio(survey) < 0.5;
    g_qsort_with_data(list->items, (int)list->count, sizeof *list->items, compare_gains, NULL);
}

void advice_release(AdviceVector *list)
{
    clear(list);
    g_free(list->items);
}
