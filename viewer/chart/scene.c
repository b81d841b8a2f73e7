#include "viewer/chart/scene.h"

#include "analysis/table/packing.h"
#include "viewer/chart/palette.h"

static struct ties ties_of(GVariant *values, const char *name)
{
    g_autofree char *verdict = g_strconcat(name, "_are_some", NULL);
    struct ties ties = {.are_some = get_number(values, verdict)};
    ties.items = get_items(values, name, sizeof *ties.items, &ties.count);
    return ties;
}

void scene_take(struct scene *scene, const struct question *question, GVariant *values)
{
    scene_release(scene);
    size_t count;
    const struct bands *bands = get_items(values, "bands", sizeof *bands, &count);
    if (!count || !bands->places_each || bands->count > MAX(question->room, 1))
        return;
    *scene = (struct scene){*question,
                            g_variant_ref(values),
                            get_number(values, "is_exact"),
                            (uint32_t)get_number(values, "place_count"),
                            *bands,
                            .messages = ties_of(values, "messages"),
                            ties_of(values, "collectives"),
                            ties_of(values, "path")};
    for (int at = 0; at < LAYERS; at++) {
        struct layer *layer = &scene->layers[at];
        get_layer(values, layer_names[at], layer);
        layer->band_count = layer->band_count == bands->count ? bands->count : 0;
        if (at != LAYER_HIGHLIGHT)
            palette_learn_legend(palette_shared(), &layer->legend);
    }
    get_table(values, "labels", &scene->labels);
    get_table(values, "outliers", &scene->outliers);
}

void scene_release(struct scene *scene)
{
    for (int at = 0; at < LAYERS; at++)
        table_release(&scene->layers[at].legend);
    table_release(&scene->labels);
    table_release(&scene->outliers);
    g_clear_pointer(&scene->values, g_variant_unref);
    *scene = (struct scene){0};
}
