#include "report/png.h"

#include <string.h>
#include <zlib.h>

static void append_number(GByteArray *bytes, uint32_t number)
{
    g_byte_array_append(bytes, (const guint8 *)&(uint32_t){GUINT32_TO_BE(number)}, sizeof number);
}

static void append_chunk(GByteArray *file, const char *type, const void *content, guint size_bytes)
{
    append_number(file, size_bytes);
    guint start = file->len;
    g_byte_array_append(g_byte_array_append(file, (const guint8 *)type, 4), content, size_bytes);
    append_number(file, (uint32_t)crc32(0, file->data + start, file->len - start));
}

GBytes *png_of_pixels(const uint32_t *pixels, uint32_t width_px, uint32_t height_px)
{
    size_t size_bytes = (1 + (size_t)3 * width_px) * height_px;
    g_autofree guint8 *lines = g_malloc(size_bytes);
    for (guint8 *next = lines; next < lines + size_bytes;) {
        *next++ = 0; /* no filter */
        for (uint32_t x = 0; x < width_px; x++, pixels++) {
            for (int shift = 16; shift >= 0; shift -= 8)
                *next++ = (guint8)(*pixels >> shift);
        }
    }
    uLongf packed_bytes = compressBound(size_bytes);
    g_autofree guint8 *packed = g_malloc(packed_bytes);
    compress2(packed, &packed_bytes, lines, size_bytes, 3);

    g_autoptr(GByteArray) header = g_byte_array_new();
    append_number(header, width_px);
    append_number(header, height_px);
    const guint8 eight_bit_rgb[] = {8, 2, 0, 0, 0};
    g_byte_array_append(header, eight_bit_rgb, sizeof eight_bit_rgb);
    GByteArray *file =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)"\x89PNG\r\n\x1a\n", 8);
    append_chunk(file, "IHDR", header->data, header->len);
    append_chunk(file, "IDAT", packed, (guint)packed_bytes);
    append_chunk(file, "IEND", "", 0);
    return g_byte_array_free_to_bytes(file);
}
