#include "formats/call_block.h"

#include "formats/packed_table.h"

#define CALL_SHAPE TABLE_SHAPE(struct call, 0)
#define FOLD_SHAPE TABLE_SHAPE(struct fold, COLUMN_BIT(struct fold, call))
#define TRANSFER_SHAPE TABLE_SHAPE(struct transfer, COLUMN_BIT(struct transfer, call))
#define COMPLETION_SHAPE                                                                           \
    TABLE_SHAPE(struct completion,                                                                 \
                COLUMN_BIT(struct completion, call) | COLUMN_BIT(struct completion, opening_call))
#define COLLECTIVE_SHAPE                                                                           \
    TABLE_SHAPE(struct collective_part, COLUMN_BIT(struct collective_part, call) |                 \
                                            COLUMN_BIT(struct collective_part, ordinal))

void call_block_release(struct call_block *block)
{
    g_free(block->calls.items);
    g_free(block->folds.items);
    g_free(block->transfers.items);
    g_free(block->completions.items);
    g_free(block->collectives.items);
    *block = (struct call_block){0};
}

static void empty(struct call_block *block)
{
    block->calls.count = 0;
    block->folds.count = 0;
    block->transfers.count = 0;
    block->completions.count = 0;
    block->collectives.count = 0;
}

/* Times are stored as the gap before each call, and its duration. */
void call_block_write(struct call_block *block, struct append_file *file, ByteVector *scratch,
                      struct call_block_entry *entry)
{
    struct call *calls = block->calls.items;
    int64_t time_ns = entry->begin_ns = calls[0].begin_ns;
    for (size_t index = 0; index < block->calls.count; index++) {
        struct call call = calls[index];
        calls[index].begin_ns = call.begin_ns - time_ns;
        calls[index].end_ns = call.end_ns - call.begin_ns;
        time_ns = call.end_ns;
    }
    entry->end_ns = time_ns;

    scratch->count = 0;
    table_pack(scratch, calls, block->calls.count, CALL_SHAPE);
    table_pack(scratch, block->folds.items, block->folds.count, FOLD_SHAPE);
    entry->calls = append_extent(file, scratch->items, scratch->count);

    scratch->count = 0;
    table_pack(scratch, block->transfers.items, block->transfers.count, TRANSFER_SHAPE);
    table_pack(scratch, block->completions.items, block->completions.count, COMPLETION_SHAPE);
    table_pack(scratch, block->collectives.items, block->collectives.count, COLLECTIVE_SHAPE);
    entry->details = append_extent(file, scratch->items, scratch->count);
    empty(block);
}

/* Turns steps into times, from `*time_ns` on, which it moves to their end. False if unsound. */
static bool finish_calls(struct call *calls, size_t count, const struct timeline *timeline,
                         const struct call_block_entry *entry, int64_t *time_ns)
{
    struct renumbering sites = timeline_renumbering(timeline, entry->calls, PART_SITES);
    for (size_t index = 0; sites.count && index < count; index++)
        calls[index].site = renumber(sites, calls[index].site);
    uint64_t now_ns = (uint64_t)*time_ns, last_site = 0, all_steps = 0;
    for (size_t index = 0; index < count; index++) {
        all_steps |= (uint64_t)(calls[index].begin_ns | calls[index].end_ns);
        calls[index].begin_ns = (int64_t)(now_ns += (uint64_t)calls[index].begin_ns);
        calls[index].end_ns = (int64_t)(now_ns += (uint64_t)calls[index].end_ns);
        last_site = MAX(last_site, (uint64_t)calls[index].site);
    }
    *time_ns = (int64_t)now_ns;
    return last_site < timeline->site_count && (int64_t)all_steps >= 0;
}

static bool read_calls(struct call_block *block, const struct timeline *timeline,
                       const struct call_block_entry *entry)
{
    struct table_input in = timeline_tables(timeline, entry->calls);
    TABLE_UNPACK(&in, block->calls, CALL_SHAPE);
    TABLE_UNPACK(&in, block->folds, FOLD_SHAPE);
    int64_t time_ns = entry->begin_ns;
    return in.next &&
           finish_calls(block->calls.items, block->calls.count, timeline, entry, &time_ns) &&
           time_ns == entry->end_ns;
}

/* Passes over the next `count` calls if they have all ended by `from_ns`. */
static bool skip_calls(struct table_input *in, size_t count, int64_t from_ns, int64_t *time_ns)
{
    struct table_input after = *in;
    table_skip_run(&after, count);
    uint64_t length_ns = table_sum_run(&after, count);
    length_ns += table_sum_run(&after, count);
    if (!after.next || length_ns > (uint64_t)from_ns - (uint64_t)*time_ns)
        return false;
    *in = after;
    *time_ns += (int64_t)length_ns;
    return true;
}

void call_block_read_near(struct call_block *block, const struct timeline *timeline,
                          const struct call_block_entry *entry, int64_t from_ns, int64_t to_ns)
{
    empty(block);
    struct table_input in = timeline_tables(timeline, entry->calls);
    size_t left = table_take_count(&in);
    VECTOR_RESERVE(block->calls, left);
    bool is_sound = in.next;
    for (int64_t time_ns = entry->begin_ns; is_sound && left && time_ns < to_ns;) {
        size_t count = MIN(left, RUN_ROWS);
        left -= count;
        if (time_ns < from_ns && skip_calls(&in, count, from_ns, &time_ns))
            continue;
        struct call *calls = block->calls.items + block->calls.count;
        block->calls.count += count;
        is_sound = table_take_rows(&in, calls, count, CALL_SHAPE) &&
                   finish_calls(calls, count, timeline, entry, &time_ns) &&
                   time_ns >= calls->begin_ns && time_ns <= entry->end_ns;
    }
    if (!is_sound) {
        timeline_mark_damaged(timeline);
        empty(block);
    }
}

static bool read_details(struct call_block *block, const struct timeline *timeline,
                         const struct call_block_entry *entry, unsigned parts)
{
    struct table_input in = timeline_tables(timeline, entry->details);
    TABLE_UNPACK(&in, block->transfers, TRANSFER_SHAPE);
    if (parts & PART_ALL_DETAILS) {
        TABLE_UNPACK(&in, block->completions, COMPLETION_SHAPE);
        TABLE_UNPACK(&in, block->collectives, COLLECTIVE_SHAPE);
    }
    return in.next != NULL;
}

void call_block_read(struct call_block *block, const struct timeline *timeline,
                     const struct call_block_entry *entry, unsigned parts)
{
    empty(block);
    if ((parts & PART_CALLS && !read_calls(block, timeline, entry)) ||
        (parts & ~PART_CALLS && !read_details(block, timeline, entry, parts))) {
        timeline_mark_damaged(timeline);
        empty(block);
    }
}

struct call_block_entry row_block_entry(const struct timeline *timeline,
                                        const struct timeline_row *row, uint64_t index)
{
    return TIMELINE_RECORD(timeline, struct call_block_entry, row->blocks, index);
}

uint64_t row_find_block(const struct timeline *timeline, const struct timeline_row *row,
                        int64_t time_ns)
{
    uint64_t low = 0, high = row->blocks.count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (row_block_entry(timeline, row, middle).end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

size_t call_block_find(const struct call_block *block, int64_t time_ns)
{
    size_t low = 0, high = block->calls.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (block->calls.items[middle].end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
