#include "viewer/chart/text.h"

#include "viewer/chart/theme.h"

#include <math.h>
#include <pango/pangocairo.h>

enum {
    MAX_KEPT_LAYOUTS = 2048,
    LEAST_SHORTENED_PX = 16,
};

static const char *const font_names[TEXT_STYLE_COUNT] = {
    [TEXT_NORMAL] = "Cantarell,Sans 13px",
    [TEXT_STRONG] = "Cantarell,Sans Bold 13px",
    [TEXT_LARGE] = "Cantarell,Sans Bold 17px",
    [TEXT_FIXED] = "Monospace 12px",
};

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* Fontconfig keeps offsets in place of pointers, so its live memory looks lost. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

struct text {
    PangoContext *contexts[TEXT_STYLE_COUNT];
    GHashTable *layouts[TEXT_STYLE_COUNT];
};

struct text *text_shared(void)
{
    static struct text *text;
    if (text)
        return text;
    text = g_new0(struct text, 1);
    cairo_font_options_t *options = cairo_font_options_create();
    /* A screenshot does not know the order of its reader's subpixels. */
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    for (int style = 0; style < TEXT_STYLE_COUNT; style++) {
        PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
        PangoFontDescription *font = pango_font_description_from_string(font_names[style]);
        pango_context_set_font_description(context, font);
        pango_font_description_free(font);
        pango_cairo_context_set_font_options(context, options);
        text->contexts[style] = context;
        text->layouts[style] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
    }
    cairo_font_options_destroy(options);
    return text;
}

static PangoLayout *layout_of(struct text *text, enum text_style style, const char *string)
{
    GHashTable *layouts = text->layouts[style];
    PangoLayout *layout = g_hash_table_lookup(layouts, string);
    if (!layout) {
        if (g_hash_table_size(layouts) >= MAX_KEPT_LAYOUTS)
            g_hash_table_remove_all(layouts);
        layout = pango_layout_new(text->contexts[style]);
        pango_layout_set_single_paragraph_mode(layout, TRUE);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
        pango_layout_set_text(layout, string, -1);
        g_hash_table_insert(layouts, g_strdup(string), layout);
    }
    return layout;
}

int text_width_px(struct text *text, enum text_style style, const char *string)
{
    int width_px;
    pango_layout_get_pixel_size(layout_of(text, style, string), &width_px, NULL);
    return width_px;
}

void text_draw(struct text *text, cairo_t *cr, const char *string, struct text_placing placing)
{
    PangoLayout *layout = layout_of(text, placing.style, string);
    int width_px, height_px;
    pango_layout_get_pixel_size(layout, &width_px, &height_px);
    /* A layout that is given a width is shaped anew, so the kept one never is. */
    g_autoptr(PangoLayout) shortened = NULL;
    if (placing.max_width_px && width_px > placing.max_width_px) {
        if (placing.max_width_px < LEAST_SHORTENED_PX)
            return;
        shortened = pango_layout_copy(layout);
        layout = shortened;
        pango_layout_set_width(layout, placing.max_width_px * PANGO_SCALE);
        pango_layout_get_pixel_size(layout, &width_px, NULL);
    }
    colour_use(cr, placing.colour, 1);
    cairo_move_to(cr, round(placing.x - placing.align * width_px),
                  round(placing.middle_y - height_px / 2.0));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

int text_draw_wrapped(struct text *text, cairo_t *cr, const char *string,
                      struct text_placing placing)
{
    g_autoptr(PangoLayout) layout = pango_layout_new(text->contexts[placing.style]);
    pango_layout_set_text(layout, string, -1);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    /* A hyphen would look like part of a name. */
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_width(layout, MAX(placing.max_width_px, LEAST_SHORTENED_PX) * PANGO_SCALE);
    int height_px;
    pango_layout_get_pixel_size(layout, NULL, &height_px);
    if (cr) {
        colour_use(cr, placing.colour, 1);
        cairo_move_to(
            cr, round(placing.x),
            round(placing.middle_y - height_px / 2.0 / pango_layout_get_line_count(layout)));
        pango_cairo_show_layout(cr, layout);
        cairo_new_path(cr);
    }
    return height_px;
}
