#include "viewer/chart/rows.h"

#include <math.h>

enum {
    TALL_BAR_PX = 12,
    LEAST_CALL_PX = 2,
    LEAST_TINT = 64, /* of 256 */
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

/* How each share of time in calls is shown. */
struct share_looks {
    int32_t call_top[SHARE_FULL + 1];
    uint32_t tint[SHARE_FULL + 1];
};

/* Only a cell without calls shows none, and only one that is all calls shows nothing else. */
static struct share_looks find_share_looks(const struct pixels *bar, bool is_tall)
{
    struct share_looks looks = {.call_top[0] = bar->height, .tint[SHARE_FULL] = 256};
    for (int share = 1; share < SHARE_FULL; share++) {
        int height = CLAMP((bar->height * share + SHARE_FULL / 2) / SHARE_FULL,
                           LEAST_CALL_PX * bar->scale, bar->height - 1);
        looks.call_top[share] = is_tall ? bar->height - height : 0;
        looks.tint[share] = is_tall ? 256 : LEAST_TINT + (256 - LEAST_TINT) * share / SHARE_FULL;
    }
    return looks;
}

static void describe_columns(struct columns *columns, const struct painter *painter,
                             const struct band_cells *band, const struct pixels *bar, bool is_tall,
                             struct kind_set *painted)
{
    const struct palette *palette = painter->palette;
    const uint32_t grounds[] = {painter->theme->unrecorded, painter->theme->computing};
    const struct share_looks looks = find_share_looks(bar, is_tall);

    /* A cell without calls has KIND_UNRECORDED as its top call, so that entry is set afterwards. */
    bool shows_unrecorded = painted->has[KIND_UNRECORDED];
    bool shows_computing = false;
    columns->mark_count = 0;
    for (int x = 0, width = bar->width; x < width; x++) {
        struct cell cell = columns->bin[x] < 0 ? (struct cell){0} : band->cells[columns->bin[x]];
        bool is_recorded = cell.dominance != DOMINANT_UNRECORDED;
        columns->ground[x] = grounds[is_recorded];
        columns->call[x] = colour_mix(grounds[is_recorded], palette->call_colours[cell.top_call],
                                      looks.tint[cell.call_share]);
        columns->call_top[x] = looks.call_top[cell.call_share];
        shows_computing |= is_recorded & (cell.call_share < SHARE_FULL);
        shows_unrecorded |= !is_recorded;
        painted->has[cell.top_call] = true;

        /* A tint is too faint for a rare call, so a thin band marks even its top one. */
        uint64_t rare = cell.present & palette->rare_mask;
        if (UNLIKELY(rare) && is_tall)
            rare &= ~palette->present_masks[cell.top_call];
        if (UNLIKELY(rare)) {
            uint32_t kind = palette_rarest(palette, rare);
            columns->marks[columns->mark_count++] = (struct mark){x, palette->call_colours[kind]};
            painted->has[kind] = true;
        }
    }
    painted->has[KIND_UNRECORDED] = shows_unrecorded;
    painted->has[KIND_COMPUTING] |= shows_computing;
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

static void fill_bar(const struct pixels *bar, const struct columns *columns)
{
    int mark_height = CLAMP(bar->height / 5, LEAST_CALL_PX * bar->scale, 8 * bar->scale);
    for (int y = 0; y < bar->height; y++) {
        uint32_t *line = bar->first + y * bar->stride;
        fill_line(line, columns, bar->width, y);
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

    /* All bands answer the same range, and so have the same bins. */
    find_bins(columns.bin, plot.width, &scene->request.viewport.time_ns, scene_cells(scene, 0));
    for (uint32_t band = 0; band < scene->bands->len; band++) {
        struct bar bar = painter_bar(painter, band);
        struct pixels area = plot;
        area.first += (bar.y - painter->plot.y) * plot.scale * plot.stride;
        area.height = bar.height * plot.scale;
        describe_columns(&columns, painter, scene_cells(scene, band), &area, is_tall, painted);
        if (is_tall)
            smooth_edges(&columns, scene_cells(scene, band), area.width);
        fill_bar(&area, &columns);
    }
    painter_end_pixels(painter);
}
