#include "tools/extensions.h"

#include "analysis/api/plugin.h"
#include "analysis/lua/script.h"
#include "analysis/registry.h"

static bool load_each(GStrv paths, bool (*load)(const char *path, GError **error), GError **error)
{
    for (; paths && *paths; paths++) {
        if (!load(*paths, error))
            return false;
    }
    return true;
}

bool extensions_load(const struct extensions *extensions, GError **error)
{
    return load_each(extensions->plugins, plugin_load, error) &&
           load_each(extensions->scripts, script_load, error);
}

bool extensions_choose_table(const struct extensions *extensions, char **name, GError **error)
{
    GStrv paths = extensions->scripts ? extensions->scripts : extensions->plugins;
    if (!paths)
        return true;
    if (!analysis_added_at(0))
        return fail(error, "%s: defines no table; for a semantic function, give --cfg", *paths);
    g_autoptr(GString) names = g_string_new(analysis_added_at(0)->name);
    for (size_t index = 1; analysis_added_at(index); index++)
        g_string_append_printf(names, ", %s", analysis_added_at(index)->name);
    if (analysis_added_at(1))
        return fail(error, "choose a table with --table; your own are: %s", names->str);
    *name = g_strdup(names->str);
    return true;
}
