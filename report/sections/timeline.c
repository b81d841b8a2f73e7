/* The whole run as a picture, with a band for each thread or group of threads. */
#include "analysis/picture/call_colours.h"
#include "analysis/picture/layer.h"
#include "analysis/units.h"
#include "report/png.h"
#include "report/sections/sections.h"

enum {
    MOST_BINS = 2000,
    MOST_BANDS = 400,
    TALLEST_BAND_PX = 36,
    LEAST_TALL_PX = 8, /* from here on a share is a height, and below it a tint */
    LEAST_TINT = 64,
    CALL_BUDGET = 4000000,
    MOST_TICKS = 10,
    MOST_LABELS = 16,
    MOST_NAMED_CALLS = 16,
    SKETCH_COLUMNS = 80,
    GAP_COLOUR = 0xffffff,
};

static const struct column tick_columns[] = {{"label", VALUE_TEXT}, {"place", VALUE_REAL}};
static const struct column legend_columns[] = {{"name", VALUE_TEXT}, {"colour", VALUE_ID}};

struct drawing {
    struct arrangement arrangement;
    struct bands bands;
    struct layer layer;
    uint32_t colours[MAX_KEYS];
    uint64_t weights[MAX_KEYS];
};

static void choose_colours(struct drawing *drawing)
{
    const struct table *legend = &drawing->layer.legend;
    for (size_t key = 0; key < MIN(table_row_count(legend), MAX_KEYS); key++) {
        const struct value *entry = table_row(legend, key);
        int64_t family = entry[LEGEND_FAMILY].number;
        drawing->colours[key] = family == FAMILY_COMPUTING ? COMPUTING_COLOUR
                                : family == FAMILY_UNRECORDED
                                    ? UNRECORDED_COLOUR
                                    : call_colour(entry[LEGEND_NAME].text, (uint64_t)family);
    }
}

static void paint_spot(struct drawing *drawing, size_t spot, uint32_t *top, uint32_t height_px)
{
    const struct layer *layer = &drawing->layer;
    uint32_t share = layer->shares[spot] & SHARE_FULL, key = layer->keys[spot] % MAX_KEYS,
             mark = layer->marks[spot] % MAX_KEYS;
    bool is_unrecorded = layer->shares[spot] & SPOT_UNRECORDED,
         is_tall = height_px >= LEAST_TALL_PX;
    uint32_t ground = is_unrecorded ? UNRECORDED_COLOUR : COMPUTING_COLOUR;
    uint32_t tint = is_tall ? 256 : LEAST_TINT + (256 - LEAST_TINT) * share / SHARE_FULL,
             ink = share ? colour_mix(ground, drawing->colours[key], tint) : ground;
    uint32_t bar_px = height_px - (is_tall ? 2 : 0),
             ink_px = is_tall ? (bar_px * share + SHARE_FULL - 1) / SHARE_FULL : bar_px;
    drawing->weights[key] += share;
    drawing->weights[mark] += mark && is_tall;
    drawing->weights[is_unrecorded ? KIND_UNRECORDED : KIND_COMPUTING] += SHARE_FULL - share;
    for (uint32_t y = 0; y < height_px; y++)
        top[(size_t)y * layer->grid.bin_count] = y >= bar_px                ? GAP_COLOUR
                                                 : mark && is_tall && y < 3 ? drawing->colours[mark]
                                                 : y + ink_px >= bar_px     ? ink
                                                                            : ground;
}

static void paint(struct drawing *drawing, struct picture *picture)
{
    const struct layer *layer = &drawing->layer;
    uint32_t band_px = CLAMP(MOST_BANDS / layer->band_count, 1, TALLEST_BAND_PX);
    picture->width_px = layer->grid.bin_count;
    picture->height_px = band_px * layer->band_count;
    g_autofree uint32_t *pixels = g_new(uint32_t, (size_t)picture->width_px * picture->height_px);
    for (size_t band = 0, spot = 0; band < layer->band_count; band++) {
        for (size_t bin = 0; bin < picture->width_px; bin++)
            paint_spot(drawing, spot++, pixels + band * band_px * picture->width_px + bin, band_px);
    }
    picture->png = png_of_pixels(pixels, picture->width_px, picture->height_px);
}

static void list_legend(struct drawing *drawing, struct table *legend)
{
    *legend = TABLE_OF(legend_columns);
    for (int count = 0; count < MOST_NAMED_CALLS; count++) {
        size_t best = 0;
        for (size_t key = 1; key < MAX_KEYS; key++)
            best = drawing->weights[key] > drawing->weights[best] ? key : best;
        if (!drawing->weights[best])
            return;
        drawing->weights[best] = 0;
        const char *name = text_or(table_cell(&drawing->layer.legend, best, "name"), "");
        TABLE_ADD_ROW(legend, table_keep_text(legend, name),
                      value_number(VALUE_ID, drawing->colours[best]));
    }
}

static void list_times(struct grid grid, struct table *ticks)
{
    *ticks = TABLE_OF(tick_columns);
    int64_t from_ns = grid.first_bin << grid.shift, span_ns = (int64_t)grid.bin_count << grid.shift;
    int64_t step_ns = units_round_step_ns((double)span_ns / MOST_TICKS);
    for (int64_t at_ns = (from_ns + step_ns - 1) / step_ns * step_ns;
         at_ns < from_ns + span_ns - span_ns / 25; at_ns += step_ns) {
        g_autofree char *label = units_format_time(at_ns, step_ns, from_ns + span_ns);
        TABLE_ADD_ROW(ticks, table_keep_text(ticks, label),
                      value_real((double)(at_ns - from_ns) / (double)span_ns));
    }
}

/* The share of MPI in one character's worth of spots, in tenths. */
static char sketch_spots(const struct layer *layer, uint32_t first_band, uint32_t end_band,
                         size_t column)
{
    size_t width = layer->grid.bin_count, first = column * width / SKETCH_COLUMNS,
           end = MAX((column + 1) * width / SKETCH_COLUMNS, first + 1);
    size_t sum = 0, count = 0, unrecorded = 0;
    for (size_t band = first_band; band < end_band; band++) {
        for (size_t spot = band * width + first; spot < band * width + end; spot++, count++) {
            sum += layer->shares[spot] & SHARE_FULL;
            unrecorded += (layer->shares[spot] & SPOT_UNRECORDED) != 0;
        }
    }
    return 2 * unrecorded >= count ? ' ' : ".1234567899"[10 * sum / (count * SHARE_FULL)];
}

static void label_and_sketch(const struct drawing *drawing, struct picture *picture)
{
    const struct arrangement *arrangement = &drawing->arrangement;
    struct bands bands = drawing->bands;
    struct table *labels = &picture->ticks[1];
    *labels = TABLE_OF(tick_columns);
    picture->sketch = g_string_new(NULL);
    for (uint32_t band = 0, each = (bands.count - 1) / MOST_LABELS + 1; band < bands.count;
         band += each) {
        uint32_t place = band * bands.places_each, end = MIN(band + each, bands.count);
        g_autofree char *first = arrangement_label(arrangement, place, 1),
                        *all = arrangement_label(
                            arrangement, place,
                            MIN(each * bands.places_each, arrangement->place_count - place));
        TABLE_ADD_ROW(labels, table_keep_text(labels, first),
                      value_real((band + 0.5) / bands.count));
        g_string_append_printf(picture->sketch, "%*s%s |", MAX(15 - (int)g_utf8_strlen(all, -1), 0),
                               "", all);
        for (size_t column = 0; column < SKETCH_COLUMNS; column++)
            g_string_append_c(picture->sketch, sketch_spots(&drawing->layer, band, end, column));
        g_string_append(picture->sketch, "|\n");
    }
    struct grid grid = drawing->layer.grid;
    g_autofree char *from = units_format_duration(grid.first_bin << grid.shift),
                    *to = units_format_duration((grid.first_bin + grid.bin_count) << grid.shift);
    g_string_append_printf(picture->sketch, "%17s%-40s%40s\n", "", from, to);
}

void add_timeline(struct report *report, const struct part *part)
{
    const struct selection *selection = report->run.selection;
    if (!timeline_call_count(report->run.timeline))
        return;
    g_autofree struct drawing *drawing = g_new0(struct drawing, 1);
    arrangement_make(&drawing->arrangement, report->run.timeline, selection, FOLD_NOTHING,
                     SORT_BY_RANK);
    uint32_t place_count = drawing->arrangement.place_count;
    drawing->bands = bands_over(place_count, 0, place_count, MOST_BANDS);
    const atomic_bool never = false;
    struct layer_request request = {&drawing->arrangement,
                                    drawing->bands,
                                    selection->from_ns,
                                    selection->to_ns,
                                    MOST_BINS,
                                    &never,
                                    selection_observer(selection)};
    layer_of_calls(&drawing->layer, &request, false, CALL_BUDGET);
    if (layer_spot_count(&drawing->layer)) {
        g_autoptr(GString) text = g_string_new("Ranks from the top, time from the left. ");
        if (drawing->bands.places_each > 1)
            g_string_append_printf(text, "Each line sums up %u threads. ",
                                   drawing->bands.places_each);
        g_string_append(text, "The more colour, the more of that moment is spent in calls; the "
                              "colour is that of the call that takes the most.");
        struct block *block =
            section_add_block(report, part, BLOCK_TIMELINE, "Timeline", text->str);
        choose_colours(drawing);
        paint(drawing, &block->picture);
        list_legend(drawing, &block->table);
        list_times(drawing->layer.grid, &block->picture.ticks[0]);
        label_and_sketch(drawing, &block->picture);
    }
    layer_release(&drawing->layer);
    arrangement_release(&drawing->arrangement);
}
