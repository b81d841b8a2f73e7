#include "formats/error.h"

#include <errno.h>

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, g_quark_from_static_string("ranktape"), 0, message);
    return false;
}

bool fail_with_errno(GError **error, const char *path)
{
    int cause = errno;
    fail(error, "%s: %s", path, g_strerror(cause));
    if (error && *error)
        (*error)->code = cause;
    return false;
}

bool error_is_shortage(const GError *error)
{
    return error->code == EMFILE || error->code == ENFILE || error->code == ENOMEM;
}

char *printable_text(const char *text, gssize size_bytes)
{
    char *copy = g_utf8_make_valid(text, size_bytes);
    for (char *at = copy, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, '?', (size_t)(next - at));
    }
    return copy;
}
