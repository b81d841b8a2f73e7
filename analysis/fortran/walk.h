/* The second pass: reads a source's expressions, now that any name can be looked up. */
#pragma once

#include "analysis/fortran/types.h"

/* Fills in the source's nodes, edges and accesses. */
void walk_source(const struct fortran *fortran, struct source *source, bool wants_variables);

/* The rest is for the files of the second pass. */

/* What an expression gives. One that only names a variable has not yet been read or written. */
struct operand {
    struct type type;
    uint8_t rank;
    bool has_vague_rank;
    bool is_constant;
    bool is_in_array;
    bool is_range;
    uint32_t literal;              /* the value of a plain positive integer */
    const struct symbol *variable; /* or a procedure, or a namelist; may be NULL */
    const char *text;
    const char *end;
    const char *keyword; /* of an argument, or NULL */
};

/* A load or a store. */
struct reference {
    const char *text;
    const char *end;
    uint32_t loop;
    uint16_t size_bytes;
    bool is_store;
    bool is_section;
};

struct walk {
    struct resolver names;
    struct source *source;
    bool wants_variables;
    struct int_map writes;  /* by loop and name: how many so far */
    struct int_map touched; /* by loop and element: whether it is at hand, and whether stored */
    VECTOR(struct reference) counted;
    const struct scope *executing_scope; /* whose statement functions are over */

    /* These are of the current action. */
    const struct action *action;
    uint32_t node;
    uint32_t loop; /* the innermost around it, or NO_NODE */
    const char *at;
    const char *target; /* where the left side of an assignment stands */
    unsigned depth;
    unsigned listed_use; /* of the items of an implied DO */
    bool has_failed;
    bool is_of_arrays;
    struct work once;     /* what it does on scalars */
    struct work for_each; /* and for each element of its arrays */
    VECTOR(struct operand) arguments;
    VECTOR(struct reference) references;
};

static inline struct work *walk_work(struct walk *walk, unsigned rank)
{
    return rank ? &walk->for_each : &walk->once;
}

static inline void walk_expect(struct walk *walk, const char *word)
{
    walk->has_failed |= !take(&walk->at, word);
}

/* In actions.c. False if it cannot be parsed. */
bool walk_take_action(struct walk *walk);

/* In expressions.c. A list is pushed onto `arguments`, and its first index returned. The caller
 * pops it. */
struct operand take_expression(struct walk *walk);
size_t take_list(struct walk *walk);
size_t take_group(struct walk *walk);
void skip_type_prefix(struct walk *walk);

/* Reads all from `first` on, and pops them. Returns their highest rank. */
uint8_t read_arguments(struct walk *walk, size_t first);

/* In references.c. */
struct operand take_reference(struct walk *walk, bool is_call);
struct symbol *walk_find_variable(struct walk *walk, struct name name);
void note_access(struct walk *walk, const struct symbol *variable, const char *text, unsigned use,
                 const struct symbol *dummy);

/* With USE_PASSED, `dummy` may say what becomes of it. Afterwards it is only a value. */
void settle(struct walk *walk, struct operand *operand, unsigned use, const struct symbol *dummy);

/* In calls.c. `at` is at the arguments, if there are any. */
struct usage {
    const struct symbol *symbol; /* may be NULL */
    struct name name;
    struct operand *object; /* of a type-bound one, or NULL */
    bool is_statement;
};

struct operand take_call(struct walk *walk, struct usage call);
void note_passed_procedure(struct walk *walk, const struct symbol *symbol);

/* In intrinsics.c. The second pops the arguments. */
const struct intrinsic *intrinsic_named(struct name name);
struct operand intrinsic_apply(struct walk *walk, const struct intrinsic *intrinsic, size_t first);

/* In library.c: an intrinsic subroutine, or a common one of MPI's. It gives a letter for each
 * argument, or NULL for any other name. */
const char *library_intents(struct name name);
const struct symbol *library_dummy(const char *intents, size_t position);

/* In work.c. `symbol` is one of + - * / and ^. */
struct operand count_operation(struct walk *walk, char symbol, struct operand left,
                               struct operand right);
void work_add(struct work *sum, const struct work *more);

/* Gives what the action does to its loop, and to its own node if it is an array statement. */
void work_commit(struct walk *walk, uint32_t array);
void work_count_streams(struct walk *walk);
