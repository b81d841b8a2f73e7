#include "viewer/figures/figure.h"

#include "analysis/views/recipe.h"

enum {
    DOT_RADIUS_PX = 5,
    BUTTON_PADDING_PX = 10,
};

struct figure figure_of_kind(const struct figure_kind *kind)
{
    struct figure figure = {kind, kind->question};
    figure.question.name = kept_text(kind->question.name);
    return figure;
}

struct figure figure_named(const char *name, struct view_file view)
{
    static const struct figure_kind *const kinds[] = {
        &efficiency_figure, &findings_figure, &flame_figure, &busy_cores_figure, &matrix_figure,
        &histogram_figure,  &moment_figure,   &loop_figure,  &assembly_figure,   &problems_figure};
    const struct recipe *recipe =
        g_ascii_strcasecmp(name, "computing_duration") == 0 ? &recipe_computing_duration
        : g_ascii_strcasecmp(name, "call_duration") == 0    ? &recipe_call_duration
                                                            : NULL;
    g_autofree char *text = recipe ? recipe_write(recipe, NULL) : NULL;
    const struct figure_kind *kind = recipe ? &histogram_figure : &table_figure;
    for (size_t at = 0; at < G_N_ELEMENTS(kinds); at++)
        kind = g_ascii_strcasecmp(name, kinds[at]->name) == 0 ? kinds[at] : kind;
    struct figure figure = figure_of_kind(kind);
    if (kind == &table_figure)
        figure.question.name = kept_text(name);
    if (recipe)
        figure.question.wants = WANT_DECADES;
    if (kind == &histogram_figure)
        figure.question.look.view =
            recipe ? (struct view_file){kept_text(recipe->name), kept_text(text)} : view;
    return figure;
}

void figure_take(struct figure *figure, const struct question *question, GVariant *answer)
{
    GVariant *old = figure->answer;
    figure->answered = *question;
    figure->answer = answer ? g_variant_ref(answer) : NULL;
    for (int at = 0; at < FIGURE_TABLES && figure->kind->tables[at]; at++)
        get_table(answer, figure->kind->tables[at], &figure->tables[at]);
    if (old)
        g_variant_unref(old);
}

void figure_release(struct figure *figure)
{
    g_clear_pointer(&figure->answer, g_variant_unref);
    for (int at = 0; at < FIGURE_TABLES; at++)
        table_release(&figure->tables[at]);
}

void figure_paint(struct figure *figure, struct canvas *canvas)
{
    canvas_release(canvas);
    canvas->areas = g_array_new(false, false, sizeof(struct area));
    canvas->texts = g_string_chunk_new(4096);
    canvas->content_width_px = canvas->content_height_px = 0;
    colour_fill(canvas->cr, canvas->theme->background, 0, 0, canvas->width_px, canvas->height_px);
    cairo_save(canvas->cr);
    cairo_translate(canvas->cr, -canvas->left, -canvas->top);
    if (figure->answer || figure->kind == &event_figure)
        figure->kind->paint(figure, canvas);
    cairo_restore(canvas->cr);
}

void canvas_release(struct canvas *canvas)
{
    g_clear_pointer(&canvas->areas, g_array_unref);
    g_clear_pointer(&canvas->texts, g_string_chunk_free);
}

void canvas_add_area(struct canvas *canvas, struct plot box, const char *tip, struct target target)
{
    struct area area = {box, tip && *tip ? g_string_chunk_insert(canvas->texts, tip) : NULL,
                        target};
    g_array_append_val(canvas->areas, area);
}

void canvas_write(const struct canvas *canvas, const char *text, struct text_placing placing)
{
    placing.colour = placing.colour ? placing.colour : canvas->theme->text;
    if (*text && canvas_shows(canvas, (int)placing.middle_y - FIGURE_LINE_PX, 2 * FIGURE_LINE_PX))
        text_draw(text_shared(), canvas->cr, text, placing);
}

int canvas_paragraph(struct canvas *canvas, int x, int y, const char *text, enum text_style style,
                     uint32_t colour)
{
    if (*text)
        y += 5 + text_draw_wrapped(text_shared(), canvas->cr, text,
                                   (struct text_placing){x, y + FIGURE_LINE_PX / 2.0, 0,
                                                         canvas->width_px - x - FIGURE_MARGIN_PX,
                                                         style, colour});
    canvas->content_height_px = MAX(canvas->content_height_px, y + FIGURE_MARGIN_PX);
    return y;
}

int canvas_heading(struct canvas *canvas, int y, const char *text)
{
    y += FIGURE_MARGIN_PX / 2;
    canvas_write(canvas, text,
                 (struct text_placing){FIGURE_MARGIN_PX, y + FIGURE_LINE_PX / 2.0, 0,
                                       canvas->width_px - 2 * FIGURE_MARGIN_PX, TEXT_STRONG});
    return y + FIGURE_LINE_PX;
}

void canvas_gauge(const struct canvas *canvas, struct plot box, double part, uint32_t colour)
{
    colour_round(canvas->cr, canvas->theme->grid, box.x, box.y, box.width, box.height, 3);
    if (part > 0)
        colour_round(canvas->cr, colour, box.x, box.y, CLAMP(part * box.width, 2, box.width),
                     box.height, 3);
}

void canvas_dot(const struct canvas *canvas, int x, double middle_y, const char *name,
                int64_t family)
{
    colour_round(canvas->cr, palette_colour(palette_shared(), canvas->theme, name, family), x,
                 middle_y - DOT_RADIUS_PX, 2 * DOT_RADIUS_PX, 2 * DOT_RADIUS_PX, DOT_RADIUS_PX);
}

int canvas_button(struct canvas *canvas, int x, int y, const char *label, bool is_on,
                  const char *tip, struct target target)
{
    struct plot box = {
        x, y, MIN(text_width_px(text_shared(), TEXT_NORMAL, label), 260) + 2 * BUTTON_PADDING_PX,
        FIGURE_LINE_PX + 2};
    uint32_t colour = is_on ? canvas->theme->accent : canvas->theme->grid;
    colour_round(canvas->cr, colour, box.x, box.y, box.width, box.height, 6);
    canvas_write(canvas, label,
                 (struct text_placing){x + BUTTON_PADDING_PX, y + box.height / 2.0, 0,
                                       box.width - 2 * BUTTON_PADDING_PX,
                                       .colour = colour_readable_on(colour)});
    canvas_add_area(canvas, box, tip, target);
    return x + box.width + 4;
}

struct target target_of_row(const struct table *table, size_t row)
{
    struct value rank = table_cell(table, row, "rank"), line = table_cell(table, row, "line");
    struct target target = {.whose = rank.type == VALUE_ID ? AT_RANK : AT_PLACES,
                            rank.number,
                            kept_text(cell_text(table, row, "file")),
                            line.type == VALUE_ID ? line.number
                                                  : table_cell(table, row, "first_line").number,
                            kept_text(cell_text(table, row, "module")),
                            kept_text(cell_text(table, row, "loop"))};
    const char *site = text_or(line, cell_text(table, row, "site")), *colon = strrchr(site, ':');
    guint64 number;
    if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, INT32_MAX, &number, NULL)) {
        g_autofree char *file = g_strndup(site, (size_t)(colon - site));
        target.file = kept_text(file);
        target.line = (int64_t)number;
    }
    return target;
}

void figure_choose(struct figure *figure, const struct target *target, enum press press)
{
    if (press != PRESS_EXTEND || !figure->has_choice)
        memcpy(figure->choice[0], target->arguments, sizeof target->arguments);
    memcpy(figure->choice[1], target->arguments, sizeof target->arguments);
    figure->has_choice = true;
}
