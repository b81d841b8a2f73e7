/* Paints a line from each send to its receive. Dense lines grow fainter, then fewer. */
#pragma once

#include "viewer/chart/painter.h"

enum messages_shown {
    MESSAGES_NONE,
    MESSAGES_ALL,
    MESSAGES_SOME,
};

enum messages_shown messages_paint(const struct painter *painter);
