/* Gathers each variable's declarations and uses from all sources. */
#include "analysis/fortran/types.h"
#include "analysis/table/table.h"

struct entry {
    struct access access; /* of a declaration, with no use */
    uint32_t variable;    /* the same for all names of one storage */
    uint32_t order;
};

struct census {
    struct resolver names;
    struct int_map numbers; /* by symbol; and by common block and place in it */
    struct int_map places;  /* by member of a common block: its key in `numbers` */
    struct int_map effects; /* by dummy: its use, and the first entry plus 1 that waits for that */
    uint32_t variable_count;
    VECTOR(struct entry) entries;
};

static uint32_t number_of(struct census *census, uint64_t key)
{
    struct int_map_entry *known = int_map_get(&census->numbers, key);
    known->first = known->first ? known->first : ++census->variable_count;
    return (uint32_t)known->first;
}

/* 0 if it is not known. */
static int64_t size_bytes_of(struct census *census, const struct symbol *symbol)
{
    struct type type = type_of_symbol(&census->names, symbol);
    int64_t size_bytes = type_size_bytes(type), lower, upper;
    const char *at = symbol->type.detail;
    if (!type.kind || (type.base == TYPE_CHARACTER && at &&
                       !take_constant(&census->names, symbol->scope, &at, &size_bytes)))
        return 0;
    for (at = symbol->bounds; at && (at == symbol->bounds || *at == ',');) {
        at++;
        if (!take_constant(&census->names, symbol->scope, &at, &upper))
            return 0;
        lower = *at == ':' ? upper : 1;
        if ((take(&at, ":") && !take_constant(&census->names, symbol->scope, &at, &upper)) ||
            __builtin_sub_overflow(upper, lower, &upper) || upper < 0 || upper == INT64_MAX ||
            __builtin_mul_overflow(size_bytes, upper + 1, &size_bytes))
            return 0;
    }
    return size_bytes;
}

/* Members are the same variable if they start at the same byte. After one of unknown size, they go
 * by their order. */
static void place_common_block(struct census *census, const struct symbol *block)
{
    uint64_t after = name_at(block->name).hash, offset_bytes = 0;
    for (const struct symbol *member = block->next_alike; member; member = member->next_alike) {
        int_map_get(&census->places, (uintptr_t)member)->first =
            (int64_t)hash_pair(after, offset_bytes);
        int64_t size_bytes = size_bytes_of(census, member);
        after = size_bytes ? after : hash_pair(after, ~offset_bytes);
        offset_bytes = size_bytes ? offset_bytes + (uint64_t)size_bytes : 0;
    }
}

static void place_common_blocks(struct census *census, const struct source *source)
{
    for (const struct symbol *symbol = source->symbols; symbol; symbol = symbol->next) {
        if (symbol->kind == SYMBOL_MENTIONED && symbol->next_alike)
            place_common_block(census, symbol);
    }
}

static void add_entry(struct census *census, struct access access)
{
    const struct symbol *symbol = access.variable;
    /* Those of MPI and of the preprocessor. */
    if (!symbol->file && (starts_with(symbol->name, "mpi_") || *symbol->name == '_'))
        return;
    const struct int_map_entry *place = int_map_find(&census->places, (uintptr_t)symbol);
    uint64_t key = place ? (uint64_t)place->first
                   : symbol->kind == SYMBOL_IMPORT
                       ? hash_pair(name_at(symbol->origin).hash, name_at(symbol->value).hash)
                       : (uintptr_t)symbol;
    uint32_t order = (uint32_t)census->entries.count;
    *VECTOR_ADD(census->entries) = (struct entry){access, number_of(census, key), order};
}

static void add_source(struct census *census, const struct source *source)
{
    for (const struct symbol *symbol = source->symbols; symbol; symbol = symbol->next) {
        const struct scope *scope = symbol->scope;
        if ((symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT) && symbol->file &&
            !symbol->is_called && scope->kind != SCOPE_TYPE &&
            (scope->kind != SCOPE_INTERFACE || scope->is_separate))
            add_entry(census, (struct access){symbol, NULL, symbol->name, scope, symbol->file,
                                              symbol->line});
    }
    for (size_t at = 0; at < source->accesses.count; at++)
        add_entry(census, source->accesses.items[at]);
}

/* Without an INTENT, a dummy does to its argument whatever its procedure does to it. */
static void follow_dummies(struct census *census)
{
    struct entry *entries = census->entries.items;
    g_autofree uint32_t *next_waiting = g_new0(uint32_t, census->entries.count + 1);
    VECTOR(const struct symbol *) changed = {0};
    for (uint32_t at = 0; at < census->entries.count; at++) {
        struct access *access = &entries[at].access;
        if (access->use == USE_PASSED && access->dummy &&
            access->dummy->scope->kind == SCOPE_PROCEDURE && !access->dummy->is_called) {
            struct int_map_entry *effect = int_map_get(&census->effects, (uintptr_t)access->dummy);
            next_waiting[at] = (uint32_t)effect->second;
            effect->second = at + 1;
            access->use = 0;
        } else if (access->use && access->variable->is_dummy) {
            int_map_get(&census->effects, (uintptr_t)access->variable)->first |= access->use;
            *VECTOR_ADD(changed) = access->variable;
        }
    }
    while (changed.count) {
        struct int_map_entry *effect =
            int_map_get(&census->effects, (uintptr_t)changed.items[--changed.count]);
        uint32_t use = (uint32_t)effect->first, first = (uint32_t)effect->second;
        for (uint32_t at = first && entries[first - 1].access.use != use ? first : 0; at;
             at = next_waiting[at - 1]) {
            struct access *access = &entries[at - 1].access;
            access->use = use;
            if (access->variable->is_dummy) {
                int_map_get(&census->effects, (uintptr_t)access->variable)->first |= use;
                *VECTOR_ADD(changed) = access->variable;
            }
        }
    }
    for (size_t at = 0; at < census->entries.count; at++)
        entries[at].access.use |=
            entries[at].access.dummy && !entries[at].access.use ? USE_PASSED : 0;
    g_free(changed.items);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *one = left, *other = right;
    int64_t keys[][2] = {
        {one->variable, other->variable},
        {one->access.use != USE_DECLARED, other->access.use != USE_DECLARED},
        {one->order, other->order},
    };
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static void append_name(GString *text, const char *at)
{
    g_string_append_len(text, at, (gssize)name_at(at).length);
}

static void describe_type(struct census *census, const struct symbol *symbol, GString *text)
{
    static const char *const names[] = {"",        "integer",   "real", "complex",
                                        "logical", "character", "type"};
    struct type type = type_of_symbol(&census->names, symbol);
    g_string_assign(text, type.is_polymorphic ? "class" : names[type.base]);
    if (type.base == TYPE_DERIVED && symbol->type.detail)
        g_string_append_printf(text, "(%.*s)", (int)MAX(name_at(symbol->type.detail).length, 1),
                               symbol->type.detail);
    else if (type.kind && type.base != TYPE_CHARACTER)
        g_string_append_printf(text, "(%u)", type.kind);
    if (symbol->rank && type.base)
        g_string_append_printf(text, ", rank %u", symbol->rank);
    if (symbol->kind == SYMBOL_CONSTANT)
        g_string_append(text, ", parameter");
}

enum {
    VARIABLE,
    OWNER,
    TYPE,
    WRITTEN_AS,
    TEXTS,
};

static void describe_variable(struct census *census, const struct symbol *symbol, GString **texts)
{
    append_name(g_string_truncate(texts[VARIABLE], 0), symbol_own_name(symbol).text);
    g_string_assign(texts[OWNER], symbol->origin || symbol->kind == SYMBOL_FOREIGN
                                      ? ""
                                      : symbol->scope->full_name);
    if (symbol->origin) {
        const char *slash = symbol->kind == SYMBOL_IMPORT ? "" : "/";
        append_name(g_string_append(texts[OWNER], slash), symbol->origin);
        g_string_append(texts[OWNER], slash);
    }
    describe_type(census, symbol, texts[TYPE]);
}

static void describe_reference(const struct access *access, GString *text)
{
    const char *at = access->text;
    g_string_truncate(text, 0);
    do {
        append_name(text->len ? g_string_append_c(text, '%') : text, at);
        take_name(&at);
        at = skip_group(skip_group(at));
    } while (take(&at, "%"));
}

static bool goes_by(const struct access *access, uint64_t hash)
{
    return name_at(access->text).hash == hash || symbol_own_name(access->variable).hash == hash;
}

void fortran_visit_variables(const struct fortran *fortran, const char *name,
                             void (*visit)(const struct variable_use *use, void *data), void *data)
{
    struct census census = {{fortran}};
    for (size_t at = 0; at < fortran->source_count; at++)
        place_common_blocks(&census, &fortran->sources[at]);
    for (size_t at = 0; at < fortran->source_count; at++)
        add_source(&census, &fortran->sources[at]);
    follow_dummies(&census);
    g_autofree char *wanted = g_ascii_strdown(name ? name : "", -1);
    g_autofree bool *is_wanted = g_new0(bool, census.variable_count + 1);
    struct entry *entries = census.entries.items;
    size_t count = 0;
    for (size_t at = 0; name && at < census.entries.count; at++)
        is_wanted[entries[at].variable] |= goes_by(&entries[at].access, name_at(wanted).hash);
    for (size_t at = 0; at < census.entries.count; at++) {
        if (!name || is_wanted[entries[at].variable])
            entries[count++] = entries[at];
    }
    if (count)
        qsort(entries, count, sizeof *entries, compare_entries);
    GString *texts[TEXTS];
    for (int at = 0; at < TEXTS; at++)
        texts[at] = g_string_new(NULL);
    for (size_t at = 0; at < count; at++) {
        const struct access *access = &entries[at].access,
                            *before = at ? &entries[at - 1].access : NULL;
        bool is_same = before && before->variable == access->variable;
        if (!is_same)
            describe_variable(&census, access->variable, texts);
        g_autofree char *earlier =
            is_same && before->line == access->line && before->use == access->use &&
                    before->file == access->file && before->scope == access->scope
                ? g_strdup(texts[WRITTEN_AS]->str)
                : NULL;
        describe_reference(access, texts[WRITTEN_AS]);
        if (g_strcmp0(earlier, texts[WRITTEN_AS]->str) != 0)
            visit(&(struct variable_use){texts[VARIABLE]->str, texts[OWNER]->str, texts[TYPE]->str,
                                         texts[WRITTEN_AS]->str, access->scope->full_name,
                                         access->file, access->line, access->use},
                  data);
    }
    for (int at = 0; at < TEXTS; at++)
        g_string_free(texts[at], true);
    int_map_release(&census.names.known);
    int_map_release(&census.numbers);
    int_map_release(&census.places);
    int_map_release(&census.effects);
    g_free(census.entries.items);
}
