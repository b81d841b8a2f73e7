#include "viewer/window/live_scene.h"

#include <math.h>

enum {
    MOST_STRETCH_SHIFT =
        2, /* an exact scene that is stretched no more than this beats a coarse one */
};

/* In views: a moving view asks for this much more on each side, and again when little is left. */
static const double margin = 0.4, least_margin = 0.15;

static bool has_same_rows(struct question one, struct question other)
{
    one.from_ns = one.to_ns = one.columns = other.from_ns = other.to_ns = other.columns = 0;
    return SAME_BYTES(one, other);
}

static bool covers(const struct question *question, const struct range *view, double beyond)
{
    return (double)question->from_ns <= fmax(range_value_at(view, -beyond), view->lowest) + 1 &&
           (double)question->to_ns >= fmin(range_value_at(view, 1 + beyond), view->highest) - 1;
}

static bool beats_spare(const struct live_scene *live)
{
    const struct scene *own = &live->scene, *spare = &live->spare;
    return own->is_exact && !spare->is_exact && has_same_rows(own->question, spare->question) &&
           covers(&own->question, &live->chart.time_ns, 0) &&
           own->layers[LAYER_MAIN].grid.shift <=
               spare->layers[LAYER_MAIN].grid.shift + MOST_STRETCH_SHIFT;
}

static void choose_scene(struct live_scene *live)
{
    if (!live->spare.values || beats_spare(live))
        return;
    scene_release(&live->scene);
    live->scene = live->spare;
    live->spare = (struct scene){0};
    live->is_stale = true;
}

static void hear(void *data, enum frame_type type, GVariant *values)
{
    struct live_scene *live = data;
    if (type == FRAME_PART || type == FRAME_ANSWER)
        scene_take(&live->spare, &live->asker.sent, values);
    choose_scene(live);
    gtk_widget_queue_draw(live->surface);
}

void live_scene_init(struct live_scene *live, GtkWidget *surface, RanktapeSession *session,
                     bool is_bare)
{
    *live = (struct live_scene){surface, {g_object_ref(session), hear, live}, {.is_bare = is_bare}};
}

void live_scene_release(struct live_scene *live)
{
    asker_cancel(&live->asker);
    g_object_unref(live->asker.session);
    scene_release(&live->scene);
    scene_release(&live->spare);

    g_clear_pointer(&live->picture, gsk_render_node_unref);
}

static void ask(struct live_scene *live, struct question question, bool is_playing)
{
    struct asker *asker = &live->asker;
    const struct range *view = &live->chart.time_ns;
    chart_fit_question(&live->chart, &question);
    bool has_only_moved =
        asker->has_question && has_same_rows(question, live->view) &&
        question.columns == live->view.columns &&
        llabs(question.to_ns - question.from_ns - (live->view.to_ns - live->view.from_ns)) <= 1;
    bool is_served = has_only_moved && (question.from_ns == live->view.from_ns ||
                                        covers(&asker->wanted, view, least_margin));
    if (is_served) {
        question = asker->wanted;
    } else if ((live->view = question, has_only_moved)) {
        int64_t margin_ns = llround(margin * view->length);
        question.from_ns -= margin_ns;
        question.to_ns += margin_ns;
        question.columns = llround((double)question.columns * (1 + 2 * margin));
    }
    /* A playing tape that cancelled each slow answer would never show one. */
    bool must_wait =
        is_playing && asker->is_waiting && (!asker->has_heard || covers(&asker->sent, view, 0));
    asker_ask(asker, &question, must_wait ? IN_TURN : AT_ONCE);
}

void live_scene_draw(struct live_scene *live, GtkSnapshot *snapshot, struct question question,
                     const struct range *time_ns, bool is_playing)
{
    GtkWidget *surface = live->surface;
    struct chart old = live->chart, *chart = &live->chart;
    *chart = (struct chart){gtk_widget_get_width(surface),
                            gtk_widget_get_height(surface),
                            gtk_widget_get_scale_factor(surface),
                            current_theme(),
                            get_number(live->asker.session->outline, "rank_count"),
                            old.is_bare,
                            *time_ns};
    ask(live, question, is_playing);
    choose_scene(live);
    if (live->is_stale || !range_equal(time_ns, &old.time_ns) || chart->theme != old.theme ||
        chart->width_px != old.width_px || chart->height_px != old.height_px ||
        chart->scale != old.scale) {
        live->is_stale = false;
        g_clear_pointer(&live->picture, gsk_render_node_unref);
        chart_paint(chart, &live->scene, NULL);
        live->picture =
            gsk_cairo_node_new(&GRAPHENE_RECT_INIT(0, 0, chart->width_px, chart->height_px));
        cairo_t *cr = gsk_cairo_node_get_draw_context(live->picture);
        cairo_set_source_surface(cr, chart->image, 0, 0);
        cairo_paint(cr);
        cairo_destroy(cr);
        /* The node then takes the pixels. Painting over them would make it copy them. */
        g_clear_pointer(&chart->image, cairo_surface_destroy);
    }
    gtk_snapshot_append_node(snapshot, live->picture);
}
