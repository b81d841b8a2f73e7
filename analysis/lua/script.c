#include "analysis/lua/script.h"

#include "analysis/lua/interpreter.h"

#include <sys/stat.h>

enum {
    MAX_SCRIPT_BYTES = 64 << 20,
};

bool script_load(const char *path, GError **error)
{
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
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, size_bytes);
    return script_run(path, bytes, error);
}

bool script_run(const char *path, GBytes *text, GError **error)
{
    /* Their tables stay in the registry, so they are never closed. */
    static GSList *interpreters;
    gsize size_bytes;
    const char *start = g_bytes_get_data(text, &size_bytes);
    if (size_bytes >= 2 && (!memcmp(start, "\xFF\xFE", 2) || !memcmp(start, "\xFE\xFF", 2)))
        return fail(error, "%s:1: this is UTF-16; save it as UTF-8", path);
    struct interpreter *interpreter = g_new(struct interpreter, 1);
    *interpreter = (struct interpreter){g_intern_string(path), g_bytes_ref(text)};
    interpreters = g_slist_prepend(interpreters, interpreter);
    return interpreter_start(interpreter) == 0 || fail(error, "%s", ranktape_error());
}
