/* A communicator's n-th collective is the same one on every member, and each rank records its n. */
#include "formats/collective_block.h"
#include "merger/endpoints.h"
#include "merger/merge.h"
#include "merger/workers.h"

struct collection {
    struct merge *merge;
    GArray *entries; /* struct collective_block_entry, under the merge's lock */
};

struct matcher {
    struct collection *collection;
    struct bucket_pieces bucket;
    struct piece_reader reader;
    ByteVector scratch;
    struct timeline_trust trust;
    size_t used_count;
    struct collective block[COLLECTIVES_PER_BLOCK];
};

/* Members that arrived in a pause are counted, but have no time. */
HOT_INLINE void add_arrival(struct collective *collective, struct arrival arrival, uint32_t row)
{
    if (!collective->arrived_count++)
        *collective = (struct collective){0, arrival.kind, 1, .last_row = NO_ROW};
    collective->kind = collective->kind == arrival.kind ? arrival.kind : KIND_UNRECORDED;
    if (UNLIKELY(arrival.thread == PAUSED_THREAD))
        return;
    if (collective->last_row == NO_ROW) {
        collective->first_begin_ns = arrival.begin_ns;
        collective->last_row = row;
    }
    int64_t last_ns = collective->first_begin_ns + collective->arrival_spread_ns;
    collective->last_row = arrival.begin_ns > last_ns ? row : collective->last_row;
    collective->first_begin_ns = MIN(collective->first_begin_ns, arrival.begin_ns);
    collective->arrival_spread_ns = MAX(last_ns, arrival.begin_ns) - collective->first_begin_ns;
}

static void add_piece(struct matcher *matcher, const struct piece *piece)
{
    uint32_t first_row = matcher->collection->merge->ranks[piece->source].record.first_row;
    piece_reader_start(&matcher->reader, piece, piece + 1);
    while (piece_reader_has_more(&matcher->reader, &matcher->bucket)) {
        struct arrival arrival = arrival_take(&matcher->reader);
        add_arrival(&matcher->block[arrival.ordinal_in_block], arrival, first_row + arrival.thread);
        matcher->used_count = MAX(matcher->used_count, arrival.ordinal_in_block + 1U);
    }
}

static void write_block(struct matcher *matcher, uint64_t address)
{
    struct merge *merge = matcher->collection->merge;
    uint32_t communicator = (uint32_t)(address >> 32);
    uint32_t member_count = communicators_size(&merge->communicators, communicator);
    size_t count = 0;
    for (size_t index = 0; index < matcher->used_count; index++) {
        struct collective collective = matcher->block[index];
        if (!collective.arrived_count || collective.last_row == NO_ROW)
            continue;
        if (collective.arrived_count == member_count && collective.kind != KIND_UNRECORDED)
            matcher->trust.matched_collectives++;
        else
            matcher->trust.unmatched_collectives++;
        collective.ordinal = (int64_t)((address & UINT32_MAX) * COLLECTIVES_PER_BLOCK + index);
        matcher->block[count++] = collective;
    }
    if (count) {
        struct collective_block_entry entry = collective_block_write(
            merge->out, &matcher->scratch, communicator, matcher->block, count);
        g_mutex_lock(&merge->lock);
        g_array_append_val(matcher->collection->entries, entry);
        g_mutex_unlock(&merge->lock);
    }
    memset(matcher->block, 0, matcher->used_count * sizeof *matcher->block);
    matcher->used_count = 0;
}

static void match_buckets(struct tasks *tasks, void *data)
{
    g_autofree struct matcher *matcher = g_new0(struct matcher, 1);
    struct bucket_pieces *bucket = &matcher->bucket;
    matcher->collection = data;
    for (size_t index; tasks_next(tasks, &index);) {
        bucket_pieces_load(bucket, matcher->collection->merge->arrivals, index);
        for (const struct piece *first = NULL, *end = NULL;
             bucket_next_address(bucket, &first, &end);) {
            for (const struct piece *piece = first; piece < end; piece++)
                add_piece(matcher, piece);
            write_block(matcher, first->address);
        }
    }
    merge_add_trust(matcher->collection->merge, &matcher->trust);
    bucket_pieces_release(bucket);
    g_free(matcher->reader.buffer.items);
    g_free(matcher->scratch.items);
}

void match_collectives(struct merge *merge)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct collective_block_entry));
    workers_run(SHUFFLE_BUCKETS, match_buckets, &(struct collection){merge, entries});
    g_array_sort(entries, collective_entries_compare);
    merge->header.collectives = append_records(merge->out, entries->data, entries->len,
                                               sizeof(struct collective_block_entry));
}
