/* A communicator's n-th collective is the same one on every member, and each rank records its n. */
#include "formats/collective_block.h"
#include "merger/endpoints.h"
#include "merger/merge.h"
#include "merger/workers.h"

struct stage {
    struct merge *merge;
    bool joins_parts; /* it takes what each merger has summed up, rather than arrivals */
};

struct matcher {
    struct merge *merge;
    struct bucket_pieces bucket;
    struct piece_reader reader;
    ByteVector scratch;
    struct timeline_trust trust;
    size_t used_count;
    struct collective block[COLLECTIVES_PER_BLOCK];
};

/* Members that arrived in a pause are counted, but have no row and no time. */
HOT_INLINE void add_members(struct collective *whole, struct collective part)
{
    if (!whole->arrived_count) {
        *whole = part;
        return;
    }
    whole->arrived_count += part.arrived_count;
    whole->kind = whole->kind == part.kind ? part.kind : KIND_UNRECORDED;
    if (UNLIKELY(part.last_row == NO_ROW))
        return;
    bool has_time = LIKELY(whole->last_row != NO_ROW);
    int64_t last_ns = has_time ? whole->first_begin_ns + whole->arrival_spread_ns : INT64_MIN;
    int64_t part_last_ns = part.first_begin_ns + part.arrival_spread_ns;
    whole->last_row = part_last_ns > last_ns ? part.last_row : whole->last_row;
    whole->first_begin_ns = MIN(has_time ? whole->first_begin_ns : INT64_MAX, part.first_begin_ns);
    whole->arrival_spread_ns = MAX(last_ns, part_last_ns) - whole->first_begin_ns;
}

HOT_INLINE void add_to_block(struct matcher *matcher, struct collective part)
{
    size_t index = (size_t)part.ordinal % COLLECTIVES_PER_BLOCK;
    add_members(&matcher->block[index], part);
    matcher->used_count = MAX(matcher->used_count, index + 1);
}

/* In a .prv, which has no pauses, PAUSED_THREAD may be a real thread. */
static void add_arrivals(struct matcher *matcher, const struct piece *piece)
{
    const struct timeline_rank *rank = &matcher->merge->ranks[piece->source].record;
    uint32_t first_row = rank->first_row, row_count = rank->row_count;
    while (piece_reader_has_more(&matcher->reader, &matcher->bucket)) {
        struct arrival arrival = arrival_take(&matcher->reader);
        add_to_block(
            matcher,
            (struct collective){arrival.ordinal_in_block, arrival.kind, 1, arrival.begin_ns, 0,
                                arrival.thread < row_count ? first_row + arrival.thread : NO_ROW});
    }
}

static void add_parts(struct matcher *matcher)
{
    while (piece_reader_has_more(&matcher->reader, &matcher->bucket)) {
        struct collective part;
        int64_t *fields = (int64_t *)&part;
        for (size_t field = 0; field < sizeof part / sizeof *fields; field++)
            fields[field] = varint_take_signed(&matcher->reader.next);
        add_to_block(matcher, part);
    }
}

static void pass_block_on(struct matcher *matcher, uint64_t address)
{
    struct outbox outbox = {matcher->merge->part_collectives, matcher->merge->mergers->index};
    for (size_t index = 0; index < matcher->used_count; index++) {
        const int64_t *fields = (const int64_t *)&matcher->block[index];
        struct open_piece *piece = outbox_piece(&outbox, address);
        for (size_t field = 0; matcher->block[index].arrived_count &&
                               field < sizeof(struct collective) / sizeof *fields;
             field++)
            piece->next = varint_put_signed(piece->next, fields[field]);
    }
    outbox_flush(&outbox);
    outbox_release(&outbox);
}

static void write_block(struct matcher *matcher, uint64_t address)
{
    struct merge *merge = matcher->merge;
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
        *VECTOR_ADD(merge->collective_blocks) = entry;
        g_mutex_unlock(&merge->lock);
    }
}

static void match_buckets(struct tasks *tasks, void *data)
{
    const struct stage *stage = data;
    struct merge *merge = stage->merge;
    bool is_last_stage = stage->joins_parts || merge->mergers->count == 1;
    g_autofree struct matcher *matcher = g_new0(struct matcher, 1);
    struct bucket_pieces *bucket = &matcher->bucket;
    matcher->merge = merge;
    for (size_t index; tasks_next(tasks, &index);) {
        bucket_pieces_load(bucket, stage->joins_parts ? merge->part_collectives : merge->arrivals,
                           index);
        for (const struct piece *first = NULL, *end = NULL;
             bucket_next_address(bucket, &first, &end);) {
            for (const struct piece *piece = first; piece < end; piece++) {
                piece_reader_start(&matcher->reader, piece, piece + 1);
                if (stage->joins_parts)
                    add_parts(matcher);
                else
                    add_arrivals(matcher, piece);
            }
            (is_last_stage ? write_block : pass_block_on)(matcher, first->address);
            memset(matcher->block, 0, matcher->used_count * sizeof *matcher->block);
            matcher->used_count = 0;
        }
    }
    merge_add_trust(merge, &matcher->trust);
    bucket_pieces_release(bucket);
    g_free(matcher->reader.buffer.items);
    g_free(matcher->scratch.items);
}

void match_collectives(struct merge *merge)
{
    workers_run(SHUFFLE_BUCKETS, match_buckets, &(struct stage){merge, false});
}

bool match_collectives_across(struct merge *merge, GError **error)
{
    if (merge->mergers->count == 1)
        return true;
    if (!shuffle_exchange(merge->part_collectives, error) ||
        !mergers_agree(merge->mergers, append_file_flush(merge->scratch, NULL, error), error))
        return false;
    workers_run(SHUFFLE_BUCKETS, match_buckets, &(struct stage){merge, true});
    return true;
}
