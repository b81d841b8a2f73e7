/* Operators, constants and lists. */
#include "analysis/fortran/walk.h"

enum {
    DEEPEST_EXPRESSION = 300,
};

enum binding {
    NO_OPERATOR,
    BINDS_DEFINED,
    BINDS_LOGIC,
    BINDS_COMPARISON,
    BINDS_TEXT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_POWER,
};

static struct operand take_bound(struct walk *walk, enum binding least);

static struct operand value_of(struct walk *walk, struct operand operand)
{
    settle(walk, &operand, USE_READ, NULL);
    return operand;
}

static struct operand take_item(struct walk *walk)
{
    const char *keyword = walk->at, *after = keyword;
    while (is_in_name(*after))
        after++;
    bool has_keyword = starts_name(*keyword) && *after == '=' && after[1] != '=';
    struct operand item = {0};
    if (has_keyword)
        walk->at = after + 1 + (after[1] == '>');
    if (take(&walk->at, "*") || take(&walk->at, "&")) {
        take_number(&walk->at);
    } else if (take(&walk->at, "%")) {
        take_name(&walk->at);
        item = take_expression(walk);
    } else if (*walk->at != ':') {
        item = take_expression(walk);
    }
    while (take(&walk->at, ":")) {
        settle(walk, &item, USE_READ, NULL);
        item = strchr(":,)]*", *walk->at) ? (struct operand){0}
                                          : value_of(walk, take_expression(walk));
        take(&walk->at, "*");
        item.is_range = true;
    }
    item.keyword = has_keyword ? keyword : NULL;
    return item;
}

size_t take_list(struct walk *walk)
{
    size_t first = walk->arguments.count;
    if (!*walk->at || *walk->at == ')' || *walk->at == ']' || starts_with(walk->at, "/)"))
        return first;
    do {
        struct operand item = take_item(walk);
        *VECTOR_ADD(walk->arguments) = item;
    } while (!walk->has_failed && take(&walk->at, ","));
    return first;
}

size_t take_group(struct walk *walk)
{
    const char *closer = *walk->at == '[' ? "]" : ")";
    if (*walk->at != '(' && *walk->at != '[')
        return walk->arguments.count;
    unsigned listed_use = walk->listed_use;
    walk->listed_use = USE_READ;
    walk->at++;
    size_t first = take_list(walk);
    walk_expect(walk, closer);
    walk->listed_use = listed_use;
    return first;
}

uint8_t read_arguments(struct walk *walk, size_t first)
{
    uint8_t rank = 0;
    for (size_t at = first; at < walk->arguments.count; at++) {
        settle(walk, &walk->arguments.items[at], USE_READ, NULL);
        rank = MAX(rank, walk->arguments.items[at].rank);
    }
    walk->arguments.count = first;
    return rank;
}

void skip_type_prefix(struct walk *walk)
{
    const char *after = skip_designator(walk->at);
    if (after > walk->at && take(&after, "*"))
        take_number(&after);
    if (take(&after, "::"))
        walk->at = after;
}

static struct operand take_constructor(struct walk *walk, const char *closer)
{
    skip_type_prefix(walk);
    size_t first = take_list(walk);
    struct operand made = {
        first < walk->arguments.count ? walk->arguments.items[first].type : (struct type){0}, 1};
    read_arguments(walk, first);
    walk_expect(walk, closer);
    return made;
}

/* An expression in brackets, a complex constant or an implied DO. */
static struct operand take_bracketed(struct walk *walk)
{
    size_t first = take_list(walk), end = walk->arguments.count, control = first;
    walk_expect(walk, ")");
    walk->has_failed |= first == end;
    if (first == end)
        return (struct operand){0};
    struct operand *items = walk->arguments.items;
    while (control < end && !items[control].keyword)
        control++;
    for (size_t at = first; control < end && at < control; at++)
        settle(walk, &items[at], walk->listed_use, NULL);
    if (control < end)
        note_access(walk, walk_find_variable(walk, name_at(items[control].keyword)),
                    items[control].keyword, USE_WRITTEN, NULL);
    read_arguments(walk, first);
    struct operand result = items[first];
    if (control == end && end - first == 2)
        result.type = (struct type){TYPE_COMPLEX, result.type.kind};
    result.keyword = NULL;
    return result;
}

static struct operand take_string(struct walk *walk)
{
    struct operand text = {{TYPE_CHARACTER, 1}, .is_constant = true};
    while (*walk->at == '\'') {
        const char *end = strchr(walk->at + 1, '\'');
        walk->has_failed |= !end;
        walk->at = end ? end + 1 : strchr(walk->at, '\0');
    }
    /* A base may also follow its digits. */
    if (*walk->at && strchr("bozx", *walk->at) && !is_in_name(walk->at[1]))
        walk->at++;
    read_arguments(walk, take_group(walk));
    return text;
}

static struct name dotted_word(const char *at)
{
    struct name word = *at == '.' ? name_at(at + 1) : (struct name){0};
    return word.length && word.text[word.length] == '.' ? word : (struct name){0};
}

static struct operand take_dotted(struct walk *walk)
{
    struct name word = dotted_word(walk->at);
    walk->has_failed |= !word.length;
    walk->at += word.length ? word.length + 2 : 0;
    if (name_is_among(word, " true false ")) {
        take_name(&walk->at);
        return (struct operand){{TYPE_LOGICAL, USUAL_KIND}, .is_constant = true};
    }
    bool negates = name_is_among(word, " not ");
    struct operand operand = value_of(walk, take_bound(walk, negates ? BINDS_LOGIC : BINDS_POWER));
    operand.type = negates ? operand.type : (struct type){0};
    return operand;
}

static struct operand take_primary(struct walk *walk)
{
    const char *start = walk->at;
    if (starts_name(*start))
        return take_reference(walk, false);
    if (is_digit(start[*start == '.'])) {
        struct operand number = {take_literal(&walk->names, walk->action->scope, &walk->at),
                                 .is_constant = true};
        number.literal = number.type.base == TYPE_INTEGER ? take_number(&start) : 0;
        return *walk->at == '\'' ? take_string(walk) : number;
    }
    if (*start == '\'')
        return take_string(walk);
    if (take(&walk->at, "(/"))
        return take_constructor(walk, "/)");
    if (take(&walk->at, "["))
        return take_constructor(walk, "]");
    if (take(&walk->at, "("))
        return take_bracketed(walk);
    if (take(&walk->at, "-") || take(&walk->at, "+")) {
        struct operand operand = value_of(walk, take_bound(walk, BINDS_PRODUCT));
        operand.literal = *start == '-' ? 0 : operand.literal;
        return operand;
    }
    return take_dotted(walk);
}

static enum binding operator_at(const char *at, size_t *length)
{
    *length = 1 + (*at && (at[1] == '=' || (at[1] == *at && (*at == '*' || *at == '/'))));
    switch (*at) {
    case '+':
    case '-':
        *length = 1;
        return BINDS_SUM;
    case '*':
        return at[1] == '*' ? BINDS_POWER : at[1] == '=' ? NO_OPERATOR : BINDS_PRODUCT;
    case '/':
        return at[1] == ')'   ? NO_OPERATOR
               : at[1] == '/' ? BINDS_TEXT
               : at[1] == '=' ? BINDS_COMPARISON
                              : BINDS_PRODUCT;
    case '=':
        return at[1] == '=' ? BINDS_COMPARISON : NO_OPERATOR;
    case '<':
    case '>':
        return BINDS_COMPARISON;
    case '.':
        break;
    default:
        return NO_OPERATOR;
    }
    struct name word = dotted_word(at);
    *length = word.length + 2;
    return !word.length                                   ? NO_OPERATOR
           : name_is_among(word, " eq ne lt le gt ge ")   ? BINDS_COMPARISON
           : name_is_among(word, " and or eqv neqv xor ") ? BINDS_LOGIC
                                                          : BINDS_DEFINED;
}

static struct operand take_bound(struct walk *walk, enum binding least)
{
    walk->has_failed |= walk->depth >= DEEPEST_EXPRESSION;
    if (walk->has_failed)
        return (struct operand){0};
    walk->depth++;
    struct operand left = take_primary(walk);
    size_t length;
    for (enum binding binding;
         !walk->has_failed && (binding = operator_at(walk->at, &length)) > least;) {
        char symbol = binding == BINDS_POWER ? '^' : *walk->at;
        walk->at += length;
        settle(walk, &left, USE_READ, NULL);
        struct operand right = value_of(walk, take_bound(walk, binding));
        if (binding >= BINDS_SUM) {
            left = count_operation(walk, symbol, left, right);
            continue;
        }
        left = (struct operand){{binding == BINDS_TEXT      ? TYPE_CHARACTER
                                 : binding == BINDS_DEFINED ? TYPE_UNKNOWN
                                                            : TYPE_LOGICAL},
                                MAX(left.rank, right.rank),
                                left.has_vague_rank || right.has_vague_rank};
        walk->once.is_partial |= binding == BINDS_DEFINED;
    }
    walk->depth--;
    return left;
}

struct operand take_expression(struct walk *walk)
{
    return take_bound(walk, NO_OPERATOR);
}
