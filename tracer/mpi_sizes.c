#include "tracer/mpi_sizes.h"

#include "tracer/mpi_queries.h"

struct known_type known_types[1 << KNOWN_TYPE_BITS];

uint64_t ask_type_bytes(MPI_Datatype type)
{
    MPI_Count size_bytes;
    if (!type_may_be_asked(type) || pmpi.Type_size_x(type, &size_bytes) != MPI_SUCCESS)
        return 0;
    return size_bytes > 0 ? (uint64_t)size_bytes : 0;
}

void sizes_start(void)
{
    /* The commonest come last, and so win a shared slot. */
    const MPI_Datatype types[] = {
        MPI_LOGICAL,
        MPI_CHARACTER,
        MPI_DOUBLE_COMPLEX,
        MPI_REAL8,
        MPI_REAL,
        MPI_INTEGER,
        MPI_DOUBLE_PRECISION,
        MPI_PACKED,
        MPI_DOUBLE_INT,
        MPI_C_DOUBLE_COMPLEX,
        MPI_UNSIGNED_CHAR,
        MPI_UINT32_T,
        MPI_INT32_T,
        MPI_UINT64_T,
        MPI_INT64_T,
        MPI_UNSIGNED,
        MPI_UNSIGNED_LONG,
        MPI_LONG_LONG,
        MPI_LONG,
        MPI_FLOAT,
        MPI_CHAR,
        MPI_BYTE,
        MPI_INT,
        MPI_DOUBLE,
    };
    for (size_t index = 0; index < sizeof types / sizeof *types; index++)
        *known_type_slot(types[index]) =
            (struct known_type){types[index], ask_type_bytes(types[index])};
}

static int64_t count_at(struct counts counts, int peer)
{
    return counts.value_bytes == sizeof(int) ? ((const int *)counts.values)[peer]
                                             : ((const MPI_Count *)counts.values)[peer];
}

uint64_t range_bytes(int first_peer, int peer_count, struct counts counts, MPI_Datatype type)
{
    int64_t count = 0;
    for (int peer = first_peer; counts.values && peer < first_peer + peer_count; peer++)
        count += count_at(counts, peer);
    return bytes(count, type);
}

uint64_t typed_bytes(int peer_count, struct counts counts, const MPI_Datatype *types)
{
    uint64_t size_bytes = 0;
    for (int peer = 0; counts.values && types && peer < peer_count; peer++)
        size_bytes += bytes(count_at(counts, peer), types[peer]);
    return size_bytes;
}
