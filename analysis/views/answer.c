#include "analysis/views/answer.h"

#include "analysis/table/batches.h"
#include "analysis/views/layout.h"
#include "formats/error.h"
#include "merger/progress.h"

#define LEAST_NOTED_SHARE 0.0005

struct view_answer {
    struct windows *windows;
    struct histogram histogram;
    struct layout layout;
};

static const struct view_table *overview_of(struct view *view, const struct view_window *window)
{
    struct view_table *table = g_new(struct view_table, 1);
    *table = (struct view_table){
        window->name,
        window->line,
        statistic_find("Time"),
        {window, .is_fitted = true, .fit_keeps_zero = !window->is_zero_blank},
        .data = window,
        .limits = {-DBL_MAX, DBL_MAX, -DBL_MAX, DBL_MAX},
        .hides_empty_columns = true,
        .is_overview = true,
    };
    g_ptr_array_add(view->blocks, table);
    return table;
}

static void list_tables(GString *text, const struct view *view)
{
    for (guint index = 0; index < view->tables->len; index++)
        g_string_append_printf(text, "%s%u '%s'", index ? ", " : "", index + 1,
                               ((const struct view_table *)view->tables->pdata[index])->name);
}

static void refuse_choice(const struct view *view, const char *choice, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "there is no table or window '%s'; it has ", choice);
    g_string_append(text, view->tables->len ? "the tables " : "no table");
    list_tables(text, view);
    for (guint index = 0; index < view->windows->len; index++)
        g_string_append_printf(text, "%s'%s'", index ? ", " : ", and the windows ",
                               ((const struct view_window *)view->windows->pdata[index])->name);
    g_autofree char *printable = printable_text(text->str, -1);
    fail(error, "%s: %s", view->path, printable);
}

const struct view_window *view_choose_window(const struct view *view, const char *name,
                                             GError **error)
{
    for (guint index = view->windows->len; index--;) {
        const struct view_window *window = view->windows->pdata[index];
        if (name ? g_ascii_strcasecmp(name, window->name) == 0 : window->is_open)
            return window;
    }
    if (!name)
        return view->windows->pdata[view->windows->len - 1];
    refuse_choice(view, name, error);
    return NULL;
}

const struct view_table *view_choose(struct view *view, const char *choice, GError **error)
{
    guint64 number;
    if (choice && view->tables->len &&
        g_ascii_string_to_unsigned(choice, 10, 1, view->tables->len, &number, NULL))
        return view->tables->pdata[number - 1];
    for (guint index = view->tables->len; index--;) {
        const struct view_table *table = view->tables->pdata[index];
        if (!choice || g_ascii_strcasecmp(choice, table->name) == 0)
            return table;
    }
    const struct view_window *window = view_choose_window(view, choice, error);
    return window ? overview_of(view, window) : NULL;
}

/* --from and --to come before the range that the view has. */
static struct span range_of(const struct view_table *table, const struct selection *selection,
                            int64_t duration_ns)
{
    const struct view_window *window = table->columns.window;
    struct span asked = {selection->from_ns, selection->to_ns};
    if (!table->covers_window_only || asked.from_ns > 0 || asked.to_ns < duration_ns)
        return asked;
    double duration = (double)duration_ns;
    struct span own = {
        window->from_share < 1 ? llround(MAX(window->from_share, 0) * duration) : duration_ns,
        window->to_share < 1 ? llround(MAX(window->to_share, 0) * duration) : duration_ns};
    return own.from_ns < own.to_ns ? own : asked;
}

/* A list that does not fit this trace was made for another one. */
static ObjectVector rows_of(const struct view_table *table, const struct objects *objects)
{
    uint32_t count = objects->counts[table->columns.window->level];
    bool fits = table->rows.count && !objects->is_narrowed;
    g_autofree bool *is_listed = g_new0(bool, count);
    for (size_t index = 0; fits && index < table->rows.count; index++) {
        if ((fits = table->rows.values[index] < count))
            is_listed[(uint32_t)table->rows.values[index]] = true;
    }
    if (!fits)
        return objects_of_window(objects, table->columns.window);
    ObjectVector rows = {0};
    for (uint32_t object = 0; object < count; object++) {
        if (is_listed[object])
            *VECTOR_ADD(rows) = object;
    }
    return rows;
}

static void describe(const struct view_answer *answer)
{
    const struct windows *windows = answer->windows;
    const struct merge_observer *observer = selection_observer(&windows->selection);
    const struct view *view = windows->view;
    const struct histogram *histogram = &answer->histogram;
    const struct view_table *table = histogram->plan.table;
    const struct view_window *control = table->columns.window;
    const char *title = *table->name ? table->name : view->path;
    if (table->statistic->points)
        observer_note(observer, "%s: %s, by partner", title, table->statistic->name);
    else
        observer_note(observer, "%s: %s%s%s%s, by '%s'; times are in %s", title,
                      table->statistic->name, table->data != control ? " of '" : "",
                      table->data != control ? table->data->name : "",
                      table->data != control ? "'" : "", control->name, control->unit_name);
    if (view->tables->len > 1 && table == view->tables->pdata[view->tables->len - 1]) {
        g_autoptr(GString) names = g_string_new(NULL);
        list_tables(names, view);
        observer_note(observer, "--table chooses among the view's tables: %s", names->str);
    }
    uint32_t object_count = windows->objects.counts[control->level];
    if (!windows->objects.is_narrowed && histogram->objects.count < object_count)
        observer_note(observer, "the view shows %zu of the %u rows", histogram->objects.count,
                      object_count);
    if (histogram->outside_share >= LEAST_NOTED_SHARE)
        observer_note(observer, "for %.1f%% of the time, '%s' lies outside the table's columns",
                      100 * MIN(histogram->outside_share, 1), control->name);
    for (guint index = 0; !table->statistic->points && index < view->windows->len; index++) {
        const struct filter *filter = &windows->filters[index];
        if (filter->window && !filter->has_met_record)
            observer_note(observer, "the window '%s' finds none of its records in this trace",
                          filter->window->name);
    }
}

struct view_answer *view_answer_new(const struct view *view, const struct view_table *chosen,
                                    const struct timeline *timeline,
                                    const struct selection *selection, GError **error)
{
    g_autoptr(ViewAnswer) answer = g_new0(struct view_answer, 1);
    const struct view_window *control = chosen->columns.window;
    /* A table of messages takes only the level and the filter of its other windows. */
    bool is_of_messages = chosen->statistic->points && !level_is_hardware(control->level);
    const struct view_window *wanted[] = {chosen->planes.window, control, chosen->data};
    struct windows *windows = answer->windows = windows_open(
        view, timeline, selection, wanted, is_of_messages ? 1 : G_N_ELEMENTS(wanted), error);
    if (!windows)
        return NULL;
    windows_fit_filter(windows, window_origin(control));
    struct histogram *histogram = &answer->histogram;
    histogram->plan.table = chosen;
    histogram->plan.range = range_of(chosen, selection, windows->duration_ns);
    histogram->objects = rows_of(chosen, &windows->objects);
    if (!histogram_set_bins(histogram, windows,
                            chosen->is_overview ? BINS_FOR_OVERVIEW : BINS_FOR_COLUMNS, error) ||
        !layout_check_bins(histogram, view, error) || !histogram_fill(histogram, windows, error) ||
        !layout_init(&answer->layout, histogram, windows, error))
        return NULL;
    describe(answer);
    return g_steal_pointer(&answer);
}

void view_answer_fill(const struct view_answer *answer, struct table *table)
{
    layout_fill(&answer->layout, table);
}

static bool fill_cells(struct table *table, void *answer, G_GNUC_UNUSED GError **error)
{
    view_answer_fill(answer, table);
    return true;
}

void view_answer_write(const struct view_answer *answer, const struct table_writer *writer,
                       FILE *out)
{
    struct table_sink sink = {writer, out};
    CLEANUP(table_release) struct table table = {0};
    if (table_fill_in_batches(&table, &sink, fill_cells, (void *)answer, NULL))
        table_write_batch(&table, &sink);
}

const struct layout *view_answer_layout(const struct view_answer *answer)
{
    return &answer->layout;
}

void view_answer_free(struct view_answer *answer)
{
    layout_release(&answer->layout);
    histogram_release(&answer->histogram);
    g_clear_pointer(&answer->windows, windows_close);
    g_free(answer);
}
