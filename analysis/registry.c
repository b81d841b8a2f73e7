#include "analysis/registry.h"

#include "formats/error.h"

extern const struct analysis summary_analysis, calls_analysis, messages_analysis,
    functions_analysis, counters_analysis, threads_analysis, openmp_analysis, regions_analysis,
    values_analysis, machine_analysis, topology_analysis, modules_analysis, findings_analysis,
    waits_analysis, causes_analysis, critical_path_analysis, replay_analysis;
extern const struct analysis efficiency_analysis, scaling_analysis, ranks_analysis,
    call_profile_analysis, call_sites_analysis, message_sizes_analysis, collectives_analysis,
    one_sided_analysis, files_analysis, lines_analysis, top_down_analysis, bottom_up_analysis,
    stacks_analysis, cpu_time_analysis, busy_cores_analysis, region_profile_analysis,
    openmp_profile_analysis, function_counters_analysis, region_counters_analysis;
extern const struct analysis loops_analysis, loop_advice_analysis, loop_gains_analysis,
    loop_blocks_analysis, loop_instructions_analysis;
extern const struct analysis loop_trips_analysis, loop_trip_histogram_analysis, loop_rates_analysis,
    roofline_analysis, peaks_analysis;
extern const struct analysis scaling_losses_analysis;
extern const struct analysis problems_analysis, problem_locations_analysis;
extern const struct analysis source_tree_analysis, source_procedures_analysis,
    source_loops_analysis, source_calls_analysis, source_variables_analysis, source_lines_analysis,
    source_files_analysis, source_faults_analysis;

const struct analysis *const analyses[] = {
    &summary_analysis,
    &findings_analysis,
    &efficiency_analysis,
    &scaling_analysis,
    &scaling_losses_analysis,
    &ranks_analysis,
    &calls_analysis,
    &call_profile_analysis,
    &call_sites_analysis,
    &messages_analysis,
    &message_sizes_analysis,
    &collectives_analysis,
    &one_sided_analysis,
    &files_analysis,
    &waits_analysis,
    &causes_analysis,
    &critical_path_analysis,
    &replay_analysis,
    &problems_analysis,
    &problem_locations_analysis,
    &functions_analysis,
    &lines_analysis,
    &loops_analysis,
    &loop_advice_analysis,
    &loop_gains_analysis,
    &loop_blocks_analysis,
    &loop_instructions_analysis,
    &loop_trips_analysis,
    &loop_trip_histogram_analysis,
    &loop_rates_analysis,
    &roofline_analysis,
    &peaks_analysis,
    &source_tree_analysis,
    &source_procedures_analysis,
    &source_loops_analysis,
    &source_calls_analysis,
    &source_variables_analysis,
    &source_lines_analysis,
    &source_files_analysis,
    &source_faults_analysis,
    &top_down_analysis,
    &bottom_up_analysis,
    &stacks_analysis,
    &cpu_time_analysis,
    &busy_cores_analysis,
    &threads_analysis,
    &openmp_analysis,
    &openmp_profile_analysis,
    &regions_analysis,
    &region_profile_analysis,
    &counters_analysis,
    &function_counters_analysis,
    &region_counters_analysis,
    &values_analysis,
    &machine_analysis,
    &topology_analysis,
    &modules_analysis,
    NULL,
};

static VECTOR(const struct analysis *) added;

void analysis_add(const struct analysis *analysis)
{
    *VECTOR_ADD(added) = analysis;
}

const struct analysis *analysis_added_at(size_t index)
{
    return index < added.count ? added.items[index] : NULL;
}

const struct analysis *analysis_at(size_t index)
{
    size_t built_in_count = G_N_ELEMENTS(analyses) - 1;
    return index < built_in_count ? analyses[index] : analysis_added_at(index - built_in_count);
}

const struct analysis *analysis_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const struct analysis *analysis;
    for (size_t index = 0; (analysis = analysis_at(index)); index++) {
        if (g_ascii_strcasecmp(name, analysis->name) == 0)
            return analysis;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", analysis->name);
    }
    fail(error, "there is no table '%s'; the tables are: %s", name, names->str);
    return NULL;
}

bool analysis_run(const struct analysis *analysis, const struct timeline *timeline,
                  const struct selection *selection, struct table *table, GError **error)
{
    table->columns = analysis->columns;
    table->column_count = analysis->column_count;
    analysis->fill(table, timeline, selection);
    if (!timeline_check(timeline, error))
        return false;
    if (!table->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&table->failure));
    return false;
}
