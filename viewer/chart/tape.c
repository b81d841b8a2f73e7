#include "viewer/chart/tape.h"

#include <glib.h>
#include <math.h>

enum {
    LEAST_SPAN_NS = 50,
    HURRY = 8,
    ONE_GESTURE_US = 400000,
};

static const double usual_views_per_second = 1.0 / 8;
static const double least_ns_per_second = 1, most_ns_per_second = 600e9;

/* The view follows once the playhead is this close to an edge, so that what comes next shows. */
static const double follow_margin = 0.2;
/* After a stall the tape goes on from where it was, rather than leaping. */
static const double longest_frame_seconds = 0.25;

struct tape tape_over(double from_ns, double to_ns)
{
    return (struct tape){range_between(from_ns, to_ns, LEAST_SPAN_NS), from_ns, PAUSED,
                         usual_views_per_second, .marks_ns = {NAN, NAN}};
}

bool tape_marked_span(const struct tape *tape, double *from_ns, double *to_ns)
{
    *from_ns = fmin(tape->marks_ns[0], tape->marks_ns[1]);
    *to_ns = fmax(tape->marks_ns[0], tape->marks_ns[1]);
    return *from_ns < *to_ns;
}

static double end_ns(const struct tape *tape, enum direction direction)
{
    double ends_ns[2];
    if (tape->is_looping && tape_marked_span(tape, ends_ns, ends_ns + 1))
        return ends_ns[direction == FORWARD];
    return direction == FORWARD ? tape->view.highest : tape->view.lowest;
}

void tape_enter_view(struct tape *tape, enum direction direction)
{
    if (!range_holds(&tape->view, tape->playhead_ns))
        tape->playhead_ns = range_value_at(&tape->view, direction == FORWARD ? 0 : 1);
}

void tape_play(struct tape *tape, enum direction direction)
{
    tape->direction = direction;
    tape->is_hurrying = false;
    tape->last_frame_us = 0;
    if (direction == PAUSED)
        return;
    tape_enter_view(tape, direction);
    bool is_between_ends = direction * (tape->playhead_ns - end_ns(tape, direction)) < 0 &&
                           direction * (tape->playhead_ns - end_ns(tape, -direction)) >= 0;
    tape_seek(tape, is_between_ends ? tape->playhead_ns : end_ns(tape, -direction));
}

void tape_seek(struct tape *tape, double time_ns)
{
    struct range *view = &tape->view;
    tape->playhead_ns = CLAMP(time_ns, view->lowest, view->highest);
    if (!range_holds(view, tape->playhead_ns))
        range_move_to(view, tape->playhead_ns - view->length / 2);
}

void tape_advance(struct tape *tape, double seconds)
{
    struct range *view = &tape->view;
    double time_ns = tape->playhead_ns + tape->direction * seconds * tape_speed_ns_per_second(tape);
    double first_ns = end_ns(tape, -tape->direction), last_ns = end_ns(tape, tape->direction);
    bool is_past = tape->direction * (time_ns - last_ns) >= 0;
    if (is_past && tape->is_looping)
        time_ns = first_ns + fmod(time_ns - first_ns, last_ns - first_ns);
    double mark = tape->direction == FORWARD ? 1 - follow_margin : follow_margin;
    if (tape->direction * (range_fraction_of(view, time_ns) - mark) > 0 &&
        !range_holds(view, last_ns))
        range_move_to(view, time_ns - mark * view->length);
    if (is_past && !tape->is_looping)
        tape_play(tape, PAUSED);
    tape_seek(tape, time_ns);
}

void tape_tick(struct tape *tape, int64_t frame_us)
{
    if (tape->direction == PAUSED || frame_us <= tape->last_frame_us)
        return;
    double seconds =
        tape->last_frame_us ? (double)(frame_us - tape->last_frame_us) / G_USEC_PER_SEC : 0;
    tape->last_frame_us = frame_us;
    tape_advance(tape, MIN(seconds, longest_frame_seconds));
}

void tape_scale_speed(struct tape *tape, double factor)
{
    tape->views_per_second = CLAMP(tape->views_per_second * tape->view.length * factor,
                                   least_ns_per_second, most_ns_per_second) /
                             tape->view.length;
}

double tape_speed_ns_per_second(const struct tape *tape)
{
    return CLAMP(tape->views_per_second * tape->view.length * (tape->is_hurrying ? HURRY : 1),
                 least_ns_per_second, most_ns_per_second);
}

/* The entry at `history_at` stands for the present view. */
static void remember(struct tape *tape)
{
    if (tape->history_at + 1 == REMEMBERED_VIEWS)
        memmove(tape->history, tape->history + 1,
                (size_t)tape->history_at-- * sizeof *tape->history);
    tape->history[tape->history_at++] = tape->view;
    tape->history_count = tape->history_at + 1;
}

void tape_zoom(struct tape *tape, double factor, double anchor)
{
    if (g_get_monotonic_time() > tape->last_zoom_us + ONE_GESTURE_US)
        remember(tape);
    tape->last_zoom_us = g_get_monotonic_time();
    range_zoom(&tape->view, factor, anchor);
}

void tape_show(struct tape *tape, double from_ns, double to_ns)
{
    remember(tape);
    tape->last_zoom_us = 0;
    range_show(&tape->view, from_ns, to_ns);
}

void tape_recall(struct tape *tape, enum direction direction)
{
    int next = tape->history_at + direction;
    if (next < 0 || next >= tape->history_count)
        return;
    tape->history[tape->history_at] = tape->view;
    tape->last_zoom_us = 0;
    tape->direction = PAUSED;
    const struct range *then = &tape->history[tape->history_at = next];
    range_show(&tape->view, then->start, then->start + then->length);
}
