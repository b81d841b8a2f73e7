#include "analysis/compare/verdict.h"

#include <math.h>

/* Of the scale. A lower threshold lowers it too. */
#define NOISE_SHARE 0.01

/* The first that fits counts. */
static const struct {
    const char *pattern;
    enum worse_way way;
} names[] = {
    {"*_s", WORSE_UP},           {"*bytes", WORSE_UP},     {"*imbalance", WORSE_UP},
    {"*efficiency", WORSE_DOWN}, {"*balance", WORSE_DOWN}, {"*scalability", WORSE_DOWN},
    {"speedup", WORSE_DOWN},     {"ipc", WORSE_DOWN},
};

enum worse_way worse_way_of(enum column_use use, const char *name, enum value_type type)
{
    if (use != COLUMN_USUAL)
        return use == COLUMN_COST ? WORSE_UP : use == COLUMN_MERIT ? WORSE_DOWN : WORSE_NO_WAY;
    if (type == VALUE_TIME || type == VALUE_BYTES)
        return WORSE_UP;
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        if (g_pattern_match_simple(names[index].pattern, name))
            return names[index].way;
    }
    return WORSE_NO_WAY;
}

enum verdict verdict_of(enum worse_way way, double before, double after, double threshold,
                        double scale)
{
    double least = fmax(threshold * fabs(before), fmin(threshold, NOISE_SHARE) * scale);
    /* A change of just the threshold passes, however it was rounded. */
    if (way == WORSE_NO_WAY || !(fabs(after - before) > least * (1 + 1e-12)))
        return VERDICT_NONE;
    return way == WORSE_EITHER_WAY || (after > before) == (way == WORSE_UP) ? VERDICT_WORSE
                                                                            : VERDICT_BETTER;
}
