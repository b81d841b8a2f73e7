#include "analysis/views/statistics.h"

void sums_join(struct sums *sums, const struct sums *more)
{
    sums->count += more->count;
    sums->nonzero_count += more->nonzero_count;
    sums->time_ns += more->time_ns;
    sums->nonzero_ns += more->nonzero_ns;
    sums->nonzero_control_ns += more->nonzero_control_ns;
    sums->sum += more->sum;
    sums->integral += more->integral;
    sums->absolute_integral += more->absolute_integral;
    sums->squared_times += more->squared_times;
    sums->least = MIN(sums->least, more->least);
    sums->greatest = MAX(sums->greatest, more->greatest);
}

/* Defines a statistic as a quotient. A mean of nothing is not a number. */
#define STATISTIC(name, dividend, divisor)                                                         \
    static double name(const struct cell_facts *facts)                                             \
    {                                                                                              \
        const struct sums *cell = facts->cell;                                                     \
        return (double)(dividend) / (double)(divisor);                                             \
    }

static double spread_ns(const struct sums *cell)
{
    double mean = (double)cell->time_ns / (double)cell->count;
    return sqrt(fmax(cell->squared_times / (double)cell->count - mean * mean, 0));
}

/* clang-format off */
STATISTIC(total_time, cell->time_ns, facts->control_unit_ns)
STATISTIC(time_share, 100.0 * (double)cell->time_ns, facts->row->time_ns)
STATISTIC(nonzero_time_share, 100.0 * (double)cell->nonzero_control_ns,
          MAX(facts->row->nonzero_control_ns, 1))
STATISTIC(range_share, 100.0 * (double)cell->time_ns, facts->range_ns)
STATISTIC(count, cell->count, 1)
STATISTIC(count_share, 100.0 * (double)cell->count, facts->row->count)
STATISTIC(nonzero_count, cell->nonzero_count, 1)
STATISTIC(integral, cell->absolute_integral, facts->data_unit_ns)
STATISTIC(sum, cell->sum, 1)
STATISTIC(mean_over_time, cell->integral, cell->time_ns)
STATISTIC(nonzero_mean_over_time, cell->integral, cell->nonzero_ns)
STATISTIC(mean, cell->sum, cell->count)
STATISTIC(nonzero_mean, cell->sum, cell->nonzero_count)
STATISTIC(greatest, cell->greatest, 1)
STATISTIC(least, cell->least, 1)
STATISTIC(mean_time, (double)cell->time_ns / facts->control_unit_ns, cell->count)
STATISTIC(time_spread, spread_ns(cell), facts->control_unit_ns)
/* clang-format on */

static const struct statistic statistics[] = {
    {"Time", total_time, true},
    {"% Time", time_share, true},
    {"% Time Not Zero", nonzero_time_share, true},
    {"% Window Time", range_share, true},
    {"# Bursts", count, true},
    {"% # Bursts", count_share, true},
    {"# Bursts != 0", nonzero_count, true},
    {"Integral", integral, true},
    {"Sum bursts", sum, true},
    {"Average value", mean_over_time},
    {"Average value != 0", nonzero_mean_over_time},
    {"Average per Burst", mean},
    {"Average per Burst != 0", nonzero_mean},
    {"Maximum", greatest},
    {"Minimum", least},
    {"Average Burst Time", mean_time},
    {"Stdev Burst Time", time_spread},

    {"#Sends", count, true, POINTS_SENT},
    {"Bytes sent", sum, true, POINTS_SENT},
    {"Average bytes sent", mean, false, POINTS_SENT},
    {"Minimum bytes sent", least, false, POINTS_SENT},
    {"Maximum bytes sent", greatest, false, POINTS_SENT},
    {"#Receives", count, true, POINTS_RECEIVED},
    {"Bytes received", sum, true, POINTS_RECEIVED},
    {"Average bytes received", mean, false, POINTS_RECEIVED},
    {"Minimum bytes received", least, false, POINTS_RECEIVED},
    {"Maximum bytes received", greatest, false, POINTS_RECEIVED},
};

const struct statistic *statistic_find(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(statistics); index++) {
        if (g_ascii_strcasecmp(statistics[index].name, name) == 0)
            return &statistics[index];
    }
    return NULL;
}
