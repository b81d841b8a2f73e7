#include "analysis/export/otf2/groups.h"

#include <inttypes.h>

#define IS_LOADED UINT32_MAX /* in the place of a rank */

typedef VECTOR(uint64_t) MemberVector;

void groups_release(struct groups *groups)
{
    int_map_release(&groups->places);
    int_map_release(&groups->windows);
    int_map_release(&groups->files);
    int_map_release(&groups->teams);
}

/* `*members` is NULL where they are all ranks, in order. */
static struct timeline_communicator read_communicator(const struct timeline *timeline, uint64_t id,
                                                      const int32_t **members)
{
    struct timeline_communicator record =
        TIMELINE_RECORD(timeline, struct timeline_communicator, timeline->header.communicators, id);
    *members = record.size ? timeline_members(timeline, &record) : NULL;
    if (!*members)
        record.first_size = record.size = timeline->rank_count;
    return record;
}

/* OTF2 has no word for an unknown member, so those are left out. */
static void list_side(const struct timeline_communicator *record, const int32_t *members,
                      bool is_second, MemberVector *side)
{
    side->count = 0;
    for (uint32_t at = is_second ? record->first_size : 0;
         at < (is_second ? record->size : MIN(record->first_size, record->size)); at++) {
        if (!members || members[at] >= 0)
            *VECTOR_ADD(*side) = members ? (uint64_t)members[at] : at;
    }
}

/* Returns whether its places are those of the world. */
static bool load_places(struct groups *groups, uint64_t id)
{
    const int32_t *members;
    struct timeline_communicator record =
        read_communicator(groups->catalogue->timeline, id, &members);
    MemberVector side = {0};
    for (int is_second = 0; members && is_second < 2; is_second++) {
        list_side(&record, members, is_second, &side);
        for (size_t at = 0; at < side.count; at++)
            int_map_get(&groups->places, id << 32 | side.items[at])->first = (int64_t)at;
    }
    g_free(side.items);
    int_map_get(&groups->places, id << 32 | IS_LOADED)->first = !members;
    return !members;
}

struct member groups_member(struct groups *groups, int64_t communicator, int64_t rank)
{
    uint64_t id = (uint64_t)communicator;
    const struct int_map_entry *found = int_map_find(&groups->places, id << 32 | IS_LOADED);
    if (found ? found->first : load_places(groups, id))
        return (struct member){(uint32_t)id, (uint32_t)rank};
    found = int_map_find(&groups->places, id << 32 | (uint32_t)rank);
    return found ? (struct member){(uint32_t)id, (uint32_t)found->first}
                 : (struct member){0, (uint32_t)rank};
}

bool groups_is_intercommunicator(const struct groups *groups, int64_t communicator)
{
    const int32_t *members;
    struct timeline_communicator record =
        read_communicator(groups->catalogue->timeline, (uint64_t)communicator, &members);
    return record.first_size < record.size;
}

OTF2_RmaWinRef groups_window(struct groups *groups, OTF2_CommRef communicator)
{
    return number_key(&groups->windows, communicator, NULL);
}

OTF2_IoHandleRef groups_file(struct groups *groups, OTF2_CommRef communicator)
{
    return number_key(&groups->files, communicator, NULL);
}

OTF2_CommRef groups_team(struct groups *groups, uint32_t rank)
{
    return (uint32_t)groups->catalogue->timeline->header.communicators.count +
           number_key(&groups->teams, rank, NULL);
}

/* In the order of their numbers. */
static uint32_t *list_keys(const struct int_map *map)
{
    uint32_t *keys = g_new0(uint32_t, map->count + 1);
    for (const struct int_map_entry *entry = NULL; (entry = int_map_next(map, entry));)
        keys[entry->first] = (uint32_t)int_map_key(entry);
    return keys;
}

static OTF2_StringRef numbered_name(struct catalogue *catalogue, const char *word, uint64_t number)
{
    g_autofree char *name = g_strdup_printf("%s %" PRIu64, word, number);
    return catalogue_string(catalogue, name);
}

static void write_node(struct catalogue *catalogue, OTF2_SystemTreeNodeRef id, const char *name)
{
    OTF2_StringRef class_name = catalogue_string(catalogue, id ? "node" : "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(catalogue->out, id, catalogue_string(catalogue, name),
                                             class_name, id ? 0 : OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(catalogue->out, id,
                                                   id ? OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY
                                                      : OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
}

static void write_locations(struct catalogue *catalogue, const uint64_t *event_counts)
{
    const struct timeline *timeline = catalogue->timeline;
    CLEANUP(int_map_release) struct int_map hosts = {0};
    write_node(catalogue, 0, "Machine");
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        struct timeline_rank record = timeline_rank(timeline, rank);
        bool is_new;
        OTF2_SystemTreeNodeRef node = 1 + number_key(&hosts, record.host, &is_new);
        if (is_new)
            write_node(catalogue, node, timeline_text(timeline, record.host));
        OTF2_GlobalDefWriter_WriteLocationGroup(
            catalogue->out, rank, numbered_name(catalogue, "MPI Rank", rank),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
        for (uint32_t thread = 0; thread < record.row_count; thread++) {
            uint32_t row = (record.first_row + thread) % timeline->row_count;
            OTF2_GlobalDefWriter_WriteLocation(
                catalogue->out, row,
                thread ? numbered_name(catalogue, "Thread", thread)
                       : catalogue_string(catalogue, "Master thread"),
                OTF2_LOCATION_TYPE_CPU_THREAD, event_counts[row], rank);
        }
    }
}

struct group_list {
    struct catalogue *catalogue;
    uint32_t count;
    MemberVector members;
};

static OTF2_GroupRef write_group(struct group_list *list, OTF2_GroupType type,
                                 OTF2_Paradigm paradigm)
{
    OTF2_GlobalDefWriter_WriteGroup(list->catalogue->out, list->count, 0, type, paradigm,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)list->members.count,
                                    list->members.items);
    list->members.count = 0;
    return list->count++;
}

static void write_communicators(struct group_list *list)
{
    struct catalogue *catalogue = list->catalogue;
    const struct timeline *timeline = catalogue->timeline;
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++)
        *VECTOR_ADD(list->members) = timeline_rank(timeline, rank).first_row;
    write_group(list, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI);
    OTF2_GroupRef all_ranks = 0;
    for (uint32_t id = 0; id < timeline->header.communicators.count; id++) {
        const int32_t *members;
        struct timeline_communicator record = read_communicator(timeline, id, &members);
        OTF2_GroupRef sides[2] = {all_ranks};
        for (int side = 0; (members || !id) && side <= (record.first_size < record.size); side++) {
            list_side(&record, members, side, &list->members);
            sides[side] = write_group(list, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI);
        }
        all_ranks = id ? all_ranks : sides[0];
        OTF2_StringRef name = record.is_world ? catalogue_string(catalogue, WORLD_NAME)
                              : id            ? numbered_name(catalogue, "Communicator", id)
                                              : catalogue_string(catalogue, "Unknown communicator");
        if (record.first_size < record.size)
            OTF2_GlobalDefWriter_WriteInterComm(catalogue->out, id, name, sides[0], sides[1],
                                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
        else
            OTF2_GlobalDefWriter_WriteComm(catalogue->out, id, name, sides[0], OTF2_UNDEFINED_COMM,
                                           OTF2_COMM_FLAG_NONE);
    }
}

static void write_teams(struct groups *groups, struct group_list *list)
{
    const struct timeline *timeline = list->catalogue->timeline;
    for (uint32_t row = 0; row < timeline->row_count; row++)
        *VECTOR_ADD(list->members) = row;
    write_group(list, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP);
    g_autofree uint32_t *ranks = list_keys(&groups->teams);
    for (size_t team = 0; team < groups->teams.count; team++) {
        struct timeline_rank rank = timeline_rank(timeline, ranks[team]);
        for (uint32_t row = rank.first_row; row < rank.first_row + rank.row_count; row++) {
            struct timeline_row record = timeline_row(timeline, row);
            if (series_find(timeline, &record, SERIES_TEAMS, 0).count)
                *VECTOR_ADD(list->members) = row;
        }
        OTF2_GroupRef group = write_group(list, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP);
        OTF2_GlobalDefWriter_WriteComm(list->catalogue->out,
                                       (uint32_t)(timeline->header.communicators.count + team),
                                       numbered_name(list->catalogue, "Thread team", team), group,
                                       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
}

static void write_handles(struct groups *groups)
{
    struct catalogue *catalogue = groups->catalogue;
    g_autofree uint32_t *windows = list_keys(&groups->windows);
    g_autofree uint32_t *files = list_keys(&groups->files);
    for (uint32_t id = 0; id < groups->windows.count; id++)
        OTF2_GlobalDefWriter_WriteRmaWin(catalogue->out, id, numbered_name(catalogue, "Window", id),
                                         windows[id], OTF2_RMA_WIN_FLAG_NONE);
    for (uint32_t id = 0; id < groups->files.count; id++) {
        OTF2_StringRef mpi_io = catalogue_string(catalogue, "MPI-IO");
        if (!id)
            OTF2_GlobalDefWriter_WriteIoParadigm(catalogue->out, 0, mpi_io, mpi_io,
                                                 OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                                 OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
        OTF2_GlobalDefWriter_WriteIoHandle(
            catalogue->out, id, numbered_name(catalogue, "File", id), OTF2_UNDEFINED_IO_FILE, 0,
            OTF2_IO_HANDLE_FLAG_PRE_CREATED, files[id], OTF2_UNDEFINED_IO_HANDLE);
        OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(
            catalogue->out, id, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_STATUS_FLAG_NONE);
    }
}

void groups_write(struct groups *groups, const uint64_t *event_counts)
{
    struct group_list list = {groups->catalogue};
    write_locations(groups->catalogue, event_counts);
    write_communicators(&list);
    if (groups->teams.count)
        write_teams(groups, &list);
    write_handles(groups);
    g_free(list.members.items);
}
