#include "viewer/picture_file.h"

#include "analysis/units.h"
#include "formats/error.h"
#include "tools/output.h"
#include "viewer/looks.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

enum {
    MARGIN_PX = 16,
};

static bool ends_in(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, ending) == 0;
}

bool picture_has_ending(const char *path)
{
    return ends_in(path, "png") || ends_in(path, "svg") || ends_in(path, "pdf");
}

int picture_scale(const char *path)
{
    return ends_in(path, "svg") || ends_in(path, "pdf") ? 2 : 1;
}

int picture_body_px(const struct picture *picture)
{
    return picture->height_px - (1 + !!*get_text(picture->outline, "warning")) * HEADLINE_PX;
}

struct chart picture_chart(const struct picture *picture, int scale)
{
    return (struct chart){picture->width_px,
                          picture_body_px(picture),
                          scale,
                          picture->theme,
                          get_number(picture->outline, "rank_count"),
                          .time_ns = picture->time_ns};
}

/* One line across the top: `lead` in bold, then as much of `rest` as fits. */
static void paint_headline(const struct picture *picture, cairo_t *cr, int y, uint32_t colour,
                           const char *lead, const char *rest)
{
    struct text_placing placing = {MARGIN_PX,   y + HEADLINE_PX / 2.0,
                                   0,           picture->width_px - 2 * MARGIN_PX,
                                   TEXT_STRONG, colour};
    text_draw(text_shared(), cr, lead, placing);
    int lead_px = text_width_px(text_shared(), TEXT_STRONG, lead) + MARGIN_PX;
    placing.x += lead_px;
    placing.max_width_px -= lead_px;
    placing.style = TEXT_NORMAL;
    if (rest && placing.max_width_px > 2 * MARGIN_PX)
        text_draw(text_shared(), cr, rest, placing);
}

/* Out of the window, nothing else says what a picture is of. */
static char *words_of_subject(const struct picture *picture)
{
    const struct figure *figure = picture->figure;
    if (!figure)
        return g_strdup(picture->scene ? look_title(&picture->scene->question.look) : "Source");
    const struct question *asked = &figure->answered;
    g_autofree char *name = figure->kind == &table_figure && asked->name
                                ? words_of_name(asked->name)
                                : g_strdup(figure->kind->title);
    int64_t span_ns = asked->to_ns - asked->from_ns;
    if (span_ns <= 0 || span_ns >= get_number(picture->outline, "duration_ns"))
        return g_steal_pointer(&name);
    g_autofree char *from = units_format_time(asked->from_ns, span_ns / 100 + 1, asked->to_ns),
                    *to = units_format_time(asked->to_ns, span_ns / 100 + 1, asked->to_ns);
    return g_strdup_printf("%s from %s to %s", name, from, to);
}

static void paint(const struct picture *picture, cairo_t *cr, int scale)
{
    const struct theme *theme = picture->theme;
    g_autofree char *run = words_of_outline(picture->outline, picture->ranks),
                    *subject = words_of_subject(picture);
    g_autofree char *subtitle = g_strconcat(run, " · ", subject, NULL);
    g_auto(GStrv) warning = g_strsplit(get_text(picture->outline, "warning"), "\n", -1);
    colour_fill(cr, theme->background, 0, 0, picture->width_px, picture->height_px);
    paint_headline(picture, cr, 2, theme->text, get_text(picture->outline, "title"), subtitle);
    if (*warning) {
        colour_fill(cr, theme->notice_background, 0, HEADLINE_PX, picture->width_px, HEADLINE_PX);
        paint_headline(picture, cr, HEADLINE_PX, theme->notice_text, warning[0], warning[1]);
    }
    cairo_translate(cr, 0, picture->height_px - picture_body_px(picture));
    cairo_rectangle(cr, 0, 0, picture->width_px, picture_body_px(picture));
    cairo_clip(cr);
    struct chart chart = picture_chart(picture, scale);
    CLEANUP(canvas_release)
    struct canvas canvas = {cr, theme, chart.width_px, chart.height_px, .top = picture->top};
    if (picture->scene)
        chart_paint(&chart, picture->scene, cr);
    else if (picture->figure)
        figure_paint(picture->figure, &canvas);
    else
        picture->paint(cr, picture->data);
    cairo_surface_destroy(chart.image);
}

/* The stream remembers a failure, and output_finish() reports it with its cause. */
static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned int size_bytes)
{
    fwrite(bytes, 1, size_bytes, stream);
    return CAIRO_STATUS_SUCCESS;
}

bool picture_save(const struct picture *picture, const char *path, GError **error)
{
    CLEANUP(output_release) struct output output = {0};
    if (!output_open(&output, path, error))
        return false;
    int width_px = picture->width_px, height_px = picture->height_px;
    cairo_surface_t *surface =
        ends_in(path, "svg")
            ? cairo_svg_surface_create_for_stream(write_bytes, output.stream, width_px, height_px)
        : ends_in(path, "pdf")
            ? cairo_pdf_surface_create_for_stream(write_bytes, output.stream, width_px, height_px)
            : cairo_image_surface_create(CAIRO_FORMAT_RGB24, width_px, height_px);
    cairo_t *cr = cairo_create(surface);
    paint(picture, cr, picture_scale(path));
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && picture_scale(path) == 1)
        status = cairo_surface_write_to_png_stream(surface, write_bytes, output.stream);
    cairo_surface_destroy(surface);
    return status ? fail(error, "%s: cannot make the picture: %s", path,
                         cairo_status_to_string(status))
                  : output_finish(&output, error);
}
