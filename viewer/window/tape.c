#include "viewer/window/tape.h"

#include "analysis/picture/step.h"
#include "viewer/chart/bands.h"

#include <math.h>

static const double usual_views_per_second = 1.0 / 8;
static const double least_views_per_second = 1.0 / 256;
static const double most_views_per_second = 64;

/* The view follows once the playhead is this close to an edge, so that what comes next shows. */
static const double follow_margin = 0.2;

static guint changed_signal;

G_DEFINE_TYPE(RanktapeTape, tape, G_TYPE_OBJECT)

static void tape_class_init(RanktapeTapeClass *class)
{
    changed_signal = g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void tape_init(RanktapeTape *tape)
{
    tape->views_per_second = usual_views_per_second;
    tape->shows_messages = tape->shows_loops = true;
}

RanktapeTape *tape_new(const struct timeline *timeline, const struct selection *selection)
{
    RanktapeTape *tape = g_object_new(TAPE_TYPE, NULL);
    tape->timeline = timeline;
    tape->selection = selection;
    tape->viewport = viewport_whole(selection);
    tape->playhead_ns = tape->viewport.time_ns.start;
    return tape;
}

void tape_changed(RanktapeTape *tape)
{
    g_signal_emit(tape, changed_signal, 0);
}

static double end_ns(const RanktapeTape *tape, enum direction direction)
{
    return direction == FORWARD ? tape->viewport.time_ns.highest : tape->viewport.time_ns.lowest;
}

static void enter_view(RanktapeTape *tape, enum direction direction)
{
    const struct range *view = &tape->viewport.time_ns;
    if (!range_holds(view, tape->playhead_ns))
        tape->playhead_ns = range_value_at(view, direction == FORWARD ? 0 : 1);
}

void tape_play(RanktapeTape *tape, enum direction direction)
{
    tape->direction = direction;
    if (direction == PAUSED) {
        tape_changed(tape);
        return;
    }
    enter_view(tape, direction);
    bool must_rewind = tape->playhead_ns == end_ns(tape, direction);
    tape_seek(tape, must_rewind ? end_ns(tape, -direction) : tape->playhead_ns);
}

void tape_seek(RanktapeTape *tape, double time_ns)
{
    struct range *view = &tape->viewport.time_ns;
    tape->playhead_ns = CLAMP(time_ns, view->lowest, view->highest);
    if (!range_holds(view, tape->playhead_ns))
        range_move_to(view, tape->playhead_ns - view->length / 2);
    tape_changed(tape);
}

void tape_advance(RanktapeTape *tape, double seconds)
{
    struct range *view = &tape->viewport.time_ns;
    double time_ns = tape->playhead_ns + tape->direction * seconds * tape_speed_ns_per_second(tape);
    double mark = tape->direction == FORWARD ? 1 - follow_margin : follow_margin;
    if (tape->direction * (range_fraction_of(view, time_ns) - mark) > 0)
        range_move_to(view, time_ns - mark * view->length);
    if (tape->direction * (time_ns - end_ns(tape, tape->direction)) >= 0)
        tape->direction = PAUSED;
    tape_seek(tape, time_ns);
}

void tape_step(RanktapeTape *tape, enum direction direction)
{
    enter_view(tape, direction);
    bool backward = direction == BACKWARD;
    int64_t from_ns = (int64_t)(backward ? ceil(tape->playhead_ns) : floor(tape->playhead_ns));
    g_autoptr(GArray) rows = bands_choose(tape->timeline->row_count, tape->selection->rows,
                                          &tape->viewport.places, UINT32_MAX);
    double nearest_ns = end_ns(tape, direction);
    for (uint32_t first = 0, count; first < rows->len; first += count) {
        count = bands_unbroken(rows, first);
        double stop_ns = (double)step_query(tape->timeline, bands_at(rows, first)->first_row, count,
                                            from_ns, backward);
        nearest_ns = backward ? fmax(nearest_ns, stop_ns) : fmin(nearest_ns, stop_ns);
    }
    tape->direction = PAUSED;
    tape_seek(tape, nearest_ns);
}

void tape_scale_speed(RanktapeTape *tape, double factor)
{
    tape->views_per_second =
        CLAMP(tape->views_per_second * factor, least_views_per_second, most_views_per_second);
    tape_changed(tape);
}
