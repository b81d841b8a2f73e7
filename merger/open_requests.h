/* A rank's open requests, by name. Names count up and most requests end soon, so the recent ones
 * sit in a ring, which stays in the cache, and only those that outlive it go into a hash table. */
#pragma once

#include "formats/int_map.h"
#include "formats/recording_layout.h"

enum {
    RECENT_REQUESTS = 1 << 13,
};

struct open_request {
    int64_t opening_call;
    int64_t receive;
};

/* Starts zeroed. */
struct open_requests {
    size_t recent_count;
    struct int_map older;
    struct int_map_entry recent[RECENT_REQUESTS];
};

HOT_INLINE struct int_map_entry *recent_slot(struct open_requests *open, uint64_t name)
{
    return &open->recent[(name + (name >> REQUEST_NUMBER_BITS) * 997) % RECENT_REQUESTS];
}

HOT_INLINE void open_requests_put(struct open_requests *open, uint64_t name,
                                  struct open_request request)
{
    struct int_map_entry *slot = recent_slot(open, name);
    if (UNLIKELY(slot->stored_key))
        *int_map_get(&open->older, int_map_key(slot)) = *slot;
    else
        open->recent_count++;
    *slot = (struct int_map_entry){name + 1, request.opening_call, request.receive};
}

HOT_INLINE bool open_requests_take(struct open_requests *open, uint64_t name,
                                   struct open_request *request)
{
    struct int_map_entry *slot = recent_slot(open, name);
    bool is_recent = int_map_key(slot) == name;
    if (UNLIKELY(!is_recent) && !(slot = int_map_find(&open->older, name)))
        return false;
    *request = (struct open_request){slot->first, slot->second};
    if (LIKELY(is_recent)) {
        slot->stored_key = 0;
        open->recent_count--;
    } else {
        int_map_remove(&open->older, slot);
    }
    return true;
}

/* Also releases its memory. */
static inline void open_requests_clear(struct open_requests *open)
{
    if (open->recent_count)
        memset(open->recent, 0, sizeof open->recent);
    open->recent_count = 0;
    int_map_release(&open->older);
}
