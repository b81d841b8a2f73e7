#include "viewer/window/window.h"

#include "formats/error.h"
#include "viewer/chart/captions.h"
#include "viewer/window/actions.h"
#include "viewer/window/chart_view.h"
#include "viewer/window/loop_panel.h"
#include "viewer/window/transport.h"

#include <adwaita.h>

/* GTK shrinks a window that is larger than its screen. */
enum {
    USUAL_WIDTH_PX = 1280,
    USUAL_HEIGHT_PX = 720,
};

static bool start_gtk(const struct theme *theme, GError **error)
{
    /* The picture is already pixels, and starting OpenGL would delay it, most of all where there
     * is no GPU. The user's own settings win. */
    if (!g_getenv("GSK_RENDERER"))
        g_setenv("GSK_RENDERER", "cairo", FALSE);
    if (g_strcmp0(g_getenv("GSK_RENDERER"), "cairo") == 0)
        g_setenv("GDK_DEBUG", "gl-disable", FALSE);

    if (!gtk_init_check())
        return fail(error, "cannot open a display; log in with 'ssh -X', or save a picture with "
                           "--screenshot FILE.png");
    adw_init();
    if (theme)
        adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                           theme == &theme_dark ? ADW_COLOR_SCHEME_FORCE_DARK
                                                                : ADW_COLOR_SCHEME_FORCE_LIGHT);
    return true;
}

static GtkWidget *new_header(const RanktapeTape *tape, const char *title)
{
    g_autofree char *subtitle = captions_subtitle(tape->timeline, tape->selection);
    AdwHeaderBar *header = ADW_HEADER_BAR(adw_header_bar_new());
    adw_header_bar_set_title_widget(header, adw_window_title_new(title, subtitle));
    adw_header_bar_pack_start(header, actions_button("zoom-out"));
    adw_header_bar_pack_start(header, actions_button("zoom-in"));
    adw_header_bar_pack_start(header, actions_button("show-all"));
    adw_header_bar_pack_end(header, actions_button("theme"));
    adw_header_bar_pack_end(header, actions_button("messages"));
    if (tape->selection->loops)
        adw_header_bar_pack_end(header, actions_button("loops"));
    return GTK_WIDGET(header);
}

static GtkWindow *new_window(RanktapeTape *tape)
{
    g_autofree char *title = captions_title(tape->timeline);
    GtkWidget *chart = chart_view_new(tape);
    GtkBox *content = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    gtk_box_append(content, new_header(tape, title));
    GtkBox *middle = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0));
    gtk_box_append(middle, chart);
    if (tape->selection->loops)
        gtk_box_append(middle, loop_panel_new(tape));
    gtk_box_append(content, GTK_WIDGET(middle));
    gtk_box_append(content, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_box_append(content, transport_new(tape));

    g_autofree char *window_title = g_strconcat(title, " – Ranktape", NULL);
    GtkWindow *window =
        g_object_new(ADW_TYPE_WINDOW, "title", window_title, "content", content, NULL);
    gtk_window_set_focus(window, chart);
    actions_attach(GTK_WIDGET(window), tape);
    return window;
}

static void close_once_painted(G_GNUC_UNUSED GdkFrameClock *clock, GtkWindow *window)
{
    if (scene_view_scene(gtk_window_get_focus(window)))
        gtk_window_close(window);
}

bool window_run(const struct timeline *timeline, const struct selection *selection,
                const struct window_options *options, GError **error)
{
    if (!start_gtk(options->theme, error))
        return false;

    g_autoptr(RanktapeTape) tape = tape_new(timeline, selection);
    tape->shows_messages = options->shows_messages;
    GtkWindow *window = new_window(tape);
    gtk_window_set_default_size(window, options->width_px ? options->width_px : USUAL_WIDTH_PX,
                                options->height_px ? options->height_px : USUAL_HEIGHT_PX);

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    gtk_window_set_hide_on_close(window, TRUE);
    g_signal_connect_swapped(window, "hide", G_CALLBACK(g_main_loop_quit), loop);
    gtk_window_present(window);
    if (options->closes_after_first_frame)
        g_signal_connect(gtk_widget_get_frame_clock(GTK_WIDGET(window)), "after-paint",
                         G_CALLBACK(close_once_painted), window);
    g_main_loop_run(loop);
    gtk_window_destroy(window);
    return true;
}
