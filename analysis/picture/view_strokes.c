/* Strokes from the windows of a Paraver view. As there, 0 is drawn as nothing. */
#include "analysis/picture/strokes.h"
#include "analysis/views/bins.h"

#include <math.h>

static uint32_t object_of_row(const struct windows *windows, const struct view_window *window,
                              uint32_t row)
{
    return objects_holding(&windows->objects, window->level, row, windows->trace->threads[row].cpu);
}

static struct bursts *open_bursts(struct stroke_reader *reader, const struct view_window *window,
                                  uint32_t object)
{
    reader->worker.windows = reader->source->windows;
    return window_bursts(&reader->worker, window, object, reader->span);
}

static void read_window(struct stroke_reader *reader, uint32_t row)
{
    const struct stroke_source *source = reader->source;
    g_autoptr(Bursts) bursts = open_bursts(
        reader, source->window,
        window_has_own_rows(source->window) ? row
                                            : object_of_row(source->windows, source->window, row));
    for (int64_t now_ns = reader->span.from_ns; now_ns < reader->span.to_ns && !*reader->cancel;
         now_ns = bursts->at->end_ns) {
        bursts_reach(bursts, now_ns);
        struct stroke stroke = {row, bursts->begin_ns, bursts->at->end_ns,
                                .amount = bursts->at->value};
        memcpy(&stroke.code, &stroke.amount, sizeof stroke.code);
        if (stroke.amount != 0 && isfinite(stroke.amount))
            reader->take(reader, &stroke);
    }
}

static char *name_value(struct stroke_source *source, uint64_t code)
{
    double value;
    memcpy(&value, &code, sizeof value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return value == floor(value) ? bins_label(&(struct bins){value, value, 1, 1}, 0,
                                              source->windows, &(struct view_axis){source->window})
                                 : g_strdup(g_ascii_formatd(digits, sizeof digits, "%.3g", value));
}

struct stroke_source strokes_of_window(struct windows *windows, const struct view_window *window,
                                       bool gives_amounts)
{
    return (struct stroke_source){windows->trace->timeline,
                                  read_window,
                                  gives_amounts ? NULL : name_value,
                                  FAMILY_VALUE,
                                  {.type = gives_amounts ? VALUE_REAL : VALUE_UNKNOWN},
                                  .windows = windows,
                                  window};
}

static bool holds(const double *range, double value)
{
    return value >= range[0] && value < range[1];
}

static void read_cells(struct stroke_reader *reader, uint32_t row)
{
    const struct stroke_source *source = reader->source;
    const struct view_window *of_planes = source->plane_window;
    uint32_t object = object_of_row(source->windows, source->window, row);
    if (!holds(source->cells.objects, object))
        return;
    g_autoptr(Bursts) values = open_bursts(reader, source->window, object);
    g_autoptr(Bursts) planes =
        of_planes ? open_bursts(reader, of_planes, object_of_row(source->windows, of_planes, row))
                  : NULL;
    for (int64_t now_ns = reader->span.from_ns, end_ns;
         now_ns < reader->span.to_ns && !*reader->cancel; now_ns = end_ns) {
        bursts_reach(values, now_ns);
        if (planes)
            bursts_reach(planes, now_ns);
        end_ns = MIN(values->at->end_ns, planes ? planes->at->end_ns : INT64_MAX);
        if (holds(source->cells.values, values->at->value) &&
            (!planes || holds(source->cells.planes, planes->at->value)))
            reader->take(reader, &(struct stroke){row, now_ns, end_ns});
    }
}

static char *name_chosen(G_GNUC_UNUSED struct stroke_source *source, G_GNUC_UNUSED uint64_t code)
{
    return g_strdup("The chosen cells");
}

struct stroke_source strokes_of_cells(struct windows *windows, const struct view_table *table,
                                      struct chosen_cells cells)
{
    return (struct stroke_source){windows->trace->timeline,
                                  read_cells,
                                  name_chosen,
                                  FAMILY_VALUE,
                                  .windows = windows,
                                  table->columns.window,
                                  table->planes.window,
                                  cells};
}
