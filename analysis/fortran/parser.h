/* The first pass: tells statements apart, and builds a source's constructs and scopes. */
#pragma once

#include "analysis/fortran/source.h"

enum {
    DEEPEST_NESTING = 200,
};

enum opening {
    OPEN_UNIT,
    OPEN_INTERFACE,
    OPEN_TYPE,
    OPEN_ENUM,
    OPEN_DO,
    OPEN_IF,
    OPEN_SELECT,
    OPEN_WHERE,
    OPEN_FORALL,
    OPEN_BLOCK,
    OPEN_ASSOCIATE,
    OPEN_CRITICAL,
    OPEN_TEAM,
    /* These need no END of their own. */
    OPEN_CASE,
    OPEN_OPENMP,
};

struct open {
    enum opening what;
    uint32_t construct; /* its own, or that of the one around it */
    uint32_t label;     /* at which a DO ends */
    bool has_construct;
    bool has_contains;
    bool is_abstract;
    const struct statement *statement;
    struct scope *scope;
    struct symbol *generic; /* of an interface */
    const char *selector;   /* of SELECT TYPE; or an OpenMP directive's name */
    const struct code_file *last_included;
};

/* It starts zeroed but for its source. */
struct parser {
    struct source *source;
    const struct statement *statement;
    const struct statement *previous;
    uint32_t label;
    struct open stack[DEEPEST_NESTING];
    size_t depth;
    uint32_t ended_directive; /* the construct, plus 1, that an END DO directive would belong to */
    bool lacks_include;
};

/* `is_balanced` is of its brackets and quotes. */
void parser_take(struct parser *parser, const struct statement *statement, bool is_balanced);
void parser_take_directive(struct parser *parser, const struct statement *statement);

/* `is_behind` if the statement before the include is yet to come, as in fixed form. */
void parser_lacks_include(struct parser *parser, bool is_behind);
void parser_finish(struct parser *parser);

/* The rest is for the files of the first pass. */

/* `rest` follows the keyword. False if the statement is not of its kind. */
typedef bool statement_reader(struct parser *parser, const char *rest, int detail);

/* Only where something is open. */
static inline struct open *innermost(struct parser *parser)
{
    return &parser->stack[parser->depth - 1];
}

static inline bool lies_in(struct parser *parser, enum opening what)
{
    return parser->depth && innermost(parser)->what == what;
}

/* In nesting.c. With no `text`, it has no construct of its own. */
struct open *nest_open(struct parser *parser, enum opening what, enum node_kind kind,
                       const char *text);
struct node *nest_add_leaf(struct parser *parser, enum node_kind kind, const char *text);
void nest_close(struct parser *parser, const struct statement *last);

/* Closes all inside the nearest of that kind within the unit, and names what lacks its END. */
bool nest_unwind_to(struct parser *parser, enum opening what);
void nest_unwind(struct parser *parser, size_t depth);
void nest_end_labelled_loops(struct parser *parser);
void nest_end_loop(struct parser *parser);

/* Begins a main program, if nothing is open. */
void nest_need_unit(struct parser *parser);
void parser_add_action(struct parser *parser, enum action_kind kind, const char *text);
const char *parser_label(struct parser *parser, const char *words, const char *text,
                         const char *end);

/* In parser.c: any statement that may follow IF (...). */
bool read_statement(struct parser *parser, const char *text);

/* In units.c. */
bool read_procedure_header(struct parser *parser, const char *text);
statement_reader read_module, read_submodule, read_program, read_entry, read_interface,
    read_procedures, read_contains, read_type, read_bindings;

/* In declarations.c. */
struct symbol *declare(struct parser *parser, struct scope *scope, struct name name);
bool take_type(const char **at, struct declared_type *type, bool is_implicit);
bool read_declaration(struct parser *parser, const char *text);
statement_reader read_attribute, read_use, read_implicit, read_storage;

/* In constructs.c. */
statement_reader read_do, read_if, read_else, read_select, read_case, read_where, read_forall,
    read_block, read_end;
