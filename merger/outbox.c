#include "merger/outbox.h"

enum {
    FIRST_ROOM_BYTES = 64,
    MAX_HELD_BYTES = 8 << 20,
};

static void send_piece(struct outbox *outbox, struct open_piece *piece)
{
    if (piece->next != piece->bytes)
        shuffle_put(outbox->shuffle, piece->address, outbox->source, piece->bytes,
                    (size_t)(piece->next - piece->bytes));
    piece->next = piece->bytes;
    piece->last = (struct last_record){0};
}

static void give_room(struct outbox *outbox, struct open_piece *piece, size_t used_bytes,
                      size_t room_bytes)
{
    piece->bytes = g_realloc(piece->bytes, room_bytes + PIECE_SLACK_BYTES);
    piece->next = piece->bytes + used_bytes;
    piece->limit = piece->bytes + room_bytes;
    outbox->held_bytes += room_bytes - used_bytes + (used_bytes ? 0 : PIECE_SLACK_BYTES);
}

struct open_piece *outbox_make_room(struct outbox *outbox, uint64_t address)
{
    if (outbox->held_bytes > MAX_HELD_BYTES)
        outbox_flush(outbox);

    size_t known_count = outbox->piece_by_address.count;
    struct int_map_entry *entry = int_map_get(&outbox->piece_by_address, address);
    if (outbox->piece_by_address.count > known_count) {
        entry->first = (int64_t)outbox->pieces.count;
        struct open_piece *piece = VECTOR_ADD(outbox->pieces);
        *piece = (struct open_piece){.address = address};
        give_room(outbox, piece, 0, FIRST_ROOM_BYTES);
        return piece;
    }

    struct open_piece *piece = &outbox->pieces.items[entry->first];
    size_t used_bytes = (size_t)(piece->next - piece->bytes);
    size_t most_room = MAX_PIECE_BYTES - PIECE_SLACK_BYTES;
    if (used_bytes >= most_room)
        send_piece(outbox, piece);
    else
        give_room(outbox, piece, used_bytes, MIN(4 * used_bytes, most_room));
    return piece;
}

void outbox_flush(struct outbox *outbox)
{
    for (size_t index = 0; index < outbox->pieces.count; index++) {
        send_piece(outbox, &outbox->pieces.items[index]);
        g_free(outbox->pieces.items[index].bytes);
    }
    outbox->pieces.count = 0;
    outbox->held_bytes = 0;
    int_map_clear(&outbox->piece_by_address);
}

void outbox_release(struct outbox *outbox)
{
    g_free(outbox->pieces.items);
    int_map_release(&outbox->piece_by_address);
}
