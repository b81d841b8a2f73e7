#include "merger/flaws.h"

#include <inttypes.h>

enum {
    MAX_KEPT = 12,
};

void flaws_add(struct flaws *flaws, uint32_t rank, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct flaw added = {rank, g_strdup_vprintf(format, arguments)};
    va_end(arguments);

    g_mutex_lock(&flaws->lock);
    flaws->count++;
    struct flaw *slot = VECTOR_ADD(flaws->kept);
    for (; slot > flaws->kept.items && slot[-1].rank > rank; slot--)
        slot[0] = slot[-1];
    *slot = added;
    if (flaws->kept.count > MAX_KEPT)
        g_free(flaws->kept.items[--flaws->kept.count].text);
    g_mutex_unlock(&flaws->lock);
}

void flaws_put(const struct flaws *flaws, ByteVector *bytes)
{
    parcel_put_number(bytes, flaws->count - flaws->kept.count);
    parcel_put_number(bytes, flaws->kept.count);
    for (size_t index = 0; index < flaws->kept.count; index++) {
        parcel_put_number(bytes, flaws->kept.items[index].rank);
        parcel_put_text(bytes, flaws->kept.items[index].text);
    }
}

void flaws_take(struct flaws *flaws, struct parcel *parcel)
{
    flaws->count += parcel_take_number(parcel);
    for (uint64_t count = parcel_take_number(parcel); count; count--) {
        uint32_t rank = (uint32_t)parcel_take_number(parcel);
        flaws_add(flaws, rank, "%s", parcel_take_text(parcel));
    }
}

struct extent flaws_write(const struct flaws *flaws, struct names *names, struct append_file *file)
{
    uint32_t texts[MAX_KEPT + 1] = {0};
    size_t count = 0;
    for (; count < flaws->kept.count; count++)
        texts[count] = names_text(names, flaws->kept.items[count].text);
    if (flaws->count > count) {
        g_autofree char *rest = g_strdup_printf("and %" PRIu64 " more", flaws->count - count);
        texts[count++] = names_text(names, rest);
    }
    return append_extent(file, texts, count * sizeof *texts);
}

void flaws_release(struct flaws *flaws)
{
    for (size_t index = 0; index < flaws->kept.count; index++)
        g_free(flaws->kept.items[index].text);
    g_free(flaws->kept.items);
}
