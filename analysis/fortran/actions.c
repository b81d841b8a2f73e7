/* What each kind of statement reads and writes. */
#include "analysis/fortran/parser.h"
#include "analysis/fortran/walk.h"

static bool keyword_is_among(const struct operand *item, const char *words)
{
    return item->keyword && name_is_among(name_at(item->keyword), words);
}

static struct symbol *make_up(struct walk *walk, struct name name, enum symbol_kind kind,
                              struct type type)
{
    struct symbol *symbol = symbol_new(walk->source, walk->action->scope, name.text);
    symbol->kind = kind;
    symbol->type = (struct declared_type){type.base, type.kind, type.is_polymorphic};
    symbol->derived = type.derived;
    return symbol;
}

/* It looks like an assignment to an array that is not there. */
static bool take_statement_function(struct walk *walk)
{
    const struct scope *scope = walk->action->scope;
    const char *at = walk->at;
    struct name name = take_name(&at);
    if (scope == walk->executing_scope || scope->kind != SCOPE_PROCEDURE || *at != '(')
        return false;
    const struct symbol *known = names_find(&walk->names, scope, name);
    if (known ? known->kind != SYMBOL_VARIABLE || known->rank
              : names_are_lacking(&walk->names, scope))
        return false;
    do {
        at++;
        take_name(&at);
    } while (*at == ',');
    if (!take(&at, ")="))
        return false;
    struct symbol *typed = walk_find_variable(walk, name);
    struct symbol *formula =
        make_up(walk, name, SYMBOL_FORMULA, type_of_symbol(&walk->names, typed));
    if (typed->scope == scope)
        typed->is_called = true;
    walk->at = at;
    struct operand value = take_expression(walk);
    settle(walk, &value, USE_READ, NULL);
    *(formula->work = ARENA_NEW(&walk->source->arena, struct work)) = walk->once;
    names_add(&walk->names, scope, name, formula);
    return true;
}

static void take_assignment(struct walk *walk, bool points)
{
    walk->target = walk->at;
    struct operand target = take_reference(walk, false);
    walk_expect(walk, points ? "=>" : "=");
    struct operand value = take_expression(walk);
    target.is_in_array &= !points;
    walk->is_of_arrays |= target.rank && !points;
    settle(walk, &value, points ? USE_PASSED : USE_READ, NULL);
    settle(walk, &target, USE_WRITTEN, NULL);
}

static void take_transfer(struct walk *walk, enum action_kind kind)
{
    unsigned use = kind == ACTION_READ ? USE_WRITTEN : USE_READ;
    bool has_controls = *walk->at == '(';
    size_t first = has_controls ? take_group(walk) : take_list(walk);
    for (size_t at = first; at < walk->arguments.count; at++) {
        struct operand *item = &walk->arguments.items[at];
        bool is_unit =
            has_controls && (item->keyword ? keyword_is_among(item, " unit ") : at == first);
        bool is_data =
            has_controls ? item->variable && item->variable->kind == SYMBOL_NAMELIST : at > first;
        bool is_answer = kind == ACTION_INQUIRE
                             ? item->keyword && !keyword_is_among(item, " unit file err ")
                             : keyword_is_among(item, " iostat iomsg size stat errmsg newunit ");
        bool is_buffer = kind == ACTION_WRITE && is_unit && item->type.base == TYPE_CHARACTER;
        settle(walk, item, is_data ? use : is_answer || is_buffer ? USE_WRITTEN : USE_READ, NULL);
    }
    take(&walk->at, ",");
    walk->listed_use = use;
    for (size_t at = take_list(walk); at < walk->arguments.count; at++)
        settle(walk, &walk->arguments.items[at], use, NULL);
    walk->once.is_partial = true;
}

static void take_allocation(struct walk *walk)
{
    walk_expect(walk, "(");
    skip_type_prefix(walk);
    do {
        const char *keyword = walk->at, *after = keyword;
        take_name(&after);
        walk->at = *after == '=' ? after + 1 : keyword;
        bool is_read = starts_with(keyword, "source=") || starts_with(keyword, "mold=");
        walk->target = is_read ? NULL : walk->at;
        struct operand item = take_expression(walk);
        item.is_in_array = false;
        settle(walk, &item, is_read ? USE_READ : USE_WRITTEN, NULL);
    } while (!walk->has_failed && take(&walk->at, ","));
    walk_expect(walk, ")");
    walk->once.is_partial = true;
}

static void take_indexes(struct walk *walk)
{
    walk_expect(walk, "(");
    skip_type_prefix(walk);
    size_t first = take_list(walk);
    walk_expect(walk, ")");
    for (size_t at = first; at < walk->arguments.count; at++) {
        const char *index = walk->arguments.items[at].keyword;
        if (index)
            note_access(walk, walk_find_variable(walk, name_at(index)), index, USE_WRITTEN, NULL);
    }
    read_arguments(walk, first);
}

static void take_associations(struct walk *walk)
{
    for (size_t at = take_group(walk); at < walk->arguments.count; at++) {
        struct operand *item = &walk->arguments.items[at];
        const struct symbol *variable = item->variable;
        struct name name = name_at(item->keyword ? item->keyword : variable ? item->text : "");
        struct symbol *alias = make_up(walk, name, SYMBOL_ASSOCIATE, item->type);
        alias->rank = item->rank;
        alias->has_any_rank = item->has_vague_rank;
        alias->target = variable && variable->kind == SYMBOL_ASSOCIATE ? variable->target
                                                                       : (struct symbol *)variable;
        names_add(&walk->names, walk->action->scope, name, alias);
    }
}

static struct type type_of_guard(struct walk *walk, const char *text)
{
    struct declared_type declared;
    const char *end = text;
    if (!take_type(&end, &declared, false) || *end != ')')
        declared = (struct declared_type){TYPE_DERIVED, .detail = text};
    return type_of_declared(&walk->names, walk->action->scope, declared);
}

static void take_guard(struct walk *walk)
{
    const struct scope *scope = walk->action->scope;
    const struct symbol *selector = names_find(&walk->names, scope->host, scope->name);
    const char *at = walk->at + 1;
    if (!selector || selector->kind != SYMBOL_ASSOCIATE)
        return;
    struct type type = type_of_symbol(&walk->names, selector);
    bool is_rank = !starts_name(*at);
    if (!is_rank)
        type = type_of_guard(walk, at);
    type.is_polymorphic |=
        starts_with(walk->at - MIN(walk->at - walk->action->statement->text, 7), "classis");
    struct symbol *alias = make_up(walk, scope->name, SYMBOL_ASSOCIATE, type);
    alias->rank = is_rank ? (uint8_t)take_number(&at) : selector->rank;
    alias->target = selector->target;
    names_add(&walk->names, scope, scope->name, alias);
}

/* Declarations and DATA are only searched for names. */
static void note_names(struct walk *walk, const char *end, bool is_data)
{
    bool is_value = !is_data;
    long depth = 0;
    for (const char *at = walk->at; at < end;) {
        bool is_whole = at == walk->at || !(is_in_name(at[-1]) || at[-1] == '%' || at[-1] == '.');
        bool is_target = !is_value && !depth;
        struct name name = take_name(&at);
        if (!name.length) {
            is_value ^= is_data && !depth && *at == '/';
            depth += (*at == '(') - (*at == ')');
            at++;
            continue;
        }
        const struct symbol *symbol = !is_whole || *at == '\'' ? NULL
                                      : is_target
                                          ? walk_find_variable(walk, name)
                                          : names_find(&walk->names, walk->action->scope, name);
        if (symbol && (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT))
            note_access(walk, symbol, name.text,
                        !is_value && symbol->kind == SYMBOL_VARIABLE ? USE_WRITTEN : USE_READ,
                        NULL);
    }
}

bool walk_take_action(struct walk *walk)
{
    enum action_kind kind = walk->action->kind;
    const char *text = walk->at;
    switch (kind) {
    case ACTION_ASSIGN:
    case ACTION_POINT:
        if (kind == ACTION_ASSIGN && take_statement_function(walk))
            return !walk->has_failed && !*walk->at;
        take_assignment(walk, kind == ACTION_POINT);
        break;
    case ACTION_CALL:
        walk->has_failed = !starts_name(*text);
        if (!walk->has_failed)
            take_reference(walk, true);
        break;
    case ACTION_LIST:
        read_arguments(walk, take_list(walk));
        break;
    case ACTION_BOUNDS:
    case ACTION_DATA:
        if (walk->wants_variables)
            note_names(walk,
                       kind == ACTION_DATA ? strchr(text, '\0')
                       : *text == '('      ? skip_group(text)
                                           : find_outside(text, ','),
                       kind == ACTION_DATA);
        return true;
    case ACTION_ALLOCATE:
        take_allocation(walk);
        break;
    case ACTION_READ:
    case ACTION_WRITE:
    case ACTION_FILE:
    case ACTION_INQUIRE:
        take_transfer(walk, kind);
        break;
    case ACTION_GROUP:
        read_arguments(walk, take_group(walk));
        break;
    case ACTION_COUNTER:
        note_access(walk, walk_find_variable(walk, name_at(text)), text, USE_WRITTEN, NULL);
        break;
    case ACTION_INDEXES:
        take_indexes(walk);
        break;
    case ACTION_ASSOCIATE:
        take_associations(walk);
        break;
    case ACTION_GUARD:
        take_guard(walk);
        break;
    }
    walk->executing_scope = walk->action->scope;
    return !walk->has_failed && (kind >= ACTION_GROUP || !*walk->at);
}
