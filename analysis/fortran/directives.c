/* OpenMP's directives. They never close a construct of Fortran's, so they cannot unbalance it. */
#include "analysis/fortran/parser.h"

enum reach {
    REACH_NOTHING, /* it only declares */
    REACH_ITSELF,
    REACH_BLOCK,
    REACH_LOOP,
};

/* A longer one comes before the one that it starts with. The last word of a name decides. */
static const struct word {
    const char *text;
    enum reach reach;
    bool combines; /* others may follow it */
} words[] = {
    {"parallel", REACH_BLOCK, true},
    {"do", REACH_LOOP, true},
    {"simd", REACH_LOOP},
    {"loop", REACH_LOOP},
    {"distribute", REACH_LOOP, true},
    {"taskloop", REACH_LOOP, true},
    {"tile", REACH_LOOP},
    {"unroll", REACH_LOOP},
    {"target", REACH_BLOCK, true},
    {"teams", REACH_BLOCK, true},
    {"master", REACH_BLOCK, true},
    {"masked", REACH_BLOCK, true},
    {"data", REACH_BLOCK},
    {"sections", REACH_BLOCK},
    {"single", REACH_BLOCK},
    {"workshare", REACH_BLOCK},
    {"critical", REACH_BLOCK},
    {"taskgroup", REACH_BLOCK},
    {"taskwait", REACH_ITSELF},
    {"taskyield", REACH_ITSELF},
    {"task", REACH_BLOCK},
    {"scope", REACH_BLOCK},
    {"ordered", REACH_BLOCK},
    {"section", REACH_ITSELF},
    {"barrier", REACH_ITSELF},
    {"atomic", REACH_ITSELF},
    {"flush", REACH_ITSELF},
    {"update", REACH_ITSELF},
    {"enterdata", REACH_ITSELF},
    {"exitdata", REACH_ITSELF},
    {"cancellationpoint", REACH_ITSELF},
    {"cancel", REACH_ITSELF},
    {"scan", REACH_ITSELF},
    {"depobj", REACH_ITSELF},
    {"interop", REACH_ITSELF},
    {"dispatch", REACH_ITSELF},
    {"threadprivate"},
    {"declare"},
    {"requires"},
    {"allocat"},
    {"assume"},
    {"error"},
    {"nothing"},
    {"metadirective"},
    {"begin"},
};

/* NULL if it is no directive. */
static const struct word *take_directive_name(const char **at, GString *name)
{
    const struct word *last = NULL;
    for (const struct word *word = words;
         word < words + G_N_ELEMENTS(words) && (!last || last->combines);) {
        /* After another word, ORDERED and ALLOCATE are clauses. */
        if ((last && (g_str_equal(word->text, "ordered") || word->reach == REACH_NOTHING)) ||
            !take(at, word->text)) {
            word++;
            continue;
        }
        g_string_append_printf(name, " %s", word->text);
        last = word;
        word = words;
    }
    return last;
}

static void end_directive(struct parser *parser, const char *name, enum reach reach)
{
    struct node *ended = parser->ended_directive
                             ? &parser->source->constructs.items[parser->ended_directive - 1]
                             : NULL;
    if (reach == REACH_LOOP && ended && ended->file == parser->statement->file)
        ended->last_line = parser->statement->last_line;
    for (size_t depth = parser->depth; depth && parser->stack[depth - 1].what == OPEN_OPENMP;
         depth--) {
        if (g_str_equal(parser->stack[depth - 1].selector, name)) {
            nest_unwind(parser, depth);
            nest_close(parser, parser->statement);
            return;
        }
    }
}

void parser_take_directive(struct parser *parser, const struct statement *statement)
{
    const char *clauses = statement->text;
    bool ends = take(&clauses, "end");
    g_autoptr(GString) name = g_string_new("!$omp");
    const struct word *word = take_directive_name(&clauses, name);
    parser->statement = statement;
    if (!word)
        source_cannot_parse(parser->source, statement);
    if (!word || word->reach == REACH_NOTHING || parser->depth + 1 >= DEEPEST_NESTING)
        return;
    if (ends) {
        end_directive(parser, name->str, word->reach);
    } else {
        nest_need_unit(parser);
        const char *own = arena_copy(&parser->source->arena, name->str, name->len);
        const char *text =
            parser_label(parser, g_string_append(name, *clauses ? " " : "")->str, clauses, NULL);
        if (word->reach == REACH_ITSELF ||
            (g_str_equal(word->text, "ordered") && *clauses == 'd')) {
            nest_add_leaf(parser, NODE_OPENMP, text);
        } else {
            struct open *open = nest_open(parser, OPEN_OPENMP, NODE_OPENMP, text);
            struct node *node = &parser->source->constructs.items[open->construct];
            node->name = open->selector = own;
            node->shares_loop = word->reach == REACH_LOOP;
        }
    }
    parser->previous = statement;
}
