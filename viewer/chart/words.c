#include "viewer/chart/words.h"

#include "analysis/picture/arrangement.h"
#include "analysis/table/packing.h"

char *words_of_outline(GVariant *outline, const char *ranks)
{
    int64_t count = get_number(outline, "rank_count");
    g_autofree char *number = words_of_value(value_number(VALUE_COUNT, count)),
                    *duration =
                        words_of_amount(VALUE_TIME, (double)get_number(outline, "duration_ns"));
    g_autofree char *part =
        ranks
            ? g_strdup_printf(filter_is_of_hosts(ranks) ? "hosts with “%s”, of " : "%s of ", ranks)
            : NULL;
    return g_strdup_printf("%s%s rank%s · %s%s", part ? part : "", number, count == 1 ? "" : "s",
                           duration, get_number(outline, "is_prediction") ? ", predicted" : "");
}
