#include "tracer/gomp_runtimes.h"

#include "collector/warn.h"
#include "formats/compiler.h"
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

/* A module that uses OpenMP. All its functions are found at once, by the thread that starts its
 * first region: with several runtimes that takes the loader, for which a worker in a library's
 * constructor would wait for ever. */
struct user {
    struct user *next;
    uintptr_t begin;
    uintptr_t end;
    _Atomic uint64_t unload_count; /* it holds only while this is the current one */
    atomic_bool is_heard;
    void *_Atomic functions[GOMP_COUNT];
};

static struct user *_Atomic users;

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

    for (size_t id = 0; id < GOMP_COUNT; id++)
        user->functions[id] = lookup_as_bound(names[id], versions[id], &module);
    struct loaded_module runtime;
    user->is_heard =
        lookup_module_at(lookup_as_bound("__kmpc_fork_call", "VERSION", &module), &runtime) &&
        (uintptr_t)user->functions[ID_GOMP_parallel] - runtime.begin < runtime.end - runtime.begin;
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
