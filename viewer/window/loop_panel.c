#include "viewer/window/loop_panel.h"

#include "analysis/picture/loop_annotation.h"
#include "viewer/chart/loop_rows.h"

enum {
    PANEL_WIDTH_PX = 320,
    MARGIN_PX = 14,
    SPACING_PX = 8,
    SWATCH_HEIGHT_PX = 6,
    NOTHING_SHOWN = NO_LOOP - 1,
};

struct panel {
    GtkWidget *who;
    GtkWidget *swatch;
    GtkWidget *lines;
    uint32_t loop;
    uint32_t colour;
};

/* Labels take plain text, so a name is never read as markup. */
static GtkWidget *add_label(GtkWidget *box, const char *text, const char *style)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                     "xalign", 0.0F, "max-width-chars", 1, "hexpand", TRUE, NULL);
    if (style)
        gtk_widget_add_css_class(label, style);
    gtk_box_append(GTK_BOX(box), label);
    return label;
}

static void show_loop(struct panel *panel, const struct loop_profile *profile)
{
    for (GtkWidget *line; (line = gtk_widget_get_first_child(panel->lines));)
        gtk_box_remove(GTK_BOX(panel->lines), line);
    gtk_widget_queue_draw(panel->swatch);
    if (panel->loop == NO_LOOP) {
        add_label(panel->lines,
                  "No rank in view is in a hot loop here. Move the playhead over the coloured row "
                  "under a rank.",
                  "dim-label");
        return;
    }
    CLEANUP(loop_annotation_release)
    struct loop_annotation annotation = loop_annotation_of(profile, panel->loop);
    panel->colour = loop_colour(profile, panel->loop);
    add_label(panel->lines, annotation.title, "heading");
    for (char **note = annotation.notes; *note; note++)
        add_label(panel->lines, *note, NULL);
    for (char **advice = annotation.advice; *advice; advice += 2) {
        gtk_widget_set_margin_top(add_label(panel->lines, advice[0], "heading"), SPACING_PX);
        add_label(panel->lines, advice[1], NULL);
    }
    GtkWidget *model = add_label(panel->lines, annotation.model, "dim-label");
    gtk_widget_set_margin_top(model, SPACING_PX);
}

static void follow_tape(RanktapeTape *tape, GtkWidget *widget)
{
    struct panel *panel = g_object_get_data(G_OBJECT(widget), "panel");
    const struct selection *selection = tape->selection;
    gtk_widget_set_visible(widget, tape->shows_loops);
    if (!tape->shows_loops)
        return;
    guint first = MIN((guint)tape->viewport.places.start, selection->rows->len - 1);
    g_autoptr(GString) who = g_string_new(NULL);
    uint32_t loop =
        loop_of_rows(&selection->loops->hot, &g_array_index(selection->rows, uint32_t, first),
                     MIN((guint)tape->viewport.places.length, selection->rows->len - first),
                     (int64_t)tape->playhead_ns, who);
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(panel->who)), who->str))
        gtk_label_set_text(GTK_LABEL(panel->who), who->str);
    if (loop != panel->loop) {
        panel->loop = loop;
        show_loop(panel, selection->loops);
    }
}

static void draw_swatch(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cr, int width, int height,
                        void *data)
{
    const struct panel *panel = data;
    if (panel->loop != NO_LOOP)
        colour_fill(cr, panel->colour, 0, 0, width, height);
}

GtkWidget *loop_panel_new(RanktapeTape *tape)
{
    GtkWidget *content =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", SPACING_PX,
                     "margin-start", MARGIN_PX, "margin-end", MARGIN_PX, "margin-top", MARGIN_PX,
                     "margin-bottom", MARGIN_PX, NULL);
    struct panel *panel = g_new(struct panel, 1);
    *panel = (struct panel){
        add_label(content, "", "dim-label"),
        g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", SWATCH_HEIGHT_PX, NULL),
        gtk_box_new(GTK_ORIENTATION_VERTICAL, SPACING_PX), NOTHING_SHOWN};
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(panel->swatch), draw_swatch, panel, NULL);
    gtk_box_append(GTK_BOX(content), panel->swatch);
    gtk_box_append(GTK_BOX(content), panel->lines);
    GtkWidget *widget =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", content, "hscrollbar-policy",
                     GTK_POLICY_NEVER, "width-request", PANEL_WIDTH_PX, "hexpand", FALSE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Loop under the playhead", -1);
    g_object_set_data_full(G_OBJECT(widget), "panel", panel, g_free);
    g_signal_connect_object(tape, "changed", G_CALLBACK(follow_tape), widget, 0);
    follow_tape(tape, widget);
    return widget;
}
