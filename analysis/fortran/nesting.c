/* The constructs that are open, and what becomes of those that lack an end. */
#include "analysis/fortran/parser.h"

const char *parser_label(struct parser *parser, const char *words, const char *text,
                         const char *end)
{
    return label_of(&parser->source->arena, words, text, end ? end : strchr(text, '\0'));
}

struct node *nest_add_leaf(struct parser *parser, enum node_kind kind, const char *text)
{
    const struct statement *statement = parser->statement;
    struct node *node = VECTOR_ADD(parser->source->constructs);
    *node = (struct node){kind,
                          parser->depth ? innermost(parser)->construct : NO_NODE,
                          statement->first_line,
                          statement->last_line,
                          statement->file,
                          text};
    return node;
}

struct open *nest_open(struct parser *parser, enum opening what, enum node_kind kind,
                       const char *text)
{
    struct open open = {what, NO_NODE, .has_construct = text, .statement = parser->statement};
    if (parser->depth) {
        open.construct = innermost(parser)->construct;
        open.scope = innermost(parser)->scope;
    }
    if (text) {
        nest_add_leaf(parser, kind, text);
        open.construct = (uint32_t)parser->source->constructs.count - 1;
    }
    parser->stack[parser->depth] = open;
    return &parser->stack[parser->depth++];
}

void nest_close(struct parser *parser, const struct statement *last)
{
    const struct open *open = &parser->stack[--parser->depth];
    struct node *node =
        open->has_construct ? &parser->source->constructs.items[open->construct] : NULL;
    if (node && last && last->file == node->file)
        node->last_line = MAX(node->last_line, last->last_line);
}

void nest_unwind(struct parser *parser, size_t depth)
{
    static const char *const ends[] = {"",           " INTERFACE", " TYPE",  " ENUM",   " DO",
                                       " IF",        " SELECT",    " WHERE", " FORALL", " BLOCK",
                                       " ASSOCIATE", " CRITICAL",  " TEAM"};
    while (parser->depth > depth) {
        const struct open *open = innermost(parser);
        const struct statement *start = open->statement;
        if (open->label)
            source_add_fault(parser->source, FAULT_WARNING, start->file, start->first_line,
                             "this loop's label %u was not found", open->label);
        else if (open->what < OPEN_CASE)
            source_add_fault(parser->source, FAULT_WARNING, start->file, start->first_line,
                             "what begins here has no END%s", ends[open->what]);
        parser->source->unparsed_count += open->what < OPEN_CASE;
        nest_close(parser, parser->previous);
    }
}

bool nest_unwind_to(struct parser *parser, enum opening what)
{
    size_t depth = parser->depth;
    while (depth && parser->stack[depth - 1].what != what &&
           parser->stack[depth - 1].what != OPEN_UNIT)
        depth--;
    if (!depth || parser->stack[depth - 1].what != what)
        return false;
    nest_unwind(parser, depth);
    return true;
}

void nest_end_loop(struct parser *parser)
{
    nest_close(parser, parser->statement);
    while (lies_in(parser, OPEN_OPENMP) &&
           parser->source->constructs.items[innermost(parser)->construct].shares_loop) {
        parser->ended_directive = innermost(parser)->construct + 1;
        nest_close(parser, parser->statement);
    }
}

void nest_end_labelled_loops(struct parser *parser)
{
    for (size_t depth = parser->depth; depth && parser->stack[depth - 1].what != OPEN_UNIT;
         depth--) {
        if (depth > parser->depth || parser->stack[depth - 1].label != parser->label)
            continue;
        nest_unwind(parser, depth);
        nest_end_loop(parser);
    }
}

void nest_need_unit(struct parser *parser)
{
    if (parser->depth)
        return;
    read_program(parser, "main", NODE_PROGRAM);
    struct node *node = &parser->source->constructs.items[innermost(parser)->construct];
    if (node->file != parser->source->file) {
        node->file = parser->source->file;
        node->first_line = node->last_line = parser->previous ? parser->previous->last_line + 1 : 1;
    }
}

void parser_add_action(struct parser *parser, enum action_kind kind, const char *text)
{
    struct source *source = parser->source;
    struct open *open = innermost(parser);
    const struct code_file *file = parser->statement->file;
    *VECTOR_ADD(source->actions) =
        (struct action){kind, open->construct,   (uint32_t)source->constructs.count,
                        text, parser->statement, open->scope};
    if (file != open->statement->file && file != open->last_included && kind != ACTION_BOUNDS &&
        kind != ACTION_DATA && open->construct != NO_NODE)
        *VECTOR_ADD(source->inclusions) =
            (struct inclusion){open->last_included = file, open->construct};
}

void parser_lacks_include(struct parser *parser, bool is_behind)
{
    parser->lacks_include = is_behind || !parser->depth;
    if (!parser->lacks_include)
        innermost(parser)->scope->lacks_include = true;
}

void parser_finish(struct parser *parser)
{
    nest_unwind(parser, 0);
}
