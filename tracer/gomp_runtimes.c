#include "tracer/gomp_runtimes.h"

#include "collector/warn.h"
#include "formats/compiler.h"
#include "tracer/exports.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define GOMP_NAME(name, version) #name,
#define GOMP_VERSION(name, version) version,
static const char *const names[GOMP_COUNT] = {GOMP_FUNCTIONS(GOMP_NAME)};
static const char *const versions[GOMP_COUNT] = {GOMP_FUNCTIONS(GOMP_VERSION)};

/* A module that uses OpenMP. Its functions are found without the loader, for which a thread that a
 * library's constructor has set to work would wait for ever. */
struct user {
    struct user *next;
    uintptr_t begin;
    uintptr_t end;
    _Atomic uint64_t unload_count; /* it holds only while this is the current one */
    atomic_bool is_heard;
    void *_Atomic functions[GOMP_COUNT];
};

static struct user *_Atomic users;

/* What every library can see, as of the last dlopen(). */
static void *_Atomic global_functions[GOMP_COUNT];
static atomic_bool knows_global_functions;

static void *find_global(enum gomp_id id)
{
    return dlvsym(RTLD_NEXT, names[id], versions[id]);
}

void gomp_note_global_runtime(void)
{
    static void *_Atomic noted_barrier;
    void *barrier = find_global(ID_GOMP_barrier);
    for (enum gomp_id id = 0; barrier != noted_barrier && id < GOMP_COUNT; id++)
        global_functions[id] = find_global(id);
    noted_barrier = barrier;
    knows_global_functions = true;
    dlerror();
}

/* Python packages each bring their own runtime. One that became global only later is not the one
 * that the module's other calls go to. */
static void *as_bound(const struct loaded_module *module, void *global, void *own)
{
    struct loaded_module globals, owns;
    if (!global || !lookup_module_at(global, &globals))
        return own;
    lookup_module_at(own, &owns);
    return globals.place < module->place || globals.place < owns.place ? global : own;
}

static void find_functions(struct user *user, const struct loaded_module *module)
{
    void *own[GOMP_COUNT], *only;
    bool has_own = false;
    for (enum gomp_id id = 0; id < GOMP_COUNT; id++) {
        if (exports_find(names[id], &only) < 2) {
            user->functions[id] = only;
            continue;
        }
        /* Before the first dlopen(), no constructor holds the loader. */
        if (!knows_global_functions)
            gomp_note_global_runtime();
        if (!has_own)
            exports_find_for(module->path, names, GOMP_COUNT, own);
        has_own = true;
        user->functions[id] = as_bound(module, global_functions[id], own[id]);
    }
    struct loaded_module runtime;
    lookup_module_at(user->functions[ID_GOMP_parallel], &runtime);
    user->is_heard = exports_find_in(runtime.path, "__kmpc_fork_call");
}

static struct user *meet_user(const void *site)
{
    struct loaded_module module;
    uint64_t count = unload_count;
    lookup_module_at(site, &module);
    struct user *user = users;
    while (user && (user->begin != module.begin || user->end != module.end))
        user = user->next;
    bool is_new = !user;
    if (is_new && !(user = calloc(1, sizeof *user)))
        return NULL;

    find_functions(user, &module);
    user->unload_count = count;
    if (is_new) {
        user->begin = module.begin;
        user->end = module.end;
        user->next = users;
        while (!atomic_compare_exchange_weak(&users, &user->next, user))
            continue;
    }
    return user;
}

RARE static struct gomp_function find_slowly(struct user *user, enum gomp_id id, const void *site)
{
    int saved_errno = errno;
    user = user ? user : meet_user(site);
    /* A call that was its function's last act seems to come from that function's caller. */
    void *real = user && user->functions[id] ? user->functions[id]
                                             : lookup_next_version(names[id], versions[id], site);
    if (!real) {
        warn_user("the program called %s, which no library of its own has", names[id]);
        _exit(127);
    }
    if (user)
        user->functions[id] = real;
    errno = saved_errno;
    return (struct gomp_function){real, user && user->is_heard};
}

struct gomp_function gomp_function_for(enum gomp_id id, const void *site)
{
    struct user *user = users;
    while (user && ((uintptr_t)site - user->begin >= user->end - user->begin ||
                    user->unload_count != unload_count))
        user = user->next;
    void *real = user ? user->functions[id] : NULL;
    return real ? (struct gomp_function){real, user->is_heard} : find_slowly(user, id, site);
}
