#include "analysis/cqa/rows.h"

#include <inttypes.h>
#include <math.h>

static const char *const bound_names[BOUNDS] = {"chain",     "divider", "ports",
                                                "front_end", "window",  "calls"};
static const char *const version_names[] = {"only", "main", "peeled", "remainder", "alternative"};

static struct value rounded(double number)
{
    return value_real(round(number * 1000) / 1000);
}

static struct value share(double ratio)
{
    return ratio < 0 ? (struct value){0} : value_ratio(round(ratio * 1000), 1000);
}

static struct value keep_own(struct table *table, char *text)
{
    struct value value = table_keep_text_if_any(table, text ? text : "");
    g_free(text);
    return value;
}

/* Of the function in which the loop is written. The caller frees it. */
static char *rows_loop_function(const struct row_source *source, uint32_t loop)
{
    uint32_t scope = source->surveyor->loops.items[loop].source.scope;
    char *name = scope ? sources_scope_name(source->surveyor->sources, scope) : NULL;
    return name ? name : g_strdup(source->function);
}

static char *describe_bound(const struct row_source *source, const struct loop_survey *survey)
{
    const struct model *model = source->surveyor->model;
    GString *text = g_string_new(NULL);
    if (survey->usual.bound == BOUND_PORTS) {
        append_units(text, &model->units, survey->usual.busiest_units);
    } else if (survey->usual.bound == BOUND_CHAIN && survey->chain_instruction != NOWHERE) {
        g_autofree char *slowest = rows_instruction_text(source, survey->chain_instruction);
        uint32_t line = sources_line_in(source->surveyor->sources, survey->chain_instruction,
                                        survey->source.scope)
                            .line;
        g_string_append(text, slowest);
        if (line)
            g_string_append_printf(text, " on line %" PRIu32, line);
    }
    return g_string_free(text, false);
}

static char *list_strides(const struct loop_survey *survey)
{
    GString *text = g_string_new(NULL);
    for (int at = 0; at < LISTED_STRIDES && survey->strides_bytes[at]; at++) {
        g_string_append(text, at ? " " : "");
        g_string_append_printf(text, survey->strides_bytes[at] == INT64_MAX ? "?" : "%" PRId64,
                               survey->strides_bytes[at]);
    }
    return g_string_free(text, false);
}

static void fill_figures(struct value *row, const struct loop_survey *survey, bool is_innermost)
{
    static const int columns[AMOUNTS] = {
        [AMOUNT_INSTRUCTIONS] = LOOP_INSTRUCTIONS,
        [AMOUNT_FLOPS] = LOOP_FLOPS,
        [AMOUNT_LOADED_BYTES] = LOOP_LOADED,
        [AMOUNT_STORED_BYTES] = LOOP_STORED,
        [AMOUNT_STRIDED] = LOOP_STRIDED,
        [AMOUNT_INDIRECT] = LOOP_INDIRECT,
        [AMOUNT_GATHERS] = LOOP_GATHERS,
        [AMOUNT_SPILLS] = LOOP_SPILLS,
        [AMOUNT_CONVERSIONS] = LOOP_CONVERSIONS,
        [AMOUNT_DIVISIONS] = LOOP_DIVISIONS,
        [AMOUNT_CALLS] = LOOP_CALLS,
    };
    const double *amounts = survey->amounts;
    for (int amount = 0; amount < AMOUNTS; amount++) {
        if (columns[amount])
            row[columns[amount]] = rounded(amounts[amount]);
    }
    for (int scenario = IF_VECTORISED; is_innermost && scenario <= IF_MEMORY_ONLY; scenario++)
        row[LOOP_GAIN_VECTORISED + scenario - IF_VECTORISED] =
            rounded(survey_gain(survey, scenario));
    double bytes = amounts[AMOUNT_LOADED_BYTES] + amounts[AMOUNT_STORED_BYTES];
    row[LOOP_CYCLES] = rounded(survey->cycles[AS_BUILT]);
    row[LOOP_LEAST_CYCLES] = rounded(survey->least_cycles);
    row[LOOP_MOST_CYCLES] = rounded(survey->most_cycles);
    row[LOOP_VECTOR_RATIO] = share(MAX(survey_vector_ratio(survey), 0));
    row[LOOP_WIDTH_SHARE] = share(survey_width_share(survey));
    row[LOOP_PATHS] = value_number(VALUE_COUNT, (int64_t)survey->path_count);
    if (bytes)
        row[LOOP_INTENSITY] = rounded(amounts[AMOUNT_FLOPS] / bytes);
    if (survey->elements && is_innermost)
        row[LOOP_ELEMENTS] = rounded(survey->elements);
}

void rows_add_loop(struct row_source *source, uint32_t loop)
{
    struct table *table = &source->results->tables[RESULT_LOOPS];
    const struct surveyor *surveyor = source->surveyor;
    const struct loop_survey *survey = &surveyor->loops.items[loop];
    const struct graph *graph = surveyor->graph;
    const struct loop *record = &graph->loops.items[loop];
    bool is_innermost = loop_is_innermost(graph, loop);
    bool is_whole = is_innermost && !survey->unmodelled && !survey->amounts[AMOUNT_CALLS];
    struct value row[LOOP_COLUMNS] = {
        [LOOP_FUNCTION] = keep_own(table, rows_loop_function(source, loop)),
        [LOOP_FILE] = keep_own(table, sources_path(surveyor->sources, survey->source.file)),
        [LOOP_FIRST_LINE] =
            value_if(survey->source.first_line, VALUE_ID, survey->source.first_line),
        [LOOP_LAST_LINE] = value_if(survey->source.first_line, VALUE_ID, survey->source.last_line),
        [LOOP_BOUND] = value_text(bound_names[survey->usual.bound]),
        [LOOP_VERSION] = value_text(version_names[survey->version]),
        [LOOP_DEPTH] = value_number(VALUE_COUNT, record->depth),
        [LOOP_ESTIMATE] = value_text(is_whole ? "whole" : "at_least"),
        [LOOP_BOUND_BY] = keep_own(table, describe_bound(source, survey)),
        [LOOP_IS_INNERMOST] = value_text(is_innermost ? "yes" : "no"),
        [LOOP_STRIDES] = keep_own(table, list_strides(survey)),
        [LOOP_UNMODELLED] = keep_own(table, g_strdup(survey->unmodelled)),
        [LOOP_CPU] = value_text(surveyor->model->core->name),
        [LOOP_MODEL] =
            keep_own(table, g_strconcat(surveyor->model->trust, "; no aliasing assumed", NULL)),
        [LOOP_COMPILER] =
            keep_own(table, printable_text(surveyor->sources->producer,
                                           (gssize)strcspn(surveyor->sources->producer, "-("))),
        [LOOP_INLINED_INTO] =
            table_keep_text_if_any(table, survey->source.scope ? source->function : ""),
    };
    if (record->parent != NOWHERE)
        row[LOOP_OUTER] = table_keep_address(
            table, block_address(graph, graph->loops.items[record->parent].header));
    fill_figures(row, survey, is_innermost);
    for (int column = 0; column < LOOP_MODULE; column++)
        table_add(table, row[column]);
    rows_end_with_loop(source, table, loop);
}

void rows_add_advice(struct row_source *source, uint32_t loop)
{
    struct table *table = &source->results->tables[RESULT_ADVICE];
    advice_list(&source->advice, source->surveyor, loop, source->core_count);
    for (size_t index = 0; index < source->advice.count; index++) {
        const struct advice *advice = &source->advice.items[index];
        table_add(table, keep_own(table, rows_loop_function(source, loop)));
        table_add(table,
                  keep_own(table, sources_path(source->surveyor->sources,
                                               source->surveyor->loops.items[loop].source.file)));
        table_add(table, value_if(advice->line, VALUE_ID, advice->line));
        table_add(table, value_text(advice->kind));
        table_add(table, rounded(advice->gain));
        table_add(table, value_text(advice->needs_others ? "no" : "yes"));
        table_add(table, (struct value){0});
        table_add(table, table_keep_text(table, advice->text));
        rows_end_with_loop(source, table, loop);
    }
}

void rows_add_paths(struct row_source *source, uint32_t loop)
{
    struct table *table = &source->results->tables[RESULT_PATHS];
    const struct surveyor *surveyor = source->surveyor;
    for (size_t index = 0; index < surveyor->estimates.count; index++) {
        const struct path *path = &surveyor->paths.chosen.items[index];
        const struct path_estimate *own = &surveyor->estimates.items[index];
        GString *blocks = g_string_new(NULL);
        for (uint32_t at = 0; at < path->count; at++)
            g_string_append_printf(
                blocks, "%s0x%" PRIx64, at ? " " : "",
                block_address(surveyor->graph, surveyor->paths.blocks.items[path->first + at]));
        table_add(table, keep_own(table, rows_loop_function(source, loop)));
        table_add(table, value_ratio(path->share, 1));
        table_add(table, rounded(own->estimate.cycles));
        table_add(table, value_text(bound_names[own->estimate.bound]));
        table_add(table, value_number(VALUE_COUNT, own->instruction_count));
        table_add(table, keep_own(table, g_string_free(blocks, false)));
        rows_end_with_loop(source, table, loop);
    }
}
