#include "tracer/mpi_communicators.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/handle_map.h"
#include "collector/recorder.h"
#include "formats/checksum.h"
#include "tracer/mpi_queries.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    RANKS_PER_TRANSLATION = 256,
};

static int keyval = MPI_KEYVAL_INVALID;
static uint64_t world_key;
static _Atomic uint64_t last_id;
static struct communicator no_communicator;
static THREAD_LOCAL MPI_Comm being_duplicated;

/* How many communicators with the same members have been joined. */
static struct handle_map memberships = HANDLE_MAP_INITIALIZER;

/* Guards the naming of a communicator that two threads meet at once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct communicator *define(struct communicator described)
{
    struct communicator *made = malloc(sizeof *made);
    if (!made) {
        rank_file_stop(ENOMEM);
        return NULL;
    }
    *made = described;
    made->id = ++last_id;
    made->collective_count = 0;
    made->child_count = 0;
    definitions_add_communicator(&(struct communicator_definition){
        .id = made->id,
        .key = made->key,
        .size = (uint64_t)made->size,
        .rank = (uint64_t)made->rank,
        .remote_size = (uint64_t)made->remote_size,
        .is_second_group = made->is_second_group,
        .has_world_order = made->has_world_order,
        .made_time = clock_now(),
    });
    return made;
}

static struct communicator *attach(MPI_Comm comm, struct communicator described)
{
    struct communicator *made = define(described);
    if (!made)
        return &no_communicator;
    pmpi.Comm_set_attr(comm, keyval, made);
    return made;
}

static uint64_t next_child_key(struct communicator *parent)
{
    return hash_number(parent->child_count++, parent->key);
}

struct communicator *communicator_clone(struct communicator *parent)
{
    struct communicator child = *parent;
    child.key = next_child_key(parent);
    return define(child);
}

static int on_duplicate(MPI_Comm comm, int key, void *extra, void *parent, void *copy,
                        int *is_copied)
{
    (void)key, (void)extra;
    *is_copied = false;
    if (comm != being_duplicated)
        return MPI_SUCCESS;
    *(void **)copy = communicator_clone(parent);
    *is_copied = *(void **)copy != NULL;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm comm, int key, void *communicator, void *extra)
{
    (void)comm, (void)key, (void)extra;
    shapes_forget();
    free(communicator);
    return MPI_SUCCESS;
}

typedef int (*group_getter)(MPI_Comm comm, MPI_Group *group);

/* Hashes the ranks that the first `count` members of one group have in another. */
static uint64_t hash_members(MPI_Comm comm, group_getter get_group, int count, MPI_Comm base,
                             group_getter get_base_group)
{
    MPI_Group group, base_group;
    get_group(comm, &group);
    get_base_group(base, &base_group);
    uint64_t hash = 0;
    for (int first = 0; first < count; first += RANKS_PER_TRANSLATION) {
        int ranks[RANKS_PER_TRANSLATION], base_ranks[RANKS_PER_TRANSLATION];
        int batch = count - first < RANKS_PER_TRANSLATION ? count - first : RANKS_PER_TRANSLATION;
        for (int index = 0; index < batch; index++)
            ranks[index] = first + index;
        pmpi.Group_translate_ranks(group, batch, ranks, base_group, base_ranks);
        hash = hash_bytes(base_ranks, (size_t)batch * sizeof *base_ranks, hash);
    }
    pmpi.Group_free(&group);
    pmpi.Group_free(&base_group);
    return hash;
}

static void count_neighbours(MPI_Comm comm, struct communicator *described)
{
    int topology, unused;
    pmpi.Topo_test(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        pmpi.Dist_graph_neighbors_count(comm, &described->in_degree, &described->out_degree,
                                        &unused);
        return;
    }
    if (topology == MPI_GRAPH)
        pmpi.Graph_neighbors_count(comm, described->rank, &described->in_degree);
    if (topology == MPI_CART && pmpi.Cartdim_get(comm, &described->in_degree) == MPI_SUCCESS)
        described->in_degree *= 2;
    described->out_degree = described->in_degree;
}

/* All but its key. */
static struct communicator describe(MPI_Comm comm)
{
    struct communicator described = {0};
    int is_inter;
    pmpi.Comm_size(comm, &described.size);
    pmpi.Comm_rank(comm, &described.rank);
    pmpi.Comm_test_inter(comm, &is_inter);
    if (is_inter)
        pmpi.Comm_remote_size(comm, &described.remote_size);
    described.peer_count = is_inter ? described.remote_size : described.size;
    count_neighbours(comm, &described);
    return described;
}

/* With a key from the ranks that all its members have in `base`. */
static struct communicator describe_by_members(MPI_Comm comm, MPI_Comm base, uint64_t base_key)
{
    struct communicator described = describe(comm);
    uint64_t own = hash_members(comm, pmpi.Comm_group, described.size, base, pmpi.Comm_group);
    uint64_t remote = described.remote_size
                          ? hash_members(comm, pmpi.Comm_remote_group, described.remote_size, base,
                                         pmpi.Comm_group)
                          : 0;
    described.is_second_group = described.remote_size && own > remote;
    described.key = hash_number(own + remote, base_key);
    return described;
}

bool communicators_start(uint64_t key)
{
    if (pmpi.Comm_create_keyval(on_duplicate, on_free, &keyval, NULL) != MPI_SUCCESS)
        return false;
    struct communicator world = describe(MPI_COMM_WORLD);
    world.key = world_key = key;
    world.has_world_order = true;
    return attach(MPI_COMM_WORLD, world)->id == WORLD_COMMUNICATOR;
}

/* Of a handle that MPI refuses, nothing more is asked. */
static struct communicator *find_attached(MPI_Comm comm)
{
    struct communicator *found;
    int is_found = 0;
    if (pmpi.Comm_get_attr(comm, keyval, &found, &is_found) != MPI_SUCCESS)
        return &no_communicator;
    return is_found ? found : NULL;
}

struct communicator *communicator_of(MPI_Comm comm)
{
    if (!comm_may_be_asked(comm))
        return &no_communicator;
    struct communicator *found = find_attached(comm);
    if (found)
        return found;

    /* We did not see it made, so only its members name it. */
    pthread_mutex_lock(&lock);
    found = find_attached(comm);
    found = found ? found : attach(comm, describe_by_members(comm, MPI_COMM_WORLD, world_key));
    pthread_mutex_unlock(&lock);
    return found;
}

MPI_Comm communicator_expect_copy(MPI_Comm parent)
{
    MPI_Comm outer = being_duplicated;
    being_duplicated = parent;
    return outer;
}

uint64_t communicator_next_key(MPI_Comm parent)
{
    return next_child_key(communicator_of(parent));
}

/* Translating a rank searches the whole parent, and the first members are enough to tell a
 * communicator from its siblings. */
void communicator_made(MPI_Comm parent, MPI_Comm made)
{
    if (!rank_file_is_open())
        return;
    struct communicator *from = communicator_of(parent);
    uint64_t sibling_key = next_child_key(from), firsts[2] = {0};
    if (made == MPI_COMM_NULL)
        return;
    struct communicator described = describe(made);
    described.is_second_group = described.remote_size && from->is_second_group;
    /* Merging the two groups of an intercommunicator makes only one. */
    if (!from->remote_size || described.remote_size)
        firsts[described.is_second_group] =
            hash_members(made, pmpi.Comm_group, 1, parent, pmpi.Comm_group);
    if (described.remote_size)
        firsts[!described.is_second_group] =
            hash_members(made, pmpi.Comm_remote_group, 1, parent, pmpi.Comm_remote_group);
    described.key = hash_bytes(firsts, sizeof firsts, sibling_key);
    attach(made, described);
}

static void attach_next_with_members(MPI_Comm made, struct communicator described)
{
    uintptr_t use_count = handle_map_get(&memberships, described.key) + 1;
    handle_map_set(&memberships, described.key, use_count);
    described.key = hash_number(use_count, described.key);
    attach(made, described);
}

void communicator_joined(MPI_Comm made)
{
    if (rank_file_is_open() && made != MPI_COMM_NULL)
        attach_next_with_members(made, describe_by_members(made, MPI_COMM_WORLD, world_key));
}

void communicator_picked(MPI_Comm parent, MPI_Comm made)
{
    if (rank_file_is_open() && made != MPI_COMM_NULL)
        attach_next_with_members(made,
                                 describe_by_members(made, parent, communicator_of(parent)->key));
}

void communicator_spawned(MPI_Comm made, uint64_t key, bool is_child)
{
    struct communicator described = describe(made);
    described.key = key;
    described.is_second_group = is_child;
    attach(made, described);
}
