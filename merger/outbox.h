/* Gathers one source's records into a piece for each address, on their way into a shuffle. */
#pragma once

#include "formats/int_map.h"
#include "merger/shuffle.h"

struct open_piece {
    uint64_t address;
    uint8_t *next; /* there is room for one record */
    uint8_t *limit;
    uint8_t *bytes;
    struct last_record last;
};

/* Starts zeroed. Set `shuffle` and `source` while it is empty. */
struct outbox {
    struct shuffle *shuffle;
    uint32_t source;
    struct int_map piece_by_address;
    VECTOR(struct open_piece) pieces;
    size_t held_bytes;
};

struct open_piece *outbox_make_room(struct outbox *outbox, uint64_t address);

/* Valid until the next call. */
HOT_INLINE struct open_piece *outbox_piece(struct outbox *outbox, uint64_t address)
{
    const struct int_map_entry *entry = int_map_find(&outbox->piece_by_address, address);
    if (LIKELY(entry)) {
        struct open_piece *piece = &outbox->pieces.items[entry->first];
        if (LIKELY(piece->next < piece->limit))
            return piece;
    }
    return outbox_make_room(outbox, address);
}

void outbox_flush(struct outbox *outbox);

/* It must have been flushed. */
void outbox_release(struct outbox *outbox);
