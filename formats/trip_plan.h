/* Reads a plan for counting trips. It needs only libc. */
#pragma once

#include "formats/trips_layout.h"

#include <stddef.h>

/* With its copies; the caller frees it. NULL, with `problem` set, unless it is whole. */
struct trip_plan *trip_plan_read(const char *path, const char **problem);
uint64_t trip_plan_checksum(const struct trip_plan *plan, size_t size_bytes);

struct copy_parts {
    const struct copy_fixup *fixups;
    const struct copy_patch *patches;
    const uint8_t *code;
    const struct planned_copy *next;
};

static inline struct copy_parts planned_copy_parts(const struct planned_copy *copy)
{
    struct copy_parts parts = {(const struct copy_fixup *)(copy + 1)};
    parts.patches = (const struct copy_patch *)(parts.fixups + copy->fixup_count);
    parts.code = (const uint8_t *)(parts.patches + copy->patch_count);
    parts.next = (const struct planned_copy *)(parts.code + copy->code_bytes);
    return parts;
}
