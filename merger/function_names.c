#include "merger/function_names.h"

#include "formats/error.h"

#include <dwarf.h>
#include <inttypes.h>

/* From the C++ runtime. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* In the spellings of gfortran, Intel's compilers and flang. NULL for any other name. */
static char *module_procedure(const char *name)
{
    static const char *const spellings[][2] = {{"__", "_MOD_"}, {"", "_mp_"}, {"_QM", "P"}};
    for (size_t index = 0; index < G_N_ELEMENTS(spellings); index++) {
        const char *lead = spellings[index][0], *link = spellings[index][1];
        const char *module = g_str_has_prefix(name, lead) ? name + strlen(lead) : "";
        const char *middle = strstr(module, link);
        if (middle && middle > module && (*lead || g_str_has_suffix(name, "_")))
            return g_strdup_printf("%.*s::%.*s", (int)(middle - module), module,
                                   (int)(strlen(middle) - strlen(link)) - !*lead,
                                   middle + strlen(link));
    }
    return NULL;
}

char *readable_name(const char *name)
{
    int status;
    char *demangled =
        g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    g_autofree char *procedure = demangled ? NULL : module_procedure(name);
    char *text = printable_text(demangled ? demangled : procedure ? procedure : name, -1);
    free(demangled);
    return text;
}

char *name_by_address(const char *module_path, uint64_t address)
{
    g_autofree char *name = g_path_get_basename(module_path);
    g_autofree char *text = g_strdup_printf("%s+0x%" PRIx64, name, address);
    return printable_text(text, -1);
}

static bool ends_a_name(const char *rest)
{
    return !*rest || strchr("(<.[ @", *rest) || (*rest == '_' && (!rest[1] || rest[1] == '.'));
}

bool function_is_named(const char *readable, const char *wanted)
{
    size_t length = strlen(wanted);
    int depth = 0;
    for (const char *at = readable; *at; at++) {
        bool starts = !depth && (at == readable || at[-1] == ':' || at[-1] == ' ');
        if (starts && g_ascii_strncasecmp(at, wanted, length) == 0 && ends_a_name(at + length))
            return true;
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }
    return false;
}

char *source_path(Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute value;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &value));
    g_autofree char *path = folder && g_path_is_absolute(folder)
                                ? g_canonicalize_filename(file, folder)
                                : g_strdup(file);
    return printable_text(path, -1);
}

const char *entry_file_as_written(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *unit)
{
    Dwarf_Attribute value;
    Dwarf_Word index;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, attribute, &value), &index) != 0 ||
        !dwarf_cu_die(value.cu, unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

char *entry_file(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Die unit;
    const char *file = entry_file_as_written(entry, attribute, &unit);
    return file ? source_path(&unit, file) : NULL;
}

Dwarf_Die unit_with_entries(const Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split;
    bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    return is_split ? split : *unit;
}

bool entry_has_full_name(Dwarf_Die *function)
{
    return dwarf_hasattr_integrate(function, DW_AT_decl_line) ||
           dwarf_hasattr_integrate(function, DW_AT_artificial);
}

Dwarf_Word entry_number(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, attribute, &value), &number);
    return number;
}

/* The entry that stands in the function's scope. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    Dwarf_Attribute value;
    for (int step = 0;
         step < MAX_SCOPE_DEPTH && (dwarf_attr(&entry, DW_AT_abstract_origin, &value) ||
                                    dwarf_attr(&entry, DW_AT_specification, &value));
         step++)
        dwarf_formref_die(&value, &entry);
    return entry;
}

/* Entries lie in the order of their tree, so it is the last child that is not past the target. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *target)
{
    Dwarf_Die next;
    int status = dwarf_child(scope, &next);
    bool has_child = status == 0 && next.addr <= target->addr;
    for (; status == 0 && next.addr <= target->addr; status = dwarf_siblingof(&next, &next))
        *scope = next;
    return has_child && scope->addr != target->addr;
}

static const char *scope_name(Dwarf_Die *scope)
{
    const char *name = dwarf_diename(scope);
    if (name || dwarf_tag(scope) == DW_TAG_lexical_block)
        return name;
    return dwarf_tag(scope) == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
}

static char *scoped_name(Dwarf_Die *declaration, const char *name)
{
    GString *text = g_string_new(NULL);
    Dwarf_Die scope;
    dwarf_diecu(declaration, &scope, NULL, NULL);
    int language = dwarf_srclang(&scope);
    bool has_scopes = language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11;
    /* A name with a dot is the compiler's own, and already has its parent's in it. */
    while (has_scopes && !strstr(name, "._") && step_towards(&scope, declaration)) {
        if (scope_name(&scope))
            g_string_append_printf(text, "%s::", scope_name(&scope));
    }
    return g_string_free(g_string_append(text, name), false);
}

static const char *mangled_name(Dwarf_Die *function)
{
    Dwarf_Attribute value;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &value));
    return name && g_str_has_prefix(name, "_Z") ? name : NULL;
}

char *function_name(Dwarf_Die *function, GHashTable *known)
{
    const char *mangled = mangled_name(function), *name = dwarf_diename(function);
    if (mangled || !name)
        return mangled ? readable_name(mangled) : NULL;
    Dwarf_Die declaration = declaration_of(*function);
    char *scoped = g_hash_table_lookup(known, declaration.addr);
    if (!scoped)
        g_hash_table_insert(known, declaration.addr, scoped = scoped_name(&declaration, name));
    return readable_name(scoped);
}

char *function_definition(Dwarf_Die *function)
{
    if (dwarf_hasattr_integrate(function, DW_AT_external))
        return NULL;
    /* A lambda's operator may have no place of its own, but its class has. */
    Dwarf_Die declaration = declaration_of(*function), holder = *function, scope;
    if (!dwarf_hasattr_integrate(function, DW_AT_decl_line)) {
        for (dwarf_diecu(&declaration, &scope, NULL, NULL); step_towards(&scope, &declaration);)
            holder = scope;
    }
    g_autofree char *file = entry_file(&holder, DW_AT_decl_file);
    return file ? g_strdup_printf("%s:%" PRIu64, file, entry_number(&holder, DW_AT_decl_line))
                : NULL;
}
