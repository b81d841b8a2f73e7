/* The resolved places that are kept beside a recording: see docs/recording-format.md. */
#pragma once

#include "formats/error.h"

#include <stdint.h>

#define SYMBOLS_FILE_NAME "symbols.json"

struct symbol {
    char *function; /* NULL when unknown, as is `file` */
    char *file;
    uint32_t line;
    struct symbol *inlined_into; /* its own, or NULL */
    char *definition; /* where a function is defined whose name need not be unique, or NULL */
};

/* Symbols by module and offset. A module is its build id or, without one, its path. */
typedef GHashTable SymbolTable;

SymbolTable *symbol_table_new(void);

/* Adds an empty symbol if there is none. */
struct symbol *symbol_table_get(SymbolTable *table, const char *module, uint64_t offset);

/* A file that does not exist adds nothing. */
MUST_USE bool symbols_file_read(const char *path, SymbolTable *table, GError **error);
MUST_USE bool symbols_file_write(const char *path, SymbolTable *table, GError **error);
