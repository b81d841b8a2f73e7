/* Draws plain text, and keeps their shapes: shaping costs more than drawing. */
#pragma once

#include <cairo.h>
#include <stdint.h>

enum text_style {
    TEXT_NORMAL,
    TEXT_STRONG,
    TEXT_LARGE,
    TEXT_FIXED,
    TEXT_STYLE_COUNT,
};

enum {
    TEXT_HEIGHT_PX = 16
};

struct text_placing {
    double x;
    double middle_y;
    double align;     /* 0 starts at x, 1 ends there */
    int max_width_px; /* longer text is shortened with an ellipsis; 0 is no limit */
    enum text_style style;
    uint32_t colour;
};

/* For the main thread. It lasts as long as the process. */
struct text *text_shared(void);

int text_width_px(struct text *text, enum text_style style, const char *string);
void text_draw(struct text *text, cairo_t *cr, const char *string, struct text_placing placing);

/* A paragraph whose first line is placed so. Returns its height. `cr` may be NULL. */
int text_draw_wrapped(struct text *text, cairo_t *cr, const char *string,
                      struct text_placing placing);
