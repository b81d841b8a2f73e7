/* Starts MPI, and then the recording, whose name and rank are known only afterwards. */
#include "collector/definitions.h"
#include "collector/marks.h"
#include "collector/session.h"
#include "collector/settings.h"
#include "collector/watcher.h"
#include "formats/checksum.h"
#include "tracer/mpi_requests.h"
#include "tracer/mpi_sizes.h"
#include "tracer/mpi_spawn.h"
#include "tracer/openmp.h"

#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct sampler_signals signals;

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

static void describe_mpi(int thread_level)
{
    static const char *const levels[] = {"single", "funneled", "serialized", "multiple"};
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, major, minor;
    PMPI_Get_library_version(library, &length);
    PMPI_Get_version(&major, &minor);
    library[strcspn(library, ",\n")] = '\0';
    for (char *tab; (tab = strchr(library, '\t'));)
        *tab = ' ';
    definitions_add_fact(OF_RANK, "mpi_library", "%s", library);
    definitions_add_fact(OF_RANK, "mpi_standard", "%d.%d", major, minor);
    definitions_add_fact(OF_RANK, "mpi_threads", "%s", levels[thread_level & 3]);
}

static bool start_recording(const struct startup_call *startup, struct recording_header *header)
{
    clock_calibrate(header);
    identify_job(header);
    settings_load(header->rank == 0 && !header->is_spawned);

    int thread_level;
    PMPI_Query_thread(&thread_level);
    if (!session_start(header, &signals, call_name) ||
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

static int start(const struct startup_call *startup, bool *is_recording)
{
    struct recording_header header = {.process_id = (uint32_t)getpid()};
    gethostname(header.host, sizeof header.host - 1);
    snprintf(header.program, sizeof header.program, "%s", program_invocation_short_name);
    clock_start(&header);
    counters_warm_up();

    int result = startup_call_through(startup);
    int saved_errno = errno;
    HOLD_CANCELLATION;
    /* libxml2, which hwloc loads, divides by zero as it starts. The watcher inherits no traps. */
    fenv_t floats;
    feholdexcept(&floats);
    *is_recording = result == MPI_SUCCESS && start_recording(startup, &header);
    counters_cool_down();
    fesetenv(&floats);
    errno = saved_errno;
    return result;
}

static void before_unload(void)
{
    if (rank_file_is_open())
        watcher_store_samples();
}

/* The next library may be loaded where this one was, and its call sites must not pass for these. */
static void after_unload(void)
{
    before_unload();
    shapes_forget();
}

static void thread_begins(void)
{
    thread_arrive();
}

static bool is_in_call(void)
{
    return this_thread && this_thread->recorder && this_thread->recorder->open_frame;
}

EXPORTED const struct backend ranktape_backend = {
    .wrappers = wrappers,
    .real_functions = real_functions,
    .start = start,
    .hand_over = call_hand_over,
    .before_unload = before_unload,
    .after_unload = after_unload,
    .adopt_thread = threads_adopt,
    .thread_begins = thread_begins,
    .thread_ends = thread_leave,
    .is_in_call = is_in_call,
    .signals = &signals,
    .yield_signal = sampler_yield_signal,
    .mark = marks_add,
    .pause = marks_pause,
    .openmp = &openmp_events,
};
