/* Works out a constant integer expression that has no blanks: a condition of the preprocessor, a
 * kind or a bound. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct integers {
    const char *at;
    /* Moves past the name at `at`, with any arguments. */
    bool (*take_named)(struct integers *self, int64_t *value);
    void *data;
    unsigned depth;
};

/* Stops at whatever cannot go on with it. False if it has no value that can be known. */
bool integers_take(struct integers *self, int64_t *value);
