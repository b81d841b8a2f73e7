#pragma once

#include "formats/compiler.h"

/* One line on standard error, in one write and without the program's stdio. Keeps `errno`. */
PRINTF_LIKE(1, 2) void warn_user(const char *format, ...);
