#include "tracer/call_sites.h"

#include "collector/settings.h"
#include "tracer/python_site.h"

enum {
    MAX_SKIPPED_FRAMES = 12, /* ours, and a binding's few */
};

enum site_origin {
    ORIGIN_UNKNOWN,
    ORIGIN_USER,
    ORIGIN_PYTHON,
    ORIGIN_BINDING, /* a way from another language to MPI */
    ORIGIN_MPI,     /* or the tracer */
};

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes;
}

static enum site_origin origin_of_module(const char *path)
{
    static const char *const bindings[] = {"libmpi_",      "libmpifort",  "libmpicxx", "libffi",
                                           "libmpichfort", "libmpichcxx", NULL};
    static const char *const mpi[] = {"libmpi.", "libmpich", "libmca_", "mca_", "libtrace", NULL};
    if (starts_with_any(basename(path), bindings))
        return ORIGIN_BINDING;
    if (starts_with_any(basename(path), mpi))
        return ORIGIN_MPI;
    return strstr(path, "/mpi4py/MPI.") || strstr(path, "/_ctypes.") ? ORIGIN_PYTHON : ORIGIN_USER;
}

HOT_INLINE enum site_origin origin_of(struct recorder *recorder, uintptr_t address)
{
    struct site_note *note = recorder_note(recorder, address);
    if (UNLIKELY(!note->origin))
        note->origin = note->module ? origin_of_module(note->module->path) : ORIGIN_USER;
    return note->origin;
}

/* False if the way is lost. */
static bool walk_to_user(struct stack_walk *walk, struct recorder *recorder, uintptr_t from)
{
    bool has_met = false;
    for (int depth = 0; depth < MAX_SKIPPED_FRAMES; depth++) {
        has_met |= walk->address == from;
        if (origin_of(recorder, walk->address) < ORIGIN_BINDING && has_met)
            return true;
        if (!stack_walk_step(walk))
            break;
    }
    return false;
}

void callers_find(struct callers *callers, struct recorder *recorder, uintptr_t return_address,
                  const void *frame, uintptr_t caller_stack)
{
    struct stack_walk walk;
    stack_walk_from_call(&walk, recorder->stack, frame, caller_stack);
    bool is_found = walk_to_user(&walk, recorder, return_address);
    callers->addresses[0] = is_found ? walk.address : return_address;
    callers->count = 1;
    callers->is_script = false;
    if (origin_of(recorder, callers->addresses[0]) == ORIGIN_PYTHON)
        python_site_find(callers);
    for (int skipped = 0; is_found && !callers->is_script && skipped < MAX_SKIPPED_FRAMES &&
                          callers->count < settings.caller_count && stack_walk_step(&walk);) {
        if (origin_of(recorder, walk.address) >= ORIGIN_BINDING)
            skipped++;
        else
            callers->addresses[callers->count++] = walk.address;
    }
}

bool call_site_is_callback(struct recorder *recorder, const void *return_address)
{
    return !recorder->is_in_tool && origin_of(recorder, (uintptr_t)return_address) != ORIGIN_MPI;
}
