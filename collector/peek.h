/* Reads memory of this process that may not be mapped. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PEEK_WINDOW_BYTES = 512,
};

/* The last window that was read. Start by setting `begin` to 0. */
struct peek {
    uintptr_t begin;
    uint8_t bytes[PEEK_WINDOW_BYTES];
};

bool peek_bytes(struct peek *peek, uintptr_t address, void *bytes, size_t size_bytes);

/* For memory that stays the same while `epoch` does. Asking the kernel takes microseconds, so the
 * windows are kept for all threads. */
bool peek_constant_bytes(struct peek *peek, uint32_t epoch, uintptr_t address, void *bytes,
                         size_t size_bytes);
