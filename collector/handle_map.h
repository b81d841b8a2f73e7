/* A small map for rare look-ups, which any thread may use. Starts as HANDLE_MAP_INITIALIZER. */
#pragma once

#include <pthread.h>
#include <stdint.h>

struct handle_map {
    pthread_mutex_t lock;
    void *tree;
};

#define HANDLE_MAP_INITIALIZER                                                                     \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER                                                                  \
    }

/* 0 for a key that is not there. */
uintptr_t handle_map_get(struct handle_map *map, uint64_t key);

/* Returns the value before. Setting 0 removes the key. Without memory, it stops the recording. */
uintptr_t handle_map_set(struct handle_map *map, uint64_t key, uintptr_t value);
