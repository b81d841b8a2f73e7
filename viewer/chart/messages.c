#include "viewer/chart/messages.h"

#include "viewer/chart/line.h"

#include <math.h>

enum {
    MAX_ARROWS = 200,
    ARROW_LENGTH_PX = 8,
    ARROW_HALF_WIDTH_PX = 3,
};

/* Shares of the plot's area under lines. */
static const double sparse_cover = 0.012;
static const double most_cover = 0.09;

static const double sparse_alpha = 0.85;
static const double dense_alpha = 0.24;

struct message_line {
    struct line line;
    double lot; /* from 0 to 1, and the same in every frame, so that thinning does not flicker */
    bool shows_arrival;
};

static bool place_message(const struct painter *painter, const struct tie *message,
                          struct message_line *placed)
{
    const struct plot *plot = &painter->plot;
    struct line *line = &placed->line;
    *line = (struct line){painter_x_of_tie(painter, message->from_time) - plot->x,
                          painter_y_of_place(painter, message->from_place) - plot->y,
                          painter_x_of_tie(painter, message->to_time) - plot->x,
                          painter_y_of_place(painter, message->to_place) - plot->y};
    placed->shows_arrival = plot_holds(plot, plot->x + line->to_x, plot->y + line->to_y);
    placed->lot = (message->detail & 0xff) / 256.0;
    return isfinite(line->from_x + line->to_x) && line_clip(line, plot->width, plot->height);
}

/* Thinning favours messages that take long enough to slant: they say more than one in a burst. */
static double worth(const struct line *line)
{
    return 1 + MIN(fabs(line->to_x - line->from_x) / 8, 3);
}

static void paint_arrowhead(const struct painter *painter, const struct line *line)
{
    double length = hypot(line->to_x - line->from_x, line->to_y - line->from_y);
    if (length < 2 * ARROW_LENGTH_PX)
        return;
    cairo_t *cr = painter->raster;
    cairo_save(cr);
    cairo_translate(cr, painter->plot.x + line->to_x, painter->plot.y + line->to_y);
    cairo_rotate(cr, atan2(line->to_y - line->from_y, line->to_x - line->from_x));
    cairo_move_to(cr, 0, 0);
    cairo_line_to(cr, -ARROW_LENGTH_PX, -ARROW_HALF_WIDTH_PX);
    cairo_line_to(cr, -ARROW_LENGTH_PX, ARROW_HALF_WIDTH_PX);
    cairo_fill(cr);
    cairo_restore(cr);
}

enum messages_shown messages_paint(const struct painter *painter)
{
    const struct ties *messages = &painter->scene->messages;
    bool are_chosen = painter->scene->question.highlight.senders.count;
    uint32_t colour = are_chosen ? painter->theme->accent : painter->theme->message;
    g_autofree struct message_line *lines = g_new(struct message_line, messages->count + 1);
    uint32_t count = 0;
    for (size_t i = 0; i < messages->count; i++)
        count += place_message(painter, &messages->items[i], &lines[count]);
    if (count == 0)
        return MESSAGES_NONE;

    double cover = 0, cover_by_worth = 0;
    for (uint32_t i = 0; i < count; i++) {
        double share = line_steps(&lines[i].line) / painter->plot.width / painter->plot.height;
        cover += share;
        cover_by_worth += share * worth(&lines[i].line);
    }
    double chance = cover <= most_cover ? 1 : most_cover / cover_by_worth;
    bool shows_all = !messages->are_some && cover <= most_cover;
    double alpha = are_chosen ? 1
                   : shows_all
                       ? CLAMP(sparse_alpha * sqrt(sparse_cover / cover), dense_alpha, sparse_alpha)
                       : dense_alpha;

    struct pixels pixels = painter_begin_pixels(painter);
    for (uint32_t i = 0; i < count; i++)
        if (lines[i].lot < chance * worth(&lines[i].line))
            line_blend(&pixels, &lines[i].line, colour, alpha);
    painter_end_pixels(painter);

    colour_use(painter->raster, colour, alpha);
    for (uint32_t i = 0; shows_all && count <= MAX_ARROWS && i < count; i++)
        if (lines[i].shows_arrival)
            paint_arrowhead(painter, &lines[i].line);
    return shows_all ? MESSAGES_ALL : MESSAGES_SOME;
}
