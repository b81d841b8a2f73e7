#include "server/wire.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

enum {
    MAX_FRAME_BYTES = 1 << 30,
    PACKING_LEVEL = 3,
};

static GBytes *pack(const void *bytes, size_t size_bytes)
{
    size_t room_bytes = ZSTD_compressBound(size_bytes);
    void *packed = g_malloc(room_bytes);
    size_t packed_bytes = ZSTD_compress(packed, room_bytes, bytes, size_bytes, PACKING_LEVEL);
    return g_bytes_new_take(packed, ZSTD_isError(packed_bytes) ? 0 : packed_bytes);
}

size_t packed_size_bytes(const void *bytes, size_t size_bytes)
{
    g_autoptr(GBytes) packed = pack(bytes, size_bytes);
    return g_bytes_get_size(packed);
}

struct frame frame_new(struct frame_head head, GVariant *values)
{
    g_autoptr(GVariant) own = g_variant_ref_sink(values ? values : g_variant_new("a{sv}", NULL));
    GBytes *bytes = head.is_packed ? pack(g_variant_get_data(own), g_variant_get_size(own))
                                   : g_variant_get_data_as_bytes(own);
    head.size_bytes = (uint32_t)g_bytes_get_size(bytes);
    return (struct frame){head, bytes};
}

void frame_release(struct frame *frame)
{
    g_clear_pointer(&frame->bytes, g_bytes_unref);
}

static GBytes *unpack(GBytes *packed)
{
    size_t packed_bytes;
    const void *start = g_bytes_get_data(packed, &packed_bytes);
    unsigned long long room_bytes = ZSTD_getFrameContentSize(start, packed_bytes);
    room_bytes = room_bytes <= MAX_FRAME_BYTES ? room_bytes : 0;
    void *bytes = g_malloc(room_bytes);
    size_t size_bytes = ZSTD_decompress(bytes, room_bytes, start, packed_bytes);
    return g_bytes_new_take(bytes, ZSTD_isError(size_bytes) ? 0 : size_bytes);
}

GVariant *frame_values(const struct frame *frame)
{
    g_autoptr(GBytes) bytes =
        frame->head.is_packed ? unpack(frame->bytes) : g_bytes_ref(frame->bytes);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
}

static bool move_whole(int fd, void *bytes, size_t size_bytes, bool writes)
{
    for (char *next = bytes, *end = next + size_bytes; next < end;) {
        ssize_t count =
            writes ? write(fd, next, (size_t)(end - next)) : read(fd, next, (size_t)(end - next));
        if (count <= 0 && (!count || errno != EINTR))
            return false;
        next += MAX(count, 0);
    }
    return true;
}

bool write_whole(int fd, const void *bytes, size_t size_bytes)
{
    return !size_bytes || move_whole(fd, (void *)bytes, size_bytes, true);
}

bool frame_read(int fd, struct frame *frame)
{
    *frame = (struct frame){0};
    if (!move_whole(fd, &frame->head, sizeof frame->head, false) ||
        frame->head.size_bytes > MAX_FRAME_BYTES)
        return false;
    g_autofree void *bytes = g_malloc(frame->head.size_bytes + 1);
    if (!move_whole(fd, bytes, frame->head.size_bytes, false))
        return false;
    frame->bytes = g_bytes_new_take(g_steal_pointer(&bytes), frame->head.size_bytes);
    return true;
}

bool frame_write(int fd, const struct frame *frame)
{
    return write_whole(fd, &frame->head, sizeof frame->head) &&
           write_whole(fd, g_bytes_get_data(frame->bytes, NULL), frame->head.size_bytes);
}
