/* The regions and values that a program names itself. */
#pragma once

#include "formats/recording_layout.h"

#include <stddef.h>

/* `token` is one of the three that take a label. The name needs no zero at its end. */
void marks_add(enum token token, const char *name, size_t length, double value);
