/* Opens the run, and gives its outline: what the viewer needs before it can ask anything else. */
#include "analysis/api/add_function.h"
#include "analysis/keepsakes.h"
#include "analysis/lua/script.h"
#include "analysis/registry.h"
#include "analysis/waits/prediction.h"
#include "analysis/waits/scratch_file.h"
#include "server/job.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MAX_LISTED_PROBLEMS = 8,
    ROWS_ASKED_FOR_COUNTERS = 64,
};

static const struct column named_columns[] = {{"name", VALUE_TEXT}, {"about", VALUE_MIXED}};

static void append_losses(GString *text, const struct timeline_trust *trust)
{
    const struct {
        uint64_t count;
        const char *noun;
        const char *fate;
    } losses[] = {
        {trust->missing_ranks, "rank", "missing"},
        {trust->unfinished_ranks, "rank", "unfinished"},
        {trust->damaged_blocks, "block", "damaged"},
        {trust->unrecorded_calls, "call", "not recorded"},
        {trust->summed_calls, "call", "kept only as totals"},
        {trust->calls_in_progress, "call", "still in progress"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++)
        if (losses[i].count > 0)
            g_string_append_printf(text, "%s%" PRIu64 " %s%s %s",
                                   text->len ? ", " : "Incomplete recording: ", losses[i].count,
                                   losses[i].noun, losses[i].count == 1 ? "" : "s", losses[i].fate);
}

/* A line that sums it up, then a line for each of the first few problems. */
static void put_warning(GVariantDict *answer, const struct timeline *timeline)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_losses(text, &timeline->header.trust);
    if (text->len == 0 && timeline->problem_count > 0)
        g_string_append(text, "The recording has problems");
    uint32_t listed = MIN(timeline->problem_count, MAX_LISTED_PROBLEMS);
    for (uint32_t i = 0; i < listed; i++)
        g_string_append_printf(text, "\n%s", timeline_text(timeline, timeline->problems[i]));
    if (listed < timeline->problem_count)
        g_string_append_printf(text, "\nand %u more", timeline->problem_count - listed);
    put_text(answer, "warning", text->str);
}

static void put_counters(GVariantDict *answer, const struct timeline *timeline)
{
    CLEANUP(table_release) struct table counters = TABLE_OF(named_columns);
    CLEANUP(int_map_release) struct int_map seen = {0};
    for (uint32_t index = 0; index < MIN(timeline->row_count, ROWS_ASKED_FOR_COUNTERS); index++) {
        struct timeline_row row = timeline_row(timeline, index);
        for (uint64_t at = 0; at < row.series.count; at++) {
            struct timeline_series series =
                TIMELINE_RECORD(timeline, struct timeline_series, row.series, at);
            if ((series.type == SERIES_SAMPLED_COUNTS || series.type == SERIES_CALL_COUNTS) &&
                !int_map_get(&seen, (uint32_t)series.index)->first++)
                TABLE_ADD_ROW(&counters,
                              value_text(timeline_text(timeline, (uint32_t)series.index)), {0});
        }
    }
    put_table(answer, "counters", &counters);
}

static void put_lists(GVariantDict *answer, const struct timeline *timeline)
{
    CLEANUP(table_release) struct table kinds = TABLE_OF(named_columns);
    CLEANUP(table_release) struct table tables = TABLE_OF(named_columns);
    CLEANUP(table_release) struct table functions = TABLE_OF(named_columns);
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        TABLE_ADD_ROW(&kinds, value_text(timeline_kind_name(timeline, kind)),
                      value_number(VALUE_ID, kind_family(timeline, kind)));
    const struct analysis *analysis;
    for (size_t at = 0; (analysis = analysis_at(at)); at++)
        TABLE_ADD_ROW(&tables, value_text(analysis->name), value_text(analysis->help));
    for (guint at = 0; at < added_functions()->len; at++) {
        const struct own_function *function = added_functions()->pdata[at];
        TABLE_ADD_ROW(&functions, value_text(function->name),
                      value_number(VALUE_ID, function->of_burst != NULL));
    }
    put_table(answer, "kinds", &kinds);
    put_table(answer, "tables", &tables);
    put_table(answer, "functions", &functions);
}

static void put_outline(GVariantDict *answer, const struct timeline *timeline)
{
    const char *program = timeline_text(timeline, timeline->header.program);
    g_autofree char *title = *program ? g_path_get_basename(program) : g_strdup("Unknown program");
    g_autofree char *recording =
        timeline->recording_path ? g_canonicalize_filename(timeline->recording_path, NULL) : NULL;
    put_text(answer, "title", title);
    put_text(answer, "recording", recording);
    put_number(answer, "id", (int64_t)timeline->header.source.recording_id);
    put_number(answer, "is_prediction", timeline->header.origin == ORIGIN_PREDICTION);
    put_number(answer, "duration_ns", timeline->header.duration_ns);
    put_number(answer, "rank_count", timeline->rank_count);
    put_number(answer, "row_count", timeline->row_count);
    put_warning(answer, timeline);
    put_counters(answer, timeline);
    put_lists(answer, timeline);
}

bool answer_open(struct job *job, GError **error)
{
    const char *typed = job->question.path ? job->question.path : ".";
    g_autofree char *path = g_str_has_prefix(typed, "~/")
                                ? g_build_filename(g_get_home_dir(), typed + 2, NULL)
                                : g_strdup(typed);
    job->run->is_far = job->question.wants & WANT_PACKING;
    struct timeline *timeline = job->run->timeline =
        merger_open(path, job->question.wants & WANT_REBUILD ? MERGE_ALWAYS : MERGE_IF_NEEDED,
                    &job->observer, error);
    if (!timeline)
        return false;
    if (timeline->is_fresh)
        keepsakes_save(timeline, &job->observer);
    put_outline(job->answer, timeline);
    timeline_give_back(timeline);
    return true;
}

bool answer_script(struct job *job, GError **error)
{
    const char *text = job->question.text ? job->question.text : "";
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    if (!script_run(job->question.path ? job->question.path : "the script", bytes, error))
        return false;
    put_outline(job->answer, job->timeline);
    return true;
}

/* It lies in the user's cache, where the next one of that run replaces it. */
bool answer_prediction(struct job *job, GError **error)
{
    const struct question *question = &job->question;
    g_auto(GStrv) paths = companion_paths(job->timeline, "-predicted" TIMELINE_ENDING);
    g_autofree char *folder = g_path_get_dirname(paths[1]);
    g_mkdir_with_parents(folder, 0700);
    /* One from another release would not be known for a prediction, and so be protected. */
    unlink(paths[1]);
    struct what_if_text text = {
        (char *)question->what_if.network, (char *)question->what_if.function,
        (char *)question->what_if.faster, question->what_if.is_balanced != 0, paths[1]};
    struct what_if what_if;
    struct selection selection;
    CLEANUP(table_release) struct table table = {0};
    if (!what_if_parse(&what_if, &text, error) || !job_selection(job, &selection, error))
        return false;
    selection.what_if = &what_if;
    put_text(job->answer, "path", paths[1]);
    return analysis_run(analysis_find("replay", NULL), job->timeline, &selection, &table, error);
}
