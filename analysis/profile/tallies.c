#include "analysis/profile/tallies.h"

#include "formats/timeline_layout.h"

void tallies_clear(struct tallies *tallies)
{
    int_map_clear(&tallies->index_by_key);
    tallies->list.count = 0;
}

void tallies_release(struct tallies *tallies)
{
    int_map_release(&tallies->index_by_key);
    g_free(tallies->list.items);
}

struct tally *tallies_add(struct tallies *tallies, const struct tally *part)
{
    struct tally *sum = tally_of(tallies, part->key);
    sum->count += part->count;
    sum->time_ns += part->time_ns;
    sum->longest_ns = MAX(sum->longest_ns, part->longest_ns);
    sum->given_bytes += part->given_bytes;
    sum->taken_bytes += part->taken_bytes;
    sum->has_bytes |= part->has_bytes;
    return sum;
}

struct tally *tallies_add_member(struct tallies *tallies, const struct tally *part, uint32_t rank)
{
    struct tally *sum = tallies_add(tallies, part);
    struct spread *spread = &sum->spread;
    if (!spread->member_count || part->time_ns < spread->least_ns)
        spread->least_ns = part->time_ns;
    if (!spread->member_count || part->time_ns > spread->most_ns) {
        spread->most_ns = part->time_ns;
        spread->most_rank = rank;
    }
    spread->member_count++;
    return sum;
}

void tallies_sort(struct tallies *tallies, GCompareDataFunc compare, const void *data)
{
    g_qsort_with_data(tallies->list.items, (int)tallies->list.count, sizeof(struct tally), compare,
                      (void *)data);
}

int tally_compare_times(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return order_of(((const struct tally *)right)->time_ns, ((const struct tally *)left)->time_ns);
}

int tally_compare_in_groups(const void *left, const void *right, void *unused)
{
    const struct tally *one = left, *other = right;
    int order = order_of((int64_t)(one->key / MAX_KINDS), (int64_t)(other->key / MAX_KINDS));
    return order ? order : tally_compare_times(left, right, unused);
}

int64_t tallies_time(const struct tallies *tallies)
{
    int64_t time_ns = 0;
    for (size_t index = 0; index < tallies->list.count; index++)
        time_ns += tallies->list.items[index].time_ns;
    return time_ns;
}

void table_add_spread(struct table *table, const struct tally *tally, int64_t member_count)
{
    const struct spread *spread = &tally->spread;
    bool has_all = spread->member_count >= member_count;
    table_add(table, value_number(VALUE_TIME, has_all ? spread->least_ns : 0));
    table_add(table, value_number(VALUE_TIME, tally->time_ns / MAX(member_count, 1)));
    table_add(table, value_number(VALUE_TIME, spread->most_ns));
    table_add(table, value_number(VALUE_ID, spread->most_rank));
}
