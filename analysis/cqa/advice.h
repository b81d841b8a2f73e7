/* What to change in a loop, and what that would gain. */
#pragma once

#include "analysis/cqa/survey.h"

struct advice {
    const char *kind;
    double gain; /* the loop's time now, over its time then */
    uint32_t line;
    char *text;
    bool needs_others; /* its gain comes only with the loop's other such advice */
};

typedef VECTOR(struct advice) AdviceVector;

/* Replaces the list with the loop's, the largest gain first. With more than one core, an outermost
 * loop also gets the advice to use threads. */
void advice_list(AdviceVector *list, const struct surveyor *surveyor, uint32_t loop,
                 unsigned core_count);
void advice_release(AdviceVector *list);
