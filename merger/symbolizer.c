#include "merger/symbolizer.h"

#include "formats/definition_reader.h"
#include "formats/frame_table.h"
#include "formats/recording_encode.h"
#include "merger/function_names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwfl, dwfl_end)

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
        /* Beside bare line tables, the symbol table has the fuller name. */
        if (!dwarf_hasattr_integrate(entry, DW_AT_decl_line) &&
            !dwarf_hasattr_integrate(entry, DW_AT_artificial))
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
    Dwarf_Die unit, split_unit;
    uint8_t type;
    struct unit_search search = {&unit, debug_bias - bias, lookups,
                                 count, is_entered,        scoped_names};
    for (Dwarf_CU *at = NULL;
         debug && dwarf_get_units(debug, at, &at, NULL, &type, &unit, NULL) == 0;) {
        if (!enter_all(&search, &unit))
            continue;
        bool is_split = type == DW_UT_skeleton &&
                        dwarf_cu_info(at, NULL, NULL, NULL, &split_unit, NULL, NULL, NULL) == 0 &&
                        split_unit.addr;
        search_children(&search, is_split ? &split_unit : &unit, 0);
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
static void look_up_in_frame_table(Elf *binary, const char *path, const struct lookup *lookups,
                                   size_t count)
{
    GElf_Phdr segment = {0};
    for (int index = 0; segment.p_type != PT_GNU_EH_FRAME; index++) {
        if (!gelf_getphdr(binary, index, &segment))
            return;
    }
    const Elf_Data *data =
        elf_getdata_rawchunk(binary, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
    const struct frame_table *table = data ? data->d_buf : NULL;
    if (!table || data->d_size < sizeof *table || table->form != USUAL_FRAME_TABLE_FORM ||
        table->entry_count > (data->d_size - sizeof *table) / sizeof *table->entries)
        return;

    g_autofree char *name = g_path_get_basename(path);
    for (size_t at = 0, entry = 0; at < count; at++) {
        while (entry < table->entry_count &&
               segment.p_vaddr + (uint64_t)table->entries[entry].start < lookups[at].return_offset)
            entry++;
        if (!entry || lookups[at].symbol->function)
            continue;
        g_autofree char *text = g_strdup_printf(
            "%s+0x%" PRIx64, name, segment.p_vaddr + (uint64_t)table->entries[entry - 1].start);
        lookups[at].symbol->function = printable_text(text, -1);
    }
}

bool symbolize(const struct module *module, const struct lookup *lookups, size_t count,
               GError **error)
{
    static const Dwfl_Callbacks callbacks = {
        .find_elf = dwfl_build_id_find_elf,
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
    };
    if (!g_file_test(module->path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is not on this machine", module->path);
    g_autoptr(Dwfl) session = dwfl_begin(&callbacks);
    Dwfl_Module *found = session ? dwfl_report_elf(session, "", module->path, -1, 0, true) : NULL;
    Dwarf_Addr bias, id_address;
    if (!found || dwfl_report_end(session, NULL, NULL) != 0 || !dwfl_module_getelf(found, &bias))
        return fail(error, "%s cannot be read: %s", module->path, dwfl_errmsg(-1));

    const unsigned char *id = NULL;
    int id_bytes = dwfl_module_build_id(found, &id, &id_address);
    g_autofree char *build_id = build_id_text(id, (size_t)CLAMP(id_bytes, 0, MAX_BUILD_ID_BYTES));
    if (!g_str_equal(build_id, module->build_id))
        return fail(error, "%s has been rebuilt since the run", module->path);

    look_up_in_debug_info(found, bias, lookups, count);
    look_up_in_symbol_table(found, bias, lookups, count);
    look_up_in_frame_table(dwfl_module_getelf(found, &bias), module->path, lookups, count);
    return true;
}
