/* A rank's persistent requests: what each will send or receive when it is started. */
#pragma once

#include "formats/call_reader.h"
#include "formats/int_map.h"
#include "merger/placed_call.h"

struct persistent_request {
    struct recorded_call as_started;
    int64_t making_call;
    uint32_t starting_thread; /* of its latest start, and its place among that call's */
    uint32_t part;
};

/* A zeroed one is empty. */
struct persistent_requests {
    struct int_map by_name;
    struct int_map partitioned_counts; /* by a hash of the channel */
};

static inline uint64_t next_partitioned_ordinal(struct persistent_requests *requests,
                                                const struct recorded_call *made)
{
    bool is_send = made->shape.layout & LAYOUT_SENDS;
    uint64_t channel = channel_hash(is_send, made->shape.communicator,
                                    is_send ? &made->arguments.send : &made->arguments.receive);
    /* Halved, because UINT64_MAX is no key. */
    return (uint64_t)int_map_get(&requests->partitioned_counts, channel / 2)->first++;
}

/* Each is kept as the non-blocking call that it amounts to. A persistent collective is matched
 * where it is made, so its starts are only linked. */
static inline void persistent_add(struct persistent_requests *requests,
                                  const struct recorded_call *made, int64_t making_call)
{
    struct int_map_entry *entry = int_map_get(&requests->by_name, made->request);
    struct persistent_request *kept = g_renew(struct persistent_request, (void *)entry->first, 1);
    *kept = (struct persistent_request){.making_call = making_call};
    kept->as_started = (struct recorded_call){
        .shape = made->shape,
        .ending = ENDING_OPENED_REQUEST,
        .arguments = made->arguments,
        .ordinal =
            made->shape.layout & LAYOUT_PARTITIONED ? next_partitioned_ordinal(requests, made) : 0,
    };
    kept->as_started.shape.layout &= LAYOUT_SENDS | LAYOUT_RECEIVES | LAYOUT_PARTITIONED;
    entry->first = (intptr_t)kept;
}

static inline struct persistent_request *persistent_find(const struct persistent_requests *requests,
                                                         uint64_t name)
{
    const struct int_map_entry *entry = int_map_find(&requests->by_name, name);
    return entry ? (struct persistent_request *)entry->first : NULL;
}

static inline void persistent_remove(struct persistent_requests *requests, uint64_t name)
{
    struct int_map_entry *entry = int_map_find(&requests->by_name, name);
    if (entry) {
        g_free((void *)entry->first);
        int_map_remove(&requests->by_name, entry);
    }
}

static inline void persistent_release(struct persistent_requests *requests)
{
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(&requests->by_name, entry));)
        g_free((void *)entry->first);
    int_map_release(&requests->by_name);
    int_map_release(&requests->partitioned_counts);
}
