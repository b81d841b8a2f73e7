#include "viewer/screenshot.h"

#include "formats/error.h"
#include "tools/output.h"

enum {
    LONGEST_SIDE_PX = 16384
};

static bool parse_side(const char *text, int least_px, int *side_px)
{
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, least_px, LONGEST_SIDE_PX, &value, NULL))
        return false;
    *side_px = (int)value;
    return true;
}

bool screenshot_parse_size(const char *text, int *width_px, int *height_px, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(text, "x", -1);
    if (g_strv_length(sides) == 2 && parse_side(sides[0], CHART_LEAST_WIDTH_PX, width_px) &&
        parse_side(sides[1], CHART_LEAST_HEIGHT_PX, height_px))
        return true;
    return fail(error, "--size: '%s' is not a size from %dx%d to %dx%d", text, CHART_LEAST_WIDTH_PX,
                CHART_LEAST_HEIGHT_PX, LONGEST_SIDE_PX, LONGEST_SIDE_PX);
}

/* The stream remembers a failure, and output_finish() reports it with its cause. */
static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned int size_bytes)
{
    fwrite(bytes, 1, size_bytes, stream);
    return CAIRO_STATUS_SUCCESS;
}

bool screenshot_save(struct chart *chart, const char *path, GError **error)
{
    struct viewport viewport = viewport_whole(chart->selection);
    struct scene_request request = chart_request(chart, &viewport);
    g_autoptr(Scene) scene = scene_new(chart->timeline, chart->selection);
    scene_query(scene, &request, STRIP_NO_BUDGET);
    chart_paint(chart, scene);
    if (!timeline_check(chart->timeline, error))
        return false;

    CLEANUP(output_release) struct output output = {0};
    if (!output_open(&output, path, error))
        return false;
    cairo_status_t status =
        cairo_surface_write_to_png_stream(chart->image, write_bytes, output.stream);
    if (status != CAIRO_STATUS_SUCCESS)
        return fail(error, "%s: cannot make the picture: %s", path, cairo_status_to_string(status));
    return output_finish(&output, error);
}
