#include "merger/clock_bounds.h"

enum {
    PARTNERS_PER_CLOCK = 64,
    UNTIDY_POINTS = 32,
};

#define FOR_EACH_HULL(hull, bounds)                                                                \
    for (const struct int_map_entry *entry = NULL;                                                 \
         (entry = int_map_next(&(bounds)->hull_by_clocks, entry)) &&                               \
         ((hull) = (struct hull *)entry->first);)

void clock_bounds_release(struct clock_bounds *bounds)
{
    struct hull *hull;
    FOR_EACH_HULL(hull, bounds)
    {
        g_free(hull->points.items);
        g_free(hull);
    }
    int_map_release(&bounds->hull_by_clocks);
}

static struct hull *hull_of(struct clock_bounds *bounds, uint32_t from, uint32_t to)
{
    struct int_map_entry *entry = int_map_get(&bounds->hull_by_clocks, (uint64_t)from << 32 | to);
    if (!entry->first)
        entry->first = (intptr_t)g_memdup2(&(struct hull){from, to}, sizeof(struct hull));
    return (struct hull *)entry->first;
}

const struct hull *clock_bounds_find(const struct clock_bounds *bounds, uint32_t from, uint32_t to)
{
    const struct int_map_entry *entry =
        int_map_find(&bounds->hull_by_clocks, (uint64_t)from << 32 | to);
    const struct hull *hull = entry ? (const struct hull *)entry->first : NULL;
    return hull && hull->points.count ? hull : NULL;
}

bool clock_pair_is_sampled(const struct run_clock *one, const struct run_clock *other,
                           uint32_t clock_count)
{
    uint32_t partner_count = CLAMP(MIN(one->peer_count, other->peer_count), 1, clock_count);
    uint64_t hash = hash_number(MIN(one->index, other->index), MAX(one->index, other->index));
    return hash % partner_count < PARTNERS_PER_CLOCK;
}

/* Whether `middle` lies between the other two, and not below the line through them. */
static bool is_spare(struct flight first, struct flight middle, struct flight last)
{
    return first.sent_ns < middle.sent_ns && middle.sent_ns < last.sent_ns &&
           (__int128)(middle.length_ns - first.length_ns) * (last.sent_ns - first.sent_ns) >=
               (__int128)(last.length_ns - first.length_ns) * (middle.sent_ns - first.sent_ns);
}

static void push(struct hull *hull, struct flight point)
{
    const struct flight *points = hull->points.items;
    size_t count = hull->points.count;
    while (count >= 2 && is_spare(points[count - 2], points[count - 1], point))
        count--;
    hull->points.count = count;
    *VECTOR_ADD(hull->points) = point;
}

static int compare_flights(const void *left, const void *right)
{
    const struct flight *one = left, *other = right;
    if (one->sent_ns != other->sent_ns)
        return one->sent_ns < other->sent_ns ? -1 : 1;
    return (one->length_ns > other->length_ns) - (one->length_ns < other->length_ns);
}

static void tidy(struct hull *hull)
{
    size_t count = hull->points.count;
    if (count)
        qsort(hull->points.items, count, sizeof(struct flight), compare_flights);
    hull->points.count = 0;
    for (size_t index = 0; index < count; index++) {
        struct flight point = hull->points.items[index];
        if (!index || point.sent_ns != hull->points.items[hull->points.count - 1].sent_ns)
            push(hull, point);
    }
    hull->tidy_count = hull->points.count;
}

static void add_flight(struct hull *hull, struct flight flight)
{
    push(hull, flight);
    if (hull->points.count > UNTIDY_POINTS + 2 * hull->tidy_count)
        tidy(hull);
}

void clock_bounds_add(struct clock_bounds *bounds, const struct clocks *clocks,
                      const struct run_clock *from, const struct run_clock *to, int64_t sent_ns,
                      int64_t received_ns, int64_t waited_ns)
{
    int64_t last = MAX(clocks->stretches.count, 1) - 1;
    uint32_t first =
        (uint32_t)CLAMP(sent_ns >> clocks->stretches.shift, 0, last) * clocks->all->len;
    struct hull *hull = hull_of(bounds, first + from->index, first + to->index);
    hull->waited_us += (uint64_t)MAX(waited_ns, 0) / 1000;
    add_flight(hull, (struct flight){sent_ns, received_ns - sent_ns});
}

void clock_bounds_add_all(struct clock_bounds *to, const struct clock_bounds *from)
{
    const struct hull *hull;
    FOR_EACH_HULL(hull, from)
    {
        struct hull *sum = hull_of(to, hull->from, hull->to);
        sum->waited_us += hull->waited_us;
        for (size_t index = 0; index < hull->points.count; index++)
            add_flight(sum, hull->points.items[index]);
    }
}

static void take_hulls(uint32_t from, struct parcel *parcel, void *bounds)
{
    (void)from;
    while (parcel->next < parcel->end) {
        struct hull head = PARCEL_TAKE(parcel, struct hull);
        struct hull *hull = hull_of(bounds, head.from, head.to);
        hull->waited_us += head.waited_us;
        for (size_t index = 0; index < head.points.count; index++)
            add_flight(hull, PARCEL_TAKE(parcel, struct flight));
    }
}

void clock_bounds_gather(struct clock_bounds *bounds, struct mergers *mergers)
{
    CLEANUP(bytes_release) ByteVector own = {0};
    struct hull *hull;
    FOR_EACH_HULL(hull, bounds)
    {
        tidy(hull);
        PARCEL_PUT(&own, *hull);
        bytes_append(&own, hull->points.items, hull->points.count * sizeof(struct flight));
    }
    mergers_gather(mergers, &own, take_hulls, bounds);
    FOR_EACH_HULL(hull, bounds)
    tidy(hull);
}
