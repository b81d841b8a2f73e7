/* trace-view: browses and plays a run, or saves a picture of it. */
#include "analysis/loops/profile.h"
#include "formats/error.h"
#include "merger/progress.h"
#include "tools/command.h"
#include "viewer/screenshot.h"
#include "viewer/window/window.h"

enum {
    SCREENSHOT_WIDTH_PX = 1600,
    SCREENSHOT_HEIGHT_PX = 900,
};

struct arguments {
    struct selection_text selection;
    char *screenshot;
    char *size;
    char *theme;
    gboolean hides_messages;
    gboolean exits_after_first_frame;
};

static void arguments_release(struct arguments *arguments)
{
    g_free(arguments->selection.from);
    g_free(arguments->selection.to);
    g_free(arguments->selection.ranks);
    g_free(arguments->screenshot);
    g_free(arguments->size);
    g_free(arguments->theme);
}

static const char *parse_arguments(struct arguments *arguments, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"screenshot", 0, 0, G_OPTION_ARG_FILENAME, &arguments->screenshot,
         "Save a picture and exit; needs no display", "FILE.png"},
        {"size", 0, 0, G_OPTION_ARG_STRING, &arguments->size,
         "The picture's or the window's size in pixels", "WIDTHxHEIGHT"},
        {"theme", 0, 0, G_OPTION_ARG_STRING, &arguments->theme, "The colours", "light|dark"},
        {"no-messages", 0, 0, G_OPTION_ARG_NONE, &arguments->hides_messages,
         "Leave out the message lines", NULL},
        {"exit-after-first-frame", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE,
         &arguments->exits_after_first_frame, "For timing the first picture", NULL},
        {0},
    };
    const struct command command = {
        .name = "trace-view",
        .summary = "Browse and play a recorded run.",
        .options = entries,
        .selection = &arguments->selection,
    };
    return command_parse(&command, argc, argv);
}

static bool parse_theme(const char *name, const struct theme **theme, GError **error)
{
    *theme = g_str_equal(name, "light")  ? &theme_light
             : g_str_equal(name, "dark") ? &theme_dark
                                         : NULL;
    return *theme || fail(error, "--theme: '%s' is neither light nor dark", name);
}

static bool save_screenshot(const struct timeline *timeline, const struct selection *selection,
                            const struct window_options *look, const char *path, GError **error)
{
    g_autoptr(Chart) chart = chart_new(timeline, selection);
    chart->width_px = look->width_px ? look->width_px : SCREENSHOT_WIDTH_PX;
    chart->height_px = look->height_px ? look->height_px : SCREENSHOT_HEIGHT_PX;
    chart->theme = look->theme ? look->theme : &theme_light;
    chart->shows_messages = look->shows_messages;
    chart->has_title = true;
    return screenshot_save(chart, path, error);
}

struct showing {
    const struct arguments *arguments;
    struct window_options look;
    bool had_window;
};

static bool show(const struct timeline *timeline, void *data, GError **error)
{
    struct showing *showing = data;
    const struct arguments *arguments = showing->arguments;
    CLEANUP(selection_release) struct selection selection = {0};
    if (showing->had_window)
        return fail(error,
                    "the window showed a damaged timeline; open it again for a true picture");
    if (!selection_parse(&selection, &arguments->selection, timeline, error))
        return false;
    CLEANUP(loop_profile_release) struct loop_profile loops = {0};
    g_autoptr(GError) cause = NULL;
    if (!loop_profile_make(&loops, timeline, &selection, false, &cause))
        observer_note(&command_observer, "warning: no loops are shown: %s", cause->message);
    selection.loops = !cause && loops.hot.loops.count ? &loops : NULL;
    if (arguments->screenshot)
        return save_screenshot(timeline, &selection, &showing->look, arguments->screenshot, error);
    showing->had_window = true;
    return window_run(timeline, &selection, &showing->look, error) &&
           timeline_check(timeline, error);
}

static bool view(const char *input, const struct arguments *arguments, GError **error)
{
    struct window_options look = {
        .shows_messages = !arguments->hides_messages,
        .closes_after_first_frame = arguments->exits_after_first_frame,
    };
    if (arguments->size &&
        !screenshot_parse_size(arguments->size, &look.width_px, &look.height_px, error))
        return false;
    if (arguments->theme && !parse_theme(arguments->theme, &look.theme, error))
        return false;

    return command_use_timeline(input, show, &(struct showing){arguments, look}, error);
}

int main(int argc, char **argv)
{
    CLEANUP(arguments_release) struct arguments arguments = {0};
    const char *input = parse_arguments(&arguments, argc, argv);
    g_autoptr(GError) error = NULL;
    return view(input, &arguments, &error) ? EXIT_DONE : command_fail(error);
}
