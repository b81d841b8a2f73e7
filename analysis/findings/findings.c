#include "analysis/findings/review.h"
#include "analysis/profile/sites.h"
#include "analysis/registry.h"

static int compare_findings(const void *left, const void *right)
{
    const struct finding *one = left, *other = right;
    int order = order_of(other->saving_ns, one->saving_ns);
    return order ? order : strcmp(one->evidence, other->evidence);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    static void (*const finders[])(struct review *) = {
        find_delays,  find_unfinished_calls, find_traffic,   find_polling,
        find_slow_io, find_shared_cores,     find_slow_node, find_slow_loops,
    };
    CLEANUP(review_release) struct review review = {timeline, selection};
    if (!review_start(&review, &table->failure) || !review.rows.count)
        return;
    for (size_t index = 0; index < G_N_ELEMENTS(finders); index++)
        finders[index](&review);
    if (review.findings.count)
        qsort(review.findings.items, review.findings.count, sizeof(struct finding),
              compare_findings);
    for (size_t index = 0; index < review.findings.count; index++) {
        const struct finding *finding = &review.findings.items[index];
        table_add(table, value_text(finding->name));
        table_add(table, value_number(VALUE_TIME, finding->saving_ns));
        table_add(table, value_ratio((double)finding->saving_ns, (double)review.measured_ns));
        table_add(table, finding->site ? table_keep_text_if_any(table, finding->site)
                                       : value_of_place(table, timeline, finding->place));
        table_add(table, value_number(VALUE_TIME, finding->from_ns));
        table_add(table, value_number(VALUE_TIME, finding->to_ns));
        table_add(table, table_keep_text(table, finding->evidence));
        table_add(table, table_keep_text(table, finding->advice));
        table_add(table, finding->rank);
    }
}

static const struct column columns[] = {
    {"finding", VALUE_TEXT,
     "imbalance, serialisation, tiny_messages, transfer, polling, slow_io, unfinished_call, "
     "shared_core, slow_node or slow_loop"},
    {"saving_s", VALUE_TIME, "an estimate of the most that its fix alone would take off the run"},
    {"share", VALUE_RATIO, "that, of the measured time"},
    SITE_COLUMN("where to look"),
    {"from_s", VALUE_TIME, "when it begins", COLUMN_FACT},
    {"to_s", VALUE_TIME, "when it ends", COLUMN_FACT},
    {"evidence", VALUE_TEXT, "what was measured", COLUMN_NOTE},
    {"advice", VALUE_TEXT, "what to try", COLUMN_NOTE},
    {"rank", VALUE_ID, "where it shows best; empty for a loop", COLUMN_NOTE},
};

const struct analysis findings_analysis = {
    "findings", "What to fix, by the time that it would save; none under 5% of the run",
    columns,    G_N_ELEMENTS(columns),
    fill,
};
