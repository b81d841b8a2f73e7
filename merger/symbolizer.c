#include "merger/symbolizer.h"

#include "merger/function_names.h"
#include "merger/module_file.h"

#include <dwarf.h>

static size_t first_lookup_after(const struct lookup *lookups, size_t count, uint64_t offset)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (lookups[middle].return_offset > offset)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* One pass over a unit's tree serves all its addresses. */
struct unit_search {
    Dwarf_Die *unit;
    Dwarf_Addr shift; /* from the debug information's addresses to offsets */
    const struct lookup *lookups;
    size_t count;
    bool *is_entered; /* for each lookup: its outermost function has been found */
    GHashTable *scoped_names;
};

static void take_line(const struct unit_search *search, const struct lookup *lookup)
{
    Dwarf_Line *line = dwarf_getsrc_die(search->unit, lookup->return_offset - 1 - search->shift);
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number;
    if (file && dwarf_lineno(line, &number) == 0) {
        lookup->symbol->file = source_path(search->unit, file);
        lookup->symbol->line = (uint32_t)number;
    }
}

static void name_function(const struct unit_search *search, struct symbol *symbol, Dwarf_Die *entry)
{
    symbol->function = function_name(entry, search->scoped_names);
    symbol->definition = function_definition(entry);
}

/* What the symbol said so far becomes the function that this one was inlined into. */
static void enter_inlined(const struct unit_search *search, struct symbol *symbol,
                          Dwarf_Die *inlined)
{
    struct symbol outer = *symbol;
    outer.file = entry_file(inlined, DW_AT_call_file);
    outer.line = (uint32_t)entry_number(inlined, DW_AT_call_line);
    symbol->inlined_into = g_memdup2(&outer, sizeof outer);
    name_function(search, symbol, inlined);
}

static void enter(const struct unit_search *search, size_t at, Dwarf_Die *entry)
{
    struct symbol *symbol = search->lookups[at].symbol;
    int tag = dwarf_tag(entry);
    if (entry == search->unit && !symbol->file) {
        take_line(search, &search->lookups[at]);
    } else if (tag == DW_TAG_inlined_subroutine && search->is_entered[at]) {
        enter_inlined(search, symbol, entry);
    } else if (tag == DW_TAG_subprogram && symbol->file && !search->is_entered[at]) {
        search->is_entered[at] = true;
        if (!entry_has_full_name(entry))
            return;
        g_free(symbol->function);
        g_free(symbol->definition);
        name_function(search, symbol, entry);
    }
}

/* Returns whether the entry's code holds any of the addresses. */
static bool enter_all(const struct unit_search *search, Dwarf_Die *entry)
{
    bool holds_some = false;
    Dwarf_Addr base, begin, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &begin, &end)) > 0;) {
        /* The linker leaves code that it has dropped at address 0. */
        for (size_t at = first_lookup_after(search->lookups, search->count, begin + search->shift);
             begin && at < search->count &&
             search->lookups[at].return_offset <= end + search->shift;
             at++, holds_some = true)
            enter(search, at, entry);
    }
    return holds_some;
}

/* A function may lie inside another that has none of its code, as an OpenMP region's does. */
static void search_children(const struct unit_search *search, Dwarf_Die *parent, int depth)
{
    Dwarf_Die entry;
    for (int status = dwarf_child(parent, &entry); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if ((is_code && enter_all(search, &entry)) || tag != DW_TAG_inlined_subroutine)
            search_children(search, &entry, depth + 1);
    }
}

static void look_up_in_debug_info(Dwfl_Module *module, Dwarf_Addr bias,
                                  const struct lookup *lookups, size_t count)
{
    Dwarf_Addr debug_bias;
    Dwarf *debug = dwfl_module_getdwarf(module, &debug_bias);
    g_autofree bool *is_entered = g_new0(bool, count);
    g_autoptr(GHashTable) scoped_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Dwarf_Die unit;
    struct unit_search search = {&unit, debug_bias - bias, lookups,
                                 count, is_entered,        scoped_names};
    for (Dwarf_CU *at = NULL;
         debug && dwarf_get_units(debug, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        if (!enter_all(&search, &unit))
            continue;
        Dwarf_Die whole = unit_with_entries(&unit);
        search_children(&search, &whole, 0);
    }
}

static void name_outermost(struct symbol *symbol, const char *name, const char *file)
{
    while (symbol->inlined_into)
        symbol = symbol->inlined_into;
    if (symbol->function)
        return;
    symbol->function = readable_name(name);
    if (*file && !symbol->definition)
        symbol->definition = printable_text(file, -1);
}

/* One pass for all addresses. Only a symbol that covers an address names it: in a stripped library
 * the nearest one before it would be another function's. */
static void look_up_in_symbol_table(Dwfl_Module *module, Dwarf_Addr bias,
                                    const struct lookup *lookups, size_t count)
{
    int symbol_count = dwfl_module_getsymtab(module);
    const char *file = ""; /* of the local symbols that follow */
    for (int index = 1; index < symbol_count; index++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(module, index, &entry, &address, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FILE)
            file = name;
        if (!name || GELF_ST_TYPE(entry.st_info) != STT_FUNC)
            continue;
        for (size_t at = first_lookup_after(lookups, count, address - bias);
             at < count && lookups[at].return_offset <= address - bias + entry.st_size; at++)
            name_outermost(lookups[at].symbol, name,
                           GELF_ST_BIND(entry.st_info) == STB_LOCAL ? file : "");
    }
}

/* A stripped function is named by where it starts, which the table for unwinding still tells. */
static void look_up_in_frame_table(const struct module_file *file, const char *path,
                                   const struct lookup *lookups, size_t count)
{
    uint64_t base;
    const struct frame_table *table = module_file_frame_table(file, &base);
    for (size_t at = 0, entry = 0; table && at < count; at++) {
        while (entry < table->entry_count &&
               base + (uint64_t)table->entries[entry].start < lookups[at].return_offset)
            entry++;
        if (entry && !lookups[at].symbol->function)
            lookups[at].symbol->function =
                name_by_address(path, base + (uint64_t)table->entries[entry - 1].start);
    }
}

bool symbolize(const struct module *module, int64_t run_unix_ns, const struct lookup *lookups,
               size_t count, GError **error)
{
    CLEANUP(module_file_release) struct module_file file = {0};
    if (!module_file_open_recorded(&file, module->path, module->build_id, run_unix_ns, error))
        return false;
    look_up_in_debug_info(file.module, file.bias, lookups, count);
    look_up_in_symbol_table(file.module, file.bias, lookups, count);
    look_up_in_frame_table(&file, module->path, lookups, count);
    return true;
}
