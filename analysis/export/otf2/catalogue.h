/* Writes each of an archive's definitions when it is first needed, and gives its number. */
#pragma once

#include "analysis/export/row_walk.h"
#include "merger/import/otf2/conventions.h"

/* Starts zeroed but for the first two. */
struct catalogue {
    const struct timeline *timeline;
    OTF2_GlobalDefWriter *out;
    GHashTable *strings;
    struct int_map regions;
    struct int_map contexts;
    struct int_map sources;
    struct int_map metrics;
    struct int_map parameters;
    struct int_map generators;
    uint32_t context_count;
};

/* Attributes have the numbers of enum attribute. */
void catalogue_start(struct catalogue *catalogue, const struct selection *selection);
void catalogue_release(struct catalogue *catalogue);

OTF2_StringRef catalogue_string(struct catalogue *catalogue, const char *text);
OTF2_RegionRef catalogue_call(struct catalogue *catalogue, uint32_t kind);
OTF2_RegionRef catalogue_span(struct catalogue *catalogue, const struct mark *span);
OTF2_MetricRef catalogue_metric(struct catalogue *catalogue, const struct mark *instant);
OTF2_ParameterRef catalogue_parameter(struct catalogue *catalogue, const char *title,
                                      OTF2_ParameterType type);
OTF2_InterruptGeneratorRef catalogue_generator(struct catalogue *catalogue, enum series_type type);

struct context {
    OTF2_CallingContextRef id;
    uint32_t depth;
};

struct context catalogue_context(struct catalogue *catalogue, uint32_t frame);

/* Numbers a map's keys from 0, as OTF2 wants its definitions. `is_new` may be NULL. */
uint32_t number_key(struct int_map *map, uint64_t key, bool *is_new);
