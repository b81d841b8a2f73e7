#include "merger/mergers.h"

void parcel_take(struct parcel *parcel, void *bytes, size_t size_bytes)
{
    if (size_bytes)
        memcpy(bytes, parcel->next, size_bytes);
    parcel->next += size_bytes;
}

void parcel_put_number(ByteVector *bytes, uint64_t number)
{
    PARCEL_PUT(bytes, number);
}

uint64_t parcel_take_number(struct parcel *parcel)
{
    return PARCEL_TAKE(parcel, uint64_t);
}

void parcel_put_text(ByteVector *bytes, const char *text)
{
    bytes_append(bytes, text, strlen(text) + 1);
}

const char *parcel_take_text(struct parcel *parcel)
{
    const char *text = (const char *)parcel->next;
    parcel->next += strlen(text) + 1;
    return text;
}

static void broadcast_from(struct mergers *mergers, uint32_t root, ByteVector *bytes)
{
    if (mergers->count == 1)
        return;
    mergers->broadcast(root, bytes);
    *(root == mergers->index ? &mergers->traffic.sent_bytes : &mergers->traffic.received_bytes) +=
        bytes->count;
}

void mergers_broadcast(struct mergers *mergers, ByteVector *bytes)
{
    broadcast_from(mergers, 0, bytes);
}

void mergers_swap(struct mergers *mergers, uint32_t to, const ByteVector *given, uint32_t from,
                  ByteVector *got)
{
    got->count = 0;
    if (to == NO_MERGER && from == NO_MERGER)
        return;
    mergers->swap(to, given, from, got);
    mergers->traffic.sent_bytes += to == NO_MERGER ? 0 : given->count;
    mergers->traffic.received_bytes += got->count;
}

static void hand_over(uint32_t from, const ByteVector *bytes, parcel_taker take, void *data)
{
    if (bytes->count)
        take(from, &(struct parcel){bytes->items, bytes->items + bytes->count}, data);
}

void mergers_share(struct mergers *mergers, ByteVector *own, parcel_taker take, void *data)
{
    CLEANUP(bytes_release) ByteVector others = {0};
    for (uint32_t from = 0; from < mergers->count; from++) {
        ByteVector *bytes = from == mergers->index ? own : &others;
        broadcast_from(mergers, from, bytes);
        hand_over(from, bytes, take, data);
    }
}

void mergers_gather(struct mergers *mergers, const ByteVector *own, parcel_taker take, void *data)
{
    CLEANUP(bytes_release) ByteVector got = {0};
    if (mergers->index)
        mergers_swap(mergers, 0, own, NO_MERGER, &got);
    for (uint32_t from = 1; !mergers->index && from < mergers->count; from++) {
        mergers_swap(mergers, NO_MERGER, own, from, &got);
        hand_over(from, &got, take, data);
    }
}

static void add_numbers(uint32_t from, struct parcel *parcel, void *sums)
{
    (void)from;
    for (uint64_t *sum = sums; parcel->next < parcel->end; sum++)
        *sum += parcel_take_number(parcel);
}

void mergers_sum(struct mergers *mergers, uint64_t *numbers, size_t count)
{
    ByteVector bytes = {(uint8_t *)numbers, count * sizeof *numbers, count * sizeof *numbers};
    mergers_gather(mergers, &bytes, add_numbers, numbers);
    mergers_broadcast(mergers, &bytes);
}

static void keep_first_message(uint32_t from, struct parcel *parcel, void *message)
{
    (void)from;
    if (!((ByteVector *)message)->count)
        parcel_put_text(message, parcel_take_text(parcel));
}

bool mergers_agree(struct mergers *mergers, bool has_succeeded, GError **error)
{
    if (mergers->count == 1)
        return has_succeeded;
    CLEANUP(bytes_release) ByteVector message = {0};
    if (!has_succeeded)
        parcel_put_text(&message, error && *error ? (*error)->message : "a merger failed");
    mergers_gather(mergers, &message, keep_first_message, &message);
    mergers_broadcast(mergers, &message);
    if (!message.count)
        return true;
    g_clear_error(error);
    return fail(error, "%s", (const char *)message.items);
}
