/* The regions, values and pauses that a program asks for. */
#pragma once

#include "formats/recording_layout.h"

#include <stddef.h>

/* `token` is one of the three that take a label. The name needs no zero at its end. */
void marks_add(enum token token, const char *name, size_t length, double value);

/* Pauses or resumes, and writes that at once, so that it outlives a kill. */
void marks_pause(bool is_on);
