/* Turns code addresses into places in files, which mean the same on every rank. */
#pragma once

#include <stdint.h>

struct code_place {
    uint32_t module; /* 0 for generated code, whose offset is its address */
    uint64_t offset;
};

/* Defines the module in the recording when it is first met. Any thread may call this. */
struct code_place modules_locate(const void *address);
