#include "analysis/picture/step.h"

#include "analysis/picture/stretch.h"

int64_t step_query(const struct timeline *timeline, uint32_t first_row, uint32_t row_count,
                   int64_t time_ns, bool backward)
{
    int64_t duration_ns = timeline->header.duration_ns;
    int64_t nearest_ns = backward ? 0 : duration_ns;
    int64_t inside_ns = CLAMP(time_ns - backward, 0, duration_ns - 1);
    CLEANUP(call_block_release) struct call_block block = {0};
    for (uint32_t index = first_row; index - first_row < row_count && index < timeline->row_count;
         index++) {
        struct timeline_row row = timeline_row(timeline, index);
        struct stretch stretch = stretch_at(timeline, &row, inside_ns, &block, 0);
        nearest_ns = backward ? MAX(nearest_ns, stretch.begin_ns) : MIN(nearest_ns, stretch.end_ns);
    }
    return nearest_ns;
}
