#include "formats/collective_block.h"

#define COLLECTIVE_SHAPE                                                                           \
    TABLE_SHAPE(struct collective, COLUMN_BIT(struct collective, ordinal) |                        \
                                       COLUMN_BIT(struct collective, first_begin_ns))

static struct collective_block_entry entry_for(uint32_t communicator, uint64_t ordinal)
{
    return (struct collective_block_entry){
        .communicator = communicator,
        .first_ordinal = ordinal - ordinal % COLLECTIVES_PER_BLOCK,
    };
}

struct collective_block_entry collective_block_write(struct append_file *file, ByteVector *scratch,
                                                     uint32_t communicator,
                                                     struct collective *collectives, size_t count)
{
    struct collective_block_entry entry = entry_for(communicator, (uint64_t)collectives->ordinal);
    scratch->count = 0;
    table_pack(scratch, collectives, count, COLLECTIVE_SHAPE);
    entry.collectives = append_extent(file, scratch->items, scratch->count);
    return entry;
}

int collective_entries_compare(const void *left, const void *right)
{
    const struct collective_block_entry *one = left, *other = right;
    if (one->communicator != other->communicator)
        return one->communicator < other->communicator ? -1 : 1;
    return (one->first_ordinal > other->first_ordinal) -
           (one->first_ordinal < other->first_ordinal);
}

static bool find_in_block(const struct timeline *timeline, struct extent extent, uint64_t ordinal,
                          struct collective *found)
{
    VECTOR(struct collective) block = {0};
    struct table_input in = timeline_tables(timeline, extent);
    TABLE_UNPACK(&in, block, COLLECTIVE_SHAPE);
    g_autofree struct collective *collectives = block.items;
    for (size_t index = 0; index < block.count; index++) {
        if ((uint64_t)collectives[index].ordinal == ordinal) {
            *found = collectives[index];
            return true;
        }
    }
    return false;
}

bool collective_find(const struct timeline *timeline, uint32_t communicator, uint64_t ordinal,
                     struct collective *found)
{
    struct collective_block_entry wanted = entry_for(communicator, ordinal);
    struct record_list entries = timeline->header.collectives;
    for (uint64_t low = 0, high = entries.count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        struct collective_block_entry entry =
            TIMELINE_RECORD(timeline, struct collective_block_entry, entries, middle);
        int order = collective_entries_compare(&wanted, &entry);
        if (order == 0)
            return find_in_block(timeline, entry.collectives, ordinal, found);
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}
