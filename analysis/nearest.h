/* The names that are most like one that the user mistyped. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    NEAREST_COUNT = 4,
};

/* It starts zeroed but for the first member. */
struct nearest {
    const char *wanted;
    char *names[NEAREST_COUNT];
    unsigned distances[NEAREST_COUNT];
};

void nearest_offer(struct nearest *nearest, const char *name);

/* With commas between them. The caller frees it. */
char *nearest_list(const struct nearest *nearest);
void nearest_release(struct nearest *nearest);
