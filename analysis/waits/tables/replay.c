#include "analysis/registry.h"
#include "analysis/waits/prediction.h"

static void add(struct table *table, const char *metric, struct value value)
{
    table_add(table, value_text(metric));
    table_add(table, value);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    static const struct what_if ideal = {{true}, .speedup = 1};
    const struct what_if *what_if = selection->what_if ? selection->what_if : &ideal;
    g_autofree struct sweep_result *result = g_new0(struct sweep_result, 1);
    bool is_done = what_if->save_path
                       ? prediction_save(what_if, timeline, selection, result, &table->failure)
                       : what_if_run(what_if, timeline, selection, (struct sweep_listener){0},
                                     result, &table->failure);
    g_autofree int64_t *ends_ns = result->predicted_ends_ns;
    int64_t begin_ns = INT64_MAX, end_ns = 0, predicted_ns = 0;
    for (uint32_t index = 0; is_done && index < timeline->row_count; index++) {
        struct timeline_row row = timeline_row(timeline, index);
        if (row.work_begin_ns < row.work_end_ns) {
            begin_ns = MIN(begin_ns, row.work_begin_ns);
            end_ns = MAX(end_ns, row.work_end_ns);
            predicted_ns = MAX(predicted_ns, ends_ns[index]);
        }
    }
    begin_ns = MIN(begin_ns, end_ns);
    add(table, "measured_s", value_number(VALUE_TIME, end_ns - begin_ns));
    add(table, "predicted_s", value_number(VALUE_TIME, predicted_ns - begin_ns));
    add(table, "saved_s", value_number(VALUE_TIME, end_ns - predicted_ns));
    add(table, "speedup",
        (struct value){predicted_ns > begin_ns ? VALUE_REAL : VALUE_UNKNOWN,
                       .real =
                           (double)(end_ns - begin_ns) / (double)MAX(predicted_ns - begin_ns, 1)});
    add(table, "predicted_elapsed_s",
        value_number(VALUE_TIME, timeline->header.duration_ns - end_ns + predicted_ns));
    add(table, "unmatched_messages",
        value_number(VALUE_COUNT, (int64_t)timeline->header.trust.unmatched_messages));
    add(table, "unmatched_collectives",
        value_number(VALUE_COUNT, (int64_t)timeline->header.trust.unmatched_collectives));
}

static const struct column columns[] = {
    {"metric", VALUE_TEXT,
     "`elapsed` is with start-up and finish; what is unmatched holds nobody up"},
    {"value", VALUE_MIXED, "seconds where the name ends in _s"},
};

const struct analysis replay_analysis = {
    "replay", "The run's time on another network, or with work made faster or balanced",
    columns,  G_N_ELEMENTS(columns),
    fill,
};
