/* One colouring of a picture's bands, at a screen's resolution. */
#pragma once

#include "analysis/picture/arrangement.h"
#include "analysis/picture/strip.h"
#include "analysis/table/table.h"

enum {
    MAX_KEYS = MAX_KINDS,
    TOP_LEVEL = 255,
    SPOT_UNRECORDED = 0x40, /* beside a share */
    RARE_IS_ONE_IN = 200,
};

/* Names of one family differ in colour. A call's family is its class. */
enum family {
    FAMILY_COMPUTING = CLASS_STATE + 1,
    FAMILY_UNRECORDED,
    FAMILY_FUNCTION,
    FAMILY_LOOP,
    FAMILY_REGION,
    FAMILY_VALUE,
    FAMILIES,
};

enum legend_column {
    LEGEND_NAME,
    LEGEND_FAMILY,
    LEGEND_WEIGHT, /* for their order */
};

/* Levels 1 to TOP_LEVEL lie evenly between its ends. */
struct scale {
    double least;
    double greatest;
    int64_t is_logarithmic;
    int64_t type;      /* of value; unknown for a layer of names */
    int64_t is_capped; /* a few spots lie above the greatest */
};

/* A spot is one bin of one band. Its key is what fills most of it, or 0. Its mark is something rare
 * or unusual in it, or 0. For amounts, they are the levels of the greatest and the least. */
struct layer {
    struct grid grid;
    uint32_t band_count;
    uint16_t *keys; /* these three band by band */
    uint16_t *marks;
    uint8_t *shares;     /* of the time that is filled, up to SHARE_FULL and rounded up */
    struct table legend; /* a row for each key */
    struct scale scale;
};

struct layer_request {
    const struct arrangement *arrangement;
    struct bands bands;
    int64_t from_ns;
    int64_t to_ns;
    uint32_t columns;
    const atomic_bool *cancel; /* a cancelled layer is of no use */
    const struct merge_observer *observer;
};

/* All its spots are empty. */
void layer_init(struct layer *layer, struct grid grid, uint32_t band_count);
void layer_release(struct layer *layer);

static inline size_t layer_spot_count(const struct layer *layer)
{
    return (size_t)layer->band_count * layer->grid.bin_count;
}

/* Both make it smaller once it is compressed, and lose no mark. The first keeps eight shares. */
void layer_round_shares(struct layer *layer);
void layer_halve(struct layer *layer);

double scale_value(const struct scale *scale, double level);

/* The name of a kind or, with `by_class`, of what it does. */
const char *kind_title(const struct timeline *timeline, uint32_t kind, bool by_class);
int64_t kind_family(const struct timeline *timeline, uint32_t kind);

/* From the index. False if that took more than the budget, and the layer is coarse. */
bool layer_of_calls(struct layer *layer, const struct layer_request *request, bool by_class,
                    uint64_t call_budget);
