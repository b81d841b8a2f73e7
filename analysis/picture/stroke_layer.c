/* Gathers strokes into spots, each band on one core. */
#include "analysis/picture/strokes.h"
#include "merger/progress.h"
#include "merger/workers.h"

#include <math.h>

enum {
    CANDIDATES = 4,
    CAPPED_IS_ONE_IN = 50,
};

/* A key that fills over a quarter of a bin is always among its candidates. */
struct bin {
    double filled_ns;
    double times_ns[CANDIDATES];
    uint16_t keys[CANDIDATES];
    uint16_t rarest;
    float least;
    float greatest;
};

struct work {
    const struct layer_request *request;
    struct stroke_source *source;
    struct layer *layer;
    float (*amounts)[2]; /* by spot: the least and the greatest */
    struct progress progress;

    GMutex lock;
    GHashTable *key_by_name;
    uint64_t counts[MAX_KEYS];
};

struct gathering {
    struct work *work;
    struct bin *bins;
    struct int_map key_by_code;
    uint64_t counts[MAX_KEYS];
};

static uint16_t add_key(struct work *work, uint64_t code)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&work->lock);
    struct table *legend = &work->layer->legend;
    g_autofree char *name = work->source->name(work->source, code);
    size_t key = GPOINTER_TO_SIZE(g_hash_table_lookup(work->key_by_name, name));
    if (key || (key = table_row_count(legend)) == MAX_KEYS)
        return (uint16_t)MIN(key, MAX_KEYS - 1);
    struct value kept = table_keep_text(legend, key + 1 < MAX_KEYS ? name : "All others");
    TABLE_ADD_ROW(legend, kept, value_number(VALUE_ID, work->source->family), {VALUE_COUNT});
    g_hash_table_insert(work->key_by_name, (char *)kept.text, GSIZE_TO_POINTER(key));
    return (uint16_t)key;
}

HOT_INLINE void add_name(struct bin *bin, uint16_t key, double time_ns, const uint64_t *counts)
{
    int slot = 0;
    for (int other = 1; other < CANDIDATES && bin->keys[slot] != key; other++)
        slot = bin->keys[other] == key || bin->times_ns[other] < bin->times_ns[slot] ? other : slot;
    bin->keys[slot] = key;
    bin->times_ns[slot] += time_ns;
    bin->rarest = !bin->rarest || counts[key] < counts[bin->rarest] ? key : bin->rarest;
}

static void take(struct stroke_reader *reader, const struct stroke *stroke)
{
    struct gathering *own = reader->data;
    int64_t begin_ns = MAX(stroke->begin_ns, reader->span.from_ns) - reader->span.from_ns;
    int64_t end_ns = MIN(stroke->end_ns, reader->span.to_ns) - reader->span.from_ns;
    if (begin_ns >= end_ns)
        return;
    uint16_t key = 0;
    if (reader->source->name) {
        /* Countless values, as of a counter in colours, must not each be remembered. */
        if (UNLIKELY(own->key_by_code.count > 1 << 20))
            int_map_clear(&own->key_by_code);
        struct int_map_entry *known = int_map_get(&own->key_by_code, stroke->code);
        key = (uint16_t)(known->first =
                             known->first ? known->first : add_key(own->work, stroke->code));
        own->counts[key]++;
    }
    for (int64_t index = begin_ns >> reader->shift; begin_ns < end_ns; index++) {
        struct bin *bin = &own->bins[index];
        int64_t next_ns = MIN((index + 1) << reader->shift, end_ns);
        if (key) {
            add_name(bin, key, (double)(next_ns - begin_ns), own->counts);
        } else {
            float amount = (float)CLAMP(stroke->amount, -FLT_MAX, FLT_MAX);
            bin->least = bin->filled_ns ? MIN(bin->least, amount) : amount;
            bin->greatest = bin->filled_ns ? MAX(bin->greatest, amount) : amount;
        }
        bin->filled_ns += (double)(next_ns - begin_ns);
        begin_ns = next_ns;
    }
}

static void finish_band(const struct gathering *own, size_t band, uint32_t row_count)
{
    struct layer *layer = own->work->layer;
    double whole_ns = ldexp(row_count, (int)layer->grid.shift);
    for (size_t index = 0; index < layer->grid.bin_count; index++) {
        const struct bin *bin = &own->bins[index];
        size_t spot = band * layer->grid.bin_count + index;
        int top = 0;
        for (int slot = 1; slot < CANDIDATES; slot++)
            top = bin->times_ns[slot] > bin->times_ns[top] ? slot : top;
        layer->keys[spot] = bin->keys[top];
        layer->marks[spot] = bin->rarest;
        layer->shares[spot] =
            (uint8_t)MIN(ceil(SHARE_FULL * bin->filled_ns / whole_ns), SHARE_FULL);
        if (own->work->amounts) {
            own->work->amounts[spot][0] = bin->least;
            own->work->amounts[spot][1] = bin->greatest;
        }
    }
}

static void gather_bands(struct tasks *tasks, void *data)
{
    struct work *work = data;
    struct grid grid = work->layer->grid;
    g_autofree struct bin *bins = g_new(struct bin, grid.bin_count);
    g_autofree struct gathering *own = g_new(struct gathering, 1);
    *own = (struct gathering){work, bins};
    struct span span = {grid.first_bin << grid.shift,
                        MIN((grid.first_bin + grid.bin_count) << grid.shift,
                            work->source->timeline->header.duration_ns)};
    CLEANUP(stroke_reader_release)
    struct stroke_reader reader = {work->source,          span, grid.shift,
                                   work->request->cancel, take, own};
    for (size_t band; tasks_next(tasks, &band); progress_advance(&work->progress, 1)) {
        struct row_list rows =
            band_rows(work->request->arrangement, work->request->bands, (uint32_t)band);
        memset(bins, 0, grid.bin_count * sizeof *bins);
        strokes_read(&reader, rows);
        finish_band(own, band, MAX(rows.count, 1));
    }
    int_map_release(&own->key_by_code);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&work->lock);
    for (size_t key = 0; key < MAX_KEYS; key++)
        work->counts[key] += own->counts[key];
}

static void finish_names(const struct work *work)
{
    struct layer *layer = work->layer;
    uint64_t all_count = 0;
    for (size_t key = 0; key < MAX_KEYS; key++)
        all_count += work->counts[key];
    for (size_t spot = 0; spot < layer_spot_count(layer); spot++) {
        layer->legend.values.items[layer->keys[spot] * layer->legend.column_count + LEGEND_WEIGHT]
            .number += layer->shares[spot];
        if (work->counts[layer->marks[spot]] > all_count / RARE_IS_ONE_IN)
            layer->marks[spot] = 0;
    }
}

/* Round ends keep the colours still while the view moves. */
static double round_away(double value, bool is_upwards)
{
    static const double steps[] = {1, 2, 5, 10};
    if (value <= 0)
        return value < 0 ? -round_away(-value, !is_upwards) : 0;
    double decade = pow(10, floor(log10(value)));
    size_t step = 0;
    while (step < 3 &&
           (is_upwards ? steps[step] * decade < value : steps[step + 1] * decade <= value))
        step++;
    return steps[step] * decade;
}

static uint16_t level_of(const struct scale *scale, double amount)
{
    double part = scale->is_logarithmic
                      ? log(amount / scale->least) / log(scale->greatest / scale->least)
                      : (amount - scale->least) / (scale->greatest - scale->least);
    return (uint16_t)(1.5 + (TOP_LEVEL - 1) * CLAMP(part, 0, 1));
}

static size_t count_spots_above(const struct work *work, double amount)
{
    size_t count = 0;
    for (size_t spot = 0; spot < layer_spot_count(work->layer); spot++)
        count += work->layer->shares[spot] && work->amounts[spot][1] > amount;
    return count;
}

/* A counter's rate over a very short time can be wild, and would leave all the rest one colour. */
static void cap_scale(const struct work *work, struct scale *scale)
{
    size_t most_above = count_spots_above(work, 0) / CAPPED_IS_ONE_IN;
    for (double lower;
         count_spots_above(work, lower = round_away(0.9 * scale->greatest, false)) < most_above;) {
        scale->greatest = lower;
        scale->is_capped = true;
    }
}

static void finish_amounts(const struct work *work)
{
    struct layer *layer = work->layer;
    struct scale *scale = &layer->scale;
    double least = scale->is_logarithmic ? INFINITY : 0, greatest = 0;
    for (size_t spot = 0; spot < layer_spot_count(layer); spot++) {
        if (layer->shares[spot]) {
            least = MIN(least, work->amounts[spot][!!scale->is_logarithmic]);
            greatest = MAX(greatest, work->amounts[spot][1]);
        }
    }
    scale->least = round_away(isfinite(least) ? least : 1, false);
    scale->greatest = round_away(greatest, true);
    if (work->source->counter)
        cap_scale(work, scale);
    if (scale->greatest <= scale->least)
        scale->greatest = MAX(2 * scale->least, 1);
    for (size_t spot = 0; spot < layer_spot_count(layer); spot++) {
        if (layer->shares[spot]) {
            layer->marks[spot] = level_of(scale, work->amounts[spot][0]);
            layer->keys[spot] = level_of(scale, work->amounts[spot][1]);
        }
    }
}

void layer_of_strokes(struct layer *layer, const struct layer_request *request,
                      struct stroke_source *source)
{
    layer_init(layer,
               grid_over(source->timeline, request->from_ns, request->to_ns, request->columns),
               request->bands.count);
    layer->scale = source->scale;
    TABLE_ADD_ROW(&layer->legend, value_text(""), value_number(VALUE_ID, FAMILY_COMPUTING),
                  {VALUE_COUNT});
    g_autoptr(GHashTable) key_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree void *amounts = source->name ? NULL : g_new(float, 2 * layer_spot_count(layer) + 1);
    g_autofree struct work *work = g_new(struct work, 1);
    *work = (struct work){
        request, source, layer, amounts, {request->observer}, .key_by_name = key_by_name};
    progress_begin(&work->progress, "reading the rows", layer->band_count);
    if (layer->grid.bin_count)
        workers_run(layer->band_count, gather_bands, work);
    (source->name ? finish_names : finish_amounts)(work);
}
