#include "viewer/chart/viewport.h"

#include <glib.h>
#include <math.h>

struct range range_between(double lowest, double highest, double least_length)
{
    double length = highest - lowest;
    return (struct range){lowest, length, lowest, highest, fmin(least_length, length)};
}

void range_show(struct range *range, double start, double end)
{
    range->length = CLAMP(end - start, range->least_length, range->highest - range->lowest);
    range_move_to(range, (start + end - range->length) / 2);
}

bool range_equal(const struct range *one, const struct range *other)
{
    return one->start == other->start && one->length == other->length;
}

void range_zoom(struct range *range, double factor, double anchor)
{
    double still = range_value_at(range, anchor);
    range->length =
        CLAMP(range->length / factor, range->least_length, range->highest - range->lowest);
    range_move_to(range, still - anchor * range->length);
}

void range_move_to(struct range *range, double start)
{
    range->start = fmax(range->lowest, fmin(start, range->highest - range->length));
}

void range_pan(struct range *range, double fraction)
{
    range_move_to(range, range_value_at(range, fraction));
}
