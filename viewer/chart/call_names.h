/* Writes a call's name on it where there is room, so that colour is not the only clue. */
#pragma once

#include "viewer/chart/painter.h"

void call_names_paint(const struct painter *painter);
