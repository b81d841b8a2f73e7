#include "analysis/waits/open_set.h"

#include "analysis/waits/sweep.h"
#include "analysis/waits/wide_array.h"

enum {
    FIRST_SLOT_BITS = 6,
};

static struct open_set new_set(size_t item_bytes, unsigned bits)
{
    size_t count = (size_t)1 << bits;
    uint8_t *slots = wide_array_new(count, item_bytes + 1);
    return (struct open_set){slots, slots + count * item_bytes, count - 1,
                             .room = count / (sweep_spares_memory ? 2 : 3), .shift = 64 - bits};
}

void open_set_init(struct open_set *set, size_t item_bytes, size_t most_count)
{
    *set = new_set(item_bytes, FIRST_SLOT_BITS);
    set->most_count = most_count;
}

void open_set_release(struct open_set *set)
{
    free(set->slots);
}

static double mean_time_ns(const struct open_set *set, size_t item_bytes)
{
    double sum_ns = 0;
    for (size_t at = 0; at <= set->mask; at++) {
        const struct open_item *item = open_set_slot(set, item_bytes, at);
        sum_ns += set->tags[at] ? (double)item->time_ns : 0;
    }
    return sum_ns / (double)set->count;
}

void open_set_make_room(struct open_set *set, size_t item_bytes)
{
    struct open_set old = *set;
    bool is_full = old.count >= old.most_count;
    double oldest_ns = is_full ? mean_time_ns(&old, item_bytes) : -G_MAXDOUBLE;
    *set = new_set(item_bytes, 64 - old.shift + !is_full);
    set->most_count = old.most_count;
    for (size_t at = 0; at <= old.mask && (!is_full || 4 * set->count < set->mask); at++) {
        const struct open_item *item = open_set_slot(&old, item_bytes, at);
        if (old.tags[at] && (double)item->time_ns > oldest_ns)
            memcpy(open_set_get(set, item_bytes, item->hash), item, item_bytes);
    }
    open_set_release(&old);
}
