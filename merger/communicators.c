#include "merger/communicators.h"

#include "formats/vector.h"

struct communicator {
    uint64_t key;
    uint32_t first_size;
    uint32_t lowest_rank; /* of those that name it */
    uint64_t mention;     /* by that rank, counted among all mentions */
    int32_t *members;
    struct communicator_view views[2];
};

const struct communicator_view no_communicator = {0};

static void free_communicator(void *communicator)
{
    g_free(((struct communicator *)communicator)->members);
    g_free(communicator);
}

static uint32_t first_size_of(const struct communicator_definition *made)
{
    return (uint32_t)(made->is_second_group && made->remote_size ? made->remote_size : made->size);
}

static struct communicator *add(struct communicators *all,
                                const struct communicator_definition *made)
{
    uint32_t size = (uint32_t)(made->size + made->remote_size), first_size = first_size_of(made);
    struct communicator *added = g_new0(struct communicator, 1);
    added->key = made->key;
    added->first_size = first_size;
    added->lowest_rank = UINT32_MAX;
    if (!made->has_world_order || size != all->rank_count || made->remote_size)
        added->members = g_new0(int32_t, size);
    added->views[0] = (struct communicator_view){all->by_id->len, size, first_size, added->members};
    added->views[1] = added->views[0];
    if (made->remote_size) {
        added->views[0].peers += first_size;
        added->views[0].peer_count = size - first_size;
    }
    g_ptr_array_add(all->by_id, added);
    g_hash_table_insert(all->by_key, &added->key, added);
    return added;
}

void communicators_init(struct communicators *all, uint32_t rank_count, uint32_t world_size)
{
    *all = (struct communicators){
        .rank_count = rank_count,
        .by_key = g_hash_table_new(g_int64_hash, g_int64_equal),
        .by_id = g_ptr_array_new_with_free_func(free_communicator),
    };
    g_ptr_array_add(all->by_id, g_new0(struct communicator, 1));
    struct communicator *world =
        add(all, &(struct communicator_definition){
                     .key = WORLD_KEY, .size = world_size, .has_world_order = true});
    for (uint32_t rank = 0; world->members && rank < world_size; rank++)
        world->members[rank] = (int32_t)rank - PEER_UNKNOWN;
}

void communicators_release(struct communicators *all)
{
    g_clear_pointer(&all->by_key, g_hash_table_unref);
    g_clear_pointer(&all->by_id, g_ptr_array_unref);
}

void communicators_copy(struct communicators *all, const struct timeline *timeline)
{
    struct record_list list = timeline->header.communicators;
    g_hash_table_remove_all(all->by_key);
    g_ptr_array_set_size(all->by_id, 1);
    for (uint64_t id = 1; id < list.count; id++) {
        struct timeline_communicator old =
            TIMELINE_RECORD(timeline, struct timeline_communicator, list, id);
        const int32_t *members = timeline_members(timeline, &old);
        struct communicator *copy =
            add(all, &(struct communicator_definition){.key = id,
                                                       .size = old.first_size,
                                                       .remote_size = old.size - old.first_size,
                                                       .has_world_order = !members});
        for (uint32_t place = 0; copy->members && place < old.size; place++)
            copy->members[place] = (members ? members[place] : (int32_t)place) - PEER_UNKNOWN;
    }
}

static bool agrees(const struct communicator *known, const struct communicator_definition *made)
{
    return known->views[0].size == made->size + made->remote_size &&
           known->first_size == first_size_of(made);
}

void communicators_add_member(struct communicators *all, const struct communicator_definition *made,
                              uint32_t world_rank)
{
    struct communicator *known = g_hash_table_lookup(all->by_key, &made->key);
    known = known ? known : add(all, made);
    if (world_rank < known->lowest_rank) {
        known->lowest_rank = world_rank;
        known->mention = all->mention_count++;
    }
    if (known->members && agrees(known, made))
        known->members[(made->is_second_group ? made->remote_size : 0) + made->rank] =
            (int32_t)world_rank - PEER_UNKNOWN;
}

static int compare_mentions(const void *left, const void *right)
{
    const struct communicator *one = *(void *const *)left, *other = *(void *const *)right;
    if (one->lowest_rank != other->lowest_rank)
        return one->lowest_rank < other->lowest_rank ? -1 : 1;
    return (one->mention > other->mention) - (one->mention < other->mention);
}

void communicators_renumber(struct communicators *all)
{
    guint first = WORLD_COMMUNICATOR + 1;
    qsort(all->by_id->pdata + first, all->by_id->len - first, sizeof(void *), compare_mentions);
    for (guint id = first; id < all->by_id->len; id++) {
        struct communicator *known = all->by_id->pdata[id];
        known->views[0].id = known->views[1].id = id;
    }
}

struct sent_communicator {
    uint64_t key;
    uint32_t size;
    uint32_t first_size;
    uint32_t has_members;
    uint32_t run_count;
};

/* Members whose places and ranks both rise evenly, as those of a row or a column do. */
struct member_run {
    uint32_t place;
    uint32_t count;
    int32_t member;
    int32_t step;
};

static uint32_t put_members(const struct communicator *known, ByteVector *bytes)
{
    const int32_t *members = known->members;
    uint32_t size = members ? known->views[0].size : 0, run_count = 0;
    for (uint32_t place = 0; place < size;) {
        struct member_run run = {place, 1, members[place]};
        place++;
        if (!run.member)
            continue;
        run.step = place < size ? members[place] - run.member : 0;
        for (; place < size && members[place] && members[place] - members[place - 1] == run.step;
             place++)
            run.count++;
        PARCEL_PUT(bytes, run);
        run_count++;
    }
    return run_count;
}

void communicators_put(const struct communicators *all, ByteVector *bytes)
{
    for (guint id = WORLD_COMMUNICATOR + 1; id < all->by_id->len; id++) {
        const struct communicator *known = all->by_id->pdata[id];
        struct sent_communicator sent = {known->key, known->views[0].size, known->first_size,
                                         known->members != NULL};
        size_t at = bytes->count;
        PARCEL_PUT(bytes, sent);
        sent.run_count = put_members(known, bytes);
        memcpy(bytes->items + at, &sent, sizeof sent);
    }
}

void communicators_take(struct communicators *all, struct parcel *parcel)
{
    while (parcel->next < parcel->end) {
        struct sent_communicator sent = PARCEL_TAKE(parcel, struct sent_communicator);
        struct communicator_definition made = {.key = sent.key,
                                               .size = sent.first_size,
                                               .remote_size = sent.size - sent.first_size,
                                               .has_world_order = !sent.has_members};
        struct communicator *known = g_hash_table_lookup(all->by_key, &made.key);
        known = known ? known : add(all, &made);
        for (uint32_t index = 0; index < sent.run_count; index++) {
            struct member_run run = PARCEL_TAKE(parcel, struct member_run);
            for (uint32_t at = 0; known->members && agrees(known, &made) && at < run.count; at++)
                known->members[run.place + at] = run.member + (int32_t)at * run.step;
        }
    }
}

const struct communicator_view *communicators_view(const struct communicators *all,
                                                   const struct communicator_definition *made)
{
    const struct communicator *known = g_hash_table_lookup(all->by_key, &made->key);
    return known && agrees(known, made) ? &known->views[made->is_second_group != 0]
                                        : &no_communicator;
}

const struct communicator_view *communicators_world(const struct communicators *all)
{
    return ((struct communicator *)all->by_id->pdata[WORLD_COMMUNICATOR])->views;
}

uint32_t communicators_size(const struct communicators *all, uint32_t id)
{
    return ((struct communicator *)all->by_id->pdata[id])->views[0].size;
}

struct record_list communicators_write(const struct communicators *all, struct append_file *file)
{
    g_autofree struct timeline_communicator *records =
        g_new0(struct timeline_communicator, all->by_id->len);
    VECTOR(int32_t) members = {0};
    for (guint id = 0; id < all->by_id->len; id++) {
        const struct communicator *known = all->by_id->pdata[id];
        members.count = 0;
        for (uint32_t rank = 0; known->members && rank < known->views[0].size; rank++)
            *VECTOR_ADD(members) = known->members[rank] + PEER_UNKNOWN;
        records[id] = (struct timeline_communicator){
            .is_world = id == WORLD_COMMUNICATOR,
            .size = known->views[0].size,
            .first_size = known->first_size,
            .members = append_extent(file, members.items, members.count * sizeof *members.items),
        };
    }
    g_free(members.items);
    return append_records(file, records, all->by_id->len, sizeof *records);
}
