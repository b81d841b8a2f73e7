/* Reads a file whether it is gzipped or not, and makes gzip members. */
#pragma once

#include "formats/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct gzip_reader {
    int fd;
    uint64_t offset;           /* how much of the file has been read */
    const char *fault;         /* why the rest cannot be read, or NULL */
    struct inflater *inflater; /* NULL for a plain file */
};

/* False, with errno, if it cannot be opened. Release it either way. */
MUST_USE bool gzip_open(struct gzip_reader *reader, const char *path);
void gzip_release(struct gzip_reader *reader);

/* Returns how many bytes it gave, which is 0 only at the end or after a fault. */
size_t gzip_read(struct gzip_reader *reader, uint8_t *to, uint32_t most_bytes);

/* Replaces `packed` with whole members, which may follow others in a file. */
void gzip_compress(const ByteVector *text, ByteVector *packed);
