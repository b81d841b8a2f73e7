#include "analysis/lua/script.h"

bool script_load(const char *path, GError **error)
{
    return fail(error, "%s: this Ranktape was built without Lua", path);
}
