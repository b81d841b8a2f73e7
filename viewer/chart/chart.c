#include "viewer/chart/chart.h"

#include "analysis/table/packing.h"
#include "viewer/chart/annotations.h"
#include "viewer/chart/legend.h"
#include "viewer/chart/rank_axis.h"
#include "viewer/chart/rows.h"
#include "viewer/chart/stretches.h"
#include "viewer/chart/time_axis.h"

#include <math.h>

enum {
    MARGIN_PX = 16,
    LEAST_BAND_PX = 4,
    HEIGHT_PER_LEGEND_LINE_PX = 160,
    MOST_LEGEND_LINES = 3,
    REACH_PX = 2,
};

static int legend_lines(const struct chart *chart)
{
    return CLAMP(chart->height_px / HEIGHT_PER_LEGEND_LINE_PX, 1, MOST_LEGEND_LINES);
}

static struct plot plot_of(const struct chart *chart, bool has_names)
{
    if (chart->is_bare)
        return (struct plot){0, 0, chart->width_px, chart->height_px};
    int x = has_names ? NAME_AXIS_PX : rank_axis_width_px(chart->rank_count);
    return (struct plot){x, TIME_AXIS_HEIGHT_PX, chart->width_px - x - MARGIN_PX,
                         chart->height_px - TIME_AXIS_HEIGHT_PX -
                             legend_lines(chart) * LEGEND_LINE_PX - 2 * LEGEND_PADDING_PX};
}

struct plot chart_plot(const struct chart *chart, const struct scene *scene)
{
    return plot_of(chart, scene->question.look.folding == FOLD_TO_NODES ||
                              get_number(scene->values, "has_objects"));
}

void chart_fit_question(const struct chart *chart, struct question *question)
{
    struct plot plot = plot_of(chart, question->look.folding == FOLD_TO_NODES ||
                                          question->look.colouring == BY_VIEW);
    question->subject = ASK_SCENE;
    question->from_ns = (int64_t)floor(chart->time_ns.start);
    question->to_ns = (int64_t)ceil(range_value_at(&chart->time_ns, 1));
    question->columns = plot.width * chart->scale;
    question->room = plot.height / LEAST_BAND_PX;
    question->loop_room = plot.height / LEAST_LOOP_PITCH_PX;
}

static void paint_scene(const struct painter *painter, int line_count)
{
    g_autofree struct key_set *painted = g_new0(struct key_set, 2);
    if (line_count) {
        time_axis_paint(painter);
        rank_axis_paint(painter);
    }
    rows_paint(painter, painted);
    annotations_paint_flags(painter);
    enum messages_shown messages = messages_paint(painter);
    if (painter->cr != painter->raster) {
        cairo_set_source_surface(painter->cr, cairo_get_target(painter->raster), 0, 0);
        cairo_pattern_set_filter(cairo_get_source(painter->cr), CAIRO_FILTER_NEAREST);
        cairo_rectangle(painter->cr, painter->plot.x, painter->plot.y, painter->plot.width,
                        painter->plot.height);
        cairo_fill(painter->cr);
    }
    if (!line_count)
        return;
    stretches_paint_loops(painter, painted + 1);
    annotations_paint(painter);
    stretches_paint_names(painter);
    legend_paint(painter, line_count, painted, painted + 1, messages);
}

void chart_paint(struct chart *chart, const struct scene *scene, cairo_t *shapes)
{
    painter_fit_image(&chart->image, chart->width_px, chart->height_px, chart->scale);
    if (cairo_surface_status(chart->image) != CAIRO_STATUS_SUCCESS)
        return;
    cairo_t *raster = cairo_create(chart->image);
    struct painter painter = {shapes ? shapes : raster, raster,        chart->theme,
                              palette_shared(),         scene,         text_shared(),
                              chart_plot(chart, scene), chart->time_ns};
    colour_fill(raster, chart->theme->background, 0, 0, chart->width_px, chart->height_px);
    if (scene->bands.count && painter.plot.width > 0 && painter.plot.height > 0)
        paint_scene(&painter, chart->is_bare ? 0 : legend_lines(chart));
    cairo_destroy(raster);
}

/* The nearest within reach. */
static const char *name_near(const struct layer *layer, const uint16_t *keys, uint32_t band,
                             double time_ns, double reach_ns)
{
    for (int step = 0; band < layer->band_count && !layer->scale.type && step <= 4 * REACH_PX;
         step++) {
        int half_pixels = step % 2 ? (step + 1) / 2 : -step / 2;
        double bin = floor(ldexp(time_ns + half_pixels * reach_ns / (2 * REACH_PX),
                                 -(int)layer->grid.shift)) -
                     (double)layer->grid.first_bin;
        uint16_t key = bin >= 0 && bin < layer->grid.bin_count
                           ? keys[(size_t)band * layer->grid.bin_count + (size_t)bin]
                           : 0;
        if (key)
            return kept_text(layer_key_name(layer, key));
    }
    return NULL;
}

struct question chart_question_at(const struct chart *chart, const struct scene *scene, double x,
                                  double y)
{
    struct plot plot = chart_plot(chart, scene);
    double depth = CLAMP(plot_down(&plot, y), 0, 0.999999) * scene->bands.count;
    double time_ns = range_value_at(&chart->time_ns, plot_across(&plot, x));
    const struct layer *layer = &scene->layers[LAYER_MAIN], *loops = &scene->layers[LAYER_LOOPS];
    double reach_ns = REACH_PX * chart->time_ns.length / plot.width;
    uint32_t band = (uint32_t)depth;
    struct bar bar = plot_bar(&plot, band, scene->bands.count);
    struct question question = {ASK_EVENT,
                                .ranks = scene->question.ranks,
                                .time_ns = llround(time_ns),
                                llround(reach_ns + ldexp(1, (int)layer->grid.shift)),
                                scene->question.look,
                                .first = scene->bands.first_place + band * scene->bands.places_each,
                                scene->bands.places_each,
                                .row = (int64_t)((depth - band) * 1000)};
    if (y >= bar.y + bar.height &&
        (question.name = name_near(loops, loops->keys, band, time_ns, reach_ns))) {
        question.look.colouring = BY_LOOP;
        return question;
    }
    if (bar.height < TALL_BAR_PX || y < bar.y + bar.height / 3.0)
        question.name = name_near(layer, layer->marks, band, time_ns, reach_ns);
    /* Over a bar that rises only part of the way, the top half is the computing. */
    if (!question.name && (bar.height < TALL_BAR_PX || y >= bar.y + bar.height / 2.0 ||
                           !look_is_of_calls(&question.look)))
        question.name = name_near(layer, layer->keys, band, time_ns, reach_ns);
    return question;
}
