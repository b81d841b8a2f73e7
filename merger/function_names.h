/* What debug information calls a function, and where it puts it. The caller frees each text. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

enum {
    MAX_SCOPE_DEPTH = 256,
};

/* Demangled, if it is C++. */
char *readable_name(const char *name);

char *source_path(Dwarf_Die *unit, const char *file);

/* NULL or 0 if the entry lacks the attribute. */
char *entry_file(Dwarf_Die *entry, unsigned attribute);
Dwarf_Word entry_number(Dwarf_Die *entry, unsigned attribute);

/* With its namespace, class or module, or NULL. `known` remembers those by their entries. */
char *function_name(Dwarf_Die *function, GHashTable *known);

/* `file:line` of a function whose name another may share, and else NULL. */
char *function_definition(Dwarf_Die *function);
