/* Writes the .cfg of a view that is made of one or two windows. */
#pragma once

#include "formats/error.h"

/* In place of an operation: the second window gives the table its planes. */
#define OPERATION_PLANES "planes"

/* Names are Paraver's, and lists are as the user typed them. Any may be NULL or empty. */
struct recipe_window {
    const char *function;
    const char *parameters;  /* numbers */
    const char *event_types; /* numbers, or a range such as 1-5 */
    const char *compose;
    const char *compose_parameters; /* one number for each */
};

struct recipe {
    const char *name;
    struct recipe_window windows[2];
    const char *operation; /* without one, there is only the first window */
    const char *level;
    const char *statistic;
    bool has_codes; /* and not amounts */
    const char *unit;
};

/* The caller frees it. NULL if a list is not one of numbers. */
char *recipe_write(const struct recipe *recipe, GError **error);

/* Their values are decades: the logarithms of nanoseconds. */
extern const struct recipe recipe_computing_duration, recipe_call_duration;
