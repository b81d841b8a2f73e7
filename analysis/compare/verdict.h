/* Which way a value is worse, and whether a change of it matters. */
#pragma once

#include "analysis/table/table.h"

enum worse_way {
    WORSE_NO_WAY,
    WORSE_UP,
    WORSE_DOWN,
    WORSE_EITHER_WAY,
};

enum verdict {
    VERDICT_NONE,
    VERDICT_BETTER,
    VERDICT_WORSE,
};

/* `name` and `type` are the column's, or in a mixed column the metric's and the value's. */
enum worse_way worse_way_of(enum column_use use, const char *name, enum value_type type);

/* A change counts if it is more than `threshold` of `before`, and more than noise beside `scale`.
 */
enum verdict verdict_of(enum worse_way way, double before, double after, double threshold,
                        double scale);
