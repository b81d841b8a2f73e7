#include "viewer/chart/rows.h"

#include <math.h>

enum {
    TALL_BAR_PX = 12,
    LEAST_CALL_PX = 2,
    LEAST_TINT = 64, /* of 256 */
    LOOKS_PER_CALL = 256,
    IS_MIXED = 1 << 24, /* in the byte that a pixel does not use */
};

/* One band as arrays by column, so that a line of pixels is a loop that the compiler vectorises. */
struct columns {
    int32_t *bin; /* negative outside the run */
    uint32_t *ground;
    uint32_t *call;
    int32_t *call_top;
    struct mark *marks;
    int mark_count;
};

struct mark {
    int x;
    uint32_t colour;
};

/* No bin is narrower than a column, so each one is under some column's middle. */
static void find_bins(int32_t *bins, int width, const struct range *time_ns,
                      const struct band_cells *band)
{
    double bins_per_ns = ldexp(1, -(int)band->shift);
    double first = time_ns->start * bins_per_ns - (double)band->first_bin;
    double bins_per_column = time_ns->length * bins_per_ns / width;
    for (int x = 0; x < width; x++) {
        double bin = first + (x + 0.5) * bins_per_column;
        bins[x] = bin >= 0 && bin < band->bin_count ? (int32_t)bin : -1;
    }
}

/* The colours of cells, by top call, share and ground. Each is mixed once in a frame, when it is
 * first met, which is also when the legend learns of it. */
struct looks {
    const struct painter *painter;
    struct kind_set *painted;
    bool is_tall;
    uint32_t kind_count;
    uint32_t *call_colours; /* 0 until then */
};

static uint32_t ground_of(const struct looks *looks, struct cell cell)
{
    const struct theme *theme = looks->painter->theme;
    return cell.dominance == DOMINANT_UNRECORDED ? theme->unrecorded : theme->computing;
}

/* Only a cell without calls shows none, and only one that is all calls shows nothing else. */
RARE static uint32_t mix_call_colour(const struct looks *looks, struct cell cell)
{
    bool is_recorded = cell.dominance != DOMINANT_UNRECORDED;
    looks->painted->has[KIND_UNRECORDED] |= !is_recorded;
    looks->painted->has[KIND_COMPUTING] |= is_recorded && cell.call_share < SHARE_FULL;
    looks->painted->has[cell.top_call] |= cell.top_call >= KIND_FIRST_CALL;
    uint32_t tint = !cell.call_share ? 0
                    : looks->is_tall
                        ? 256
                        : LEAST_TINT + (256 - LEAST_TINT) * cell.call_share / SHARE_FULL;
    return IS_MIXED | colour_mix(ground_of(looks, cell),
                                 looks->painter->palette->call_colours[cell.top_call], tint);
}

static void describe_columns(struct columns *columns, const struct looks *looks,
                             const struct band_cells *band, int width)
{
    const struct palette *palette = looks->painter->palette;
    const uint64_t rare_mask = palette->rare_mask;
    const uint32_t last_kind = looks->kind_count - 1;
    const struct cell *cells = band->cells;
    const int32_t *bins = columns->bin;
    uint32_t *known = looks->call_colours, *call = columns->call;
    columns->mark_count = 0;
    for (int x = 0; x < width; x++) {
        struct cell cell = bins[x] < 0 ? (struct cell){0} : cells[bins[x]];
        uint32_t *colour = &known[MIN(cell.top_call, last_kind) * LOOKS_PER_CALL +
                                  (cell.dominance << 6 | cell.call_share)];
        if (UNLIKELY(!*colour))
            *colour = mix_call_colour(looks, cell);
        call[x] = *colour;

        /* A tint is too faint for a rare call, so a thin band marks even its top one. */
        uint64_t rare = cell.present & rare_mask;
        if (UNLIKELY(rare) && looks->is_tall)
            rare &= ~palette->present_masks[cell.top_call];
        if (UNLIKELY(rare)) {
            uint32_t kind = palette_rarest(palette, rare);
            columns->marks[columns->mark_count++] = (struct mark){x, palette->call_colours[kind]};
            looks->painted->has[kind] = true;
        }
    }
}

static void raise_bars(struct columns *columns, const struct looks *looks,
                       const struct band_cells *band, const struct pixels *bar)
{
    int32_t tops[SHARE_FULL + 1] = {bar->height};
    for (int share = 1; share < SHARE_FULL; share++)
        tops[share] = bar->height - CLAMP((bar->height * share + SHARE_FULL / 2) / SHARE_FULL,
                                          LEAST_CALL_PX * bar->scale, bar->height - 1);
    for (int x = 0, width = bar->width; x < width; x++) {
        struct cell cell = columns->bin[x] < 0 ? (struct cell){0} : band->cells[columns->bin[x]];
        columns->ground[x] = ground_of(looks, cell);
        columns->call_top[x] = tops[cell.call_share];
    }
}

static bool is_edge(struct cell inner, struct cell cell, struct cell outer)
{
    return inner.top_call == cell.top_call && inner.call_share == SHARE_FULL &&
           cell.call_share < SHARE_FULL && outer.top_call != cell.top_call;
}

/* The cell in which a wide call starts or ends would be a step at its foot. A paler column of full
 * height reads as the smooth edge that it is. */
static void smooth_edges(struct columns *columns, const struct band_cells *band, int width)
{
    for (int x = 0; x < width; x++) {
        int32_t bin = columns->bin[x];
        if (bin < 1 || (uint32_t)bin + 1 >= band->bin_count)
            continue;
        const struct cell *cell = &band->cells[bin];
        if (is_edge(cell[-1], *cell, cell[1]) || is_edge(cell[1], *cell, cell[-1])) {
            columns->call[x] = colour_mix(columns->ground[x], columns->call[x],
                                          cell->call_share * 256 / SHARE_FULL);
            columns->call_top[x] = 0;
        }
    }
}

static void fill_line(uint32_t *restrict line, const struct columns *columns, int width, int y)
{
    const uint32_t *ground = columns->ground;
    const uint32_t *call = columns->call;
    const int32_t *call_top = columns->call_top;
    for (int x = 0; x < width; x++) {
        uint32_t in_call = -(uint32_t)(y >= call_top[x]);
        line[x] = (call[x] & in_call) | (ground[x] & ~in_call);
    }
}

static void fill_bar(const struct pixels *bar, const struct columns *columns, bool is_tall)
{
    int mark_height = CLAMP(bar->height / 5, LEAST_CALL_PX * bar->scale, 8 * bar->scale);
    for (int y = 0; y < bar->height; y++) {
        uint32_t *line = bar->first + y * bar->stride;
        if (is_tall)
            fill_line(line, columns, bar->width, y);
        else
            memcpy(line, columns->call, (size_t)bar->width * sizeof *line);
        for (int i = 0; y < mark_height && i < columns->mark_count; i++)
            line[columns->marks[i].x] = columns->marks[i].colour;
    }
}

void rows_paint(const struct painter *painter, struct kind_set *painted)
{
    const struct scene *scene = painter->scene;
    struct pixels plot = painter_begin_pixels(painter);
    g_autofree int32_t *numbers = g_new(int32_t, 2 * plot.width);
    g_autofree uint32_t *colours = g_new(uint32_t, 2 * plot.width);
    g_autofree struct mark *marks = g_new(struct mark, plot.width);
    struct columns columns = {
        .bin = numbers,
        .call_top = numbers + plot.width,
        .ground = colours,
        .call = colours + plot.width,
        .marks = marks,
    };

    /* Bands differ in height by a pixel at most, and must look alike. */
    bool is_tall = painter_bar(painter, 0).height >= TALL_BAR_PX;
    uint32_t kind_count = scene->timeline->kind_count;
    g_autofree uint32_t *call_colours = g_new0(uint32_t, kind_count * LOOKS_PER_CALL);
    const struct looks looks = {painter, painted, is_tall, kind_count, call_colours};

    /* All bands answer the same range, and so have the same bins. */
    find_bins(columns.bin, plot.width, &scene->request.viewport.time_ns, scene_cells(scene, 0));
    for (uint32_t band = 0; band < scene->bands->len; band++) {
        struct bar bar = painter_bar(painter, band);
        struct pixels area = plot;
        area.first += (bar.y - painter->plot.y) * plot.scale * plot.stride;
        area.height = bar.height * plot.scale;
        describe_columns(&columns, &looks, scene_cells(scene, band), area.width);
        if (is_tall) {
            raise_bars(&columns, &looks, scene_cells(scene, band), &area);
            smooth_edges(&columns, scene_cells(scene, band), area.width);
        }
        fill_bar(&area, &columns, is_tall);
    }
    painter_end_pixels(painter);
}
