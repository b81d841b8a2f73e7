/* A typed array whose append is inlined, for loops that run once per event and cannot afford
 * GArray's calls. A zeroed vector is empty; release it with g_free(vector.items). */
#pragma once

#include "formats/compiler.h"

#include <glib.h>

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define VECTOR_RESERVE(vector, wanted)                                                             \
    do {                                                                                           \
        if (UNLIKELY((wanted) > (vector).capacity)) {                                              \
            (vector).capacity = MAX((wanted), 2 * (vector).capacity);                              \
            (vector).items =                                                                       \
                g_realloc_n((vector).items, (vector).capacity, sizeof *(vector).items);            \
        }                                                                                          \
    } while (0)

/* Points at a new, uninitialised last item. */
#define VECTOR_ADD(vector)                                                                         \
    __extension__({                                                                                \
        VECTOR_RESERVE(vector, (vector).count + 1);                                                \
        &(vector).items[(vector).count++];                                                         \
    })

/* In a vector that ascends by `member`: how many items have it no greater than `limit`. */
#define VECTOR_COUNT_UP_TO(vector, member, limit)                                                  \
    __extension__({                                                                                \
        size_t low_ = 0;                                                                           \
        for (size_t high_ = (vector).count; low_ < high_;) {                                       \
            size_t middle_ = low_ + (high_ - low_) / 2;                                            \
            if ((vector).items[middle_].member <= (limit))                                         \
                low_ = middle_ + 1;                                                                \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })

typedef VECTOR(guint8) ByteVector;

static inline void bytes_append(ByteVector *vector, const void *bytes, size_t size_bytes)
{
    VECTOR_RESERVE(*vector, vector->count + size_bytes);
    if (size_bytes)
        memcpy(vector->items + vector->count, bytes, size_bytes);
    vector->count += size_bytes;
}

static inline void bytes_release(ByteVector *vector)
{
    g_free(vector->items);
}
