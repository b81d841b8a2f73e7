/* Reads Fortran source with no compiler. Each file is first taken apart by itself, into statements,
 * constructs and declarations. Once all modules are known, a second pass resolves the names in its
 * expressions, which gives calls, counts of operations and uses of variables. */
#pragma once

#include "analysis/structure/code.h"

struct fortran_request {
    GPtrArray *sources; /* struct code_file, each of which is read by itself */
    char **folders;     /* of -I; may be NULL */
    char **definitions; /* of -D; may be NULL */
    bool wants_variables;
};

/* By its ending. */
bool fortran_is_source(const char *path);
bool fortran_has_fixed_ending(const char *path);

/* Adds to `code`, once. Whatever is wrong becomes one of its faults. */
void fortran_read(struct code *code, const struct fortran_request *request);
void fortran_free(struct fortran *fortran);

enum use {
    USE_DECLARED = 0,
    USE_READ = 1 << 0,
    USE_WRITTEN = 1 << 1,
    USE_PASSED = 1 << 2, /* to a procedure that may do either */
};

/* Its texts last for the visit. */
struct variable_use {
    const char *variable; /* as it is declared */
    const char *owner;    /* a procedure, a module or /a common block/ */
    const char *type;
    const char *written_as; /* by its name there, with any components */
    const char *procedure;
    const struct code_file *file;
    uint32_t line;
    unsigned use;
};

/* Variable by variable, in the order of the source. With a `name`, only those that go by it
 * somewhere. */
void fortran_visit_variables(const struct fortran *fortran, const char *name,
                             void (*visit)(const struct variable_use *use, void *data), void *data);
