/* Translates the ids in one rank's recording into those of the whole merge. */
#pragma once

#include "formats/call_reader.h"
#include "formats/int_map.h"
#include "merger/merge.h"

/* Starts zeroed, and keeps its memory from one rank to the next. */
struct rank_ids {
    struct merge *merge;
    struct block_reader reader;
    struct int_map kinds;
    struct int_map modules;
    struct int_map communicators;
};

void rank_ids_load(struct rank_ids *ids, struct merge *merge, struct recording_file *file);
void rank_ids_release(struct rank_ids *ids);

/* A shape_resolver, whose data is the rank_ids. The communicator is a struct communicator_view. */
struct shape_meaning rank_ids_resolve(const struct shape_definition *shape, void *data);
