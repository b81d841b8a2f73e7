#include "analysis/profile/call_pass.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/sites.h"
#include "analysis/registry.h"

/* For each site, the first that has its call and its line, whatever the callers. 0 if not MPI's. */
static uint32_t *first_sites(const struct timeline *timeline)
{
    CLEANUP(int_map_release) struct int_map by_line = {0};
    uint32_t *firsts = g_new0(uint32_t, timeline->site_count);
    for (uint32_t site = 1; site < timeline->site_count; site++) {
        uint32_t kind = timeline->sites[site].kind;
        if (!timeline_kind_is_mpi(timeline, kind))
            continue;
        struct int_map_entry *first =
            int_map_get(&by_line, place_line_key(place_of_site(timeline, site), kind));
        first->first = first->first ? first->first : site;
        firsts[site] = (uint32_t)first->first;
    }
    return firsts;
}

static void add_block(const struct chosen_calls *calls, void *data)
{
    const uint32_t *firsts = data;
    const struct call_block *block = calls->block;
    const struct call *times = block->calls.items;
    for (size_t call = calls->first; call < calls->end; call++)
        chosen_tally(calls, (int64_t)call, firsts[times[call].site]);
    for (size_t index = 0; index < block->folds.count; index++) {
        const struct fold *fold = &block->folds.items[index];
        if (chosen_starts(calls, fold->call))
            tally_of(calls->tallies, firsts[times[fold->call].site])->count += fold->count - 1;
    }
    for (size_t index = 0; index < block->transfers.count; index++) {
        const struct transfer *transfer = &block->transfers.items[index];
        if (transfer->role != ROLE_RECEIVE && chosen_starts(calls, transfer->call))
            tally_add_transfer(tally_of(calls->tallies, firsts[times[transfer->call].site]),
                               transfer);
    }
    for (size_t index = 0; index < block->collectives.count; index++) {
        const struct collective_part *part = &block->collectives.items[index];
        if (chosen_starts(calls, part->call) && chosen_class(calls, part->call) == CLASS_COLLECTIVE)
            tally_add_collective(tally_of(calls->tallies, firsts[times[part->call].site]), part);
    }
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(tallies_release) struct tallies sites = {0};
    g_autofree uint32_t *firsts = first_sites(timeline);
    call_pass_run(&(struct call_pass){PART_ALL_DETAILS, add_block, NULL, firsts, &sites}, timeline,
                  selection);
    tally_of(&sites, 0)->time_ns = 0;
    tallies_sort(&sites, tally_compare_times, NULL);
    int64_t mpi_ns = tallies_time(&sites);

    table_note_summed_calls(table, timeline, selection);
    for (size_t index = 0; index < sites.list.count; index++) {
        const struct tally *site = &sites.list.items[index];
        if (!site->key)
            continue;
        struct timeline_place place = place_of_site(timeline, (uint32_t)site->key);
        table_add(table, value_text(timeline_kind_name(timeline, timeline->sites[site->key].kind)));
        table_add(table, value_of_place(table, timeline, place));
        table_add(table, value_number(VALUE_COUNT, site->count));
        table_add(table, value_number(VALUE_TIME, site->time_ns));
        table_add(table, value_ratio((double)site->time_ns, (double)mpi_ns));
        table_add_spread(table, site, selection->rank_count);
        table_add(table, value_number(VALUE_TIME, site->longest_ns));
        table_add(table, value_if(site->has_bytes, VALUE_BYTES, (int64_t)site->given_bytes));
        table_add(table, value_text_if_any(timeline_text(timeline, place.function)));
    }
}

static const struct column columns[] = {
    {"call", VALUE_TEXT, "the MPI function"},
    SITE_COLUMN("where it is called"),
    {"count", VALUE_COUNT, "calls that start in the chosen time"},
    {"time_s", VALUE_TIME, "time inside them, summed over the chosen ranks"},
    {"share", VALUE_RATIO, "of their time in MPI"},
    SPREAD_COLUMNS("chosen rank"),
    {"longest_s", VALUE_TIME, "the longest call, or run of folded polls", COLUMN_FACT},
    {"sent_bytes", VALUE_BYTES, "to other ranks, a window or a file"},
    {"function", VALUE_TEXT, "the function that holds the site"},
};

const struct analysis call_sites_analysis = {
    "call_sites", "MPI calls by the line that makes them, the most costly first",
    columns,      G_N_ELEMENTS(columns),
    fill,
};
