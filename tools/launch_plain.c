#include "tools/launch.h"

#include <unistd.h>

static const char *family_of_launcher(void)
{
    static const struct {
        const char *sign;
        const char *size;
        const char *family;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "openmpi"},
        {"PMI_RANK", "PMI_SIZE", "mpich"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "openmpi"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(launchers); index++) {
        const char *size = g_getenv(launchers[index].size);
        if (g_getenv(launchers[index].sign) && size)
            return g_str_equal(size, "1") ? NULL : launchers[index].family;
    }
    return NULL;
}

bool launch_join(struct mergers *mergers, char **argv, GError **error)
{
    (void)mergers;
    const char *family = family_of_launcher();
    if (!family)
        return true;
    g_autofree char *own = g_file_read_link("/proc/self/exe", error);
    if (!own)
        return false;
    g_autofree char *twin = g_strconcat(own, "-", family, NULL);
    execv(twin, argv);
    fail_with_errno(error, twin);
    g_prefix_error(error,
                   "Ranktape was not built for this launcher's MPI; --alone merges without: ");
    return false;
}

void launch_leave(void)
{
}
