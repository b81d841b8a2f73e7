#include "analysis/profile/rank_totals.h"
#include "analysis/registry.h"

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    for (struct rank_totals each = {timeline, selection, TOTALS_SENDS}; rank_totals_next(&each);) {
        totals_list_receivers(&each.totals);
        for (size_t index = 0; index < each.totals.listed.count; index++) {
            const struct total *total = &each.totals.listed.items[index];
            table_add(table, value_number(VALUE_ID, each.rank));
            table_add(table, value_number(VALUE_ID, total->key));
            table_add(table, value_number(VALUE_COUNT, total->count));
            table_add(table, value_number(VALUE_BYTES, total->sum));
        }
    }
}

static const struct column columns[] = {
    {"sender", VALUE_ID, "the sending rank in MPI_COMM_WORLD, which --ranks chooses"},
    {"receiver", VALUE_ID, "the rank that it sent to"},
    {"count", VALUE_COUNT, "messages whose send starts in the chosen time"},
    {"bytes", VALUE_BYTES, "their size, as sent"},
};

const struct analysis messages_analysis = {
    "messages", "Point-to-point traffic between each pair of ranks", columns, G_N_ELEMENTS(columns),
    fill,
};
