/* A binary heap in a VECTOR. `is_before` compares two items by their addresses. */
#pragma once

#include "formats/vector.h"

#define HEAP_PUSH(heap, item, is_before)                                                           \
    do {                                                                                           \
        __typeof__(*(heap).items) new_ = (item);                                                   \
        VECTOR_RESERVE(heap, (heap).count + 1);                                                    \
        size_t at_ = (heap).count++;                                                               \
        for (; at_ && is_before(&new_, &(heap).items[(at_ - 1) / 2]); at_ = (at_ - 1) / 2)         \
            (heap).items[at_] = (heap).items[(at_ - 1) / 2];                                       \
        (heap).items[at_] = new_;                                                                  \
    } while (0)

/* Removes and gives the first item, which must exist. */
#define HEAP_POP(heap, is_before)                                                                  \
    __extension__({                                                                                \
        __typeof__(*(heap).items) top_ = (heap).items[0], last_ = (heap).items[--(heap).count];    \
        size_t at_ = 0;                                                                            \
        for (size_t child_; (child_ = 2 * at_ + 1) < (heap).count; at_ = child_) {                 \
            child_ += child_ + 1 < (heap).count &&                                                 \
                      is_before(&(heap).items[child_ + 1], &(heap).items[child_]);                 \
            if (!is_before(&(heap).items[child_], &last_))                                         \
                break;                                                                             \
            (heap).items[at_] = (heap).items[child_];                                              \
        }                                                                                          \
        (heap).items[at_] = last_;                                                                 \
        top_;                                                                                      \
    })
