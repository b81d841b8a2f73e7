/* The loaded program and libraries. They turn code addresses into places in files, which mean the
 * same on every rank. */
#pragma once

#include "formats/recording_layout.h"

#include <stdbool.h>
#include <stddef.h>

struct module {
    uintptr_t begin;       /* of its code */
    _Atomic uintptr_t end; /* 0 once it has been unloaded */
    uintptr_t data_end;
    uintptr_t bias;
    uintptr_t frame_table; /* its .eh_frame_hdr, or 0 */
    uint64_t identity;
    char *path; /* the loader's, so empty for the program itself */
    uint32_t id;
};

/* Rises when a module has gone, and its addresses may come to mean something else. */
extern _Atomic uint32_t modules_epoch __attribute__((visibility("hidden")));

/* Asks the loader what has changed, and defines the new modules. Any thread may call this. */
void modules_refresh(void);

/* As of the last refresh; NULL for generated code. Both are safe in a signal handler. */
const struct module *modules_find(uintptr_t address);
struct code_place module_place(const struct module *module, uintptr_t address);

/* NULL, and no bytes, if it has none. */
struct dl_phdr_info;
const uint8_t *modules_build_id(const struct dl_phdr_info *module, size_t *size_bytes);

/* Whether a module is loaded whose file name starts like this. */
bool modules_include(const char *name_start);

/* Defines a function of a script as a module, whose offsets are lines. Returns its id. */
uint32_t modules_add_script(const char *function, const char *path);
