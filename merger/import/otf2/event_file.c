#include "merger/import/otf2/event_file.h"

#include "formats/file_io.h"
#include "formats/varint.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>

enum {
    CHUNK_MARK = 3,
    LITTLE_ENDIAN_MARK = 0x42,
    TIMESTAMP_MARK = 5,
    LAST_EVENT_OFFSET = 10,
    CHUNK_HEADER_BYTES = 18,
};

static enum ending_state ending_of(int fd, uint64_t *size_bytes)
{
    struct stat status;
    char tail[4];
    if (fd < 0 || fstat(fd, &status) != 0)
        return FILE_IS_ABSENT;
    *size_bytes = (uint64_t)status.st_size;
    size_t end = sizeof tail;
    if (*size_bytes < CHUNK_HEADER_BYTES || !read_at(fd, tail, end, *size_bytes - end))
        return FILE_IS_CUT_OFF;
    /* An editor may have added a line break. */
    while (end > 2 && g_ascii_isspace(tail[end - 1]))
        end--;
    if (memcmp(tail + end - 2, "\2\1", 2) != 0)
        return FILE_IS_CUT_OFF;
    return *size_bytes == CHUNK_HEADER_BYTES + 2 ? FILE_IS_EMPTY : FILE_IS_WHOLE;
}

enum ending_state file_ending_of(const char *path)
{
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint64_t size_bytes;
    return ending_of(fd, &size_bytes);
}

static uint64_t number_in(const uint8_t *chunk, size_t offset)
{
    uint64_t number = load_u64(chunk + offset);
    return chunk[1] == LITTLE_ENDIAN_MARK ? GUINT64_FROM_LE(number) : GUINT64_FROM_BE(number);
}

struct event_file event_file_inspect(const char *path, uint64_t chunk_bytes)
{
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint64_t size_bytes = 0;
    struct event_file file = {ending_of(fd, &size_bytes), 0, UINT64_MAX};
    uint8_t chunk[CHUNK_HEADER_BYTES + 1 + sizeof(uint64_t)];
    uint64_t count =
        (size_bytes + (file.state == FILE_IS_WHOLE ? chunk_bytes - 1 : 0)) / chunk_bytes;
    if (!count)
        return file;
    if (read_at(fd, chunk, CHUNK_HEADER_BYTES, (count - 1) * chunk_bytes) && *chunk == CHUNK_MARK)
        file.event_count = number_in(chunk, LAST_EVENT_OFFSET);
    else
        file.state = FILE_IS_CUT_OFF;
    if (read_at(fd, chunk, sizeof chunk, 0) && chunk[CHUNK_HEADER_BYTES] == TIMESTAMP_MARK)
        file.first_tick = number_in(chunk, CHUNK_HEADER_BYTES + 1);
    return file;
}
