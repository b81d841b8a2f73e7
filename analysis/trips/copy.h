/* Writes the counting copy of a function's loops. */
#pragma once

#include "analysis/trips/detour.h"

/* Appends a `struct planned_copy` and its parts. */
void copy_append(ByteVector *plan, const struct detour *detour, uint64_t module_hash);
