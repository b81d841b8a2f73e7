/* The built-in functions, by name. Each kind lies beside the code that runs it. */
#pragma once

#include "analysis/views/view.h"

enum function_kind {
    THREAD_FUNCTION,
    COMPOSE_FUNCTION,
    COMBINING_FUNCTION,
    CPU_FUNCTION,
    DERIVING_FUNCTION,
};

/* An array whose items begin with their traits. */
struct function_list {
    const void *items;
    size_t count;
    size_t item_bytes;
};

#define FUNCTION_LIST(array)                                                                       \
    {                                                                                              \
        array, G_N_ELEMENTS(array), sizeof *(array)                                                \
    }

extern const struct function_list thread_functions, message_functions, compose_functions,
    combining_functions, cpu_functions, deriving_functions;

/* What stands in a slot for a struct own_function. */
extern const struct function_traits *const own_thread_function, *const own_compose_function;

/* Any letter case. NULL if there is none. */
const struct function_traits *function_find(enum function_kind kind, const char *name);
/* NULL after the last. */
const struct function_traits *function_at(enum function_kind kind, size_t index);
const struct function_traits *function_for_own(enum function_kind kind);
const char *function_kind_name(enum function_kind kind);

/* True if it gives one burst for each of its second parent's. */
bool operation_is_per_burst(const struct function_traits *operation);
