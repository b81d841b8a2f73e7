/* Carries pieces of bytes from the ranks that make them to the address that matches them, through
 * a scratch file. Memory holds a buffer for each bucket of addresses, never the events. */
#pragma once

#include "formats/append_file.h"
#include "formats/vector.h"
#include "merger/mergers.h"
#include "merger/progress.h"

enum {
    SHUFFLE_BUCKETS = 512,
    MAX_PIECE_BYTES = 8 << 10,
    PIECE_SLACK_BYTES = 128, /* readable after a piece, and the most that one record takes */
};

struct shuffle;

/* Several shuffles may share the scratch file, which `fd` reads and `scratch` appends to.
 * `progress` advances by the size of each piece that is read back. */
struct shuffle *shuffle_new(int fd, struct append_file *scratch, struct progress *progress);
void shuffle_free(struct shuffle *shuffle);

/* Before the first piece: shares the addresses out among the mergers. They are ranks, each of which
 * goes to the merger that reads it, unless `rank_count` is 0. */
void shuffle_spread(struct shuffle *shuffle, struct mergers *mergers, uint32_t rank_count);

/* After the last piece: brings each to its merger. If it fails, it does on all of them. */
MUST_USE bool shuffle_exchange(struct shuffle *shuffle, GError **error);

/* Any thread may put. The pieces of one address and source keep their order. */
void shuffle_put(struct shuffle *shuffle, uint64_t address, uint32_t source, const uint8_t *bytes,
                 size_t size_bytes);

uint64_t shuffle_size_bytes(const struct shuffle *shuffle);

/* The errno of a read that failed, whose pieces were then missing, or 0. */
int shuffle_failure(const struct shuffle *shuffle);

struct piece {
    uint64_t address;
    uint32_t source;
    uint32_t size_bytes;
    uint64_t offset; /* in the bucket's `held` bytes, or else in the file */
    uint32_t order;
    bool is_held;
};

/* One bucket's pieces, sorted by address and then source. Starts zeroed, and may be loaded again.
 */
struct bucket_pieces {
    struct shuffle *shuffle;
    VECTOR(struct piece) pieces;
    ByteVector held; /* small pieces, which are not worth a read each */
    ByteVector segment;
};

/* After every piece has been put and the scratch file flushed. */
void bucket_pieces_load(struct bucket_pieces *bucket, struct shuffle *shuffle, size_t index);
void bucket_pieces_release(struct bucket_pieces *bucket);

/* Moves [*first, *end), which start as NULL, on to the pieces of the next address. */
bool bucket_next_address(const struct bucket_pieces *bucket, const struct piece **first,
                         const struct piece **end);

/* What a record may leave out, or count from. It is all zeros as a piece starts. */
struct last_record {
    int64_t time_ns;
    int64_t size_bytes;
    uint64_t origin;
    int64_t sender;
};

/* Reads a range of pieces one after another. Free `buffer.items` after the last use. */
struct piece_reader {
    const uint8_t *next;
    const uint8_t *end;
    struct last_record last;
    const struct piece *next_piece;
    const struct piece *end_piece;
    ByteVector buffer;
};

/* Returns the start of the next piece, and sets `end`. Both are NULL after the last. */
const uint8_t *piece_reader_load(struct piece_reader *reader, const struct bucket_pieces *bucket);

HOT_INLINE bool piece_reader_has_more(struct piece_reader *reader,
                                      const struct bucket_pieces *bucket)
{
    if (UNLIKELY(reader->next == reader->end))
        reader->next = piece_reader_load(reader, bucket);
    return reader->next != NULL;
}

static inline void piece_reader_start(struct piece_reader *reader, const struct piece *first,
                                      const struct piece *end)
{
    *reader =
        (struct piece_reader){.next_piece = first, .end_piece = end, .buffer = reader->buffer};
}
