/* An ELF file's .eh_frame_hdr, which lists where its functions start, in order. */
#pragma once

#include <stdint.h>

/* Version 1, with the encodings that every linker writes. */
#define USUAL_FRAME_TABLE_FORM 0x3b031b01

struct frame_table {
    uint32_t form;
    int32_t frames_offset;
    uint32_t entry_count;
    struct {
        int32_t start; /* both count from the table's own address */
        int32_t rules;
    } entries[];
};
