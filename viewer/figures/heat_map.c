/* The communication matrix, and the tables of Paraver's views. Chosen cells become a highlight. */
#include "viewer/figures/figure.h"

#include <math.h>

enum {
    ROWS,
    COLUMNS,
    PLANES,
};

enum {
    CHOOSE_CELL = 1,
    COUNT_MESSAGES,
    SHOW_PLANE,
    SHOW_TABLE,
};

enum {
    BAR_PX = 44,
    FOOT_PX = 46,
    TALLEST_CELL_PX = 56,
    WIDEST_CELL_PX = 130,
    MOST_LABEL_PX = 150,
    RAMP_PX = 140,
    NUMBERED_CELL_PX = 64,
};

static bool is_matrix(const struct figure *figure)
{
    return figure->kind == &matrix_figure;
}

static int count_of(const struct figure *figure, int axis)
{
    return (int)MIN(table_row_count(&figure->tables[axis]), 4096);
}

static double cell_at(const struct figure *figure, const float *cells, size_t count, int row,
                      int column)
{
    size_t at = (size_t)row * (size_t)count_of(figure, COLUMNS) + (size_t)column;
    return at < count && isfinite(cells[at]) ? cells[at] : 0;
}

static char *words_of_cell(const struct figure *figure, double value)
{
    return words_of_amount(figure->answered.wants & WANT_DECADES    ? VALUE_TIME
                           : !is_matrix(figure)                     ? VALUE_REAL
                           : figure->answered.wants & WANT_MESSAGES ? VALUE_COUNT
                                                                    : VALUE_BYTES,
                           value);
}

static struct plot box_of(const struct figure *figure, int64_t row, int64_t column)
{
    const struct plot *grid = &figure->grid;
    int rows = MAX(count_of(figure, ROWS), 1), columns = MAX(count_of(figure, COLUMNS), 1);
    int x = (int)(grid->width * column / columns), y = (int)(grid->height * row / rows);
    return (struct plot){grid->x + x, grid->y + y, (int)(grid->width * (column + 1) / columns) - x,
                         (int)(grid->height * (row + 1) / rows) - y};
}

static int add_stepper(struct canvas *canvas, int x, const char *label, int command, int64_t at,
                       int64_t count)
{
    if (count < 1)
        return x;
    x = canvas_button(canvas, x, FIGURE_MARGIN_PX / 2, "‹", false, "The one before",
                      (struct target){.command = command, {(at + count - 1) % count}});
    x = canvas_button(canvas, x, FIGURE_MARGIN_PX / 2, "›", false, "The next",
                      (struct target){.command = command, {(at + 1) % count}});
    g_autofree char *words = g_strdup_printf("%s (%d of %d)", label, (int)at + 1, (int)count);
    canvas_write(canvas, words,
                 (struct text_placing){x + 4, FIGURE_MARGIN_PX / 2.0 + FIGURE_LINE_PX / 2.0 + 1, 0,
                                       2 * MOST_LABEL_PX, TEXT_STRONG});
    return x + MIN(text_width_px(text_shared(), TEXT_STRONG, words), 2 * MOST_LABEL_PX) +
           2 * FIGURE_MARGIN_PX;
}

static void paint_controls(const struct figure *figure, struct canvas *canvas)
{
    int x = FIGURE_MARGIN_PX;
    for (int counts = 0; is_matrix(figure) && counts < 2; counts++)
        x = canvas_button(canvas, x, FIGURE_MARGIN_PX / 2, counts ? "Messages" : "Bytes",
                          counts == !!(figure->answered.wants & WANT_MESSAGES), NULL,
                          (struct target){.command = COUNT_MESSAGES, {counts}});
    int64_t table_count = MIN(get_number(figure->answer, "table_count"), INT32_MAX),
            plane = (uint32_t)get_number(figure->answer, "plane");
    if (table_count > 1)
        x = add_stepper(canvas, x, "Table", SHOW_TABLE,
                        (uint32_t)get_number(figure->answer, "table"), table_count);
    add_stepper(canvas, x, cell_text(&figure->tables[PLANES], (size_t)plane, "label"), SHOW_PLANE,
                plane, count_of(figure, PLANES));
}

struct extremes {
    double least;
    double greatest;
    bool is_logarithmic;
};

static double part_of(struct extremes range, double value)
{
    return range.greatest == range.least ? 1
           : range.is_logarithmic ? log(value / range.least) / log(range.greatest / range.least)
                                  : (value - range.least) / (range.greatest - range.least);
}

static void paint_scale(const struct figure *figure, struct canvas *canvas, struct extremes range)
{
    g_autofree char *least = words_of_cell(figure, range.least),
                    *number = words_of_cell(figure, range.greatest);
    g_autofree char *greatest =
        g_strconcat(number, range.is_logarithmic ? ", logarithmic" : NULL, NULL);
    int right = canvas->width_px - FIGURE_MARGIN_PX -
                text_width_px(text_shared(), TEXT_NORMAL, greatest),
        y = FIGURE_MARGIN_PX / 2 + FIGURE_LINE_PX / 2;
    canvas_write(canvas, greatest, (struct text_placing){right, y});
    for (int x = 0; x < RAMP_PX; x++)
        colour_fill(canvas->cr, colour_of_ramp(canvas->theme, x / (RAMP_PX - 1.0)),
                    right - 6 - RAMP_PX + x, y - 6, x + 1 < RAMP_PX ? 2 : 1, 12);
    canvas_write(canvas, least, (struct text_placing){right - 12 - RAMP_PX, y, 1});
}

static void paint_cells(const struct figure *figure, struct canvas *canvas)
{
    size_t count;
    const float *cells = get_items(figure->answer, "cells", sizeof *cells, &count);
    struct extremes range = {INFINITY, -INFINITY};
    for (size_t at = 0; at < count; at++) {
        if (cells[at] != 0 && isfinite(cells[at]))
            range =
                (struct extremes){fmin(range.least, cells[at]), fmax(range.greatest, cells[at])};
    }
    range.is_logarithmic = range.least > 0 && range.greatest > 1000 * range.least;
    /* Pairs that send nearly the same must look so. */
    if (range.least > 0 &&
        (range.least == range.greatest ||
         (is_matrix(figure) && range.least < range.greatest && !range.is_logarithmic)))
        range.least = 0;
    if (range.least <= range.greatest)
        paint_scale(figure, canvas, range);
    /* One pixel for each cell, stretched: cairo would take too long over 65,000 boxes. */
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, count_of(figure, COLUMNS), count_of(figure, ROWS));
    unsigned char *bytes = cairo_image_surface_get_data(image);
    for (int row = 0; bytes && row < count_of(figure, ROWS); row++) {
        uint32_t *line =
            (uint32_t *)(bytes + (ptrdiff_t)row * cairo_image_surface_get_stride(image));
        for (int column = 0; column < count_of(figure, COLUMNS); column++) {
            double value = cell_at(figure, cells, count, row, column);
            line[column] = value != 0
                               ? colour_of_ramp(canvas->theme, part_of(range, value))
                               : colour_mix(canvas->theme->background, canvas->theme->grid, 110);
        }
    }
    cairo_surface_mark_dirty(image);
    cairo_save(canvas->cr);
    cairo_translate(canvas->cr, figure->grid.x, figure->grid.y);
    cairo_scale(canvas->cr, (double)figure->grid.width / count_of(figure, COLUMNS),
                (double)figure->grid.height / count_of(figure, ROWS));
    cairo_set_source_surface(canvas->cr, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(canvas->cr), CAIRO_FILTER_NEAREST);
    cairo_paint(canvas->cr);
    cairo_restore(canvas->cr);
    cairo_surface_destroy(image);

    struct plot first = box_of(figure, 0, 0);
    for (int at = 0;
         first.width >= NUMBERED_CELL_PX && first.height >= TEXT_HEIGHT_PX && (size_t)at < count;
         at++) {
        struct plot box =
            box_of(figure, at / count_of(figure, COLUMNS), at % count_of(figure, COLUMNS));
        g_autofree char *words =
            cells[at] != 0 && isfinite(cells[at]) ? words_of_cell(figure, cells[at]) : NULL;
        if (words)
            canvas_write(canvas, words,
                         (struct text_placing){box.x + box.width / 2.0, box.y + box.height / 2.0,
                                               0.5, box.width - 2,
                                               .colour = colour_readable_on(colour_of_ramp(
                                                   canvas->theme, part_of(range, cells[at])))});
    }
}

static int label_width_px(const struct figure *figure, int axis, int at)
{
    return MIN(text_width_px(text_shared(), TEXT_NORMAL,
                             cell_text(&figure->tables[axis], (size_t)at, "label")),
               MOST_LABEL_PX);
}

static void paint_labels(const struct figure *figure, struct canvas *canvas)
{
    const struct plot *grid = &figure->grid;
    for (int row = 0, free_y = 0; row < count_of(figure, ROWS); row++) {
        struct plot box = box_of(figure, row, 0);
        if (box.y < free_y)
            continue;
        canvas_write(
            canvas, cell_text(&figure->tables[ROWS], (size_t)row, "label"),
            (struct text_placing){grid->x - 6, box.y + box.height / 2.0, 1, MOST_LABEL_PX});
        free_y = box.y + TEXT_HEIGHT_PX;
    }
    for (int column = 0, free_x = 0; column < count_of(figure, COLUMNS); column++) {
        struct plot box = box_of(figure, 0, column);
        if (box.x < free_x)
            continue;
        int width_px = box.width >= NUMBERED_CELL_PX
                           ? MIN(label_width_px(figure, COLUMNS, column), box.width - 4)
                           : label_width_px(figure, COLUMNS, column);
        int x = box.x + MAX(box.width - width_px, 0) / 2;
        if (x + width_px > canvas->width_px)
            break;
        colour_fill(canvas->cr, canvas->theme->faint_text, box.x + (box.width >> 1),
                    grid->y + grid->height, 1, 3);
        canvas_write(canvas, cell_text(&figure->tables[COLUMNS], (size_t)column, "label"),
                     (struct text_placing){x, grid->y + grid->height + 12, 0, width_px});
        free_x = x + width_px + (width_px < box.width ? 0 : 2 * FIGURE_MARGIN_PX);
    }
}

static void order_choice(const struct figure *figure, int axis, int64_t *ends)
{
    ends[0] =
        CLAMP(MIN(figure->choice[0][axis], figure->choice[1][axis]), 0, count_of(figure, axis) - 1);
    ends[1] =
        CLAMP(MAX(figure->choice[0][axis], figure->choice[1][axis]), 0, count_of(figure, axis) - 1);
}

static void paint_choice(const struct figure *figure, struct canvas *canvas)
{
    int64_t rows[2], columns[2];
    order_choice(figure, ROWS, rows);
    order_choice(figure, COLUMNS, columns);
    struct plot first = box_of(figure, rows[0], columns[0]),
                last = box_of(figure, rows[1], columns[1]);
    cairo_rectangle(canvas->cr, first.x, first.y, last.x + last.width - first.x,
                    last.y + last.height - first.y);
    colour_use(canvas->cr, canvas->theme->playhead, 1);
    cairo_set_line_width(canvas->cr, 2);
    cairo_stroke(canvas->cr);
}

static void paint(struct figure *figure, struct canvas *canvas)
{
    int rows = count_of(figure, ROWS), columns = count_of(figure, COLUMNS), y = BAR_PX;
    paint_controls(figure, canvas);
    figure->grid = (struct plot){0};
    if (rows && columns) {
        int x = FIGURE_MARGIN_PX + 6 +
                MAX(label_width_px(figure, ROWS, 0), label_width_px(figure, ROWS, rows - 1));
        struct plot *grid = &figure->grid;
        *grid = (struct plot){
            x, y,
            MAX(MIN(canvas->width_px - x - FIGURE_MARGIN_PX, columns * WIDEST_CELL_PX), columns),
            MAX(MIN(canvas->height_px - y - FOOT_PX - FIGURE_MARGIN_PX, rows * TALLEST_CELL_PX),
                rows)};
        grid->width = is_matrix(figure) ? MIN(grid->width, 2 * grid->height) : grid->width;
        paint_cells(figure, canvas);
        paint_labels(figure, canvas);
        if (figure->has_choice)
            paint_choice(figure, canvas);
        y += grid->height + FIGURE_LINE_PX;
    }
    canvas_paragraph(canvas, FIGURE_MARGIN_PX, y,
                     is_matrix(figure) ? "Senders from the top, receivers from the left."
                     : figure->answered.wants & WANT_DECADES
                         ? "Ranks from the top, durations from the left. A cell is the time spent."
                         : get_text(figure->answer, "notes"),
                     TEXT_NORMAL, canvas->theme->faint_text);
    canvas->content_height_px -= FIGURE_MARGIN_PX;
}

static bool find_area(const struct figure *figure, struct canvas *canvas, double x, double y,
                      struct area *area)
{
    if (!plot_holds(&figure->grid, x, y) || !count_of(figure, ROWS) || !count_of(figure, COLUMNS))
        return false;
    int row = (int)(plot_down(&figure->grid, y) * count_of(figure, ROWS)),
        column = (int)(plot_across(&figure->grid, x) * count_of(figure, COLUMNS));
    size_t count;
    const float *cells = get_items(figure->answer, "cells", sizeof *cells, &count);
    g_autofree char *value = words_of_cell(figure, cell_at(figure, cells, count, row, column));
    g_autofree char *tip =
        g_strdup_printf(is_matrix(figure) ? "From %s to %s: %s" : "%s, %s: %s",
                        cell_text(&figure->tables[ROWS], (size_t)row, "label"),
                        cell_text(&figure->tables[COLUMNS], (size_t)column, "label"), value);
    *area = (struct area){box_of(figure, row, column),
                          g_string_chunk_insert_const(canvas->texts, tip),
                          {.command = CHOOSE_CELL, {row, column}}};
    return true;
}

static void fit_question(G_GNUC_UNUSED const struct figure *figure, const struct canvas *canvas,
                         struct question *question)
{
    /* In steps, so that a window's every new size does not ask anew. */
    question->room = canvas->height_px < 400 ? 100 : 200;
}

static void press(struct figure *figure, const struct target *target, enum press how)
{
    char number[24];
    if (target->command == CHOOSE_CELL)
        figure_choose(figure, target, how);
    if (target->command == CHOOSE_CELL || how != PRESS_CLICK)
        return;
    figure->has_choice = false;
    g_snprintf(number, sizeof number, "%d", (int)target->arguments[0] + 1);
    if (target->command == COUNT_MESSAGES)
        figure->question.wants = target->arguments[0] ? WANT_MESSAGES : 0;
    else if (target->command == SHOW_PLANE)
        figure->question.name =
            kept_text(cell_text(&figure->tables[PLANES], (size_t)target->arguments[0], "label"));
    else
        figure->question.look.view.choice = kept_text(number);
}

static void span_of(const struct table *axis, const int64_t *ends, double *span)
{
    span[0] = real_of(table_cell(axis, (size_t)ends[0], "low"));
    span[1] = real_of(table_cell(axis, (size_t)ends[1], "high"));
}

static struct highlight highlight(const struct figure *figure)
{
    if (!figure->has_choice)
        return (struct highlight){0};
    struct chosen_cells cells;
    int64_t rows[2], columns[2], plane = get_number(figure->answer, "plane");
    order_choice(figure, ROWS, rows);
    order_choice(figure, COLUMNS, columns);
    span_of(&figure->tables[ROWS], rows, cells.objects);
    span_of(&figure->tables[COLUMNS], columns, cells.values);
    span_of(&figure->tables[PLANES], (int64_t[]){plane, plane}, cells.planes);
    if (!is_matrix(figure) && !get_number(figure->answer, "is_by_partner"))
        return (struct highlight){.view = figure->answered.look.view, cells};
    struct rank_span own = {llround(cells.objects[0]),
                            llround(cells.objects[1] - cells.objects[0])};
    struct rank_span partners = {llround(cells.values[0]),
                                 llround(cells.values[1] - cells.values[0])};
    return get_number(figure->answer, "rows_receive") ? (struct highlight){partners, own}
                                                      : (struct highlight){own, partners};
}

const struct figure_kind matrix_figure = {
    "matrix", "Communication matrix", {ASK_MATRIX}, {"rows", "columns", "planes"},
    paint,    fit_question,           press,        find_area,
    highlight};
const struct figure_kind histogram_figure = {
    "histogram", "Histogram", {ASK_HISTOGRAM}, {"rows", "columns", "planes"}, paint, fit_question,
    press,       find_area,   highlight};
