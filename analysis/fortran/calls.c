/* Which procedures a call may reach, and what they do with its arguments. */
#include "analysis/fortran/walk.h"
#include "merger/import/mpi_names.h"

enum {
    MOST_CANDIDATES = 256,
    MOST_SEARCHED = 2000,
    DEEPEST_EXTENSION = 64,

    /* What speaks against a specific procedure. */
    WRONG_RANK = 1,
    WRONG_KIND = 4,
    WRONG_TYPE = 16,
    WRONG_COUNT = 256,
};

struct candidate {
    const struct scope *interface;
    const struct symbol *binding; /* or NULL */
};

struct candidates {
    struct candidate items[MOST_CANDIDATES];
    size_t count;
};

static const struct scope *interface_of(struct walk *walk, const struct symbol *symbol,
                                        struct name name)
{
    if (symbol && symbol->kind == SYMBOL_PROCEDURE)
        return symbol->inner;
    bool is_external = !symbol || symbol->kind == SYMBOL_FOREIGN ||
                       ((symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_EXTERNAL) &&
                        !symbol->is_dummy && !symbol->is_pointer);
    return is_external ? names_find_external(&walk->names, symbol ? symbol_own_name(symbol) : name)
                       : NULL;
}

static void add_specific(struct walk *walk, struct candidates *all, const struct symbol *symbol,
                         struct name name)
{
    const struct symbol *binding = symbol && symbol->kind == SYMBOL_BINDING ? symbol : NULL;
    if (binding)
        symbol = names_find(&walk->names, binding->scope, name = name_at(binding->value));
    const struct scope *interface = interface_of(walk, symbol, name);
    if (interface && all->count < MOST_CANDIDATES)
        all->items[all->count++] = (struct candidate){interface, binding};
}

static void add_members(struct walk *walk, struct candidates *all, const struct usage *call,
                        const struct symbol *generic)
{
    for (const struct name_list *member = generic->members; member && all->count < MOST_CANDIDATES;
         member = member->next) {
        struct name name = name_at(member->name);
        add_specific(walk, all,
                     call->object
                         ? names_find_member(&walk->names, call->object->type.derived, name)
                         : names_find(&walk->names, generic->scope, name),
                     name);
    }
}

/* Those that other modules, hosts or parent types give the same generic name. */
static void add_further_members(struct walk *walk, struct candidates *all, const struct usage *call)
{
    g_autoptr(GPtrArray) generics = g_ptr_array_new();
    if (!call->object)
        names_list_generics(&walk->names, walk->action->scope, call->name, generics);
    const struct symbol *type = call->object ? call->object->type.derived : NULL;
    for (int step = 0; type && step < DEEPEST_EXTENSION; step++) {
        struct symbol *own = type->inner ? scope_symbol(type->inner, call->name.hash) : NULL;
        if (own)
            g_ptr_array_add(generics, own);
        type = names_find_parent_type(&walk->names, type);
    }
    for (guint at = 0; at < generics->len; at++) {
        if (generics->pdata[at] != call->symbol)
            add_members(walk, all, call, generics->pdata[at]);
    }
}

/* The index of the dummy that takes the object, or one past all. */
static size_t passed_index(struct candidate candidate)
{
    const struct scope *interface = candidate.interface;
    if (!candidate.binding || candidate.binding->has_no_pass)
        return SIZE_MAX;
    const struct symbol *named =
        candidate.binding->origin ? scope_symbol(interface, name_at(candidate.binding->origin).hash)
                                  : NULL;
    size_t index = 0;
    while (named && index < interface->dummy_count && interface->dummies[index] != named)
        index++;
    return index;
}

static const struct symbol *dummy_for(struct candidate candidate, const struct operand *argument,
                                      size_t position)
{
    const struct scope *interface = candidate.interface;
    if (argument->keyword) {
        const struct symbol *named = scope_symbol(interface, name_at(argument->keyword).hash);
        return named && named->is_dummy ? named : NULL;
    }
    position += position >= passed_index(candidate);
    return position < interface->dummy_count ? interface->dummies[position] : NULL;
}

static size_t misfit_of(struct walk *walk, struct candidate candidate, size_t first)
{
    size_t misfit = 0, needed = 0, given = passed_index(candidate) != SIZE_MAX;
    for (size_t at = 0; at < candidate.interface->dummy_count; at++)
        needed +=
            candidate.interface->dummies[at] && !candidate.interface->dummies[at]->is_optional;
    for (size_t at = first; at < walk->arguments.count; at++) {
        const struct operand *argument = &walk->arguments.items[at];
        const struct symbol *dummy = dummy_for(candidate, argument, at - first);
        if (!dummy)
            return WRONG_COUNT;
        struct type wanted = type_of_symbol(&walk->names, dummy), own = argument->type;
        given += !dummy->is_optional;
        if (wanted.base && own.base &&
            (wanted.base != own.base ? wanted.derived || !wanted.is_polymorphic
                                     : wanted.derived && own.derived &&
                                           wanted.derived != own.derived && !wanted.is_polymorphic))
            misfit += WRONG_TYPE;
        else if (wanted.kind && own.kind && wanted.kind != own.kind && own.base != TYPE_CHARACTER)
            misfit += WRONG_KIND;
        if (dummy->rank != argument->rank && !dummy->has_any_rank && !argument->has_vague_rank &&
            !candidate.interface->is_elemental)
            misfit += WRONG_RANK;
    }
    return misfit + (given < needed ? WRONG_COUNT : 0);
}

/* Returns what speaks against those that stay. */
static size_t keep_best(struct walk *walk, struct candidates *all, size_t first)
{
    size_t least = SIZE_MAX, count = 0;
    for (size_t at = 0; at < all->count; at++) {
        size_t misfit = misfit_of(walk, all->items[at], first);
        count = misfit < least ? 0 : count;
        least = MIN(least, misfit);
        if (misfit == least)
            all->items[count++] = all->items[at];
    }
    all->count = count;
    return least;
}

static bool extends(struct walk *walk, const struct symbol *type, const struct symbol *ancestor)
{
    for (int step = 0; type && type != ancestor && step < DEEPEST_EXTENSION; step++)
        type = names_find_parent_type(&walk->names, type);
    return type == ancestor;
}

static void add_overrides(struct walk *walk, struct candidates *all, const struct symbol *type)
{
    for (size_t at = 0, count = all->count, searched = 0; at < count; at++) {
        const struct symbol *own = all->items[at].binding;
        const struct int_map_entry *first =
            own ? int_map_find(&walk->names.fortran->bindings, name_at(own->name).hash) : NULL;
        for (const struct symbol *other = first ? (const struct symbol *)first->first : NULL;
             other && searched++ < MOST_SEARCHED; other = other->next_alike) {
            if (other != own && extends(walk, other->scope->own_symbol, type))
                add_specific(walk, all, other, name_at(other->name));
        }
    }
}

/* Programs have wrappers named like MPI's calls, and stand-ins for those that serve serial builds.
 */
static bool is_only_named_like_mpi(const struct node *node, const struct usage *call,
                                   const struct scope *body)
{
    if (call->object || !body)
        return call->object;
    return body->host ? !name_is_among(body->module, " mpi mpi_f08 ")
                      : class_of_mpi_name(node->name) == CLASS_OTHER;
}

static struct node *add_call_node(struct walk *walk, const struct usage *call,
                                  const struct candidates *all, const char *verb)
{
    struct source *source = walk->source;
    const struct statement *statement = walk->action->statement;
    const struct symbol *symbol = call->symbol;
    struct name own = symbol ? symbol_own_name(symbol) : call->name;
    bool is_indirect = symbol && (symbol->is_dummy || symbol->is_pointer);
    const struct scope *found = NULL;
    for (size_t at = 0; at < all->count && !is_indirect; at++) {
        const struct scope *body = names_find_body(&walk->names, all->items[at].interface);
        if (body)
            *VECTOR_ADD(source->edges) = (struct call_edge){(uint32_t)source->nodes.count, body};
        found = body ? body : found;
    }
    struct node *node = VECTOR_ADD(source->nodes);
    *node = (struct node){NODE_CALL,
                          walk->node,
                          statement->first_line,
                          statement->last_line,
                          statement->file,
                          .is_statement = call->is_statement};
    const char *note = node->note = found          ? NULL
                                    : is_indirect  ? "indirect"
                                    : call->object ? "type not known"
                                                   : NOT_FOUND;
    const char *bound = all->count == 1 ? all->items[0].interface->binding_name : NULL;
    const char *name = arena_copy(&source->arena, own.text, own.length);
    node_name_call(node, bound ? label_of(&source->arena, "", bound, strchrnul(bound, '\'')) : name,
                   &source->arena);
    if (node->kind == NODE_MPI && !bound && is_only_named_like_mpi(node, call, found)) {
        node->kind = NODE_CALL;
        node->name = name;
        node->note = note;
    }
    node->text = node->kind == NODE_MPI
                     ? node->name
                     : arena_join(&source->arena, verb,
                                  call->object ? label_of(&source->arena, "", call->object->text,
                                                          call->name.text)
                                               : "",
                                  name, *verb ? "" : "()", NULL);
    return node;
}

void note_passed_procedure(struct walk *walk, const struct symbol *symbol)
{
    struct candidates all;
    all.count = 0;
    add_specific(walk, &all, symbol, symbol_own_name(symbol));
    if (all.count && !symbol->is_dummy)
        add_call_node(walk, &(struct usage){symbol}, &all, "pass ");
}

static struct operand result_of(struct walk *walk, const struct usage *call,
                                const struct scope *interface, uint8_t rank)
{
    const struct symbol *result = interface ? interface->result : NULL;
    if (result)
        return (struct operand){type_of_symbol(&walk->names, result),
                                interface->is_elemental ? rank : result->rank};
    const struct scope *scope = walk->action->scope;
    struct operand vague = {.has_vague_rank = true};
    if (call->symbol)
        vague.type = type_of_symbol(&walk->names, call->symbol);
    else if (!call->object && !names_are_lacking(&walk->names, scope))
        vague.type = type_of_declared(&walk->names, scope, implicit_type(scope, call->name.text));
    return vague;
}

static struct operand call_procedure(struct walk *walk, const struct usage *call,
                                     struct candidates *all, size_t first)
{
    if (call->object && call->object->type.is_polymorphic && call->object->type.derived)
        add_overrides(walk, all, call->object->type.derived);
    struct node *node = add_call_node(walk, call, all, call->is_statement ? "call " : "");
    bool is_declared =
        call->symbol && call->symbol->kind != SYMBOL_IMPORT && call->symbol->kind != SYMBOL_FOREIGN;
    const char *intents =
        call->is_statement && !call->object && !all->count ? library_intents(call->name) : NULL;
    if (node->note == NOT_FOUND && (intents || starts_with(call->name.text, "omp_")))
        node->note = "intrinsic";
    else if (node->note == NOT_FOUND && !call->is_statement && !is_declared &&
             (call->symbol || names_are_lacking(&walk->names, walk->action->scope)))
        node->note = "not found; may be an array";

    struct candidate chosen = all->count ? all->items[0] : (struct candidate){0};
    const struct scope *body =
        all->count == 1 && !node->note ? names_find_body(&walk->names, chosen.interface) : NULL;
    /* A body tells more than its interface, unless it only repeats that. */
    chosen.interface = body && body->dummy_count ? body : chosen.interface;
    uint8_t rank = 0;
    for (size_t at = first; at < walk->arguments.count; at++) {
        struct operand *argument = &walk->arguments.items[at];
        rank = MAX(rank, argument->rank);
        settle(walk, argument, USE_PASSED,
               chosen.interface    ? dummy_for(chosen, argument, at - first)
               : argument->keyword ? NULL
                                   : library_dummy(intents, at - first));
    }
    walk->arguments.count = first;
    if (call->object)
        settle(walk, call->object, USE_PASSED,
               chosen.interface && passed_index(chosen) < chosen.interface->dummy_count
                   ? chosen.interface->dummies[passed_index(chosen)]
                   : NULL);
    walk->once.is_partial = true;
    return result_of(walk, call, chosen.interface, rank);
}

static bool may_be_intrinsic(const struct usage *call)
{
    const struct symbol *symbol = call->symbol;
    return !call->is_statement && !call->object &&
           (!symbol || symbol->kind == SYMBOL_INTRINSIC || symbol->kind == SYMBOL_FOREIGN ||
            symbol->kind == SYMBOL_IMPORT ||
            (symbol->kind == SYMBOL_VARIABLE && !symbol->is_dummy) || symbol->members);
}

/* Apart from take_call(), so that nested arguments do not pile up its candidates on the stack. */
static G_GNUC_NO_INLINE struct operand resolve(struct walk *walk, const struct usage *call,
                                               size_t first)
{
    const struct symbol *symbol = call->symbol;
    const struct intrinsic *intrinsic = may_be_intrinsic(call) ? intrinsic_named(call->name) : NULL;
    bool is_generic = symbol && symbol->members;
    if (intrinsic && !is_generic)
        return intrinsic_apply(walk, intrinsic, first);
    struct candidates all;
    all.count = 0;
    size_t misfit = SIZE_MAX;
    if (is_generic) {
        add_members(walk, &all, call, symbol);
        misfit = keep_best(walk, &all, first);
    } else if (symbol || !call->object) {
        add_specific(walk, &all, symbol, call->name);
    }
    if (is_generic && misfit) {
        add_further_members(walk, &all, call);
        misfit = keep_best(walk, &all, first);
    }
    if (intrinsic && misfit >= WRONG_TYPE)
        return intrinsic_apply(walk, intrinsic, first);
    if (symbol && symbol->kind == SYMBOL_TYPE && misfit >= WRONG_TYPE) {
        read_arguments(walk, first);
        return (struct operand){{TYPE_DERIVED, .derived = symbol}};
    }
    return call_procedure(walk, call, &all, first);
}

struct operand take_call(struct walk *walk, struct usage call)
{
    const char *launch =
        call.is_statement && starts_with(walk->at, "<<<") ? strstr(walk->at, ">>>") : NULL;
    walk->at = launch ? launch + 3 : walk->at;
    size_t first = take_group(walk);
    if (walk->has_failed)
        return (struct operand){0};
    const struct symbol *symbol = call.symbol;
    if (symbol && symbol->kind == SYMBOL_FORMULA) {
        read_arguments(walk, first);
        work_add(&walk->once, symbol->work);
        return (struct operand){{symbol->type.base, symbol->type.kind}};
    }
    if (symbol && symbol->scope->source == walk->source && symbol != symbol->scope->result)
        ((struct symbol *)symbol)->is_called = true;
    return resolve(walk, &call, first);
}
