/* Users' regions and OpenMP's, over all ranks and threads. */
#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"
#include "analysis/profile/sites.h"
#include "analysis/profile/tallies.h"
#include "analysis/registry.h"

struct profile {
    struct tallies threads;  /* each thread is a member; a team's time is its work */
    struct tallies of_rank;  /* the same, of one rank */
    struct tallies ranks;    /* sums of each rank's busiest thread, once for each of its threads */
    struct int_map teams_ns; /* with the waits */
    struct int_map frame_by_line;
    struct int_map sums;
    struct int_map work;
};

static void profile_release(struct profile *profile)
{
    tallies_release(&profile->threads);
    tallies_release(&profile->of_rank);
    tallies_release(&profile->ranks);
    int_map_release(&profile->teams_ns);
    int_map_release(&profile->frame_by_line);
    int_map_release(&profile->sums);
    int_map_release(&profile->work);
}

static void finish_rank(struct profile *profile)
{
    for (size_t index = 0; index < profile->of_rank.list.count; index++) {
        const struct tally *own = &profile->of_rank.list.items[index];
        tallies_add(&profile->ranks,
                    &(struct tally){own->key, 1, own->spread.most_ns * own->spread.member_count});
    }
    tallies_clear(&profile->of_rank);
}

static void add_rows(struct profile *profile, const struct timeline *timeline,
                     const struct selection *selection, bool is_openmp)
{
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        if (!row.thread)
            finish_rank(profile);
        int_map_clear(&profile->sums);
        int_map_clear(&profile->work);
        if (is_openmp) {
            teams_sum(timeline, selection, &row, SERIES_TEAMS, &profile->frame_by_line,
                      &profile->sums);
            teams_sum(timeline, selection, &row, SERIES_TEAM_WORK, &profile->frame_by_line,
                      &profile->work);
        } else {
            spans_sum(timeline, selection, &row, SERIES_REGIONS, &profile->sums);
        }
        for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&profile->sums, sum));) {
            struct tally part = {int_map_key(sum), sum->first, sum->second};
            if (is_openmp) {
                int_map_get(&profile->teams_ns, part.key)->first += sum->second;
                part.time_ns = int_map_get(&profile->work, part.key)->second;
            }
            tallies_add_member(&profile->threads, &part, row.rank);
            tallies_add_member(&profile->of_rank, &part, row.rank);
        }
    }
    finish_rank(profile);
}

static void add_balance(struct table *table, struct profile *profile, const struct tally *region,
                        const struct selection *selection)
{
    const struct tally *ranks = tally_of(&profile->ranks, region->key);
    int64_t member_count = region->spread.member_count + selection->rank_count - ranks->count;
    double mean_ns = (double)region->time_ns / (double)member_count;
    table_add(table, value_number(VALUE_COUNT, region->spread.member_count));
    table_add_spread(table, region, member_count);
    table_add(table,
              value_number(VALUE_TIME, region->spread.most_ns - region->time_ns / member_count));
    table_add(table, value_ratio(mean_ns, (double)region->spread.most_ns));
    table_add(table, value_ratio((double)region->time_ns, (double)ranks->time_ns));
}

static int compare_regions(const void *left, const void *right, void *timeline)
{
    int order = tally_compare_times(left, right, NULL);
    return order ? order
                 : strcmp(timeline_text(timeline, (uint32_t)((const struct tally *)left)->key),
                          timeline_text(timeline, (uint32_t)((const struct tally *)right)->key));
}

static void fill_regions(struct table *table, const struct timeline *timeline,
                         const struct selection *selection)
{
    CLEANUP(profile_release) struct profile profile = {0};
    add_rows(&profile, timeline, selection, false);
    tallies_sort(&profile.threads, compare_regions, timeline);
    table_note_summed_calls(table, timeline, selection);
    for (size_t index = 0; index < profile.threads.list.count; index++) {
        const struct tally *region = &profile.threads.list.items[index];
        table_add(table, value_text(timeline_text(timeline, (uint32_t)region->key)));
        table_add(table, value_number(VALUE_COUNT, region->count));
        table_add(table, value_number(VALUE_TIME, region->time_ns));
        add_balance(table, &profile, region, selection);
    }
}

static void fill_openmp(struct table *table, const struct timeline *timeline,
                        const struct selection *selection)
{
    CLEANUP(profile_release) struct profile profile = {0};
    add_rows(&profile, timeline, selection, true);
    tallies_sort(&profile.threads, tally_compare_times, NULL);
    table_note_summed_calls(table, timeline, selection);
    for (size_t index = 0; index < profile.threads.list.count; index++) {
        const struct tally *region = &profile.threads.list.items[index];
        struct timeline_place place = frame_own_place(timeline, (uint32_t)region->key);
        int64_t time_ns = int_map_get(&profile.teams_ns, region->key)->first;
        table_add(table, value_of_place(table, timeline, place));
        table_add(table, value_number(VALUE_COUNT, region->count));
        table_add(table, value_number(VALUE_TIME, time_ns - region->time_ns));
        table_add(table, value_number(VALUE_TIME, region->time_ns));
        add_balance(table, &profile, region, selection);
        table_add(table, value_text_if_any(timeline_text(timeline, place.function)));
    }
}

/* clang-format off */
#define BALANCE_COLUMNS                                                                            \
    {"threads", VALUE_COUNT, "how many enter it; a rank where none does counts below as one"},     \
    SPREAD_COLUMNS("thread"),                                                                      \
    {"imbalance_s", VALUE_TIME, "the most less the mean: what even shares would save"},            \
    {"load_balance", VALUE_RATIO, "the mean over the most"},                                       \
    {"thread_balance", VALUE_RATIO, "the same among the threads of each rank"}
/* clang-format on */

static const struct column region_columns[] = {
    {"region", VALUE_TEXT, "the name that the program gave it"},
    {"count", VALUE_COUNT, "how often a thread enters it in the chosen time"},
    {"time_s", VALUE_TIME, "all threads' time inside it, with its MPI calls and without pauses"},
    BALANCE_COLUMNS,
};

const struct analysis region_profile_analysis = {
    "region_profile", "The program's regions over all ranks and threads, with their imbalance",
    region_columns,   G_N_ELEMENTS(region_columns),
    fill_regions,
};

static const struct column openmp_columns[] = {
    SITE_COLUMN("where the parallel region is"),
    {"count", VALUE_COUNT, "how often a thread joins it in the chosen time"},
    {"wait_s", VALUE_TIME, "all threads' time in its barriers, locks and waits for tasks"},
    {"work_s", VALUE_TIME, "the rest of their time in it, which the following columns describe"},
    BALANCE_COLUMNS,
    {"function", VALUE_TEXT, "the function that holds it"},
};

const struct analysis openmp_profile_analysis = {
    "openmp_profile", "Parallel regions over all ranks and threads, with their imbalance",
    openmp_columns,   G_N_ELEMENTS(openmp_columns),
    fill_openmp,
};
