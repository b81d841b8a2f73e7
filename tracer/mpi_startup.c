/* Starts MPI, and then the recording, whose name and rank are known only afterwards. */
#include "collector/settings.h"
#include "formats/checksum.h"
#include "tracer/mpi_requests.h"
#include "tracer/mpi_sizes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

MPI_Request ready_request;

/* Only the hash is kept: Open MPI's value is a key. */
static uint64_t hash_variable(const char *name, uint64_t hash)
{
    const char *value = getenv(name);
    return value ? hash_bytes(value, strlen(value), hash) : hash;
}

static void identify_job(struct recording_header *header)
{
    int rank, rank_count;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    header->rank = (uint32_t)rank;
    header->rank_count = (uint32_t)rank_count;
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    header->is_spawned = parent != MPI_COMM_NULL;

    header->job_id = hash_variable("OMPI_MCA_orte_precondition_transports", 0);
    header->job_id = hash_variable("SLURM_JOB_ID", header->job_id);
    header->world_id = hash_variable("PMIX_NAMESPACE", header->job_id);
    /* mpirun starts its daemons with srun, so only then do the ranks' steps differ. */
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        header->world_id = hash_variable("SLURM_STEP_ID", header->world_id);
    header->world_id = hash_number(header->rank_count, header->world_id);
    if (rank_count == 1)
        header->world_id = hash_number((uint64_t)header->start_unix_ns, header->world_id);
}

static void find_ready_request(void)
{
    MPI_Request request;
    PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request);
    ready_request = request;
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

static bool start_recording(const struct startup_call *startup, struct recording_header *header)
{
    clock_calibrate(header);
    identify_job(header);
    if (header->rank == 0)
        settings_check_names();

    int thread_level;
    PMPI_Query_thread(&thread_level);
    if (!recorders_start(header) || !request_table_start(thread_level == MPI_THREAD_MULTIPLE) ||
        !communicators_start())
        return false;
    sizes_start();
    find_ready_request();

    struct call call;
    if (!call_begin(&call, startup->id, startup->site, __builtin_frame_address(0), NO_HANDLE,
                    NO_HANDLE))
        return false;
    call_enter_at(&call, header->anchors[0].ticks >> header->tick_shift);
    call_returned(&call, MPI_SUCCESS);
    call_leave(&call);
    return true;
}

static int start(const struct startup_call *startup, const any_function real[CALL_COUNT],
                 any_function routes[CALL_COUNT])
{
    memcpy(real_functions, real, sizeof real_functions);
    struct recording_header header = {.process_id = (uint32_t)getpid()};
    gethostname(header.host, sizeof header.host - 1);
    snprintf(header.program, sizeof header.program, "%s", program_invocation_short_name);
    clock_start(&header);

    int result = startup_call_through(startup, real);
    int saved_errno = errno;
    bool is_recording = result == MPI_SUCCESS && start_recording(startup, &header);
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        routes[id] = is_recording ? wrappers[id] : real[id];
    errno = saved_errno;
    return result;
}

EXPORTED const struct backend ranktape_backend = {(any_function)PMPI_Init, start, shapes_forget};
