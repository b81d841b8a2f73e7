#include "merger/shuffle.h"

#include "formats/file_io.h"
#include "formats/varint.h"

#include <errno.h>
#include <stdatomic.h>

enum {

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

void shuffle_free(struct shuffle *shuffle)
{
    for (size_t index = 0; index < SHUFFLE_BUCKETS; index++) {
        g_mutex_clear(&shuffle->buckets[index].lock);
        g_free(shuffle->buckets[index].buffer.items);
        g_free(shuffle->buckets[index].segments.items);
    }
    g_free(shuffle);
}

void shuffle_put(struct shuffle *shuffle, uint64_t address, uint32_t source, const uint8_t *bytes,
                 size_t size_bytes)
{
    struct bucket *bucket = &shuffle->buckets[(address + (address >> 32)) % SHUFFLE_BUCKETS];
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
    reader->last_ns = 0;
    return start;
}
