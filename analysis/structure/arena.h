/* Zeroed memory that never moves, and is released all at once. A zeroed arena is empty. */
#pragma once

#include "formats/compiler.h"

#include <glib.h>

struct arena {
    GSList *blocks;
    char *next;
    size_t left_bytes;
    size_t used_bytes;
};

void arena_grow(struct arena *arena, size_t wanted_bytes);
void arena_release(struct arena *arena);

static inline void *arena_take(struct arena *arena, size_t size_bytes)
{
    size_bytes = (size_bytes + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (UNLIKELY(size_bytes >= arena->left_bytes))
        arena_grow(arena, size_bytes);
    arena->left_bytes -= size_bytes;
    arena->next += size_bytes;
    return arena->next - size_bytes;
}

#define ARENA_NEW(arena, type) ((type *)arena_take(arena, sizeof(type)))

/* Adds a zero, so it also copies a text. */
static inline void *arena_copy(struct arena *arena, const void *bytes, size_t size_bytes)
{
    void *copy = arena_take(arena, size_bytes + 1);
    return size_bytes ? memcpy(copy, bytes, size_bytes) : copy;
}

/* The texts end with NULL. */
G_GNUC_NULL_TERMINATED const char *arena_join(struct arena *arena, ...);
