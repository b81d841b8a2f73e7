#include "analysis/structure/arena.h"

enum {
    LEAST_BLOCK_BYTES = 4 << 10,
    MOST_BLOCK_BYTES = 1 << 20,
};

void arena_grow(struct arena *arena, size_t wanted_bytes)
{
    arena->left_bytes =
        wanted_bytes + CLAMP(arena->used_bytes / 4, LEAST_BLOCK_BYTES, MOST_BLOCK_BYTES);
    arena->used_bytes += arena->left_bytes;
    arena->next = g_malloc0(arena->left_bytes);
    arena->blocks = g_slist_prepend(arena->blocks, arena->next);
}

void arena_release(struct arena *arena)
{
    g_slist_free_full(arena->blocks, g_free);
    *arena = (struct arena){0};
}

const char *arena_join(struct arena *arena, ...)
{
    va_list texts;
    size_t length = 0;
    va_start(texts, arena);
    for (const char *text; (text = va_arg(texts, const char *));)
        length += strlen(text);
    va_end(texts);
    char *joined = arena_take(arena, length + 1), *end = joined;
    va_start(texts, arena);
    for (const char *text; (text = va_arg(texts, const char *));)
        end = g_stpcpy(end, text);
    va_end(texts);
    return joined;
}
