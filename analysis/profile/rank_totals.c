#include "analysis/profile/rank_totals.h"

bool rank_totals_next(struct rank_totals *each)
{
    const struct selection *selection = each->selection;
    guint first = each->next_row;
    totals_clear(&each->totals);
    for (; each->next_row < selection->rows->len; each->next_row++) {
        struct timeline_row row = selection_row(selection, each->timeline, each->next_row);
        if (each->next_row > first && row.rank != each->rank)
            break;
        each->rank = row.rank;
        totals_add_range(&each->totals, each->timeline, &row, selection->from_ns, selection->to_ns,
                         each->parts);
    }
    if (each->next_row == first)
        totals_release(&each->totals);
    return each->next_row > first;
}
