#include "tools/launch.h"

#include <mpi.h>

enum {
    MAX_MESSAGE_BYTES = 1 << 30,
};

static int part_at(size_t at, size_t size_bytes)
{
    return (int)MIN(size_bytes - MIN(at, size_bytes), MAX_MESSAGE_BYTES);
}

static void broadcast(uint32_t root, ByteVector *bytes)
{
    int own;
    uint64_t size_bytes = bytes->count;
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Bcast(&size_bytes, 1, MPI_UINT64_T, (int)root, MPI_COMM_WORLD);
    if (own != (int)root)
        VECTOR_RESERVE(*bytes, size_bytes);
    bytes->count = size_bytes;
    for (size_t at = 0; at < size_bytes; at += MAX_MESSAGE_BYTES)
        MPI_Bcast(bytes->items + at, part_at(at, size_bytes), MPI_BYTE, (int)root, MPI_COMM_WORLD);
}

static int peer_of(uint32_t merger, bool has_bytes)
{
    return merger == NO_MERGER || !has_bytes ? MPI_PROC_NULL : (int)merger;
}

static void swap(uint32_t to, const ByteVector *given, uint32_t from, ByteVector *got)
{
    uint64_t given_bytes = to == NO_MERGER ? 0 : given->count, got_bytes = 0;
    MPI_Sendrecv(&given_bytes, 1, MPI_UINT64_T, peer_of(to, true), 0, &got_bytes, 1, MPI_UINT64_T,
                 peer_of(from, true), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    VECTOR_RESERVE(*got, got_bytes);
    got->count = got_bytes;
    for (size_t at = 0; at < MAX(given_bytes, got_bytes); at += MAX_MESSAGE_BYTES)
        MPI_Sendrecv(at < given_bytes ? given->items + at : NULL, part_at(at, given_bytes),
                     MPI_BYTE, peer_of(to, at < given_bytes), 1,
                     at < got_bytes ? got->items + at : NULL, part_at(at, got_bytes), MPI_BYTE,
                     peer_of(from, at < got_bytes), 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static bool has_joined;

/* MPI's own errors end all mergers, as they do by default. */
bool launch_join(struct mergers *mergers, char **argv, GError **error)
{
    (void)argv, (void)error;
    int provided, index, count;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &index);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    *mergers = (struct mergers){(uint32_t)index, (uint32_t)count, broadcast, swap};
    return has_joined = true;
}

void launch_leave(void)
{
    if (has_joined)
        MPI_Finalize();
}
