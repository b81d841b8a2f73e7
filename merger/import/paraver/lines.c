#include "merger/import/paraver/lines.h"

#include "formats/text_mark.h"

#include <inttypes.h>

enum {
    CHUNK_BYTES = 4 << 20,
    FIRST_CHUNK_BYTES = 64 << 10,
    SLACK_BYTES = 32,
};

static bool read_chunk(struct lines *lines, ByteVector *chunk, unsigned size_bytes)
{
    chunk->count = 0;
    bytes_append(chunk, lines->rest.items, lines->rest.count);
    lines->rest.count = 0;
    for (const uint8_t *last = NULL; !last && !lines->fault;) {
        size_t start = chunk->count;
        VECTOR_RESERVE(*chunk, start + size_bytes + SLACK_BYTES);
        size_t got = gzip_read(&lines->file, chunk->items + start, size_bytes);
        if (!got && (lines->fault = lines->file.fault))
            break;
        if (!got && !start)
            break;
        if (!got)
            chunk->items[start + got++] = '\n';
        chunk->count += got;
        const uint8_t *first = memchr(chunk->items + start, '\n', got);
        if ((first ? (size_t)(first - chunk->items) : chunk->count) > MAX_LINE_BYTES)
            lines->fault = "the line is longer than the limit of 16 MiB";
        else if ((last = memrchr(chunk->items + start, '\n', got))) {
            size_t whole_bytes = (size_t)(last + 1 - chunk->items);
            bytes_append(&lines->rest, last + 1, chunk->count - whole_bytes);
            chunk->count = whole_bytes;
            memset(chunk->items + whole_bytes, 0, SLACK_BYTES / 2);
            return true;
        }
    }
    chunk->count = 0;
    return false;
}

static bool has_line(struct lines *lines)
{
    if (lines->next < lines->chunk.count)
        return true;
    lines->next = 0;
    return read_chunk(lines, &lines->chunk, FIRST_CHUNK_BYTES);
}

bool lines_open(struct lines *lines, const char *path, GError **error)
{
    *lines = (struct lines){path, .file.fd = -1};
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: not a plain file", path);
    if (!gzip_open(&lines->file, path))
        return fail_with_errno(error, path);
    if (has_line(lines))
        lines->next = text_mark_bytes(lines->chunk.items, lines->chunk.count);
    return true;
}

void lines_release(struct lines *lines)
{
    if (lines->path)
        gzip_release(&lines->file);
    g_free(lines->rest.items);
    g_free(lines->chunk.items);
    *lines = (struct lines){0};
}

char *lines_next(struct lines *lines)
{
    if (!has_line(lines))
        return NULL;
    char *line = (char *)lines->chunk.items + lines->next;
    char *end = memchr(line, '\n', lines->chunk.count - lines->next);
    lines->next += (size_t)(end - line) + 1;
    *end = '\0';
    line = g_strchomp((char *)skip_blanks(line));
    if (strchr(line, '\r')) {
        lines->fault = "a carriage return alone does not end a line; save the file with line feeds";
        lines->next = lines->chunk.count;
        return NULL;
    }
    lines->number++;
    return line;
}

char lines_peek(struct lines *lines)
{
    return has_line(lines) ? *skip_blanks((char *)lines->chunk.items + lines->next) : '\0';
}

bool lines_take_chunk(struct lines *lines, ByteVector *chunk)
{
    if (lines->next == lines->chunk.count)
        return read_chunk(lines, chunk, CHUNK_BYTES);
    chunk->count = 0;
    bytes_append(chunk, lines->chunk.items + lines->next,
                 lines->chunk.count - lines->next + SLACK_BYTES / 2);
    chunk->count -= SLACK_BYTES / 2;
    lines->next = lines->chunk.count;
    return true;
}

bool lines_fail(const struct lines *lines, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s:%" PRIu64 ": %s", lines->path, MAX(lines->number, 1), cause);
}

bool lines_check(struct lines *lines, GError **error)
{
    lines->number += lines->fault != NULL;
    return !lines->fault || lines_fail(lines, error, "%s", lines->fault);
}

bool take_decimal(const char **text, uint64_t most, uint64_t *number)
{
    const char *at = *text;
    for (*number = 0; *at >= '0' && *at <= '9'; at++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *at - '0', number))
            return false;
    }
    bool has_digits = at > *text;
    *text = at;
    return has_digits && *number <= most;
}
