#include "analysis/nearest.h"

enum {
    LONGEST_COMPARED = 64,
};

/* The edits that make `wanted` a part of the name count most, and then the rest of the name. */
static unsigned distance_of(const char *wanted, const char *name)
{
    size_t length = strnlen(wanted, LONGEST_COMPARED);
    unsigned edits[LONGEST_COMPARED + 1], least = (unsigned)length;
    for (size_t at = 0; at <= length; at++)
        edits[at] = (unsigned)at;
    for (const char *letter = name; *letter; letter++) {
        unsigned diagonal = 0;
        for (size_t at = 1; at <= length; at++) {
            unsigned changed =
                diagonal + (g_ascii_tolower(wanted[at - 1]) != g_ascii_tolower(*letter));
            diagonal = edits[at];
            edits[at] = MIN(changed, MIN(edits[at], edits[at - 1]) + 1);
        }
        least = MIN(least, edits[length]);
    }
    return least * 256 + (unsigned)MIN(ABS((ptrdiff_t)strlen(name) - (ptrdiff_t)length), 255);
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    unsigned distance = distance_of(nearest->wanted, name);
    size_t at = 0;
    for (; at < NEAREST_COUNT && nearest->names[at] && nearest->distances[at] <= distance; at++) {
        if (g_str_equal(nearest->names[at], name))
            return;
    }
    if (at == NEAREST_COUNT)
        return;
    g_free(nearest->names[NEAREST_COUNT - 1]);
    for (size_t later = NEAREST_COUNT - 1; later > at; later--) {
        nearest->names[later] = nearest->names[later - 1];
        nearest->distances[later] = nearest->distances[later - 1];
    }
    nearest->names[at] = g_strdup(name);
    nearest->distances[at] = distance;
}

char *nearest_list(const struct nearest *nearest)
{
    GString *text = g_string_new(NULL);
    for (size_t at = 0; at < NEAREST_COUNT && nearest->names[at]; at++)
        g_string_append_printf(text, "%s%s", at ? ", " : "", nearest->names[at]);
    return g_string_free(text, false);
}

void nearest_release(struct nearest *nearest)
{
    for (size_t at = 0; at < NEAREST_COUNT; at++)
        g_free(nearest->names[at]);
}
