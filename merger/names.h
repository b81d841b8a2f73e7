/* Numbers the texts, kinds, modules, places, frames and call sites of all ranks together. Any
 * thread may add. */
#pragma once

#include "formats/append_file.h"
#include "formats/int_map.h"
#include "formats/timeline.h"
#include "merger/mergers.h"

#define PAUSE_NAME "Paused"

struct module {
    char *path;
    char *build_id; /* may be empty */
    char *function; /* set for a function of a script, whose offsets are lines */
    uint32_t rank_count;
};

struct names {
    GMutex lock;
    size_t sealed_text_bytes; /* 0 until it is sealed */
    GString *text;
    GHashTable *text_offsets;
    GHashTable *kind_by_name;
    GHashTable *module_by_key;
    GHashTable *place_by_address;
    struct int_map frame_by_parts;
    struct int_map site_by_parts;
    VECTOR(struct timeline_kind) kinds;
    VECTOR(struct module) modules; /* module 0 is unknown */
    VECTOR(struct timeline_place) places;
    VECTOR(uint32_t) place_modules;
    VECTOR(struct timeline_frame) frames;
    VECTOR(struct timeline_site) sites;
};

void names_init(struct names *names);
void names_release(struct names *names);

/* In new names, makes every number mean what it does in the timeline. */
void names_copy(struct names *names, const struct timeline *timeline);

uint32_t names_text(struct names *names, const char *text);
uint32_t names_kind(struct names *names, const char *name, enum call_class call_class);

/* KIND_UNRECORDED if there is none of that name. */
uint32_t names_find_kind(struct names *names, const char *name);

/* The kinds and texts so far are every merger's. A kind that a running rank defines later counts as
 * another call, and for such a text names_shared_text() gives the empty one. */
void names_seal(struct names *names);
uint32_t names_shared_text(struct names *names, const char *text);

uint32_t names_module(struct names *names, const char *path, const char *build_id,
                      const char *function);

void names_count_module(struct names *names, uint32_t module);

/* Past a few million frames, new ones lose their callers. */
uint32_t names_frame(struct names *names, uint32_t caller, uint32_t module, uint64_t offset);

/* Also gives the kind's class. */
uint32_t names_site(struct names *names, uint32_t kind, uint32_t frame,
                    enum call_class *call_class);

/* Adds those of one row. */
struct totals;
void names_count_calls(struct names *names, const struct totals *totals);

/* Once every call has been counted. */
void names_sum_calls(struct names *names, struct mergers *mergers);

/* The first stores the kinds and the sites, and the second all the rest. */
void names_write_calls(struct names *names, struct append_file *file,
                       struct timeline_header *header);
void names_write_places(struct names *names, struct append_file *file,
                        struct timeline_header *header);

/* Passes a merger's modules, frames and sites to the first, who stores what their numbers mean. */
void names_put_places(const struct names *names, ByteVector *bytes);
void names_take_places(struct names *names, struct parcel *parcel, struct append_file *file,
                       struct timeline_part *part);
