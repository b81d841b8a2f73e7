#include "viewer/chart/legend.h"

#include "analysis/cqa/notes.h"
#include "analysis/loops/profile.h"
#include "viewer/chart/loop_rows.h"

enum {
    LINE_PX = 22,
    MAX_LINES = 3,
    PADDING_PX = 8,
    SWATCH_PX = 12,
    SWATCH_GAP_PX = 6,
    ENTRY_GAP_PX = 18,
    OVERFLOW_PX = 64,
};

static const char *const message_labels[] = {
    [MESSAGES_ALL] = "Messages",
    [MESSAGES_SOME] = "Messages (a sample)",
};

/* Sets entries like words in a paragraph. */
struct flow {
    struct text *text;
    int width_px;
    int line;
    int x;
    int next_x;
};

static void flow_add(struct flow *flow, const char *label)
{
    int entry_px = SWATCH_PX + SWATCH_GAP_PX + text_width_px(flow->text, TEXT_NORMAL, label);
    flow->x = flow->next_x;
    if (flow->x > 0 && flow->x + entry_px > flow->width_px - OVERFLOW_PX) {
        flow->line++;
        flow->x = 0;
    }
    flow->next_x = flow->x + entry_px + ENTRY_GAP_PX;
}

static int compare_kinds(const void *one, const void *other, void *data)
{
    const struct timeline_kind *kinds = data;
    uint32_t left = *(const uint32_t *)one, right = *(const uint32_t *)other;
    if (MIN(left, right) < KIND_FIRST_CALL || kinds[left].count == kinds[right].count)
        return (left > right) - (left < right);
    return kinds[left].count > kinds[right].count ? -1 : 1;
}

/* Those in `wanted`, or all if it is NULL: first what is not a call, then the commonest calls. */
static GArray *list_kinds(const struct timeline *timeline, const struct kind_set *wanted)
{
    GArray *kinds = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t kind = 0; kind < MIN(timeline->kind_count, MAX_KINDS); kind++)
        if (wanted ? wanted->has[kind] : kind < KIND_FIRST_CALL || timeline->kinds[kind].count > 0)
            g_array_append_val(kinds, kind);
    g_array_sort_with_data(kinds, compare_kinds, (void *)timeline->kinds);
    return kinds;
}

int legend_height_px(struct text *text, const struct palette *palette, int width_px, bool has_loops)
{
    struct flow flow = {text, width_px};
    flow_add(&flow, message_labels[MESSAGES_SOME]);
    g_autoptr(GArray) kinds = list_kinds(palette->timeline, NULL);
    for (uint32_t i = 0; i < kinds->len && flow.line < MAX_LINES - 1; i++)
        flow_add(&flow, palette_name(palette, g_array_index(kinds, uint32_t, i)));
    return (flow.line + 1 + has_loops) * LINE_PX + 2 * PADDING_PX;
}

static int middle_y(const struct painter *painter, const struct flow *flow)
{
    return painter->plot.y + painter->plot.height + PADDING_PX + flow->line * LINE_PX + LINE_PX / 2;
}

/* Leaves cairo's current point at the corner of the entry's swatch. */
static void paint_label(const struct painter *painter, const struct flow *flow, const char *label)
{
    int x = painter->plot.x + flow->x;
    struct text_placing placing = {
        .x = x + SWATCH_PX + SWATCH_GAP_PX,
        .middle_y = middle_y(painter, flow),
        .colour = painter->theme->text,
    };
    text_draw(painter->text, painter->cr, label, placing);
    cairo_move_to(painter->cr, x, placing.middle_y - SWATCH_PX / 2.0);
}

static void paint_entry(const struct painter *painter, const struct flow *flow, const char *label,
                        uint32_t colour)
{
    paint_label(painter, flow, label);
    double x, y;
    cairo_get_current_point(painter->cr, &x, &y);
    colour_fill(painter->cr, colour_mix(colour, painter->theme->text, 48), x, y, SWATCH_PX,
                SWATCH_PX);
    colour_fill(painter->cr, colour, x + 1, y + 1, SWATCH_PX - 2, SWATCH_PX - 2);
}

/* The hottest that fit on the last line. */
static void paint_loops(const struct painter *painter, int line)
{
    const struct loop_profile *profile = painter->scene->selection->loops;
    struct flow flow = {painter->text, painter->plot.width, line};
    for (size_t index = 0; index < MIN(profile->sources.count, LOOP_COLOURS); index++) {
        uint32_t loop = profile->sources.items[index];
        g_autofree char *title = loop_title(profile->hot.loops.items[loop].row);
        flow_add(&flow, title);
        if (flow.line > line || !profile->times[loop].self_ns)
            return;
        paint_entry(painter, &flow, title, loop_colour(profile, loop));
    }
}

void legend_paint(const struct painter *painter, int height_px, const struct kind_set *painted,
                  enum messages_shown messages)
{
    struct flow flow = {painter->text, painter->plot.width};
    if (messages != MESSAGES_NONE) {
        flow_add(&flow, message_labels[messages]);
        paint_label(painter, &flow, message_labels[messages]);
        cairo_rel_line_to(painter->cr, SWATCH_PX, SWATCH_PX);
        colour_use(painter->cr, painter->theme->message, 1);
        cairo_set_line_width(painter->cr, 1.2);
        cairo_stroke(painter->cr);
    }

    int line_count =
        (height_px - 2 * PADDING_PX) / LINE_PX - (painter->scene->selection->loops != NULL);
    if (painter->scene->loop_spans->len)
        paint_loops(painter, line_count);
    g_autoptr(GArray) kinds = list_kinds(painter->scene->timeline, painted);
    for (uint32_t i = 0; i < kinds->len; i++) {
        uint32_t kind = g_array_index(kinds, uint32_t, i);
        struct flow before = flow;
        flow_add(&flow, palette_name(painter->palette, kind));
        if (flow.line >= line_count) {
            g_autofree char *rest = g_strdup_printf("+%u more", kinds->len - i);
            struct text_placing placing = {
                .x = painter->plot.x + before.next_x,
                .middle_y = middle_y(painter, &before),
                .colour = painter->theme->faint_text,
            };
            text_draw(painter->text, painter->cr, rest, placing);
            return;
        }
        paint_entry(painter, &flow, palette_name(painter->palette, kind),
                    palette_colour(painter->palette, painter->theme, kind));
    }
}
