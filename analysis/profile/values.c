#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

#include <inttypes.h>
#include <math.h>

struct listing {
    struct table *table;
    const struct timeline *timeline;
    struct timeline_row row;
};

static struct value value_of(struct listing *listing, const struct event *event)
{
    double real = event_value(event);
    if (event->amount && isnan(real))
        return value_text(timeline_text(listing->timeline, (uint32_t)event->amount));
    if (event->amount && (real < 0 || event->amount > 0))
        return value_number(VALUE_ID, event->amount);
    if (event->amount) {
        g_autofree char *digits = g_strdup_printf("%" PRIu64, (uint64_t)event->amount);
        return table_keep_text(listing->table, digits);
    }
    /* JSON has no number for the others. */
    return isfinite(real) ? (struct value){VALUE_REAL, .real = real}
           : isnan(real)  ? value_text("NaN")
                          : value_text(real > 0 ? "Infinity" : "-Infinity");
}

static void add_value(const struct event *event, void *data)
{
    struct listing *listing = data;
    table_add(listing->table, value_number(VALUE_ID, listing->row.rank));
    table_add(listing->table, value_number(VALUE_ID, listing->row.thread));
    table_add(listing->table, value_number(VALUE_TIME, event->begin_ns));
    table_add(listing->table,
              value_text(timeline_text(listing->timeline, (uint32_t)event->subject)));
    table_add(listing->table, value_of(listing, event));
    table_offer_rows(listing->table);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    for (guint index = 0; index < selection->rows->len; index++) {
        struct listing listing = {table, timeline, selection_row(selection, timeline, index)};
        series_visit(series_of_row(timeline, selection, &listing.row, SERIES_VALUES, 0), add_value,
                     &listing);
        if (lacks_marks(&listing.row, selection) && listing.row.summed.end_ns > selection->from_ns)
            table_add_full_note(table, &listing.row, listing.row.summed.begin_ns);
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"time_s", VALUE_TIME, "when it was given", COLUMN_FACT},
    {"name", VALUE_TEXT, "the name that the program gave it"},
    {"value", VALUE_REAL, "the number"},
};

const struct analysis values_analysis = {
    "values", "Every value that the program reported", columns, G_N_ELEMENTS(columns), fill,
};
