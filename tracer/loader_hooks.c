/* dlopen(), which may make an OpenMP runtime global; dlclose(), after which addresses change their
 * meaning; and dlsym(), by which Julia and ctypes would reach MPI past the preload. */
#include "tracer/backend.h"
#include "tracer/detour.h"
#include "tracer/gomp_runtimes.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

#include <errno.h>

_Atomic uint64_t unload_count;

EXPORTED int dlclose(void *handle)
{
    const struct backend *backend = recording;
    if (backend)
        backend->before_unload();
    int result = lookup_close(handle);
    unload_count++;
    if (backend)
        backend->after_unload();
    return result;
}

/* Gives our PMPI function, which leads to the library's own and to no other tool, as was asked. */
static void *find_mpi_function(void *handle, const char *name)
{
    int saved_errno = errno;
    const char *profiling_name = preload_profiling_name(name);
    void *function = profiling_name ? lookup_symbol(handle, profiling_name) : NULL;
    bool is_wrapped = function && function == lookup_symbol(handle, name) &&
                      function == lookup_next(profiling_name, function);
    void *own = is_wrapped ? lookup_library_of(find_mpi_function) : NULL;
    errno = saved_errno;
    return own ? lookup_symbol(own, profiling_name) : lookup_symbol(handle, name);
}

/* A sanitizer's runtime comes here before it has started. */
__attribute__((used, no_sanitize("address", "undefined"))) static void *
choose_dlsym(void *handle, const char *name)
{
    bool may_be_mpi = handle != RTLD_DEFAULT && handle != RTLD_NEXT && name[0] == 'M' &&
                      name[1] == 'P' && name[2] == 'I' && name[3] == '_';
    return may_be_mpi ? find_mpi_function : lookup_real_dlsym();
}

__attribute__((used)) static void *choose_dlopen(void)
{
    int saved_errno = errno;
    gomp_note_global_runtime();
    void *real = NEXT(dlopen);
    errno = saved_errno;
    return real;
}

/* Both end in a jump, since the C library's functions look at their return address. */
ASSEMBLY_FUNCTION("dlsym", DETOUR("choose_dlsym"))
ASSEMBLY_FUNCTION("dlopen", DETOUR("choose_dlopen"))
