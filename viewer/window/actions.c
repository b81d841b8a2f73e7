#include "viewer/window/actions.h"

#include "analysis/units.h"
#include "viewer/desk/saved.h"
#include "viewer/window/commands.h"

#include <math.h>

static struct tape *tape_of(struct shell *shell)
{
    return desk_tape(shell->desk);
}

static void play(struct shell *shell, double direction)
{
    struct tape *tape = tape_of(shell);
    bool pauses = direction == FORWARD ? tape->direction != PAUSED : tape->direction == BACKWARD;
    tape_play(tape, pauses ? PAUSED : (enum direction)direction);
}

static void hurry(struct shell *shell, G_GNUC_UNUSED double amount)
{
    struct tape *tape = tape_of(shell);
    bool was_hurrying = tape->is_hurrying;
    tape_play(tape, tape->direction == PAUSED ? FORWARD : tape->direction);
    tape->is_hurrying = !was_hurrying;
}

static void step(struct shell *shell, double amount)
{
    desk_step(shell->desk, amount < 0 ? BACKWARD : FORWARD, fabs(amount) > 1);
}

static void wind(struct shell *shell, double fraction)
{
    struct range whole = range_whole(&tape_of(shell)->view);
    tape_seek(tape_of(shell), range_value_at(&whole, fraction));
}

static void scale_speed(struct shell *shell, double factor)
{
    tape_scale_speed(tape_of(shell), factor);
}

static void mark(struct shell *shell, double end)
{
    tape_of(shell)->marks_ns[(int)end] = tape_of(shell)->playhead_ns;
}

/* Without marks, what is in view is marked. */
static void loop(struct shell *shell, G_GNUC_UNUSED double amount)
{
    struct tape *tape = tape_of(shell);
    double from_ns, to_ns;
    if ((tape->is_looping = !tape->is_looping) && !tape_marked_span(tape, &from_ns, &to_ns))
        memcpy(tape->marks_ns, (double[]){tape->view.start, range_value_at(&tape->view, 1)},
               sizeof tape->marks_ns);
    tape_play(tape, tape->direction);
}

static void zoom_time(struct shell *shell, double factor)
{
    struct tape *tape = tape_of(shell);
    bool is_at_playhead =
        range_holds(&tape->view, tape->playhead_ns) && tape->playhead_ns > tape->view.lowest;
    tape_zoom(tape, factor,
              is_at_playhead ? range_fraction_of(&tape->view, tape->playhead_ns) : 0.5);
}

static void zoom_to_marks(struct shell *shell, G_GNUC_UNUSED double amount)
{
    double from_ns, to_ns;
    if (tape_marked_span(tape_of(shell), &from_ns, &to_ns))
        tape_show(tape_of(shell), from_ns, to_ns);
    else
        shell_notice(shell, "Mark two times first, with I and O or by dragging with Ctrl.");
}

static void show_all(struct shell *shell, G_GNUC_UNUSED double amount)
{
    tape_show(tape_of(shell), tape_of(shell)->view.lowest, tape_of(shell)->view.highest);
    shell->desk->active->places = range_whole(&shell->desk->active->places);
}

static void recall(struct shell *shell, double direction)
{
    tape_recall(tape_of(shell), (enum direction)direction);
}

static void pan_time(struct shell *shell, double fraction)
{
    tape_play(tape_of(shell), PAUSED);
    range_pan(&tape_of(shell)->view, fraction);
}

static void zoom_rows(struct shell *shell, double factor)
{
    range_zoom(&shell->desk->active->places, factor, 0);
}

static void pan_rows(struct shell *shell, double fraction)
{
    struct range *places = &shell->desk->active->places;
    range_move_to(places,
                  places->start + copysign(MAX(1, fabs(fraction) * places->length), fraction));
}

static void next_colouring(struct shell *shell, double direction)
{
    guint current;
    g_autoptr(GArray) looks =
        desk_list_colourings(shell->desk, &shell->desk->active->look, &current);
    shell->desk->active->look = g_array_index(
        looks, struct look, (current + looks->len + (guint)(int)direction) % looks->len);
}

static void next_choice(struct shell *shell, double which)
{
    struct look *look = &shell->desk->active->look;
    int64_t *member = (int64_t *[]){&look->style, &look->folding, &look->sort}[(int)which];
    const struct choice *choices =
        (const struct choice *[]){style_choices, folding_choices, sort_choices}[(int)which];
    *member = (*member + 1) % (int64_t)choices_count(choices);
    shell_notice(shell, choices[*member].title);
}

static void toggle_shown(struct shell *shell, double bit)
{
    shell->desk->active->look.shows ^= (int64_t)bit;
}

/* The event at the playhead, so many rows on from the chosen one. */
static void choose(struct shell *shell, double rows)
{
    RanktapeDesk *desk = shell->desk;
    tape_enter_view(tape_of(shell), FORWARD);
    struct question question = desk_question(desk, desk->active, ASK_EVENT);
    int64_t place = desk->event.answer ? get_number(desk->event.answer, "place") + (int64_t)rows
                                       : question.first;
    question.first = CLAMP(place, 0, MAX(llround(desk->active->places.highest) - 1, 0));
    question.count = 1;
    desk_choose(desk, &question);
    desk_reveal(desk, REVEAL_EVENT);
}

static void jump(struct shell *shell, G_GNUC_UNUSED double amount)
{
    desk_jump(shell->desk);
}

static void open_search(struct shell *shell, double is_filter)
{
    if (!is_filter && shell_page(shell) == PAGE_SOURCE) {
        gtk_widget_grab_focus(shell->run.source_search);
        return;
    }
    gtk_widget_set_visible(shell->run.search_bar, true);
    gtk_widget_grab_focus(is_filter ? shell->run.filter : shell->run.search);
}

static void search(struct shell *shell, double direction)
{
    if (shell->desk->search)
        desk_search(shell->desk, (enum direction)direction);
    else
        open_search(shell, false);
}

static void clear(struct shell *shell, G_GNUC_UNUSED double amount)
{
    shell_dismiss_notice(shell);
    if (gtk_widget_get_visible(shell->run.search_bar)) {
        gtk_window_set_focus(GTK_WINDOW(shell->window), shell->run.mains[shell_page(shell)]);
        gtk_widget_set_visible(shell->run.search_bar, false);
        return;
    }
    shell->desk->highlight = (struct highlight){0};
    tape_of(shell)->marks_ns[0] = tape_of(shell)->marks_ns[1] = NAN;
    tape_of(shell)->is_looping = false;
    asker_cancel(&shell->desk->move_asker);
    asker_cancel(&shell->desk->wait_asker);
}

static void toggle_bookmark(struct shell *shell, G_GNUC_UNUSED double amount)
{
    const struct tape *tape = tape_of(shell);
    const GArray *bookmarks = shell->desk->bookmarks;
    g_autofree char *name = units_format_time(
        llround(tape->playhead_ns), llround(tape->view.length / 100), llround(tape->playhead_ns));
    struct bookmark added = {round(tape->playhead_ns), tape->view.start,
                             range_value_at(&tape->view, 1), kept_text(name)};
    for (guint at = 0; at < bookmarks->len; at++)
        added.name = g_array_index(bookmarks, struct bookmark, at).time_ns == added.time_ns
                         ? NULL
                         : added.name;
    saved_set_bookmark(shell->desk, added);
}

static void next_bookmark(struct shell *shell, double direction)
{
    const GArray *bookmarks = shell->desk->bookmarks;
    for (guint at = 0; at < bookmarks->len; at++) {
        const struct bookmark *bookmark = &g_array_index(
            bookmarks, struct bookmark, direction > 0 ? at : bookmarks->len - 1 - at);
        if (direction * (bookmark->time_ns - round(tape_of(shell)->playhead_ns)) > 0) {
            desk_visit(shell->desk, bookmark);
            return;
        }
    }
    shell_notice(shell,
                 direction > 0 ? "There is no later bookmark." : "There is no earlier bookmark.");
}

static void toggle_link(struct shell *shell, G_GNUC_UNUSED double amount)
{
    struct pane *pane = shell->desk->active;
    pane->own_tape = shell->desk->tape;
    pane->is_unlinked = !pane->is_unlinked && pane != &shell->desk->resting;
}

static void change_timelines(struct shell *shell, double adds)
{
    shell_show_page(shell, PAGE_TIMELINE);
    if (adds)
        timeline_page_add(shell, shell->desk->active->look);
    else
        timeline_page_remove(shell);
}

static void show_page(struct shell *shell, double page)
{
    shell_show_page(shell, (enum page)page);
}

static void toggle_side(struct shell *shell, G_GNUC_UNUSED double amount)
{
    shell_show_page(shell, PAGE_TIMELINE);
    gtk_widget_set_visible(shell->run.side, !gtk_widget_get_visible(shell->run.side));
    saved_set_number("shows_side", gtk_widget_get_visible(shell->run.side));
}

static void show_side(struct shell *shell, double side)
{
    shell_show_page(shell, PAGE_TIMELINE);
    gtk_widget_set_visible(shell->run.side, true);
    timeline_page_show_side(shell, (enum side)side);
}

static void toggle_source(struct shell *shell, G_GNUC_UNUSED double amount)
{
    GtkWidget *source = shell->run.sources[shell_page(shell)];
    bool shows = !source || !gtk_widget_get_visible(source);
    page_show_source(shell, shows);
    saved_set_number("shows_source", shows);
}

static void new_window(struct shell *shell, G_GNUC_UNUSED double amount)
{
    struct shell *other = shell_new(shell->given);
    shell_show_desk(other, shell->desk, PAGE_TIMELINE);
    gtk_window_present(GTK_WINDOW(other->window));
}

const struct action actions[] = {
    {NULL, "The tape"},
    {"play", "Play or pause", "space", play, FORWARD, "media-playback-start-symbolic"},
    {"reverse", "Play in reverse", "r|<Shift>space", play, BACKWARD,
     "media-playback-start-symbolic"},
    {"hurry", "Fast forward", "h", hurry, 0, "media-seek-forward-symbolic"},
    {"step", "Next start or end of a call", "Right|period", step, 1, "media-skip-forward-symbolic"},
    {"step-back", "Previous start or end of a call", "Left|comma", step, -1,
     "media-skip-backward-symbolic"},
    {"next-message", "Next send or receipt", "greater", step, 2, "go-last-symbolic"},
    {"previous-message", "Previous send or receipt", "less", step, -2, "go-first-symbolic"},
    {"rewind", "Go to the start", "Home", wind, 0},
    {"end", "Go to the end", "End", wind, 1},
    {"faster", "Faster", "bracketright|f", scale_speed, 2, "list-add-symbolic", NEEDS_RUN},
    {"slower", "Slower", "bracketleft|<Shift>f", scale_speed, 0.5, "list-remove-symbolic",
     NEEDS_RUN},
    {"mark-in", "Set the ruler's first mark", "i", mark, 0},
    {"mark-out", "Set its second mark", "o", mark, 1},
    {"loop", "Loop between the marks", "<Shift>l", loop, 0, "media-playlist-repeat-symbolic"},
    {NULL, "Zooming"},
    {"zoom-in", "Zoom in", "plus|equal|KP_Add|w", zoom_time, 2, "zoom-in-symbolic"},
    {"zoom-out", "Zoom out", "minus|KP_Subtract|s", zoom_time, 0.5, "zoom-out-symbolic"},
    {"zoom-to-marks", "Zoom to the marks", "z", zoom_to_marks},
    {"show-all", "Show the whole run", "0|KP_0", show_all, 0, "zoom-fit-best-symbolic"},
    {"back", "Back to the previous zoom", "BackSpace|<Alt>Left", recall, BACKWARD,
     "go-previous-symbolic"},
    {"forth", "On to the next zoom", "<Shift>BackSpace|<Alt>Right", recall, FORWARD,
     "go-next-symbolic"},
    {"earlier", "Pan left", "a|<Shift>Left", pan_time, -0.2},
    {"later", "Pan right", "d|<Shift>Right", pan_time, 0.2},
    {"fewer-rows", "Fewer rows", "<Control>plus|<Control>equal", zoom_rows, 2},
    {"more-rows", "More rows", "<Control>minus", zoom_rows, 0.5},
    {"up", "Scroll up", "Up", pan_rows, -0.1},
    {"down", "Scroll down", "Down", pan_rows, 0.1},
    {"page-up", "A page up", "Page_Up", pan_rows, -1},
    {"page-down", "A page down", "Page_Down", pan_rows, 1},
    {NULL, "Events"},
    {"choose", "Choose the event at the playhead", "Return|KP_Enter", choose, 0},
    {"choose-above", "Choose the row above", "<Shift>Up", choose, -1},
    {"choose-below", "Choose the row below", "<Shift>Down", choose, 1},
    {"jump", "Jump to its cause or its partner", "j", jump},
    {"search", "Search", "<Control>f|slash", open_search, false, "edit-find-symbolic", NEEDS_RUN},
    {"next", "Find the next", "n|<Control>g", search, FORWARD},
    {"previous", "Find the previous", "<Shift>n|<Control><Shift>g|<Shift>Return", search, BACKWARD},
    {"filter", "Filter the ranks", "<Control>r", open_search, true, NULL, NEEDS_RUN},
    {"bookmark", "Add or remove a bookmark", "b", toggle_bookmark},
    {"next-bookmark", "Next bookmark", "apostrophe", next_bookmark, 1},
    {"previous-bookmark", "Previous bookmark", "semicolon", next_bookmark, -1},
    {"clear", "Close the search, or clear marks and highlights", "Escape", clear, 0,
     "window-close-symbolic", NEEDS_RUN},
    {NULL, "The timeline"},
    {"colour", "Next colouring", "c", next_colouring, 1},
    {"colour-back", "Previous colouring", "<Shift>c", next_colouring, -1},
    {"style", "Colours, gradient or line", "g", next_choice, 0},
    {"fold", "Fold by thread, rank or node", "v", next_choice, 1},
    {"sort", "Next order of the rows", "<Shift>v", next_choice, 2},
    {"messages", "Messages", "m", toggle_shown, SHOW_MESSAGES},
    {"loops", "Loops", "l", toggle_shown, SHOW_LOOPS},
    {"collectives", "Collectives", "k", toggle_shown, SHOW_COLLECTIVES},
    {"flags", "Event flags", "e", toggle_shown, SHOW_FLAGS},
    {"path", "The critical path", "p", toggle_shown, SHOW_PATH},
    {"add-timeline", "Add a timeline", "<Control>t", change_timelines, true, "list-add-symbolic"},
    {"remove-timeline", "Remove this timeline", "<Control><Shift>t", change_timelines, false,
     "window-close-symbolic"},
    {"link", "Share the playhead and the zoom", "<Control>l", toggle_link, 0,
     "insert-link-symbolic"},
    {NULL, "Pages and panels"},
    {"overview", "Overview", "1", show_page, PAGE_OVERVIEW, NULL, NEEDS_RUN},
    {"timeline", "Timeline", "2", show_page, PAGE_TIMELINE, NULL, NEEDS_RUN},
    {"statistics", "Statistics", "3", show_page, PAGE_STATISTICS, NULL, NEEDS_RUN},
    {"loop-page", "Loops", "4", show_page, PAGE_LOOPS, NULL, NEEDS_RUN},
    {"compare", "Compare", "5", show_page, PAGE_COMPARE, NULL, NEEDS_RUN},
    {"problems", "Problems", "6", show_page, PAGE_PROBLEMS, NULL, NEEDS_RUN},
    {"source-page", "Source", "7", show_page, PAGE_SOURCE, NULL, NEEDS_RUN},
    {"now", "What each rank is doing", "<Alt>1", show_side, SIDE_NOW},
    {"event", "The chosen event", "<Alt>2", show_side, SIDE_EVENT},
    {"loop-side", "The loop at the playhead", "<Alt>3", show_side, SIDE_LOOP},
    {"side", "Side panel", "F9", toggle_side},
    {"source", "Source pane", "u", toggle_source},
    {"theme", "Light or dark", "t", run_command, THEME, NULL, NEEDS_NOTHING},
    {"shortcuts", "Keyboard shortcuts", "question|F1", run_command, SHORTCUTS, NULL, NEEDS_NOTHING},
    {NULL, "Files and windows"},
    {"start", "Open another run", "<Alt>Home", run_command, SHOW_START, "document-open-symbolic",
     NEEDS_NOTHING},
    {"open-folder", "Open a recording…", "<Control>o", run_command, OPEN_FOLDER, NULL,
     NEEDS_NOTHING},
    {"open-file", "Open a trace file…", "<Control><Shift>o", run_command, OPEN_FILE, NULL,
     NEEDS_NOTHING},
    {"record", "Record a run…", "<Control><Shift>r", run_command, SHOW_RECORD, NULL, NEEDS_NOTHING},
    {"open-view", "Open a Paraver view or a script…", "<Control>i", run_command, OPEN_VIEW, NULL,
     NEEDS_RUN},
    {"derive", "Derive a view…", "<Control>d", run_command, DERIVE, NULL, NEEDS_RUN},
    {"export", "Export this view…", "<Control>e", run_command, EXPORT, "document-save-symbolic",
     NEEDS_RUN},
    {"copy", "Copy the table's rows", "<Control>c", run_command, COPY, "edit-copy-symbolic",
     NEEDS_RUN},
    {"reconnect", "Reconnect", "F5", run_command, RECONNECT, NULL, NEEDS_RUN},
    {"new-window", "New window", "<Control>n", new_window, 0, NULL, NEEDS_RUN},
    {"close", "Close the window", "<Control>w", run_command, CLOSE, NULL, NEEDS_NOTHING},
    {"quit", "Quit", "<Control>q", run_command, QUIT, NULL, NEEDS_NOTHING},
    {0},
};
