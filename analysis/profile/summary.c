#include "analysis/machine/facts.h"
#include "analysis/profile/efficiency.h"
#include "analysis/profile/rank_totals.h"
#include "analysis/registry.h"
#include "formats/recording_layout.h"

static void add(struct table *table, const char *metric, struct value value)
{
    table_add(table, value_text(metric));
    table_add(table, value);
}

static void add_count(struct table *table, const char *metric, uint64_t count)
{
    add(table, metric, value_number(VALUE_COUNT, (int64_t)count));
}

static void add_volume(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    uint64_t call_count = 0, message_count = 0, size_bytes = 0;
    struct rank_totals each = {timeline, selection, TOTALS_CALLS | TOTALS_SENDS};
    while (rank_totals_next(&each)) {
        for (size_t kind = KIND_FIRST_CALL; kind < each.totals.by_kind.count; kind++) {
            if (timeline_kind_is_mpi(timeline, (uint32_t)kind))
                call_count += (uint64_t)each.totals.by_kind.items[kind].count;
        }
        const struct int_map *sent = &each.totals.by_receiver;
        for (const struct int_map_entry *to = NULL; (to = int_map_next(sent, to));) {
            message_count += (uint64_t)to->first;
            size_bytes += (uint64_t)to->second;
        }
    }
    add_count(table, "calls", call_count);
    add_count(table, "messages", message_count);
    add(table, "message_bytes", value_number(VALUE_BYTES, (int64_t)size_bytes));
}

static void add_efficiencies(struct table *table, const struct timeline *timeline,
                             const struct selection *selection)
{
    struct efficiencies pop = {0};
    if (!efficiencies_of(&pop, timeline, selection, &table->failure))
        return;
    add(table, "measured_s", value_number(VALUE_TIME, pop.useful.measured_ns));
    add(table, "paused_s", value_number(VALUE_TIME, pop.useful.paused_ns));
    for (enum factor factor = 0; factor < FIRST_HYBRID_FACTOR; factor++)
        add(table, factor_columns[factor].name, pop.factors[factor]);
}

static void add_disturbance(struct table *table, const struct timeline *timeline)
{
    uint32_t rank = 0;
    while (rank + 1 < timeline->rank_count && !timeline_rank(timeline, rank).facts.size_bytes)
        rank++;
    const char *cause = facts_find(facts_of_rank(timeline, rank), -1, DISTURBED_FACT);
    if (*cause)
        add(table, "disturbed", value_text(cause));
}

static void add_trust(struct table *table, const struct timeline *timeline)
{
    const struct timeline_trust *trust = &timeline->header.trust;
    add(table, "complete", value_text(timeline->header.source.is_complete ? "yes" : "no"));
    add_disturbance(table, timeline);
    add_count(table, "missing_ranks", trust->missing_ranks);
    add_count(table, "unfinished_ranks", trust->unfinished_ranks);
    add_count(table, "damaged_blocks", trust->damaged_blocks);
    add_count(table, "calls_in_progress", trust->calls_in_progress);
    add_count(table, "unrecorded_calls", trust->unrecorded_calls);
    add_count(table, "folded_polls", trust->folded_polls);
    add_count(table, "summed_calls", trust->summed_calls);
    add_count(table, "unpaired_regions", trust->unpaired_regions);
    add_count(table, "matched_messages", trust->matched_messages);
    add_count(table, "unmatched_messages", trust->unmatched_messages);
    add_count(table, "uncertain_messages", trust->uncertain_messages);
    add_count(table, "ambiguous_messages", trust->ambiguous_messages);
    add_count(table, "backward_messages", trust->backward_messages);
    add_count(table, "paused_messages", trust->paused_messages);
    add_count(table, "matched_collectives", trust->matched_collectives);
    add_count(table, "unmatched_collectives", trust->unmatched_collectives);
    const struct timeline_header *header = &timeline->header;
    bool has_bound = header->origin == ORIGIN_RECORDING && !header->unlinked_clocks &&
                     header->clock_error_ns >= 0;
    add_count(table, "clocks", trust->clock_count);
    add_count(table, "unlinked_clocks", header->unlinked_clocks);
    add(table, "clock_error_s",
        value_number(has_bound ? VALUE_TIME : VALUE_UNKNOWN, header->clock_error_ns));
    add_count(table, "moved_calls", trust->moved_calls);
    for (uint32_t index = 0; index < timeline->problem_count; index++)
        add(table, "problem", value_text(timeline_text(timeline, timeline->problems[index])));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    add(table, "program", value_text(timeline_text(timeline, timeline->header.program)));
    add_count(table, "ranks", selection->rank_count);
    if (timeline->header.spawned_ranks)
        add_count(table, "spawned_ranks", timeline->header.spawned_ranks);
    add(table, "elapsed_s", value_number(VALUE_TIME, selection->to_ns - selection->from_ns));
    add_volume(table, timeline, selection);
    add_efficiencies(table, timeline, selection);
    add_trust(table, timeline);
}

static const struct column columns[] = {
    {"metric", VALUE_TEXT, "what is measured; those from `complete` on cover the whole recording"},
    {"value", VALUE_MIXED, "seconds where the name ends in _s; empty when unknown"},
};

const struct analysis summary_analysis = {
    "summary", "The run's size and efficiency, and how far its recording can be trusted",
    columns,   G_N_ELEMENTS(columns),
    fill,
};
