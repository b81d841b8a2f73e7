#include "formats/foreign_labels.h"

#include <math.h>
#include <stdlib.h>

int foreign_label_compare(const void *left, const void *right)
{
    const struct foreign_label *one = left, *other = right;
    return (one->value > other->value) - (one->value < other->value);
}

int foreign_type_compare(const void *left, const void *right)
{
    const struct foreign_type *one = left, *other = right;
    return (one->type > other->type) - (one->type < other->type);
}

const struct foreign_label *foreign_label_find(const struct foreign_label *labels, size_t count,
                                               uint64_t value)
{
    return count ? bsearch(&(struct foreign_label){value}, labels, count, sizeof *labels,
                           foreign_label_compare)
                 : NULL;
}

const struct foreign_type *foreign_type_find(const struct foreign_type *types, size_t count,
                                             uint32_t type)
{
    return count ? bsearch(&(struct foreign_type){type}, types, count, sizeof *types,
                           foreign_type_compare)
                 : NULL;
}

void foreign_event_to_value(const struct foreign_event *event, double divisor, struct event *value)
{
    double real =
        (event->is_negative ? (double)(int64_t)event->value : (double)event->value) / divisor;
    bool is_exact = divisor != 1 || fabs(real) < 0x1p53;
    value->amount = is_exact ? 0 : (int64_t)event->value;
    memcpy(&value->detail, &real, sizeof real);
}
