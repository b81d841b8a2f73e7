#include "analysis/check/mpi/last_acts.h"

#include "analysis/check/mpi/spins.h"
#include "analysis/machine/facts.h"
#include "formats/recording_layout.h"
#include "formats/series.h"

#include <stdio.h>

enum {
    /* Short bursts of polls are common between other work, so a loop of them gets longer. */
    LEAST_POLLING_NS = 1000000000,
};

/* Polls are folded by their site, so only some show what they asked for. */
static bool take_probes(struct last_act *act, const struct call_block *block, int64_t first_call)
{
    for (size_t at = 0; at < block->transfers.count; at++) {
        const struct transfer *asked = &block->transfers.items[at];
        struct open_part *probe = &act->probe;
        if (asked->call < first_call)
            continue;
        if (asked->role != ROLE_PROBE)
            return false;
        bool is_first = probe->type != OPEN_PROBE;
        probe->type = OPEN_PROBE;
        probe->communicator = is_first || probe->communicator == asked->communicator
                                  ? asked->communicator
                                  : NOT_KNOWN;
        probe->peer = is_first || probe->peer == asked->peer ? asked->peer : PEER_ANY;
        probe->tag = is_first || probe->tag == asked->tag ? asked->tag : TAG_ANY;
    }
    return true;
}

static bool has_completions(const struct call_block *block, int64_t first_call)
{
    for (size_t at = 0; at < block->completions.count; at++) {
        const struct completion *done = &block->completions.items[at];
        if (done->call >= first_call && done->outcome != OUTCOME_AWAITED)
            return true;
    }
    return false;
}

static bool only_spins(struct checker *checker, uint32_t site)
{
    struct int_map_entry *known = int_map_get(&checker->spins, site);
    if (!known->second++)
        known->first = site_only_spins(checker->timeline, site);
    return known->first;
}

/* The time in polls from `from_ns` on, or 0 if one succeeded or there was any other call. */
static int64_t sum_vain_polls(struct checker *checker, const struct timeline_row *row,
                              int64_t from_ns, struct last_act *act)
{
    CLEANUP(call_block_release) struct call_block block = {0};
    int64_t inside_ns = 0;
    for (uint64_t at = row_find_block(checker->timeline, row, from_ns); at < row->blocks.count;
         at++) {
        struct call_block_entry entry = row_block_entry(checker->timeline, row, at);
        call_block_read(&block, checker->timeline, &entry, PART_CALLS | PART_ALL_DETAILS);
        size_t first = call_block_find(&block, from_ns);
        for (size_t index = first; index < block.calls.count; index++) {
            const struct call *call = &block.calls.items[index];
            unsigned habits = checker->rules[call->site].habits;
            if (checker_call_class(checker, (uint32_t)call->site) != CLASS_POLL ||
                !(habits & (HABIT_TESTS | HABIT_PROBES)))
                return 0;
            if (act->act == ACT_SPINS && !only_spins(checker, (uint32_t)call->site))
                act->act = ACT_POLLS;
            act->tests_requests |= habits & HABIT_TESTS;
            act->probes |= habits & HABIT_PROBES;
            inside_ns += call->end_ns - MAX(call->begin_ns, from_ns);
        }
        if (has_completions(&block, (int64_t)first) || !take_probes(act, &block, (int64_t)first))
            return 0;
    }
    return act->probes && act->probe.type != OPEN_PROBE ? 0 : inside_ns;
}

static int64_t sum_samples(const struct timeline *timeline, const struct timeline_row *row,
                           enum series_type type, int64_t from_ns)
{
    CLEANUP(int_map_release) struct int_map sums = {0};
    series_sum(
        (struct series_range){timeline, series_find(timeline, row, type, 0), from_ns, INT64_MAX},
        &sums);
    int64_t sum_ns = 0;
    for (const struct int_map_entry *each = NULL; (each = int_map_next(&sums, each));)
        sum_ns += each->second;
    return sum_ns;
}

static void judge_polls(struct checker *checker, struct last_act *act, int64_t alive_ns)
{
    struct timeline_row row = timeline_row(checker->timeline, act->spot.row);
    int64_t from_ns = alive_ns - LEAST_POLLING_NS;
    act->act = ACT_SPINS;
    int64_t inside_ns = sum_vain_polls(checker, &row, from_ns, act);
    act->spot.time_ns = MAX(from_ns, 0);
    int64_t asleep_ns = sum_samples(checker->timeline, &row, SERIES_OFF_CPU, from_ns);
    int64_t running_ns = sum_samples(checker->timeline, &row, SERIES_ON_CPU, from_ns);
    /* The time for which others have its core is no work of its own. */
    int64_t own_ns = running_ns ? MIN(running_ns + asleep_ns, LEAST_POLLING_NS) : LEAST_POLLING_NS;
    if (!inside_ns || TIGHT_LOOP_PARTS * (inside_ns + asleep_ns) < own_ns)
        act->act = ACT_WORKS;
}

static struct last_act find_act(struct checker *checker, const struct pending *pending,
                                uint32_t row, bool is_awake)
{
    struct found_call last = checker_last_call(checker, row);
    struct last_act act = {is_awake ? ACT_WORKS : ACT_NOTHING, last.spot};
    int64_t alive_ns = checker->ranks[last.spot.rank].record.alive_ns;
    enum call_class call_class = checker_call_class(checker, last.spot.site);
    bool is_recent = last.end_ns > alive_ns - LEAST_WAIT_NS;
    bool is_long = last.spot.time_ns <= alive_ns - LEAST_WAIT_NS;
    if (call_class == CLASS_POLL && is_recent) {
        judge_polls(checker, &act, alive_ns);
        act.probe.spot = act.spot;
        act.probe.is_met = act.probes && pending_find_lone(pending, checker, &act.probe);
    } else if (call_class == CLASS_OPENMP && last.end_ns >= alive_ns) {
        act.act = is_long ? ACT_NOTHING : ACT_WORKS;
    } else if (last.never_returned) {
        act.act = is_long ? ACT_WAITS : ACT_WORKS;
    }
    return act;
}

static const char *awake_threads(struct facts facts)
{
    while (facts_next(&facts)) {
        if (g_str_equal(facts.name, AWAKE_THREADS_FACT))
            return facts.value;
    }
    return NULL;
}

bool last_acts_find(struct checker *checker, const struct pending *pending, uint32_t rank,
                    struct last_act *by_row)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    struct last_act *acts = by_row + record->first_row;
    const char *awake = awake_threads(facts_of_rank(checker->timeline, rank));
    g_auto(GStrv) awake_names = g_strsplit(awake ? awake : "", " ", -1);
    bool is_in_call = false;
    for (uint32_t thread = 0; thread < record->row_count; thread++) {
        char name[16];
        snprintf(name, sizeof name, "%u", thread);
        acts[thread] = find_act(checker, pending, record->first_row + thread,
                                !awake || g_strv_contains((const char *const *)awake_names, name));
        is_in_call |= acts[thread].act == ACT_WAITS;
    }
    /* Below MPI_THREAD_MULTIPLE, no other thread may call MPI until that call returns. */
    if (!is_in_call || checker_calls_may_overlap(checker, rank))
        return awake && strchr(awake, '-');
    for (uint32_t thread = 0; thread < record->row_count; thread++)
        acts[thread].act = acts[thread].act == ACT_WAITS ? ACT_WAITS : ACT_NOTHING;
    return false;
}
