/* The sampled addresses of a run's hot functions, by module. */
#pragma once

#include "formats/int_map.h"
#include "formats/timeline.h"
#include "formats/vector.h"

struct hot_module {
    uint32_t text; /* of its path */
    const char *path;
    const char *build_id;
    struct int_map addresses; /* `first` is set where much time was sampled */
};

struct hot_code {
    VECTOR(struct hot_module) modules;
};

/* Of the whole run. `code` starts zeroed. */
void hot_code_find(struct hot_code *code, const struct timeline *timeline);
void hot_code_release(struct hot_code *code);

/* A place is where a call returns to, or just after a sampled instruction's start. */
static inline uint64_t place_address(struct timeline_place place)
{
    return place.module_offset - 1;
}
