/* Turns the labels of callers and samples into frames. */
#include "merger/import/paraver/row_pass.h"

void stack_put(struct stack *stack, uint32_t depth, bool is_line, uint64_t value)
{
    for (; stack->depth <= depth; stack->depth++)
        stack->values[stack->depth][0] = stack->values[stack->depth][1] = 0;
    stack->values[depth][is_line] = value;
}

char *function_in_label(const char *label)
{
    const char *full = strstr(label, " [");
    if (g_str_equal(label, "Unresolved") || g_str_equal(label, "_NOT_Found") ||
        g_str_equal(label, "??"))
        return g_strdup("");
    /* A C++ name may end with [clone .cold] of its own. */
    if (!full || !g_str_has_suffix(label, "]") || g_str_has_prefix(full, " [clone ") ||
        g_str_has_prefix(full, " [with "))
        return g_strdup(label);
    return g_strndup(full + 2, strlen(full) - 3);
}

/* A label reads `71 (file, binary)` or `file:71 [path:71, binary]`, and may lack the binary. */
static char *file_in_label(const char *label, uint64_t *line)
{
    g_autofree char *full = function_in_label(label);
    const char *at = full;
    bool starts_with_line = take_decimal(&at, UINT32_MAX, line) && g_str_has_prefix(at, " (");
    g_autofree char *file = g_strdup(starts_with_line ? at + 2 : full);
    char *end = g_strrstr(file, ", ");
    if (end || (starts_with_line && (end = strrchr(file, ')'))))
        *end = '\0';
    if (!starts_with_line) {
        at = (end = strrchr(file, ':')) ? end + 1 : "";
        if (take_decimal(&at, UINT32_MAX, line) && end)
            *end = '\0';
        else
            *line = 0;
    }
    return *line ? g_steal_pointer(&file) : g_strdup("");
}

static uint32_t make_frame(struct prv *prv, const struct stack *stack, bool is_sample)
{
    uint32_t frame = 0;
    for (uint32_t depth = stack->depth; depth-- > 0;) {
        const uint64_t *values = stack->values[depth];
        if (!values[0] && !values[1])
            continue;
        uint32_t function_type = (is_sample ? TYPE_SAMPLED_FUNCTION : TYPE_CALLER) + depth;
        uint32_t line_type = (is_sample ? TYPE_SAMPLED_LINE : TYPE_CALLER_LINE) + depth;
        uint64_t line;
        g_autofree char *function =
            function_in_label(values[0] ? prv_value_name(prv, function_type, values[0]) : "");
        g_autofree char *file = file_in_label(prv_value_name(prv, line_type, values[1]), &line);
        struct names *names = &prv->merge->names;
        frame = names_frame(names, frame,
                            *function || *file ? names_module(names, file, "", function) : 0, line);
    }
    return frame;
}

uint32_t stack_take(struct row_pass *pass, struct stack *stack, uint32_t kind)
{
    uint64_t key = stack->depth
                       ? hash_bytes(stack->values, stack->depth * sizeof *stack->values, kind) / 2
                       : kind;
    struct int_map_entry *known = int_map_get(&pass->known_stacks, key);
    if (UNLIKELY(!known->second++)) {
        enum call_class unused;
        uint32_t frame = make_frame(pass->prv, stack, !kind);
        known->first = kind ? names_site(&pass->prv->merge->names, kind, frame, &unused) : frame;
    }
    stack->depth = 0;
    return (uint32_t)known->first;
}
