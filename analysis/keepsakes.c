#include "analysis/keepsakes.h"

#include "analysis/loops/hot_loops.h"
#include "analysis/source/fingerprints.h"

void keepsakes_save(const struct timeline *timeline, const struct merge_observer *observer)
{
    hot_loops_save(timeline, observer);
    fingerprints_save(timeline);
}
