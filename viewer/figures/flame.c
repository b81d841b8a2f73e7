/* The call tree as a flame graph, from the outermost function down. A click widens a frame. */
#include "viewer/figures/figure.h"

#include <math.h>

enum {
    FRAME_PX = 20,
    PADDING_PX = 4,
    LEAST_NAMED_PX = 30,
    DEEPEST = 512,
};

static int depth_of(const struct table *table, size_t row)
{
    return (int)CLAMP(table_cell(table, row, "depth").number, 0, DEEPEST - 1);
}

/* Calls keep their colours. Other functions are warm, and differ just enough to tell them apart. */
static uint32_t colour_of_frame(const struct theme *theme, const char *name)
{
    uint32_t hash = g_str_hash(name) * 0x9e3779b1u;
    return palette_knows_call(palette_shared(), name)
               ? palette_colour(palette_shared(), theme, name, FAMILY_ANY)
               : colour_mix(colour_mix(0xf2c9a0, 0xf0dfa8, hash >> 24), theme->computing,
                            (hash >> 16 & 0x7f) / 2);
}

static void paint_frame(const struct table *table, size_t row, struct canvas *canvas, double left,
                        double width)
{
    struct plot box = {(int)round(left), FIGURE_MARGIN_PX + depth_of(table, row) * FRAME_PX, 0,
                       FRAME_PX - 1};
    box.width = (int)round(left + width) - box.x - (width > 3);
    if (box.width < 1)
        return;
    canvas->content_height_px = MAX(canvas->content_height_px, box.y + FRAME_PX + FIGURE_MARGIN_PX);
    const char *name = cell_text(table, row, "function");
    uint32_t colour = colour_of_frame(canvas->theme, name);
    colour_fill(canvas->cr, colour, box.x, box.y, box.width, box.height);
    if (box.width >= LEAST_NAMED_PX)
        canvas_write(canvas, name,
                     (struct text_placing){box.x + PADDING_PX, box.y + box.height / 2.0, 0,
                                           box.width - 2 * PADDING_PX,
                                           .colour = colour_readable_on(colour)});
    g_autofree char *share = words_of_value(table_cell(table, row, "share")),
                    *total = words_of_value(table_cell(table, row, "total_s"));
    g_autofree char *own = words_of_value(table_cell(table, row, "self_s"));
    g_autofree char *tip =
        g_strdup_printf("%s\n%s of all; %s on the CPU, %s of it its own", name, share, total, own);
    canvas_add_area(canvas, box, tip, (struct target){.command = 1, {(int64_t)row}});
}

static bool lies_within(const char *inner, const char *outer)
{
    return g_str_has_prefix(inner, outer) && (!inner[strlen(outer)] || inner[strlen(outer)] == ';');
}

static void paint(struct figure *figure, struct canvas *canvas)
{
    const struct table *table = figure->tables;
    const char *root = NULL;
    double whole = 1, width = canvas->width_px - 2 * FIGURE_MARGIN_PX,
           lefts[DEEPEST + 1] = {FIGURE_MARGIN_PX};
    for (size_t row = 0; figure->root && row < table_row_count(table); row++) {
        if (g_str_equal(cell_text(table, row, "path"), figure->root) &&
            real_of(table_cell(table, row, "share")) > 0) {
            root = figure->root;
            whole = real_of(table_cell(table, row, "share"));
        }
    }
    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *path = cell_text(table, row, "path");
        if (root && !lies_within(path, root) && !lies_within(root, path))
            continue;
        double *left = &lefts[depth_of(table, row)],
               own = width * fmin(fmax(real_of(table_cell(table, row, "share")) / whole, 0), 1);
        paint_frame(table, row, canvas, left[1] = *left, own);
        *left += own;
    }
    if (get_number(figure->answer, "row_count") > (int64_t)table_row_count(table))
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, canvas->content_height_px,
                         "The right end is left out: there are too many frames. The table Top down "
                         "has them all.",
                         TEXT_NORMAL, canvas->theme->faint_text);
    if (!table_row_count(table))
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, FIGURE_MARGIN_PX,
                         "There are no samples or calls in the chosen time.", TEXT_NORMAL,
                         canvas->theme->faint_text);
}

static void press(struct figure *figure, const struct target *target, enum press how)
{
    const char *path = kept_text(cell_text(figure->tables, (size_t)target->arguments[0], "path"));
    if (how == PRESS_CLICK)
        figure->root = path == figure->root ? NULL : path;
}

const struct figure_kind flame_figure = {
    "flame", "Flame graph", {ASK_TABLE, .least_share = 0.0005, .name = "top_down"}, {"page"}, paint,
    NULL,    press};
