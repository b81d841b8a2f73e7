#include "analysis/fortran/names.h"

#include "analysis/fortran/includes.h"

enum {
    LONGEST_CHAIN = 400, /* of modules, hosts or types */
    MOST_NAMESAKES = 1000,
};

/* What sets the keys of one map apart. */
enum salt {
    AS_MODULE,
    AS_EXTERNAL,
    AS_EXPORT,
    AS_LACKING,
};

static uint64_t global_key(const struct scope *scope)
{
    return scope->is_submodule
               ? hash_pair(hash_pair(scope->module.hash, AS_MODULE), scope->name.hash)
           : scope->is_separate
               ? hash_pair(scope->module.hash, scope->name.hash)
               : hash_pair(scope->kind == SCOPE_MODULE ? AS_MODULE : AS_EXTERNAL, scope->name.hash);
}

static size_t merit_of(const struct scope *scope, const struct source *asker)
{
    const struct code_file *file = scope->source->file;
    return scope->source == asker ? SIZE_MAX
                                  : (size_t)(file->recorded_path != NULL) << 16 |
                                        paths_nearness(file->path, asker->file->path);
}

static struct scope *find_global(struct resolver *resolver, const struct source *asker,
                                 uint64_t key)
{
    const struct int_map_entry *first = int_map_find(&resolver->fortran->globals, key);
    struct scope *best = first ? (struct scope *)first->first : NULL;
    if (!best || !best->next_alike)
        return best;
    struct int_map_entry *known = int_map_get(&resolver->known, hash_pair((uintptr_t)asker, key));
    size_t count = 0, best_merit = 0;
    for (struct scope *other = best; !known->first && other && count++ < MOST_NAMESAKES;
         other = other->next_alike) {
        size_t merit = merit_of(other, asker);
        best = merit > best_merit ? other : best;
        best_merit = MAX(merit, best_merit);
    }
    known->first = known->first ? known->first : (int64_t)best;
    return (struct scope *)known->first;
}

static struct scope *find_module(struct resolver *resolver, const struct scope *user,
                                 const char *name)
{
    return find_global(resolver, user->source, hash_pair(AS_MODULE, name_at(name).hash));
}

/* `own` is the module's symbol for the name, or NULL. */
static bool is_exported(const struct scope *module, const struct symbol *own)
{
    return own && own->visibility ? own->visibility == AS_PUBLIC : !module->is_private;
}

static void list_source(struct fortran *fortran, struct source *source)
{
    for (struct scope *scope = source->scopes; scope; scope = scope->next) {
        bool is_global = scope->kind == SCOPE_MODULE ||
                         (scope->kind == SCOPE_PROCEDURE &&
                          (scope->is_separate || (!scope->host && !scope->is_program)));
        if (!is_global || scope->node >= source->constructs.count)
            continue;
        if (scope->kind == SCOPE_MODULE)
            scope->number = fortran->offers.module_count++;
        struct int_map_entry *first = int_map_get(&fortran->globals, global_key(scope));
        scope->next_alike = (struct scope *)first->first;
        first->first = (int64_t)scope;
    }
    for (struct symbol *symbol = source->symbols; symbol; symbol = symbol->next) {
        if (symbol->scope->kind == SCOPE_MODULE && is_exported(symbol->scope, symbol))
            offers_add_name(&fortran->offers, symbol->scope, name_at(symbol->name));
        if (symbol->kind != SYMBOL_BINDING || symbol->scope->kind != SCOPE_TYPE)
            continue;
        struct int_map_entry *first = int_map_get(&fortran->bindings, name_at(symbol->name).hash);
        symbol->next_alike = (struct symbol *)first->first;
        first->first = (int64_t)symbol;
    }
}

void names_link(struct fortran *fortran)
{
    for (size_t at = fortran->source_count; at--;)
        list_source(fortran, &fortran->sources[at]);
    struct resolver resolver = {fortran};
    for (size_t at = 0; at < fortran->source_count; at++) {
        for (struct scope *scope = fortran->sources[at].scopes; scope; scope = scope->next) {
            for (const struct name_list *use = scope->uses;
                 use && scope->kind == SCOPE_MODULE && !scope->is_private; use = use->next)
                offers_add_use(&fortran->offers, scope, find_module(&resolver, scope, use->name));
            uint64_t family = hash_pair(scope->module.hash, AS_MODULE);
            if (scope->is_submodule)
                scope->host = scope->parent.length
                                  ? find_global(&resolver, scope->source,
                                                hash_pair(family, scope->parent.hash))
                                  : find_module(&resolver, scope, scope->module.text);
        }
    }
    offers_finish(&fortran->offers);
    int_map_release(&resolver.known);
}

/* `module` may be NULL. */
static bool may_export(const struct resolver *resolver, const struct scope *module,
                       struct name name)
{
    return module && offers_may_hold(&resolver->fortran->offers, module, name) &&
           is_exported(module, scope_symbol(module, name.hash));
}

static bool is_renamed(const struct scope *scope, const struct name_list *use, struct name name)
{
    return scope_symbol(scope, hash_pair(name_at(use->name).hash, name.hash));
}

static struct symbol *find_within(struct resolver *resolver, const struct scope *scope,
                                  struct name name);

static struct symbol *find_exported(struct resolver *resolver, const struct scope *module,
                                    struct name name)
{
    if (!may_export(resolver, module, name))
        return NULL;
    uint64_t key = hash_pair((uintptr_t)module + AS_EXPORT, name.hash);
    struct int_map_entry *known = int_map_get(&resolver->known, key);
    /* Marked first, so that modules that use each other end the search. */
    if (known->second++ || resolver->depth >= LONGEST_CHAIN)
        return (struct symbol *)known->first;
    resolver->depth++;
    struct symbol *found = find_within(resolver, module, name);
    resolver->depth--;
    int_map_get(&resolver->known, key)->first = (int64_t)found;
    return found;
}

static struct symbol *find_within(struct resolver *resolver, const struct scope *scope,
                                  struct name name)
{
    struct symbol *own = scope_symbol(scope, name.hash), *found = NULL;
    if (own && own->kind == SYMBOL_IMPORT && !own->members)
        found =
            find_exported(resolver, find_module(resolver, scope, own->origin), name_at(own->value));
    if (own && own->kind != SYMBOL_MENTIONED)
        return found ? found : own;
    if (!scope->uses || !int_map_find(&resolver->fortran->offers.by_name, name.hash))
        return NULL;
    for (const struct name_list *use = scope->uses; use && !found; use = use->next) {
        found = find_exported(resolver, find_module(resolver, scope, use->name), name);
        found = found && is_renamed(scope, use, name) ? NULL : found;
    }
    return found;
}

struct symbol *names_find(struct resolver *resolver, const struct scope *scope, struct name name)
{
    uint64_t key = hash_pair((uintptr_t)scope, name.hash);
    const struct int_map_entry *known = int_map_find(&resolver->known, key);
    if (known || resolver->depth >= LONGEST_CHAIN)
        return known ? (struct symbol *)known->first : NULL;
    resolver->depth++;
    struct symbol *found = scope->kind == SCOPE_TYPE ? NULL : find_within(resolver, scope, name);
    if (!found && scope->is_separate && scope->kind == SCOPE_PROCEDURE && scope->host) {
        const struct symbol *declared = names_find(resolver, scope->host, scope->name);
        if (declared && declared->kind == SYMBOL_PROCEDURE)
            found = scope_symbol(declared->inner, name.hash);
    }
    if (!found && scope->host)
        found = names_find(resolver, scope->host, name);
    resolver->depth--;
    int_map_get(&resolver->known, key)->first = (int64_t)found;
    return found;
}

struct generic_search {
    struct resolver *resolver;
    GPtrArray *found;
    struct int_map seen;
};

static void search_scope(struct generic_search *search, const struct scope *scope,
                         struct name name);

static void search_module(struct generic_search *search, const struct scope *user,
                          const char *module_name, struct name name)
{
    struct resolver *resolver = search->resolver;
    const struct scope *module = find_module(resolver, user, module_name);
    if (!may_export(resolver, module, name) || resolver->depth >= LONGEST_CHAIN ||
        int_map_get(&search->seen, hash_pair((uintptr_t)module, name.hash))->first++)
        return;
    resolver->depth++;
    search_scope(search, module, name);
    resolver->depth--;
}

static void search_scope(struct generic_search *search, const struct scope *scope, struct name name)
{
    struct symbol *own = scope_symbol(scope, name.hash);
    if (own && own->members && own->kind != SYMBOL_NAMELIST)
        g_ptr_array_add(search->found, own);
    for (; own && own->kind == SYMBOL_IMPORT; own = own->target)
        search_module(search, scope, own->origin, name_at(own->value));
    for (const struct name_list *use = scope->uses; use; use = use->next) {
        if (!is_renamed(scope, use, name))
            search_module(search, scope, use->name, name);
    }
}

void names_list_generics(struct resolver *resolver, const struct scope *scope, struct name name,
                         GPtrArray *generics)
{
    struct generic_search search = {resolver, generics};
    for (int step = 0; scope && step < LONGEST_CHAIN; scope = scope->host, step++)
        search_scope(&search, scope, name);
    int_map_release(&search.seen);
}

void names_add(struct resolver *resolver, const struct scope *scope, struct name name,
               struct symbol *symbol)
{
    int_map_get(&resolver->known, hash_pair((uintptr_t)scope, name.hash))->first = (int64_t)symbol;
}

static bool is_system_module(const char *name)
{
    return starts_with(name, "iso_") || starts_with(name, "ieee_") ||
           name_is_among(name_at(name), " mpi mpi_f08 omp_lib omp_lib_kinds ");
}

bool names_are_lacking(struct resolver *resolver, const struct scope *scope)
{
    uint64_t key = hash_pair((uintptr_t)scope, AS_LACKING);
    struct int_map_entry *known = int_map_get(&resolver->known, key);
    if (known->second++ || resolver->depth >= LONGEST_CHAIN)
        return known->first;
    resolver->depth++;
    bool lacks = scope->lacks_include ||
                 (scope->host ? names_are_lacking(resolver, scope->host) : scope->is_submodule);
    for (const struct name_list *use = scope->uses; use && !lacks; use = use->next) {
        const struct scope *module = find_module(resolver, scope, use->name);
        lacks = module ? !module->is_private && names_are_lacking(resolver, module)
                       : !is_system_module(use->name);
    }
    resolver->depth--;
    int_map_get(&resolver->known, key)->first = lacks;
    return lacks;
}

const struct scope *names_find_external(struct resolver *resolver, struct name name)
{
    return find_global(resolver, resolver->source, hash_pair(AS_EXTERNAL, name.hash));
}

const struct scope *names_find_body(struct resolver *resolver, const struct scope *interface)
{
    return interface->kind != SCOPE_INTERFACE ? interface
           : interface->is_abstract           ? NULL
           : interface->is_separate           ? find_global(resolver, interface->source, global_key(interface))
                                              : names_find_external(resolver, interface->name);
}

const struct symbol *names_find_parent_type(struct resolver *resolver, const struct symbol *type)
{
    const struct symbol *parent =
        type->value ? names_find(resolver, type->scope, name_at(type->value)) : NULL;
    return parent && parent->kind == SYMBOL_TYPE ? parent : NULL;
}

struct symbol *names_find_member(struct resolver *resolver, const struct symbol *type,
                                 struct name name)
{
    for (int step = 0; type && step < LONGEST_CHAIN; step++) {
        struct symbol *member = type->inner ? scope_symbol(type->inner, name.hash) : NULL;
        if (member && member->kind != SYMBOL_MENTIONED)
            return member;
        type = names_find_parent_type(resolver, type);
    }
    return NULL;
}
