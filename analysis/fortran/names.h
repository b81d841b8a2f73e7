/* What a name stands for: through USE, renames and hosts, and among all sources. */
#pragma once

#include "analysis/fortran/offers.h"

struct fortran {
    struct source *sources;
    size_t source_count;
    struct int_map globals; /* the first scope of each name */
    struct offers offers;
    struct int_map bindings; /* the first binding of each name */
};

/* Once, between the two passes. */
void names_link(struct fortran *fortran);

/* Each thread has its own. `source` is the one that asks for externals. */
struct resolver {
    const struct fortran *fortran;
    struct source *source;
    struct int_map known;
    unsigned depth;
};

/* NULL if nothing declares it. A name from a module that was not read gives its import. */
struct symbol *names_find(struct resolver *resolver, const struct scope *scope, struct name name);

/* Appends every generic symbol that the name leads to. Unlike others, they add to each other. */
void names_list_generics(struct resolver *resolver, const struct scope *scope, struct name name,
                         GPtrArray *generics);

/* Gives the name to a symbol that the second pass has made up. */
void names_add(struct resolver *resolver, const struct scope *scope, struct name name,
               struct symbol *symbol);

/* Whether a module or an included file is missing that may declare more of the scope's names. */
bool names_are_lacking(struct resolver *resolver, const struct scope *scope);

/* Each gives NULL if there is none. Of several, they take one that the run has, or the nearest. */
const struct scope *names_find_external(struct resolver *resolver, struct name name);
const struct scope *names_find_body(struct resolver *resolver, const struct scope *interface);

/* A component or a binding, also of the types that it extends. */
struct symbol *names_find_member(struct resolver *resolver, const struct symbol *type,
                                 struct name name);
const struct symbol *names_find_parent_type(struct resolver *resolver, const struct symbol *type);

/* The name that it has where it is defined. */
static inline struct name symbol_own_name(const struct symbol *symbol)
{
    return name_at(symbol->kind == SYMBOL_IMPORT ? symbol->value : symbol->name);
}
