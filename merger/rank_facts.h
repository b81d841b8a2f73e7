/* Gathers what a rank says of its machine, its process and its threads. */
#pragma once

#include "formats/definition_reader.h"
#include "merger/merge.h"

struct fact {
    char *key; /* its thread and its name, with a line break between them */
    char *value;
};

/* A zeroed one is empty, and so is one that has been written. */
struct rank_facts {
    VECTOR(struct fact) facts;
    struct int_map index_by_key;
    ByteVector topology;
    char *problem;
};

enum {
    FACT_OF_RANK = -1,
};

/* A later value takes the place of an earlier one. */
void rank_facts_put(struct rank_facts *facts, int thread, const char *name, const char *value);

/* `item` is a fact, or a piece of the topology. */
void rank_facts_add(struct rank_facts *facts, const struct definition *item);
void rank_facts_write(struct rank_facts *facts, struct merge *merge, uint32_t rank);
void rank_facts_release(struct rank_facts *facts);
