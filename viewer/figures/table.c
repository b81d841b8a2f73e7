/* Any table of the registry. Only the rows around those in view are asked for. */
#include "analysis/table/page.h"
#include "viewer/figures/figure.h"

enum {
    ROW_PX = 24,
    HEAD_PX = 30,
    PADDING_PX = 9,
    INDENT_PX = 14,
    DOT_PX = 16,
    WIDEST_PX = 560,
    NARROWEST_CUT_PX = 200,
    ROWS_PER_STEP = 50,
    /* Shaping every cell to measure it would take too long. */
    TENTHS_PER_LETTER = 76,
};

enum {
    CHOOSE_ROW = 1,
    SORT,
    OPEN_OR_CLOSE,
};

struct shown_column {
    size_t index;
    int x;
    int width_px;
    bool is_left;
    bool has_tree;
};

static void fit_question(G_GNUC_UNUSED const struct figure *figure, const struct canvas *canvas,
                         struct question *question)
{
    question->first = MAX(canvas->top / ROW_PX / ROWS_PER_STEP - 1, 0) * ROWS_PER_STEP;
    question->count = (canvas->height_px / ROW_PX / ROWS_PER_STEP + 4) * ROWS_PER_STEP;
}

static int depth_of(const struct table *table, size_t row)
{
    size_t column = table_depth_column(table);
    return column < table->column_count && row < table_row_count(table)
               ? (int)CLAMP(table_row(table, row)[column].number, 0, 40)
               : 0;
}

static char *words_of_cell(const struct table *table, size_t row, size_t column)
{
    struct value value = table_row(table, row)[column];
    const char *name = table->columns[column].name;
    return value.type != VALUE_TEXT      ? words_of_value(value)
           : g_str_equal(name, "metric") ? words_of_name(value.text)
           : g_str_equal(name, "file") || g_str_equal(name, "module")
               ? g_path_get_basename(value.text)
               : g_strdup(value.text);
}

/* 0 if it is empty. */
static int measure(const struct table *table, const struct shown_column *column, int widest_px)
{
    g_autofree char *title = words_of_name(table->columns[column->index].name);
    int width_px = text_width_px(text_shared(), TEXT_STRONG, title) + DOT_PX;
    bool has_values = !table_row_count(table);
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_autofree char *words = words_of_cell(table, row, column->index);
        has_values |= *words;
        width_px = MAX(width_px, (int)MIN(g_utf8_strlen(words, -1) * TENTHS_PER_LETTER / 10 +
                                              column->is_left * DOT_PX,
                                          widest_px) +
                                     column->has_tree * (depth_of(table, row) + 1) * INDENT_PX);
    }
    return has_values * (width_px + 2 * PADDING_PX);
}

/* A tree's name comes first, wherever it stands. */
static GArray *lay_out(const struct table *table, int room_px)
{
    GArray *columns = g_array_new(false, false, sizeof(struct shown_column));
    bool needs_tree = table_depth_column(table) < table->column_count;
    for (size_t index = 0; index < table->column_count; index++) {
        const struct column *own = &table->columns[index];
        struct shown_column column = {index, .is_left = own->type == VALUE_TEXT ||
                                                        own->type == VALUE_MIXED};
        if (own->use == COLUMN_DEPTH || own->use == COLUMN_PATH)
            continue;
        column.has_tree = needs_tree && own->type == VALUE_TEXT;
        needs_tree &= !column.has_tree;
        if ((column.width_px =
                 measure(table, &column, CLAMP(room_px * 2 / 5, NARROWEST_CUT_PX, WIDEST_PX))))
            g_array_insert_vals(columns, column.has_tree ? 0 : columns->len, &column, 1);
    }
    for (guint at = 0, x = FIGURE_MARGIN_PX - PADDING_PX; at < columns->len; at++) {
        g_array_index(columns, struct shown_column, at).x = (int)x;
        x += (guint)g_array_index(columns, struct shown_column, at).width_px;
    }
    return columns;
}

static char *closed_entry(const char *path)
{
    return g_strconcat("\n", path, "\n", NULL);
}

static void paint_branch(const struct figure *figure, struct canvas *canvas, size_t row,
                         struct plot box)
{
    const struct table *table = figure->tables;
    const char *path = cell_text(table, row, "path");
    g_autofree char *entry = closed_entry(path);
    bool is_closed = figure->answered.closed && strstr(figure->answered.closed, entry);
    if (!*path || (!is_closed && depth_of(table, row + 1) <= depth_of(table, row)))
        return;
    double x = box.x + box.width / 2.0, y = box.y + box.height / 2.0;
    colour_use(canvas->cr, canvas->theme->faint_text, 1);
    cairo_move_to(canvas->cr, x - (is_closed ? 2 : 4), y - (is_closed ? 4 : 2));
    cairo_rel_line_to(canvas->cr, is_closed ? 0 : 8, is_closed ? 8 : 0);
    cairo_rel_line_to(canvas->cr, is_closed ? 5 : -4, is_closed ? -4 : 5);
    cairo_fill(canvas->cr);
    canvas_add_area(canvas, box, is_closed ? "Open this branch" : "Close this branch",
                    (struct target){.command = OPEN_OR_CLOSE, .word = kept_text(path)});
}

static void paint_cell(const struct figure *figure, struct canvas *canvas, size_t row,
                       const struct shown_column *column, int y, GString *tip)
{
    const struct table *table = figure->tables;
    struct value value = table_row(table, row)[column->index];
    g_autofree char *words = words_of_cell(table, row, column->index);
    int x = column->x + PADDING_PX, right = column->x + column->width_px - PADDING_PX;
    if (column->has_tree) {
        x += (depth_of(table, row) + 1) * INDENT_PX;
        paint_branch(figure, canvas, row, (struct plot){x - INDENT_PX - 2, y, INDENT_PX, ROW_PX});
    }
    if (value.type == VALUE_RATIO && !column->is_left)
        colour_fill(canvas->cr, colour_mix(canvas->theme->background, canvas->theme->accent, 64),
                    x - 3, y + 4, (right - x + 6) * (value.real > 0 ? MIN(value.real, 1) : 0),
                    ROW_PX - 8);
    if (value.type == VALUE_TEXT && palette_knows_call(palette_shared(), value.text)) {
        canvas_dot(canvas, x, y + ROW_PX / 2.0, value.text, FAMILY_ANY);
        x += DOT_PX;
    }
    if (value.type == VALUE_TEXT &&
        (g_utf8_strlen(words, -1) * TENTHS_PER_LETTER / 10 > right - x ||
         (*value.text == '/' && !g_str_equal(words, value.text))))
        g_string_append_printf(tip, "%s%s", tip->len ? "\n" : "", value.text);
    canvas_write(canvas, words,
                 (struct text_placing){column->is_left ? x : right, y + ROW_PX / 2.0,
                                       !column->is_left, right - x + PADDING_PX});
}

static bool is_in_view(const struct canvas *canvas, const struct shown_column *column)
{
    return column->x + column->width_px > canvas->left &&
           column->x < canvas->left + canvas->width_px;
}

static void paint_row(const struct figure *figure, struct canvas *canvas, size_t row,
                      const GArray *columns)
{
    int64_t number = figure->answered.first + (int64_t)row;
    struct plot box = {canvas->left, HEAD_PX + (int)number * ROW_PX, canvas->width_px, ROW_PX};
    if (!canvas_shows(canvas, box.y - 2 * ROW_PX, 5 * ROW_PX))
        return;
    bool is_chosen = figure->has_choice &&
                     (number - figure->choice[0][0]) * (number - figure->choice[1][0]) <= 0;
    if (is_chosen || number % 2)
        colour_fill(canvas->cr,
                    colour_mix(canvas->theme->background,
                               is_chosen ? canvas->theme->accent : canvas->theme->text,
                               is_chosen ? 56 : 8),
                    box.x, box.y, box.width, box.height);
    struct target target = target_of_row(figure->tables, row);
    target.command = CHOOSE_ROW;
    target.arguments[0] = number;
    guint area = canvas->areas->len;
    canvas_add_area(canvas, box, NULL, target);
    g_autoptr(GString) tip = g_string_new(NULL);
    for (guint at = 0; at < columns->len; at++) {
        if (is_in_view(canvas, &g_array_index(columns, struct shown_column, at)))
            paint_cell(figure, canvas, row, &g_array_index(columns, struct shown_column, at), box.y,
                       tip);
    }
    g_array_index(canvas->areas, struct area, area).tip =
        tip->len ? g_string_chunk_insert(canvas->texts, tip->str) : NULL;
}

static void paint_head(const struct figure *figure, struct canvas *canvas, const GArray *columns)
{
    colour_fill(canvas->cr, canvas->theme->background, canvas->left, canvas->top, canvas->width_px,
                HEAD_PX);
    colour_fill(canvas->cr, canvas->theme->grid, canvas->left, canvas->top + HEAD_PX - 1,
                canvas->width_px, 1);
    for (guint at = 0; at < columns->len; at++) {
        const struct shown_column *column = &g_array_index(columns, struct shown_column, at);
        const struct column *own = &figure->tables->columns[column->index];
        bool is_sorted = !g_strcmp0(own->name, figure->answered.column);
        g_autofree char *name = words_of_name(own->name);
        g_autofree char *title = g_strconcat(name,
                                             !is_sorted                               ? NULL
                                             : figure->answered.wants & WANT_BACKWARD ? " ↓"
                                                                                      : " ↑",
                                             NULL);
        canvas_write(
            canvas, title,
            (struct text_placing){column->is_left ? column->x + PADDING_PX
                                                  : column->x + column->width_px - PADDING_PX,
                                  canvas->top + HEAD_PX / 2.0, !column->is_left,
                                  .style = TEXT_STRONG, is_sorted ? canvas->theme->accent : 0});
        canvas_add_area(canvas, (struct plot){column->x, canvas->top, column->width_px, HEAD_PX},
                        own->help,
                        (struct target){.command = SORT,
                                        {!column->is_left && own->type != VALUE_ID},
                                        kept_text(own->name)});
        canvas->content_width_px = column->x + column->width_px;
    }
}

static void paint(struct figure *figure, struct canvas *canvas)
{
    g_autoptr(GArray) columns = lay_out(figure->tables, canvas->width_px);
    int64_t count = CLAMP(get_number(figure->answer, "row_count"), 0, MOST_SORTED_ROWS),
            whole_count = get_number(figure->answer, "whole_count");
    for (size_t row = 0; row < table_row_count(figure->tables); row++)
        paint_row(figure, canvas, row, columns);
    int end_y = canvas->content_height_px = HEAD_PX + (int)count * ROW_PX;
    g_autofree char *whole = words_of_amount(VALUE_COUNT, (double)whole_count);
    g_autofree char *rest =
        g_strdup_printf("These are the first of %s rows. An export has them all.", whole);
    if (!count || whole_count > MOST_SORTED_ROWS)
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, end_y + PADDING_PX,
                         count ? rest
                               : "There is nothing of this kind in the chosen time and ranks.",
                         TEXT_NORMAL, canvas->theme->faint_text);
    paint_head(figure, canvas, columns);
}

/* A column's usual way, then the other, then the table's own order. */
static void sort_by(struct figure *figure, const char *column, bool usually_descends)
{
    struct question *question = &figure->question;
    bool is_again = question->column == column, descends = question->wants & WANT_BACKWARD;
    question->column = is_again && descends != usually_descends ? NULL : column;
    question->wants = question->column && usually_descends != is_again ? WANT_BACKWARD : 0;
}

static void press(struct figure *figure, const struct target *target, enum press how)
{
    if (target->command == CHOOSE_ROW)
        figure_choose(figure, target, how);
    if (target->command == CHOOSE_ROW || how != PRESS_CLICK)
        return;
    figure->has_choice = false;
    if (target->command == SORT) {
        sort_by(figure, target->word, target->arguments[0]);
        return;
    }
    g_autofree char *entry = closed_entry(target->word);
    g_autoptr(GString) closed = g_string_new(figure->question.closed);
    if (!g_string_replace(closed, entry, "", 1))
        g_string_append(closed, entry);
    figure->question.closed = kept_text(closed->str);
}

const struct figure_kind table_figure = {"table", "Table",      {ASK_TABLE}, {"page"},
                                         paint,   fit_question, press};
const struct figure_kind survey_figure = {
    "loops", "Loop survey", {ASK_TABLE, .name = "loops"}, {"page"}, paint, fit_question, press};
