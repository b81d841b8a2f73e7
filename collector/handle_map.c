#include "collector/handle_map.h"

#include "collector/rank_file.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

struct pair {
    uint64_t key;
    uintptr_t value;
};

static int compare_keys(const void *left, const void *right)
{
    uint64_t one = ((const struct pair *)left)->key, other = ((const struct pair *)right)->key;
    return (one > other) - (one < other);
}

static struct pair *find(struct handle_map *map, uint64_t key)
{
    struct pair **found = tfind(&(struct pair){key}, &map->tree, compare_keys);
    return found ? *found : NULL;
}

uintptr_t handle_map_get(struct handle_map *map, uint64_t key)
{
    pthread_mutex_lock(&map->lock);
    const struct pair *pair = find(map, key);
    uintptr_t value = pair ? pair->value : 0;
    pthread_mutex_unlock(&map->lock);
    return value;
}

static void add(struct handle_map *map, struct pair content)
{
    struct pair *pair = malloc(sizeof *pair);
    if (pair)
        *pair = content;
    if (!pair || !tsearch(pair, &map->tree, compare_keys)) {
        free(pair);
        rank_file_stop(ENOMEM);
    }
}

uintptr_t handle_map_set(struct handle_map *map, uint64_t key, uintptr_t value)
{
    pthread_mutex_lock(&map->lock);
    struct pair *pair = find(map, key);
    uintptr_t before = pair ? pair->value : 0;
    if (pair && value) {
        pair->value = value;
    } else if (pair) {
        tdelete(pair, &map->tree, compare_keys);
        free(pair);
    } else if (value) {
        add(map, (struct pair){key, value});
    }
    pthread_mutex_unlock(&map->lock);
    return before;
}
