/* Starts MPI, and then the recording, whose name and rank are known only afterwards. */
#include "collector/settings.h"
#include "formats/checksum.h"
#include "tracer/mpi_requests.h"
#include "tracer/mpi_sizes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

    family_name_job(&header->job_id, &header->world_id);
    header->world_id = hash_number(header->rank_count, header->world_id);
    if (rank_count == 1)
        header->world_id = hash_number((uint64_t)header->start_unix_ns, header->world_id);
}

static bool start_recording(const struct startup_call *startup, struct recording_header *header)
{
    clock_calibrate(header);
    identify_job(header);
    if (header->rank == 0)
        settings_check();

    int thread_level;
    PMPI_Query_thread(&thread_level);
    if (!recorders_start(header) || !request_table_start(thread_level == MPI_THREAD_MULTIPLE) ||
        !communicators_start())
        return false;
    sizes_start();
    family_start();

    struct call call;
    if (!call_begin(&call, startup->id, startup->site, __builtin_frame_address(0), 0, NO_HANDLE))
        return false;
    call_enter_at(&call, header->anchors[0].ticks >> header->tick_shift);
    call_returned(&call, MPI_SUCCESS);
    call_leave(&call);
    return true;
}

static int start(const struct startup_call *startup, bool *is_recording)
{
    struct recording_header header = {.process_id = (uint32_t)getpid()};
    gethostname(header.host, sizeof header.host - 1);
    snprintf(header.program, sizeof header.program, "%s", program_invocation_short_name);
    clock_start(&header);

    int result = startup_call_through(startup);
    int saved_errno = errno;
    *is_recording = result == MPI_SUCCESS && start_recording(startup, &header);
    errno = saved_errno;
    return result;
}

EXPORTED const struct backend ranktape_backend = {wrappers, real_functions, start, call_hand_over,
                                                  shapes_forget};
