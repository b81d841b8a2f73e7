#include "viewer/chart/chart.h"

#include "viewer/chart/call_names.h"
#include "viewer/chart/captions.h"
#include "viewer/chart/legend.h"
#include "viewer/chart/loop_rows.h"
#include "viewer/chart/rank_axis.h"
#include "viewer/chart/time_axis.h"

enum {
    MARGIN_PX = 16,
    LEAST_BAND_PX = 4,
    MESSAGE_LIMIT = 3000,
};

struct chart *chart_new(const struct timeline *timeline, const struct selection *selection)
{
    struct chart *chart = g_new(struct chart, 1);
    *chart = (struct chart){
        .width_px = CHART_LEAST_WIDTH_PX,
        .height_px = CHART_LEAST_HEIGHT_PX,
        .scale = 1,
        .theme = &theme_light,
        .shows_messages = true,
        .shows_loops = true,
        .timeline = timeline,
        .selection = selection,
        .palette = palette_new(timeline),
        .text = text_new(),
    };
    return chart;
}

void chart_free(struct chart *chart)
{
    cairo_surface_destroy(chart->image);
    text_free(chart->text);
    g_free(chart->palette);
    g_free(chart->warning);
    g_free(chart);
}

static void lay_out(struct chart *chart)
{
    g_free(chart->warning);
    chart->warning = captions_warning(chart->timeline);

    struct plot *plot = &chart->plot;
    plot->x = rank_axis_width_px(chart->text, chart->timeline);
    plot->y =
        (chart->has_title + (chart->warning != NULL)) * CHART_HEADLINE_PX + TIME_AXIS_HEIGHT_PX;
    plot->width = chart->width_px - plot->x - MARGIN_PX;
    chart->legend_height_px =
        legend_height_px(chart->text, chart->palette, plot->width, chart->selection->loops);
    plot->height = chart->height_px - plot->y - chart->legend_height_px;
}

struct scene_request chart_request(struct chart *chart, const struct viewport *viewport)
{
    lay_out(chart);
    return (struct scene_request){
        .viewport = *viewport,
        .columns = chart->plot.width * chart->scale,
        .band_room = chart->plot.height / LEAST_BAND_PX,
        .message_limit = chart->shows_messages ? MESSAGE_LIMIT : 0,
        .loop_room = chart->shows_loops ? chart->plot.height / LEAST_LOOP_PITCH_PX : 0,
    };
}

/* One line across the top: `lead` in bold, then as much of `rest` as fits. */
static void paint_headline(const struct chart *chart, cairo_t *cr, int y, uint32_t colour,
                           const char *lead, const char *rest)
{
    struct text_placing placing = {
        .x = MARGIN_PX,
        .middle_y = y + CHART_HEADLINE_PX / 2.0,
        .max_width_px = chart->width_px - 2 * MARGIN_PX,
        .style = TEXT_STRONG,
        .colour = colour,
    };
    text_draw(chart->text, cr, lead, placing);

    int lead_px = text_width_px(chart->text, TEXT_STRONG, lead) + MARGIN_PX;
    placing.x += lead_px;
    placing.max_width_px -= lead_px;
    placing.style = TEXT_NORMAL;
    if (rest && placing.max_width_px > 2 * MARGIN_PX)
        text_draw(chart->text, cr, rest, placing);
}

static void paint_headlines(const struct chart *chart, cairo_t *cr)
{
    if (chart->has_title) {
        g_autofree char *title = captions_title(chart->timeline);
        g_autofree char *subtitle = captions_subtitle(chart->timeline, chart->selection);
        paint_headline(chart, cr, 2, chart->theme->text, title, subtitle);
    }
    if (chart->warning) {
        int y = chart->has_title * CHART_HEADLINE_PX;
        g_auto(GStrv) lines = g_strsplit(chart->warning, "\n", -1);
        colour_fill(cr, chart->theme->notice_background, 0, y, chart->width_px, CHART_HEADLINE_PX);
        paint_headline(chart, cr, y, chart->theme->notice_text, lines[0], lines[1]);
    }
}

void chart_paint(struct chart *chart, const struct scene *scene)
{
    /* The scene's queries may have met damage, whose warning needs room. */
    lay_out(chart);
    painter_fit_image(&chart->image, chart->width_px, chart->height_px, chart->scale);
    if (cairo_surface_status(chart->image) != CAIRO_STATUS_SUCCESS)
        return;

    cairo_t *cr = cairo_create(chart->image);
    struct painter painter = {cr, chart->theme, chart->palette, scene, chart->text, chart->plot};
    struct kind_set painted = {0};
    colour_fill(cr, chart->theme->background, 0, 0, chart->width_px, chart->height_px);
    paint_headlines(chart, cr);
    time_axis_paint(&painter);
    rank_axis_paint(&painter);
    rows_paint(&painter, &painted);
    loop_rows_paint(&painter);
    enum messages_shown messages = messages_paint(&painter);
    call_names_paint(&painter);
    legend_paint(&painter, chart->legend_height_px, &painted, messages);
    cairo_destroy(cr);
}
