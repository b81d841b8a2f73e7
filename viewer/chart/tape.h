/* The time in view, the playhead and how it moves. Several timelines may share one. */
#pragma once

#include "viewer/chart/viewport.h"

#include <stdint.h>

enum direction {
    BACKWARD = -1,
    PAUSED = 0,
    FORWARD = 1,
};

enum {
    REMEMBERED_VIEWS = 64,
};

struct tape {
    struct range view;
    double playhead_ns;
    enum direction direction;
    double views_per_second; /* so that the speed suits any zoom */
    bool is_hurrying;
    double marks_ns[2]; /* the ruler's ends, in either order; NAN without */
    bool is_looping;

    struct range history[REMEMBERED_VIEWS];
    int history_count;
    int history_at;
    int64_t last_zoom_us;
    int64_t last_frame_us;
};

struct tape tape_over(double from_ns, double to_ns);

/* These keep the playhead in view. Playing starts from the view's edge if it is elsewhere. */
void tape_play(struct tape *tape, enum direction direction);
void tape_seek(struct tape *tape, double time_ns);
void tape_enter_view(struct tape *tape, enum direction direction);

/* Moves a playing tape on by `seconds` of the user's time, and pauses it at either end. */
void tape_advance(struct tape *tape, double seconds);
/* Advances it to that frame's time, however many windows tell it of the frame. */
void tape_tick(struct tape *tape, int64_t frame_us);
void tape_scale_speed(struct tape *tape, double factor);
double tape_speed_ns_per_second(const struct tape *tape);

/* Both go into the history, where zooms in quick succession count as one. */
void tape_zoom(struct tape *tape, double factor, double anchor);
void tape_show(struct tape *tape, double from_ns, double to_ns);
void tape_recall(struct tape *tape, enum direction direction);

/* False unless both are set and differ. */
bool tape_marked_span(const struct tape *tape, double *from_ns, double *to_ns);
