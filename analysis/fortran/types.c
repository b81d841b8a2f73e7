/* Kinds are taken for sizes in bytes, as they are with every common compiler. */
#include "analysis/fortran/types.h"

#include "analysis/fortran/integers.h"

enum {
    DEEPEST_CONSTANT = 24,
    MOST_KIND = 16,
};

struct evaluation {
    struct resolver *resolver;
    const struct scope *scope;
};

static int64_t kind_of_foreign(struct name name)
{
    static const char *const names[] = {
        " int8 c_int8_t c_bool c_char c_signed_char ",
        " int16 c_int16_t c_short ",
        " int32 real32 c_int c_int32_t c_float c_float_complex ",
        (" int64 real64 c_long c_long_long c_int64_t c_size_t c_intptr_t c_ptrdiff_t c_double "
         "c_double_complex mpi_address_kind mpi_offset_kind mpi_count_kind "),
        " real128 c_long_double ",
    };
    for (size_t at = 0; at < G_N_ELEMENTS(names); at++) {
        if (name_is_among(name, names[at]))
            return 1 << at;
    }
    return 0;
}

static bool call_intrinsic(const struct evaluation *in, struct name name, const char *at,
                           int64_t *value)
{
    if (name_is_among(name, " kind ")) {
        const struct symbol *symbol =
            starts_name(*at) ? names_find(in->resolver, in->scope, name_at(at)) : NULL;
        *value = symbol ? type_of_symbol(in->resolver, symbol).kind
                        : take_literal(in->resolver, in->scope, &at).kind;
        return *value;
    }
    bool is_real = name_is_among(name, " selected_real_kind "), is_range = take(&at, "r=");
    take(&at, "p=");
    if ((!is_real && !name_is_among(name, " selected_int_kind ")) ||
        !take_constant(in->resolver, in->scope, &at, value))
        return false;
    if (is_real)
        *value = *value <= (is_range ? 37 : 6) ? 4 : *value <= (is_range ? 307 : 15) ? 8 : 16;
    else
        *value = *value <= 2 ? 1 : *value <= 4 ? 2 : *value <= 9 ? 4 : *value <= 18 ? 8 : 16;
    return true;
}

/* A constant is worked out once, so that a chain of them costs its length. */
static bool value_of_constant(struct resolver *resolver, const struct symbol *symbol,
                              int64_t *value)
{
    uint64_t key = hash_pair((uintptr_t)symbol, SYMBOL_CONSTANT);
    if (!int_map_find(&resolver->known, key)) {
        const char *text = symbol->value;
        int_map_get(&resolver->known, key);
        if (take_constant(resolver, symbol->scope, &text, value))
            *int_map_get(&resolver->known, key) = (struct int_map_entry){key + 1, *value, true};
    }
    const struct int_map_entry *known = int_map_find(&resolver->known, key);
    *value = known->first;
    return known->second;
}

static bool take_named(struct integers *self, int64_t *value)
{
    const struct evaluation *in = self->data;
    struct name name = take_name(&self->at);
    const char *group = self->at;
    self->at = skip_group(group);
    if (*group == '(')
        return call_intrinsic(in, name, group + 1, value);
    const struct symbol *symbol = names_find(in->resolver, in->scope, name);
    if (symbol && symbol->kind == SYMBOL_CONSTANT && symbol->value)
        return value_of_constant(in->resolver, symbol, value);
    return (*value = kind_of_foreign(symbol ? symbol_own_name(symbol) : name));
}

bool take_constant(struct resolver *resolver, const struct scope *scope, const char **at,
                   int64_t *value)
{
    struct evaluation in = {resolver, scope};
    struct integers integers = {*at, take_named, &in};
    bool is_known = ++resolver->depth < DEEPEST_CONSTANT && integers_take(&integers, value);
    resolver->depth--;
    *at = integers.at;
    return is_known;
}

uint8_t kind_at(struct resolver *resolver, const struct scope *scope, const char *text)
{
    int64_t kind;
    return take_constant(resolver, scope, &text, &kind) && kind > 0 && kind <= MOST_KIND
               ? (uint8_t)kind
               : 0;
}

struct type take_literal(struct resolver *resolver, const struct scope *scope, const char **at)
{
    struct type type = {TYPE_INTEGER, USUAL_KIND};
    take_number(at);
    const char *word = *at + (**at == '.');
    /* The dot of 1.eq.2 is the operator's. */
    while (*word >= 'a' && *word <= 'z')
        word++;
    if (**at == '.' && (word == *at + 1 || *word != '.')) {
        ++*at;
        take_number(at);
        type.base = TYPE_REAL;
    }
    char letter = **at;
    if ((letter == 'e' || letter == 'd' || letter == 'q') &&
        is_digit((*at)[1 + ((*at)[1] == '+' || (*at)[1] == '-')])) {
        *at += 2;
        take_number(at);
        type = (struct type){TYPE_REAL, letter == 'e'   ? USUAL_KIND
                                        : letter == 'd' ? DOUBLE_KIND
                                                        : MOST_KIND};
    }
    if (take(at, "_")) {
        const char *start = *at;
        struct name name = take_name(at);
        struct integers named = {start, take_named, &(struct evaluation){resolver, scope}};
        int64_t kind = take_number(at);
        type.kind = (!name.length || (**at != '(' && take_named(&named, &kind))) && kind > 0 &&
                            kind <= MOST_KIND
                        ? (uint8_t)kind
                        : 0;
    }
    return type;
}

struct type type_of_declared(struct resolver *resolver, const struct scope *scope,
                             struct declared_type declared)
{
    struct type type = {declared.base, declared.kind, declared.is_polymorphic};
    if (declared.base == TYPE_DERIVED) {
        const struct symbol *named =
            declared.detail ? names_find(resolver, scope, name_at(declared.detail)) : NULL;
        type.derived = named && named->kind == SYMBOL_TYPE ? named : NULL;
    } else if (declared.base == TYPE_CHARACTER) {
        int64_t length;
        bool is_known =
            declared.detail && take_constant(resolver, scope, &declared.detail, &length);
        type.kind = is_known ? (uint8_t)CLAMP(length, 1, UINT8_MAX) : MAX(declared.kind, 1);
    } else if (declared.base && !declared.kind) {
        type.kind = declared.detail ? kind_at(resolver, scope, declared.detail) : USUAL_KIND;
    }
    return type;
}

struct type type_of_symbol(struct resolver *resolver, const struct symbol *symbol)
{
    struct declared_type declared = symbol->type;
    if (symbol->kind == SYMBOL_ASSOCIATE)
        return (struct type){declared.base, declared.kind, declared.is_polymorphic,
                             symbol->derived};
    if (!declared.base && symbol->kind <= SYMBOL_EXTERNAL)
        declared = implicit_type(symbol->scope, symbol->name);
    if (!declared.detail)
        return type_of_declared(resolver, symbol->scope, declared);
    uint64_t key = hash_pair((uintptr_t)symbol, SYMBOL_VARIABLE);
    const struct int_map_entry *known = int_map_find(&resolver->known, key);
    if (known)
        return (struct type){declared.base, (uint8_t)known->first, declared.is_polymorphic,
                             (const struct symbol *)known->second};
    int_map_get(&resolver->known, key);
    struct type type = type_of_declared(resolver, symbol->scope, declared);
    *int_map_get(&resolver->known, key) =
        (struct int_map_entry){key + 1, type.kind, (int64_t)type.derived};
    return type;
}
