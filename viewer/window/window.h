/* The viewer's window. */
#pragma once

#include "analysis/selection.h"
#include "viewer/chart/theme.h"

struct window_options {
    int width_px; /* 0 for a size that suits the screen */
    int height_px;
    const struct theme *theme; /* NULL follows the desktop */
    bool shows_messages;
    bool closes_after_first_frame;
};

/* Returns when the window is closed; at once, with `error` filled, if there is no display. */
MUST_USE bool window_run(const struct timeline *timeline, const struct selection *selection,
                         const struct window_options *options, GError **error);
