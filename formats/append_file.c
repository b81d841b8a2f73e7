#include "formats/append_file.h"

#include "formats/checksum.h"
#include "formats/file_io.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    BUFFER_BYTES = 256 << 10,
    ALIGNMENT = 8,
};

struct append_file {
    int fd;
    char *path;
    atomic_int failure;
    GMutex lock;
    uint64_t part_bits;
    uint64_t offset; /* of the buffer */
    uint8_t *buffer;
    size_t used_bytes;
    GPtrArray *spare_buffers;
};

struct append_file *append_file_new(int fd, const char *path, uint64_t offset)
{
    struct append_file *file = g_new(struct append_file, 1);
    *file = (struct append_file){
        .fd = fd,
        .path = g_strdup(path),
        .offset = offset,
        .buffer = g_malloc(BUFFER_BYTES),
        .spare_buffers = g_ptr_array_new_with_free_func(g_free),
    };
    g_mutex_init(&file->lock);
    return file;
}

void append_file_free(struct append_file *file)
{
    g_mutex_clear(&file->lock);
    g_ptr_array_unref(file->spare_buffers);
    g_free(file->buffer);
    g_free(file->path);
    g_free(file);
}

static void write_out(struct append_file *file, const void *bytes, size_t size, uint64_t offset)
{
    if (!file->failure && !write_at(file->fd, bytes, size, offset))
        file->failure = errno;
}

/* Called with the lock held, which it gives up while it writes. */
static void write_buffer(struct append_file *file)
{
    uint8_t *full = file->buffer;
    size_t size_bytes = file->used_bytes;
    uint64_t offset = file->offset;
    GPtrArray *spare = file->spare_buffers;
    file->buffer = spare->len ? g_ptr_array_steal_index(spare, 0) : g_malloc(BUFFER_BYTES);
    file->offset += size_bytes;
    file->used_bytes = 0;
    g_mutex_unlock(&file->lock);
    write_out(file, full, size_bytes, offset);
    g_mutex_lock(&file->lock);
    g_ptr_array_add(spare, full);
}

void append_file_set_part(struct append_file *file, uint32_t part)
{
    file->part_bits = (uint64_t)part << PART_SHIFT;
}

uint64_t append_file_skip(struct append_file *file, uint64_t size_bytes, uint64_t alignment)
{
    g_mutex_lock(&file->lock);
    write_buffer(file);
    g_mutex_unlock(&file->lock);
    uint64_t offset = file->offset + -file->offset % alignment;
    file->offset = offset + size_bytes + -size_bytes % alignment;
    return offset;
}

uint64_t append_bytes(struct append_file *file, const void *bytes, size_t size_bytes)
{
    static const uint8_t zeros[ALIGNMENT];
    size_t padding_bytes = -size_bytes % ALIGNMENT, padded_bytes = size_bytes + padding_bytes;
    g_mutex_lock(&file->lock);
    while (file->used_bytes && file->used_bytes + padded_bytes > BUFFER_BYTES)
        write_buffer(file);
    uint64_t offset = file->offset + file->used_bytes;
    bool fits = padded_bytes <= BUFFER_BYTES;
    if (!fits) {
        file->offset += padded_bytes;
    } else if (size_bytes) {
        memset(mempcpy(file->buffer + file->used_bytes, bytes, size_bytes), 0, padding_bytes);
        file->used_bytes += padded_bytes;
    }
    g_mutex_unlock(&file->lock);
    if (!fits) {
        write_out(file, bytes, size_bytes, offset);
        write_out(file, zeros, padding_bytes, offset + size_bytes);
    }
    return offset | file->part_bits;
}

struct extent append_extent(struct append_file *file, const void *bytes, size_t size_bytes)
{
    if (size_bytes > UINT32_MAX)
        file->failure = EFBIG;
    return (struct extent){append_bytes(file, bytes, size_bytes), (uint32_t)size_bytes,
                           checksum_of(bytes, size_bytes)};
}

struct record_list append_records(struct append_file *file, void *records, size_t count,
                                  size_t record_bytes)
{
    for (size_t index = 0; index < count; index++) {
        uint32_t *record = (uint32_t *)((char *)records + index * record_bytes);
        *record = checksum_of(record + 1, record_bytes - sizeof *record);
    }
    return (struct record_list){append_bytes(file, records, count * record_bytes), count};
}

bool append_file_has_failed(const struct append_file *file)
{
    return file->failure;
}

bool append_file_flush(struct append_file *file, uint64_t *size_bytes, GError **error)
{
    g_mutex_lock(&file->lock);
    write_buffer(file);
    g_mutex_unlock(&file->lock);
    if (size_bytes)
        *size_bytes = file->offset;
    errno = file->failure;
    return !file->failure || fail_with_errno(error, file->path);
}

bool append_file_end(struct append_file *file, uint64_t *size_bytes, GError **error)
{
    static const uint8_t slack[TIMELINE_SLACK_BYTES];
    append_bytes(file, slack, sizeof slack);
    return append_file_flush(file, size_bytes, error);
}
