#include "tools/mpi_loader.h"

#include "tools/own_files.h"

#include <dlfcn.h>

/* MPICH, Intel MPI and MVAPICH share one binary interface, but not one name. */
static void *open_mpich(void)
{
    static const char *const names[] = {"libmpi.so.12", "libmpi.so.0", "libmpich.so.12"};
    void *library = NULL;
    for (size_t at = 0; !library && at < G_N_ELEMENTS(names); at++)
        library = dlopen(names[at], RTLD_LAZY | RTLD_GLOBAL);
    return library;
}

const struct mpi_bridge *mpi_load(const char *family, const char **path, GError **error)
{
    g_autofree char *name = g_strdup_printf("libmerge-%s.so", family);
    g_autofree char *module_path = own_file(name, error);
    if (!module_path)
        return NULL;
    bool is_linked = !g_str_equal(family, "mpich");
    void *library = is_linked ? NULL : open_mpich();
    void *module = is_linked || library ? dlopen(module_path, RTLD_NOW) : NULL;
    const struct mpi_bridge *bridge = module ? dlsym(module, MPI_BRIDGE_SYMBOL) : NULL;
    Dl_info holder;
    if (!bridge)
        fail(error, "%s", dlerror());
    else if (path && dladdr(dlsym(is_linked ? module : library, "MPI_Comm_rank"), &holder))
        *path = holder.dli_fname;
    return bridge;
}
