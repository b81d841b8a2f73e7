/* The statements that say what names are. */
#include "analysis/fortran/parser.h"

enum {
    MOST_RANK = 15,
};

static struct symbol *mention(struct parser *parser, struct scope *scope, uint64_t hash,
                              const char *text)
{
    struct int_map_entry *entry =
        int_map_get(&parser->source->declared, hash_pair((uintptr_t)scope, hash));
    if (!entry->first)
        entry->first = (int64_t)symbol_new(parser->source, scope, text);
    return (struct symbol *)entry->first;
}

static void place_symbol(struct parser *parser, struct symbol *symbol, struct name name)
{
    symbol->file = parser->statement->file;
    symbol->line = statement_line_at(parser->statement, name.text);
}

struct symbol *declare(struct parser *parser, struct scope *scope, struct name name)
{
    struct symbol *symbol = mention(parser, scope, name.hash, name.text);
    if (symbol->kind == SYMBOL_MENTIONED) {
        symbol->kind = SYMBOL_VARIABLE;
        place_symbol(parser, symbol, name);
    }
    return symbol;
}

/* What follows the star of `real*8` or `character*(n)`. */
static void take_size(const char **at, struct declared_type *type)
{
    const char *size = *at;
    uint32_t size_bytes = take_number(at);
    *at = *at == size ? skip_group(size) : *at;
    if (type->base == TYPE_CHARACTER)
        type->detail = size;
    else
        type->kind = (uint8_t)MIN(size_bytes / (type->base == TYPE_COMPLEX ? 2 : 1), UINT8_MAX);
}

bool take_type(const char **at, struct declared_type *type, bool is_implicit)
{
    static const struct {
        const char *word;
        struct declared_type type;
    } types[] = {
        {"integer", {TYPE_INTEGER}},
        {"real", {TYPE_REAL}},
        {"doubleprecision", {TYPE_REAL, 8}},
        {"complex", {TYPE_COMPLEX}},
        {"doublecomplex", {TYPE_COMPLEX, 8}},
        {"logical", {TYPE_LOGICAL}},
        {"character", {TYPE_CHARACTER}},
        {"byte", {TYPE_INTEGER, 1}},
        {"type", {TYPE_DERIVED}},
        {"class", {TYPE_DERIVED, 0, true}},
    };
    const char *next = *at;
    size_t which = 0;
    while (which < G_N_ELEMENTS(types) && !take(&next, types[which].word))
        which++;
    if (which == G_N_ELEMENTS(types) || (types[which].type.base == TYPE_DERIVED && *next != '('))
        return false;
    *type = types[which].type;
    if (take(&next, "*")) {
        take_size(&next, type);
    } else if (*next == '(' && (!is_implicit || *skip_group(next) == '(')) {
        type->detail = next + 1;
        if (!take(&type->detail, "kind="))
            take(&type->detail, "len=");
        next = skip_group(next);
    }
    *at = next;
    return true;
}

static void set_bounds(struct parser *parser, struct symbol *symbol, const char *group)
{
    symbol->bounds = group;
    symbol->has_any_rank = starts_with(group, "(..)");
    symbol->rank = 0;
    for (const char *at = group; (at == group || *at == ',') && symbol->rank < MOST_RANK;
         symbol->rank++)
        at = find_outside(at + 1, ',');
    parser_add_action(parser, ACTION_BOUNDS, group);
}

/* Notes it in `model`, which then stands for each name of the statement. */
static void take_attribute(struct parser *parser, struct name word, const char **at,
                           struct symbol *model)
{
    const char *group = *at;
    if (name_is_among(word, " intent dimension codimension bind attributes pass rank "))
        *at = skip_group(*at);
    if (name_is_among(word, " intent "))
        model->intent = starts_with(group, "(in)")    ? USE_READ
                        : starts_with(group, "(out)") ? USE_WRITTEN
                                                      : USE_READ | USE_WRITTEN;
    else if (name_is_among(word, " dimension ") && *group == '(')
        set_bounds(parser, model, group);
    else if (name_is_among(word, " parameter external intrinsic "))
        model->kind = *word.text == 'p'   ? SYMBOL_CONSTANT
                      : *word.text == 'e' ? SYMBOL_EXTERNAL
                                          : SYMBOL_INTRINSIC;
    else if (name_is_among(word, " public private "))
        model->visibility = word.text[1] == 'u' ? AS_PUBLIC : AS_PRIVATE;
    else if (name_is_among(word, " value "))
        model->intent = USE_READ;
    model->is_optional |= name_is_among(word, " optional ");
    model->is_pointer |= name_is_among(word, " pointer ");
}

static void take_after(struct symbol *symbol, const struct symbol *model)
{
    symbol->kind = model->kind ? model->kind : symbol->kind;
    symbol->intent = model->intent ? model->intent : symbol->intent;
    symbol->visibility = model->visibility ? model->visibility : symbol->visibility;
    symbol->is_optional |= model->is_optional;
    symbol->is_pointer |= model->is_pointer;
    if (model->rank) {
        symbol->rank = model->rank;
        symbol->bounds = model->bounds;
        symbol->has_any_rank = model->has_any_rank;
    }
}

static void take_value(struct parser *parser, struct symbol *symbol, const char **at)
{
    take(at, ">");
    parser_add_action(parser, ACTION_BOUNDS, symbol->value = *at);
    *at = find_outside(*at, ',');
}

static bool read_entities(struct parser *parser, const char *at, const struct symbol *model,
                          bool only_mentions)
{
    struct scope *scope = innermost(parser)->scope;
    do {
        bool is_block = take(&at, "/");
        struct name name = take_name(&at);
        if (!name.length || (is_block && !take(&at, "/")))
            return false;
        if (is_block || (model->visibility && only_mentions && *at == '(')) {
            at = skip_group(at);
            continue;
        }
        struct symbol *symbol = only_mentions && *at != '('
                                    ? mention(parser, scope, name.hash, name.text)
                                    : declare(parser, scope, name);
        take_after(symbol, model);
        if (model->type.base) {
            symbol->type = model->type;
            place_symbol(parser, symbol, name);
        }
        for (int side = 0; side < 2; side++) {
            if (*at == '(')
                set_bounds(parser, symbol, at);
            at = skip_group(skip_group(at));
            if (take(&at, "*"))
                take_size(&at, &symbol->type);
        }
        if (take(&at, "="))
            take_value(parser, symbol, &at);
        else if (take(&at, "/") && *(at = find_outside(at, '/')))
            at++;
    } while (take(&at, ","));
    return !*at;
}

bool read_declaration(struct parser *parser, const char *text)
{
    struct symbol model = {0};
    if (take(&text, "enumerator")) {
        model = (struct symbol){.kind = SYMBOL_CONSTANT, .type = {TYPE_INTEGER}};
    } else if (take(&text, "procedure")) {
        model.kind = SYMBOL_EXTERNAL;
        if (*text != '(')
            return false;
        text = skip_group(text);
    } else if (!take_type(&text, &model.type, false)) {
        return false;
    }
    const char *detail = model.type.detail;
    if (detail && model.type.base != TYPE_DERIVED && (detail[-1] != '*' || *detail == '('))
        parser_add_action(parser, ACTION_BOUNDS, detail);
    bool has_attributes = *text == ',' && *find_outside(text, ':');
    while (take(&text, ",") && has_attributes)
        take_attribute(parser, take_name(&text), &text, &model);
    return (take(&text, "::") || !has_attributes) && read_entities(parser, text, &model, false);
}

bool read_attribute(struct parser *parser, const char *rest, int length)
{
    struct symbol model = {0};
    struct name word = {rest - length, (size_t)length};
    if (!*rest && name_is_among(word, " save public private ")) {
        innermost(parser)->scope->is_private |= name_is_among(word, " private ");
        return true;
    }
    /* Cray's pointers. */
    if (*rest == '(' && name_is_among(word, " pointer ")) {
        for (; take(&rest, "(") && take_name(&rest).length && take(&rest, ","); take(&rest, ",")) {
            struct name name = take_name(&rest);
            if (name.length && *rest == '(')
                set_bounds(parser, declare(parser, innermost(parser)->scope, name), rest);
            rest = skip_group(rest);
            take(&rest, ")");
        }
        return !*rest;
    }
    take_attribute(parser, word, &rest, &model);
    take(&rest, "::");
    return read_entities(parser, rest, &model,
                         name_is_among(word, " public private volatile asynchronous "));
}

/* COMMON and NAMELIST. */
static bool read_groups(struct parser *parser, const char *at, bool is_common)
{
    struct scope *scope = innermost(parser)->scope;
    struct name group = name_at("");
    do {
        if (take(&at, "/") && (group = take_name(&at), !take(&at, "/")))
            return false;
        struct name name = take_name(&at);
        if (!name.length || (!is_common && !group.length))
            return false;
        if (!is_common) {
            struct symbol *list = declare(parser, scope, group);
            list->kind = SYMBOL_NAMELIST;
            name_list_add(parser->source, &list->members, name.text);
            continue;
        }
        struct symbol *symbol = declare(parser, scope, name);
        if (*at == '(')
            set_bounds(parser, symbol, at);
        at = skip_group(at);
        if (symbol->origin || symbol->kind != SYMBOL_VARIABLE)
            continue;
        /* The block's own symbol leads to its first member, and to its last. */
        struct symbol *block = mention(parser, scope, hash_pair(group.hash, '/'), group.text);
        *(block->target ? &block->target->next_alike : &block->next_alike) = symbol;
        block->target = symbol;
        symbol->origin = group.text;
    } while (take(&at, ",") || *at == '/');
    return !*at;
}

bool read_storage(struct parser *parser, const char *rest, int letter)
{
    if (letter == 'c' || letter == 'n')
        return read_groups(parser, rest, letter == 'c');
    if (letter == 'e')
        return *rest == '(';
    if (!take(&rest, "("))
        return false;
    do {
        struct name name = take_name(&rest);
        if (!name.length || !take(&rest, "="))
            return false;
        struct symbol *symbol = declare(parser, innermost(parser)->scope, name);
        symbol->kind = SYMBOL_CONSTANT;
        take_value(parser, symbol, &rest);
    } while (take(&rest, ","));
    return g_str_equal(rest, ")");
}

bool read_implicit(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    struct scope *scope = innermost(parser)->scope;
    struct declared_type *types = arena_copy(&parser->source->arena, scope->implicit_types,
                                             LETTERS * sizeof *types),
                         type;
    scope->implicit_types = types;
    if (take(&rest, "none")) {
        if (!g_str_equal(rest, "(external)"))
            memset(types, 0, LETTERS * sizeof *types);
        return !*skip_group(rest);
    }
    do {
        if (!take_type(&rest, &type, true) || !take(&rest, "("))
            return false;
        do {
            char first = *rest, last = first && rest[1] == '-' ? rest[2] : first;
            if (!starts_name(first) || !starts_name(last))
                return false;
            rest += rest[1] == '-' ? 3 : 1;
            for (int letter = MAX(first, 'a'); letter <= last; letter++)
                types[letter - 'a'] = type;
        } while (take(&rest, ","));
    } while (take(&rest, ")") && take(&rest, ","));
    return !*rest;
}

bool read_use(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    struct scope *scope = innermost(parser)->scope;
    if (take(&rest, ","))
        take_name(&rest);
    take(&rest, "::");
    struct name module = take_name(&rest);
    bool is_whole = !take(&rest, ",only:");
    if (!module.length)
        return false;
    if (is_whole)
        name_list_add(parser->source, &scope->uses, module.text);
    for (bool needs_comma = is_whole; *rest && (!needs_comma || take(&rest, ","));
         needs_comma = true) {
        struct name local = take_name(&rest), remote = local;
        bool is_operator = *rest == '(';
        rest = skip_group(rest);
        if (take(&rest, "=>"))
            remote = take_name(&rest);
        rest = skip_group(rest);
        if (!remote.length || !local.length)
            return !*rest;
        if (is_operator)
            continue;
        struct symbol *import = declare(parser, scope, local);
        if (import->kind == SYMBOL_IMPORT)
            import->target = arena_copy(&parser->source->arena, import, sizeof *import);
        import->kind = SYMBOL_IMPORT;
        import->origin = module.text;
        import->value = remote.text;
        /* A whole module no longer gives it under its old name. */
        if (remote.hash != local.hash)
            mention(parser, scope, hash_pair(module.hash, remote.hash), remote.text);
    }
    return !*rest;
}
