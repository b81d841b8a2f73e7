/* Numbers the texts, kinds, modules and call sites of all ranks together. Any thread may add. */
#pragma once

#include "formats/append_file.h"
#include "formats/vector.h"

struct module {
    char *path;
    char *build_id; /* may be empty */
    char *function; /* set for a function of a script, whose offsets are lines */
};

struct names {
    GMutex lock;
    GString *text;
    GHashTable *text_offsets;
    GHashTable *kind_by_name;
    GHashTable *module_by_key;
    GHashTable *site_by_place;
    VECTOR(struct timeline_kind) kinds;
    VECTOR(struct module) modules; /* module 0 is unknown */
    VECTOR(struct timeline_site) sites;
    VECTOR(uint32_t) site_modules;
};

void names_init(struct names *names);
void names_release(struct names *names);

uint32_t names_text(struct names *names, const char *text);
uint32_t names_kind(struct names *names, const char *name, enum call_class call_class);
uint32_t names_module(struct names *names, const char *path, const char *build_id,
                      const char *function);

/* Also gives the kind's class. */
uint32_t names_site(struct names *names, uint32_t kind, uint32_t module, uint64_t offset,
                    enum call_class *call_class);
void names_count_calls(struct names *names, uint32_t kind, uint64_t count);

/* Once every call has been counted: stores the text, the kinds and the sites. */
void names_write(struct names *names, struct append_file *file, struct timeline_header *header);
