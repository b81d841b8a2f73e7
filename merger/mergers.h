/* The processes that share one merge. Each reads a range of ranks. All of them make each of these
 * calls, in the same order, from their first thread. */
#pragma once

#include "formats/error.h"
#include "formats/vector.h"

#include <stdint.h>

#define NO_MERGER UINT32_MAX

struct merger_traffic {
    uint64_t file_count;
    uint64_t read_bytes; /* of rank files */
    uint64_t sent_bytes;
    uint64_t received_bytes;
};

/* A lone merger needs no functions. */
struct mergers {
    uint32_t index;
    uint32_t count;
    void (*broadcast)(uint32_t root, ByteVector *bytes);
    /* Either partner may be NO_MERGER. */
    void (*swap)(uint32_t to, const ByteVector *given, uint32_t from, ByteVector *got);
    struct merger_traffic traffic;
};

/* What another merger has sent. It runs the same program, so nothing is checked. */
struct parcel {
    const uint8_t *next;
    const uint8_t *end;
};

#define PARCEL_PUT(bytes, value) bytes_append(bytes, &(value), sizeof(value))
#define PARCEL_TAKE(parcel, type)                                                                  \
    __extension__({                                                                                \
        type taken_;                                                                               \
        parcel_take(parcel, &taken_, sizeof taken_);                                               \
        taken_;                                                                                    \
    })

void parcel_take(struct parcel *parcel, void *bytes, size_t size_bytes);
void parcel_put_number(ByteVector *bytes, uint64_t number);
uint64_t parcel_take_number(struct parcel *parcel);
void parcel_put_text(ByteVector *bytes, const char *text);
const char *parcel_take_text(struct parcel *parcel);

static inline uint32_t mergers_first_rank(const struct mergers *mergers, uint32_t merger,
                                          uint32_t rank_count)
{
    return (uint32_t)(((uint64_t)merger * rank_count + mergers->count - 1) / mergers->count);
}

static inline uint32_t mergers_owner(const struct mergers *mergers, uint32_t rank,
                                     uint32_t rank_count)
{
    return (uint32_t)((uint64_t)rank * mergers->count / rank_count);
}

typedef void (*parcel_taker)(uint32_t from, struct parcel *parcel, void *data);

/* Replaces the others' bytes with the first merger's. */
void mergers_broadcast(struct mergers *mergers, ByteVector *bytes);
void mergers_swap(struct mergers *mergers, uint32_t to, const ByteVector *given, uint32_t from,
                  ByteVector *got);

/* Every merger takes every merger's bytes, its own too, in their order. */
void mergers_share(struct mergers *mergers, ByteVector *own, parcel_taker take, void *data);

/* The first merger takes the others' bytes, in their order. */
void mergers_gather(struct mergers *mergers, const ByteVector *own, parcel_taker take, void *data);

/* Replaces each number with its sum over all mergers. */
void mergers_sum(struct mergers *mergers, uint64_t *numbers, size_t count);

/* True if all have succeeded. Otherwise all get the first one's error. */
MUST_USE bool mergers_agree(struct mergers *mergers, bool has_succeeded, GError **error);
