#include "collector/warn.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void warn_user(const char *format, ...)
{
    int saved_errno = errno;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "ranktape: warning: %s\n", text);
    errno = saved_errno;
}
