/* The list of problems, in which one is open: with its stacks, and the lines around each location.
 */
#include "analysis/check/check.h"
#include "viewer/figures/figure.h"

#include <inttypes.h>

enum {
    BADGE_PX = 84,
    GAP_PX = 8,
    BODY_X = FIGURE_MARGIN_PX + BADGE_PX + GAP_PX,
    HEAD_PX = 2 * FIGURE_LINE_PX + GAP_PX,
    CODE_LINE_PX = 18,
    LINE_NUMBER_PX = 44,
    INDENT_PX = 16,
};

enum {
    OPEN = 1,
};

enum {
    PAGE,
    FRAMES,
    PREVIEW,
    DOUBTS,
};

static struct target place_of(const struct table *table, size_t row)
{
    return (struct target){.file = kept_text(cell_text(table, row, "file")),
                           table_cell(table, row, "line").number};
}

static int paint_preview(const struct figure *figure, struct canvas *canvas, size_t frame, int y)
{
    const struct table *preview = &figure->tables[PREVIEW];
    const struct theme *theme = canvas->theme;
    int width_px = canvas->width_px - FIGURE_MARGIN_PX - BODY_X;
    for (size_t row = 0; row < table_row_count(preview); row++) {
        if (table_cell(preview, row, "row").number != (int64_t)frame)
            continue;
        struct value line = table_cell(preview, row, "line");
        g_autofree char *number = words_of_value(line);
        bool is_own = line.number == table_cell(&figure->tables[FRAMES], frame, "line").number;
        colour_fill(
            canvas->cr,
            colour_mix(theme->background, is_own ? theme->accent : theme->text, is_own ? 40 : 10),
            BODY_X, y, width_px, CODE_LINE_PX);
        canvas_write(canvas, number,
                     (struct text_placing){BODY_X + LINE_NUMBER_PX, y + CODE_LINE_PX / 2.0, 1, 0,
                                           TEXT_FIXED, theme->faint_text});
        canvas_write(canvas, cell_text(preview, row, "text"),
                     (struct text_placing){BODY_X + LINE_NUMBER_PX + GAP_PX, y + CODE_LINE_PX / 2.0,
                                           0, MAX(width_px - LINE_NUMBER_PX - GAP_PX, 1),
                                           TEXT_FIXED});
        y += CODE_LINE_PX;
    }
    return y;
}

static int paint_frames(const struct figure *figure, struct canvas *canvas, bool is_fixed, int y)
{
    const struct table *frames = &figure->tables[FRAMES];
    int width_px = MAX(canvas->width_px - FIGURE_MARGIN_PX - BODY_X, INDENT_PX + 1);
    for (size_t row = 0; row < table_row_count(frames); row++) {
        bool is_caller = table_cell(frames, row, "frame").number;
        g_autofree char *place = problem_frame_words(frames, row),
                        *role = words_of_sentence(cell_text(frames, row, "role")),
                        *text = g_strconcat(is_caller ? "from" : role, is_caller ? " " : ": ",
                                            place, NULL);
        int top = y += is_caller ? 0 : GAP_PX / 2;
        canvas_write(canvas, text,
                     (struct text_placing){BODY_X + is_caller * INDENT_PX, y + FIGURE_LINE_PX / 2.0,
                                           0, width_px - INDENT_PX, TEXT_NORMAL,
                                           is_caller || is_fixed ? canvas->theme->faint_text
                                                                 : canvas->theme->accent});
        y = paint_preview(figure, canvas, row, y + FIGURE_LINE_PX);
        canvas_add_area(canvas, (struct plot){BODY_X, top, width_px, y - top},
                        cell_text(frames, row, "file"),
                        is_fixed ? (struct target){0} : place_of(frames, row));
    }
    return y;
}

/* An engine tells no time, so its problems lead only to their rank. */
static int paint_jump(const struct table *page, size_t row, struct canvas *canvas, int y)
{
    struct value time = table_cell(page, row, "time_s"), rank = table_cell(page, row, "rank");
    if (!time.type && !rank.type)
        return y;
    struct target target = target_of_row(page, row);
    target.has_time = true;
    target.from_ns = time.number;
    canvas_button(canvas, BODY_X, y, time.type ? "Show on the timeline" : "Show its rank", false,
                  time.type ? "Go to its time and rank"
                            : "The engine does not tell when it happened",
                  target);
    return y + FIGURE_LINE_PX + GAP_PX;
}

static void paint_head(const struct table *page, size_t row, bool is_open, struct canvas *canvas,
                       int y)
{
    const struct theme *theme = canvas->theme;
    const char *standing = problem_standing(page, row);
    uint32_t colour = g_str_equal(standing, "error")     ? theme->poor
                      : g_str_equal(standing, "warning") ? theme->fair
                      : g_str_equal(standing, "fixed")   ? theme->good
                                                         : theme->grid;
    g_autofree char *kind = words_of_name(cell_text(page, row, "kind")),
                    *place = problem_frame_words(page, row),
                    *title = g_strconcat(kind, *place ? " in " : "", place, NULL),
                    *circumstances = problem_circumstances(page, row),
                    *line = g_strconcat(circumstances, is_open ? NULL : "  ·  ",
                                        cell_text(page, row, "message"), NULL);
    int width_px = MAX(canvas->width_px - FIGURE_MARGIN_PX - BODY_X, 1);
    double middle_y = y + (GAP_PX + FIGURE_LINE_PX) / 2.0;
    colour_round(canvas->cr, colour, FIGURE_MARGIN_PX, middle_y - FIGURE_LINE_PX / 2.0 + 1,
                 BADGE_PX, FIGURE_LINE_PX - 2, GAP_PX);
    canvas_write(canvas, standing,
                 (struct text_placing){FIGURE_MARGIN_PX + BADGE_PX / 2.0, middle_y, 0.5, BADGE_PX,
                                       .colour = colour_readable_on(colour)});
    canvas_write(canvas, title, (struct text_placing){BODY_X, middle_y, 0, width_px, TEXT_STRONG});
    canvas_write(canvas, line,
                 (struct text_placing){BODY_X, middle_y + FIGURE_LINE_PX - 2, 0, width_px,
                                       .colour = theme->faint_text});
}

static int paint_problem(const struct figure *figure, struct canvas *canvas, size_t row, int y)
{
    const struct table *page = &figure->tables[PAGE];
    int64_t number = table_cell(page, row, "problem").number;
    bool is_open = number == get_number(figure->answer, "opened"),
         is_fixed = g_str_equal(problem_standing(page, row), "fixed");
    if (canvas_shows(canvas, y - 2 * HEAD_PX, 5 * HEAD_PX)) {
        struct target target = is_fixed ? (struct target){0} : place_of(page, row);
        target.command = OPEN;
        target.arguments[0] = number;
        colour_fill(canvas->cr, canvas->theme->grid, 0, y, canvas->width_px, 1);
        paint_head(page, row, is_open, canvas, y);
        canvas_add_area(canvas, (struct plot){0, y + 1, canvas->width_px, HEAD_PX - 1},
                        is_open ? NULL : cell_text(page, row, "message"), target);
    }
    y += HEAD_PX;
    if (!is_open)
        return y;
    g_autofree char *id =
        g_strconcat("To suppress it: suppress = ", cell_text(page, row, "id"), NULL);
    g_autofree char *message = words_of_sentence(cell_text(page, row, "message"));
    y = canvas_paragraph(canvas, BODY_X, y, message, TEXT_NORMAL, canvas->theme->text);
    y = is_fixed ? y : paint_jump(page, row, canvas, y + GAP_PX / 2);
    y = paint_frames(figure, canvas, is_fixed, y);
    return canvas_paragraph(canvas, BODY_X, y + GAP_PX / 2,
                            is_fixed ? "These are the lines of the earlier run."
                                     : text_or(table_cell(page, row, "reason"), id),
                            TEXT_NORMAL, canvas->theme->faint_text) +
           GAP_PX;
}

static void paint(struct figure *figure, struct canvas *canvas)
{
    const struct theme *theme = canvas->theme;
    canvas_write(canvas, get_text(figure->answer, "headline"),
                 (struct text_placing){FIGURE_MARGIN_PX, FIGURE_MARGIN_PX + FIGURE_LINE_PX / 2.0,
                                       .style = TEXT_LARGE});
    int y =
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, FIGURE_MARGIN_PX + FIGURE_LINE_PX + GAP_PX / 2,
                         get_text(figure->answer, "account"), TEXT_NORMAL, theme->faint_text);
    for (size_t row = 0; row < table_row_count(&figure->tables[DOUBTS]); row++) {
        g_autofree char *doubt = words_of_sentence(cell_text(&figure->tables[DOUBTS], row, "text"));
        y = canvas_paragraph(canvas, FIGURE_MARGIN_PX, y, doubt, TEXT_STRONG, theme->text);
    }
    size_t count = table_row_count(&figure->tables[PAGE]);
    y += GAP_PX;
    for (size_t row = 0; row < count; row++)
        y = paint_problem(figure, canvas, row, y);
    int64_t whole_count = get_number(figure->answer, "whole_count");
    g_autofree char *rest = g_strdup_printf(
        "%zu of %" PRId64 " are shown. The filters choose others.", count, whole_count);
    canvas_paragraph(canvas, FIGURE_MARGIN_PX, y + GAP_PX, (int64_t)count < whole_count ? rest : "",
                     TEXT_NORMAL, theme->faint_text);
}

static void press(struct figure *figure, const struct target *target, enum press how)
{
    if (how == PRESS_CLICK)
        figure->question.row = target->arguments[0];
}

const struct figure_kind problems_figure = {
    "problem_list", "Problems", {ASK_PROBLEMS}, {"page", "frames", "preview", "doubts"},
    paint,          NULL,       press};
