#include "analysis/views/bins.h"

#include <math.h>

enum {
    FITTED_BINS = 200,
    OVERVIEW_BINS = 20,
    MOST_FITTED_CODES = 10000,
    LEAST_DECIMALS = 2,
    MOST_DECIMALS = 20,
};

#define FITTED_HEADROOM 0.05

bool bins_divide(struct bins *bins, const struct view_axis *axis)
{
    double width = axis->maximum - axis->minimum;
    double count = axis->bin_count ? axis->bin_count : ceil(width / axis->delta);
    /* With whole numbers, the maximum gets a bin of its own. */
    count += !axis->bin_count && axis->delta == 1 && count + axis->minimum <= axis->maximum;
    *bins = (struct bins){axis->minimum, axis->maximum,
                          axis->bin_count && width > 0 ? width / count : axis->delta,
                          count <= MAX_BINS ? (uint32_t)MAX(count, 1) : 0};
    return bins->count > 0;
}

/* Columns and planes are fitted by Paraver's rules, so that they are the same as there. */
bool bins_fit(struct bins *bins, const struct view_axis *axis, struct value_range range,
              enum bin_use use)
{
    struct view_axis fitted = {.minimum = range.least, .maximum = range.greatest, .delta = 1};
    if (axis->fit_keeps_zero && range.has_zero)
        fitted.minimum = MIN(fitted.minimum, 0);
    double width = fitted.maximum - fitted.minimum;
    bool has_codes = !axis->window->is_gradient &&
                     width < (use == BINS_FOR_COLUMNS ? MOST_FITTED_CODES + 1 : MAX_BINS);
    if (use == BINS_FOR_COLUMNS)
        fitted.maximum += width * FITTED_HEADROOM;
    if (use == BINS_FOR_OVERVIEW)
        has_codes =
            !range.has_fractions &&
            width < (window_meaning(axis->window) != MEANS_NUMBER && has_codes ? MAX_BINS
                                                                               : OVERVIEW_BINS);

    if (axis->fit_keeps_delta)
        fitted.delta = axis->delta;
    else if (width != 0 && has_codes && use == BINS_FOR_COLUMNS)
        fitted.maximum = floor(fitted.maximum);
    else if (width != 0 && !has_codes && use == BINS_FOR_PLANES)
        fitted.delta = width / FITTED_BINS;
    else if (width != 0 && !has_codes)
        fitted.bin_count = use == BINS_FOR_COLUMNS ? FITTED_BINS : OVERVIEW_BINS;
    return bins_divide(bins, &fitted);
}

static int compare_label(const void *value, const void *label)
{
    uint64_t wanted = *(const uint64_t *)value, own = ((const struct paraver_label *)label)->value;
    return (wanted > own) - (wanted < own);
}

static const char *find_label(const struct paraver_label *labels, size_t count, uint64_t value)
{
    const struct paraver_label *found =
        count ? bsearch(&value, labels, count, sizeof *labels, compare_label) : NULL;
    return found && *found->name ? found->name : NULL;
}

static const char *event_label(const struct windows *windows, const struct view_window *window,
                               double value, bool is_type)
{
    const struct paraver_trace *trace = windows->trace;
    const struct filter *filter = &windows->filters[window_origin(window)->index];
    for (size_t index = 0; index < trace->types.count; index++) {
        const struct paraver_event_type *type = &trace->types.items[index];
        const char *label = NULL;
        if (is_type && type->type == value && *type->name)
            label = type->name;
        else if (!is_type && type->label_count && filter_passes_type(filter, type->type))
            label = find_label(trace->labels.items + type->first_label, type->label_count,
                               (uint64_t)(int64_t)value);
        if (label)
            return label;
    }
    return NULL;
}

static char *value_label(double value, const struct windows *windows,
                         const struct view_window *window)
{
    static const enum view_level levels[] = {LEVEL_THREAD, LEVEL_TASK, LEVEL_APPLICATION, LEVEL_CPU,
                                             LEVEL_NODE};
    const struct paraver_trace *trace = windows->trace;
    enum value_meaning meaning = fabs(value) < 0x1p63 ? window_meaning(window) : MEANS_NUMBER;
    const char *label = NULL, *kind = "";
    if (meaning == MEANS_STATE) {
        label = find_label(trace->states.items, trace->states.count, (uint64_t)(int64_t)value);
        kind = "state ";
    } else if (meaning == MEANS_EVENT_TYPE || meaning == MEANS_EVENT_VALUE) {
        label = event_label(windows, window, value, meaning == MEANS_EVENT_TYPE);
        kind = meaning == MEANS_EVENT_TYPE ? "type " : "value ";
    } else if (meaning >= MEANS_THREAD && value >= 1 &&
               value <= windows->objects.counts[levels[meaning - MEANS_THREAD]]) {
        return objects_name(&windows->objects, levels[meaning - MEANS_THREAD], (uint32_t)value - 1);
    }
    return label ? g_strdup(label) : g_strdup_printf("%s%.0f", kind, value + 0.0);
}

char *bins_label(const struct bins *bins, uint32_t bin, const struct windows *windows,
                 const struct view_window *window)
{
    double from = bin * bins->delta + bins->minimum;
    if (bins->delta == 1 && bins->minimum == floor(bins->minimum))
        return value_label(from, windows, window);
    /* Enough decimals to tell the bins apart. */
    double decimals = ceil(-log10(bins->delta) - 1e-9);
    char format[8], low[DBL_MAX_10_EXP + 2 * MOST_DECIMALS], high[sizeof low];
    g_snprintf(format, sizeof format, "%%.%df",
               decimals > LEAST_DECIMALS ? (int)MIN(decimals, MOST_DECIMALS) : LEAST_DECIMALS);
    bool is_last = bin + 1 == bins->count;
    return g_strdup_printf(
        "[%s..%s%c", g_ascii_formatd(low, sizeof low, format, from),
        g_ascii_formatd(high, sizeof high, format, is_last ? bins->maximum : from + bins->delta),
        is_last ? ']' : ')');
}
