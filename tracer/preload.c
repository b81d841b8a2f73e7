/* libtrace.so itself: the exported MPI symbols. Each jumps through a table, first to the real
 * function and, once a known MPI has started, to its wrapper. Until then nothing else is loaded,
 * so a shell or a launcher that inherits the preload is left alone. */
#include "collector/warn.h"
#include "tracer/backend.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ERROR_OTHER = 16, /* MPI_ERR_OTHER in Open MPI, and a failure anywhere */
};

#define CALL_NAME(id, name, call_class, layout) #name,
static const char *const call_names[CALL_COUNT] = {FOR_EACH_CALL(CALL_NAME)};

extern any_function routes[CALL_COUNT] __attribute__((visibility("hidden")));
static bool saw_startup;
static const struct backend *backend;

static bool is_ours(const void *symbol)
{
    Dl_info own, other;
    return dladdr(&saw_startup, &own) && dladdr(symbol, &other) && own.dli_fbase == other.dli_fbase;
}

static void *find_in_module(const char *path, const char *name)
{
    void *module = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = module ? dlsym(module, name) : NULL;
    if (module)
        dlclose(module);
    return symbol && !is_ours(symbol) ? symbol : NULL;
}

struct nth_module {
    size_t skip_count;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct nth_module *wanted = data;
    snprintf(wanted->path, sizeof wanted->path, "%s", module->dlpi_name);
    return wanted->skip_count-- == 0;
}

/* A plug-in's MPI may be visible only from the plug-in. That is where `site` is, unless the plug-in
 * jumped to us as its last act. */
static void *find_symbol(const char *name, const void *site)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    Dl_info caller;
    if (!symbol && dladdr(site, &caller))
        symbol = find_in_module(caller.dli_fname, name);
    for (size_t index = 0; !symbol; index++) {
        struct nth_module module = {index};
        if (!dl_iterate_phdr(copy_nth_path, &module))
            break;
        symbol = find_in_module(module.path, name);
    }
    dlerror();
    return symbol;
}

static int missing_function(void)
{
    warn_user("the program called MPI, but has loaded no MPI library");
    return ERROR_OTHER;
}

static any_function find_real(enum call_id id, const void *site)
{
    void *real = find_symbol(call_names[id], site);
    return real ? (any_function)real : (any_function)missing_function;
}

/* Every argument of an MPI call is an integer or a pointer, and none has more than twelve. */
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l

#define FIRST_CALL(id, name, call_class, layout)                                                   \
    static int first_##name(WORDS(uintptr_t))                                                      \
    {                                                                                              \
        routes[id] = find_real(id, __builtin_return_address(0));                                   \
        return ((int (*)(WORDS(uintptr_t)))routes[id])(WORDS());                                   \
    }
FOR_EACH_GENERATED_CALL(FIRST_CALL)

#define FIRST_ROUTE(id, name, call_class, layout) [id] = (any_function)first_##name,
any_function routes[CALL_COUNT] __attribute__((used)) = {FOR_EACH_GENERATED_CALL(FIRST_ROUTE)};

/* A plain jump keeps the arguments, whatever their types, and the caller's return address. */
#if defined(__x86_64__)
#define JUMP(id) "jmp *routes+8*" #id "(%rip)\n"
#elif defined(__aarch64__)
#define JUMP(id) "adrp x16, routes+8*" #id "\nldr x16, [x16, :lo12:routes+8*" #id "]\nbr x16\n"
#else
#error "libtrace.so needs x86-64 or Arm64"
#endif

#define EXPORT_JUMP(id, name, call_class, layout)                                                  \
    __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.type " #name ", %function\n" #name \
            ":\n" JUMP(id) ".size " #name ", .-" #name "\n.popsection");
FOR_EACH_GENERATED_CALL(EXPORT_JUMP)

/* For warnings that come before MPI can say which rank this is. */
static bool is_first_rank(void)
{
    static const char *const names[] = {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        const char *rank = getenv(names[index]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

/* The backend lies beside this library, wherever a link to this one may be. */
static void *open_beside_us(const char *name)
{
    Dl_info self;
    struct link_map *map;
    char path[2 * PATH_MAX], origin[PATH_MAX];
    if (!dladdr1(&saw_startup, &self, (void **)&map, RTLD_DL_LINKMAP) ||
        dlinfo(map, RTLD_DI_ORIGIN, origin) != 0)
        return NULL;
    snprintf(path, sizeof path, "%s/%s", origin, basename(self.dli_fname));
    if (!realpath(path, origin))
        return NULL;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(origin) - origin), origin, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static const struct backend *load_backend(const void *site)
{
    const char *cause = "this MPI is not Open MPI";
    if (find_symbol("ompi_mpi_comm_world", site)) {
        void *library = open_beside_us("libtrace-openmpi.so");
        const struct backend *loaded = library ? dlsym(library, BACKEND_SYMBOL) : NULL;
        if (loaded && loaded->linked_init == (any_function)find_symbol("PMPI_Init", site))
            return loaded;
        cause = loaded ? "this Open MPI is not the one that libtrace.so was built for" : dlerror();
    }
    if (is_first_rank())
        warn_user("%s. The program runs on, unrecorded", cause ? cause : strerror(errno));
    return NULL;
}

static int start(const struct startup_call *call)
{
    int saved_errno = errno;
    bool is_recorded = !saw_startup && (backend = load_backend(call->site));
    saw_startup = true;
    any_function real[CALL_COUNT];
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        real[id] = find_real(id, call->site);
    errno = saved_errno;
    if (is_recorded)
        return backend->start(call, real, routes);
    return startup_call_through(call, real);
}

EXPORTED int MPI_Init(int *argc, char ***argv);
EXPORTED int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);

int MPI_Init(int *argc, char ***argv)
{
    return start(&(struct startup_call){CALL_MPI_Init, __builtin_return_address(0), argc, argv});
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return start(&(struct startup_call){CALL_MPI_Init_thread, __builtin_return_address(0), argc,
                                        argv, required, provided});
}

/* The next library may be loaded where this one was, and its call sites must not pass for these. */
EXPORTED int dlclose(void *handle)
{
    static int (*_Atomic real_dlclose)(void *);
    if (!real_dlclose)
        real_dlclose = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    int result = real_dlclose(handle);
    if (backend)
        backend->forget_sites();
    return result;
}

__attribute__((destructor)) static void explain_missing_recording(void)
{
    int (*initialized)(int *) = saw_startup ? NULL : dlsym(RTLD_DEFAULT, "PMPI_Initialized");
    int is_started = 0;
    if (initialized && initialized(&is_started) == 0 && is_started && is_first_rank())
        warn_user("nothing was recorded, because MPI was not started through its C interface");
}
