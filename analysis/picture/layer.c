#include "analysis/picture/layer.h"

#include <math.h>

static const struct column legend_columns[] = {
    {"name", VALUE_TEXT}, {"family", VALUE_ID}, {"weight", VALUE_COUNT}};

void layer_init(struct layer *layer, struct grid grid, uint32_t band_count)
{
    size_t count = (size_t)band_count * grid.bin_count + 1;
    *layer = (struct layer){grid,
                            band_count,
                            g_new0(uint16_t, count),
                            g_new0(uint16_t, count),
                            g_new0(uint8_t, count),
                            TABLE_OF(legend_columns)};
}

void layer_release(struct layer *layer)
{
    g_free(layer->keys);
    g_free(layer->marks);
    g_free(layer->shares);
    table_release(&layer->legend);
    *layer = (struct layer){0};
}

void layer_round_shares(struct layer *layer)
{
    for (size_t spot = 0; spot < layer_spot_count(layer); spot++) {
        uint8_t share = layer->shares[spot] & SHARE_FULL;
        if (share && share < SHARE_FULL)
            layer->shares[spot] = (layer->shares[spot] & ~7) | 4;
    }
}

static void join_spots(struct layer *to, size_t at, const struct layer *from, size_t one,
                       size_t other)
{
    int first = from->shares[one] & SHARE_FULL, second = from->shares[other] & SHARE_FULL;
    uint16_t mark = from->marks[one], next_mark = from->marks[other];
    bool has_amounts = from->scale.type;
    to->keys[at] = has_amounts ? MAX(from->keys[one], from->keys[other])
                               : from->keys[first >= second ? one : other];
    to->marks[at] = !mark || (has_amounts && next_mark && next_mark < mark) ? next_mark : mark;
    to->shares[at] = (uint8_t)((first + second + 1) / 2) |
                     (from->shares[one] & from->shares[other] & SPOT_UNRECORDED);
}

void layer_halve(struct layer *layer)
{
    struct grid fine = layer->grid;
    if (!fine.bin_count)
        return;
    int64_t last_bin = fine.first_bin + fine.bin_count - 1;
    struct grid coarse = {fine.first_bin / 2, fine.shift + 1,
                          (uint32_t)(last_bin / 2 - fine.first_bin / 2 + 1)};
    for (size_t band = 0, at = 0; band < layer->band_count; band++) {
        size_t start = band * fine.bin_count;
        for (int64_t bin = coarse.first_bin; bin <= last_bin / 2; bin++)
            join_spots(layer, at++, layer, start + (size_t)MAX(2 * bin - fine.first_bin, 0),
                       start + (size_t)(MIN(2 * bin + 1, last_bin) - fine.first_bin));
    }
    layer->grid = coarse;
}

double scale_value(const struct scale *scale, double level)
{
    double part = (level - 1) / (TOP_LEVEL - 1);
    return scale->is_logarithmic ? scale->least * pow(scale->greatest / scale->least, part)
                                 : scale->least + (scale->greatest - scale->least) * part;
}

const char *kind_title(const struct timeline *timeline, uint32_t kind, bool by_class)
{
    static const char *const titles[CLASS_OPENMP] = {
        "Other MPI", "Starting",   "Finishing",     "Sending",   "Receiving", "Waiting",
        "Polling",   "Collective", "Communicators", "One-sided", "Files"};
    return by_class && timeline_kind_is_mpi(timeline, kind)
               ? titles[timeline->kinds[kind].call_class]
               : timeline_kind_name(timeline, kind);
}

int64_t kind_family(const struct timeline *timeline, uint32_t kind)
{
    return kind >= KIND_FIRST_CALL  ? timeline->kinds[kind].call_class
           : kind == KIND_COMPUTING ? FAMILY_COMPUTING
                                    : FAMILY_UNRECORDED;
}
