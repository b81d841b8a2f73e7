/* The rows of a picture from the top down. A place is a thread, a rank or a node, and a band is one
 * place or, where there is no room for each, several that follow each other. */
#pragma once

#include "analysis/selection.h"
#include "formats/vector.h"

enum folding {
    FOLD_NOTHING,
    FOLD_TO_RANKS,
    FOLD_TO_NODES,
};

enum row_sort {
    SORT_BY_RANK,
    SORT_BY_HOST,
    SORT_BY_MPI, /* the most first, over the whole run */
    SORT_BY_COMPUTING,
};

struct arrangement {
    const struct timeline *timeline;
    enum folding folding;
    uint32_t place_count;
    uint32_t *rows;         /* place by place */
    uint32_t *starts;       /* of each place in `rows`, and of the one after the last */
    uint32_t *place_of_row; /* NO_ROW for one that is not chosen */
    GStrv names;            /* if this is set, the rows are a view's objects and not threads */
    bool knows_outliers;
    VECTOR(uint32_t) outliers; /* places */
};

/* `filter` is a list of ranks, a part of hosts' names, or NULL. */
MUST_USE bool selection_filter(struct selection *selection, const struct timeline *timeline,
                               const char *filter, GError **error);
bool filter_is_of_hosts(const char *filter);

void arrangement_make(struct arrangement *arrangement, const struct timeline *timeline,
                      const struct selection *selection, enum folding folding, enum row_sort sort);

/* Takes over both. */
void arrangement_of_objects(struct arrangement *arrangement, const struct timeline *timeline,
                            uint32_t *objects, GStrv names);
void arrangement_release(struct arrangement *arrangement);

/* Lists the few ranks that compute far longer or shorter than most, over the whole run. */
void arrangement_find_outliers(struct arrangement *arrangement);

/* NO_ROW if it has none. */
uint32_t arrangement_place(const struct arrangement *arrangement, uint32_t row);

/* `3`, `3.1`, `16–31` or a host's name. The caller frees both. */
char *arrangement_label(const struct arrangement *arrangement, uint32_t first_place,
                        uint32_t count);
char *row_label(const struct timeline *timeline, uint32_t row);

struct row_list {
    const uint32_t *rows;
    uint32_t count;
};

/* Of as many of those places as there are. */
struct row_list arrangement_rows(const struct arrangement *arrangement, uint32_t first_place,
                                 uint32_t count);

/* Takes from the list its first rows whose numbers follow each other, and says how many. */
uint32_t row_list_take_run(struct row_list *list, uint32_t *first_row);

struct bands {
    uint32_t first_place;
    uint32_t places_each;
    uint32_t count;
};

/* The finest that cover the places and number at most `room`. They match the index's lanes. */
struct bands bands_over(uint32_t place_count, uint32_t first_place, uint32_t count, uint32_t room);

static inline struct row_list band_rows(const struct arrangement *arrangement, struct bands bands,
                                        uint32_t band)
{
    return arrangement_rows(arrangement, bands.first_place + band * bands.places_each,
                            bands.places_each);
}
