/* The whole run in small, with a frame around the time and the rows in view. */
#include "viewer/window/live_scene.h"
#include "viewer/window/transport.h"

#include <math.h>

enum {
    LEAST_WIDTH_PX = 120,
    HEIGHT_PX = 36,
    MARGIN_PX = 3,
    LEAST_VIEW_PX = 6,
};

static RanktapeDesk *desk_of(const struct live_scene *live)
{
    return RANKTAPE_SURFACE(live->surface)->desk;
}

/* The part of `size_px` that the range takes of its whole. */
static void place(const struct range *range, int size_px, int *start_px, int *length_px)
{
    struct range whole = range_whole(range);
    *length_px = whole.length > 0
                     ? MAX(LEAST_VIEW_PX, (int)lround(range->length / whole.length * size_px))
                     : size_px;
    *start_px = *length_px >= size_px
                    ? 0
                    : (int)lround(range_fraction_of(&whole, range_value_at(range, 0.5)) * size_px -
                                  *length_px / 2.0);
    *start_px = CLAMP(*start_px, 0, MAX(size_px - *length_px, 0));
}

static void draw(void *data, GtkSnapshot *snapshot)
{
    struct live_scene *live = data;
    RanktapeDesk *desk = desk_of(live);
    const struct theme *theme = current_theme();
    const struct tape *tape = desk_tape(desk);
    struct range whole = range_whole(&tape->view);
    live_scene_draw(live, snapshot, (struct question){.ranks = desk->ranks}, &whole, false);
    struct plot plot = chart_plot(&live->chart, &live->scene), lit;
    place(&tape->view, plot.width, &lit.x, &lit.width);
    place(desk->active->look.sort ? &(struct range){0} : &desk->active->places, plot.height, &lit.y,
          &lit.height);
    int right = lit.x + lit.width;
    surface_fill(snapshot, theme->background, 0.45f, (struct plot){0, 0, lit.x, plot.height});
    surface_fill(snapshot, theme->background, 0.45f,
                 (struct plot){right, 0, plot.width - right, plot.height});
    double from_ns, to_ns;
    if (tape_marked_span(tape, &from_ns, &to_ns))
        surface_fill(snapshot, theme->accent, 1,
                     (struct plot){(int)plot_x_of_time(&plot, &whole, from_ns), 0,
                                   (int)((to_ns - from_ns) / whole.length * plot.width) + 1, 3});
    for (guint at = 0; at < desk->bookmarks->len; at++) {
        double time_ns = g_array_index(desk->bookmarks, struct bookmark, at).time_ns;
        if (range_holds(&whole, time_ns))
            surface_fill(snapshot, theme->fair, 1,
                         (struct plot){(int)plot_x_of_time(&plot, &whole, time_ns) - 1, 0, 3,
                                       plot.height / 3});
    }
    surface_playhead(snapshot, plot_x_of_time(&plot, &whole, tape->playhead_ns), 0, plot.height);
    if (lit.width < plot.width || lit.height < plot.height)
        surface_outline(snapshot, theme->text, lit);
}

/* The view moves with every pixel of the drag, rather than in jumps when the playhead leaves it. */
static void on_drag(struct live_scene *live, GdkEventSequence *sequence, GtkGesture *drag)
{
    double x, y;
    if (!gtk_gesture_get_point(drag, sequence, &x, &y))
        return;
    RanktapeDesk *desk = desk_of(live);
    struct tape *tape = desk_tape(desk);
    struct range whole = range_whole(&tape->view), *places = &desk->active->places;
    double time_ns = range_value_at(&whole, x / gtk_widget_get_width(live->surface));
    range_move_to(&tape->view, time_ns - tape->view.length / 2);
    range_move_to(places, places->highest * y / HEIGHT_PX - places->length / 2);
    tape_seek(tape, time_ns);
    desk_changed(desk);
}

static void release(void *live)
{
    live_scene_release(live);
    g_free(live);
}

GtkWidget *minimap_new(RanktapeDesk *desk)
{
    static const struct surface_owner owner = {draw, NULL, release};
    struct live_scene *live = g_new(struct live_scene, 1);
    GtkWidget *surface = surface_new(desk, "Minimap of the whole run", &owner, live);
    live_scene_init(live, surface, desk->session, true);
    g_object_set(surface, "width-request", LEAST_WIDTH_PX, "height-request", HEIGHT_PX, "vexpand",
                 FALSE, "margin-top", MARGIN_PX, "margin-bottom", MARGIN_PX, NULL);
    gtk_widget_set_cursor_from_name(surface, "col-resize");
    GtkGesture *drag = gtk_gesture_drag_new();
    surface_listen(surface, drag, "begin", G_CALLBACK(on_drag), live);
    surface_listen(surface, drag, "update", G_CALLBACK(on_drag), live);
    return surface;
}
