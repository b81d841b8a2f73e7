/* A name with its subscripts and components: a variable, or the call of a function. */
#include "analysis/fortran/walk.h"

static bool is_variable(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT ||
           symbol->kind == SYMBOL_ASSOCIATE;
}

static bool is_unknown(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_IMPORT || symbol->kind == SYMBOL_FOREIGN;
}

struct symbol *walk_find_variable(struct walk *walk, struct name name)
{
    struct scope *scope = walk->action->scope, *owner = scope;
    struct symbol *symbol = names_find(&walk->names, scope, name);
    if (symbol)
        return symbol;
    while (owner->kind == SCOPE_BLOCK)
        owner = owner->host;
    bool is_implicit = implicit_type(owner, name.text).base && !starts_with(name.text, "mpi_");
    symbol = symbol_new(walk->source, owner, name.text);
    symbol->kind = is_implicit ? SYMBOL_VARIABLE : SYMBOL_FOREIGN;
    for (; scope != owner->host; scope = scope->host)
        names_add(&walk->names, scope, name, symbol);
    return symbol;
}

void note_access(struct walk *walk, const struct symbol *variable, const char *text, unsigned use,
                 const struct symbol *dummy)
{
    const struct statement *statement = walk->action->statement;
    if (use != USE_READ && walk->loop != NO_NODE)
        int_map_get(&walk->writes, hash_pair(walk->loop, name_at(text).hash))->first++;
    if (walk->wants_variables)
        *VECTOR_ADD(walk->source->accesses) = (struct access){
            variable->kind == SYMBOL_ASSOCIATE && variable->target ? variable->target : variable,
            dummy,
            text,
            walk->action->scope,
            statement->file,
            statement_line_at(statement, text),
            use};
}

void settle(struct walk *walk, struct operand *operand, unsigned use, const struct symbol *dummy)
{
    const struct symbol *variable = operand->variable;
    if (!variable)
        return;
    operand->variable = NULL;
    if (variable->kind == SYMBOL_NAMELIST) {
        for (const struct name_list *member = variable->members; member && walk->wants_variables;
             member = member->next) {
            const struct symbol *symbol =
                names_find(&walk->names, variable->scope, name_at(member->name));
            if (symbol)
                note_access(walk, symbol, operand->text, use, NULL);
        }
    } else if (!is_variable(variable) && !is_unknown(variable)) {
        if (use == USE_PASSED)
            note_passed_procedure(walk, variable);
    } else if (use == USE_PASSED) {
        use = variable->kind == SYMBOL_CONSTANT ? USE_READ
              : dummy && dummy->intent          ? dummy->intent
                                                : use;
        note_access(walk, variable, operand->text, use, dummy);
    } else {
        note_access(walk, variable, operand->text, use, NULL);
        if (operand->is_in_array && (operand->rank || walk->loop != NO_NODE))
            *VECTOR_ADD(walk->references) = (struct reference){
                operand->text,     operand->end, NO_NODE, (uint16_t)type_size_bytes(operand->type),
                use & USE_WRITTEN, operand->rank};
    }
}

/* Before brackets. What is not declared is an array once it has been written, or cut. */
static bool takes_subscripts(struct walk *walk, const struct symbol *symbol, struct name name)
{
    if (symbol && is_variable(symbol) && (symbol->rank || symbol->kind == SYMBOL_ASSOCIATE))
        return true;
    if (symbol && !is_variable(symbol) && !is_unknown(symbol))
        return false;
    uint64_t key = hash_pair((uintptr_t)symbol, SYMBOL_FOREIGN);
    if (name.text != walk->target && *find_outside(walk->at + 1, ':') != ':' &&
        *skip_group(walk->at) != '%')
        return symbol && int_map_find(&walk->names.known, key);
    symbol = walk_find_variable(walk, name);
    if (is_unknown(symbol) || !symbol->file)
        int_map_get(&walk->names.known, hash_pair((uintptr_t)symbol, SYMBOL_FOREIGN));
    return true;
}

/* `part` is NULL if it is not known. */
static void take_subscripts(struct walk *walk, struct operand *operand, const struct symbol *part)
{
    uint8_t rank = part ? part->rank : 0;
    bool is_known = part && (part->rank || operand->type.base == TYPE_CHARACTER);
    operand->has_vague_rank |= !part || is_unknown(part) || part->has_any_rank;
    operand->is_in_array |= rank;
    if (*walk->at == '(' && (rank || !is_known)) {
        size_t first = take_group(walk);
        rank = 0;
        for (size_t at = first; at < walk->arguments.count; at++)
            rank += rank < UINT8_MAX &&
                    (walk->arguments.items[at].is_range || walk->arguments.items[at].rank);
        read_arguments(walk, first);
        operand->is_in_array = true;
        operand->is_constant = false;
    }
    operand->rank = MAX(operand->rank, rank);
    /* A substring, and an image. */
    while (!walk->has_failed && (*walk->at == '(' || *walk->at == '['))
        read_arguments(walk, take_group(walk));
}

static bool ends_designator(const char *at)
{
    return *skip_group(skip_group(at)) != '%';
}

static struct operand take_components(struct walk *walk, struct operand operand, bool is_call)
{
    while (!walk->has_failed && take(&walk->at, "%")) {
        struct name name = take_name(&walk->at);
        const struct symbol *member = names_find_member(&walk->names, operand.type.derived, name);
        walk->has_failed |= !name.length;
        if (is_call ? ends_designator(walk->at)
                    : member && !is_variable(member) && *walk->at == '(')
            return take_call(walk, (struct usage){member, name, &operand, is_call});
        const struct symbol *parent =
            !member && operand.type.derived
                ? names_find_parent_type(&walk->names, operand.type.derived)
                : NULL;
        if (operand.type.base == TYPE_COMPLEX)
            operand.type.base = TYPE_REAL;
        else if (parent && name_at(parent->name).hash == name.hash)
            operand.type = (struct type){TYPE_DERIVED, .derived = parent};
        else
            operand.type = member ? type_of_symbol(&walk->names, member) : (struct type){0};
        take_subscripts(walk, &operand, member);
    }
    operand.end = walk->at;
    return operand;
}

struct operand take_reference(struct walk *walk, bool is_call)
{
    struct name name = take_name(&walk->at);
    if (*walk->at == '\'' && !is_call) {
        struct operand constant = take_expression(walk);
        constant.type.base = name.text[name.length - 1] == '_' ? constant.type.base : TYPE_INTEGER;
        return constant;
    }
    const struct symbol *symbol = names_find(&walk->names, walk->action->scope, name);
    if (is_call ? ends_designator(walk->at)
                : *walk->at == '(' && !takes_subscripts(walk, symbol, name))
        return take_call(walk, (struct usage){symbol, name, NULL, is_call});
    symbol = symbol ? symbol : walk_find_variable(walk, name);
    struct operand operand = {type_of_symbol(&walk->names, symbol),
                              .is_constant = symbol->kind == SYMBOL_CONSTANT, .variable = symbol,
                              .text = name.text};
    take_subscripts(walk, &operand, symbol);
    return take_components(walk, operand, is_call);
}
