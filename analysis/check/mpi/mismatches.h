/* How a collective's members can disagree, and the words for it. */
#pragma once

#include "analysis/check/mpi/meetings.h"

/* What every member must give alike. */
HOT_INLINE int64_t arrival_share_bytes(const struct checker *checker, const struct arrival *arrival)
{
    unsigned sizes = checker->rules[arrival->spot.site].sizes;
    return MAX(sizes & (SIZES_SAME_SENT | SIZES_SAME_LARGER) ? arrival->sent_bytes : 0,
               sizes & (SIZES_SAME_RECEIVED | SIZES_SAME_LARGER) ? arrival->received_bytes : 0);
}

/* From the meeting's first. */
HOT_INLINE enum difference arrival_difference(const struct checker *checker,
                                              const struct meeting *meeting,
                                              const struct arrival *arrival)
{
    const struct arrival *first = &meeting->first;
    if (checker->rules[first->spot.site].name != checker->rules[arrival->spot.site].name)
        return DIFFERS_IN_CALL;
    if (first->root != arrival->root && first->root >= 0 && arrival->root >= 0)
        return DIFFERS_IN_ROOT;
    /* Between two groups, some members take no part, and each group may gather another size. */
    if (meeting->members.is_inter &&
        (!arrival_share_bytes(checker, first) || !arrival_share_bytes(checker, arrival) ||
         checker->rules[first->spot.site].sizes & (SIZES_BALANCE | SIZES_BALANCE_EACH)))
        return DIFFERS_NOT;
    if (arrival_share_bytes(checker, first) != arrival_share_bytes(checker, arrival))
        return DIFFERS_IN_SIZE;
    return first->operation != arrival->operation ? DIFFERS_IN_OPERATION : DIFFERS_NOT;
}

/* Reports what is wrong with a meeting to which no more will come, if anything is. */
void mismatches_report(struct checker *checker, struct meeting *meeting);
