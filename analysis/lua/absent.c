#include "analysis/lua/script.h"

bool script_load(const char *path, GError **error)
{
    return fail(error, "%s: this Ranktape was built without Lua", path);
}

bool script_run(const char *path, G_GNUC_UNUSED GBytes *text, GError **error)
{
    return script_load(path, error);
}
