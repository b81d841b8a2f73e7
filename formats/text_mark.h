/* The byte-order mark, with which some editors begin a UTF-8 file. */
#pragma once

#include <string.h>

/* How many bytes to skip at the start of a file. */
static inline size_t text_mark_bytes(const void *text, size_t size_bytes)
{
    return size_bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
