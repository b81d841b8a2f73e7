/* The types of symbols, and the values of constants. */
#pragma once

#include "analysis/fortran/names.h"

enum {
    USUAL_KIND = 4,
    DOUBLE_KIND = 8,
};

struct type {
    uint8_t base;
    uint8_t
        kind; /* in bytes, of one part of a complex number, or of a text; 0 if it is not known */
    bool is_polymorphic;
    const struct symbol *derived; /* may be NULL */
};

static inline bool type_is_floating(struct type type)
{
    return type.base == TYPE_REAL || type.base == TYPE_COMPLEX;
}

/* Of one element. What is not known counts as a double. */
static inline uint32_t type_size_bytes(struct type type)
{
    return (type.kind ? type.kind : DOUBLE_KIND) * (type.base == TYPE_COMPLEX ? 2 : 1);
}

static inline struct declared_type implicit_type(const struct scope *scope, const char *name)
{
    return *name >= 'a' ? scope->implicit_types[*name - 'a'] : (struct declared_type){0};
}

/* As it is declared, or else by its first letter. */
struct type type_of_symbol(struct resolver *resolver, const struct symbol *symbol);
struct type type_of_declared(struct resolver *resolver, const struct scope *scope,
                             struct declared_type declared);

/* Moves past a number. */
struct type take_literal(struct resolver *resolver, const struct scope *scope, const char **at);

/* Moves past a constant integer expression. */
bool take_constant(struct resolver *resolver, const struct scope *scope, const char **at,
                   int64_t *value);

/* Its value as a kind, or 0. */
uint8_t kind_at(struct resolver *resolver, const struct scope *scope, const char *text);
