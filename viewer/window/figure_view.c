#include "viewer/window/figure_view.h"

#include <math.h>

enum {
    LEAST_WIDTH_PX = 200,
    LEAST_HEIGHT_PX = 80,
    DRAG_SLACK_PX = 4,
    REVEALED_PX = 40, /* around the cursor, which also keeps it from under a table's head */
};

static GtkAdjustment *adjustment_of(const struct figure_view *view, GtkOrientation axis)
{
    return RANKTAPE_SURFACE(view->surface)->adjustments[axis];
}

static void ask(struct figure_view *view)
{
    RanktapeDesk *desk = view->desk;
    const struct tape *tape = desk_tape(desk);
    struct range time_ns = view->follows_zoom ? tape->view : range_whole(&tape->view);
    struct question question = view->own.question;
    if (question.subject == ASK_LOOP) {
        question.path = desk->loop_module;
        question.name = desk->loop;
    } else if (question.subject == ASK_MOMENT) {
        question = desk_question(desk, desk->active, ASK_MOMENT);
        question.wants = WANT_LISTS;
        question.row = desk->row;
    } else {
        question.ranks = desk->ranks;
        question.roots = desk->roots;
        question.from_ns = llround(time_ns.start);
        question.to_ns = llround(range_value_at(&time_ns, 1));
    }
    if (view->own.kind->fit_question)
        view->own.kind->fit_question(&view->own, &view->canvas, &question);
    /* One that was hidden has given up its worker, and needs none for what it already has. */
    if (view->asker.has_question || !view->own.answer || !SAME_BYTES(question, view->own.answered))
        asker_ask(&view->asker, &question, tape->direction == PAUSED ? AT_ONCE : IN_TURN);
}

/* The last that was painted lies on top. */
static bool find_area(struct figure_view *view, graphene_point_t point, struct area *area)
{
    const GArray *areas = view->canvas.areas;
    for (guint at = areas ? areas->len : 0; at--;) {
        *area = g_array_index(areas, struct area, at);
        if (plot_holds(&area->box, point.x, point.y))
            return true;
    }
    return areas && view->figure->kind->find_area &&
           view->figure->kind->find_area(view->figure, &view->canvas, point.x, point.y, area);
}

static struct plot on_screen(const struct figure_view *view, struct plot box)
{
    return (struct plot){box.x - view->canvas.left, box.y - view->canvas.top, box.width,
                         box.height};
}

static graphene_point_t in_content(const struct figure_view *view, double x, double y)
{
    return GRAPHENE_POINT_INIT((float)x + (float)view->canvas.left,
                               (float)y + (float)view->canvas.top);
}

static void paint(struct figure_view *view)
{
    struct canvas *canvas = &view->canvas;
    g_clear_pointer(&view->picture, gsk_render_node_unref);
    view->picture =
        gsk_cairo_node_new(&GRAPHENE_RECT_INIT(0, 0, canvas->width_px, canvas->height_px));
    /* Into an image, since the node would shape and draw all its text again for each damage. */
    cairo_surface_t *image = NULL;
    painter_fit_image(&image, canvas->width_px, canvas->height_px,
                      gtk_widget_get_scale_factor(view->surface));
    canvas->cr = cairo_create(image);
    figure_paint(view->figure, canvas);
    cairo_destroy(canvas->cr);
    cairo_t *cr = gsk_cairo_node_get_draw_context(view->picture);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    surface_set_content(view->surface, canvas->content_width_px, canvas->content_height_px);
}

static void draw(void *data, GtkSnapshot *snapshot)
{
    struct figure_view *view = data;
    struct canvas old = view->canvas, *canvas = &view->canvas;
    bool is_event = view->figure != &view->own;
    canvas->theme = current_theme();
    canvas->width_px = gtk_widget_get_width(view->surface);
    canvas->height_px = gtk_widget_get_height(view->surface);
    canvas->left = (int)gtk_adjustment_get_value(adjustment_of(view, GTK_ORIENTATION_HORIZONTAL));
    canvas->top = (int)gtk_adjustment_get_value(adjustment_of(view, GTK_ORIENTATION_VERTICAL));
    if (!is_event)
        ask(view);
    if (view->is_stale || canvas->theme != old.theme || canvas->width_px != old.width_px ||
        canvas->height_px != old.height_px || canvas->left != old.left || canvas->top != old.top ||
        (is_event && view->painted_events != view->desk->event_count))
        paint(view);
    view->is_stale = false;
    view->painted_events = view->desk->event_count;
    gtk_snapshot_append_node(snapshot, view->picture);
    struct area area;
    if (view->has_pointer &&
        find_area(view, in_content(view, view->pointer.x, view->pointer.y), &area))
        surface_fill(snapshot, canvas->theme->text, 0.07f, on_screen(view, area.box));
    if (view->has_cursor && gtk_widget_is_focus(view->surface) &&
        find_area(view, view->cursor, &area))
        surface_outline(snapshot, canvas->theme->accent, on_screen(view, area.box));
    surface_status(view->surface, snapshot, is_event ? &view->desk->wait_asker : &view->asker);
}

static void redraw(struct figure_view *view)
{
    view->is_stale = true;
    gtk_widget_queue_draw(view->surface);
}

static void hear(void *data, enum frame_type type, GVariant *values)
{
    struct figure_view *view = data;
    if (type == FRAME_ANSWER) {
        figure_take(&view->own, &view->asker.sent, values);
        view->is_stale = true;
    }
    /* After a zoom, other cells may lie where the chosen ones did. */
    if (type == FRAME_ANSWER && view->own.kind->highlight) {
        struct highlight highlight = view->own.kind->highlight(&view->own);
        view->own.has_choice &= SAME_BYTES(highlight, view->desk->highlight);
    }
    gtk_widget_queue_draw(view->surface);
}

static void press(struct figure_view *view, const struct area *area, enum press how)
{
    const struct figure_kind *kind = view->figure->kind;
    if (area->tip)
        gtk_accessible_update_property(GTK_ACCESSIBLE(view->surface),
                                       GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, area->tip, -1);
    struct target target = area->target;
    if (kind->press && target.command)
        kind->press(view->figure, &target, how);
    if (kind->highlight)
        view->desk->highlight = kind->highlight(view->figure);
    redraw(view);
    desk_go(view->desk, how == PRESS_CLICK && view->asker.session == view->desk->session
                            ? &target
                            : &(struct target){0});
}

static void on_drag_begin(struct figure_view *view, double x, double y, GtkEventController *gesture)
{
    struct area area;
    view->press = GRAPHENE_POINT_INIT((float)x, (float)y);
    view->cursor = in_content(view, x, y);
    view->has_cursor = false;
    gtk_widget_grab_focus(view->surface);
    if (find_area(view, view->cursor, &area))
        press(view, &area,
              gtk_event_controller_get_current_event_state(gesture) & GDK_SHIFT_MASK ? PRESS_EXTEND
                                                                                     : PRESS_CLICK);
}

static void on_drag_update(struct figure_view *view, double dragged_x, double dragged_y)
{
    struct area area;
    if (hypot(dragged_x, dragged_y) > DRAG_SLACK_PX && view->figure->has_choice &&
        find_area(view, in_content(view, view->press.x + dragged_x, view->press.y + dragged_y),
                  &area))
        press(view, &area, PRESS_EXTEND);
}

static graphene_point_t middle_of(const struct plot *box)
{
    return GRAPHENE_POINT_INIT((float)box->x + (float)box->width / 2,
                               (float)box->y + (float)box->height / 2);
}

/* The nearest that lies wholly that way, where one that is straight ahead counts as nearer. */
static bool find_neighbour(struct figure_view *view, struct plot from, int right, int down,
                           struct area *found)
{
    graphene_point_t start = middle_of(&from);
    if (view->figure->kind->find_area &&
        view->figure->kind->find_area(view->figure, &view->canvas,
                                      start.x + right * (from.width / 2.0 + 1),
                                      start.y + down * (from.height / 2.0 + 1), found))
        return true;
    double best = INFINITY;
    for (guint at = 0; at < view->canvas.areas->len; at++) {
        const struct area *area = &g_array_index(view->canvas.areas, struct area, at);
        const struct plot *box = &area->box;
        graphene_point_t middle = middle_of(box);
        double ahead =
            right ? (double)right * (middle.x - start.x) : (double)down * (middle.y - start.y);
        double aside = right ? fabsf(middle.y - start.y)
                             : fmax(0, fabsf(middle.x - start.x) - box->width / 2.0) / 1000;
        if (ahead > 1 && ahead + 1000 * aside * !!right + aside + 1.0 / box->width < best &&
            (!right || aside < from.height / 2.0)) {
            best = ahead + 1000 * aside * !!right + aside + 1.0 / box->width;
            *found = *area;
        }
    }
    return isfinite(best) ||
           (down > 0 && view->figure->kind->find_area && start.y < (float)view->figure->grid.y &&
            view->figure->kind->find_area(view->figure, &view->canvas, view->figure->grid.x,
                                          view->figure->grid.y, found));
}

static gboolean on_key(struct figure_view *view, guint key, G_GNUC_UNUSED guint code,
                       GdkModifierType keys)
{
    int right = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
        down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    bool enters = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
    if (!view->canvas.areas || keys & (GDK_CONTROL_MASK | GDK_ALT_MASK) ||
        (!right && !down && !enters))
        return FALSE;
    struct area area = {0}, own = {0};
    bool is_on_area = view->cursor.x > 0 && find_area(view, view->cursor, &own);
    if (enters && is_on_area)
        area = own;
    else if (!find_neighbour(view,
                             is_on_area
                                 ? own.box
                                 : (struct plot){view->canvas.left, view->canvas.top - 4, 2, 2},
                             is_on_area ? right : 0, is_on_area ? down : 1, &area))
        return TRUE;
    view->has_cursor = true;
    view->cursor = middle_of(&area.box);
    gtk_adjustment_clamp_page(adjustment_of(view, GTK_ORIENTATION_VERTICAL),
                              area.box.y - REVEALED_PX * (area.box.y != view->canvas.top),
                              area.box.y + area.box.height);
    gtk_adjustment_clamp_page(adjustment_of(view, GTK_ORIENTATION_HORIZONTAL), area.box.x,
                              area.box.x + area.box.width);
    press(view, &area, enters ? PRESS_CLICK : keys & GDK_SHIFT_MASK ? PRESS_EXTEND : PRESS_MOVE);
    return TRUE;
}

static void on_motion(struct figure_view *view, double x, double y)
{
    view->has_pointer = true;
    view->pointer = GRAPHENE_POINT_INIT((float)x, (float)y);
    gtk_widget_queue_draw(view->surface);
}

static void on_leave(struct figure_view *view)
{
    view->has_pointer = false;
    gtk_widget_queue_draw(view->surface);
}

static gboolean on_tooltip(struct figure_view *view, int x, int y, gboolean by_keyboard,
                           GtkTooltip *tooltip)
{
    struct area area;
    if (!find_area(view, by_keyboard ? view->cursor : in_content(view, x, y), &area) || !area.tip)
        return FALSE;
    struct plot box = on_screen(view, area.box);
    gtk_tooltip_set_text(tooltip, area.tip);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){box.x, box.y, box.width, box.height});
    return TRUE;
}

/* Escape lifts a highlight from anywhere. */
static void follow_highlight(GtkWidget *surface)
{
    struct figure_view *view = RANKTAPE_SURFACE(surface)->data;
    const struct highlight *highlight = &view->desk->highlight;
    if (view->own.kind->highlight && view->own.has_choice && !highlight->view.text &&
        !highlight->senders.count) {
        view->own.has_choice = false;
        redraw(view);
    }
}

static void hide(void *data)
{
    asker_cancel(&((struct figure_view *)data)->asker);
}

static void release(void *data)
{
    struct figure_view *view = data;
    asker_cancel(&view->asker);
    g_object_unref(view->asker.session);
    figure_release(&view->own);
    canvas_release(&view->canvas);
    g_clear_pointer(&view->picture, gsk_render_node_unref);
    g_free(view);
}

static void describe(void *data, struct picture *picture)
{
    struct figure_view *view = data;
    picture->outline = view->asker.session->outline;
    picture->figure = view->figure;
    picture->top = view->canvas.top;
    picture->data = view->asker.session;
}

struct figure_view *figure_view_new(RanktapeDesk *desk, RanktapeSession *session,
                                    struct figure figure, bool follows_zoom)
{
    static const struct surface_owner owner = {draw, hide, release, describe};
    struct figure_view *view = g_new(struct figure_view, 1);
    GtkWidget *surface = surface_new(desk, figure.kind->title, &owner, view);
    *view = (struct figure_view){g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", surface,
                                              "width-request", LEAST_WIDTH_PX, "height-request",
                                              LEAST_HEIGHT_PX, NULL),
                                 surface,
                                 desk,
                                 follows_zoom,
                                 figure,
                                 figure.kind == &event_figure ? &desk->event : &view->own,
                                 {g_object_ref(session), hear, view}};
    g_object_set(surface, "focusable", TRUE, "has-tooltip", TRUE, NULL);
    g_signal_connect_swapped(surface, "query-tooltip", G_CALLBACK(on_tooltip), view);
    g_signal_connect_object(desk, "changed", G_CALLBACK(follow_highlight), surface,
                            G_CONNECT_SWAPPED);
    GtkEventController *motion = gtk_event_controller_motion_new();
    surface_listen(surface, motion, "motion", G_CALLBACK(on_motion), view);
    surface_listen(surface, motion, "leave", G_CALLBACK(on_leave), view);
    GtkGesture *drag = gtk_gesture_drag_new();
    surface_listen(surface, drag, "drag-begin", G_CALLBACK(on_drag_begin), view);
    surface_listen(surface, drag, "drag-update", G_CALLBACK(on_drag_update), view);
    surface_listen(surface, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                   view);
    return view;
}

void figure_view_show(struct figure_view *view, struct figure figure)
{
    asker_cancel(&view->asker);
    figure_release(&view->own);
    canvas_release(&view->canvas);
    view->own = figure;
    figure_view_rewind(view);
}

void figure_view_rewind(struct figure_view *view)
{
    const struct figure *figure = &view->own;
    view->has_cursor = view->own.has_choice = false;
    view->cursor = GRAPHENE_POINT_INIT(0, 0);
    for (GtkOrientation axis = 0; axis < 2; axis++)
        gtk_adjustment_set_value(adjustment_of(view, axis), 0);
    gtk_accessible_update_property(
        GTK_ACCESSIBLE(view->surface), GTK_ACCESSIBLE_PROPERTY_LABEL,
        figure->kind == &table_figure ? figure->question.name : figure->kind->title, -1);
    redraw(view);
}
