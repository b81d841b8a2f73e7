/* Translates the ids in one rank's recording into those of the whole merge. */
#pragma once

#include "formats/call_reader.h"
#include "formats/int_map.h"
#include "merger/merge.h"
#include "merger/rank_facts.h"

/* Starts zeroed, and keeps its memory from one rank to the next. */
struct rank_ids {
    struct merge *merge;
    struct block_reader reader;
    struct int_map kinds;
    struct int_map modules;
    struct int_map communicators;
    struct int_map labels;
    uint32_t counters[MAX_COUNTERS]; /* the texts of their names */
};

/* With `facts`, the rank's modules are also counted, and its facts go there. */
void rank_ids_load(struct rank_ids *ids, struct merge *merge, struct recording_file *file,
                   struct rank_facts *facts);
void rank_ids_release(struct rank_ids *ids);

uint32_t rank_ids_frame(const struct rank_ids *ids, uint32_t caller, struct code_place place);
uint32_t rank_ids_label(const struct rank_ids *ids, uint64_t label);
const struct communicator_view *rank_ids_communicator(const struct rank_ids *ids, uint64_t id);

/* The meaning's communicator is a struct communicator_view. */
struct shape_meaning rank_ids_shape(const struct rank_ids *ids,
                                    const struct shape_definition *shape);
