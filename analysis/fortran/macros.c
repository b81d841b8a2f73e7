#include "analysis/fortran/macros.h"

#include "analysis/fortran/integers.h"

enum {
    MOST_PARAMETERS = 64,
    DEEPEST_EXPANSION = 64,
    MOST_SPENT_BYTES = 64 << 20,
    BYTES_PER_EXPANSION = 16, /* so that empty ones count too */
    MOST_DECIDERS = 8,
};

struct macro {
    const char *body;
    const uint64_t *parameters; /* NULL without brackets */
    size_t parameter_count;
    bool takes_rest;
    bool is_expanding;
};

static const char *skip_blanks(const char *at)
{
    while (*at && is_blank(*at))
        at++;
    return at;
}

static struct macro *macro_named(const struct macros *macros, struct name name)
{
    const struct int_map_entry *entry = int_map_find(&macros->by_name, name.hash);
    return entry ? (struct macro *)entry->first : NULL;
}

bool macros_define(struct macros *macros, const char *text)
{
    text = skip_blanks(text);
    struct name name = take_name(&text);
    struct macro *macro = ARENA_NEW(&macros->arena, struct macro);
    if (take(&text, "(")) {
        uint64_t parameters[MOST_PARAMETERS];
        do {
            text = skip_blanks(text);
            macro->takes_rest = take(&text, "...");
            struct name parameter = macro->takes_rest ? name_at("__VA_ARGS__") : take_name(&text);
            parameters[macro->parameter_count++] = parameter.hash;
            text = skip_blanks(text);
        } while (macro->parameter_count < MOST_PARAMETERS && take(&text, ","));
        if (!take(&text, ")"))
            return false;
        macro->parameters =
            arena_copy(&macros->arena, parameters, macro->parameter_count * sizeof *parameters);
    }
    text = skip_blanks(text);
    macro->body = g_strchomp(arena_copy(&macros->arena, text, strlen(text)));
    if (name.length)
        int_map_get(&macros->by_name, name.hash)->first = (int64_t)macro;
    return name.length;
}

void macros_undefine(struct macros *macros, struct name name)
{
    struct int_map_entry *entry = int_map_find(&macros->by_name, name.hash);
    if (entry)
        int_map_remove(&macros->by_name, entry);
}

void macros_release(struct macros *macros)
{
    int_map_release(&macros->by_name);
    arena_release(&macros->arena);
}

static bool spend(struct macros *macros, size_t size_bytes)
{
    macros->spent_bytes += size_bytes + BYTES_PER_EXPANSION;
    return macros->spent_bytes < MOST_SPENT_BYTES;
}

static bool expand(struct macros *macros, const char *text, GString *out, unsigned depth);

static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '\'');
    for (; *text; text++)
        g_string_append_c(out, *text & HIDDEN_BIT ? *text : hide(*text));
    g_string_append_c(out, '\'');
}

static bool substitute(struct macros *macros, const struct macro *macro, const GPtrArray *arguments,
                       GString *out, unsigned depth)
{
    bool is_pasted = false;
    for (const char *at = macro->body; *at;) {
        if (take(&at, "##")) {
            while (out->len && out->str[out->len - 1] == ' ')
                g_string_truncate(out, out->len - 1);
            at = skip_blanks(at);
            is_pasted = true;
            continue;
        }
        bool is_quoted = take(&at, "#");
        struct name name = take_name(&at);
        size_t which = name.length && macro->parameters ? 0 : macro->parameter_count;
        while (which < macro->parameter_count && macro->parameters[which] != name.hash)
            which++;
        const char *argument = which < arguments->len ? arguments->pdata[which] : "";
        if (!spend(macros, strlen(argument)))
            return false;
        if (!name.length && *at)
            g_string_append_c(out, *at++);
        else if (which == macro->parameter_count)
            g_string_append_len(out, name.text, (gssize)name.length);
        else if (is_quoted)
            append_quoted(out, argument);
        else if (is_pasted || starts_with(skip_blanks(at), "##"))
            g_string_append(out, argument);
        else if (!expand(macros, argument, out, depth + 1))
            return false;
        is_pasted = false;
    }
    return true;
}

static bool expand_one(struct macros *macros, struct macro *macro, const char **at, GString *out,
                       unsigned depth)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    const char *start = *at;
    for (*at = macro->parameters ? skip_blanks(*at) : *at;
         macro->parameters && (!arguments->len || **at == ',');) {
        bool is_rest = macro->takes_rest && arguments->len + 1 == macro->parameter_count;
        const char *end = find_outside(*at + 1, is_rest ? '\0' : ',');
        g_ptr_array_add(arguments, g_strstrip(g_strdelimit(
                                       g_strndup(*at + 1, (size_t)(end - *at - 1)), "\n", ' ')));
        *at = end;
    }
    *at += macro->parameters && **at;
    g_autoptr(GString) body = g_string_new(NULL);
    if (!spend(macros, (size_t)(*at - start)) || !substitute(macros, macro, arguments, body, depth))
        return false;
    macro->is_expanding = true;
    bool is_done = expand(macros, body->str, out, depth + 1);
    macro->is_expanding = false;

    /* What follows keeps its line. */
    for (; start < *at; start++) {
        if (*start == '\n')
            g_string_append_c(out, '\n');
    }
    return is_done;
}

static bool expand(struct macros *macros, const char *text, GString *out, unsigned depth)
{
    const char *copied = text;
    while (*text && depth < DEEPEST_EXPANSION) {
        struct name name = take_name(&text);
        struct macro *macro = name.length ? macro_named(macros, name) : NULL;
        if (!name.length && is_digit(*text++))
            take_name(&text); /* an exponent is no name */
        if (!macro || macro->is_expanding || (macro->parameters && *skip_blanks(text) != '('))
            continue;
        g_string_append_len(out, copied, name.text - copied);
        if (!expand_one(macros, macro, &text, out, depth))
            return false;
        copied = text;
    }
    g_string_append(out, copied);
    return depth < DEEPEST_EXPANSION;
}

bool macros_expand(struct macros *macros, const char *text, GString *out)
{
    return expand(macros, text, out, 0);
}

static bool take_undefined(struct integers *self, int64_t *value)
{
    *value = take_name(&self->at).hash == *(const uint64_t *)self->data;
    self->at = skip_group(self->at);
    return true;
}

/* As if the macro with that hash were 1. */
static bool evaluate(struct macros *macros, const char *condition, uint64_t supposed, bool *holds)
{
    g_autoptr(GString) tested = g_string_new(NULL);
    g_autoptr(GString) expanded = g_string_new(NULL);
    for (const char *at = condition; *at;) {
        struct name name = take_name(&at);
        if (!name.length) {
            g_string_append_c(tested, *at++);
        } else if (name_is_among(name, " defined ")) {
            at = skip_blanks(at);
            bool has_brackets = take(&at, "(");
            at = skip_blanks(at);
            name = take_name(&at);
            at = skip_blanks(at);
            at += has_brackets && *at == ')';
            g_string_append(tested,
                            macro_named(macros, name) || name.hash == supposed ? " 1 " : " 0 ");
        } else {
            g_string_append_len(tested, name.text, (gssize)name.length);
        }
    }
    if (!macros_expand(macros, tested->str, expanded))
        return false;
    g_string_replace(expanded, " ", "", 0);
    struct integers integers = {expanded->str, take_undefined, &supposed};
    int64_t value = 0;
    bool is_known = integers_take(&integers, &value) && !*integers.at;
    *holds = is_known && value;
    return is_known;
}

bool macros_decide(struct macros *macros, const char *condition, bool *holds, struct name *decider)
{
    *holds = false;
    if (!evaluate(macros, condition, 0, holds))
        return false;
    const char *at = condition;
    for (unsigned tries = 0; *at && tries < MOST_DECIDERS;) {
        struct name name = take_name(&at);
        bool would_hold;
        at += !name.length;
        if (name.length && !macro_named(macros, name) && ++tries &&
            evaluate(macros, condition, name.hash, &would_hold) && would_hold != *holds) {
            *decider = name;
            break;
        }
    }
    return true;
}
