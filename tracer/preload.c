/* libtrace.so itself: the exported MPI symbols. Each jumps through a table, first to the real
 * function and, once a known MPI has started, to its wrapper. Until then nothing else is loaded,
 * so a shell or a launcher that inherits the preload is left alone.
 *
 * Each call is exported under its PMPI name too, because that is what Open MPI's Fortran bindings
 * call, and what a tool in front of us calls. */
#include "tracer/preload.h"
#include "collector/launcher.h"
#include "collector/warn.h"
#include "tracer/backend.h"
#include "tracer/detour.h"
#include "tracer/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

enum {
    ERROR_OTHER = 15, /* an error class in any MPI */
};

/* A call has two entries in the tables: 2 * id for its MPI name, and the next for its PMPI name. */
#define ENTRY_NAMES(id, name, ...) #name, "P" #name,
static const char *const entry_names[2 * CALL_COUNT] = {FOR_EACH_CALL(ENTRY_NAMES)};

__attribute__((visibility("hidden"))) void detour(void);
__attribute__((used)) static any_function routes[] = {[0 ... 2 * CALL_COUNT - 1] = detour};
static any_function tools[2 * CALL_COUNT]; /* a PMPI tool's functions, between us and MPI */
static const struct backend *backend;
static bool saw_startup;
const struct backend *_Atomic recording;

static int missing_function(void)
{
    warn_user("the program called an MPI function that no library of its own has");
    return ERROR_OTHER;
}

__attribute__((used)) static any_function find_route(uintptr_t first, uintptr_t second,
                                                     size_t entry, const void *site)
{
    (void)first, (void)second;
    if (tools[entry]) {
        backend->hand_over(site, tools[entry]);
        return backend->wrappers[entry / 2];
    }
    int saved_errno = errno;
    any_function real = (any_function)lookup_next(entry_names[entry], site);
    errno = saved_errno;
    return real ? routes[entry] = real : (any_function)missing_function;
}

ASSEMBLY_FUNCTION("detour", ".hidden detour\n" DETOUR("find_route"))

#define EXPORT_JUMPS(id, name, ...)                                                                \
    ASSEMBLY_FUNCTION(#name, JUMP_THROUGH("routes", "(2*" #id ")"))                                \
    ASSEMBLY_FUNCTION("P" #name, JUMP_THROUGH("routes", "(2*" #id "+1)"))
FOR_EACH_GENERATED_CALL(EXPORT_JUMPS)

static const struct backend *load_backend(const void *site)
{
    static const struct {
        const char *telltale;
        const char *library;
    } families[] = {
        {"ompi_mpi_comm_world", "libtrace-openmpi.so"},
        {"MPIR_Dup_fn", "libtrace-mpich.so"},
    };
    const char *cause = "this MPI is neither Open MPI nor MPICH";
    void *initialized = lookup_next("PMPI_Initialized", site);
    void *mpi = initialized ? lookup_library_of(initialized) : NULL;
    for (size_t index = 0; mpi && index < sizeof families / sizeof *families; index++) {
        if (!lookup_symbol(mpi, families[index].telltale))
            continue;
        void *library = lookup_open_beside_us(families[index].library);
        const struct backend *loaded = library ? lookup_symbol(library, BACKEND_SYMBOL) : NULL;
        /* Open MPI's handles are addresses, so its wrappers are linked to one library. */
        void *linked = loaded ? lookup_symbol(library, "PMPI_Initialized") : NULL;
        if (loaded && (!linked || linked == initialized) && loaded->bind(mpi, lookup_symbol))
            return loaded;
        cause =
            loaded ? "this MPI library is not the one that libtrace.so was built for" : dlerror();
        break;
    }
    if (launcher_is_first_rank())
        warn_user("%s. The program runs on, unrecorded", cause ? cause : strerror(errno));
    return NULL;
}

static void route_to_wrappers(const void *site)
{
    void *mpi = lookup_library_of(lookup_next("PMPI_Initialized", site));
    for (size_t id = 0, entry = 0; id < CALL_COUNT; id++, entry += 2) {
        void *real = backend->wrappers[id] ? lookup_symbol(mpi, entry_names[entry + 1]) : NULL;
        if (!real)
            continue;
        void *next = lookup_symbol(RTLD_NEXT, entry_names[entry]);
        backend->real_functions[id] = (any_function)real;
        tools[entry] = next != lookup_symbol(mpi, entry_names[entry]) ? (any_function)next : NULL;
        routes[entry] = tools[entry] ? detour : backend->wrappers[id];
        routes[entry + 1] = backend->wrappers[id];
    }
    dlerror();
}

static void hand_over(void)
{
    recording = backend;
    threads_hand_over();
    api_hand_over();
}

__attribute__((constructor)) static void start_without_mpi(void)
{
    int saved_errno = errno;
    void *library = preload_is_alone() ? lookup_open_beside_us("libtrace-alone.so") : NULL;
    if (library && (backend = lookup_symbol(library, BACKEND_SYMBOL))) {
        threads_set_starting_mpi(true);
        backend->start(NULL, &saw_startup);
        threads_set_starting_mpi(false);
    }
    if (saw_startup)
        hand_over();
    errno = saved_errno;
}

static int start(struct startup_call call, bool is_profiling_name)
{
    int saved_errno = errno;
    call.real = (any_function)lookup_next(entry_names[2 * call.id + is_profiling_name], call.site);
    if (!call.real)
        return missing_function();
    if (recording && recording->finish)
        warn_user("the program loaded MPI after its recording began, so its MPI calls count as "
                  "computing. Start it with mpirun");
    /* A tool's MPI_Init comes back here, for PMPI_Init. */
    bool is_first = !saw_startup, is_recording = false;
    saw_startup = true;
    if (is_first)
        backend = load_backend(call.site);
    errno = saved_errno;
    if (!is_first || !backend)
        return startup_call_through(&call);

    threads_set_starting_mpi(true);
    int result = backend->start(&call, &is_recording);
    threads_set_starting_mpi(false);
    saved_errno = errno;
    if (is_recording) {
        route_to_wrappers(call.site);
        hand_over();
    }
    errno = saved_errno;
    return result;
}

#define EXPORT_STARTUP(prefix, is_profiling_name)                                                  \
    EXPORTED int prefix##_Init(int *argc, char ***argv);                                           \
    EXPORTED int prefix##_Init_thread(int *argc, char ***argv, int required, int *provided);       \
    int prefix##_Init(int *argc, char ***argv)                                                     \
    {                                                                                              \
        return start(                                                                              \
            (struct startup_call){CALL_MPI_Init, __builtin_return_address(0), argc, argv},         \
            is_profiling_name);                                                                    \
    }                                                                                              \
    int prefix##_Init_thread(int *argc, char ***argv, int required, int *provided)                 \
    {                                                                                              \
        return start((struct startup_call){CALL_MPI_Init_thread, __builtin_return_address(0),      \
                                           argc, argv, required, provided},                        \
                     is_profiling_name);                                                           \
    }
EXPORT_STARTUP(MPI, false)
EXPORT_STARTUP(PMPI, true)

const char *preload_profiling_name(const char *name)
{
    for (size_t entry = 0; entry < 2 * (size_t)CALL_COUNT; entry += 2) {
        if (strcmp(name, entry_names[entry]) == 0)
            return entry_names[entry + 1];
    }
    return NULL;
}

__attribute__((destructor)) static void leave(void)
{
    if (recording && recording->finish)
        recording->finish();
    else if (recording)
        recording->before_exit();
    int (*initialized)(int *) =
        saw_startup ? NULL : lookup_symbol(RTLD_DEFAULT, "PMPI_Initialized");
    int is_started = 0;
    if (initialized && initialized(&is_started) == 0 && is_started && launcher_is_first_rank())
        warn_user("nothing was recorded, because the program reached MPI past libtrace.so");
}
