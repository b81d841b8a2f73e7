#include "merger/import/otf2/archive_files.h"

GStrv archive_list_parts(const char *path)
{
    g_autofree char *folder = g_strndup(path, strlen(path) - strlen(ARCHIVE_ENDING));
    g_autofree char *definitions = g_strconcat(folder, ".def", NULL);
    return g_strdupv((char *[]){(char *)path, definitions, folder, NULL});
}

bool archive_check_name(const char *path, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    return (g_str_has_suffix(name, ARCHIVE_ENDING) && !g_str_equal(name, ARCHIVE_ENDING)) ||
           fail(error, "%s: OTF2 needs a name before " ARCHIVE_ENDING ", and that in lower case",
                path);
}

bool archive_fail_without_library(const char *path, GError **error)
{
    return fail(error,
                "%s: this Ranktape was built without libotf2; install version 3 of it, and "
                "build again with -Dotf2=enabled",
                path);
}
