/* What a file's name says of its format. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In any letter case. */
static inline bool path_has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && !g_ascii_strcasecmp(path + length - ending_length, ending);
}
