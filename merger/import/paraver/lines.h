/* Reads a text file, gzipped or not, by lines or by chunks of whole lines. */
#pragma once

#include "formats/error.h"
#include "formats/gzip.h"

enum {
    MAX_LINE_BYTES = 16 << 20,
};

struct lines {
    const char *path;
    struct gzip_reader file;
    uint64_t number;   /* of the line that lines_next() gave last */
    const char *fault; /* why the line after the last cannot be read, or NULL */
    ByteVector rest;   /* the start of a line that no chunk has had yet */
    ByteVector chunk;
    size_t next;
};

/* Release it either way. */
MUST_USE bool lines_open(struct lines *lines, const char *path, GError **error);
void lines_release(struct lines *lines);

/* The next line without the spaces around it, or NULL. It lasts until the next call. */
char *lines_next(struct lines *lines);

/* The next line's first character that is no space, or 0. */
char lines_peek(struct lines *lines);

/* Replaces `chunk` with the lines that follow. The last ends with a line feed, and 16 more bytes
 * are readable. */
bool lines_take_chunk(struct lines *lines, ByteVector *chunk);

/* Fails with the file's name and the number of the line. */
PRINTF_LIKE(3, 4)
bool lines_fail(const struct lines *lines, GError **error, const char *format, ...);

/* Fails if the lines have ended with a fault. */
MUST_USE bool lines_check(struct lines *lines, GError **error);

/* Reads digits, and moves past them. False if there are none, or if they exceed `most`. */
bool take_decimal(const char **text, uint64_t most, uint64_t *number);

static inline bool is_blank(int character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static inline const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}
