/* The answer that one picture of a timeline is painted from. It may be for another view than the
 * one that is painted, until the right one comes. */
#pragma once

#include "server/question.h"

struct ties {
    const struct tie *items;
    size_t count;
    bool are_some;
};

/* A zeroed one is empty. */
struct scene {
    struct question question;
    GVariant *values;
    bool is_exact;
    uint32_t place_count;
    struct bands bands; /* a layer has a band for each, or none */
    struct layer layers[LAYERS];
    struct table labels;
    struct table outliers;
    struct ties messages;
    struct ties collectives;
    struct ties path;
};

void scene_take(struct scene *scene, const struct question *question, GVariant *values);
void scene_release(struct scene *scene);

static inline const char *layer_key_name(const struct layer *layer, uint32_t key)
{
    return text_or(table_cell(&layer->legend, key, "name"), "");
}

/* In bands from the top of the first: 2.5 is the middle of the third. */
static inline double scene_depth_of_place(const struct scene *scene, uint32_t place)
{
    return (place + 0.5 - scene->bands.first_place) / scene->bands.places_each;
}
