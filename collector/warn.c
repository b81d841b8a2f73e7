#include "collector/warn.h"

#include "collector/signals.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void warn_user(const char *format, ...)
{
    int saved_errno = errno;
    HOLD_CANCELLATION;
    char line[1024] = "ranktape: warning: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';
    (void)!write(STDERR_FILENO, line, length);
    errno = saved_errno;
}
