/* Starts MPI, and then the recording, whose name and rank are known only afterwards. */
#include "collector/definitions.h"
#include "collector/session.h"
#include "collector/settings.h"
#include "formats/checksum.h"
#include "tracer/backend_parts.h"
#include "tracer/mpi_queries.h"
#include "tracer/mpi_requests.h"
#include "tracer/mpi_sizes.h"
#include "tracer/mpi_spawn.h"

struct attempt {
    const struct startup_call *startup;
    int result;
};

static void identify_job(struct recording_header *header)
{
    int rank, rank_count;
    pmpi.Comm_rank(MPI_COMM_WORLD, &rank);
    pmpi.Comm_size(MPI_COMM_WORLD, &rank_count);
    header->rank = (uint32_t)rank;
    header->rank_count = (uint32_t)rank_count;
    MPI_Comm parent;
    pmpi.Comm_get_parent(&parent);
    header->is_spawned = parent != MPI_COMM_NULL;

    family_name_job(&header->job_id, &header->world_id);
    header->world_id = hash_number(header->rank_count, header->world_id);
    if (rank_count == 1)
        header->world_id = hash_number((uint64_t)header->start_unix_ns, header->world_id);
}

static void describe_mpi(int thread_level)
{
    static const char *const levels[] = {"single", "funneled", "serialized", "multiple"};
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, major, minor;
    pmpi.Get_library_version(library, &length);
    pmpi.Get_version(&major, &minor);
    library[strcspn(library, ",\n")] = '\0';
    for (char *tab; (tab = strchr(library, '\t'));)
        *tab = ' ';
    definitions_add_fact(OF_RANK, "mpi_library", "%s", library);
    definitions_add_fact(OF_RANK, "mpi_standard", "%d.%d", major, minor);
    definitions_add_fact(OF_RANK, MPI_THREADS_FACT, "%s", levels[thread_level & 3]);
}

static bool start_recording(struct recording_header *header, void *data)
{
    const struct startup_call *startup = ((const struct attempt *)data)->startup;
    identify_job(header);
    settings_load(header->rank == 0 && !header->is_spawned);

    int thread_level;
    pmpi.Query_thread(&thread_level);
    if (!session_start(header, &backend_signals, call_name) ||
        !request_table_start(thread_level == MPI_THREAD_MULTIPLE) ||
        !communicators_start(header->is_spawned ? header->world_id : WORLD_KEY))
        return false;
    describe_mpi(thread_level);
    spawn_meet_parent();
    openmp_start();
    sizes_start();
    family_start();

    struct call call;
    if (!call_begin(&call, startup->id, startup->site, __builtin_frame_address(0),
                    __builtin_dwarf_cfa(), 0, NO_HANDLE))
        return false;
    call_enter_at(&call, header->anchors[0].ticks >> header->tick_shift);
    call_returned(&call, MPI_SUCCESS);
    call_leave(&call);
    return true;
}

static bool start_mpi(void *data)
{
    struct attempt *attempt = data;
    return (attempt->result = startup_call_through(attempt->startup)) == MPI_SUCCESS;
}

static int start(const struct startup_call *startup, bool *is_recording)
{
    struct attempt attempt = {startup};
    *is_recording = backend_start(start_mpi, start_recording, &attempt);
    return attempt.result;
}

EXPORTED const struct backend ranktape_backend = {
    .wrappers = wrappers,
    .real_functions = real_functions,
    .bind = queries_bind,
    .start = start,
    .before_exit = errors_note_exit,
    .before_error = errors_note_if_fatal,
    .hand_over = call_hand_over,
    BACKEND_PARTS,
};
