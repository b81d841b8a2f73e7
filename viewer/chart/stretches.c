#include "viewer/chart/stretches.h"

#include <math.h>

enum {
    PADDING_PX = 5,
    NARROWEST_PX = 32,
    LEAST_SHORTENED_PX = 90,
    TALLEST_LOOP_PX = 20,
};

struct stretch_of_key {
    const struct painter *painter;
    const struct layer *layer;
    uint32_t band;
    int least_share;
    uint32_t end;
    uint32_t key;
    double left;
    double right;
};

static uint32_t key_at(const struct stretch_of_key *each, uint32_t bin)
{
    size_t spot = (size_t)each->band * each->layer->grid.bin_count + bin;
    return (each->layer->shares[spot] & SHARE_FULL) >= each->least_share
               ? each->layer->keys[spot] % MAX_KEYS
               : 0;
}

static bool next_stretch(struct stretch_of_key *each)
{
    uint32_t count = each->layer->grid.bin_count, first = each->end;
    while (first < count && !key_at(each, first))
        first++;
    if (first == count)
        return false;
    each->key = key_at(each, first);
    for (each->end = first + 1; each->end < count && key_at(each, each->end) == each->key;)
        each->end++;
    each->left = round(painter_x_of_bin(each->painter, each->layer, first));
    each->right = round(painter_x_of_bin(each->painter, each->layer, each->end));
    return true;
}

static void name_stretch(const struct stretch_of_key *each, struct bar bar)
{
    const struct painter *painter = each->painter;
    int room_px = (int)(each->right - each->left) - 2 * PADDING_PX;
    if (each->right - each->left < NARROWEST_PX || bar.height < TEXT_HEIGHT_PX)
        return;
    const char *name = layer_key_name(each->layer, each->key);
    if (text_width_px(painter->text, TEXT_NORMAL, name) > room_px && g_str_has_prefix(name, "MPI_"))
        name += strlen("MPI_");
    /* Message lines end in the middle of a bar, so a tall one has its name above them. */
    if (room_px >= LEAST_SHORTENED_PX || text_width_px(painter->text, TEXT_NORMAL, name) <= room_px)
        text_draw(
            painter->text, painter->cr, name,
            (struct text_placing){
                each->left + PADDING_PX, bar.y + MIN(bar.height / 2.0, TEXT_HEIGHT_PX - 3),
                .max_width_px = room_px,
                .colour = colour_readable_on(painter_key_colour(painter, each->layer, each->key))});
}

void stretches_paint_names(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct layer *layer = &scene->layers[LAYER_MAIN];
    if (!layer->band_count || painter_bar(painter, 0).height < TEXT_HEIGHT_PX ||
        layer->scale.type || scene->question.look.style != AS_COLOURS ||
        scene->question.highlight.view.text || scene->question.highlight.senders.count)
        return;
    for (uint32_t band = 0; band < layer->band_count; band++) {
        for (struct stretch_of_key each = {painter, layer, band, SHARE_FULL}; next_stretch(&each);)
            name_stretch(&each, painter_bar(painter, band));
    }
}

static struct bar loop_bar(const struct plot *plot, uint32_t band, uint32_t band_count)
{
    struct bar bar = plot_bar(plot, band, band_count);
    return (struct bar){
        bar.y + bar.height + 1,
        CLAMP((plot->height / (int)band_count - bar.height) / 2 - 1, 2, TALLEST_LOOP_PX)};
}

void stretches_paint_loops(const struct painter *painter, struct key_set *painted)
{
    const struct layer *layer = &painter->scene->layers[LAYER_LOOPS];
    for (uint32_t band = 0; band < layer->band_count; band++) {
        struct bar bar = loop_bar(&painter->plot, band, layer->band_count);
        for (struct stretch_of_key each = {painter, layer, band, SHARE_FULL / 4};
             next_stretch(&each);) {
            if (each.right <= each.left)
                continue;
            painted->has[each.key] = true;
            colour_fill(painter->cr, painter_key_colour(painter, layer, each.key), each.left, bar.y,
                        each.right - each.left, bar.height);
            name_stretch(&each, bar);
        }
    }
}
