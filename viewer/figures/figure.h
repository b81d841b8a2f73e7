/* Any view but a timeline: a question, and the painting of its answer. It needs no display. As it
 * is painted it lists its areas, which gives it tooltips, clicks and a keyboard. */
#pragma once

#include "analysis/table/packing.h"
#include "server/question.h"
#include "viewer/chart/palette.h"
#include "viewer/chart/plot.h"
#include "viewer/chart/text.h"
#include "viewer/chart/words.h"

enum {
    FIGURE_MARGIN_PX = 14,
    FIGURE_LINE_PX = 22,
    FIGURE_TABLES = 4,
};

/* Where a click leads. Whatever is zero is left as it is, and texts are interned. */
struct target {
    bool has_time;
    int64_t from_ns; /* with a later `to_ns`, it is zoomed to */
    int64_t to_ns;
    enum whose whose;
    int64_t row;
    const char *file;
    int64_t line;
    const char *module; /* these two name a loop */
    const char *loop;

    int command; /* these three are the figure's own */
    int64_t arguments[2];
    const char *word;
};

struct area {
    struct plot box;
    const char *tip; /* plain text, which lasts until the next painting */
    struct target target;
};

/* Coordinates count from the content's corner, which lies `left` and `top` beyond what shows. */
struct canvas {
    cairo_t *cr;
    const struct theme *theme;
    int width_px;
    int height_px;
    int left;
    int top;

    int content_width_px;
    int content_height_px;
    GArray *areas;
    GStringChunk *texts;
};

enum press {
    PRESS_CLICK,
    PRESS_MOVE,   /* the keyboard has come to it */
    PRESS_EXTEND, /* with Shift, or by dragging */
};

struct figure {
    const struct figure_kind *kind;
    struct question question; /* its own part: the owner adds the time and the ranks */
    struct question answered;
    GVariant *answer; /* NULL before the first */
    struct table tables[FIGURE_TABLES];
    bool has_choice;
    int64_t choice[2][2]; /* two corners, each a row and a column */
    struct plot grid;
    const char *root;
};

struct figure_kind {
    const char *name;
    const char *title;
    struct question question;
    const char *tables[FIGURE_TABLES]; /* of the answer */
    void (*paint)(struct figure *figure, struct canvas *canvas);

    /* Any of the rest may be NULL. */
    void (*fit_question)(const struct figure *figure, const struct canvas *canvas,
                         struct question *question);
    void (*press)(struct figure *figure, const struct target *target, enum press press);
    /* For areas that are too many to list. */
    bool (*find_area)(const struct figure *figure, struct canvas *canvas, double x, double y,
                      struct area *area);
    struct highlight (*highlight)(const struct figure *figure);
};

extern const struct figure_kind table_figure, survey_figure, efficiency_figure, findings_figure,
    flame_figure, busy_cores_figure, matrix_figure, histogram_figure, moment_figure, event_figure,
    loop_figure, assembly_figure, problems_figure;

/* A figure of that name, or else a table. `view` is for the histogram. Release it either way. */
struct figure figure_named(const char *name, struct view_file view);
struct figure figure_of_kind(const struct figure_kind *kind);
void figure_take(struct figure *figure, const struct question *question, GVariant *answer);
void figure_release(struct figure *figure);

/* Set the canvas up to `top`. It keeps its areas until it is painted again, or released. */
void figure_paint(struct figure *figure, struct canvas *canvas);
void canvas_release(struct canvas *canvas);

/* The rest is for the kinds. */
void canvas_add_area(struct canvas *canvas, struct plot box, const char *tip, struct target target);
void canvas_write(const struct canvas *canvas, const char *text, struct text_placing placing);

/* From margin to margin, less an indent. Both return the next free y. */
int canvas_paragraph(struct canvas *canvas, int x, int y, const char *text, enum text_style style,
                     uint32_t colour);
int canvas_heading(struct canvas *canvas, int y, const char *text);

/* `part` runs from 0 to 1. */
void canvas_gauge(const struct canvas *canvas, struct plot box, double part, uint32_t colour);
void canvas_dot(const struct canvas *canvas, int x, double middle_y, const char *name,
                int64_t family);

/* Returns its right edge. */
int canvas_button(struct canvas *canvas, int x, int y, const char *label, bool is_on,
                  const char *tip, struct target target);

static inline bool canvas_shows(const struct canvas *canvas, int y, int height_px)
{
    return y + height_px > canvas->top && y < canvas->top + canvas->height_px;
}

static inline const char *cell_text(const struct table *table, size_t row, const char *name)
{
    return text_or(table_cell(table, row, name), "");
}

/* By whichever of its columns name a rank, a place in the source or a loop. */
struct target target_of_row(const struct table *table, size_t row);
void figure_choose(struct figure *figure, const struct target *target, enum press press);
