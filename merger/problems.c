#include "merger/problems.h"

#include <inttypes.h>

enum {
    MAX_KEPT = 12,
};

void problems_add(struct problems *problems, uint32_t rank, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct problem added = {rank, g_strdup_vprintf(format, arguments)};
    va_end(arguments);

    g_mutex_lock(&problems->lock);
    problems->count++;
    struct problem *slot = VECTOR_ADD(problems->kept);
    for (; slot > problems->kept.items && slot[-1].rank > rank; slot--)
        slot[0] = slot[-1];
    *slot = added;
    if (problems->kept.count > MAX_KEPT)
        g_free(problems->kept.items[--problems->kept.count].text);
    g_mutex_unlock(&problems->lock);
}

void problems_put(const struct problems *problems, ByteVector *bytes)
{
    parcel_put_number(bytes, problems->count - problems->kept.count);
    parcel_put_number(bytes, problems->kept.count);
    for (size_t index = 0; index < problems->kept.count; index++) {
        parcel_put_number(bytes, problems->kept.items[index].rank);
        parcel_put_text(bytes, problems->kept.items[index].text);
    }
}

void problems_take(struct problems *problems, struct parcel *parcel)
{
    problems->count += parcel_take_number(parcel);
    for (uint64_t count = parcel_take_number(parcel); count; count--) {
        uint32_t rank = (uint32_t)parcel_take_number(parcel);
        problems_add(problems, rank, "%s", parcel_take_text(parcel));
    }
}

struct extent problems_write(const struct problems *problems, struct names *names,
                             struct append_file *file)
{
    uint32_t texts[MAX_KEPT + 1] = {0};
    size_t count = 0;
    for (; count < problems->kept.count; count++)
        texts[count] = names_text(names, problems->kept.items[count].text);
    if (problems->count > count) {
        g_autofree char *rest = g_strdup_printf("and %" PRIu64 " more", problems->count - count);
        texts[count++] = names_text(names, rest);
    }
    return append_extent(file, texts, count * sizeof *texts);
}

void problems_release(struct problems *problems)
{
    for (size_t index = 0; index < problems->kept.count; index++)
        g_free(problems->kept.items[index].text);
    g_free(problems->kept.items);
}
