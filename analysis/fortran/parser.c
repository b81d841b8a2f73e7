/* Fortran reserves no words, so whatever has the shape of an assignment is one. Only the rest goes
 * by its first letters. */
#include "analysis/fortran/parser.h"

enum {
    MOST_OPENED_BY_ONE = 4,
    NOTHING = -1,
};

static bool read_simple(struct parser *parser, const char *rest, int action)
{
    if (action != NOTHING && *rest)
        parser_add_action(parser, (enum action_kind)action, rest);
    return action != NOTHING || !*rest;
}

static bool read_bracketed(struct parser *parser, const char *rest, int action)
{
    return *rest == '(' && !*skip_group(rest) &&
           (action == NOTHING || read_simple(parser, rest, action));
}

static bool read_operand(struct parser *parser, const char *rest, int action)
{
    return *rest && read_simple(parser, rest, action);
}

static bool read_named(G_GNUC_UNUSED struct parser *parser, const char *rest,
                       G_GNUC_UNUSED int detail)
{
    take_name(&rest);
    return !*rest;
}

static bool read_anything(G_GNUC_UNUSED struct parser *parser, G_GNUC_UNUSED const char *rest,
                          G_GNUC_UNUSED int detail)
{
    return true;
}

static bool read_go_to(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    if (*rest == '(') {
        rest = skip_group(rest);
        return read_operand(parser, rest + (*rest == ','), ACTION_LIST);
    }
    if (!starts_name(*rest))
        return take_number(&rest) && !*rest;
    parser_add_action(parser, ACTION_BOUNDS, rest);
    return true;
}

static bool read_assign(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    return take_number(&rest) && take(&rest, "to") && starts_name(*rest) &&
           read_simple(parser, rest, ACTION_DATA);
}

static bool read_typed(struct parser *parser, const char *rest, int length)
{
    return read_declaration(parser, rest - length);
}

#define TYPED(word)                                                                                \
    {                                                                                              \
        word, read_typed, sizeof(word) - 1                                                         \
    }
#define ATTRIBUTE(word)                                                                            \
    {                                                                                              \
        word, read_attribute, sizeof(word) - 1                                                     \
    }

/* In the order of their first letters. The first that reads a statement holds. */
static const struct keyword {
    const char *word;
    statement_reader *read;
    int detail;
    bool needs_no_unit;
} keywords[] = {
    {"abstractinterface", read_interface, true},
    {"accept", read_operand, ACTION_READ},
    ATTRIBUTE("allocatable"),
    {"allocate", read_bracketed, ACTION_ALLOCATE},
    {"assign", read_assign},
    {"associate", read_block, OPEN_ASSOCIATE},
    ATTRIBUTE("asynchronous"),
    ATTRIBUTE("attributes"),
    ATTRIBUTE("automatic"),
    {"backspace", read_operand, ACTION_FILE},
    ATTRIBUTE("bind"),
    {"blockdata", read_program, NODE_BLOCK_DATA, true},
    {"block", read_block, OPEN_BLOCK},
    TYPED("byte"),
    {"call", read_operand, ACTION_CALL},
    {"continue", read_simple, NOTHING},
    {"case", read_case, 'c'},
    {"changeteam", read_block, OPEN_TEAM},
    TYPED("character"),
    {"classdefault", read_case, 'd'},
    {"classis", read_case, 'p'},
    TYPED("class"),
    {"close", read_bracketed, ACTION_FILE},
    ATTRIBUTE("codimension"),
    {"common", read_storage, 'c'},
    TYPED("complex"),
    {"contains", read_contains},
    ATTRIBUTE("contiguous"),
    {"critical", read_block, OPEN_CRITICAL},
    {"cycle", read_named},
    {"data", read_operand, ACTION_DATA},
    {"deallocate", read_bracketed, ACTION_ALLOCATE},
    {"decode", read_operand, ACTION_READ},
    ATTRIBUTE("dimension"),
    TYPED("doubleprecision"),
    TYPED("doublecomplex"),
    {"do", read_do},
    {"end", read_end, 0, true},
    {"else", read_else},
    {"encode", read_operand, ACTION_WRITE},
    {"endfile", read_operand, ACTION_FILE},
    {"entry", read_entry},
    TYPED("enumerator"),
    {"enum", read_block, OPEN_ENUM},
    {"equivalence", read_storage, 'e'},
    {"errorstop", read_simple, ACTION_LIST},
    {"eventpost", read_bracketed, ACTION_FILE},
    {"eventwait", read_bracketed, ACTION_FILE},
    {"exit", read_named},
    ATTRIBUTE("external"),
    {"failimage", read_simple, NOTHING},
    {"final", read_bindings, 'f'},
    {"flush", read_operand, ACTION_FILE},
    {"forall", read_forall},
    {"formteam", read_bracketed, ACTION_FILE},
    {"generic", read_bindings, 'g'},
    {"goto", read_go_to},
    {"if", read_if},
    {"implicit", read_implicit},
    {"import", read_anything},
    {"inquire", read_operand, ACTION_INQUIRE},
    TYPED("integer"),
    ATTRIBUTE("intent"),
    {"interface", read_interface},
    ATTRIBUTE("intrinsic"),
    {"lock", read_bracketed, ACTION_FILE},
    TYPED("logical"),
    {"moduleprocedure", read_procedures, true, true},
    {"module", read_module, 0, true},
    {"namelist", read_storage, 'n'},
    {"nullify", read_bracketed, ACTION_ALLOCATE},
    {"open", read_bracketed, ACTION_FILE},
    ATTRIBUTE("optional"),
    {"parameter", read_storage, 'p'},
    {"pause", read_simple, ACTION_LIST},
    ATTRIBUTE("pointer"),
    {"print", read_operand, ACTION_WRITE},
    ATTRIBUTE("private"),
    {"procedure", read_procedures},
    TYPED("procedure"),
    {"program", read_program, NODE_PROGRAM, true},
    ATTRIBUTE("protected"),
    ATTRIBUTE("public"),
    {"rank", read_case, 'r'},
    {"read", read_operand, ACTION_READ},
    TYPED("real"),
    {"return", read_simple, ACTION_LIST},
    {"rewind", read_operand, ACTION_FILE},
    ATTRIBUTE("save"),
    {"select", read_select},
    {"sequence", read_simple, NOTHING},
    ATTRIBUTE("static"),
    {"stop", read_simple, ACTION_LIST},
    {"submodule", read_submodule, 0, true},
    {"syncall", read_simple, ACTION_FILE},
    {"syncimages", read_bracketed, ACTION_FILE},
    {"syncmemory", read_simple, ACTION_FILE},
    {"syncteam", read_bracketed, ACTION_FILE},
    ATTRIBUTE("target"),
    {"typeis", read_case, 't'},
    TYPED("type"),
    {"type", read_type},
    {"unlock", read_bracketed, ACTION_FILE},
    {"use", read_use},
    ATTRIBUTE("value"),
    ATTRIBUTE("volatile"),
    {"wait", read_bracketed, ACTION_FILE},
    {"where", read_where},
    {"write", read_operand, ACTION_WRITE},
};

static bool read_by_keyword(struct parser *parser, const char *text)
{
    const struct {
        const struct keyword *items;
        size_t count;
    } all = {keywords, G_N_ELEMENTS(keywords)};
    for (size_t at = VECTOR_COUNT_UP_TO(all, word[0], *text - 1);
         at < all.count && keywords[at].word[0] == *text; at++) {
        const char *rest = text;
        if (!take(&rest, keywords[at].word))
            continue;
        bool is_first = !parser->depth && !keywords[at].needs_no_unit;
        if (is_first)
            nest_need_unit(parser);
        if (keywords[at].read(parser, rest, keywords[at].detail))
            return true;
        /* Nonsense between two units begins no main program. */
        if (is_first && parser->depth == 1 &&
            (!parser->source->actions.count ||
             parser->source->actions.items[parser->source->actions.count - 1].statement !=
                 parser->statement)) {
            parser->source->constructs.count = parser->stack[--parser->depth].construct;
        }
    }
    return false;
}

bool read_statement(struct parser *parser, const char *text)
{
    const char *after = skip_designator(text);
    if (parser->depth + MOST_OPENED_BY_ONE > DEEPEST_NESTING && !starts_with(text, "end"))
        return false;
    if (*after != '=' || after == text || lies_in(parser, OPEN_TYPE) || lies_in(parser, OPEN_ENUM))
        return read_procedure_header(parser, text) || read_by_keyword(parser, text);
    if (*find_outside(after, ','))
        return read_by_keyword(parser, text);
    if (strchr("=+-*/", strchr(after, '\0')[-1]))
        return false;
    nest_need_unit(parser);
    parser_add_action(parser, after[1] == '>' ? ACTION_POINT : ACTION_ASSIGN, text);
    return true;
}

static bool is_format(const struct parser *parser, const char *text)
{
    return parser->label && take(&text, "format(") && strchr(text, '\0')[-1] == ')' &&
           *skip_group(text - 1) != '=';
}

/* So that its END finds it, and closes no other. */
static void keep_damaged_construct(struct parser *parser, const char *text)
{
    bool is_if = starts_with(text, "if(") && g_str_has_suffix(text, "then");
    if (!parser->depth || parser->depth + MOST_OPENED_BY_ONE > DEEPEST_NESTING ||
        innermost(parser)->statement == parser->statement)
        return;
    if (is_if) {
        nest_open(parser, OPEN_IF, NODE_BRANCH, parser_label(parser, "", text, NULL));
    } else if (take(&text, "do")) {
        uint32_t label = take_number(&text);
        const char *after = text + (*text == ',');
        if (starts_with(after, "while(") ||
            (take_name(&after).length && *after == '=' && strchr(after, ',')))
            nest_open(parser, OPEN_DO, NODE_DO, parser_label(parser, "do ", text, NULL))->label =
                label;
    }
}

void parser_take(struct parser *parser, const struct statement *statement, bool is_balanced)
{
    const char *text = statement->text;
    parser->statement = statement;
    parser->ended_directive = 0;
    parser->label = take_number(&text);
    const char *named = text;
    if (take_name(&named).length && *named == ':' && starts_name(named[1]))
        text = named + 1;
    if (!is_format(parser, text) && !(is_balanced && read_statement(parser, text))) {
        source_cannot_parse(parser->source, statement);
        keep_damaged_construct(parser, text);
    }
    if (parser->lacks_include && parser->depth)
        innermost(parser)->scope->lacks_include = true;
    parser->lacks_include = false;
    if (parser->label)
        nest_end_labelled_loops(parser);
    parser->previous = statement;
}
