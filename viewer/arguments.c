#include "viewer/arguments.h"

#include "analysis/units.h"
#include "tools/command.h"
#include "viewer/chart/words.h"

#include <unistd.h>

enum {
    LEAST_WIDTH_PX = 400,
    LEAST_HEIGHT_PX = 240,
    LONGEST_SIDE_PX = 16384,
};

const struct choice page_choices[] = {
    {"overview", "Overview"},     {"timeline", "Timeline"},
    {"statistics", "Statistics"}, {"loops", "Loops"},
    {"compare", "Compare"},       {"problems", "Problems"},
    {"source", "Source"},         {0},
};

/* They last as long as the process. */
static struct {
    struct selection_text selection;
    char *screenshot, *figure, *size, *theme, *page, *at, *colouring, *style, *folding, *sort,
        *shown, *view, *choice, *compared, *ssh, *server;
    GStrv scripts, roots;
    gboolean hides_messages;
} typed;

#define TEXT_OPTION(name, member, help, value)                                                     \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME, &typed.member, help, value                              \
    }

static bool parse_size(struct arguments *arguments, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(typed.size ? typed.size : "", "xX", -1);
    guint64 width_px = 0, height_px = 0;
    bool is_size = g_strv_length(sides) == 2 &&
                   g_ascii_string_to_unsigned(sides[0], 10, LEAST_WIDTH_PX, LONGEST_SIDE_PX,
                                              &width_px, NULL) &&
                   g_ascii_string_to_unsigned(sides[1], 10, LEAST_HEIGHT_PX, LONGEST_SIDE_PX,
                                              &height_px, NULL);
    arguments->width_px = (int)width_px;
    arguments->height_px = (int)height_px;
    return is_size || !typed.size ||
           fail(error, "--size: '%s' is not a size from %dx%d to %dx%d", typed.size, LEAST_WIDTH_PX,
                LEAST_HEIGHT_PX, LONGEST_SIDE_PX, LONGEST_SIDE_PX);
}

static bool parse_look(struct arguments *arguments, GError **error)
{
    struct look *look = &arguments->look;
    int64_t colouring = BY_CALL, bit = 0;
    *look = USUAL_LOOK;
    if (!choices_find(colouring_choices, "", typed.colouring, &colouring, NULL))
        arguments->function = kept_text(typed.colouring);
    look_colour_by(look, (enum colouring)colouring);
    g_auto(GStrv) shown = g_strsplit_set(typed.shown ? typed.shown : "", ", ", -1);
    look->shows = typed.shown ? 0 : look->shows;
    for (char **name = shown; *name; name++) {
        if (**name && !choices_find(shown_choices, "--show", *name, &bit, error))
            return false;
        look->shows |= **name ? 1 << bit : 0;
    }
    look->shows &= typed.hides_messages ? ~SHOW_MESSAGES : ~0;
    arguments->style = -1;
    arguments->has_look = typed.colouring || typed.style || typed.folding || typed.sort ||
                          typed.shown || typed.hides_messages || typed.view;
    arguments->view = (struct view_file){kept_text(typed.view),
                                         typed.view ? read_kept_text(typed.view, error) : NULL,
                                         kept_text(typed.choice)};
    return (!typed.view || arguments->view.text) &&
           choices_find(style_choices, "--style", typed.style, &arguments->style, error) &&
           choices_find(folding_choices, "--fold", typed.folding, &look->folding, error) &&
           choices_find(sort_choices, "--sort", typed.sort, &look->sort, error);
}

static const char *joined(GStrv lines)
{
    g_autofree char *text = lines ? g_strjoinv("\n", lines) : NULL;
    return kept_text(text);
}

static bool parse_values(struct arguments *arguments, GError **error)
{
    static const struct choice themes[] = {{"light"}, {"dark"}, {0}};
    const struct selection_text *selection = &typed.selection;
    int64_t theme = -1;
    if (!parse_size(arguments, error) || !parse_look(arguments, error) ||
        !choices_find(themes, "--theme", typed.theme, &theme, error) ||
        (selection->from && !units_parse_time(selection->from, &arguments->from_ns, error)) ||
        (selection->to && !units_parse_time(selection->to, &arguments->to_ns, error)) ||
        (typed.at && !units_parse_time(typed.at, &arguments->at_ns, error)))
        return false;
    arguments->theme = theme < 0 ? NULL : theme ? &theme_dark : &theme_light;
    arguments->page = typed.compared ? PAGE_COMPARE
                      : typed.figure ? PAGE_STATISTICS
                      : arguments->has_look || selection->from || selection->to || typed.at
                          ? PAGE_TIMELINE
                          : PAGE_OVERVIEW;
    if (typed.figure && g_ascii_strcasecmp(typed.figure, "histogram") == 0 && !typed.view)
        return fail(error, "--view histogram needs a view, as in: --cfg VIEW.cfg");
    if (!arguments->input && (typed.screenshot || typed.compared))
        return fail(error, "name one recording, as in: trace-view run/ (--help says more)");
    return choices_find(page_choices, "--page", typed.page, &arguments->page, error);
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv, GError **error)
{
    static const gboolean always = true;
    const GOptionEntry entries[] = {
        TEXT_OPTION("screenshot", screenshot,
                    "Save a picture as PNG, SVG or PDF, and exit; needs no display", "FILE"),
        TEXT_OPTION(
            "view", figure,
            "In place of the timeline: any table, or efficiency_tree, finding_list, "
            "matrix, flame, cores, "
            "computing_duration, call_duration, histogram, now, loop, assembly or problem_list",
            "NAME"),
        TEXT_OPTION("page", page,
                    "Open at overview, timeline, statistics, loops, compare, problems or source",
                    "PAGE"),
        TEXT_OPTION("at", at, "Put the playhead at this time", "TIME"),
        TEXT_OPTION(
            "colour", colouring,
            "Colour by call, state, function, loop, openmp, region, wait, duration, call_duration, "
            "a counter, or a script's function",
            "NAME"),
        TEXT_OPTION("style", style, "Draw that as colours, a gradient or a line",
                    "colours|gradient|line"),
        TEXT_OPTION("fold", folding, "Give a row to each", "thread|rank|node"),
        TEXT_OPTION("sort", sort, "The order of the rows", "rank|host|mpi|computing"),
        TEXT_OPTION("show", shown,
                    "Any of messages, loops, collectives, flags and path; by default the first two",
                    "LIST"),
        {"no-messages", 0, 0, G_OPTION_ARG_NONE, &typed.hides_messages,
         "Leave out the message lines", NULL},
        TEXT_OPTION("cfg", view, "Colour by this Paraver view, and give its table as the histogram",
                    "VIEW.cfg"),
        TEXT_OPTION("choose", choice, "Take this window or table of the view", "NAME"),
        {"script", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.scripts,
         "Add the tables and semantic functions of this Lua script", "FILE"},
        TEXT_OPTION("compare", compared, "Show this run beside the first", "RUN"),
        {"source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.roots,
         "Look for source files under this folder", "FOLDER"},
        TEXT_OPTION("size", size, "The picture's or the window's size in pixels", "WIDTHxHEIGHT"),
        TEXT_OPTION("theme", theme, "The colours", "light|dark"),
        TEXT_OPTION("ssh", ssh, "Reach a host with this command, in place of ssh", "COMMAND"),
        TEXT_OPTION("server", server,
                    "Where trace-serve lies on that host, if not on the PATH or in ~/ranktape/bin",
                    "PATH"),
        {"exit-after-first-frame", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE,
         &arguments->exits_after_first_frame, "For the benchmark", NULL},
        {"time-tour", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &arguments->times_tour,
         "For the benchmark", NULL},
        {0},
    };
    const struct command command = {
        "trace-view", "Browse and play a recorded run, here or as HOST:RUN on another machine.",
        entries, &typed.selection, &always};
    arguments->input = kept_text(command_parse(&command, argc, argv));
    arguments->compared = kept_text(typed.compared);
    arguments->ranks = kept_text(typed.selection.ranks);
    arguments->roots = joined(typed.roots);
    arguments->scripts = joined(typed.scripts);
    arguments->screenshot = typed.screenshot;
    arguments->figure =
        typed.figure && g_ascii_strcasecmp(typed.figure, "timeline") != 0 ? typed.figure : NULL;
    arguments->link = (struct link_options){typed.ssh, typed.server};
    return parse_values(arguments, error);
}

RanktapeSession *arguments_open(const struct arguments *arguments, const char *location,
                                GError **error)
{
    if (!location_is_far(location) && !g_str_has_prefix(location, "~/") &&
        access(location, F_OK) != 0) {
        fail_with_errno(error, location);
        return NULL;
    }
    g_autoptr(RanktapeSession) session = session_new(location, arguments->link);
    g_auto(GStrv) scripts = g_strsplit(arguments->scripts ? arguments->scripts : "", "\n", -1);
    for (char **script = scripts; *script; script++) {
        if (!session_add_script(session, *script, error))
            return NULL;
    }
    return g_steal_pointer(&session);
}

static bool colour_by_name(const char *name, const RanktapeSession *session, struct look *look,
                           GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct choice *choice = colouring_choices; choice->name; choice++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", choice->name);
    for (const struct table *list = &session->counters; list;
         list = list == &session->counters ? &session->functions : NULL) {
        for (size_t row = 0; row < table_row_count(list); row++) {
            const char *own = text_or(table_cell(list, row, "name"), "");
            g_string_append_printf(names, ", %s", own);
            if (g_ascii_strcasecmp(own, name) != 0)
                continue;
            look_colour_by(look, BY_COUNTER);
            look->counter = kept_text(own);
            if (list == &session->functions)
                look_colour_by_function(look, own, table_cell(list, row, "about").number);
            return true;
        }
    }
    return fail(error, "--colour: '%s' is not one of: %s", name, names->str);
}

bool arguments_apply(const struct arguments *arguments, const RanktapeSession *session,
                     struct tape *tape, struct look *look, GError **error)
{
    int64_t duration_ns = MAX(get_number(session->outline, "duration_ns"), 1);
    bool is_within = arguments->from_ns < duration_ns;
    *tape =
        tape_over(is_within ? (double)arguments->from_ns : 0,
                  (double)(arguments->to_ns ? MIN(arguments->to_ns, duration_ns) : duration_ns));
    tape_seek(tape, (double)arguments->at_ns);
    *look = arguments->look;
    g_autofree char *duration = words_of_amount(VALUE_TIME, (double)duration_ns);
    if (!is_within)
        return fail(error, "--from %s is past the end of the run, which took %s",
                    typed.selection.from, duration);
    if (arguments->function && !colour_by_name(arguments->function, session, look, error))
        return false;
    look->style = arguments->style < 0 ? look->style : arguments->style;
    return true;
}
