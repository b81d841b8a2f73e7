/* What debug information calls a function, and where it puts it. The caller frees each text. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_SCOPE_DEPTH = 256,
};

/* Demangled, if it is C++ or a Fortran module's. */
char *readable_name(const char *name);

/* For a function without a name. */
char *name_by_address(const char *module_path, uint64_t address);

/* In any letter case, and with or without its scope, its parameters, Fortran's underscore, or the
 * ending that a compiler gives to a copy. */
bool function_is_named(const char *readable, const char *wanted);

char *source_path(Dwarf_Die *unit, const char *file);

/* NULL or 0 if the entry lacks the attribute. */
char *entry_file(Dwarf_Die *entry, unsigned attribute);
Dwarf_Word entry_number(Dwarf_Die *entry, unsigned attribute);

/* This text is elfutils' own, and may be relative to the folder of `unit`. */
const char *entry_file_as_written(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *unit);

/* Itself, unless its entries were split off into a file of their own. */
Dwarf_Die unit_with_entries(const Dwarf_Die *unit);

/* Beside bare line tables, the symbol table has the fuller name. */
bool entry_has_full_name(Dwarf_Die *function);

/* With its namespace, class or module, or NULL. `known` remembers those by their entries. */
char *function_name(Dwarf_Die *function, GHashTable *known);

/* `file:line` of a function whose name another may share, and else NULL. */
char *function_definition(Dwarf_Die *function);
