#include "analysis/lua/script.h"

#include "analysis/lua/interpreter.h"

#include <sys/stat.h>

enum {
    MAX_SCRIPT_BYTES = 64 << 20,
};

bool script_load(const char *path, GError **error)
{
    /* Their tables stay in the registry, so they are never closed. */
    static GSList *interpreters;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_with_errno(error, path);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return fail(error, "%s: not a plain file", path);
    if (status.st_size > MAX_SCRIPT_BYTES)
        return fail(error, "%s: a script may have up to %d MiB", path, MAX_SCRIPT_BYTES >> 20);
    char *text;
    gsize size_bytes;
    if (!g_file_get_contents(path, &text, &size_bytes, error))
        return false;
    if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF")) {
        g_free(text);
        return fail(error, "%s:1: this is UTF-16; save it as UTF-8", path);
    }
    struct interpreter *interpreter = g_new(struct interpreter, 1);
    *interpreter = (struct interpreter){g_intern_string(path), g_bytes_new_take(text, size_bytes)};
    interpreters = g_slist_prepend(interpreters, interpreter);
    return interpreter_start(interpreter) == 0 || fail(error, "%s", ranktape_error());
}
