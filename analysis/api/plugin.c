#include "analysis/api/plugin.h"

#include "analysis/api/errors.h"

#include <dlfcn.h>

bool plugin_load(const char *path, GError **error)
{
    g_autofree char *whole_path = realpath(path, NULL);
    if (!whole_path)
        return fail_with_errno(error, path);
    if (!g_file_test(whole_path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: not a plain file", path);
    void *library = dlopen(whole_path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(error, "%s: cannot be loaded: %s", path, dlerror());
    int (*start)(void) = dlsym(library, "ranktape_plugin");
    if (!start)
        return fail(error, "%s: is no plug-in, since it does not define ranktape_plugin()", path);
    api_forget_error();
    if (start() == 0)
        return true;
    api_take_error(error, "ranktape_plugin");
    g_prefix_error(error, "%s: ", path);
    return false;
}
