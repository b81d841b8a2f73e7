#include "analysis/fortran/source.h"

#include "formats/error.h"

enum {
    MOST_FAULTS = 10000,
};

void source_release(struct source *source)
{
    arena_release(&source->arena);
    int_map_release(&source->declared);
    g_free(source->constructs.items);
    g_free(source->actions.items);
    g_free(source->faults.items);
    g_free(source->inclusions.items);
    g_free(source->included.items);
    g_free(source->nodes.items);
    g_free(source->edges.items);
    g_free(source->accesses.items);
    *source = (struct source){source->file};
}

void source_add_fault(struct source *source, enum fault_level level, const struct code_file *file,
                      uint32_t line, const char *format, ...)
{
    bool is_first_error = level == FAULT_ERROR && !source->has_error;
    source->has_error |= level == FAULT_ERROR;
    if (source->faults.count > MOST_FAULTS && !is_first_error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *message = printable_text(raw, -1);
    va_end(arguments);
    *VECTOR_ADD(source->faults) = (struct fault){
        level, line, file,
        arena_join(&source->arena, message,
                   source->faults.count >= MOST_FAULTS ? "; later faults are not listed" : NULL,
                   NULL)};
}

void source_cannot_parse(struct source *source, const struct statement *statement)
{
    source->unparsed_count++;
    source_add_fault(source, FAULT_WARNING, statement->file, statement->first_line,
                     "cannot parse this statement: %s",
                     label_of(&source->arena, "", statement->text, strchr(statement->text, '\0')));
}

struct scope *scope_new(struct source *source, enum scope_kind kind, struct scope *host)
{
    static const struct declared_type usual[LETTERS] = {
        [0 ... 'h' - 'a'] = {TYPE_REAL},
        ['i' - 'a' ... 'n' - 'a'] = {TYPE_INTEGER},
        ['o' - 'a' ... 'z' - 'a'] = {TYPE_REAL},
    };
    struct scope *scope = ARENA_NEW(&source->arena, struct scope);
    *scope = (struct scope){kind, host ? host->node : NO_NODE, NO_NODE, source,
                            host, .next = source->scopes};
    scope->implicit_types = host && kind != SCOPE_INTERFACE ? host->implicit_types : usual;
    if (host) {
        scope->full_name = host->full_name;
        scope->module = host->module;
    }
    return source->scopes = scope;
}

struct symbol *symbol_new(struct source *source, struct scope *scope, const char *name)
{
    struct symbol *symbol = ARENA_NEW(&source->arena, struct symbol);
    symbol->name = name;
    symbol->scope = scope;
    *(source->last_symbol ? &source->last_symbol->next : &source->symbols) = symbol;
    return source->last_symbol = symbol;
}

void name_list_add(struct source *source, struct name_list **list, const char *name)
{
    struct name_list *added = ARENA_NEW(&source->arena, struct name_list);
    *added = (struct name_list){name, *list};
    *list = added;
}
