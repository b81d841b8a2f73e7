/* A row's value over time, as a stream of bursts that come in batches. */
#pragma once

#include "formats/compiler.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    BURSTS_PER_BATCH = 128,
};

/* It begins where the one before it ends. Its length may be 0. */
struct burst {
    int64_t end_ns;
    double value;
};

/* A stream that was opened for a span starts with a burst that begins no later than the span, and
 * holds true up to the first burst that reaches the span's end. It never runs out. */
struct span {
    int64_t from_ns;
    int64_t to_ns;
};

struct bursts {
    int64_t begin_ns; /* of the current burst */
    struct burst *at; /* the current one; the reader may change the batch */
    struct burst *end;
    void (*refill)(struct bursts *bursts); /* sets `at` and `end`, to at least one burst */
    void (*release)(struct bursts *bursts);
};

HOT_INLINE void bursts_advance(struct bursts *bursts)
{
    bursts->begin_ns = bursts->at->end_ns;
    if (UNLIKELY(++bursts->at == bursts->end))
        bursts->refill(bursts);
}

static inline void bursts_next_batch(struct bursts *bursts)
{
    bursts->at = bursts->end - 1;
    bursts_advance(bursts);
}

/* Goes to the burst that holds `time_ns`, which must come before the span's end. */
HOT_INLINE void bursts_reach(struct bursts *bursts, int64_t time_ns)
{
    while (bursts->at->end_ns <= time_ns)
        bursts_advance(bursts);
}

static inline void bursts_close(struct bursts *bursts)
{
    bursts->release(bursts);
    g_free(bursts);
}

typedef struct bursts Bursts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bursts, bursts_close)

/* The usual stream, which makes its bursts one by one. It is the first member of its own struct. */
struct burst_maker {
    struct bursts bursts;
    int64_t to_ns;
    struct burst batch[BURSTS_PER_BATCH];
};

/* For a refill(), into which `make` is inlined. */
HOT_INLINE void bursts_make(struct bursts *bursts, struct burst (*make)(void *, int64_t begin_ns))
{
    struct burst_maker *maker = (struct burst_maker *)bursts;
    struct burst *next = bursts->at = maker->batch;
    int64_t now_ns = bursts->begin_ns;
    do {
        *next = make(maker, now_ns);
        now_ns = next++->end_ns;
    } while (next < maker->batch + BURSTS_PER_BATCH && now_ns < maker->to_ns);
    bursts->end = next;
}

/* Gives the stream its first batch. */
static inline struct bursts *bursts_start(struct burst_maker *maker, struct span span,
                                          void (*refill)(struct bursts *),
                                          void (*release)(struct bursts *))
{
    maker->bursts = (struct bursts){span.from_ns, .refill = refill, .release = release};
    maker->to_ns = span.to_ns;
    refill(&maker->bursts);
    return &maker->bursts;
}
