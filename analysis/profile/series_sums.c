#include "analysis/profile/series_sums.h"

struct series_range series_of_row(const struct timeline *timeline,
                                  const struct selection *selection, const struct timeline_row *row,
                                  enum series_type type, uint32_t index)
{
    return (struct series_range){timeline, series_find(timeline, row, type, index),
                                 selection->from_ns, selection->to_ns};
}

int64_t series_total(struct series_range range)
{
    CLEANUP(int_map_release) struct int_map sums = {0};
    series_sum(range, &sums);
    int64_t total = 0;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&sums, sum));)
        total += sum->second;
    return total;
}

static int compare_sums(const void *left, const void *right)
{
    int64_t one = ((const struct total *)left)->sum, other = ((const struct total *)right)->sum;
    return one != other ? (one < other) - (one > other) : total_compare_keys(left, right);
}

void sums_take_sorted(struct int_map *sums, TotalVector *sorted)
{
    sorted->count = 0;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(sums, sum));)
        *VECTOR_ADD(*sorted) = (struct total){(int64_t)int_map_key(sum), sum->first, sum->second};
    if (sorted->count)
        qsort(sorted->items, sorted->count, sizeof *sorted->items, compare_sums);
    int_map_clear(sums);
}

void spans_sum(const struct timeline *timeline, const struct selection *selection,
               const struct timeline_row *row, enum series_type type, struct int_map *sums)
{
    CLEANUP(int_map_release) struct int_map pieces = {0};
    series_sum(series_of_row(timeline, selection, row, type, 0), sums);
    series_sum(series_of_row(timeline, selection, row, type, SPAN_PIECES), &pieces);
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&pieces, sum));)
        int_map_get(sums, int_map_key(sum))->second += sum->second;
}
