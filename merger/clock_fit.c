#include "merger/clock_fit.h"

#include "merger/clock_pair.h"

#include <math.h>

enum {
    FIT_ROUNDS = 4, /* offset and drift interact, by 1e-4 of what is left after each */
    MAX_SOLVER_STEPS = 4096,
    MAX_RELAXATIONS = 4096,
    MAX_NUDGE_ROUNDS = 200,
    ROUNDING_NS = 4,
};

struct fit {
    size_t clock_count;
    bool nearly_right;
    VECTOR(struct clock_pair) pairs;
    VECTOR(const struct hull *) hulls;
    uint32_t *groups; /* the first clock of each one's group */
    struct clock_line *lines;
};

static double corrected(const struct fit *fit, uint32_t clock, double time_ns)
{
    return time_ns + fit->lines[clock].offset_ns + fit->lines[clock].rate * time_ns;
}

static uint32_t group_of(struct fit *fit, uint32_t clock)
{
    while (fit->groups[clock] != clock)
        clock = fit->groups[clock] = fit->groups[fit->groups[clock]];
    return clock;
}

static int compare_hulls(const void *left, const void *right)
{
    const struct hull *one = *(const struct hull *const *)left;
    const struct hull *other = *(const struct hull *const *)right;
    return one->from != other->from ? (int)one->from - (int)other->from
                                    : (int)one->to - (int)other->to;
}

/* In a fixed order, so that the sums do not depend on who found what. */
static void find_pairs(struct fit *fit, const struct clock_bounds *bounds,
                       const struct clock_span *spans)
{
    for (const struct int_map_entry *entry = NULL;
         (entry = int_map_next(&bounds->hull_by_clocks, entry));) {
        if (((const struct hull *)entry->first)->points.count)
            *VECTOR_ADD(fit->hulls) = (const struct hull *)entry->first;
    }
    if (fit->hulls.count)
        qsort(fit->hulls.items, fit->hulls.count, sizeof *fit->hulls.items, compare_hulls);
    for (uint32_t clock = 0; clock < fit->clock_count; clock++)
        fit->groups[clock] = clock;
    for (size_t index = 0; index < fit->hulls.count; index++) {
        const struct hull *there = fit->hulls.items[index];
        const struct hull *back = clock_bounds_find(bounds, there->to, there->from);
        if (!back || there->from > there->to)
            continue;
        struct clock_span span = spans[there->from];
        *VECTOR_ADD(fit->pairs) =
            clock_pair_fit(there, back, (double)span.begin_ns,
                           (double)MAX(span.end_ns, span.begin_ns + 1000), fit->nearly_right);
        fit->lines[there->from].is_linked = fit->lines[there->to].is_linked = true;
        uint32_t one = group_of(fit, there->from), other = group_of(fit, there->to);
        fit->groups[MAX(one, other)] = MIN(one, other);
    }
    for (uint32_t clock = 0; clock < fit->clock_count; clock++)
        fit->groups[clock] = group_of(fit, clock);
}

/* How far the second clock is still ahead at one end of the pair, had it been `ahead_ns` before. */
static double still_ahead_ns(const struct fit *fit, const struct clock_pair *pair, int end,
                             double ahead_ns)
{
    return corrected(fit, pair->second, pair->times_ns[end] + ahead_ns) -
           corrected(fit, pair->first, pair->times_ns[end]);
}

static double weight_of(const struct clock_pair *pair, int end)
{
    return 1 / (pair->doubt_ns[end] * pair->doubt_ns[end]);
}

/* Adds each pair's pull. A group's first clock stays where it is. */
static void add_pull(const struct fit *fit, double *forces, const struct clock_pair *pair,
                     double pull)
{
    forces[pair->second] += pull;
    forces[pair->first] -= fit->groups[pair->first] == pair->first ? 0 : pull;
}

/* Conjugate gradients on the pairs' weighted Laplacian, scaled by its diagonal. */
static void solve(const struct fit *fit, int end, double *rest, double *moves)
{
    size_t count = fit->clock_count;
    g_autofree double *diagonal = g_new0(double, 3 * count);
    double *direction = diagonal + count, *effect = direction + count;
    for (size_t index = 0; index < fit->pairs.count; index++) {
        const struct clock_pair *pair = &fit->pairs.items[index];
        diagonal[pair->first] += weight_of(pair, end);
        diagonal[pair->second] += weight_of(pair, end);
    }
    double first_size = 0, last_size = 0;
    for (int step = 0; step < MAX_SOLVER_STEPS; step++) {
        double size = 0, curvature = 0;
        for (size_t clock = 0; clock < count; clock++)
            size += rest[clock] ? rest[clock] * rest[clock] / diagonal[clock] : 0;
        first_size = step ? first_size : size;
        if (size <= first_size * 1e-22)
            return;
        for (size_t clock = 0; clock < count; clock++) {
            direction[clock] = (rest[clock] ? rest[clock] / diagonal[clock] : 0) +
                               (step ? size / last_size * direction[clock] : 0);
            effect[clock] = 0;
        }
        for (size_t index = 0; index < fit->pairs.count; index++) {
            const struct clock_pair *pair = &fit->pairs.items[index];
            double stretch = direction[pair->second] - direction[pair->first];
            add_pull(fit, effect, pair, weight_of(pair, end) * stretch);
            curvature += weight_of(pair, end) * stretch * stretch;
        }
        for (size_t clock = 0; clock < count; clock++) {
            moves[clock] += size / curvature * direction[clock];
            rest[clock] -= size / curvature * effect[clock];
        }
        last_size = size;
    }
}

/* Moves every clock at two times of its group's first, between which it then runs straight. */
static void fit_once(struct fit *fit, const struct clock_span *spans)
{
    size_t count = fit->clock_count;
    g_autofree double *moves = g_new0(double, 4 * count);
    for (int end = 0; end < 2; end++) {
        double *forces = moves + (2 + end) * count;
        for (size_t index = 0; index < fit->pairs.count; index++) {
            const struct clock_pair *pair = &fit->pairs.items[index];
            const struct clock_span *span = &spans[fit->groups[pair->first]];
            double early_ns = still_ahead_ns(fit, pair, 0, pair->ahead_ns[0]);
            double late_ns = still_ahead_ns(fit, pair, 1, pair->ahead_ns[1]);
            double begin_ns = corrected(fit, pair->first, pair->times_ns[0]);
            double share = ((double)(end ? span->end_ns + 1 : span->begin_ns) - begin_ns) /
                           (corrected(fit, pair->first, pair->times_ns[1]) - begin_ns);
            add_pull(fit, forces, pair,
                     -weight_of(pair, end) * (early_ns + share * (late_ns - early_ns)));
        }
        solve(fit, end, forces, moves + end * count);
    }
    for (size_t clock = 0; clock < count; clock++) {
        const struct clock_span *span = &spans[fit->groups[clock]];
        struct clock_line *line = &fit->lines[clock];
        double rate =
            (moves[count + clock] - moves[clock]) / (double)(span->end_ns + 1 - span->begin_ns);
        line->offset_ns += moves[clock] + rate * (line->offset_ns - (double)span->begin_ns);
        line->rate += rate * (1 + line->rate);
    }
}

/* The offsets alone first, outwards from each group's first clock, so that the two ends of every
 * pair lie near its group's. */
static void place_roughly(struct fit *fit)
{
    g_autofree bool *is_placed = g_new(bool, fit->clock_count);
    for (uint32_t clock = 0; clock < fit->clock_count; clock++)
        is_placed[clock] = fit->groups[clock] == clock;
    for (bool has_placed = true; has_placed;) {
        has_placed = false;
        for (size_t index = 0; index < fit->pairs.count; index++) {
            const struct clock_pair *pair = &fit->pairs.items[index];
            if (is_placed[pair->first] == is_placed[pair->second])
                continue;
            double ahead_ns = still_ahead_ns(fit, pair, 0, pair->ahead_ns[0]);
            if (is_placed[pair->first])
                fit->lines[pair->second].offset_ns -= ahead_ns;
            else
                fit->lines[pair->first].offset_ns += ahead_ns;
            has_placed = is_placed[pair->first] = is_placed[pair->second] = true;
        }
    }
}

static struct flight least_flight(const struct fit *fit, const struct hull *hull)
{
    struct flight least = {0, INT64_MAX};
    for (size_t index = 0; index < hull->points.count; index++) {
        const struct flight *point = &hull->points.items[index];
        double length_ns = corrected(fit, hull->to, (double)(point->sent_ns + point->length_ns)) -
                           corrected(fit, hull->from, (double)point->sent_ns);
        if (length_ns < (double)least.length_ns)
            least = (struct flight){point->sent_ns, (int64_t)floor(length_ns)};
    }
    return least;
}

/* The least change at the two ends of its span that adds `by_ns` at this share of it. */
static void nudge(struct clock_line *line, struct clock_span span, double share, double by_ns)
{
    by_ns /= share * share + (1 - share) * (1 - share);
    double rate = by_ns * (2 * share - 1) / (double)(span.end_ns + 1 - span.begin_ns);
    line->offset_ns += by_ns * (1 - share) - rate * (double)span.begin_ns;
    line->rate += rate;
}

/* The best compromise between the pairs may pass some pair's limit. */
static void keep_within_limits(struct fit *fit, const struct clock_span *spans)
{
    bool has_moved = true;
    for (int round = 0; has_moved && round < MAX_NUDGE_ROUNDS; round++) {
        has_moved = false;
        for (size_t index = 0; index < fit->hulls.count; index++) {
            const struct hull *hull = fit->hulls.items[index];
            struct flight least = least_flight(fit, hull);
            if (least.length_ns >= ROUNDING_NS || fit->groups[hull->from] != fit->groups[hull->to])
                continue;
            struct clock_span span = spans[hull->from];
            double share =
                (double)(least.sent_ns - span.begin_ns) / (double)(span.end_ns + 1 - span.begin_ns);
            /* Going a little too far gets there sooner. */
            double by_ns = 0.75 * (double)(2 * ROUNDING_NS - least.length_ns);
            nudge(&fit->lines[hull->from], span, share, -by_ns);
            /* The same stretch of time, as the other clock reads it. */
            int64_t ahead_ns =
                llround(fit->lines[hull->from].offset_ns - fit->lines[hull->to].offset_ns);
            nudge(&fit->lines[hull->to],
                  (struct clock_span){span.begin_ns + ahead_ns, span.end_ns + ahead_ns}, share,
                  by_ns);
            has_moved = true;
        }
    }
}

/* A circle of one-way traffic between drifting clocks may have no solution. What is left then moves
 * single calls. */
static void follow_one_way_traffic(struct fit *fit)
{
    g_autofree double *delays_ns = g_new0(double, fit->clock_count);
    g_autofree double *flights_ns = g_new(double, fit->hulls.count);
    for (size_t index = 0; index < fit->hulls.count; index++)
        flights_ns[index] = (double)least_flight(fit, fit->hulls.items[index]).length_ns;
    bool has_moved = true;
    for (size_t round = 0; has_moved && round < MIN(fit->clock_count, MAX_RELAXATIONS); round++) {
        has_moved = false;
        for (size_t index = 0; index < fit->hulls.count; index++) {
            uint32_t from = fit->groups[fit->hulls.items[index]->from];
            uint32_t to = fit->groups[fit->hulls.items[index]->to];
            double needed_ns = delays_ns[from] - flights_ns[index] + ROUNDING_NS;
            if (from != to && needed_ns > delays_ns[to] + 1) {
                delays_ns[to] = needed_ns;
                has_moved = true;
            }
        }
    }
    for (size_t clock = 0; clock < fit->clock_count; clock++)
        fit->lines[clock].offset_ns += delays_ns[fit->groups[clock]];
}

static double pair_error_ns(const struct fit *fit, const struct clock_pair *pair)
{
    double error_ns = 0;
    for (int end = 0; end < 2; end++) {
        error_ns = fmax(error_ns, fabs(still_ahead_ns(fit, pair, end, pair->least_ns[end])));
        error_ns = fmax(error_ns, fabs(still_ahead_ns(fit, pair, end, pair->most_ns[end])));
    }
    return error_ns;
}

/* Errors add up along the best way from each clock to its group's first, and on to any other. */
static int64_t error_between_any_ns(const struct fit *fit)
{
    g_autofree double *errors_ns = g_new(double, fit->clock_count);
    for (uint32_t clock = 0; clock < fit->clock_count; clock++)
        errors_ns[clock] = fit->groups[clock] == clock ? 0 : INFINITY;
    for (bool has_improved = true; has_improved;) {
        has_improved = false;
        for (size_t index = 0; index < fit->pairs.count; index++) {
            const struct clock_pair *pair = &fit->pairs.items[index];
            double *one = &errors_ns[pair->first], *other = &errors_ns[pair->second];
            double through_ns = MIN(*one, *other) + pair_error_ns(fit, pair);
            double *worse = *one > *other ? one : other;
            has_improved |= through_ns < *worse;
            *worse = MIN(*worse, through_ns);
        }
    }
    double worst_ns = 0, next_ns = 0;
    for (size_t clock = 0; clock < fit->clock_count; clock++) {
        next_ns = MAX(next_ns, MIN(worst_ns, errors_ns[clock]));
        worst_ns = MAX(worst_ns, errors_ns[clock]);
    }
    return (int64_t)ceil(MIN(worst_ns + next_ns, 0x1p62));
}

static uint64_t count_unlinked(const struct fit *fit)
{
    g_autofree uint32_t *sizes = g_new0(uint32_t, fit->clock_count);
    uint32_t largest = 0;
    for (size_t clock = 0; clock < fit->clock_count; clock++) {
        sizes[fit->groups[clock]]++;
        largest = MAX(largest, sizes[fit->groups[clock]]);
    }
    return fit->clock_count - largest;
}

struct clock_verdict clock_lines_fit(const struct clock_bounds *bounds, size_t count,
                                     const struct clock_span *spans, bool nearly_right,
                                     struct clock_line *lines)
{
    g_autofree uint32_t *groups = g_new(uint32_t, count);
    struct fit fit = {count, nearly_right, .groups = groups, .lines = lines};
    find_pairs(&fit, bounds, spans);
    place_roughly(&fit);
    for (int round = 0; round < FIT_ROUNDS; round++)
        fit_once(&fit, spans);
    bool is_steady = true;
    for (size_t index = 0; index < fit.pairs.count; index++)
        is_steady &= fit.pairs.items[index].is_steady;
    if (is_steady)
        keep_within_limits(&fit, spans);
    if (!nearly_right)
        follow_one_way_traffic(&fit);
    struct clock_verdict verdict = {count_unlinked(&fit), error_between_any_ns(&fit), is_steady};
    g_free(fit.pairs.items);
    g_free(fit.hulls.items);
    return verdict;
}
