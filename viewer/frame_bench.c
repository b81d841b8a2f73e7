/* Times the window's queries and painting, without a display, from the whole run down to
 * microseconds. */
#include "tools/command.h"
#include "viewer/chart/chart.h"

#include <stdio.h>

enum {
    WIDTH_PX = 1920,
    HEIGHT_PX = 1080,
    FINEST_SPAN_NS = 1000,
    PANS_PER_ZOOM = 6,
};

struct results {
    GArray *frame_ms; /* double */
    unsigned coarse_frames;
    double refine_max_ms;
};

static double ms_since(int64_t start_us)
{
    return (double)(g_get_monotonic_time() - start_us) / 1000;
}

static void time_frame(struct chart *chart, struct scene *scene, const struct viewport *viewport,
                       struct results *results)
{
    int64_t start_us = g_get_monotonic_time();
    struct scene_request request = chart_request(chart, viewport);
    scene_query(scene, &request, STRIP_FRAME_BUDGET);
    chart_paint(chart, scene);
    double frame_ms = ms_since(start_us);
    g_array_append_val(results->frame_ms, frame_ms);
    if (scene->is_exact)
        return;

    start_us = g_get_monotonic_time();
    scene_refine(scene, &request, NULL);
    double refine_ms = ms_since(start_us);
    results->coarse_frames++;
    results->refine_max_ms = MAX(results->refine_max_ms, refine_ms);
}

static void sweep(struct chart *chart, struct results *results)
{
    g_autoptr(Scene) scene = scene_new(chart->timeline, chart->selection);
    struct viewport viewport = viewport_whole(chart->selection);

    /* Loading fonts and allocating the image belong to the first picture, not to a frame. */
    struct scene_request request = chart_request(chart, &viewport);
    scene_query(scene, &request, STRIP_FRAME_BUDGET);
    chart_paint(chart, scene);

    do {
        struct viewport panned = viewport;
        for (int pan = 0; pan < PANS_PER_ZOOM; pan++) {
            time_frame(chart, scene, &panned, results);
            range_pan(&panned.time_ns, 0.3);
        }
        /* Not a power of two, so that bins meet pixels in every proportion. */
        range_zoom(&viewport.time_ns, 1.6, 0.55);
    } while (viewport.time_ns.length >= FINEST_SPAN_NS);
}

static int compare_doubles(const void *one, const void *other)
{
    double left = *(const double *)one, right = *(const double *)other;
    return (left > right) - (left < right);
}

static void print_ms(const char *name, double time_ms)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    printf("%s %s\n", name, g_ascii_formatd(digits, sizeof digits, "%.3f", time_ms));
}

static void print_results(const struct results *results)
{
    g_array_sort(results->frame_ms, compare_doubles);
    const double *sorted_ms = &g_array_index(results->frame_ms, double, 0);
    unsigned frames = results->frame_ms->len;
    printf("frames %u\n", frames);
    print_ms("median_ms", sorted_ms[frames / 2]);
    print_ms("p95_ms", sorted_ms[frames * 95 / 100]);
    print_ms("max_ms", sorted_ms[frames - 1]);
    printf("coarse_frames %u\n", results->coarse_frames);
    print_ms("refine_max_ms", results->refine_max_ms);
}

int main(int argc, char **argv)
{
    struct selection_text selection_text = {0};
    const struct command command = {
        .name = "frame-bench",
        .summary = "Time the viewer's frames over a sweep of zooms.",
        .selection = &selection_text,
    };
    const char *input = command_parse(&command, argc, argv);

    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) timeline = merger_open(input, MERGE_IF_NEEDED, &command_observer, &error);
    CLEANUP(selection_release) struct selection selection = {0};
    if (!timeline || !selection_parse(&selection, &selection_text, timeline, &error))
        return command_fail(error);

    g_autoptr(Chart) chart = chart_new(timeline, &selection);
    chart->width_px = WIDTH_PX;
    chart->height_px = HEIGHT_PX;
    g_autoptr(GArray) frame_ms = g_array_new(FALSE, FALSE, sizeof(double));
    struct results results = {frame_ms};
    sweep(chart, &results);
    if (!timeline_check(timeline, &error))
        return command_fail(error);
    print_results(&results);
    return EXIT_DONE;
}
