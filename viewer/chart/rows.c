#include "viewer/chart/rows.h"

enum {
    LEAST_CALL_PX = 2,
    LEAST_TINT = 64, /* of 256, as are the next two */
    AREA_TINT = 70,
    DIMMING = 205,
    IS_MIXED = 1 << 24, /* in the byte that a pixel does not use */
};

struct mark {
    int x;
    uint32_t colour;
};

/* One band as arrays by column, so that a line of pixels is a loop that the compiler vectorises.
 * From the top, a column is its ground, its ink from `top`, and its fill from `bottom`. */
struct columns {
    const struct painter *painter;
    const struct layer *layer;
    struct key_set *painted;
    bool is_tall;
    int width;
    int32_t *bins;
    uint32_t *ground;
    uint32_t *ink;
    int32_t *top;
    int32_t *bottom;
    struct mark *marks;
    int mark_count;
    uint32_t key_colours[MAX_KEYS];
    uint32_t level_colours[TOP_LEVEL + 1];
};

uint32_t rows_level_colour(const struct painter *painter, int level)
{
    bool has_steps = painter->scene->question.look.style == AS_COLOURS;
    int step = (level - 1) * AMOUNT_STEPS / TOP_LEVEL;
    return colour_of_ramp(painter->theme, has_steps ? step / (AMOUNT_STEPS - 1.0)
                                                    : (level - 1.0) / (TOP_LEVEL - 1));
}

HOT_INLINE uint32_t key_colour(struct columns *columns, uint32_t key)
{
    uint32_t *colour = &columns->key_colours[key % MAX_KEYS];
    if (UNLIKELY(!*colour)) {
        *colour = IS_MIXED | painter_key_colour(columns->painter, columns->layer, key % MAX_KEYS);
        columns->painted->has[key % MAX_KEYS] = true;
    }
    return *colour;
}

HOT_INLINE uint8_t share_at(const struct columns *columns, size_t start, int x)
{
    return columns->bins[x] < 0 ? SPOT_UNRECORDED
                                : columns->layer->shares[start + (size_t)columns->bins[x]];
}

static void describe_ground(struct columns *columns, size_t start)
{
    const struct theme *theme = columns->painter->theme;
    const uint32_t grounds[] = {theme->computing, theme->unrecorded};
    for (int x = 0; x < columns->width; x++)
        columns->ground[x] = grounds[share_at(columns, start, x) / SPOT_UNRECORDED & 1];
}

/* Only a spot that is all its key's shows nothing else. */
static void describe_names(struct columns *columns, size_t start, const struct pixels *bar)
{
    int32_t tops[SHARE_FULL + 1] = {bar->height};
    uint32_t tints[SHARE_FULL + 1] = {0};
    for (int share = 1; share <= SHARE_FULL; share++) {
        tints[share] =
            columns->is_tall ? 256 : LEAST_TINT + (256 - LEAST_TINT) * share / SHARE_FULL;
        if (share < SHARE_FULL && columns->is_tall)
            tops[share] = bar->height - CLAMP((bar->height * share + SHARE_FULL / 2) / SHARE_FULL,
                                              LEAST_CALL_PX * bar->scale, bar->height - 1);
    }
    const uint16_t *keys = columns->layer->keys + start;
    for (int x = 0, width = columns->width; x < width; x++) {
        int share = share_at(columns, start, x) & SHARE_FULL;
        columns->ink[x] =
            share ? colour_mix(columns->ground[x], key_colour(columns, keys[columns->bins[x]]),
                               tints[share])
                  : columns->ground[x];
        columns->top[x] = tops[share];
    }
}

static bool is_edge(const struct layer *layer, size_t inner, size_t spot, size_t outer)
{
    return layer->keys[inner] == layer->keys[spot] && layer->shares[inner] == SHARE_FULL &&
           layer->keys[outer] != layer->keys[spot];
}

/* The spot in which a wide call starts or ends would be a step at its foot. A paler column of full
 * height reads as the smooth edge that it is. */
static void smooth_edges(struct columns *columns, size_t start)
{
    const struct layer *layer = columns->layer;
    for (int x = 0; x < columns->width; x++) {
        if (columns->bins[x] < 1 || (uint32_t)columns->bins[x] + 1 >= layer->grid.bin_count ||
            !columns->top[x])
            continue;
        size_t spot = start + (size_t)columns->bins[x];
        if (is_edge(layer, spot - 1, spot, spot + 1) || is_edge(layer, spot + 1, spot, spot - 1)) {
            columns->ink[x] = colour_mix(columns->ground[x], columns->ink[x],
                                         (layer->shares[spot] & SHARE_FULL) * 256 / SHARE_FULL);
            columns->top[x] = 0;
        }
    }
}

/* 0 for an empty spot. */
HOT_INLINE int level_at(const struct columns *columns, const uint16_t *levels, size_t start, int x)
{
    int share = share_at(columns, start, x) & SHARE_FULL;
    return !share                       ? 0
           : columns->layer->scale.type ? levels[start + (size_t)columns->bins[x]] & TOP_LEVEL
                                        : share * TOP_LEVEL / SHARE_FULL;
}

static void describe_gradient(struct columns *columns, size_t start)
{
    for (int x = 0; x < columns->width; x++) {
        int level = level_at(columns, columns->layer->keys, start, x);
        columns->ink[x] = level ? columns->level_colours[level] : columns->ground[x];
        columns->top[x] = 0;
    }
}

static void describe_line(struct columns *columns, size_t start, const struct pixels *bar)
{
    const struct scale *scale = &columns->layer->scale;
    int room = bar->height - bar->scale, last_top = -1;
    int zero = scale->least < 0 && scale->greatest >= 0
                   ? (int)(TOP_LEVEL * -scale->least / (scale->greatest - scale->least))
                   : 0;
    for (int x = 0; x < columns->width; x++) {
        int high = level_at(columns, columns->layer->keys, start, x),
            low = level_at(columns, columns->layer->marks, start, x);
        int top = room - room * (high ? high : zero) / TOP_LEVEL,
            bottom = room - room * (low ? low : zero) / TOP_LEVEL;
        columns->ink[x] = columns->painter->theme->accent;
        columns->top[x] = columns->bins[x] < 0 ? bar->height
                          : last_top < 0       ? top
                                               : MIN(top, last_top);
        columns->bottom[x] =
            columns->bins[x] < 0 ? bar->height : MAX(bottom, last_top) + bar->scale;
        last_top = columns->bins[x] < 0 ? -1 : top;
    }
}

/* A tint is too faint for a rare key, so a thin band marks even its own. */
static void list_marks(struct columns *columns, size_t start, bool shows_keys)
{
    const uint16_t *marks = columns->layer->marks + start, *keys = columns->layer->keys + start;
    bool is_of_calls = look_is_of_calls(&columns->painter->scene->question.look);
    for (int x = 0, width = columns->width; x < width; x++) {
        int32_t bin = columns->bins[x];
        if (LIKELY(bin < 0 || !marks[bin]) || (shows_keys && marks[bin] == keys[bin]))
            continue;
        bool is_computing = is_of_calls && marks[bin] == KIND_COMPUTING;
        columns->painted->has_odd_computing |= is_computing;
        columns->marks[columns->mark_count++] = (struct mark){
            x, is_computing ? columns->painter->theme->text : key_colour(columns, marks[bin])};
    }
}

/* What is not highlighted fades. */
static void dim(struct columns *columns, const struct layer *highlight, const int32_t *bins,
                uint32_t band)
{
    uint32_t background = columns->painter->theme->background;
    for (int x = 0; x < columns->width; x++) {
        bool is_lit = highlight->band_count && bins[x] >= 0 &&
                      highlight->shares[(size_t)band * highlight->grid.bin_count + (size_t)bins[x]];
        columns->ink[x] =
            is_lit ? columns->ink[x] : colour_mix(columns->ink[x], background, DIMMING);
        columns->ground[x] = is_lit ? columns->painter->theme->accent
                                    : colour_mix(columns->ground[x], background, DIMMING / 2);
        columns->ink[x] = is_lit && !columns->is_tall ? columns->ground[x] : columns->ink[x];
    }
}

static void fill_line(uint32_t *restrict line, const struct columns *columns, int y)
{
    const uint32_t *ground = columns->ground, *ink = columns->ink;
    const int32_t *top = columns->top;
    for (int x = 0, width = columns->width; x < width; x++) {
        uint32_t is_ink = -(uint32_t)(y >= top[x]);
        line[x] = (ink[x] & is_ink) | (ground[x] & ~is_ink);
    }
}

static void fill_area(uint32_t *restrict line, const struct columns *columns, int y)
{
    for (int x = 0, width = columns->width; x < width; x++)
        line[x] = y < columns->bottom[x]
                      ? line[x]
                      : colour_mix(columns->ground[x], columns->ink[x], AREA_TINT);
}

static void fill_bar(const struct pixels *bar, const struct columns *columns, bool is_flat,
                     bool is_line)
{
    int mark_height = CLAMP(bar->height / 5, LEAST_CALL_PX * bar->scale, 8 * bar->scale);
    for (int y = 0; y < bar->height; y++) {
        uint32_t *line = bar->first + y * bar->stride;
        if (is_flat)
            memcpy(line, columns->ink, (size_t)bar->width * sizeof *line);
        else
            fill_line(line, columns, y);
        if (is_line)
            fill_area(line, columns, y);
        for (int i = 0; y < mark_height && i < columns->mark_count; i++)
            line[columns->marks[i].x] = columns->marks[i].colour;
    }
}

void rows_paint(const struct painter *painter, struct key_set *painted)
{
    const struct scene *scene = painter->scene;
    const struct layer *layer = &scene->layers[LAYER_MAIN],
                       *highlight = &scene->layers[LAYER_HIGHLIGHT];
    if (!layer->band_count)
        return;
    struct pixels plot = painter_begin_pixels(painter);
    g_autofree int32_t *bins = painter_find_bins(painter, layer, plot.width),
                       *numbers = g_new(int32_t, 2 * plot.width);
    g_autofree int32_t *lit_bins = painter_find_bins(painter, highlight, plot.width);
    g_autofree uint32_t *colours = g_new(uint32_t, 2 * plot.width);
    g_autofree struct mark *marks = g_new(struct mark, plot.width);
    /* Bands differ in height by a pixel at most, and must look alike. */
    struct columns columns = {painter,    layer,
                              painted,    painter_bar(painter, 0).height >= TALL_BAR_PX,
                              plot.width, bins,
                              colours,    colours + plot.width,
                              numbers,    numbers + plot.width,
                              marks};
    for (int level = 1; level <= TOP_LEVEL; level++)
        columns.level_colours[level] = rows_level_colour(painter, level);
    bool has_names = !layer->scale.type && scene->question.look.style == AS_COLOURS;
    bool is_line = scene->question.look.style == AS_LINE && columns.is_tall;
    for (uint32_t band = 0; band < layer->band_count; band++) {
        struct bar bar = painter_bar(painter, band);
        struct pixels area = plot;
        size_t start = (size_t)band * layer->grid.bin_count;
        area.first += (bar.y - painter->plot.y) * plot.scale * plot.stride;
        area.height = bar.height * plot.scale;
        describe_ground(&columns, start);
        if (has_names)
            describe_names(&columns, start, &area);
        else if (is_line)
            describe_line(&columns, start, &area);
        else
            describe_gradient(&columns, start);
        if (has_names && columns.is_tall)
            smooth_edges(&columns, start);
        columns.mark_count = 0;
        if (highlight->band_count || scene->question.highlight.senders.count)
            dim(&columns, highlight, lit_bins, band);
        else if (!layer->scale.type)
            list_marks(&columns, start, has_names && columns.is_tall);
        fill_bar(&area, &columns, !is_line && !(has_names && columns.is_tall), is_line);
    }
    painter_end_pixels(painter);
}
