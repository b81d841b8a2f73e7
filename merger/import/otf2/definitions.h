/* An archive's global definitions, as it has them. Any thread may look them up. */
#pragma once

#include "formats/int_map.h"
#include "formats/vector.h"
#include "merger/import/otf2/conventions.h"
#include "merger/import/otf2/library.h"

/* Each with what defined_find() gives for it. */
enum defined {
    DEFINED_STRING,         /* char */
    DEFINED_REGION,         /* struct defined_region */
    DEFINED_CONTEXT,        /* struct defined_context */
    DEFINED_SOURCE,         /* struct defined_source */
    DEFINED_GENERATOR,      /* struct defined_generator */
    DEFINED_MEMBER,         /* struct defined_member */
    DEFINED_METRIC,         /* struct defined_metric */
    DEFINED_INSTANCE,       /* OTF2_MetricRef */
    DEFINED_PARAMETER,      /* OTF2_StringRef */
    DEFINED_WINDOW,         /* OTF2_CommRef */
    DEFINED_NODE,           /* OTF2_StringRef */
    DEFINED_PROCESS,        /* struct defined_process */
    DEFINED_GROUP,          /* struct defined_group */
    DEFINED_PARADIGM_GROUP, /* the same, by paradigm: the locations that its groups count in */
    DEFINED_COMMUNICATOR,   /* struct defined_communicator */
};

struct defined_region {
    OTF2_StringRef name;
    OTF2_StringRef file;
    uint32_t line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
};

struct defined_context {
    OTF2_RegionRef region;
    OTF2_SourceCodeLocationRef source;
    OTF2_CallingContextRef parent;
};

struct defined_source {
    OTF2_StringRef file;
    uint32_t line;
};

struct defined_generator {
    OTF2_StringRef name;
    bool counts_time;
    int64_t period; /* in nanoseconds if it does */
};

struct defined_member {
    OTF2_StringRef name;
    OTF2_MetricMode mode;
    double scale;
};

struct defined_metric {
    uint32_t count;
    OTF2_MetricMemberRef members[];
};

struct defined_process {
    OTF2_StringRef name;
    OTF2_SystemTreeNodeRef node;
    OTF2_LocationGroupRef owner; /* of an accelerator; otherwise itself */
};

struct defined_group {
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    bool has_global_peers;
    uint32_t count;
    uint64_t members[];
};

struct defined_communicator {
    OTF2_StringRef name;
    OTF2_GroupRef groups[2]; /* the second is undefined but on an intercommunicator */
};

struct defined_location {
    OTF2_LocationRef id;
    OTF2_StringRef name;
    OTF2_LocationGroupRef process;
    OTF2_LocationType type;
    uint64_t event_count;
};

struct definitions {
    struct int_map by_reference;
    VECTOR(struct defined_location) locations;
    VECTOR(OTF2_CommRef) communicators;
    OTF2_AttributeRef attributes[ATTRIBUTE_COUNT];
    uint64_t chunk_bytes;
    uint64_t ticks_per_second;
    uint64_t first_tick;
    uint64_t length_ticks;
    uint64_t start_unix_ns;
    bool marks_mpi_regions; /* otherwise only their names tell */
    bool has_generators;
};

/* `definitions` starts zeroed, and is to be released even after a failure. */
MUST_USE bool definitions_read(struct definitions *definitions, const char *path, GError **error);
void definitions_release(struct definitions *definitions);

/* NULL if there is none. */
static inline const void *defined_find(const struct definitions *definitions, enum defined type,
                                       uint32_t reference)
{
    const struct int_map_entry *entry =
        int_map_find(&definitions->by_reference, (uint64_t)type << 32 | reference);
    return entry ? (const void *)entry->first : NULL;
}

/* Empty if there is none. */
static inline const char *defined_text(const struct definitions *definitions, OTF2_StringRef string)
{
    const char *text = defined_find(definitions, DEFINED_STRING, string);
    return text ? text : "";
}
