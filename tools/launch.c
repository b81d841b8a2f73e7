#include "tools/launch.h"

#include "tools/mpi_loader.h"

static const struct mpi_bridge *mpi;
static int own_rank;

static const char *family_of_launcher(void)
{
    static const struct {
        const char *sign;
        const char *size;
        const char *family;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "openmpi"},
        {"PMI_RANK", "PMI_SIZE", "mpich"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "openmpi"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(launchers); index++) {
        const char *size = g_getenv(launchers[index].size);
        if (g_getenv(launchers[index].sign) && size)
            return g_str_equal(size, "1") ? NULL : launchers[index].family;
    }
    return NULL;
}

static void broadcast(uint32_t root, ByteVector *bytes)
{
    size_t size_bytes = bytes->count;
    mpi->broadcast((int)root, &size_bytes, sizeof size_bytes);
    if (own_rank != (int)root)
        VECTOR_RESERVE(*bytes, size_bytes);
    bytes->count = size_bytes;
    mpi->broadcast((int)root, bytes->items, size_bytes);
}

static void swap(uint32_t to, const ByteVector *given, uint32_t from, ByteVector *got)
{
    bool gives = to != NO_MERGER;
    size_t given_bytes = gives ? given->count : 0, got_bytes = 0;
    mpi->swap((int)to, &given_bytes, gives ? sizeof given_bytes : 0, (int)from, &got_bytes,
              from != NO_MERGER ? sizeof got_bytes : 0);
    VECTOR_RESERVE(*got, got_bytes);
    got->count = got_bytes;
    mpi->swap((int)to, gives ? given->items : NULL, given_bytes, (int)from, got->items, got_bytes);
}

bool launch_join(struct mergers *mergers, GError **error)
{
    const char *family = family_of_launcher();
    if (!family)
        return true;
    if (!(mpi = mpi_load(family, NULL, error))) {
        g_prefix_error(error, "this launcher's MPI cannot be loaded; --alone merges without: ");
        return false;
    }
    int count;
    mpi->start(&own_rank, &count);
    *mergers = (struct mergers){(uint32_t)own_rank, (uint32_t)count, broadcast, swap};
    return true;
}

void launch_leave(void)
{
    if (mpi)
        mpi->finish();
}
