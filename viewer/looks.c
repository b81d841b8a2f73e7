#include "viewer/looks.h"

#include "analysis/table/packing.h"
#include "analysis/views/recipe.h"

const struct choice colouring_choices[] = {
    {"call", "MPI call"},
    {"state", "State"},
    {"function", "Sampled function"},
    {"loop", "Loop"},
    {"openmp", "OpenMP region"},
    {"region", "User region"},
    {"wait", "Wait"},
    {"duration", "Computing duration"},
    {"call_duration", "Call duration"},
    {0},
};
const struct choice style_choices[] = {
    {"colours", "Colours"}, {"gradient", "Gradient"}, {"line", "Line"}, {0}};
const struct choice folding_choices[] = {{"thread", "A row for each thread"},
                                         {"rank", "A row for each rank"},
                                         {"node", "A row for each node"},
                                         {0}};
const struct choice sort_choices[] = {{"rank", "By rank"},
                                      {"host", "By host"},
                                      {"mpi", "Most MPI first"},
                                      {"computing", "Most computing first"},
                                      {0}};
const struct choice shown_choices[] = {
    {"messages", "Messages"}, {"loops", "Loops"},        {"collectives", "Collectives"},
    {"flags", "Event flags"}, {"path", "Critical path"}, {0},
};

size_t choices_count(const struct choice *choices)
{
    size_t count = 0;
    while (choices[count].name)
        count++;
    return count;
}

bool choices_find(const struct choice *choices, const char *option, const char *name,
                  int64_t *chosen, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int64_t at = 0; name && choices[at].name; at++) {
        if (g_ascii_strcasecmp(name, choices[at].name) == 0) {
            *chosen = at;
            return true;
        }
        g_string_append_printf(names, "%s%s", at ? ", " : "", choices[at].name);
    }
    return !name || fail(error, "%s: '%s' is not one of: %s", option, name, names->str);
}

void look_colour_by(struct look *look, enum colouring colouring)
{
    *look = (struct look){colouring, colouring >= BY_DURATION ? AS_GRADIENT : AS_COLOURS,
                          look->folding, look->sort, look->shows};
}

void look_colour_by_function(struct look *look, const char *name, bool composes)
{
    g_autofree char *text = recipe_write(
        &(struct recipe){name,
                         {{.function = composes ? NULL : name, .compose = composes ? name : NULL}}},
        NULL);
    look_colour_by(look, BY_VIEW);
    look->view = (struct view_file){kept_text(name), kept_text(text), kept_text(name)};
}

void look_colour_by_window(struct look *look, struct view_file view, GVariant *description,
                           size_t window)
{
    CLEANUP(table_release) struct table windows = {0};
    get_table(description, "windows", &windows);
    look_colour_by(look, BY_VIEW);
    look->view = (struct view_file){view.name, view.text,
                                    kept_text(text_or(table_cell(&windows, window, "name"), NULL))};
    look->style = table_cell(&windows, window, "has_amounts").number ? AS_GRADIENT : AS_COLOURS;
}

void look_mend(struct look *look)
{
    look->colouring = (uint64_t)look->colouring % COLOURINGS;
    look->style = (uint64_t)look->style < choices_count(style_choices) ? look->style : 0;
    look->folding = (uint64_t)look->folding < choices_count(folding_choices) ? look->folding : 0;
    look->sort = (uint64_t)look->sort < choices_count(sort_choices) ? look->sort : 0;
}

const char *look_title(const struct look *look)
{
    const char *title = look->colouring == BY_COUNTER ? look->counter
                        : look->colouring == BY_VIEW  ? look->view.choice
                                                      : colouring_choices[look->colouring].title;
    return title && g_utf8_validate(title, -1, NULL) ? title : "A view";
}
