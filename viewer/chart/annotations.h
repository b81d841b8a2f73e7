/* What lies over the rows: collectives, the critical path, and flags. */
#pragma once

#include "viewer/chart/painter.h"

/* The first paints pixels, and the second shapes. */
void annotations_paint_flags(const struct painter *painter);
void annotations_paint(const struct painter *painter);
