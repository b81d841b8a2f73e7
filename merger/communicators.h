/* Rebuilds each communicator's members from the place that every rank says it has in it. */
#pragma once

#include "formats/append_file.h"
#include "formats/recording_layout.h"
#include "formats/timeline.h"
#include "merger/mergers.h"

/* A communicator as the ranks of one of its groups see it. */
struct communicator_view {
    uint32_t id; /* in the timeline; 0 if there is none, or it is unknown */
    uint32_t size;
    uint32_t peer_count;
    const int32_t
        *peers; /* world rank - PEER_UNKNOWN, so that zero is unknown; NULL in world order */
};

struct communicators {
    uint32_t rank_count;
    GHashTable *by_key;
    GPtrArray *by_id;
    uint64_t mention_count;
};

extern const struct communicator_view no_communicator;

void communicators_init(struct communicators *all, uint32_t rank_count, uint32_t world_size);
void communicators_release(struct communicators *all);

/* Replaces all with the timeline's, under the same numbers. */
void communicators_copy(struct communicators *all, const struct timeline *timeline);

/* One thread at a time. */
void communicators_add_member(struct communicators *all, const struct communicator_definition *made,
                              uint32_t world_rank);

/* Numbers them as if the ranks had been read one after another, whichever worker came first. */
void communicators_renumber(struct communicators *all);

/* Passes on the members that one merger knows, as the last part of a parcel. */
void communicators_put(const struct communicators *all, ByteVector *bytes);
void communicators_take(struct communicators *all, struct parcel *parcel);

/* These three may be called from any thread, once every member has been added. */
const struct communicator_view *communicators_view(const struct communicators *all,
                                                   const struct communicator_definition *made);
const struct communicator_view *communicators_world(const struct communicators *all);
uint32_t communicators_size(const struct communicators *all, uint32_t id);

struct record_list communicators_write(const struct communicators *all, struct append_file *file);

/* Peers that are not a rank stay as they are. */
HOT_INLINE int32_t world_rank_of(const struct communicator_view *view, int32_t peer)
{
    if (UNLIKELY((uint32_t)peer >= view->peer_count))
        return peer < 0 && peer >= PEER_THIS_ROOT ? peer : PEER_UNKNOWN;
    return view->peers ? view->peers[peer] + PEER_UNKNOWN : peer;
}
