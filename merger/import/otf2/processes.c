#include "merger/import/otf2/processes.h"

#include <inttypes.h>

typedef VECTOR(uint32_t) CountVector;

static OTF2_LocationGroupRef owner_of(const struct definitions *definitions,
                                      const struct defined_location *location)
{
    const struct defined_process *process =
        defined_find(definitions, DEFINED_PROCESS, location->process);
    return process ? process->owner : location->process;
}

/* In `rank_by_location`, the second number is the thread plus 1. MPI's own locations come first,
 * and any other joins the first rank of its process. */
static void assign_ranks(struct processes *processes, CountVector *thread_counts)
{
    const struct definitions *definitions = processes->definitions;
    const struct defined_group *world =
        defined_find(definitions, DEFINED_PARADIGM_GROUP, OTF2_PARADIGM_MPI);
    struct int_map *ranks = &processes->rank_by_location;
    CLEANUP(int_map_release) struct int_map by_process = {0};
    for (uint32_t rank = 0; world && rank < world->count; rank++) {
        *VECTOR_ADD(*thread_counts) = 1;
        struct int_map_entry *entry = int_map_get(ranks, MIN(world->members[rank], UINT64_MAX - 1));
        *entry = (struct int_map_entry){entry->stored_key, rank, 1};
    }
    for (int takes_others = 0; takes_others < 2; takes_others++) {
        for (size_t index = 0; index < definitions->locations.count; index++) {
            const struct defined_location *location = &definitions->locations.items[index];
            struct int_map_entry *own = int_map_get(ranks, location->id);
            if ((own->second == 0) != takes_others)
                continue;
            struct int_map_entry *process =
                int_map_get(&by_process, owner_of(definitions, location));
            if (!process->second++) {
                process->first = takes_others ? (int64_t)thread_counts->count : own->first;
                if (takes_others)
                    *VECTOR_ADD(*thread_counts) = 0;
            }
            if (takes_others)
                *own = (struct int_map_entry){own->stored_key, process->first,
                                              ++thread_counts->items[process->first]};
        }
    }
}

static int32_t member_rank(const struct processes *processes, const struct defined_group *locations,
                           uint64_t member)
{
    if (!locations)
        return member < processes->merge->rank_count ? (int32_t)member : PEER_UNKNOWN;
    const struct int_map_entry *found =
        member < locations->count
            ? int_map_find(&processes->rank_by_location, locations->members[member])
            : NULL;
    return found ? (int32_t)found->first : PEER_UNKNOWN;
}

static const struct defined_group *locations_of(const struct processes *processes,
                                                const struct defined_group *group)
{
    return group->paradigm == OTF2_PARADIGM_MPI
               ? NULL
               : defined_find(processes->definitions, DEFINED_PARADIGM_GROUP, group->paradigm);
}

static bool joins_processes(const struct defined_group *group)
{
    return group && group->type == OTF2_GROUP_TYPE_COMM_GROUP && group->count &&
           group->count <= MAX_ARCHIVE_RANKS && group->paradigm != OTF2_PARADIGM_OPENMP &&
           group->paradigm != OTF2_PARADIGM_PTHREAD &&
           group->paradigm != OTF2_PARADIGM_MEASUREMENT_SYSTEM;
}

static bool has_world_order(const struct defined_group *group)
{
    for (uint32_t at = 0; at < group->count; at++) {
        if (group->members[at] != at)
            return false;
    }
    return group->paradigm == OTF2_PARADIGM_MPI;
}

static void add_communicator(struct processes *processes, OTF2_CommRef reference, bool *has_world)
{
    const struct definitions *definitions = processes->definitions;
    struct merge *merge = processes->merge;
    const struct defined_communicator *defined =
        defined_find(definitions, DEFINED_COMMUNICATOR, reference);
    const struct defined_group *sides[] = {
        defined_find(definitions, DEFINED_GROUP, defined->groups[0]),
        defined_find(definitions, DEFINED_GROUP, defined->groups[1])};
    if (!joins_processes(sides[0]) || (sides[1] && !joins_processes(sides[1])))
        return;
    bool is_all = !sides[1] && sides[0]->count == merge->rank_count && has_world_order(sides[0]);
    bool is_world =
        is_all && !*has_world && g_str_equal(defined_text(definitions, defined->name), WORLD_NAME);
    *has_world |= is_world;
    struct communicator_definition made = {
        .key = WORLD_KEY + (is_world ? 0 : 1 + (uint64_t)reference), .has_world_order = is_all};
    for (size_t side = 0; side < 2 && sides[side]; side++) {
        const struct defined_group *locations = locations_of(processes, sides[side]);
        made.size = sides[side]->count;
        made.remote_size = sides[1] ? sides[!side]->count : 0;
        made.is_second_group = side;
        for (made.rank = 0; made.rank < (is_all ? 1 : made.size); made.rank++)
            communicators_add_member(
                &merge->communicators, &made,
                (uint32_t)member_rank(processes, locations, sides[side]->members[made.rank]));
    }
    const struct communicator_view *view = communicators_view(&merge->communicators, &made);
    struct int_map_entry *entry = int_map_get(&processes->views, reference);
    *entry = (struct int_map_entry){entry->stored_key, view->id, view->size};
}

bool processes_lay_out(struct processes *processes, const char *path, GError **error)
{
    const struct definitions *definitions = processes->definitions;
    struct merge *merge = processes->merge;
    CountVector counts = {0};
    assign_ranks(processes, &counts);
    g_autofree uint32_t *thread_counts = counts.items;
    if (counts.count > MAX_ARCHIVE_RANKS)
        return fail(error, "%s: has %zu processes, and the limit is %d", path, counts.count,
                    MAX_ARCHIVE_RANKS);
    for (size_t rank = 0; rank < counts.count; rank++) {
        if (thread_counts[rank] > MAX_STREAMS)
            return fail(error, "%s: process %zu has %" PRIu32 " locations, and the limit is %d",
                        path, rank, thread_counts[rank], MAX_STREAMS);
    }
    import_lay_out(merge, (uint32_t)counts.count, thread_counts);
    processes->locations = g_new0(const struct defined_location *, merge->row_count);
    for (size_t index = 0; index < definitions->locations.count; index++) {
        const struct defined_location *location = &definitions->locations.items[index];
        const struct int_map_entry *own = int_map_get(&processes->rank_by_location, location->id);
        processes->locations[merge->ranks[own->first].record.first_row + own->second - 1] =
            location;
    }
    bool has_world = false;
    for (size_t index = 0; index < definitions->communicators.count; index++)
        add_communicator(processes, definitions->communicators.items[index], &has_world);
    return true;
}

void processes_release(struct processes *processes)
{
    int_map_release(&processes->rank_by_location);
    int_map_release(&processes->views);
    g_free(processes->locations);
}

/* OTF2 has one for all ranks, and a timeline one for each. */
static uint32_t add_own_communicator(struct merge *merge, OTF2_CommRef reference, uint32_t rank)
{
    struct communicator_definition made = {.key = (uint64_t)(rank + 2) << 32 | reference,
                                           .size = 1};
    g_mutex_lock(&merge->lock);
    communicators_add_member(&merge->communicators, &made, rank);
    uint32_t id = communicators_view(&merge->communicators, &made)->id;
    g_mutex_unlock(&merge->lock);
    return id;
}

struct party processes_party(struct processes *processes, OTF2_CommRef reference, uint32_t rank)
{
    const struct definitions *definitions = processes->definitions;
    struct party party = {.view.peer_count = processes->merge->rank_count};
    const struct defined_communicator *defined =
        defined_find(definitions, DEFINED_COMMUNICATOR, reference);
    const struct defined_group *group =
        defined ? defined_find(definitions, DEFINED_GROUP, defined->groups[0]) : NULL;
    if (!group)
        return party;
    const struct int_map_entry *known = int_map_find(&processes->views, reference);
    party.is_self = group->type == OTF2_GROUP_TYPE_COMM_SELF;
    party.view.id = party.is_self ? add_own_communicator(processes->merge, reference, rank)
                    : known       ? (uint32_t)known->first
                                  : 0;
    party.view.size = known ? (uint32_t)known->second : party.is_self;
    party.locations = locations_of(processes, group);
    party.peers = group;
    const struct defined_group *second =
        defined_find(definitions, DEFINED_GROUP, defined->groups[1]);
    for (uint32_t at = 0; second && at < group->count; at++) {
        if (member_rank(processes, party.locations, group->members[at]) == (int32_t)rank)
            party.peers = second;
    }
    party.peers = party.peers->has_global_peers ? NULL : party.peers;
    return party;
}

int32_t party_rank(const struct processes *processes, const struct party *party, uint32_t rank,
                   uint32_t peer)
{
    if (party->is_self)
        return (int32_t)rank;
    if (party->peers && peer >= party->peers->count)
        return PEER_UNKNOWN;
    return member_rank(processes, party->locations,
                       party->peers ? party->peers->members[peer] : peer);
}
