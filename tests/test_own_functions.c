/* Users' own functions in a view. */
#include "analysis/views/answer.h"
#include "formats/error.h"
#include "merger/open.h"

#include <glib/gstdio.h>
#include <stdatomic.h>

static const char trace[] = "#Paraver (01/01/2026 at 00:00):100_ns:0:1:2(1:0,1:0)\n"
                            "2:0:1:1:1:10:1:4:2:9:1:1\n"
                            "2:0:1:1:1:60:1:2\n"
                            "2:0:1:2:1:50:1:3\n";

static atomic_int open_states;

static void *state_new(void)
{
    open_states++;
    return g_new0(int, 1);
}

static void state_free(void *state)
{
    open_states--;
    g_free(state);
}

static void *worker_new(G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    return state_new();
}

static void *row_new(G_GNUC_UNUSED const struct own_call *call, G_GNUC_UNUSED GError **error)
{
    return state_new();
}

static void row_free(G_GNUC_UNUSED void *worker, void *row)
{
    state_free(row);
}

/* Adds up the values, each times its place in the row. */
static bool weigh(const struct own_call *call, const struct foreign_record *record, double *value,
                  G_GNUC_UNUSED GError **error)
{
    g_assert_cmpuint(record->event_count, ==, 1);
    *value += (double)record->events->value * ++*(int *)call->row;
    return true;
}

static bool cap(const struct own_call *call, int64_t begin_ns, G_GNUC_UNUSED int64_t end_ns,
                double *value, GError **error)
{
    return *value <= call->parameters->values[0] || fail(error, "too much at %d", (int)begin_ns);
}

/* The first two rows' integrals, or the error. */
static char *ask(const struct timeline *timeline, int most)
{
    const struct own_function functions[] = {
        {"Weigh", NULL, worker_new, state_free, row_new, row_free, STREAM_BIT(FOREIGN_EVENTS),
         weigh},
        {"Cap", .of_burst = cap},
    };
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_ptr_array_add(own, (void *)&functions[0]);
    g_ptr_array_add(own, (void *)&functions[1]);
    g_autofree char *text = g_strdup_printf(
        "window_name w\nwindow_units Nanoseconds\nwindow_filter_module evt_type 1 1\n"
        "window_selected_functions { 3, { {thread, Weigh}, {evt_type, =}, {topcompose1, Cap} } }\n"
        "window_semantic_module topcompose1 Cap { 1, { 1 %d } }\n"
        "< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: 1\nAnalyzer2D.Statistic: Integral\n"
        "Analyzer2D.ComputeYScale: False\nAnalyzer2D.Maximum: 99\nAnalyzer2D.Delta: 99\n",
        most);
    g_autoptr(GError) error = NULL;
    g_autoptr(View) view = view_parse(text, strlen(text), "view", own, &error);
    CLEANUP(selection_release) struct selection selection = {0};
    g_assert_true(view && selection_parse(&selection, &(struct selection_text){0}, timeline, NULL));
    g_autoptr(ViewAnswer) answer =
        view_answer_new(view, view_choose(view, NULL, NULL), timeline, &selection, &error);
    g_assert_cmpint(open_states, ==, 0);
    if (!answer)
        return g_strdup(error->message);
    CLEANUP(table_release) struct table table = {0};
    view_answer_fill(answer, &table);
    return g_strdup_printf("%g %g", table_row(&table, 0)[1].real, table_row(&table, 1)[1].real);
}

static void test_own_functions_give_values_or_fail(void)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "own.prv", NULL);
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    g_assert_true(g_file_set_contents(path, trace, -1, NULL));
    g_autoptr(Timeline) timeline =
        merger_open(path, MERGE_ALWAYS, &(struct merge_observer){0}, NULL);
    g_autofree char *values = ask(timeline, 12);
    g_assert_cmpstr(values, ==, "780 150"); /* 6 for 50 ns and 12 for 40; 3 for 50 */
    g_autofree char *failure = ask(timeline, 11);
    g_assert_cmpstr(failure, ==, "too much at 60");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/views/own-functions-give-values-or-fail",
                    test_own_functions_give_values_or_fail);
    return g_test_run();
}
