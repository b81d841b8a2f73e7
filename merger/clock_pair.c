#include "merger/clock_pair.h"

#include <math.h>

/* Twice what NTP lets a clock be off by. */
#define MAX_RATE 2e-3

/* About a fast network's latency. */
#define MARGIN_NS 2000.0

enum {
    SEARCH_STEPS = 100,
};

struct traffic {
    const struct hull *there;
    const struct hull *back;
    double origin_ns;
};

/* Of the lines of one slope, those between these two offsets leave no message going backwards. */
struct band {
    double low_ns;
    double high_ns;
};

static struct band band_at(const struct traffic *traffic, double rate)
{
    struct band band = {-INFINITY, INFINITY};
    for (size_t index = 0; index < traffic->there->points.count; index++) {
        const struct flight *point = &traffic->there->points.items[index];
        band.high_ns = MIN(band.high_ns, (double)point->length_ns -
                                             rate * ((double)point->sent_ns - traffic->origin_ns));
    }
    for (size_t index = 0; index < traffic->back->points.count; index++) {
        const struct flight *point = &traffic->back->points.items[index];
        double received_ns = (double)(point->sent_ns + point->length_ns);
        band.low_ns =
            MAX(band.low_ns, -(double)point->length_ns - rate * (received_ns - traffic->origin_ns));
    }
    return band;
}

static double width_at(const struct traffic *traffic, double rate)
{
    struct band band = band_at(traffic, rate);
    return band.high_ns - band.low_ns;
}

/* The width is concave in the slope. */
static double widest_rate(const struct traffic *traffic)
{
    double low = -MAX_RATE, high = MAX_RATE;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double third = (high - low) / 3;
        if (width_at(traffic, low + third) < width_at(traffic, high - third))
            low += third;
        else
            high -= third;
    }
    return (low + high) / 2;
}

/* From a slope that the traffic allows, as far towards `limit` as it still does. */
static double last_allowed_rate(const struct traffic *traffic, double allowed, double limit)
{
    for (int step = 0; step < SEARCH_STEPS / 2; step++) {
        double middle = (allowed + limit) / 2;
        *(width_at(traffic, middle) >= 0 ? &allowed : &limit) = middle;
    }
    return allowed;
}

struct clock_pair clock_pair_fit(const struct hull *there, const struct hull *back, double begin_ns,
                                 double end_ns, bool nearly_right)
{
    struct traffic traffic = {there, back, begin_ns};
    double best = widest_rate(&traffic);
    /* A short burst of traffic says little of the rate, and the machines' own is then better. */
    double rate =
        width_at(&traffic, 0) >= width_at(&traffic, best) * 0.75 && width_at(&traffic, 0) > 0
            ? 0
            : best;
    struct band band = band_at(&traffic, rate);
    double extremes[] = {rate, last_allowed_rate(&traffic, best, -MAX_RATE),
                         last_allowed_rate(&traffic, best, MAX_RATE)};

    double half_ns = (band.high_ns - band.low_ns) / 2;
    double margin_ns = nearly_right ? MIN(half_ns, MARGIN_NS) : half_ns;
    double ahead_ns = CLAMP(0, band.low_ns + margin_ns, band.high_ns - margin_ns);

    struct clock_pair pair = {
        there->from, there->to, {begin_ns, end_ns}, .is_steady = half_ns >= 0};
    for (int end = 0; end < 2; end++) {
        double since_ns = pair.times_ns[end] - begin_ns;
        pair.ahead_ns[end] = ahead_ns + rate * since_ns;
        pair.least_ns[end] = pair.most_ns[end] = pair.ahead_ns[end];
        for (size_t index = 0; index < G_N_ELEMENTS(extremes); index++) {
            struct band extreme = band_at(&traffic, extremes[index]);
            double drift_ns = extremes[index] * since_ns;
            pair.least_ns[end] =
                MIN(pair.least_ns[end], MIN(extreme.low_ns, extreme.high_ns) + drift_ns);
            pair.most_ns[end] =
                MAX(pair.most_ns[end], MAX(extreme.low_ns, extreme.high_ns) + drift_ns);
        }
    }
    return pair;
}
