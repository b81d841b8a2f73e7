#include "merger/symbolizer.h"

#include "formats/definition_reader.h"
#include "formats/recording_encode.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwfl, dwfl_end)

/* From the C++ runtime. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static char *readable_name(const char *name)
{
    int status;
    char *demangled =
        g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    char *text = printable_text(demangled ? demangled : name, -1);
    free(demangled);
    return text;
}

static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    /* Clang writes no table of address ranges. */
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));) {
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    }
    return NULL;
}

/* The innermost function, which is the one that the line is in. */
static const char *function_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    int count = dwarf_getscopes(unit, address, &scopes);
    for (int index = 0; index < count && !name; index++) {
        int tag = dwarf_tag(&scopes[index]);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
            continue;
        Dwarf_Attribute value;
        name = dwarf_formstring(dwarf_attr_integrate(&scopes[index], DW_AT_linkage_name, &value));
        name = name && g_str_has_prefix(name, "_Z") ? name : dwarf_diename(&scopes[index]);
    }
    free(scopes);
    return name;
}

static void look_up_in_debug_info(Dwfl_Module *module, Dwarf_Addr address, struct symbol *symbol)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = find_unit(module, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number;
    if (!file || dwarf_lineno(line, &number) != 0)
        return;

    Dwarf_Attribute value;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &value));
    g_autofree char *path = folder && g_path_is_absolute(folder)
                                ? g_canonicalize_filename(file, folder)
                                : g_strdup(file);
    symbol->file = printable_text(path, -1);
    symbol->line = (uint32_t)number;
    const char *function = function_at(unit, address - bias);
    if (function) {
        g_free(symbol->function);
        symbol->function = readable_name(function);
    }
}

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

/* One pass for all addresses. Only a symbol that covers an address names it: in a stripped library
 * the nearest one before it would be another function's. */
static void look_up_in_symbol_table(Dwfl_Module *module, Dwarf_Addr bias,
                                    const struct lookup *lookups, size_t count)
{
    int symbol_count = dwfl_module_getsymtab(module);
    for (int index = 1; index < symbol_count; index++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(module, index, &entry, &address, NULL, NULL, NULL);
        if (!name || GELF_ST_TYPE(entry.st_info) != STT_FUNC)
            continue;
        for (size_t at = first_lookup_after(lookups, count, address - bias);
             at < count && lookups[at].return_offset <= address - bias + entry.st_size; at++) {
            if (!lookups[at].symbol->function)
                lookups[at].symbol->function = readable_name(name);
        }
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

    for (size_t index = 0; index < count; index++)
        look_up_in_debug_info(found, lookups[index].return_offset - 1 + bias,
                              lookups[index].symbol);
    look_up_in_symbol_table(found, bias, lookups, count);
    return true;
}
