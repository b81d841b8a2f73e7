/* What the parts of a window share: the view, the playhead and how it moves. Whoever changes a
 * field calls tape_changed(), and the parts listen to the signal "changed". */
#pragma once

#include "viewer/chart/viewport.h"

#include <glib-object.h>

enum direction {
    BACKWARD = -1,
    PAUSED = 0,
    FORWARD = 1,
};

#define TAPE_TYPE (tape_get_type())
G_DECLARE_FINAL_TYPE(RanktapeTape, tape, RANKTAPE, TAPE, GObject)

struct _RanktapeTape {
    GObject parent;
    const struct timeline *timeline;
    const struct selection *selection;
    struct viewport viewport;
    double playhead_ns;
    enum direction direction;
    double views_per_second; /* so that the speed suits any zoom */
    bool shows_messages;
    bool shows_loops;
};

/* The timeline and the selection must outlive every use of the tape. */
RanktapeTape *tape_new(const struct timeline *timeline, const struct selection *selection);
void tape_changed(RanktapeTape *tape);

/* The functions below call tape_changed() themselves, and keep the playhead in view. Playing and
 * stepping start from the view's edge if the playhead is elsewhere. */
void tape_play(RanktapeTape *tape, enum direction direction);
void tape_seek(RanktapeTape *tape, double time_ns);

/* Moves a playing tape on by `seconds` of the user's time, and pauses it at either end. */
void tape_advance(RanktapeTape *tape, double seconds);

/* Pauses at the next start or end of a call in the rows in view. */
void tape_step(RanktapeTape *tape, enum direction direction);
void tape_scale_speed(RanktapeTape *tape, double factor);

static inline double tape_speed_ns_per_second(const RanktapeTape *tape)
{
    return tape->views_per_second * tape->viewport.time_ns.length;
}
