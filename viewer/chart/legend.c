#include "viewer/chart/legend.h"

#include "viewer/chart/rows.h"
#include "viewer/chart/words.h"

enum {
    SWATCH_PX = 12,
    SWATCH_GAP_PX = 6,
    ENTRY_GAP_PX = 16,
    WIDEST_LABEL_PX = 300,
    OVERFLOW_PX = 64,
    RAMP_PX = 180,
};

/* Sets entries like words in a paragraph. */
struct flow {
    const struct painter *painter;
    int last_line;
    int line;
    int x;
    unsigned left_out;
};

static int middle_y(const struct flow *flow)
{
    return flow->painter->plot.y + flow->painter->plot.height + LEGEND_PADDING_PX +
           flow->line * LEGEND_LINE_PX + LEGEND_LINE_PX / 2;
}

static void add_words(struct flow *flow, const char *words, uint32_t colour, int gap_px)
{
    const struct painter *painter = flow->painter;
    text_draw(painter->text, painter->cr, words,
              (struct text_placing){painter->plot.x + flow->x, middle_y(flow),
                                    .max_width_px = WIDEST_LABEL_PX, .colour = colour});
    flow->x += MIN(text_width_px(painter->text, TEXT_NORMAL, words), WIDEST_LABEL_PX) + gap_px;
}

/* A swatch that is not square stands for a line. */
static void add_entry(struct flow *flow, const char *label, uint32_t colour, int width_px,
                      int height_px)
{
    const struct painter *painter = flow->painter;
    int entry_px =
        SWATCH_PX + SWATCH_GAP_PX +
        (flow->left_out ? 0
                        : MIN(text_width_px(painter->text, TEXT_NORMAL, label), WIDEST_LABEL_PX));
    bool is_full =
        flow->x && flow->x + entry_px >
                       painter->plot.width - (flow->line == flow->last_line ? OVERFLOW_PX : 0);
    if (flow->left_out || (is_full && flow->line == flow->last_line)) {
        flow->left_out++;
        return;
    }
    flow->line += is_full;
    flow->x = is_full ? 0 : flow->x;
    int x = painter->plot.x + flow->x + (SWATCH_PX - width_px) / 2,
        y = middle_y(flow) - height_px / 2;
    colour_fill(painter->cr,
                colour_mix(colour, painter->theme->text, width_px == height_px ? 48 : 0), x, y,
                width_px, height_px);
    if (width_px == height_px)
        colour_fill(painter->cr, colour, x + 1, y + 1, width_px - 2, height_px - 2);
    flow->x += SWATCH_PX + SWATCH_GAP_PX;
    add_words(flow, label, painter->theme->text, ENTRY_GAP_PX);
}

static void add_keys(struct flow *flow, const struct layer *layer, const struct key_set *keys)
{
    g_autoptr(GArray) order = legend_order(&layer->legend);
    for (guint at = 0; at < order->len; at++) {
        uint32_t key = g_array_index(order, uint32_t, at);
        if (keys->has[key])
            add_entry(flow, layer_key_name(layer, key),
                      painter_key_colour(flow->painter, layer, key), SWATCH_PX, SWATCH_PX);
    }
    g_autofree char *rest = g_strdup_printf("+%u more", flow->left_out);
    if (flow->left_out)
        add_words(flow, rest, flow->painter->theme->faint_text, 0);
}

static void add_scale(struct flow *flow, const struct scale *own)
{
    const struct painter *painter = flow->painter;
    const struct look *look = &painter->scene->question.look;
    struct scale scale = own->type ? *own : (struct scale){0, 1, false, VALUE_RATIO};
    g_autofree char *least = words_of_amount((enum value_type)scale.type, scale.least);
    g_autofree char *greatest = words_of_amount((enum value_type)scale.type, scale.greatest);
    bool is_line = look->style == AS_LINE && painter_bar(painter, 0).height >= TALL_BAR_PX;
    add_words(flow, least, painter->theme->text, SWATCH_GAP_PX);
    for (int x = 0; !is_line && x < RAMP_PX; x++)
        colour_fill(painter->cr, rows_level_colour(painter, 1 + x * TOP_LEVEL / RAMP_PX),
                    painter->plot.x + flow->x + x, middle_y(flow) - SWATCH_PX / 2.0,
                    x + 1 < RAMP_PX ? 2 : 1, SWATCH_PX);
    if (is_line)
        add_words(flow, "at the bottom of a row, to", painter->theme->faint_text, 0);
    flow->x += (is_line ? 0 : RAMP_PX) + SWATCH_GAP_PX;
    add_words(flow, greatest, painter->theme->text, SWATCH_GAP_PX);
    if (scale.is_capped)
        add_words(flow, "or more", painter->theme->text, SWATCH_GAP_PX);
    add_words(flow,
              !own->type ? (look_is_of_calls(look) ? "of the time in calls" : "of the time")
              : look->colouring == BY_COUNTER ? "a second; the most in each pixel"
              : scale.is_logarithmic          ? "logarithmic; the longest in each pixel"
                                              : "the most in each pixel",
              painter->theme->faint_text, ENTRY_GAP_PX);
}

static void add_lines(struct flow *flow, enum messages_shown messages)
{
    const struct scene *scene = flow->painter->scene;
    const struct theme *theme = flow->painter->theme;
    const struct highlight *highlight = &scene->question.highlight;
    if (highlight->view.text)
        add_entry(flow, "Chosen cells", theme->accent, SWATCH_PX, SWATCH_PX);
    if (messages != MESSAGES_NONE)
        add_entry(
            flow,
            highlight->senders.count
                ? (messages == MESSAGES_SOME ? "Chosen messages (a sample)" : "Chosen messages")
            : messages == MESSAGES_SOME ? "Messages (a sample)"
                                        : "Messages",
            highlight->senders.count ? theme->accent : theme->message, SWATCH_PX, 1);
    if (scene->collectives.count || scene->collectives.are_some)
        add_entry(flow,
                  scene->collectives.are_some ? "Collectives: zoom in to see them"
                                              : "Collectives, and who came last",
                  theme->text, 1, SWATCH_PX);
    if (scene->path.count)
        add_entry(flow, scene->path.are_some ? "Critical path (its long pieces)" : "Critical path",
                  theme->path, SWATCH_PX, 3);
    if (table_row_count(&scene->outliers))
        add_entry(flow, "Unusual ranks", theme->poor, SWATCH_PX / 2, SWATCH_PX / 2);
}

void legend_paint(const struct painter *painter, int line_count, const struct key_set *keys,
                  const struct key_set *loops, enum messages_shown messages)
{
    const struct scene *scene = painter->scene;
    const struct layer *layer = &scene->layers[LAYER_MAIN];
    bool has_loop_line = line_count > 1 && memchr(loops->has, true, MAX_KEYS);
    struct flow flow = {painter, line_count - 1 - has_loop_line};
    bool is_empty = layer->band_count && table_row_count(&layer->legend) == 1 &&
                    (!layer->scale.type ||
                     (!layer->shares[0] && memcmp(layer->shares, layer->shares + 1,
                                                  MAX(layer_spot_count(layer), 1) - 1) == 0));
    if (is_empty)
        add_words(&flow, "There is nothing of this kind in view.", painter->theme->faint_text,
                  ENTRY_GAP_PX);
    else if (layer->scale.type || scene->question.look.style != AS_COLOURS)
        add_scale(&flow, &layer->scale);
    else if (look_is_of_calls(&scene->question.look))
        add_entry(&flow, "Computing", painter->theme->computing, SWATCH_PX, SWATCH_PX);
    add_lines(&flow, messages);
    if (keys->has_odd_computing)
        add_entry(&flow, "One computes, unlike the rest", painter->theme->text, SWATCH_PX / 2,
                  SWATCH_PX / 2);
    add_keys(&flow, layer, keys);
    if (has_loop_line)
        add_keys(&(struct flow){painter, flow.line + 1, flow.line + 1}, &scene->layers[LAYER_LOOPS],
                 loops);
}
