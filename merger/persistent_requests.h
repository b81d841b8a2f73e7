/* A rank's persistent requests: what each will send or receive when it is started. */
#pragma once

#include "formats/call_reader.h"
#include "formats/int_map.h"

/* Each is kept as the non-blocking call that it amounts to. A persistent collective is matched
 * where it is made, so its starts are only linked. */
static inline void persistent_add(struct int_map *requests, const struct recorded_call *made)
{
    struct int_map_entry *entry = int_map_get(requests, made->request);
    struct recorded_call *kept = g_renew(struct recorded_call, (void *)entry->first, 1);
    *kept = (struct recorded_call){
        .shape = made->shape,
        .ending = ENDING_OPENED_REQUEST,
        .send = made->send,
        .receive = made->receive,
    };
    kept->shape.layout &= LAYOUT_SENDS | LAYOUT_RECEIVES | LAYOUT_PARTITIONED;
    entry->first = (intptr_t)kept;
}

static inline const struct recorded_call *persistent_find(const struct int_map *requests,
                                                          uint64_t name)
{
    const struct int_map_entry *entry = int_map_find(requests, name);
    return entry ? (const struct recorded_call *)entry->first : NULL;
}

static inline void persistent_remove(struct int_map *requests, uint64_t name)
{
    struct int_map_entry *entry = int_map_find(requests, name);
    if (entry) {
        g_free((void *)entry->first);
        int_map_remove(requests, entry);
    }
}

static inline void persistent_release(struct int_map *requests)
{
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(requests, entry));)
        g_free((void *)entry->first);
    int_map_release(requests);
}
