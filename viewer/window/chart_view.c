#include "viewer/window/chart_view.h"

#include <math.h>

enum {
    PLAYHEAD_RISE_PX = 7,
    CARD_GAP_PX = 12,
    THUMB_WIDTH_PX = 4,
    LEAST_THUMB_PX = 16,
    TAG_RISE_PX = 26,
};

static int x_within(const struct chart_view *view, const struct plot *plot, double time_ns)
{
    return (int)lround(
        fmin(fmax(plot_x_of_time(plot, &view->live.chart.time_ns, time_ns), plot->x - 1),
             plot->x + plot->width + 1));
}

/* False if the event's place is of other rows than those in view. */
static bool find_box(const struct chart_view *view, const struct plot *plot,
                     const struct figure *event, struct plot *box)
{
    const struct scene *scene = &view->live.scene;
    const struct question *asked = &event->answered, *own = &scene->question;
    double depth = scene_depth_of_place(scene, (uint32_t)get_number(event->answer, "place"));
    if (!get_number(event->answer, "has_row") || get_number(scene->values, "has_objects") ||
        asked->ranks != own->ranks || asked->look.folding != own->look.folding ||
        asked->look.sort != own->look.sort || depth < 0 || depth >= scene->bands.count)
        return false;
    struct bar bar = plot_bar(plot, (uint32_t)depth, scene->bands.count);
    int left = x_within(view, plot, (double)get_number(event->answer, "begin_ns")),
        right = x_within(view, plot, (double)get_number(event->answer, "end_ns"));
    *box = (struct plot){left - 1, bar.y - 1, right - left + 2, bar.height + 2};
    return true;
}

static void draw_chosen(const struct chart_view *view, GtkSnapshot *snapshot,
                        const struct plot *plot)
{
    struct plot box;
    uint32_t accent = current_theme()->accent;
    if (view->pane.session != view->desk->session ||
        !find_box(view, plot, &view->desk->event, &box))
        return;
    surface_fill(snapshot, accent, 1, (struct plot){0, box.y, THUMB_WIDTH_PX, box.height});
    if (box.x + box.width <= plot->x || box.x >= plot->x + plot->width)
        return;
    surface_outline(snapshot, current_theme()->text, box);
    surface_outline(snapshot, accent,
                    (struct plot){box.x - 1, box.y - 1, box.width + 2, box.height + 2});
}

/* After what is pointed at if there is room, otherwise before it. */
static float place_card(double begin, double end, int size_px, int room_px)
{
    double after = end + CARD_GAP_PX;
    return (float)round(after + size_px <= room_px ? after
                                                   : fmax(0, begin - CARD_GAP_PX - size_px));
}

static void draw_hover(struct chart_view *view, GtkSnapshot *snapshot, const struct plot *plot,
                       const struct tape *tape)
{
    const struct chart *chart = &view->live.chart;
    if (!view->has_pointer || view->drag != DRAG_NONE || tape->direction != PAUSED ||
        !plot_holds(plot, view->x, view->y)) {
        figure_take(&view->hovered, &view->hovered.answered, NULL);
        return;
    }
    struct question question = chart_question_at(chart, &view->live.scene, view->x, view->y);
    if (view->hovered.answer || view->hover_asker.is_waiting || view->hover_asker.failure)
        asker_ask(&view->hover_asker, &question, AT_ONCE);
    else
        asker_ask_anew(&view->hover_asker, &question);
    struct plot box = {.y = (int)view->y};
    struct canvas card = {NULL, chart->theme, chart->width_px, chart->height_px};
    event_paint_card(&view->hovered, &card);
    if (!card.content_height_px)
        return;
    if (find_box(view, plot, &view->hovered, &box))
        surface_outline(snapshot, chart->theme->text, box);
    float x = place_card(view->x, view->x, card.content_width_px, chart->width_px);
    float y = place_card(box.y, box.y + box.height, card.content_height_px, chart->height_px);
    card.cr = gtk_snapshot_append_cairo(
        snapshot, &GRAPHENE_RECT_INIT(x, y, card.content_width_px, card.content_height_px));
    cairo_translate(card.cr, x, y);
    event_paint_card(&view->hovered, &card);
    cairo_destroy(card.cr);
}

static void draw_marks(const struct chart_view *view, GtkSnapshot *snapshot,
                       const struct plot *plot, const struct tape *tape)
{
    const struct chart *chart = &view->live.chart;
    for (guint at = 0; at < view->desk->bookmarks->len; at++) {
        const struct bookmark *bookmark =
            &g_array_index(view->desk->bookmarks, struct bookmark, at);
        if (!range_holds(&chart->time_ns, bookmark->time_ns))
            continue;
        int x = x_within(view, plot, bookmark->time_ns);
        surface_fill(
            snapshot, chart->theme->fair, 1,
            (struct plot){x, plot->y - PLAYHEAD_RISE_PX, 1, plot->height + PLAYHEAD_RISE_PX});
        surface_tag(snapshot, bookmark->name, chart->theme->fair, x, plot->y - TAG_RISE_PX,
                    chart->width_px);
    }
    for (int end = 0; end < 2; end++) {
        if (range_holds(&chart->time_ns, tape->marks_ns[end]))
            surface_fill(snapshot, chart->theme->accent, 1,
                         (struct plot){x_within(view, plot, tape->marks_ns[end]) - 1,
                                       plot->y - PLAYHEAD_RISE_PX, 2,
                                       plot->height + PLAYHEAD_RISE_PX});
    }
    double from_ns, to_ns;
    if (!tape_marked_span(tape, &from_ns, &to_ns) || to_ns < chart->time_ns.start ||
        from_ns > range_value_at(&chart->time_ns, 1))
        return;
    int left = x_within(view, plot, from_ns), right = x_within(view, plot, to_ns);
    g_autofree char *length = words_of_amount(VALUE_TIME, to_ns - from_ns),
                    *words = g_strconcat(length, tape->is_looping ? ", looping" : NULL, NULL);
    surface_fill(snapshot, chart->theme->accent, 1,
                 (struct plot){left, plot->y - PLAYHEAD_RISE_PX, right - left, 3});
    surface_tag(snapshot, words, chart->theme->accent, (left + right) / 2.0, plot->y - TAG_RISE_PX,
                chart->width_px);
}

static void draw_thumb(const struct chart_view *view, GtkSnapshot *snapshot,
                       const struct plot *plot)
{
    const struct range *places = &view->pane.places;
    double hidden = places->highest - places->length;
    if (hidden < 0.5)
        return;
    int x = plot->x + plot->width + THUMB_WIDTH_PX + 2,
        height = MAX(LEAST_THUMB_PX, (int)(plot->height * places->length / places->highest));
    surface_fill(snapshot, current_theme()->grid, 1,
                 (struct plot){x, plot->y, THUMB_WIDTH_PX, plot->height});
    surface_fill(snapshot, current_theme()->faint_text, 1,
                 (struct plot){x, plot->y + (int)((plot->height - height) * places->start / hidden),
                               THUMB_WIDTH_PX, height});
}

/* The tape's bar drives only the shared tape and the active one. */
static gboolean play_alone(GtkWidget *surface, GdkFrameClock *clock, void *tape)
{
    tape_tick(tape, gdk_frame_clock_get_frame_time(clock));
    gtk_widget_queue_draw(surface);
    return G_SOURCE_REMOVE;
}

static void draw(void *data, GtkSnapshot *snapshot)
{
    struct chart_view *view = data;
    const struct scene *scene = &view->live.scene;
    const struct tape *tape = desk_tape_of(view->desk, &view->pane);
    if (view->pane.is_unlinked && tape->direction != PAUSED)
        gtk_widget_add_tick_callback(view->surface, play_alone, &view->pane.own_tape, NULL);
    /* Another window has closed or hidden the active one. */
    if (view->desk->active == &view->desk->resting && view->pane.session == view->desk->session)
        view->desk->active = &view->pane;
    if (scene->place_count && scene->place_count != view->pane.places.highest)
        view->pane.places = range_between(0, scene->place_count, 1);
    struct question question = desk_question(view->desk, &view->pane, ASK_SCENE);
    question.time_ns = 0;
    question.highlight = view->is_whole ? question.highlight : view->desk->highlight;
    struct range time_ns = view->is_whole ? range_whole(&tape->view) : tape->view;
    live_scene_draw(&view->live, snapshot, question, &time_ns, tape->direction != PAUSED);

    struct plot plot = chart_plot(&view->live.chart, scene);
    if (scene->bands.count && !view->live.asker.failure) {
        draw_chosen(view, snapshot, &plot);
        draw_marks(view, snapshot, &plot, tape);
        draw_thumb(view, snapshot, &plot);
        if (range_holds(&time_ns, tape->playhead_ns))
            surface_playhead(snapshot, plot_x_of_time(&plot, &time_ns, tape->playhead_ns),
                             plot.y - PLAYHEAD_RISE_PX, plot.y + plot.height);
        draw_hover(view, snapshot, &plot, tape);
    }
    struct plot box = {(int)fmin(view->x, view->start_x), (int)fmin(view->y, view->start_y),
                       (int)fabs(view->x - view->start_x) + 1,
                       (int)fabs(view->y - view->start_y) + 1};
    if (view->drag == DRAG_BOX) {
        surface_fill(snapshot, current_theme()->accent, 0.2f, box);
        surface_outline(snapshot, current_theme()->accent, box);
    }
    const struct asker *moving = &view->desk->move_asker;
    surface_status(view->surface, snapshot,
                   moving->is_slow && view->desk->active == &view->pane ? moving
                                                                        : &view->live.asker);
}

static void hear_hover(void *data, enum frame_type type, GVariant *values)
{
    struct chart_view *view = data;
    if (type == FRAME_ANSWER) {
        figure_take(&view->hovered, &view->hover_asker.sent, values);
        gtk_widget_queue_draw(view->surface);
    }
}

static void become_active(struct chart_view *view)
{
    if (view->desk->active == &view->pane || view->pane.session != view->desk->session)
        return;
    view->desk->active = &view->pane;
    desk_changed(view->desk);
}

static void hide(void *data)
{
    struct chart_view *view = data;
    if (view->desk->active == &view->pane)
        view->desk->active = &view->desk->resting;
    asker_cancel(&view->hover_asker);
    if (view->live.asker.is_waiting)
        asker_cancel(&view->live.asker);
}

static void release(void *data)
{
    struct chart_view *view = data;
    hide(view);
    figure_release(&view->hovered);
    live_scene_release(&view->live);
    g_free(view);
}

static void describe(void *data, struct picture *picture)
{
    const struct chart_view *view = data;
    picture->outline = view->pane.session->outline;
    picture->scene = &view->live.scene;
    picture->time_ns = view->live.chart.time_ns;
}

static const struct surface_owner owner = {draw, hide, release, describe};

struct chart_view *chart_view_new(RanktapeDesk *desk, RanktapeSession *session, struct look look,
                                  bool is_whole)
{
    struct chart_view *view = g_new(struct chart_view, 1);
    *view = (struct chart_view){
        surface_new(desk, is_whole ? "The whole run" : "Timeline", &owner, view),
        desk,
        {session, look},
        is_whole,
        .hover_asker = {session, hear_hover, view},
        figure_of_kind(&event_figure)};
    live_scene_init(&view->live, view->surface, session, false);
    gtk_widget_set_size_request(view->surface, CHART_LEAST_WIDTH_PX, CHART_LEAST_HEIGHT_PX);
    gtk_widget_set_focusable(view->surface, true);
    g_signal_connect_swapped(view->surface, "map", G_CALLBACK(become_active), view);
    surface_listen(view->surface, gtk_event_controller_focus_new(), "enter",
                   G_CALLBACK(become_active), view);
    pointer_attach(view);
    return view;
}

struct chart_view *chart_view_of(GtkWidget *widget)
{
    return RANKTAPE_IS_SURFACE(widget) && RANKTAPE_SURFACE(widget)->owner == &owner
               ? RANKTAPE_SURFACE(widget)->data
               : NULL;
}
