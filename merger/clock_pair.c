#include "merger/clock_pair.h"

#include <math.h>

/* Twice what NTP lets a clock be off by. */
#define MAX_RATE 2e-3
#define LIKELY_RATE 4e-4

/* About a fast network's latency. */
#define MARGIN_NS 2000.0

enum {
    SEARCH_STEPS = 100,
    LEAST_LATENCY_NS = 150,
    LEAST_SAG_NS = 10,
    CLEAR_SAG_RATIO = 16,
    CLEAR_WAIT_RATIO = 4,
};

enum way {
    THERE,
    BACK,
};

struct traffic {
    const struct hull *hulls[2];
    double origin_ns;
    double length_ns;
};

/* At this time of the first clock, the second is ahead by at most this much or, for a message
 * back, at least. */
struct limit {
    double since_ns;
    double ahead_ns;
};

static struct limit limit_of(const struct traffic *traffic, enum way way, size_t index)
{
    struct flight point = traffic->hulls[way]->points.items[index];
    return (struct limit){(double)(point.sent_ns + (way ? point.length_ns : 0)) -
                              traffic->origin_ns,
                          (double)(way ? -point.length_ns : point.length_ns)};
}

/* Of the lines of one slope, those between these two offsets leave no message going backwards. */
struct band {
    double low_ns;
    double high_ns;
};

static struct band band_at(const struct traffic *traffic, double rate)
{
    struct band band = {-INFINITY, INFINITY};
    for (enum way way = THERE; way <= BACK; way++) {
        for (size_t index = 0; index < traffic->hulls[way]->points.count; index++) {
            struct limit limit = limit_of(traffic, way, index);
            double offset_ns = limit.ahead_ns - rate * limit.since_ns;
            band.high_ns = way == THERE ? MIN(band.high_ns, offset_ns) : band.high_ns;
            band.low_ns = way == BACK ? MAX(band.low_ns, offset_ns) : band.low_ns;
        }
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

struct edge {
    struct limit start;
    double rate;
};

static struct edge edge_at(const struct traffic *traffic, enum way way, double since_ns)
{
    size_t index = 1;
    while (index + 1 < traffic->hulls[way]->points.count &&
           limit_of(traffic, way, index).since_ns < since_ns)
        index++;
    struct limit start = limit_of(traffic, way, index - 1), end = limit_of(traffic, way, index);
    return (struct edge){start,
                         (end.ahead_ns - start.ahead_ns) / MAX(end.since_ns - start.since_ns, 1)};
}

static double height_at(struct edge edge, double since_ns)
{
    return edge.start.ahead_ns + edge.rate * (since_ns - edge.start.since_ns);
}

/* Messages that are waited for take about the latency, so their hull is flat. Those that lie
 * around take what the program's timing gives, so theirs sags. */
static double sag_ns(const struct traffic *traffic, enum way way, double *rate)
{
    size_t count = traffic->hulls[way]->points.count;
    if (count < 3)
        return INFINITY;
    double first_ns = limit_of(traffic, way, 0).since_ns;
    double range_ns = MAX(limit_of(traffic, way, count - 1).since_ns - first_ns, 1);
    struct edge middle = edge_at(traffic, way, first_ns + range_ns / 2);
    double sum_ns = LEAST_SAG_NS;
    for (int end = 0; end < 2; end++) {
        double since_ns = first_ns + range_ns * (end ? 0.95 : 0.05);
        sum_ns += fabs(height_at(edge_at(traffic, way, since_ns), since_ns) -
                       height_at(middle, since_ns));
    }
    *rate = middle.rate;
    return sum_ns * MAX(traffic->length_ns / range_ns, 1);
}

struct guess {
    double rate;
    double ahead_ns;
    double doubt_ns;
};

static bool allows_own_clocks(const struct traffic *traffic)
{
    struct band own = band_at(traffic, 0);
    return own.low_ns <= 0 && own.high_ns >= 0;
}

/* Wall clocks that the traffic allows move only as far as it demands. */
static struct guess guess_midway(const struct traffic *traffic, double best, bool nearly_right)
{
    /* A short burst of traffic says little of the rate, and the machines' own is then better. */
    struct band own = band_at(traffic, 0);
    bool allows_own = allows_own_clocks(traffic);
    double width_ns = own.high_ns - own.low_ns;
    double rate = width_ns > 0 && (width_ns >= width_at(traffic, best) * 0.75 ||
                                   (allows_own && width_ns > 2 * MARGIN_NS))
                      ? 0
                      : best;
    struct band band = band_at(traffic, rate);
    double half_ns = (band.high_ns - band.low_ns) / 2;
    double margin_ns = nearly_right || allows_own ? MIN(half_ns, MARGIN_NS) : half_ns;
    return (struct guess){rate, CLAMP(0, band.low_ns + margin_ns, band.high_ns - margin_ns),
                          INFINITY};
}

/* Where one side always waits for the other, the truth lies a latency from one edge of the band. */
static void guess_near_an_edge(const struct traffic *traffic, double best, struct guess *guess)
{
    double rates[2] = {0}, sags_ns[2];
    for (enum way way = THERE; way <= BACK; way++)
        sags_ns[way] = sag_ns(traffic, way, &rates[way]);
    enum way tight = traffic->hulls[BACK]->waited_us > traffic->hulls[THERE]->waited_us;
    bool is_clear =
        traffic->hulls[tight]->waited_us > CLEAR_WAIT_RATIO * traffic->hulls[!tight]->waited_us;
    tight = is_clear ? tight : sags_ns[BACK] < sags_ns[THERE];
    if (isinf(sags_ns[tight]) || fabs(rates[tight]) > LIKELY_RATE ||
        !(is_clear || CLEAR_SAG_RATIO * sags_ns[tight] < sags_ns[!tight]))
        return;
    double rate = last_allowed_rate(traffic, best, rates[tight]);
    struct band band = band_at(traffic, rate);
    double margin_ns = LEAST_LATENCY_NS + MIN(2 * sags_ns[tight], MARGIN_NS);
    if (band.high_ns - band.low_ns > 2 * (margin_ns + MARGIN_NS))
        *guess = (struct guess){rate,
                                tight == THERE ? band.high_ns - margin_ns : band.low_ns + margin_ns,
                                2 * (sags_ns[tight] + MARGIN_NS)};
}

struct clock_pair clock_pair_fit(const struct hull *there, const struct hull *back, double begin_ns,
                                 double end_ns, bool nearly_right)
{
    struct traffic traffic = {{there, back}, begin_ns, end_ns - begin_ns};
    double best = widest_rate(&traffic);
    /* Where messages are quick at only one time, the band widens without end as it turns. */
    double likely = fabs(best) > 0.99 * MAX_RATE && width_at(&traffic, best) > 0
                        ? last_allowed_rate(&traffic, best, 0)
                        : best;
    struct guess guess = guess_midway(&traffic, likely, nearly_right);
    if (!allows_own_clocks(&traffic))
        guess_near_an_edge(&traffic, best, &guess);
    double extremes[] = {guess.rate, last_allowed_rate(&traffic, best, -MAX_RATE),
                         last_allowed_rate(&traffic, best, MAX_RATE)};

    struct clock_pair pair = {
        there->from, there->to, {begin_ns, end_ns}, .is_steady = width_at(&traffic, best) >= 0};
    for (int end = 0; end < 2; end++) {
        double since_ns = pair.times_ns[end] - begin_ns;
        pair.ahead_ns[end] = guess.ahead_ns + guess.rate * since_ns;
        pair.least_ns[end] = pair.most_ns[end] = pair.ahead_ns[end];
        for (size_t index = 0; index < G_N_ELEMENTS(extremes); index++) {
            struct band extreme = band_at(&traffic, extremes[index]);
            double drift_ns = extremes[index] * since_ns;
            pair.least_ns[end] =
                MIN(pair.least_ns[end], MIN(extreme.low_ns, extreme.high_ns) + drift_ns);
            pair.most_ns[end] =
                MAX(pair.most_ns[end], MAX(extreme.low_ns, extreme.high_ns) + drift_ns);
        }
        pair.doubt_ns[end] =
            CLAMP(pair.most_ns[end] - pair.least_ns[end], LEAST_SAG_NS, guess.doubt_ns);
    }
    return pair;
}
