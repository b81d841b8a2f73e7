#include "analysis/profile/series_sums.h"

#include "analysis/profile/sites.h"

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

/* A compiler may copy a parallel region, as when it unrolls a loop around it. The first frame that
 * `frame_by_line` meets stands for all of its line. */
static uint32_t team_first_copy(const struct timeline *timeline, struct int_map *frame_by_line,
                                uint32_t frame)
{
    struct timeline_place place = frame_own_place(timeline, frame);
    struct int_map_entry *first =
        int_map_get(frame_by_line, place_line_key(place, place.line ? 0 : frame));
    if (!first->second++)
        first->first = frame;
    return (uint32_t)first->first;
}

void teams_sum(const struct timeline *timeline, const struct selection *selection,
               const struct timeline_row *row, enum series_type type, struct int_map *frame_by_line,
               struct int_map *sums)
{
    CLEANUP(int_map_release) struct int_map by_frame = {0};
    spans_sum(timeline, selection, row, type, &by_frame);
    for (const struct int_map_entry *copy = NULL; (copy = int_map_next(&by_frame, copy));) {
        struct int_map_entry *sum = int_map_get(
            sums, team_first_copy(timeline, frame_by_line, (uint32_t)int_map_key(copy)));
        sum->first += copy->first;
        sum->second += copy->second;
    }
}
