#include "analysis/machine/facts.h"
#include "analysis/registry.h"

static void add(struct table *table, uint32_t rank, const char *name, const char *text)
{
    gint64 size_bytes;
    bool is_size = g_str_has_suffix(name, "_bytes") &&
                   g_ascii_string_to_signed(text, 10, 0, INT64_MAX, &size_bytes, NULL);
    table_add(table, value_number(VALUE_ID, rank));
    table_add(table, value_text(name));
    table_add(table, is_size ? value_number(VALUE_BYTES, size_bytes) : value_text_if_any(text));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        if (row.thread)
            continue;
        add(table, row.rank, "host",
            timeline_text(timeline, timeline_rank(timeline, row.rank).host));
        for (struct facts facts = facts_of_rank(timeline, row.rank); facts_next(&facts);) {
            if (!*facts.thread)
                add(table, row.rank, facts.name, facts.value);
        }
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    {"fact", VALUE_TEXT, "what it is about; a name in capitals is an environment variable"},
    {"value", VALUE_MIXED, "as the rank last saw it"},
};

const struct analysis machine_analysis = {
    "machine", "Each rank's host, MPI, command line, settings and peak memory",
    columns,   G_N_ELEMENTS(columns),
    fill,
};
