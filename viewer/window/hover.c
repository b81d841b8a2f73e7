#include "viewer/window/hover.h"

#include "viewer/window/details_card.h"
#include "viewer/window/scene_view.h"

#include <math.h>

enum {
    REACH_PX = 2,
    CARD_GAP_PX = 12,
};

/* A call can be far narrower than a pixel, so one within reach wins over computing. */
static struct details details_near(const struct timeline *timeline, uint32_t row, int64_t time_ns,
                                   double reach_ns)
{
    struct details under = details_query(timeline, row, time_ns);
    bool end_is_nearer = under.end_ns - time_ns <= time_ns - under.begin_ns;
    int64_t beyond_ns = end_is_nearer ? under.end_ns : under.begin_ns - 1;
    if (under.kind >= KIND_FIRST_CALL || fabs((double)(beyond_ns - time_ns)) > reach_ns ||
        beyond_ns < 0 || beyond_ns >= timeline->header.duration_ns)
        return under;
    details_release(&under);
    return details_query(timeline, row, beyond_ns);
}

static void outline_stretch(GtkSnapshot *snapshot, const struct chart *chart,
                            const struct range *time_ns, struct bar bar,
                            const struct details *details)
{
    const struct plot *plot = &chart->plot;
    int left = (int)fmax(plot_x_of_time(plot, time_ns, (double)details->begin_ns), plot->x);
    int right = (int)ceil(
        fmin(plot_x_of_time(plot, time_ns, (double)details->end_ns), plot->x + plot->width));
    scene_view_outline(snapshot, chart->theme->text,
                       (struct plot){left - 1, bar.y - 1, right - left + 2, bar.height + 2});
}

/* After what is pointed at if there is room, otherwise before it. */
static float place_card(double begin, double end, int size_px, int room_px)
{
    double after = end + CARD_GAP_PX;
    return (float)round(after + size_px <= room_px ? after
                                                   : fmax(0, begin - CARD_GAP_PX - size_px));
}

void hover_snapshot(GtkSnapshot *snapshot, const struct chart *chart, const struct scene *scene,
                    double x, double y)
{
    const struct plot *plot = &chart->plot;
    if (!plot_holds(plot, x, y))
        return;

    const struct range *time_ns = &scene->request.viewport.time_ns;
    double depth = plot_down(plot, y) * scene->bands->len;
    CLEANUP(details_release)
    struct details details = details_near(chart->timeline, bands_row_at_depth(scene->bands, depth),
                                          (int64_t)range_value_at(time_ns, plot_across(plot, x)),
                                          REACH_PX * time_ns->length / plot->width);
    struct bar bar = plot_bar(plot, (uint32_t)depth, scene->bands->len);
    outline_stretch(snapshot, chart, time_ns, bar, &details);

    struct card_size size = details_card_measure(chart, &details);
    float card_x = place_card(x, x, size.width_px, chart->width_px);
    float card_y = place_card(bar.y, bar.y + bar.height, size.height_px, chart->height_px);
    graphene_rect_t bounds = GRAPHENE_RECT_INIT(card_x, card_y, size.width_px, size.height_px);
    cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &bounds);
    cairo_translate(cr, card_x, card_y);
    details_card_paint(chart, &details, size, cr);
    cairo_destroy(cr);
}
