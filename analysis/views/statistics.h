/* What a table's cell says of the pieces, or the messages, that fall into it. */
#pragma once

#include "analysis/views/message_points.h"

#include <math.h>

/* Enough for any statistic. */
struct sums {
    uint64_t key; /* the plane in its upper half, and the column in its lower */
    int64_t count;
    int64_t nonzero_count;
    int64_t time_ns;
    int64_t nonzero_ns;
    int64_t nonzero_control_ns;
    double sum;
    double integral;
    double absolute_integral;
    double squared_times;
    double least;
    double greatest;
};

static inline struct sums sums_new(uint64_t key)
{
    return (struct sums){key, .least = INFINITY, .greatest = -INFINITY};
}

HOT_INLINE void sums_add(struct sums *sums, double control, double value, int64_t length_ns)
{
    double length = (double)length_ns;
    sums->count++;
    sums->nonzero_count += value != 0;
    sums->time_ns += length_ns;
    sums->nonzero_ns += value != 0 ? length_ns : 0;
    sums->nonzero_control_ns += control != 0 ? length_ns : 0;
    sums->sum += value;
    sums->integral += value * length;
    sums->absolute_integral += fabs(value) * length;
    sums->squared_times += length * length;
    sums->least = MIN(sums->least, value);
    sums->greatest = MAX(sums->greatest, value);
}

void sums_join(struct sums *sums, const struct sums *more);

struct cell_facts {
    const struct sums *cell;
    const struct sums *row; /* of its plane */
    double control_unit_ns;
    double data_unit_ns;
    double range_ns;
};

struct statistic {
    const char *name;
    double (*give)(const struct cell_facts *facts);
    bool is_amount;  /* so that an empty cell is 0, and not unknown */
    unsigned points; /* if it is of messages, whose partners are then the columns */
};

/* Any letter case. NULL if there is none. */
const struct statistic *statistic_find(const char *name);
