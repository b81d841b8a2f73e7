/* The run at the playhead: the machine's cores, what each rank is doing, and the messages in
 * flight. */
#include "viewer/figures/figure.h"

#include <inttypes.h>

enum {
    ROWS,
    MESSAGES,
    CORES,
};

enum {
    LINE_PX = 20,
    SEAT_PX = 22,
    SMALL_SEAT_PX = 10,
    MOST_LARGE_SEATS = 64,
    CORE_PADDING_PX = 2,
    CORE_GAP_PX = 4,
    MOST_LISTED = 12,
};

static struct target target_of(const struct table *table, size_t row)
{
    struct value own = table_cell(table, row, "row"), time = table_cell(table, row, "time");
    return (struct target){time.type, time.number - 1, 0, own.type ? AT_ROW : AT_PLACES,
                           own.number};
}

static int paint_rest(struct canvas *canvas, int y, int64_t count)
{
    g_autofree char *number = words_of_amount(VALUE_COUNT, (double)count),
                    *words = g_strconcat("and ", number, " more", NULL);
    if (count > 0)
        canvas_write(canvas, words,
                     (struct text_placing){FIGURE_MARGIN_PX, y + LINE_PX / 2.0,
                                           .colour = canvas->theme->faint_text});
    return y + (count > 0) * LINE_PX;
}

static int paint_rows(const struct figure *figure, struct canvas *canvas, int y)
{
    const struct table *table = &figure->tables[ROWS];
    size_t count = table_row_count(table);
    int label_px = 0, right = canvas->width_px - FIGURE_MARGIN_PX;
    for (size_t row = 0; row < count; row++)
        label_px = MAX(label_px,
                       text_width_px(text_shared(), TEXT_NORMAL, cell_text(table, row, "label")));
    y = canvas_heading(canvas, y, "Ranks");
    for (size_t row = 0; row < count; row++, y += LINE_PX) {
        const char *activity = cell_text(table, row, "activity"),
                   *site = cell_text(table, row, "site");
        struct target target = target_of(table, row);
        g_autofree char *tip = g_strconcat(activity, *site ? "\n" : "", site, NULL);
        canvas_add_area(canvas, (struct plot){0, y, canvas->width_px, LINE_PX}, tip, target);
        if (!canvas_shows(canvas, y, LINE_PX))
            continue;
        int x = FIGURE_MARGIN_PX + label_px + 24,
            used_px = MIN(text_width_px(text_shared(), TEXT_NORMAL, activity), right - x);
        double middle_y = y + LINE_PX / 2.0;
        if (target.row == figure->answered.row)
            colour_fill(canvas->cr,
                        colour_mix(canvas->theme->background, canvas->theme->accent, 40), 0, y,
                        canvas->width_px, LINE_PX);
        canvas_write(canvas, cell_text(table, row, "label"),
                     (struct text_placing){FIGURE_MARGIN_PX + label_px, middle_y, 1});
        canvas_dot(canvas, x - 16, middle_y, activity, table_cell(table, row, "family").number);
        canvas_write(canvas, activity, (struct text_placing){x, middle_y, 0, right - x});
        if (text_width_px(text_shared(), TEXT_NORMAL, site) < right - x - used_px - 8 &&
            !g_str_equal(site, activity))
            canvas_write(
                canvas, site,
                (struct text_placing){right, middle_y, 1, .colour = canvas->theme->faint_text});
    }
    return paint_rest(canvas, y, get_number(figure->answer, "row_count") - (int64_t)count);
}

static int paint_messages(const struct figure *figure, struct canvas *canvas, int y)
{
    const struct table *table = &figure->tables[MESSAGES];
    size_t count = table_row_count(table);
    bool are_all =
        get_number(figure->answer, "receiver_count") == get_number(figure->answer, "row_count");
    g_autofree char *heading =
        g_strdup_printf("Messages in flight: %s%zu", are_all ? "" : "at least ", count);
    y = canvas_heading(canvas, y, heading);
    for (size_t row = 0; row < MIN(count, MOST_LISTED); row++, y += LINE_PX) {
        g_autofree char *who = g_strconcat(cell_text(table, row, "sender"), " → ",
                                           cell_text(table, row, "receiver"), NULL);
        g_autofree char *size = words_of_value(table_cell(table, row, "bytes"));
        int gauge_px = canvas->width_px / 4, right = canvas->width_px - FIGURE_MARGIN_PX;
        canvas_write(canvas, who, (struct text_placing){FIGURE_MARGIN_PX, y + LINE_PX / 2.0});
        canvas_write(canvas, size,
                     (struct text_placing){right - gauge_px - 8, y + LINE_PX / 2.0, 1,
                                           .colour = canvas->theme->faint_text});
        canvas_gauge(canvas, (struct plot){right - gauge_px, y + 7, gauge_px, 6},
                     real_of(table_cell(table, row, "share")), canvas->theme->accent);
        canvas_add_area(canvas, (struct plot){0, y, canvas->width_px, LINE_PX},
                        "Go to where it is received", target_of(table, row));
    }
    return paint_rest(canvas, y, (int64_t)count - MOST_LISTED);
}

static bool differs(const struct table *table, size_t row, size_t other, const char *column)
{
    struct value one = table_cell(table, row, column), next = table_cell(table, other, column);
    return one.type == VALUE_TEXT ? !g_str_equal(one.text, text_or(next, ""))
                                  : !one.type || one.number != next.number;
}

static void paint_seat(const struct table *table, size_t row, struct canvas *canvas,
                       struct plot box)
{
    const char *label = cell_text(table, row, "label"),
               *activity = cell_text(table, row, "activity");
    int64_t family = table_cell(table, row, "family").number;
    uint32_t colour = *label ? palette_colour(palette_shared(), canvas->theme, activity, family)
                             : canvas->theme->background;
    colour_fill(canvas->cr, colour, box.x, box.y, box.width, box.height);
    if (box.height == SEAT_PX && text_width_px(text_shared(), TEXT_NORMAL, label) <= box.width)
        canvas_write(canvas, label,
                     (struct text_placing){box.x + box.width / 2.0, box.y + box.height / 2.0, 0.5,
                                           .colour = colour_readable_on(colour)});
    g_autoptr(GString) tip = g_string_new(NULL);
    g_string_printf(tip, *label ? "Rank %s: %s" : "No thread of this run%s%s", label, activity);
    if (table_cell(table, row, "cpu").type)
        g_string_append_printf(
            tip, "\nPackage %" PRId64 ", core %" PRId64 ", CPU %" PRId64 "%s",
            table_cell(table, row, "package").number, table_cell(table, row, "core").number,
            table_cell(table, row, "cpu").number,
            *label && !table_cell(table, row, "bound").number ? "; it may also run on others" : "");
    canvas_add_area(canvas, box, tip->str, target_of(table, row));
}

/* A line for each package, and a frame for each core. */
static int paint_cores(const struct figure *figure, struct canvas *canvas, int y)
{
    const struct table *table = &figure->tables[CORES];
    size_t count = table_row_count(table);
    int side = count > MOST_LARGE_SEATS ? SMALL_SEAT_PX : SEAT_PX,
        pitch = side + 2 * CORE_PADDING_PX + CORE_GAP_PX, x = FIGURE_MARGIN_PX;
    int width = side + (side == SEAT_PX) * 6,
        most = MAX((canvas->width_px - 2 * FIGURE_MARGIN_PX) / (width + 1), 1);
    for (size_t first = 0, end; first < count; first = end) {
        bool is_new_host = !first || differs(table, first, first - 1, "host");
        for (end = first + 1;
             end < count && end - first < (size_t)most && !differs(table, first, end, "host") &&
             !differs(table, first, end, "package") && !differs(table, first, end, "core");)
            end++;
        int core_px = (int)(end - first) * (width + 1) - 1 + 2 * CORE_PADDING_PX;
        if (is_new_host || x + core_px > canvas->width_px - FIGURE_MARGIN_PX ||
            (table_cell(table, first, "package").type &&
             differs(table, first, first - 1, "package"))) {
            y += first ? pitch : 0;
            x = FIGURE_MARGIN_PX;
        }
        if (is_new_host)
            y = canvas_heading(canvas, y,
                               *cell_text(table, first, "host") ? cell_text(table, first, "host")
                                                                : "An unknown host");
        colour_fill(canvas->cr, colour_mix(canvas->theme->grid, canvas->theme->text, 24), x, y,
                    core_px, side + 2 * CORE_PADDING_PX);
        for (size_t row = first; row < end; row++)
            paint_seat(table, row, canvas,
                       (struct plot){x + CORE_PADDING_PX + (int)(row - first) * (width + 1),
                                     y + CORE_PADDING_PX, width, side});
        x += core_px + CORE_GAP_PX;
    }
    return y + (count ? pitch : 0);
}

/* What changes its height comes last, so that the rest keeps still. A large map would push the
 * ranks out of sight. */
static void paint(struct figure *figure, struct canvas *canvas)
{
    int y = table_row_count(&figure->tables[CORES]) > MOST_LARGE_SEATS
                ? paint_cores(figure, canvas, paint_rows(figure, canvas, 0))
                : paint_rows(figure, canvas, paint_cores(figure, canvas, 0));
    canvas->content_height_px = paint_messages(figure, canvas, y) + FIGURE_MARGIN_PX;
}

static void fit_question(G_GNUC_UNUSED const struct figure *figure, const struct canvas *canvas,
                         struct question *question)
{
    question->room = MAX(canvas->height_px / 3 / LINE_PX, 4);
}

const struct figure_kind moment_figure = {
    "now", "At the playhead", {ASK_MOMENT, WANT_LISTS}, {"rows", "messages", "cores"},
    paint, fit_question};
