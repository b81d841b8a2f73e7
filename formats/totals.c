#include "formats/totals.h"

void totals_clear(struct totals *totals)
{
    totals->by_kind.count = 0;
    int_map_clear(&totals->by_receiver);
}

void totals_release(struct totals *totals)
{
    g_free(totals->by_kind.items);
    g_free(totals->listed.items);
    int_map_release(&totals->by_receiver);
    call_block_release(&totals->block);
}

int total_compare_keys(const void *left, const void *right)
{
    int64_t left_key = ((const struct total *)left)->key;
    int64_t right_key = ((const struct total *)right)->key;
    return (left_key > right_key) - (left_key < right_key);
}

static struct total total_of(const struct int_map_entry *entry)
{
    return (struct total){(int64_t)int_map_key(entry), entry->first, entry->second};
}

void totals_list_receivers(struct totals *totals)
{
    const struct int_map *map = &totals->by_receiver;
    TotalVector *listed = &totals->listed;
    uint64_t last_key = 0;
    listed->count = 0;
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(map, entry));) {
        if (entry->first || entry->second) {
            *VECTOR_ADD(*listed) = total_of(entry);
            last_key = MAX(last_key, int_map_key(entry));
        }
    }
    if (listed->count < 2)
        return;
    if (last_key / 8 > listed->count) {
        qsort(listed->items, listed->count, sizeof *listed->items, total_compare_keys);
        return;
    }
    /* Most ranks are receivers, so counting through them beats sorting. */
    listed->count = 0;
    for (uint64_t key = 0; key <= last_key; key++) {
        const struct int_map_entry *entry = int_map_find(map, key);
        if (entry && (entry->first || entry->second))
            listed->items[listed->count++] = total_of(entry);
    }
}

struct extent totals_write(struct totals *totals, struct append_file *file, ByteVector *scratch)
{
    scratch->count = 0;
    totals->listed.count = 0;
    for (size_t kind = 0; kind < totals->by_kind.count; kind++) {
        if (totals->by_kind.items[kind].count || totals->by_kind.items[kind].sum)
            *VECTOR_ADD(totals->listed) = totals->by_kind.items[kind];
    }
    table_pack(scratch, totals->listed.items, totals->listed.count, TOTAL_SHAPE);
    totals_list_receivers(totals);
    table_pack(scratch, totals->listed.items, totals->listed.count, TOTAL_SHAPE);
    return append_extent(file, scratch->items, scratch->count);
}

struct addition {
    struct totals *totals;
    const struct timeline *timeline;
    const struct timeline_row *row;
    unsigned parts;
};

HOT_INLINE int64_t scaled(int64_t amount, int64_t part, int64_t whole)
{
    return LIKELY(whole == 1) ? amount * part : share_of(amount, part, whole);
}

/* Adds `part` in `whole` of each total, or takes it away if `part` is negative. */
static void add_stored(const struct addition *add, struct extent extent, int64_t part,
                       int64_t whole)
{
    TotalVector *stored = &add->totals->listed;
    if (!extent.size_bytes)
        return;
    struct table_input in = timeline_tables(add->timeline, extent);
    TABLE_UNPACK(&in, *stored, TOTAL_SHAPE);
    for (size_t index = 0; add->parts & TOTALS_CALLS && index < stored->count; index++) {
        const struct total *from = &stored->items[index];
        struct total *to =
            totals_of_kind(add->totals, (size_t)from->key % add->timeline->kind_count);
        to->count += scaled(from->count, part, whole);
        to->sum += scaled(from->sum, part, whole);
    }
    if (add->parts & TOTALS_SENDS) {
        TABLE_UNPACK(&in, *stored, TOTAL_SHAPE);
        for (size_t index = 0; index < stored->count; index++) {
            const struct total *from = &stored->items[index];
            struct int_map_entry *to = int_map_get(&add->totals->by_receiver, (uint32_t)from->key);
            to->first += scaled(from->count, part, whole);
            to->second += scaled(from->sum, part, whole);
        }
    }
    if (!in.next)
        timeline_mark_damaged(add->timeline);
}

static void add_block_before(const struct addition *add, const struct call_block_entry *entry,
                             int64_t time_ns, int64_t sign)
{
    struct call_block *block = &add->totals->block;
    bool is_whole = entry->end_ns <= time_ns;
    call_block_read(block, add->timeline, entry,
                    (add->parts & TOTALS_CALLS || !is_whole ? PART_CALLS : 0) |
                        (add->parts & TOTALS_SENDS ? PART_TRANSFERS : 0));

    size_t count = 0;
    for (; count < block->calls.count && block->calls.items[count].begin_ns < time_ns; count++) {
        const struct call *call = &block->calls.items[count];
        if (add->parts & TOTALS_CALLS)
            totals_add_call(add->totals, add->timeline->sites[call->site].kind,
                            MIN(call->end_ns, time_ns) - call->begin_ns, sign);
    }
    for (size_t index = 0; add->parts & TOTALS_CALLS && index < block->folds.count; index++) {
        const struct fold *fold = &block->folds.items[index];
        if ((size_t)fold->call < count)
            totals_of_kind(add->totals,
                           add->timeline->sites[block->calls.items[fold->call].site].kind)
                ->count += sign * (fold->count - 1);
    }
    for (size_t index = 0; index < block->transfers.count; index++) {
        if (is_whole || (size_t)block->transfers.items[index].call < count)
            totals_add_transfer(add->totals, &block->transfers.items[index], sign);
    }
}

static void add_summed_before(const struct addition *add, int64_t time_ns, int64_t sign)
{
    const struct summed_stretch *summed = &add->row->summed;
    if (summed->begin_ns < MIN(time_ns, summed->end_ns))
        add_stored(add, summed->totals, sign * (MIN(time_ns, summed->end_ns) - summed->begin_ns),
                   summed->end_ns - summed->begin_ns);
}

/* Adds the part of the row's first or last call that lies in the range. */
static void add_edge(const struct addition *add, const struct call *call, int64_t from_ns,
                     int64_t to_ns, int64_t sign)
{
    const struct timeline *timeline = add->timeline;
    int64_t length_ns = MIN(call->end_ns, to_ns) - MAX(call->begin_ns, from_ns);
    uint64_t site = (uint64_t)renumber(timeline_renumbering(timeline, add->row->totals, PART_SITES),
                                       call->site);
    if (site >= timeline->site_count) {
        timeline_mark_damaged(timeline);
    } else if (length_ns > 0) {
        struct total *total = totals_of_kind(add->totals, timeline->sites[site].kind);
        total->count += call->begin_ns >= from_ns ? sign : 0;
        total->sum += sign * length_ns;
    }
}

static void add_before(const struct addition *add, int64_t time_ns, int64_t sign)
{
    if (time_ns <= add->row->begin_ns)
        return;
    add_summed_before(add, time_ns, sign);
    const struct call *first_call = &add->row->first_call, *last_call = &add->row->last_call;
    if (add->parts == TOTALS_CALLS && time_ns <= first_call->end_ns) {
        add_edge(add, first_call, INT64_MIN, time_ns, sign);
        return;
    }
    if (add->parts == TOTALS_CALLS && last_call->end_ns && time_ns >= last_call->begin_ns) {
        add_stored(add, add->row->totals, sign, 1);
        add_edge(add, last_call, time_ns, INT64_MAX, -sign);
        return;
    }
    uint64_t last = time_ns < add->row->end_ns ? row_find_block(add->timeline, add->row, time_ns)
                                               : add->row->blocks.count;
    if (last == add->row->blocks.count) {
        add_stored(add, add->row->totals, sign, 1);
        return;
    }
    struct call_block_entry last_entry = row_block_entry(add->timeline, add->row, last);
    add_stored(add, last_entry.totals, sign, 1);
    for (uint64_t index = last_entry.totals_block; index <= last; index++) {
        struct call_block_entry entry = row_block_entry(add->timeline, add->row, index);
        add_block_before(add, &entry, time_ns, sign);
    }
}

void totals_add_range(struct totals *totals, const struct timeline *timeline,
                      const struct timeline_row *row, int64_t from_ns, int64_t to_ns,
                      unsigned parts)
{
    struct addition add = {totals, timeline, row, parts};
    if (from_ns < to_ns) {
        add_before(&add, to_ns, 1);
        add_before(&add, from_ns, -1);
    }
}

bool totals_of_summed(struct totals *totals, const struct timeline *timeline,
                      const struct timeline_row *row, int64_t from_ns, int64_t to_ns)
{
    int64_t length_ns = MIN(to_ns, row->summed.end_ns) - MAX(from_ns, row->summed.begin_ns);
    if (length_ns <= 0)
        return false;
    struct addition add = {totals, timeline, row, TOTALS_CALLS | TOTALS_SENDS};
    totals_clear(totals);
    add_summed_before(&add, to_ns, 1);
    add_summed_before(&add, from_ns, -1);
    struct total *unrecorded = totals_of_kind(totals, KIND_UNRECORDED);
    unrecorded->sum = MAX(unrecorded->sum + length_ns, 0);
    totals_list_receivers(totals);
    return true;
}
