/* Exits once an empty window has been painted: what no GTK program can beat. */
#include <gtk/gtk.h>

static void finish(gboolean *is_painted)
{
    *is_painted = TRUE;
}

int main(void)
{
    gtk_init();
    GtkWidget *window = gtk_window_new();
    gtk_window_set_default_size(GTK_WINDOW(window), 1920, 1080);
    gtk_window_present(GTK_WINDOW(window));
    gboolean is_painted = FALSE;
    g_signal_connect_swapped(gtk_widget_get_frame_clock(window), "after-paint", G_CALLBACK(finish),
                             &is_painted);
    while (!is_painted)
        g_main_context_iteration(NULL, TRUE);
    return 0;
}
