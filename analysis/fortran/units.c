/* The statements that begin modules, procedures, interfaces and derived types. */
#include "analysis/fortran/parser.h"

struct header {
    struct declared_type type;
    bool is_function;
    bool is_separate;
    bool is_elemental;
};

static const char *text_of(struct parser *parser, struct name name)
{
    return arena_copy(&parser->source->arena, name.text, name.length);
}

static struct scope *open_unit(struct parser *parser, enum node_kind kind, struct name name)
{
    struct source *source = parser->source;
    struct scope *host = parser->depth ? innermost(parser)->scope : NULL;
    bool is_interface = lies_in(parser, OPEN_INTERFACE) || (host && host->kind == SCOPE_INTERFACE);
    bool is_abstract = is_interface && innermost(parser)->is_abstract;
    struct scope *scope = scope_new(source,
                                    is_interface             ? SCOPE_INTERFACE
                                    : kind <= NODE_SUBMODULE ? SCOPE_MODULE
                                                             : SCOPE_PROCEDURE,
                                    host);
    scope->name = name;
    scope->is_abstract = is_abstract;
    scope->full_name =
        host ? arena_join(&source->arena, host->full_name, "::", text_of(parser, name), NULL)
             : text_of(parser, name);
    const char *word = kind == NODE_BLOCK_DATA ? "block data" : node_kind_names[kind];
    struct open *open =
        nest_open(parser, OPEN_UNIT, kind,
                  is_interface ? NULL
                               : arena_join(&source->arena, word, name.length ? " " : NULL,
                                            scope->full_name, NULL));
    scope->node = open->construct;
    if (!is_interface)
        source->constructs.items[scope->node].name = scope->full_name;
    return open->scope = scope;
}

bool read_program(struct parser *parser, const char *rest, int kind)
{
    struct name name = take_name(&rest);
    if (*rest || (!name.length && kind == NODE_PROGRAM))
        return false;
    nest_unwind(parser, 0);
    open_unit(parser, (enum node_kind)kind, name)->is_program = true;
    return true;
}

bool read_module(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    struct name name = take_name(&rest);
    if (*rest || !name.length || lies_in(parser, OPEN_INTERFACE))
        return false;
    nest_unwind(parser, 0);
    open_unit(parser, NODE_MODULE, name)->module = name;
    return true;
}

bool read_submodule(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    if (!take(&rest, "("))
        return false;
    struct name module = take_name(&rest),
                parent = take(&rest, ":") ? take_name(&rest) : (struct name){0};
    struct name name = take(&rest, ")") ? take_name(&rest) : (struct name){0};
    if (*rest || !name.length || !module.length)
        return false;
    nest_unwind(parser, 0);
    struct scope *scope = open_unit(parser, NODE_SUBMODULE, name);
    scope->module = module;
    scope->parent = parent;
    scope->is_submodule = true;
    return true;
}

static bool take_dummies(struct parser *parser, struct scope *scope, struct scope *owner,
                         const char **at)
{
    if (**at != '(')
        return true;
    const char *end = skip_group(*at);
    size_t most = 1;
    for (const char *letter = *at; letter < end; letter++)
        most += *letter == ',';
    scope->dummies = arena_take(&parser->source->arena, most * sizeof *scope->dummies);
    for (++*at; **at != ')' && (!scope->dummy_count || take(at, ","));) {
        struct name name = take_name(at);
        if (!name.length && !take(at, "*"))
            return false;
        struct symbol *dummy = scope->dummies[scope->dummy_count++] =
            name.length ? declare(parser, owner, name) : NULL;
        if (dummy)
            dummy->is_dummy = true;
    }
    return take(at, ")");
}

/* The dummies and what follows them. An ENTRY's belong to the procedure around it, the `owner`. */
static bool read_signature(struct parser *parser, struct scope *scope, struct scope *owner,
                           const char *at, const struct header *header)
{
    struct name result = scope->name;
    if (take(&at, "*"))
        take_number(&at);
    bool is_sound = take_dummies(parser, scope, owner, &at);
    for (const char *suffix = at;
         is_sound && (take(&at, "result") || take(&at, "bind")) && *at == '('; suffix = at) {
        const char *given = at;
        if (*suffix == 'r')
            result = name_at(at + 1);
        else if (take(&given, "(c,name='"))
            scope->binding_name = given;
        at = skip_group(at);
    }
    if (header->is_function && result.length)
        scope->result = declare(parser, owner, result);
    if (scope->result && header->type.base)
        scope->result->type = header->type;
    return is_sound && !*at;
}

static void name_procedure(struct parser *parser, struct scope *host, struct scope *scope)
{
    struct symbol *symbol = host ? declare(parser, host, scope->name) : NULL;
    if (symbol && symbol->kind != SYMBOL_TYPE) {
        symbol->kind = SYMBOL_PROCEDURE;
        symbol->inner = scope;
    }
}

static bool may_begin_procedure(struct parser *parser)
{
    return !parser->depth || lies_in(parser, OPEN_INTERFACE) ||
           (lies_in(parser, OPEN_UNIT) && innermost(parser)->has_contains);
}

static bool take_prefixes(struct parser *parser, const char **at, struct header *header)
{
    for (bool has_type = false;;) {
        if (take(at, "subroutine"))
            return !has_type;
        if (take(at, "function"))
            return header->is_function = true;
        if (take(at, "elemental"))
            header->is_elemental = true;
        else if (parser->depth && take(at, "module"))
            header->is_separate = true;
        else if (take(at, "attributes"))
            *at = skip_group(*at);
        else if (!has_type && may_begin_procedure(parser) && take_type(at, &header->type, false))
            has_type = true;
        else if (!take(at, "recursive") && !take(at, "pure") && !take(at, "impure") &&
                 !take(at, "non_recursive") && !take(at, "simple"))
            return false;
    }
}

bool read_procedure_header(struct parser *parser, const char *text)
{
    struct header header = {0};
    if (!take_prefixes(parser, &text, &header))
        return false;
    struct name name = take_name(&text);
    if (!name.length || *name.text == '_' || (header.is_function && *text != '(' && *text != '*'))
        return false;
    while (!may_begin_procedure(parser))
        nest_unwind(parser, parser->depth - 1);
    struct open *around = parser->depth ? innermost(parser) : NULL;
    struct scope *scope =
        open_unit(parser, header.is_function ? NODE_FUNCTION : NODE_SUBROUTINE, name);
    scope->is_separate = header.is_separate;
    scope->is_elemental = header.is_elemental;
    if (!scope->is_separate || scope->kind == SCOPE_INTERFACE)
        name_procedure(parser, scope->host, scope);
    if (around && around->generic)
        name_list_add(parser->source, &around->generic->members, name.text);
    if (!read_signature(parser, scope, scope, text, &header))
        source_cannot_parse(parser->source, parser->statement);
    return true;
}

bool read_entry(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    struct scope *owner = innermost(parser)->scope;
    struct name name = take_name(&rest);
    if (!name.length || owner->kind != SCOPE_PROCEDURE)
        return false;
    struct scope *scope = scope_new(parser->source, SCOPE_PROCEDURE, owner->host);
    scope->name = name;
    scope->node = owner->node;
    scope->full_name = owner->full_name;
    nest_add_leaf(parser, NODE_ENTRY, parser_label(parser, "entry ", name.text, rest));
    name_procedure(parser, owner->host, scope);
    return read_signature(parser, scope, owner, rest,
                          &(struct header){.is_function = owner->result});
}

bool read_contains(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    if (*rest || (!lies_in(parser, OPEN_TYPE) && !nest_unwind_to(parser, OPEN_UNIT)))
        return false;
    return innermost(parser)->has_contains = true;
}

static struct symbol *declare_generic(struct parser *parser, struct name name)
{
    struct symbol *symbol = declare(parser, innermost(parser)->scope, name);
    symbol->kind = symbol->kind == SYMBOL_VARIABLE ? SYMBOL_GENERIC : symbol->kind;
    return symbol;
}

bool read_interface(struct parser *parser, const char *rest, int is_abstract)
{
    struct name name = take_name(&rest);
    if (*skip_group(rest) || innermost(parser)->has_contains)
        return false;
    struct open *open = nest_open(parser, OPEN_INTERFACE, NODE_BLOCK, NULL);
    open->is_abstract = is_abstract;
    open->generic = name.length && !*rest ? declare_generic(parser, name) : NULL;
    return true;
}

static bool read_members(struct parser *parser, const char *at, struct symbol *generic)
{
    do {
        struct name name = take_name(&at);
        if (!name.length)
            return false;
        if (generic)
            name_list_add(parser->source, &generic->members, name.text);
    } while (take(&at, ","));
    return !*at;
}

bool read_procedures(struct parser *parser, const char *rest, int is_of_module)
{
    if (lies_in(parser, OPEN_TYPE) && innermost(parser)->has_contains)
        return read_bindings(parser, rest, 'p');
    if (lies_in(parser, OPEN_INTERFACE))
        return read_members(parser, rest + 2 * starts_with(rest, "::"), innermost(parser)->generic);
    struct name name = take_name(&rest);
    if (!is_of_module || !parser->depth || !may_begin_procedure(parser) || *rest || !name.length)
        return false;
    return open_unit(parser, NODE_PROCEDURE, name)->is_separate = true;
}

bool read_bindings(struct parser *parser, const char *rest, int letter)
{
    const char *passed = NULL, *interface = *rest == '(' ? rest + 1 : NULL;
    bool has_no_pass = false;
    for (rest = skip_group(rest); take(&rest, ","); rest = skip_group(rest)) {
        struct name attribute = take_name(&rest);
        has_no_pass |= name_is_among(attribute, " nopass ");
        passed = name_is_among(attribute, " pass ") && *rest == '(' ? rest + 1 : passed;
    }
    take(&rest, "::");
    if (letter == 'f')
        return lies_in(parser, OPEN_TYPE) && read_members(parser, rest, NULL);
    do {
        struct name name = take_name(&rest);
        if (!name.length)
            return false;
        if (letter == 'g') {
            struct symbol *generic = *rest == '(' ? NULL : declare_generic(parser, name);
            rest = skip_group(rest);
            return take(&rest, "=>") && read_members(parser, rest, generic);
        }
        struct symbol *binding = declare(parser, innermost(parser)->scope, name);
        binding->kind = SYMBOL_BINDING;
        binding->value = take(&rest, "=>") ? take_name(&rest).text : interface ? interface : name.text;
        binding->origin = passed;
        binding->has_no_pass = has_no_pass;
    } while (take(&rest, ","));
    return !*rest;
}

bool read_type(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    const char *parent = NULL;
    enum visibility visibility = AS_USUAL;
    if (*rest == '*' || is_digit(*rest)) {
        parser_add_action(parser, ACTION_WRITE, rest);
        return true;
    }
    for (; take(&rest, ","); rest = skip_group(rest)) {
        struct name attribute = take_name(&rest);
        parent = name_is_among(attribute, " extends ") && *rest == '(' ? rest + 1 : parent;
        if (name_is_among(attribute, " public private "))
            visibility = attribute.text[1] == 'u' ? AS_PUBLIC : AS_PRIVATE;
    }
    take(&rest, "::");
    struct name name = take_name(&rest);
    if (!name.length || *skip_group(rest))
        return false;
    struct symbol *symbol = declare(parser, innermost(parser)->scope, name);
    symbol->kind = SYMBOL_TYPE;
    symbol->value = parent;
    symbol->visibility = visibility ? visibility : symbol->visibility;
    symbol->inner = scope_new(parser->source, SCOPE_TYPE, symbol->scope);
    symbol->inner->own_symbol = symbol;
    nest_open(parser, OPEN_TYPE, NODE_BLOCK, NULL)->scope = symbol->inner;
    return true;
}
