#include "viewer/window/application.h"

#include "viewer/desk/saved.h"
#include "viewer/window/chart_view.h"
#include "viewer/window/shell.h"

#include <malloc.h>

enum {
    /* A run that opens within this time needs no page of progress first. */
    QUICK_OPENING_MS = 200,
    LARGEST_PICTURE_BYTES = 32 << 20,
};

static GList *windows;
static const char *failure;
static bool has_painted;

static bool start_gtk(const struct theme *theme, GError **error)
{
    /* The picture is already pixels, and starting OpenGL would delay it, most of all where there
     * is no GPU. The user's own settings win. */
    if (!g_getenv("GSK_RENDERER"))
        g_setenv("GSK_RENDERER", "cairo", FALSE);
    if (g_strcmp0(g_getenv("GSK_RENDERER"), "cairo") == 0)
        g_setenv("GDK_DEBUG", "gl-disable", FALSE);

    /* Each frame takes and frees a picture's pixels, which should not go back to the system. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_PICTURE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_PICTURE_BYTES);

    gtk_disable_setlocale();
    if (!gtk_init_check())
        return fail(error, "cannot open a display; run this where there is one, as trace-view "
                           "HOST:RUN, or save a picture with --screenshot FILE.png");
    adw_init();
    adw_style_manager_set_color_scheme(
        adw_style_manager_get_default(),
        !theme ? MIN(saved_number("scheme", ADW_COLOR_SCHEME_DEFAULT), ADW_COLOR_SCHEME_FORCE_DARK)
        : theme == &theme_dark ? ADW_COLOR_SCHEME_FORCE_DARK
                               : ADW_COLOR_SCHEME_FORCE_LIGHT);
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(style, "/ranktape/style.css");
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    gtk_icon_theme_add_resource_path(gtk_icon_theme_get_for_display(gdk_display_get_default()),
                                     "/ranktape/icons");
    return true;
}

static gboolean forget_window(GtkWindow *window)
{
    windows = g_list_remove(windows, window);
    return FALSE;
}

void application_add_window(struct shell *shell)
{
    windows = g_list_prepend(windows, shell->window);
    g_signal_connect(shell->window, "close-request", G_CALLBACK(forget_window), NULL);
}

void application_quit(void)
{
    while (windows) {
        GtkWindow *window = windows->data;
        forget_window(window);
        gtk_window_close(window);
    }
}

void application_fail(const char *trouble)
{
    failure = g_intern_string(trouble);
}

static gboolean quit_once_painted(GtkWidget *surface, G_GNUC_UNUSED GdkFrameClock *clock,
                                  G_GNUC_UNUSED void *data)
{
    const struct live_scene *live = &chart_view_of(surface)->live;
    if (!live->asker.failure && (!live->scene.bands.count || live->is_stale))
        return G_SOURCE_CONTINUE;
    has_painted = true;
    return G_SOURCE_REMOVE;
}

void application_take_run(struct shell *shell)
{
    failure = NULL;
    if (shell->arguments->exits_after_first_frame && shell->run.whole_run)
        gtk_widget_add_tick_callback(shell->run.whole_run, quit_once_painted, NULL, NULL);
    if (shell->arguments->times_tour)
        tour_start(shell);
}

static gboolean set_true(void *flag)
{
    return *(bool *)flag = true;
}

bool application_run(const struct arguments *arguments, RanktapeSession *session, GError **error)
{
    if (!start_gtk(arguments->theme, error)) {
        g_clear_object(&session);
        return false;
    }
    bool is_slow = false;
    guint timer = g_timeout_add(QUICK_OPENING_MS, set_true, &is_slow);
    while (session && session->state == SESSION_OPENING && !is_slow)
        g_main_context_iteration(NULL, true);
    g_source_remove(timer);

    struct shell *shell = shell_new(arguments);
    if (session)
        shell_take_session(shell, session, arguments);
    else
        shell_show_start(shell, NULL);
    gtk_window_present(GTK_WINDOW(shell->window));
    while (windows && !has_painted &&
           !(failure && (arguments->exits_after_first_frame || arguments->times_tour)))
        g_main_context_iteration(NULL, true);
    application_quit();
    return !failure || fail(error, "%s", failure);
}
