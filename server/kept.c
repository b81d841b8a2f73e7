#include "server/kept.h"

#include "analysis/api/add_function.h"
#include "analysis/views/answer.h"

struct opened_view {
    struct view_file file;
    struct view *view;
    struct windows *windows;
    const struct view_window *window;
    const struct view_table *table;
};

static struct {
    const char *filter;
    struct selection ranks;
    struct look arranged_for;
    struct arrangement arrangement;
    struct opened_view colouring;
    struct opened_view highlight;
    struct wait_log *waits;
    bool has_tried_loops;
    struct loop_profile loops;
} kept;

static void close_view(struct opened_view *opened)
{
    g_clear_pointer(&opened->windows, windows_close);
    g_clear_pointer(&opened->view, view_free);
    *opened = (struct opened_view){0};
}

const struct selection *kept_ranks(struct job *job, GError **error)
{
    if (kept.ranks.rows && kept.filter == job->question.ranks)
        return &kept.ranks;
    close_view(&kept.colouring);
    close_view(&kept.highlight);
    arrangement_release(&kept.arrangement);
    selection_release(&kept.ranks);
    kept.filter = job->question.ranks;
    return selection_filter(&kept.ranks, job->timeline, kept.filter, error) ? &kept.ranks : NULL;
}

struct view *view_of_file(struct view_file file, GError **error)
{
    const char *text = file.text ? file.text : "";
    return view_parse(text, strlen(text), file.name ? file.name : "the view", added_functions(),
                      error);
}

static bool open_view(struct job *job, struct opened_view *opened, struct view_file file,
                      bool is_for_table, GError **error)
{
    const struct selection *ranks = kept_ranks(job, error);
    if (!ranks || (opened->windows && !opened->windows->failure && SAME_BYTES(opened->file, file)))
        return ranks;
    close_view(opened);
    opened->file = file;
    if (!(opened->view = view_of_file(file, error)) ||
        (is_for_table ? !(opened->table = view_choose(opened->view, file.choice, error))
                      : !(opened->window = view_choose_window(opened->view, file.choice, error))))
        return false;
    const struct view_window *wanted[] = {opened->table ? opened->table->columns.window
                                                        : opened->window,
                                          opened->table ? opened->table->planes.window : NULL};
    job_shield(job, true);
    opened->windows =
        windows_open(opened->view, job->timeline, ranks, wanted, G_N_ELEMENTS(wanted), error);
    job_shield(job, false);
    return opened->windows;
}

static void arrange_objects(const struct opened_view *opened, const struct timeline *timeline)
{
    const struct objects *objects = &opened->windows->objects;
    ObjectVector rows = objects_of_window(objects, opened->window);
    GStrv names = g_new0(char *, rows.count + 1);
    for (size_t at = 0; at < rows.count; at++)
        names[at] = objects_name(objects, opened->window->level, rows.items[at]);
    arrangement_of_objects(&kept.arrangement, timeline, rows.items, names);
}

struct arrangement *kept_arrangement(struct job *job, GError **error)
{
    const struct look *look = &job->question.look;
    if (!kept_ranks(job, error) ||
        (look->colouring == BY_VIEW && !open_view(job, &kept.colouring, look->view, false, error)))
        return NULL;
    bool has_own_rows = look->colouring == BY_VIEW && window_has_own_rows(kept.colouring.window);
    struct look wanted = has_own_rows ? (struct look){.view = look->view}
                                      : (struct look){.folding = look->folding, .sort = look->sort};
    if (kept.arrangement.starts && SAME_BYTES(wanted, kept.arranged_for))
        return &kept.arrangement;
    arrangement_release(&kept.arrangement);
    kept.arranged_for = wanted;
    job_shield(job, true);
    if (has_own_rows)
        arrange_objects(&kept.colouring, job->timeline);
    else
        arrangement_make(&kept.arrangement, job->timeline, &kept.ranks, (enum folding)look->folding,
                         (enum row_sort)look->sort);
    job_shield(job, false);
    return &kept.arrangement;
}

const struct wait_log *kept_waits(struct job *job, GError **error)
{
    if (!kept.waits) {
        job_shield(job, true);
        kept.waits = wait_log_open(job->timeline, &job->observer, error);
        job_shield(job, false);
    }
    return kept.waits;
}

bool has_kept_waits(const struct job *job)
{
    return kept.waits || (kept.waits = wait_log_find(job->timeline));
}

bool has_kept_loops(void)
{
    return kept.has_tried_loops;
}

const struct loop_profile *kept_loops(struct job *job)
{
    if (!kept.has_tried_loops && job->timeline->header.origin == ORIGIN_RECORDING) {
        CLEANUP(selection_release) struct selection whole = {0};
        g_autoptr(GError) error = NULL;
        job_shield(job, true);
        if (!selection_filter(&whole, job->timeline, NULL, &error) ||
            !loop_profile_make(&kept.loops, job->timeline, &whole, true, &error)) {
            observer_note(&job->observer, "warning: no loops are shown: %s", error->message);
            loop_profile_release(&kept.loops);
            kept.loops = (struct loop_profile){0};
        }
        job_shield(job, false);
    }
    kept.has_tried_loops = true;
    kept.loops.hot.timeline = job->timeline;
    return kept.loops.hot.loops.count ? &kept.loops : NULL;
}

bool kept_colouring(struct job *job, struct stroke_source *source, GError **error)
{
    const struct look *look = &job->question.look;
    const struct timeline *timeline = job->timeline;
    switch (look->colouring) {
    case BY_FUNCTION:
        *source = strokes_of_functions(timeline);
        return true;
    case BY_LOOP:
        kept_loops(job);
        *source = strokes_of_loops(&kept.loops);
        return true;
    case BY_OPENMP:
        *source = strokes_of_teams(timeline);
        return true;
    case BY_REGION:
        *source = strokes_of_regions(timeline);
        return true;
    case BY_WAIT:
        *source = strokes_of_waits(timeline, kept_waits(job, error));
        return source->waits;
    case BY_COUNTER:
        *source = strokes_of_counter(timeline, look->counter ? look->counter : "");
        return true;
    case BY_VIEW:
        if (!open_view(job, &kept.colouring, look->view, false, error))
            return false;
        *source = strokes_of_window(kept.colouring.windows, kept.colouring.window,
                                    look->style != AS_COLOURS);
        return true;
    default:
        *source = strokes_of_durations(timeline, look->colouring == BY_CALL_DURATION);
        return true;
    }
}

bool kept_highlight(struct job *job, struct stroke_source *source, GError **error)
{
    if (!open_view(job, &kept.highlight, job->question.highlight.view, true, error))
        return false;
    *source = strokes_of_cells(kept.highlight.windows, kept.highlight.table,
                               job->question.highlight.cells);
    return true;
}
