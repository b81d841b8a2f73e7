/* The code of one ELF file: its bytes, its functions, and the names of what it calls. It is only
 * ever read. */
#pragma once

#include "analysis/code/instruction.h"
#include "formats/int_map.h"
#include "formats/vector.h"
#include "merger/module_file.h"

struct region {
    uint64_t address;
    uint64_t size_bytes;
    uint8_t *bytes;
    bool is_code;
    bool has_stubs; /* that only lead to other modules */
};

struct routine {
    uint64_t address;
    uint64_t end;
    const char *symbol; /* NULL in a stripped file */
};

typedef VECTOR(struct routine) RoutineVector;

struct binary {
    struct module_file file;
    char *name;
    enum machine machine;
    bool is_object;
    const char *comment;           /* what built it; may be empty */
    uint64_t offset_table;         /* the address from which 32-bit x86 code finds its data */
    VECTOR(struct region) regions; /* by address, as are the next two */
    RoutineVector routines;
    RoutineVector symbols;  /* with every alias */
    struct int_map imports; /* a name, for each slot or made-up address that stands for one */
};

/* `binary` starts zeroed but for its open file, and needs binary_release() either way. */
MUST_USE bool binary_read(struct binary *binary, const char *name, GError **error);
void binary_release(struct binary *binary);

/* Each gives NULL if nothing lies at the address. */
const struct region *binary_region(const struct binary *binary, uint64_t address);
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t size_bytes);
const struct routine *binary_routine(const struct binary *binary, uint64_t address);
const char *binary_import(const struct binary *binary, uint64_t address);

/* The caller frees it. */
char *routine_name(const struct binary *binary, const struct routine *routine);

/* Marks the routines that have that name under any of their symbols, and returns how many. */
size_t routines_mark_named(const struct binary *binary, const char *wanted, bool *is_chosen);

/* The steps of binary_read(). */
void binary_relocate(struct binary *binary);
MUST_USE bool binary_find_routines(struct binary *binary, GError **error);
