#include "analysis/views/functions.h"

static const struct {
    const char *name;
    const struct function_list *lists[2];
} kinds[] = {
    [THREAD_FUNCTION] = {"thread function", {&thread_functions, &message_functions}},
    [COMPOSE_FUNCTION] = {"compose function", {&compose_functions}},
    [COMBINING_FUNCTION] = {"function that combines rows", {&combining_functions}},
    [CPU_FUNCTION] = {"CPU function", {&cpu_functions}},
    [DERIVING_FUNCTION] = {"operation", {&deriving_functions}},
};

const struct function_traits *function_at(enum function_kind kind, size_t index)
{
    for (size_t part = 0; part < 2 && kinds[kind].lists[part]; part++) {
        const struct function_list *list = kinds[kind].lists[part];
        if (index < list->count)
            return (const void *)((const char *)list->items + index * list->item_bytes);
        index -= list->count;
    }
    return NULL;
}

const struct function_traits *function_find(enum function_kind kind, const char *name)
{
    const struct function_traits *function;
    for (size_t index = 0; (function = function_at(kind, index)); index++) {
        if (g_ascii_strcasecmp(function->name, name) == 0)
            break;
    }
    return function;
}

const struct function_traits *function_for_own(enum function_kind kind)
{
    return kind == THREAD_FUNCTION ? own_thread_function : own_compose_function;
}

const char *function_kind_name(enum function_kind kind)
{
    return kinds[kind].name;
}
