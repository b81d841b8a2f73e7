#include "tools/own_files.h"

char *own_file(const char *name, GError **error)
{
    static const char *const folders[] = {".",         "../tools",  "../report",
                                          "../viewer", "../tracer", LIBDIR_FROM_BINDIR};
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    for (size_t at = 0; at < G_N_ELEMENTS(folders); at++) {
        g_autofree char *relative = g_build_filename(self, "..", folders[at], name, NULL);
        g_autofree char *path = g_canonicalize_filename(relative, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    fail(error, "%s is not installed with %s", name, self);
    return NULL;
}
