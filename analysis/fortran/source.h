/* What the first pass makes of one file, with all that it includes. After that pass, other threads
 * read its scopes and symbols. */
#pragma once

#include "analysis/fortran/fortran.h"
#include "analysis/fortran/text.h"

/* From this offset on, a statement's text is of that line. */
struct line_break {
    uint32_t offset;
    uint32_t line;
};

struct statement {
    const char *text;
    const struct code_file *file;
    uint32_t first_line;
    uint32_t last_line;
    struct {
        const struct line_break *items;
        size_t count;
    } breaks;
};

static inline uint32_t statement_line_at(const struct statement *statement, const char *at)
{
    size_t count = VECTOR_COUNT_UP_TO(statement->breaks, offset, at - statement->text);
    return count ? statement->breaks.items[count - 1].line : statement->first_line;
}

enum base_type {
    TYPE_UNKNOWN,
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_COMPLEX,
    TYPE_LOGICAL,
    TYPE_CHARACTER,
    TYPE_DERIVED,
};

struct declared_type {
    uint8_t base;
    uint8_t kind; /* 0 for the usual one, or for that of `detail` */
    bool is_polymorphic;
    const char *detail; /* where the kind, the length or the derived type's name stands, or NULL */
};

enum symbol_kind {
    SYMBOL_MENTIONED, /* only as public or private */
    SYMBOL_VARIABLE,  /* or a function that only has its type declared */
    SYMBOL_CONSTANT,
    SYMBOL_EXTERNAL,
    SYMBOL_ASSOCIATE,
    SYMBOL_INTRINSIC,
    SYMBOL_PROCEDURE,
    SYMBOL_GENERIC,
    SYMBOL_TYPE,
    SYMBOL_BINDING,
    SYMBOL_IMPORT,
    SYMBOL_NAMELIST,
    SYMBOL_FORMULA, /* a statement function */
    SYMBOL_FOREIGN, /* not declared in what was read */
};

enum visibility {
    AS_USUAL,
    AS_PUBLIC,
    AS_PRIVATE,
};

/* These point into statements. */
struct name_list {
    const char *name;
    struct name_list *next;
};

struct symbol {
    const char *name; /* where it stands in a statement */
    struct scope *scope;
    const struct code_file *file; /* NULL if it is not declared */
    uint32_t line;
    uint8_t kind;
    uint8_t visibility;
    uint8_t rank;
    uint8_t intent; /* as an enum use */
    struct declared_type type;
    const struct symbol *derived; /* of an associate name, whose type is not written */
    bool is_dummy;
    bool is_optional;
    bool is_pointer;
    bool has_any_rank;
    bool has_no_pass;
    bool is_called; /* by its own file's second pass */
    const char *bounds;
    const char *value; /* a constant's; or the name that an import, a binding or a type stands on */
    const char *origin; /* an import's module, a common block, or the dummy that a binding passes */
    struct scope *inner;       /* a procedure's or a type's */
    struct name_list *members; /* of a generic name or a namelist */
    struct symbol *target;     /* the variable behind an associate name, or an earlier import */
    struct work *work;         /* of a statement function */
    struct symbol *next;       /* in its source, as they are declared */
    struct symbol *next_alike; /* in its common block, or among all bindings of its name */
};

enum scope_kind {
    SCOPE_MODULE,
    SCOPE_PROCEDURE,
    SCOPE_INTERFACE, /* of one procedure */
    SCOPE_TYPE,
    SCOPE_BLOCK,
};

enum {
    LETTERS = 26,
};

struct scope {
    enum scope_kind kind;
    uint32_t node;        /* its unit's, among the constructs */
    uint32_t placed_node; /* the same among the nodes of the second pass */
    struct source *source;
    struct scope *host;
    struct name name;
    const char *full_name;
    struct name module;                         /* that holds it, or that its submodule extends */
    struct name parent;                         /* a submodule's parent submodule */
    const char *binding_name;                   /* in quotes, or NULL */
    struct name_list *uses;                     /* modules that it takes whole */
    const struct declared_type *implicit_types; /* by letter */
    struct symbol **dummies;                    /* NULL for an alternate return */
    size_t dummy_count;
    struct symbol *result;
    struct symbol *own_symbol; /* a type's */
    uint32_t number;           /* a module's, among all */
    bool is_submodule;
    bool is_program;
    bool is_private;
    bool is_separate; /* its interface is in a module and its body in a submodule */
    bool is_elemental;
    bool is_abstract;
    bool lacks_include;
    struct scope *next;       /* in its source */
    struct scope *next_alike; /* with the same global name */
};

/* What the second pass has to read. */
enum action_kind {
    ACTION_ASSIGN,
    ACTION_POINT,
    ACTION_CALL,
    ACTION_LIST, /* of expressions */
    ACTION_READ,
    ACTION_WRITE,
    ACTION_FILE,
    ACTION_INQUIRE,
    ACTION_ALLOCATE,
    /* The rest need not reach the end of their statement. */
    ACTION_GROUP,  /* expressions in brackets */
    ACTION_BOUNDS, /* a declaration's; this and the next only name variables */
    ACTION_DATA,
    ACTION_COUNTER, /* a loop's variable */
    ACTION_INDEXES, /* of FORALL and DO CONCURRENT */
    ACTION_ASSOCIATE,
    ACTION_GUARD, /* of SELECT TYPE */
};

struct action {
    enum action_kind kind;
    uint32_t construct;       /* that holds it */
    uint32_t construct_count; /* that began before it */
    const char *text;
    const struct statement *statement;
    struct scope *scope;
};

struct call_edge {
    uint32_t call;
    const struct scope *callee;
};

struct access {
    const struct symbol *variable;
    const struct symbol *dummy; /* with USE_PASSED, the one that decides, or NULL */
    const char *text;
    const struct scope *scope;
    const struct code_file *file;
    uint32_t line;
    uint32_t use;
};

typedef VECTOR(struct node) NodeVector;

/* It starts zeroed but for its file. */
struct source {
    struct code_file *file;
    struct arena arena;
    struct int_map declared; /* by scope and name */
    struct scope *scopes;
    struct symbol *symbols;
    struct symbol *last_symbol;
    NodeVector constructs;
    VECTOR(struct action) actions;
    VECTOR(struct fault) faults;
    VECTOR(struct inclusion) inclusions;
    VECTOR(struct code_file *) included;
    size_t unparsed_count;
    bool has_error;

    /* From the second pass. */
    NodeVector nodes;
    VECTOR(struct call_edge) edges;
    VECTOR(struct access) accesses;
    uint32_t first_node; /* among those of all sources */
};

void source_release(struct source *source);

PRINTF_LIKE(5, 6)
void source_add_fault(struct source *source, enum fault_level level, const struct code_file *file,
                      uint32_t line, const char *format, ...);

/* Names the statement, with a few words of it. */
void source_cannot_parse(struct source *source, const struct statement *statement);

struct scope *scope_new(struct source *source, enum scope_kind kind, struct scope *host);

/* One that no name leads to yet. It is added to the list of `source`. */
struct symbol *symbol_new(struct source *source, struct scope *scope, const char *name);

/* The symbol that the scope itself has for the name's hash, or NULL. */
static inline struct symbol *scope_symbol(const struct scope *scope, uint64_t hash)
{
    const struct int_map_entry *entry =
        int_map_find(&scope->source->declared, hash_pair((uintptr_t)scope, hash));
    return entry ? (struct symbol *)entry->first : NULL;
}

void name_list_add(struct source *source, struct name_list **list, const char *name);
