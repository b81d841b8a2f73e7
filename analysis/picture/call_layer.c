/* A band is one lane of the index or, if its rows are scattered, several. */
#include "analysis/picture/layer.h"
#include "merger/progress.h"
#include "merger/workers.h"

enum {
    MOST_COARSE_LANES = 4,
    LEAST_BANDS_FOR_OUTLIERS = 12,
};

struct work {
    const struct layer_request *request;
    struct layer *layer;
    bool is_exact;
    struct cell *cells;
    struct progress progress;
};

/* Steps through the widest lanes that hold just a band's rows. */
struct lanes {
    struct row_list rest;
    uint32_t next_row;
    uint32_t run_count;
    uint32_t row_count; /* of the current one */
    struct strip_request request;
};

static struct lanes lanes_of(const struct work *work, uint32_t band, uint64_t call_budget)
{
    const struct layer_request *request = work->request;
    return (struct lanes){band_rows(request->arrangement, request->bands, band),
                          .request = {request->from_ns, request->to_ns, request->columns,
                                      .lane_count = 1, call_budget, request->cancel}};
}

static bool lanes_next(struct lanes *lanes, const struct timeline *timeline)
{
    if (!lanes->run_count &&
        !(lanes->run_count = row_list_take_run(&lanes->rest, &lanes->next_row)))
        return false;
    uint32_t first = lanes->next_row, level = lane_top_level(timeline->row_count);
    lanes->row_count = 1;
    for (; level > 0; level--) {
        uint64_t lane_rows = UINT64_C(1) << GROUP_SHIFT * level;
        uint32_t row_count = (uint32_t)MIN(lane_rows, timeline->row_count - first);
        if (first % lane_rows == 0 && row_count <= lanes->run_count) {
            lanes->row_count = row_count;
            break;
        }
    }
    lanes->request.level = level;
    lanes->request.first_lane = first >> GROUP_SHIFT * level;
    lanes->next_row += lanes->row_count;
    lanes->run_count -= lanes->row_count;
    return true;
}

/* Making a cell takes about as long as scanning half a call. */
static bool is_affordable(const struct work *work, uint64_t call_budget)
{
    const struct timeline *timeline = work->request->arrangement->timeline;
    CLEANUP(strip_release) struct strip strip = {0};
    uint64_t cost = 0;
    for (uint32_t band = 0; call_budget != STRIP_NO_BUDGET && band < work->layer->band_count;
         band++) {
        struct lanes lanes = lanes_of(work, band, call_budget);
        for (int count = 0; cost <= call_budget && lanes_next(&lanes, timeline); count++)
            cost += strip_cost(timeline, &lanes.request, &strip) +
                    (count ? work->layer->grid.bin_count / 2 : 0);
    }
    return cost <= call_budget;
}

/* Of one bin, over a band's lanes so far. */
struct tally {
    uint64_t present;
    uint64_t share_sum;
    uint32_t unrecorded_rows;
    uint32_t top_call; /* by a vote that a majority always wins */
    int64_t lead;
};

static void tally_add(struct tally *tally, struct cell cell, uint32_t row_count)
{
    int64_t weight = (int64_t)cell.call_share * row_count;
    tally->present |= cell.present;
    tally->share_sum += (uint64_t)weight;
    tally->unrecorded_rows += cell.dominance == DOMINANT_UNRECORDED ? row_count : 0;
    tally->lead += cell.top_call == tally->top_call ? weight : -weight;
    if (tally->lead < 0) {
        tally->lead = -tally->lead;
        tally->top_call = cell.top_call;
    }
}

static struct cell tally_cell(const struct tally *tally, uint32_t row_count)
{
    uint64_t share = (tally->share_sum + row_count - 1) / row_count;
    return (struct cell){tally->present, tally->top_call, share,
                         2 * tally->unrecorded_rows > row_count ? DOMINANT_UNRECORDED
                         : 2 * share > SHARE_FULL               ? DOMINANT_TOP_CALL
                                                                : DOMINANT_COMPUTING};
}

static void read_bands(struct tasks *tasks, void *data)
{
    struct work *work = data;
    const struct timeline *timeline = work->request->arrangement->timeline;
    size_t bin_count = work->layer->grid.bin_count;
    CLEANUP(strip_release) struct strip strip = {0};
    g_autofree struct tally *tallies = g_new(struct tally, bin_count);
    for (size_t band; tasks_next(tasks, &band); progress_advance(&work->progress, 1)) {
        struct cell *cells = work->cells + band * bin_count;
        struct lanes lanes = lanes_of(work, (uint32_t)band, work->is_exact ? STRIP_NO_BUDGET : 0);
        uint32_t row_count = 0;
        for (int count = 0; (work->is_exact || count < MOST_COARSE_LANES) &&
                            !*work->request->cancel && lanes_next(&lanes, timeline);
             count++) {
            strip_query(timeline, &lanes.request, &strip);
            if (!count && !lanes.run_count && !lanes.rest.count) {
                memcpy(cells, strip.cells, bin_count * sizeof *cells);
                break;
            }
            if (!count)
                memset(tallies, 0, bin_count * sizeof *tallies);
            for (size_t bin = 0; bin < bin_count; bin++)
                tally_add(&tallies[bin], strip.cells[bin], lanes.row_count);
            row_count += lanes.row_count;
        }
        for (size_t bin = 0; row_count && bin < bin_count; bin++)
            cells[bin] = tally_cell(&tallies[bin], row_count);
    }
}

struct keying {
    const struct timeline *timeline;
    uint64_t rare_mask;
    uint64_t named_mask; /* a shared bit does not say which call occurred */
    uint16_t kind_of_bit[PRESENT_BITS];
    uint16_t key_of_kind[MAX_KINDS];
    uint64_t mask_of_kind[MAX_KINDS];
};

static void list_keys(struct keying *keying, struct table *legend, bool by_class)
{
    const struct timeline *timeline = keying->timeline;
    uint64_t call_count = timeline_call_count(timeline), used_bits = 0;
    uint16_t key_of_class[CLASS_OPENMP] = {0};
    for (uint32_t kind = 0; kind < MIN(timeline->kind_count, MAX_KINDS); kind++) {
        const struct timeline_kind *own = &timeline->kinds[kind];
        uint16_t key = (uint16_t)kind;
        if (by_class && timeline_kind_is_mpi(timeline, kind)) {
            uint16_t *first = &key_of_class[own->call_class];
            key = *first = *first ? *first : key;
        }
        keying->key_of_kind[kind] = key;
        TABLE_ADD_ROW(legend, value_text(kind_title(timeline, kind, by_class)),
                      value_number(VALUE_ID, kind_family(timeline, kind)),
                      value_number(VALUE_COUNT, (int64_t)own->count));
        uint32_t bit = kind < KIND_FIRST_CALL ? kind : own->present_bit;
        if (bit >= PRESENT_BITS)
            continue;
        uint64_t mask = keying->mask_of_kind[kind] = UINT64_C(1) << bit;
        keying->named_mask =
            used_bits & mask ? keying->named_mask & ~mask : keying->named_mask | mask;
        used_bits |= mask;
        keying->kind_of_bit[bit] = (uint16_t)kind;
        if (kind >= KIND_FIRST_CALL && own->count <= call_count / RARE_IS_ONE_IN)
            keying->rare_mask |= mask;
    }
    keying->named_mask &= ~keying->mask_of_kind[KIND_UNRECORDED];
    keying->rare_mask &= keying->named_mask;
}

static uint16_t rarest_key(const struct keying *keying, uint64_t present)
{
    const struct timeline_kind *kinds = keying->timeline->kinds;
    uint32_t rarest = keying->kind_of_bit[__builtin_ctzll(present)];
    for (; present; present &= present - 1) {
        uint32_t kind = keying->kind_of_bit[__builtin_ctzll(present)];
        rarest = kinds[kind].count < kinds[rarest].count ? kind : rarest;
    }
    return keying->key_of_kind[rarest];
}

/* By bin, what occurs in just one or two of the bands. */
static uint64_t *find_unusual(const struct work *work)
{
    size_t bin_count = work->layer->grid.bin_count;
    uint64_t *once = g_new0(uint64_t, 3 * bin_count), *twice = once + bin_count,
             *more = twice + bin_count;
    if (work->layer->band_count < LEAST_BANDS_FOR_OUTLIERS ||
        band_rows(work->request->arrangement, work->request->bands, 0).count == 1)
        return once;
    for (size_t band = 0; band < work->layer->band_count; band++) {
        for (size_t bin = 0; bin < bin_count; bin++) {
            uint64_t present = work->cells[band * bin_count + bin].present;
            more[bin] |= twice[bin] & present;
            twice[bin] |= once[bin] & present;
            once[bin] |= present;
        }
    }
    for (size_t bin = 0; bin < bin_count; bin++)
        once[bin] &= ~more[bin];
    return once;
}

static void fill_spots(const struct work *work, const struct keying *keying)
{
    const struct layer layer = *work->layer;
    g_autofree uint64_t *unusual = find_unusual(work);
    for (size_t band = 0, spot = 0; band < layer.band_count; band++) {
        for (size_t bin = 0; bin < layer.grid.bin_count; bin++, spot++) {
            struct cell cell = work->cells[spot];
            layer.keys[spot] = keying->key_of_kind[cell.top_call];
            layer.shares[spot] =
                cell.call_share | (cell.dominance == DOMINANT_UNRECORDED ? SPOT_UNRECORDED : 0);
            uint64_t marked =
                cell.present & (keying->rare_mask | (unusual[bin] & keying->named_mask));
            if (LIKELY(!marked) || !(marked &= ~keying->mask_of_kind[cell_dominant(cell)]))
                continue;
            uint64_t hidden = marked & ~keying->mask_of_kind[cell.top_call];
            layer.marks[spot] = rarest_key(keying, hidden ? hidden : marked);
        }
    }
}

bool layer_of_calls(struct layer *layer, const struct layer_request *request, bool by_class,
                    uint64_t call_budget)
{
    const struct timeline *timeline = request->arrangement->timeline;
    layer_init(layer, grid_over(timeline, request->from_ns, request->to_ns, request->columns),
               request->bands.count);
    g_autofree struct keying *keying = g_new0(struct keying, 1);
    keying->timeline = timeline;
    list_keys(keying, &layer->legend, by_class);
    if (!layer->grid.bin_count)
        return true;
    g_autofree struct cell *cells = g_new0(struct cell, layer_spot_count(layer));
    struct work work = {request, layer, .cells = cells, {request->observer}};
    work.is_exact = is_affordable(&work, call_budget);
    progress_begin(&work.progress, "reading the calls", layer->band_count);
    workers_run(layer->band_count, read_bands, &work);
    fill_spots(&work, keying);
    return work.is_exact;
}
