/* Turns code addresses into places in files, which mean the same on every rank. */
#pragma once

#include <stdint.h>

struct code_place {
    uint32_t module; /* 0 for generated code, whose offset is its address */
    uint64_t offset;
    const char *path; /* the loader's, so empty for the program itself */
};

/* Defines the module in the recording when it is first met. Any thread may call this. */
struct code_place modules_locate(const void *address);

/* Defines a function of a script as a module, whose offsets are lines. Returns its id. */
uint32_t modules_add_script(const char *function, const char *path);
