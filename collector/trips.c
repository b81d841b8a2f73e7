#include "collector/trips.h"

#include "collector/settings.h"
#include "collector/trip_patches.h"
#include "collector/trip_tallies.h"
#include "collector/warn.h"
#include "formats/trip_plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void trips_start(const struct recording_header *header)
{
    if (!settings.trip_plan)
        return;
    const char *problem = NULL;
    struct trip_plan *plan = trip_plan_read(settings.trip_plan, &problem);
    struct trip_counts *counts = plan ? trip_tallies_open(plan, header) : NULL;
    if (counts)
        trip_patches_apply(plan, counts->outcomes);
    else if (plan && settings.may_warn)
        warn_user("cannot write the trip counts: %s. No loop is counted", strerror(errno));
    else if (settings.may_warn)
        warn_user("TRACE_TRIPS: %s: %s. No loop is counted", settings.trip_plan, problem);
    free(plan);
}

void trips_finish(void)
{
    trip_tallies_close();
}
