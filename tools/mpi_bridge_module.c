#include "formats/compiler.h"
#include "tools/mpi_bridge.h"

#include <mpi.h>

enum {
    MAX_MESSAGE_BYTES = 1 << 30,
};

static int part_at(size_t at, size_t size_bytes)
{
    size_t left_bytes = at < size_bytes ? size_bytes - at : 0;
    return left_bytes < MAX_MESSAGE_BYTES ? (int)left_bytes : MAX_MESSAGE_BYTES;
}

static void start(int *rank, int *rank_count)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, rank_count);
}

static void finish(void)
{
    MPI_Finalize();
}

static void broadcast(int root, void *bytes, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes; at += MAX_MESSAGE_BYTES)
        MPI_Bcast((char *)bytes + at, part_at(at, size_bytes), MPI_BYTE, root, MPI_COMM_WORLD);
}

static void swap(int to, const void *given, size_t given_bytes, int from, void *got,
                 size_t got_bytes)
{
    for (size_t at = 0; at < given_bytes || at < got_bytes; at += MAX_MESSAGE_BYTES) {
        int sent = part_at(at, given_bytes), received = part_at(at, got_bytes);
        MPI_Sendrecv(sent ? (const char *)given + at : NULL, sent, MPI_BYTE,
                     sent ? to : MPI_PROC_NULL, 0, received ? (char *)got + at : NULL, received,
                     MPI_BYTE, received ? from : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

EXPORTED const struct mpi_bridge ranktape_mpi_bridge = {start, finish, broadcast, swap};
