/* For the benchmark: drives the real window from the whole run down to microseconds. At each depth
 * it lets one zoom settle, and then zooms, pans and plays without waiting. */
#include "viewer/link/own_work.h"
#include "viewer/window/application.h"
#include "viewer/window/chart_view.h"
#include "viewer/window/shell.h"

#include <stdio.h>

enum {
    FINEST_SPAN_NS = 2000,
    FRAMES_PER_MOVE = 16,
};

enum stage {
    STAGE_RESTING,
    STAGE_SETTLING,
    STAGE_ZOOMING,
    STAGE_PANNING,
    STAGE_PLAYING,
};

enum measure {
    FRAME_MS,
    FIRST_MS,
    SETTLE_MS,
    ZOOM_KB,
    MEASURES,
};

static struct {
    enum stage stage;
    int frame_count;
    int64_t last_work_us;
    int64_t start_us;
    uint64_t start_bytes;
    bool has_seen_first;
    GArray *measures[MEASURES];
} tour;

static void note(enum measure measure, double value)
{
    g_array_append_val(tour.measures[measure], value);
}

static int compare_doubles(const void *one, const void *other)
{
    double left = *(const double *)one, right = *(const double *)other;
    return (left > right) - (left < right);
}

static gboolean finish(G_GNUC_UNUSED void *data)
{
    static const char *const names[MEASURES] = {"frame_ms", "first_ms", "settle_ms", "zoom_kb"};
    for (int at = 0; at < MEASURES; at++) {
        GArray *values = tour.measures[at];
        g_array_sort(values, compare_doubles);
        if (values->len)
            printf("%s %.3f %.3f %.3f\n", names[at], g_array_index(values, double, values->len / 2),
                   g_array_index(values, double, values->len * 95 / 100),
                   g_array_index(values, double, values->len - 1));
    }
    application_quit();
    return G_SOURCE_REMOVE;
}

/* Whether the frame before this one showed the answer to the present view. */
static bool has_shown(const struct live_scene *live, const struct tape *tape, bool is_final)
{
    return range_equal(&live->chart.time_ns, &tape->view) && !live->is_stale &&
           SAME_BYTES(live->asker.sent, live->asker.wanted) &&
           (is_final ? !live->asker.is_waiting : live->asker.has_heard);
}

static void settle(const struct live_scene *live, const struct tape *tape)
{
    double elapsed_ms = (double)(g_get_monotonic_time() - tour.start_us) / 1000;
    if (!tour.has_seen_first && (tour.has_seen_first = has_shown(live, tape, false)))
        note(FIRST_MS, elapsed_ms);
    if (!has_shown(live, tape, true))
        return;
    note(SETTLE_MS, elapsed_ms);
    note(ZOOM_KB, (double)(link_moved_bytes - tour.start_bytes) / 1000);
    tour.stage = STAGE_ZOOMING;
}

static void move(struct tape *tape)
{
    if (tour.stage == STAGE_ZOOMING)
        tape_zoom(tape, 1.05, 0.55);
    else if (tour.stage == STAGE_PANNING)
        range_pan(&tape->view, -0.02);
    else if (!tour.frame_count)
        tape_play(tape, FORWARD);
    if (tour.stage == STAGE_PLAYING && !tour.frame_count)
        tape_seek(tape, range_value_at(&tape->view, 0.75));
    if (++tour.frame_count < FRAMES_PER_MOVE)
        return;
    tour.frame_count = 0;
    tour.stage = (tour.stage + 1) % (STAGE_PLAYING + 1);
    tape_play(tape, PAUSED);
}

static gboolean on_frame(GtkWidget *surface, G_GNUC_UNUSED GdkFrameClock *clock,
                         G_GNUC_UNUSED void *data)
{
    struct chart_view *view = chart_view_of(surface);
    struct tape *tape = &view->desk->tape;
    if (tour.stage > STAGE_SETTLING)
        note(FRAME_MS, (double)(own_work_us - tour.last_work_us) / 1000);
    tour.last_work_us = own_work_us;
    if (tour.stage == STAGE_SETTLING) {
        settle(&view->live, tape);
        return G_SOURCE_CONTINUE;
    }
    if (tour.stage != STAGE_RESTING) {
        move(tape);
    } else if (!has_shown(&view->live, tape, true)) {
        return G_SOURCE_CONTINUE;
    } else if (tape->view.length < FINEST_SPAN_NS) {
        g_idle_add(finish, NULL);
        return G_SOURCE_REMOVE;
    } else {
        tour.stage = STAGE_SETTLING;
        tour.start_us = g_get_monotonic_time();
        tour.start_bytes = link_moved_bytes;
        tour.has_seen_first = false;
        tape_zoom(tape, 2, 0.55);
    }
    desk_changed(view->desk);
    return G_SOURCE_CONTINUE;
}

void tour_start(struct shell *shell)
{
    for (int at = 0; at < MEASURES; at++)
        tour.measures[at] = g_array_new(false, false, sizeof(double));
    shell_show_page(shell, PAGE_TIMELINE);
    gtk_widget_add_tick_callback(shell->run.mains[PAGE_TIMELINE], on_frame, NULL, NULL);
}
