#include "merger/clock_bends.h"

#include <math.h>

enum {
    MAX_STRETCHES = 256,
    MAX_HULLS = 1 << 20,
    LEAST_STRETCH_SHIFT = 20,
};

struct clock_stretches clock_bends_plan(const struct clock_bounds *bounds, int64_t duration_ns)
{
    int64_t most = (int64_t)CLAMP(MAX_HULLS / (bounds->hull_by_clocks.count + 1), 2, MAX_STRETCHES);
    uint32_t shift = LEAST_STRETCH_SHIFT;
    while (duration_ns >> shift >= most)
        shift++;
    return (struct clock_stretches){(uint32_t)(duration_ns >> shift) + 1, shift};
}

struct clock_verdict clock_bends_fit(const struct clocks *clocks, const struct clock_bounds *bounds,
                                     int64_t *bends_ns)
{
    struct clock_stretches stretches = clocks->stretches;
    size_t clock_count = clocks->all->len, count = clock_count * stretches.count;
    g_autofree struct clock_span *spans = g_new(struct clock_span, count);
    g_autofree struct clock_line *lines = g_new0(struct clock_line, count);
    for (size_t index = 0; index < count; index++) {
        int64_t stretch = (int64_t)(index / clock_count);
        spans[index] =
            (struct clock_span){stretch << stretches.shift, (stretch + 1) << stretches.shift};
    }
    struct clock_verdict verdict = clock_lines_fit(bounds, count, spans, true, lines);

    double widest_joint_ns = 0;
    int64_t least_first_ns = 0;
    for (size_t clock = 0; clock < clock_count; clock++) {
        int64_t *own_ns = bends_ns + clock * (stretches.count + 1);
        for (size_t end = 0; end <= stretches.count; end++) {
            double low_ns = INFINITY, high_ns = -INFINITY;
            for (size_t side = MAX(end, 1) - 1; side < MIN(end + 1, stretches.count); side++) {
                const struct clock_line *line = &lines[side * clock_count + clock];
                double bend_ns = line->offset_ns + line->rate * (double)(end << stretches.shift);
                low_ns = line->is_linked ? MIN(low_ns, bend_ns) : low_ns;
                high_ns = line->is_linked ? MAX(high_ns, bend_ns) : high_ns;
            }
            own_ns[end] = low_ns <= high_ns ? llround((low_ns + high_ns) / 2)
                          : end             ? own_ns[end - 1]
                                            : 0;
            /* However wrong the fit, time must not stand still. */
            if (end)
                own_ns[end] =
                    MAX(own_ns[end], own_ns[end - 1] - (INT64_C(1) << stretches.shift) / 2);
            widest_joint_ns = MAX(widest_joint_ns, high_ns - low_ns);
        }
        least_first_ns = MIN(least_first_ns, own_ns[0]);
    }
    for (size_t index = 0; index < count + clock_count; index++)
        bends_ns[index] -= least_first_ns;
    verdict.error_ns += llround(widest_joint_ns);
    return verdict;
}
