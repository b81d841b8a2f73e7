/* The overview, the timelines and the loops: each only sets views side by side. */
#include "viewer/desk/saved.h"
#include "viewer/window/chart_view.h"
#include "viewer/window/figure_view.h"
#include "viewer/window/shell.h"
#include "viewer/window/source_view.h"

enum {
    EFFICIENCY_PX = 400,
    WHOLE_RUN_PX = 230,
    SIDE_PX = 320,
    SOURCE_PX = 220,
    SURVEY_PX = 170,
    LOOP_SOURCE_PX = 420,
};

static struct figure_view *add_figure(struct shell *shell, const struct figure_kind *kind,
                                      bool follows_zoom)
{
    return figure_view_new(shell->desk, shell->desk->session, figure_of_kind(kind), follows_zoom);
}

GtkWidget *overview_page_new(struct shell *shell)
{
    GtkWidget *efficiency = add_figure(shell, &efficiency_figure, false)->widget;
    struct figure_view *findings = add_figure(shell, &findings_figure, false);
    GtkWidget *picture =
        chart_view_new(shell->desk, shell->desk->session, (struct look){0}, true)->surface;
    shell->run.mains[PAGE_OVERVIEW] = findings->surface;
    shell->run.whole_run = picture;
    return paned_new(GTK_ORIENTATION_VERTICAL,
                     paned_new(GTK_ORIENTATION_HORIZONTAL, efficiency, findings->widget, efficiency,
                               "efficiency", EFFICIENCY_PX),
                     picture, picture, "whole_run", WHOLE_RUN_PX);
}

GtkWidget *page_with_source(struct shell *shell, enum page page, GtkWidget *upper)
{
    GtkWidget *holder = shell->run.sources[page] =
        g_object_new(ADW_TYPE_BIN, "visible", FALSE, NULL);
    return paned_new(GTK_ORIENTATION_VERTICAL, upper, holder, holder, "source", SOURCE_PX);
}

void page_show_source(struct shell *shell, bool is_shown)
{
    GtkWidget *holder = shell->run.sources[shell_page(shell)];
    if (holder && is_shown && !adw_bin_get_child(ADW_BIN(holder)))
        adw_bin_set_child(ADW_BIN(holder), source_view_new(shell->desk, false));
    if (holder)
        gtk_widget_set_visible(holder, is_shown);
}

static struct chart_view *view_in(GtkWidget *pane)
{
    return chart_view_of(gtk_widget_get_last_child(pane));
}

static GArray *list_looks(const struct shell *shell)
{
    GArray *looks = g_array_new(false, false, sizeof(struct look));
    for (GtkWidget *pane = gtk_widget_get_first_child(shell->run.timelines); pane;
         pane = gtk_widget_get_next_sibling(pane))
        g_array_append_val(looks, view_in(pane)->pane.look);
    return looks;
}

void timeline_page_add(struct shell *shell, struct look look)
{
    g_autoptr(GArray) looks = list_looks(shell);
    if (looks->len == MOST_TIMELINES) {
        shell_notice(shell,
                     "This window has no room for another timeline. Ctrl+N opens a new one.");
        return;
    }
    struct chart_view *view = chart_view_new(shell->desk, shell->desk->session, look, false);
    gtk_box_append(GTK_BOX(shell->run.timelines), pane_bar_wrap(view, true));
    shell->run.mains[PAGE_TIMELINE] =
        view_in(gtk_widget_get_first_child(shell->run.timelines))->surface;
    if (gtk_widget_get_mapped(view->surface))
        gtk_widget_grab_focus(view->surface);
}

void timeline_page_remove(struct shell *shell)
{
    GtkWidget *first = gtk_widget_get_first_child(shell->run.timelines), *pane = first;
    while (gtk_widget_get_next_sibling(pane) && &view_in(pane)->pane != shell->desk->active)
        pane = gtk_widget_get_next_sibling(pane);
    GtkWidget *kept = pane == first ? gtk_widget_get_next_sibling(first) : first;
    if (!kept) {
        shell_notice(shell, "This is the only timeline.");
        return;
    }
    gtk_widget_grab_focus(shell->run.mains[PAGE_TIMELINE] = view_in(kept)->surface);
    gtk_box_remove(GTK_BOX(shell->run.timelines), pane);
}

void timeline_page_save(struct shell *shell)
{
    g_autoptr(GArray) looks = shell->run.timelines ? list_looks(shell) : NULL;
    const GArray *first = shell->desk->looks;
    if (looks && (looks->len != first->len ||
                  memcmp(looks->data, first->data, looks->len * sizeof(struct look)) != 0))
        saved_keep_looks(shell->desk, looks);
}

static const struct choice sides[SIDES] = {{"now", "Now"}, {"event", "Event"}, {"loop", "Loop"}};

void timeline_page_show_side(struct shell *shell, enum side side)
{
    gtk_stack_set_visible_child_name(GTK_STACK(shell->run.side_stack), sides[side].name);
}

GtkWidget *timeline_page_new(struct shell *shell)
{
    static const struct figure_kind *const kinds[SIDES] = {&moment_figure, &event_figure,
                                                           &loop_figure};
    struct run_widgets *run = &shell->run;
    run->timelines = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                  "homogeneous", TRUE, NULL);
    for (guint at = 0; at < shell->desk->looks->len; at++)
        timeline_page_add(shell, g_array_index(shell->desk->looks, struct look, at));
    run->side_stack = gtk_stack_new();
    for (int at = 0; at < SIDES; at++)
        gtk_stack_add_titled(GTK_STACK(run->side_stack),
                             add_figure(shell, kinds[at], false)->widget, sides[at].name,
                             sides[at].title);
    run->side = COLUMN(NULL,
                       ROW("toolbar slim", g_object_new(GTK_TYPE_STACK_SWITCHER, "stack",
                                                        run->side_stack, "hexpand", TRUE, NULL)),
                       run->side_stack);
    gtk_widget_add_css_class(run->side, "side");
    gtk_widget_set_visible(run->side, saved_number("shows_side", true));
    GtkWidget *scroller =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", run->timelines, "hscrollbar-policy",
                     GTK_POLICY_NEVER, "height-request", CHART_LEAST_HEIGHT_PX, NULL);
    GtkWidget *left = page_with_source(shell, PAGE_TIMELINE, scroller);
    page_show_source(shell, saved_number("shows_source", false));
    return paned_new(GTK_ORIENTATION_HORIZONTAL, left, run->side, run->side, "side", SIDE_PX);
}

GtkWidget *loops_page_new(struct shell *shell)
{
    struct figure_view *survey = add_figure(shell, &survey_figure, true);
    GtkWidget *source = source_view_new(shell->desk, true),
              *notes = add_figure(shell, &loop_figure, false)->widget;
    GtkWidget *code = paned_new(GTK_ORIENTATION_HORIZONTAL, source,
                                add_figure(shell, &assembly_figure, false)->widget, source,
                                "loop_source", LOOP_SOURCE_PX);
    shell->run.mains[PAGE_LOOPS] = survey->surface;
    return paned_new(GTK_ORIENTATION_HORIZONTAL,
                     paned_new(GTK_ORIENTATION_VERTICAL, survey->widget, code, survey->widget,
                               "survey", SURVEY_PX),
                     notes, notes, "side", SIDE_PX);
}
