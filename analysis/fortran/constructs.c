/* Loops, branches and blocks, and all ends. */
#include "analysis/fortran/parser.h"

static bool is_name_or_nothing(const char *text)
{
    take_name(&text);
    return !*text;
}

static void open_scope(struct parser *parser)
{
    innermost(parser)->scope = scope_new(parser->source, SCOPE_BLOCK, innermost(parser)->scope);
}

bool read_do(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    uint32_t label = take_number(&rest);
    take(&rest, ",");
    const char *after = rest;
    struct name counter = take_name(&after);
    if (counter.length && *after == '=' && *find_outside(after, ',') &&
        !strchr(",+-*/", strchr(after, '\0')[-1])) {
        parser_add_action(parser, ACTION_LIST, after + 1);
        nest_open(parser, OPEN_DO, NODE_DO, parser_label(parser, "do ", rest, NULL));
        parser_add_action(parser, ACTION_COUNTER, rest);
    } else if (*after == '(' && name_is_among(counter, " while ") && !*skip_group(after)) {
        nest_open(parser, OPEN_DO, NODE_WHILE, parser_label(parser, "do while ", after, NULL));
        parser_add_action(parser, ACTION_GROUP, after);
    } else if (*after == '(' && name_is_among(counter, " concurrent ")) {
        nest_open(parser, OPEN_DO, NODE_CONCURRENT,
                  parser_label(parser, "do concurrent ", after, skip_group(after)));
        parser_add_action(parser, ACTION_INDEXES, after);
    } else if (!*rest) {
        nest_open(parser, OPEN_DO, NODE_DO, "do");
    } else {
        return false;
    }
    innermost(parser)->label = label;
    return true;
}

/* Of a construct that is one statement long. */
static bool read_body(struct parser *parser, const char *text)
{
    size_t depth = parser->depth;
    bool opens_or_ends = *skip_designator(text) != '=' &&
                         (starts_with(text, "else") || starts_with(text, "contains") ||
                          (starts_with(text, "end") && !starts_with(text, "endfile")));
    bool is_read = !opens_or_ends && read_statement(parser, text) && parser->depth == depth;
    while (parser->depth >= depth)
        nest_close(parser, parser->statement);
    return is_read;
}

static bool open_branch(struct parser *parser, enum opening what, const char *words,
                        const char *group)
{
    if (*group != '(')
        return false;
    nest_open(parser, what, NODE_BRANCH, parser_label(parser, words, group, skip_group(group)));
    parser_add_action(parser, ACTION_GROUP, group);
    return true;
}

bool read_if(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    const char *body = skip_group(rest);
    if (!*body || !open_branch(parser, OPEN_IF, "if ", rest))
        return false;
    if (g_str_equal(body, "then"))
        return true;
    if (!is_digit(*body))
        return read_body(parser, body);
    nest_close(parser, parser->statement);
    return !body[strspn(body, "0123456789,")];
}

bool read_else(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    bool is_where = lies_in(parser, OPEN_WHERE) && take(&rest, "where");
    const char *group = is_where || (starts_with(rest, "if(") && take(&rest, "if")) ? rest : "";
    enum opening what = is_where ? OPEN_WHERE : OPEN_IF;
    rest = skip_group(rest);
    if ((*group && !is_where && !take(&rest, "then")) || !is_name_or_nothing(rest) ||
        !nest_unwind_to(parser, what))
        return false;
    const struct statement *first = innermost(parser)->statement;
    nest_close(parser, parser->previous);
    if (!open_branch(parser, what, is_where ? "else where " : "else if ", group))
        nest_open(parser, what, NODE_BRANCH, is_where ? "else where" : "else");
    innermost(parser)->statement = first;
    return true;
}

bool read_where(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    return open_branch(parser, OPEN_WHERE, "where ", rest) &&
           (!*skip_group(rest) || read_body(parser, skip_group(rest)));
}

bool read_forall(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    if (*rest != '(')
        return false;
    const char *body = skip_group(rest);
    nest_open(parser, OPEN_FORALL, NODE_FORALL, parser_label(parser, "forall ", rest, body));
    parser_add_action(parser, ACTION_INDEXES, rest);
    return !*body || read_body(parser, body);
}

bool read_select(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    if (take(&rest, "case"))
        return !*skip_group(rest) && open_branch(parser, OPEN_SELECT, "select case ", rest);
    bool is_type = take(&rest, "type");
    if ((!is_type && !take(&rest, "rank")) || *rest != '(' || *skip_group(rest))
        return false;
    nest_open(parser, OPEN_SELECT, NODE_BRANCH,
              parser_label(parser, is_type ? "select type " : "select rank ", rest, NULL))
        ->selector = rest + 1;
    open_scope(parser);
    parser_add_action(parser, ACTION_ASSOCIATE, rest);
    return true;
}

bool read_case(struct parser *parser, const char *rest, int letter)
{
    const char *group = rest;
    const char *words = letter == 'c'   ? "case "
                        : letter == 'r' ? "rank "
                        : letter == 't' ? "type is "
                        : letter == 'p' ? "class is "
                                        : "class default";
    if (letter != 'd' && !take(&rest, "default") && (rest = skip_group(rest)) == group)
        return false;
    bool is_declaration = letter == 't' && !lies_in(parser, OPEN_SELECT) &&
                          !lies_in(parser, OPEN_CASE) && !lies_in(parser, OPEN_OPENMP);
    if (is_declaration || !is_name_or_nothing(rest) || !nest_unwind_to(parser, OPEN_SELECT))
        return false;
    const char *selector = innermost(parser)->selector;
    nest_open(parser, OPEN_CASE, NODE_BRANCH, parser_label(parser, words, group, rest));
    if (*group != '(')
        return true;
    if (letter == 'c' || !selector) {
        parser_add_action(parser, ACTION_GROUP, group);
        return true;
    }
    open_scope(parser);
    innermost(parser)->scope->name = name_at(selector);
    parser_add_action(parser, ACTION_GUARD, group);
    return true;
}

bool read_block(struct parser *parser, const char *rest, int what)
{
    if (what == OPEN_ENUM)
        return g_str_equal(rest, ",bind(c)") && nest_open(parser, OPEN_ENUM, NODE_BLOCK, NULL);
    if (*skip_group(rest) || (what == OPEN_BLOCK && *rest) ||
        (!*rest && (what == OPEN_ASSOCIATE || what == OPEN_TEAM)))
        return false;
    const char *words = what == OPEN_BLOCK      ? "block"
                        : what == OPEN_CRITICAL ? "critical"
                        : what == OPEN_TEAM     ? "change team "
                                                : "associate ";
    nest_open(parser, (enum opening)what, NODE_BLOCK, parser_label(parser, words, rest, NULL));
    open_scope(parser);
    if (*rest)
        parser_add_action(parser, what == OPEN_ASSOCIATE ? ACTION_ASSOCIATE : ACTION_FILE, rest);
    return true;
}

static const struct ending {
    const char *word;
    enum opening what;
} endings[] = {
    {"if", OPEN_IF},
    {"do", OPEN_DO},
    {"subroutine", OPEN_UNIT},
    {"function", OPEN_UNIT},
    {"module", OPEN_UNIT},
    {"program", OPEN_UNIT},
    {"submodule", OPEN_UNIT},
    {"procedure", OPEN_UNIT},
    {"select", OPEN_SELECT},
    {"interface", OPEN_INTERFACE},
    {"type", OPEN_TYPE},
    {"enum", OPEN_ENUM},
    {"where", OPEN_WHERE},
    {"forall", OPEN_FORALL},
    {"associate", OPEN_ASSOCIATE},
    {"block", OPEN_BLOCK},
    {"blockdata", OPEN_UNIT},
    {"critical", OPEN_CRITICAL},
    {"team", OPEN_TEAM},
    {"", OPEN_UNIT},
};

bool read_end(struct parser *parser, const char *rest, G_GNUC_UNUSED int detail)
{
    if (!*rest || g_str_equal(rest, "program"))
        nest_need_unit(parser);
    for (const struct ending *ending = endings; ending < endings + G_N_ELEMENTS(endings);
         ending++) {
        const char *name = rest;
        if (!take(&name, ending->word) || (!*ending->word && *name))
            continue;
        bool is_sound = ending->what == OPEN_INTERFACE ||
                        is_name_or_nothing(ending->what == OPEN_TEAM ? skip_group(name) : name);
        if (!is_sound || !nest_unwind_to(parser, ending->what))
            continue;
        /* A procedure that lacks its END must not take the module's. */
        while (g_str_has_suffix(ending->word, "module") && parser->depth > 1)
            nest_unwind(parser, 1);
        if (ending->what == OPEN_DO)
            nest_end_loop(parser);
        else
            nest_close(parser, parser->statement);
        return true;
    }
    return false;
}
