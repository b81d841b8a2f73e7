#include "formats/loose_ends.h"

#define SHAPE_OF(list) TABLE_SHAPE(__typeof__(*(list).items), 0)

/* Every kind starts as a loose object does. */
static int compare_calls(const void *left, const void *right)
{
    struct loose_object one, other;
    memcpy(&one, left, sizeof one);
    memcpy(&other, right, sizeof other);
    if (one.thread != other.thread)
        return one.thread < other.thread ? -1 : 1;
    return (one.call > other.call) - (one.call < other.call);
}

static void move_list(ByteVector *bytes, void *items, size_t *count, struct table_shape shape)
{
    if (*count)
        qsort(items, *count, shape.column_count * sizeof(int64_t), compare_calls);
    table_pack(bytes, items, *count, shape);
    *count = 0;
}

struct extent loose_ends_write(struct loose_ends *ends, struct append_file *file)
{
    if (!ends->requests.count && !ends->objects.count && !ends->faults.count)
        return (struct extent){0};
    CLEANUP(bytes_release) ByteVector bytes = {0};
    move_list(&bytes, ends->requests.items, &ends->requests.count, SHAPE_OF(ends->requests));
    move_list(&bytes, ends->objects.items, &ends->objects.count, SHAPE_OF(ends->objects));
    move_list(&bytes, ends->faults.items, &ends->faults.count, SHAPE_OF(ends->faults));
    return append_extent(file, bytes.items, bytes.count);
}

void loose_ends_read(struct loose_ends *ends, const struct timeline *timeline,
                     const struct timeline_rank *rank)
{
    ends->requests.count = ends->objects.count = ends->faults.count = 0;
    if (!rank->loose_ends.size_bytes)
        return;
    struct table_input in = timeline_tables(timeline, rank->loose_ends);
    TABLE_UNPACK(&in, ends->requests, SHAPE_OF(ends->requests));
    TABLE_UNPACK(&in, ends->objects, SHAPE_OF(ends->objects));
    TABLE_UNPACK(&in, ends->faults, SHAPE_OF(ends->faults));
    if (!in.next)
        timeline_mark_damaged(timeline);
}

void loose_ends_release(struct loose_ends *ends)
{
    g_free(ends->requests.items);
    g_free(ends->objects.items);
    g_free(ends->faults.items);
}
