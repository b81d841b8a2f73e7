/* The part of the time, or of the places, that is in view. */
#pragma once

#include <stdbool.h>

/* A window of `length` that moves between `lowest` and `highest`. */
struct range {
    double start;
    double length;
    double lowest;
    double highest;
    double least_length;
};

/* All of it in view. */
struct range range_between(double lowest, double highest, double least_length);

/* Shows as nearly that part as it may. */
void range_show(struct range *range, double start, double end);

bool range_equal(const struct range *one, const struct range *other);

/* Magnifies by `factor`, keeping still what lies at `anchor`: 0 is the start and 1 the end. */
void range_zoom(struct range *range, double factor, double anchor);
void range_move_to(struct range *range, double start);

/* Moves by a fraction of the length. */
void range_pan(struct range *range, double fraction);

static inline double range_value_at(const struct range *range, double fraction)
{
    return range->start + fraction * range->length;
}

static inline double range_fraction_of(const struct range *range, double value)
{
    return (value - range->start) / range->length;
}

static inline bool range_holds(const struct range *range, double value)
{
    return value >= range->start && value <= range->start + range->length;
}

static inline struct range range_whole(const struct range *range)
{
    struct range whole = *range;
    whole.start = range->lowest;
    whole.length = range->highest - range->lowest;
    return whole;
}
