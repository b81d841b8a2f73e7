#include "merger/shuffle.h"

#include "formats/checksum.h"
#include "formats/file_io.h"
#include "formats/varint.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    EXCHANGED_BYTES = 1 << 20,
    PIECE_HEADER_BYTES = 3 * VARINT_SLACK,
    SEGMENT_BYTES = 4 * (MAX_PIECE_BYTES + PIECE_HEADER_BYTES),
    MAX_HELD_PIECE_BYTES = 256,
};

struct segment {
    uint64_t offset;
    size_t size_bytes;
};

struct bucket {
    GMutex lock;
    uint64_t piece_bytes;
    ByteVector buffer;
    VECTOR(struct segment) segments;
};

struct shuffle {
    int fd;
    struct append_file *scratch;
    struct progress *progress;
    atomic_int failure;
    struct mergers *mergers; /* NULL unless it is spread over several */
    uint32_t rank_count;
    struct bucket *outgoing; /* one for each merger */
    struct bucket buckets[SHUFFLE_BUCKETS];
};

struct shuffle *shuffle_new(int fd, struct append_file *scratch, struct progress *progress)
{
    struct shuffle *shuffle = g_new0(struct shuffle, 1);
    shuffle->fd = fd;
    shuffle->scratch = scratch;
    shuffle->progress = progress;
    for (size_t index = 0; index < SHUFFLE_BUCKETS; index++)
        g_mutex_init(&shuffle->buckets[index].lock);
    return shuffle;
}

static void release_bucket(struct bucket *bucket)
{
    g_mutex_clear(&bucket->lock);
    g_free(bucket->buffer.items);
    g_free(bucket->segments.items);
}

void shuffle_free(struct shuffle *shuffle)
{
    for (size_t index = 0; index < SHUFFLE_BUCKETS; index++)
        release_bucket(&shuffle->buckets[index]);
    for (size_t index = 0; shuffle->mergers && index < shuffle->mergers->count; index++)
        release_bucket(&shuffle->outgoing[index]);
    g_free(shuffle->outgoing);
    g_free(shuffle);
}

void shuffle_spread(struct shuffle *shuffle, struct mergers *mergers, uint32_t rank_count)
{
    if (mergers->count == 1)
        return;
    shuffle->mergers = mergers;
    shuffle->rank_count = rank_count;
    shuffle->outgoing = g_new0(struct bucket, mergers->count);
    for (size_t index = 0; index < mergers->count; index++)
        g_mutex_init(&shuffle->outgoing[index].lock);
}

static struct bucket *bucket_of(struct shuffle *shuffle, uint64_t address)
{
    const struct mergers *mergers = shuffle->mergers;
    if (mergers) {
        uint32_t owner = shuffle->rank_count
                             ? mergers_owner(mergers, (uint32_t)address, shuffle->rank_count)
                             : (uint32_t)(hash_number(address, 0) % mergers->count);
        if (owner != mergers->index)
            return &shuffle->outgoing[owner];
    }
    return &shuffle->buckets[(address + (address >> 32)) % SHUFFLE_BUCKETS];
}

void shuffle_put(struct shuffle *shuffle, uint64_t address, uint32_t source, const uint8_t *bytes,
                 size_t size_bytes)
{
    struct bucket *bucket = bucket_of(shuffle, address);
    ByteVector *buffer = &bucket->buffer;
    g_mutex_lock(&bucket->lock);
    if (buffer->count + PIECE_HEADER_BYTES + size_bytes > SEGMENT_BYTES) {
        *VECTOR_ADD(bucket->segments) = (struct segment){
            append_bytes(shuffle->scratch, buffer->items, buffer->count), buffer->count};
        buffer->count = 0;
    }
    VECTOR_RESERVE(*buffer, (size_t)SEGMENT_BYTES + PIECE_SLACK_BYTES);
    uint8_t *to = buffer->items + buffer->count;
    to = varint_put(varint_put(varint_put(to, address), source), size_bytes);
    buffer->count = (size_t)((uint8_t *)mempcpy(to, bytes, size_bytes) - buffer->items);
    bucket->piece_bytes += size_bytes;
    g_mutex_unlock(&bucket->lock);
}

uint64_t shuffle_size_bytes(const struct shuffle *shuffle)
{
    uint64_t size_bytes = 0;
    for (size_t index = 0; index < SHUFFLE_BUCKETS; index++)
        size_bytes += shuffle->buckets[index].piece_bytes;
    return size_bytes;
}

int shuffle_failure(const struct shuffle *shuffle)
{
    return shuffle->failure;
}

static bool read_scratch(struct shuffle *shuffle, ByteVector *into, size_t size, uint64_t offset)
{
    VECTOR_RESERVE(*into, size + PIECE_SLACK_BYTES);
    if (read_at(shuffle->fd, into->items, size, offset))
        return true;
    shuffle->failure = errno;
    return false;
}

/* Fills `batch` with the next of a bucket's bytes, and a last byte that says whether more follow.
 */
static bool take_batch(struct shuffle *shuffle, const struct bucket *bucket, size_t *next_segment,
                       ByteVector *batch)
{
    CLEANUP(bytes_release) ByteVector bytes = {0};
    batch->count = 0;
    while (*next_segment < bucket->segments.count && batch->count < EXCHANGED_BYTES) {
        const struct segment *segment = &bucket->segments.items[(*next_segment)++];
        if (read_scratch(shuffle, &bytes, segment->size_bytes, segment->offset) && bytes.items)
            bytes_append(batch, bytes.items, segment->size_bytes);
    }
    bool has_more = *next_segment < bucket->segments.count;
    if (!has_more && bucket->buffer.items)
        bytes_append(batch, bucket->buffer.items, bucket->buffer.count);
    *VECTOR_ADD(*batch) = has_more;
    return has_more;
}

/* Returns whether more follow. */
static bool put_batch(struct shuffle *shuffle, ByteVector *batch)
{
    VECTOR_RESERVE(*batch, batch->count + VARINT_SLACK);
    const uint8_t *at = batch->items, *end = at + batch->count - 1;
    while (at < end) {
        uint64_t address = varint_take(&at), source = varint_take(&at),
                 size_bytes = varint_take(&at);
        shuffle_put(shuffle, address, (uint32_t)source, at, size_bytes);
        at += size_bytes;
    }
    return *end;
}

bool shuffle_exchange(struct shuffle *shuffle, GError **error)
{
    struct mergers *mergers = shuffle->mergers;
    if (!mergers)
        return true;
    if (!mergers_agree(mergers, append_file_flush(shuffle->scratch, NULL, error), error))
        return false;
    CLEANUP(bytes_release) ByteVector given = {0};
    CLEANUP(bytes_release) ByteVector got = {0};
    for (uint32_t step = 1; step < mergers->count; step++) {
        uint32_t to = (mergers->index + step) % mergers->count;
        uint32_t from = (mergers->index + mergers->count - step) % mergers->count;
        for (size_t next_segment = 0; to != NO_MERGER || from != NO_MERGER;) {
            bool gives_more = to != NO_MERGER &&
                              take_batch(shuffle, &shuffle->outgoing[to], &next_segment, &given);
            mergers_swap(mergers, to, &given, from, &got);
            to = gives_more ? to : NO_MERGER;
            from = from != NO_MERGER && put_batch(shuffle, &got) ? from : NO_MERGER;
        }
    }
    return true;
}

/* Without `segment`, the bytes never reached the file. */
static void list_pieces(struct bucket_pieces *bucket, const uint8_t *bytes, size_t size_bytes,
                        const struct segment *segment)
{
    for (const uint8_t *at = bytes; size_bytes && at < bytes + size_bytes;) {
        struct piece piece = {.order = (uint32_t)bucket->pieces.count};
        piece.address = varint_take(&at);
        piece.source = (uint32_t)varint_take(&at);
        piece.size_bytes = (uint32_t)varint_take(&at);
        piece.is_held = !segment || piece.size_bytes <= MAX_HELD_PIECE_BYTES;
        if (piece.is_held) {
            piece.offset = bucket->held.count;
            bucket->held.count += piece.size_bytes;
            VECTOR_RESERVE(bucket->held, bucket->held.count + PIECE_SLACK_BYTES);
            memcpy(bucket->held.items + piece.offset, at, piece.size_bytes);
        } else {
            piece.offset = segment->offset + (uint64_t)(at - bytes);
        }
        at += piece.size_bytes;
        *VECTOR_ADD(bucket->pieces) = piece;
    }
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *one = left, *other = right;
    if (one->address != other->address)
        return one->address < other->address ? -1 : 1;
    if (one->source != other->source)
        return one->source < other->source ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

void bucket_pieces_load(struct bucket_pieces *bucket, struct shuffle *shuffle, size_t index)
{
    const struct bucket *stored = &shuffle->buckets[index];
    bucket->shuffle = shuffle;
    bucket->pieces.count = 0;
    bucket->held.count = 0;
    for (size_t at = 0; at < stored->segments.count; at++) {
        const struct segment *segment = &stored->segments.items[at];
        if (read_scratch(shuffle, &bucket->segment, segment->size_bytes, segment->offset))
            list_pieces(bucket, bucket->segment.items, segment->size_bytes, segment);
    }
    list_pieces(bucket, stored->buffer.items, stored->buffer.count, NULL);
    progress_advance(shuffle->progress, bucket->held.count);
    if (bucket->pieces.count)
        qsort(bucket->pieces.items, bucket->pieces.count, sizeof(struct piece), compare_pieces);
}

void bucket_pieces_release(struct bucket_pieces *bucket)
{
    g_free(bucket->pieces.items);
    g_free(bucket->held.items);
    g_free(bucket->segment.items);
}

bool bucket_next_address(const struct bucket_pieces *bucket, const struct piece **first,
                         const struct piece **end)
{
    if (!bucket->pieces.count)
        return false;
    const struct piece *all_end = bucket->pieces.items + bucket->pieces.count;
    *first = *end = *end ? *end : bucket->pieces.items;
    while (*end < all_end && (*end)->address == (*first)->address)
        (*end)++;
    return *first < all_end;
}

const uint8_t *piece_reader_load(struct piece_reader *reader, const struct bucket_pieces *bucket)
{
    reader->end = NULL;
    if (reader->next_piece == reader->end_piece)
        return NULL;
    const struct piece *piece = reader->next_piece++;
    if (!piece->is_held) {
        if (!read_scratch(bucket->shuffle, &reader->buffer, piece->size_bytes, piece->offset))
            return NULL;
        progress_advance(bucket->shuffle->progress, piece->size_bytes);
    }
    const uint8_t *start =
        piece->is_held ? bucket->held.items + piece->offset : reader->buffer.items;
    reader->end = start + piece->size_bytes;
    reader->last = (struct last_record){0};
    return start;
}
