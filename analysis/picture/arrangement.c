#include "analysis/picture/arrangement.h"

#include "analysis/table/table.h"
#include "formats/error.h"
#include "formats/totals.h"

enum {
    MOST_OUTLIERS = 32,
    OUTLYING_DEVIATIONS = 6,
    LEAST_OUTLYING_PARTS = 20, /* of the median's work */
};

bool filter_is_of_hosts(const char *filter)
{
    return filter && filter[strspn(filter, "0123456789,- ")];
}

bool selection_filter(struct selection *selection, const struct timeline *timeline,
                      const char *filter, GError **error)
{
    if (!filter_is_of_hosts(filter))
        return selection_parse(selection, &(struct selection_text){.ranks = (char *)filter},
                               timeline, error);
    g_autoptr(GString) ranks = g_string_new(NULL);
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        if (strcasestr(timeline_text(timeline, timeline_rank(timeline, rank).host), filter))
            g_string_append_printf(ranks, ",%u", rank);
    }
    return ranks->len
               ? selection_filter(selection, timeline, ranks->str + 1, error)
               : fail(error,
                      "'%s' is neither a list of ranks, such as 0-3,8, nor part of a host's name",
                      filter);
}

struct times {
    int64_t mpi_ns;
    int64_t computing_ns;
};

static struct times times_of(const struct timeline *timeline, const struct timeline_row *row,
                             struct totals *totals)
{
    struct times times = {0, row->end_ns - row->begin_ns};
    totals_clear(totals);
    totals_add_range(totals, timeline, row, 0, timeline->header.duration_ns, TOTALS_CALLS);
    for (uint32_t kind = 0; kind < totals->by_kind.count; kind++) {
        times.mpi_ns += timeline_kind_is_mpi(timeline, kind) ? totals->by_kind.items[kind].sum : 0;
        times.computing_ns -= totals->by_kind.items[kind].sum;
    }
    return times;
}

struct entry {
    int64_t key;
    uint32_t unit; /* the first row of its place */
    uint32_t row;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *one = left, *other = right;
    return compare_keys(
        (int64_t[][2]){{one->key, other->key}, {one->unit, other->unit}, {one->row, other->row}},
        3);
}

/* All rows of a place get the same key. */
static void list_entries(struct entry *entries, const struct timeline *timeline,
                         const struct selection *selection, enum folding folding,
                         enum row_sort sort)
{
    CLEANUP(int_map_release) struct int_map unit_by_host = {0};
    CLEANUP(int_map_release) struct int_map sums_by_unit = {0};
    CLEANUP(totals_release) struct totals totals = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        uint32_t number = g_array_index(selection->rows, uint32_t, index);
        struct timeline_row row = timeline_row(timeline, number);
        struct entry *entry = &entries[index];
        *entry = (struct entry){0, folding ? number - row.thread : number, number};
        if (folding == FOLD_TO_NODES || sort == SORT_BY_HOST) {
            struct int_map_entry *host =
                int_map_get(&unit_by_host, timeline_rank(timeline, row.rank).host);
            host->first = host->second++ ? host->first : number;
            entry->key = sort == SORT_BY_HOST ? host->first : 0;
            entry->unit = folding == FOLD_TO_NODES ? (uint32_t)host->first : entry->unit;
        }
        if (sort >= SORT_BY_MPI) {
            struct times times = times_of(timeline, &row, &totals);
            struct int_map_entry *mean = int_map_get(&sums_by_unit, entry->unit);
            mean->first +=
                ((sort == SORT_BY_MPI ? times.mpi_ns : times.computing_ns) - mean->first) /
                ++mean->second;
        }
    }
    for (guint index = 0; sort >= SORT_BY_MPI && index < selection->rows->len; index++)
        entries[index].key = -int_map_get(&sums_by_unit, entries[index].unit)->first;
}

void arrangement_make(struct arrangement *arrangement, const struct timeline *timeline,
                      const struct selection *selection, enum folding folding, enum row_sort sort)
{
    guint count = selection->rows->len;
    *arrangement = (struct arrangement){timeline,
                                        folding,
                                        0,
                                        g_new(uint32_t, count),
                                        g_new(uint32_t, count + 1),
                                        g_new(uint32_t, timeline->row_count)};
    memset(arrangement->place_of_row, 0xff, timeline->row_count * sizeof(uint32_t));
    /* The usual order needs no row's record, so that the first picture does not wait. */
    g_autofree struct entry *entries = folding || sort ? g_new(struct entry, count) : NULL;
    if (entries) {
        list_entries(entries, timeline, selection, folding, sort);
        qsort(entries, count, sizeof *entries, compare_entries);
    }
    for (guint index = 0; index < count; index++) {
        if (!entries || !index || entries[index].unit != entries[index - 1].unit)
            arrangement->starts[arrangement->place_count++] = index;
        uint32_t row =
            entries ? entries[index].row : g_array_index(selection->rows, uint32_t, index);
        arrangement->rows[index] = row;
        arrangement->place_of_row[row] = arrangement->place_count - 1;
    }
    arrangement->starts[arrangement->place_count] = count;
}

void arrangement_of_objects(struct arrangement *arrangement, const struct timeline *timeline,
                            uint32_t *objects, GStrv names)
{
    uint32_t count = g_strv_length(names);
    *arrangement = (struct arrangement){
        timeline,       FOLD_NOTHING,          count, objects, g_new(uint32_t, count + 1),
        .names = names, .knows_outliers = true};
    for (uint32_t place = 0; place <= count; place++)
        arrangement->starts[place] = place;
}

void arrangement_release(struct arrangement *arrangement)
{
    g_free(arrangement->rows);
    g_free(arrangement->starts);
    g_free(arrangement->place_of_row);
    g_free(arrangement->outliers.items);
    g_strfreev(arrangement->names);
    *arrangement = (struct arrangement){0};
}

void arrangement_find_outliers(struct arrangement *arrangement)
{
    const struct timeline *timeline = arrangement->timeline;
    CLEANUP(totals_release) struct totals totals = {0};
    struct row_list all = arrangement_rows(arrangement, 0, UINT32_MAX);
    g_autofree struct entry *entries = g_new(struct entry, all.count);
    size_t count = 0;
    for (uint32_t index = 0; index < all.count; index++) {
        struct timeline_row row = timeline_row(timeline, all.rows[index]);
        if (!row.thread)
            entries[count++] =
                (struct entry){times_of(timeline, &row, &totals).computing_ns, 0, all.rows[index]};
    }
    arrangement->knows_outliers = true;
    if (!count)
        return;
    qsort(entries, count, sizeof *entries, compare_entries);
    int64_t median_ns = entries[count / 2].key;
    for (size_t index = 0; index < count; index++)
        entries[index].key = -ABS(entries[index].key - median_ns);
    qsort(entries, count, sizeof *entries, compare_entries);
    int64_t usual_ns =
        MAX(-entries[count / 2].key * OUTLYING_DEVIATIONS, median_ns / LEAST_OUTLYING_PARTS);
    for (size_t index = 0; index < MIN(count, MOST_OUTLIERS) && -entries[index].key > usual_ns;
         index++)
        *VECTOR_ADD(arrangement->outliers) = arrangement->place_of_row[entries[index].row];
}

uint32_t arrangement_place(const struct arrangement *arrangement, uint32_t row)
{
    return arrangement->place_of_row && row < arrangement->timeline->row_count
               ? arrangement->place_of_row[row]
               : NO_ROW;
}

char *row_label(const struct timeline *timeline, uint32_t row)
{
    struct timeline_row record = timeline_row(timeline, row);
    return g_strdup_printf(record.thread ? "%u.%u" : "%u", record.rank, record.thread);
}

char *arrangement_label(const struct arrangement *arrangement, uint32_t first_place, uint32_t count)
{
    const struct timeline *timeline = arrangement->timeline;
    struct row_list list = arrangement_rows(arrangement, first_place, count);
    if (!list.count)
        return g_strdup("");
    const char *more = count > 1 && first_place + 1 < arrangement->place_count ? "…" : "";
    if (arrangement->names)
        return g_strconcat(arrangement->names[first_place], more, NULL);
    uint32_t rank = timeline_row(timeline, list.rows[0]).rank, first_row;
    const char *host = timeline_text(timeline, timeline_rank(timeline, rank).host);
    if (arrangement->folding == FOLD_TO_NODES)
        return g_strconcat(*host ? host : "unknown", more, NULL);
    if (list.count == 1)
        return row_label(timeline, list.rows[0]);
    uint32_t last_rank = timeline_row(timeline, list.rows[list.count - 1]).rank;
    row_list_take_run(&list, &first_row);
    return g_strdup_printf(list.count          ? "%u…"
                           : last_rank == rank ? "%u"
                                               : "%u–%u",
                           rank, last_rank);
}

struct row_list arrangement_rows(const struct arrangement *arrangement, uint32_t first_place,
                                 uint32_t count)
{
    first_place = MIN(first_place, arrangement->place_count);
    const uint32_t *start = arrangement->starts + first_place;
    return (struct row_list){arrangement->rows + *start,
                             start[MIN(count, arrangement->place_count - first_place)] - *start};
}

uint32_t row_list_take_run(struct row_list *list, uint32_t *first_row)
{
    uint32_t count = 0;
    *first_row = list->count ? list->rows[0] : 0;
    while (count < list->count && list->rows[count] == *first_row + count)
        count++;
    *list = (struct row_list){list->rows + count, list->count - count};
    return count;
}

struct bands bands_over(uint32_t place_count, uint32_t first_place, uint32_t count, uint32_t room)
{
    count = CLAMP(count, 1, MAX(place_count, 1));
    first_place = MIN(first_place, MAX(place_count, 1) - count);
    for (uint32_t each = 1;; each <<= GROUP_SHIFT) {
        uint32_t first_band = first_place / each;
        uint32_t band_count = (first_place + count - 1) / each + 1 - first_band;
        if (band_count <= MAX(room, 1))
            return (struct bands){first_band * each, each, band_count};
    }
}
