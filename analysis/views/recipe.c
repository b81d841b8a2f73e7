#include "analysis/views/recipe.h"

#include <math.h>

#define MPI_TYPES "50000001-50000005"

const struct recipe recipe_computing_duration = {
    "Computing duration", {{"State Record Dur.", "1", NULL, "log N", "10"}}, .unit = "Nanoseconds"};
const struct recipe recipe_call_duration = {
    "Call duration",
    {{"Int. Between Evt", NULL, MPI_TYPES, "log N", "10"}, {"Last Evt Val", NULL, MPI_TYPES}},
    OPERATION_PLANES,
    .unit = "Nanoseconds",
};

static const char *or_else(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

/* NULL after a failure. */
static GStrv split_numbers(const char *text, const char *separators, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(or_else(text, ""), separators, -1);
    g_autoptr(GStrvBuilder) numbers = g_strv_builder_new();
    for (char **word = words, *end; *word; word++) {
        if (**word && (!isfinite(g_ascii_strtod(*word, &end)) || *end)) {
            fail(error, "'%s' is not a list of numbers", text);
            return NULL;
        }
        if (**word)
            g_strv_builder_add(numbers, *word);
    }
    return g_strv_builder_end(numbers);
}

static void begin_window(GString *text, const char *name, int id, bool is_derived, bool has_codes,
                         const char *level, const char *unit)
{
    g_string_append_printf(text,
                           "\n< NEW DISPLAYING WINDOW %s >\nwindow_name %s\nwindow_type %s\n"
                           "window_id %d\n",
                           name, name, is_derived ? "composed" : "single", id);
    if (is_derived)
        g_string_append(text, "window_factors 1 1\n");
    if (!has_codes)
        g_string_append(text, "window_noncolor_mode true\n"
                              "window_color_mode window_in_null_gradient_mode\n");
    if (!is_derived)
        g_string_append_printf(text, "window_units %s\nwindow_level %s\n", unit, level);
}

static void end_window(GString *text, bool is_open)
{
    g_string_append_printf(text,
                           "window_width 600\nwindow_height 120\nwindow_compute_y_max true\n"
                           "window_begin_time_relative 0\nwindow_end_time_relative 1\n"
                           "window_open %s\n",
                           is_open ? "true" : "false");
}

static bool add_functions(GString *text, const struct recipe_window *window, GError **error)
{
    g_auto(GStrv) parameters = split_numbers(window->parameters, " ,", error);
    g_auto(GStrv) types = parameters ? split_numbers(window->event_types, " ,-", error) : NULL;
    g_auto(GStrv) composing = types ? split_numbers(window->compose_parameters, " ,", error) : NULL;
    if (!composing)
        return false;
    const char *function = or_else(window->function, "State As Is");
    const char *compose = or_else(window->compose, "As Is");
    bool is_range = *types && strchr(window->event_types, '-');
    if (is_range && g_strv_length(types) != 2)
        return fail(error, "'%s' is neither a list of types nor one range", window->event_types);
    g_string_append_printf(text,
                           "window_selected_functions { 2, { {thread, %s}, {evt_type, %s} } }\n"
                           "window_compose_functions { 1, { {compose_thread, %s} } }\n",
                           function,
                           is_range ? "[x,y]"
                           : *types ? "="
                                    : "All",
                           compose);
    g_autofree char *parameter_list = g_strjoinv(" ", parameters);
    g_autofree char *composing_list = g_strjoinv(", 1 ", composing);
    g_autofree char *type_list = g_strjoinv(" ", types);
    if (*parameters)
        g_string_append_printf(text, "window_semantic_module thread %s { 1, { %u %s } }\n",
                               function, g_strv_length(parameters), parameter_list);
    if (*composing)
        g_string_append_printf(text, "window_semantic_module compose_thread %s { %u, { 1 %s } }\n",
                               compose, g_strv_length(composing), composing_list);
    if (*types)
        g_string_append_printf(text, "window_filter_module evt_type %u %s\n", g_strv_length(types),
                               type_list);
    return true;
}

char *recipe_write(const struct recipe *recipe, GError **error)
{
    g_autofree char *name = printable_text(or_else(recipe->name, "Derived view"), -1);
    const char *operation = or_else(recipe->operation, NULL),
               *level = or_else(recipe->level, "thread"),
               *unit = or_else(recipe->unit, "Microseconds");
    bool has_planes = g_strcmp0(operation, OPERATION_PLANES) == 0;
    bool is_derived = operation && !has_planes;
    int shown = is_derived ? 3 : 1;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "#ParaverCFG\nConfigFile.Version: 3.4\nConfigFile.NumWindows: %d\n",
                    shown + has_planes);
    for (int id = 1; id <= (operation ? 2 : 1); id++) {
        g_autofree char *own_name =
            id == shown ? g_strdup(name) : g_strdup_printf("%s, part %d", name, id);
        begin_window(text, own_name, id, false, id == shown ? recipe->has_codes : has_planes,
                     is_derived ? "thread" : level, unit);
        end_window(text, id == shown);
        if (!add_functions(text, &recipe->windows[id - 1], error))
            return NULL;
    }
    if (is_derived) {
        begin_window(text, name, shown, true, recipe->has_codes, level, unit);
        g_string_append_printf(text,
                               "window_operation %s\nwindow_identifiers 1 2\n"
                               "window_units %s\nwindow_level %s\n",
                               operation, unit, level);
        end_window(text, true);
    }
    g_string_append_printf(text,
                           "\n< NEW ANALYZER2D >\nAnalyzer2D.Name: %s\n"
                           "Analyzer2D.ControlWindow: %d\nAnalyzer2D.DataWindow: %d\n"
                           "Analyzer2D.Statistic: %s\nAnalyzer2D.HideCols: %s\n"
                           "Analyzer2D.AnalysisLimits: Alltrace\nAnalyzer2D.ComputeYScale: True\n",
                           name, shown, shown, or_else(recipe->statistic, "Time"),
                           recipe->has_codes ? "True" : "False");
    if (has_planes)
        g_string_append(text, "Analyzer3D.ControlWindow: 2\nAnalyzer3D.ComputeYScale: True\n");
    return g_string_free(g_steal_pointer(&text), false);
}
