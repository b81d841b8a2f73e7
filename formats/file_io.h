/* Whole reads and writes at an offset, through interruptions and short counts. */
#pragma once

#include "formats/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False with `errno` set, which is ENODATA for a read past the end. */
MUST_USE bool read_at(int fd, void *bytes, size_t size_bytes, uint64_t offset);
MUST_USE bool write_at(int fd, const void *bytes, size_t size_bytes, uint64_t offset);

/* For CLEANUP(): closes `*fd` unless it is negative. */
void close_fd(const int *fd);

/* Reads a file of /proc or /sys, and adds a zero. Returns its length, which is 0 after a failure.
 */
size_t read_short_file(const char *path, char *text, size_t capacity);
