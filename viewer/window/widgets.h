/* Short ways to common widgets. Labels take plain text, so a name is never read as markup. */
#pragma once

#include "viewer/chart/theme.h"

#include <adwaita.h>
#include <stdbool.h>

/* `style` may be NULL in both. The children end with NULL. */
GtkWidget *box_of(GtkOrientation orientation, const char *style, GtkWidget *const *children);
GtkWidget *label_new(const char *text, const char *style);

#define ROW(style, ...)                                                                            \
    box_of(GTK_ORIENTATION_HORIZONTAL, style, (GtkWidget *[]){__VA_ARGS__, NULL})
#define COLUMN(style, ...)                                                                         \
    box_of(GTK_ORIENTATION_VERTICAL, style, (GtkWidget *[]){__VA_ARGS__, NULL})

/* Setting the same text again would lay the window out anew. */
void label_set(GtkWidget *label, const char *text);

/* Each returns the widget. The first also gives it that tooltip. */
GtkWidget *named(GtkWidget *widget, const char *name);
GtkWidget *spaced(GtkWidget *box, int spacing_px, int margin_px);
GtkWidget *expanded(GtkWidget *widget);
GtkWidget *escapes_by(GtkWidget *widget, const char *action);
/* Actions go to the view that has the focus, so a press anywhere on its bar gives it that. */
GtkWidget *bar_of(GtkWidget *bar, GtkWidget *view);

/* The handler gets `data` first. */
GtkWidget *button_new(const char *label, const char *icon, GCallback handler, void *data);
GtkWidget *entry_new(const char *name, const char *placeholder);
GtkWidget *line_new(GtkOrientation orientation);

/* The `fixed` one of the two keeps its size, which is remembered by that name. */
GtkWidget *paned_new(GtkOrientation orientation, GtkWidget *start, GtkWidget *end, GtkWidget *fixed,
                     const char *name, int usual_px);

/* Not yet shown. Escape closes it. */
GtkWidget *dialog_new(GtkWidget *parent, const char *title, GtkWidget *content);

/* `take` is called only if a file is chosen while the window is still there. */
void choose_file(GtkWidget *window, GtkFileChooserAction action, const char *title,
                 const char *name, void (*take)(void *data, const char *path), void *data);

/* Frees `data` with the widget, and returns it for that key. */
void *widget_own(GtkWidget *widget, const char *key, void *data, GDestroyNotify release);
const struct theme *current_theme(void);
