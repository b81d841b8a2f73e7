/* One window: the start page, the opening of a run, or that run's pages. */
#pragma once

#include "viewer/desk/desk.h"
#include "viewer/window/widgets.h"

enum side {
    SIDE_NOW,
    SIDE_EVENT,
    SIDE_LOOP,
    SIDES,
};

/* The widgets of a run's pages. Each page is built when it is first shown. */
struct run_widgets {
    GtkWidget *stack;
    GtkWidget *holders[PAGES];
    GtkWidget *mains[PAGES]; /* what the keys and an export go to, if nothing else has the focus */
    GtkWidget *banner;
    GtkWidget *banner_text;
    GtkWidget *reconnect;
    GtkWidget *title;
    GtkWidget *search_bar;
    GtkWidget *search;
    GtkWidget *filter;
    GtkWidget *whole_run;
    GtkWidget *timelines;
    GtkWidget *side;
    GtkWidget *side_stack;
    GtkWidget *sources[PAGES]; /* each holds a source view, once it has been shown */
    GtkWidget *statistics_list;
    GtkWidget *source_search;
};

struct shell {
    GtkWidget *window;
    GtkWidget *toasts;
    const struct arguments *arguments; /* for the run that it has, or is opening */
    const struct arguments *given;
    RanktapeSession *opening;
    RanktapeDesk *desk; /* NULL without a run */
    struct run_widgets run;
    struct export *export;
};

struct shell *shell_new(const struct arguments *arguments);

/* The first takes over the reference. */
void shell_take_session(struct shell *shell, RanktapeSession *session,
                        const struct arguments *arguments);
void shell_open(struct shell *shell, const char *location);
void shell_show_start(struct shell *shell, const char *trouble);
void shell_show_record(struct shell *shell);
void shell_show_desk(struct shell *shell, RanktapeDesk *desk, enum page page);

void shell_show_page(struct shell *shell, enum page page);
enum page shell_page(const struct shell *shell);
void shell_notice(struct shell *shell, const char *text);
void shell_dismiss_notice(struct shell *shell);

/* In pages/. */
GtkWidget *start_page_new(struct shell *shell, const char *trouble);
GtkWidget *record_page_new(struct shell *shell);
GtkWidget *opening_page_new(struct shell *shell);
GtkWidget *overview_page_new(struct shell *shell);
GtkWidget *timeline_page_new(struct shell *shell);
GtkWidget *statistics_page_new(struct shell *shell);
GtkWidget *loops_page_new(struct shell *shell);
GtkWidget *compare_page_new(struct shell *shell);
GtkWidget *problems_page_new(struct shell *shell);
GtkWidget *source_page_new(struct shell *shell);
void timeline_page_add(struct shell *shell, struct look look);
void timeline_page_remove(struct shell *shell);
void timeline_page_save(struct shell *shell);
void timeline_page_show_side(struct shell *shell, enum side side);
void statistics_page_show(struct shell *shell, const char *name);

/* For the pages that have a source view under them. */
GtkWidget *page_with_source(struct shell *shell, enum page page, GtkWidget *upper);
void page_show_source(struct shell *shell, bool is_shown);

/* In controls.c. */
void actions_attach(struct shell *shell);
GtkWidget *actions_button(const char *name);
GtkWidget *actions_toggle(const char *name);
GtkWidget *actions_menu(void);

/* In export.c. Both take the view that has the focus. */
void export_ask(struct shell *shell);
void export_copy(struct shell *shell);
void export_cancel(struct shell *shell);

void derive_dialog_show(struct shell *shell);

/* Zooms, pans and plays, prints what that took, and closes the window. */
void tour_start(struct shell *shell);
