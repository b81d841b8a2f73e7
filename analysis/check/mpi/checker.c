#include "analysis/check/mpi/checker.h"

#include "analysis/machine/facts.h"
#include "formats/recording_layout.h"
#include "formats/totals.h"

void checker_start(struct checker *checker, struct problems *problems,
                   const struct timeline *timeline, const struct selection *selection)
{
    *checker = (struct checker){
        .problems = problems,
        .timeline = timeline,
        .selection = selection,
        .traits = call_traits_by_site(timeline),
        .rules = call_rules_by_site(timeline),
        .ranks = g_new0(struct checked_rank, timeline->rank_count),
        .rank_of_row = g_new0(uint32_t, timeline->row_count),
        .is_whole = g_new(bool, timeline->rank_count),
        .are_all_whole = true,
        .is_chosen = g_new0(bool, timeline->rank_count),
    };
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++) {
        struct timeline_rank *record = &checker->ranks[rank].record;
        *record = timeline_rank(timeline, rank);
        if ((uint64_t)record->first_row + record->row_count > timeline->row_count) {
            timeline_mark_damaged(timeline);
            *record = (struct timeline_rank){0};
        }
        checker->is_whole[rank] = record->flags & RANK_IS_RECORDED &&
                                  !(record->flags & (RANK_WAS_PAUSED | RANK_LOST_CALLS));
        checker->are_all_whole &= checker->is_whole[rank];
        for (uint32_t thread = 0; thread < record->row_count; thread++)
            checker->rank_of_row[record->first_row + thread] = rank;
    }
    for (guint at = 0; at < selection->rows->len; at++)
        checker->is_chosen[checker->rank_of_row[g_array_index(selection->rows, uint32_t, at)]] =
            true;
}

void checker_release(struct checker *checker)
{
    g_free(checker->traits);
    g_free(checker->rules);
    g_free(checker->ranks);
    g_free(checker->rank_of_row);
    g_free(checker->is_whole);
    g_free(checker->is_chosen);
    int_map_release(&checker->spins);
    call_block_release(&checker->cache.block);
}

bool checker_calls_may_overlap(const struct checker *checker, uint32_t rank)
{
    const char *level = facts_find(facts_of_rank(checker->timeline, rank), -1, MPI_THREADS_FACT);
    return !*level || g_str_equal(level, "multiple");
}

const char *checker_call_name(const struct checker *checker, uint32_t site)
{
    const struct timeline *timeline = checker->timeline;
    return site ? timeline_kind_name(timeline, timeline->sites[site].kind) : "an unrecorded call";
}

enum call_class checker_call_class(const struct checker *checker, uint32_t site)
{
    return checker->timeline->kinds[checker->timeline->sites[site].kind].call_class;
}

static void load_block(struct checker *checker, uint32_t row, const struct timeline_row *record,
                       uint64_t block)
{
    checker->cache.row = row;
    checker->cache.entry = row_block_entry(checker->timeline, record, block);
    call_block_read(&checker->cache.block, checker->timeline, &checker->cache.entry,
                    PART_CALLS | PART_ALL_DETAILS);
}

static struct found_call call_in_block(const struct checker *checker, uint32_t row,
                                       const struct timeline_row *record, uint64_t at)
{
    const struct call_block *block = &checker->cache.block;
    struct found_call found = {{checker->rank_of_row[row], row, 0, NOT_KNOWN}};
    if (at >= block->calls.count)
        return found;
    int64_t call = (int64_t)at;
    found.spot.site = (uint32_t)block->calls.items[at].site;
    found.spot.time_ns = block->calls.items[at].begin_ns;
    found.end_ns = block->calls.items[at].end_ns;
    found.never_returned =
        record->ends_in_call && checker->cache.entry.first_call + at + 1 == record->call_count;
    size_t first = VECTOR_COUNT_UP_TO(block->transfers, call, call - 1);
    size_t end = VECTOR_COUNT_UP_TO(block->transfers, call, call);
    found.transfers = first < end ? &block->transfers.items[first] : NULL;
    found.transfer_count = first < end ? end - first : 0;
    end = VECTOR_COUNT_UP_TO(block->collectives, call, call);
    if (end && block->collectives.items[end - 1].call == call)
        found.collective = &block->collectives.items[end - 1];
    return found;
}

static struct found_call checker_call_numbered(struct checker *checker, uint32_t row,
                                               int64_t number)
{
    struct timeline_row record = timeline_row(checker->timeline, row);
    if ((uint64_t)number >= record.call_count)
        return call_in_block(checker, row, &record, UINT64_MAX);
    if (checker->cache.row != row ||
        (uint64_t)number - checker->cache.entry.first_call >= checker->cache.block.calls.count) {
        uint64_t low = 0;
        for (uint64_t high = record.blocks.count; low + 1 < high;) {
            uint64_t middle = low + (high - low) / 2;
            if (row_block_entry(checker->timeline, &record, middle).first_call <= (uint64_t)number)
                low = middle;
            else
                high = middle;
        }
        load_block(checker, row, &record, low);
    }
    return call_in_block(checker, row, &record, (uint64_t)number - checker->cache.entry.first_call);
}

struct found_call checker_call_at(struct checker *checker, uint32_t row, int64_t time_ns)
{
    struct timeline_row record = timeline_row(checker->timeline, row);
    if (checker->cache.row != row || time_ns < checker->cache.entry.begin_ns ||
        time_ns >= checker->cache.entry.end_ns) {
        uint64_t block = row_find_block(checker->timeline, &record, time_ns);
        if (block == record.blocks.count)
            return call_in_block(checker, row, &record, UINT64_MAX);
        load_block(checker, row, &record, block);
    }
    return call_in_block(checker, row, &record, call_block_find(&checker->cache.block, time_ns));
}

struct found_call checker_last_call(struct checker *checker, uint32_t row)
{
    return checker_call_numbered(checker, row,
                                 (int64_t)timeline_row(checker->timeline, row).call_count - 1);
}

static bool calls_mpi(const struct timeline *timeline, const struct timeline_row *record)
{
    CLEANUP(totals_release) struct totals totals = {0};
    totals_add_range(&totals, timeline, record, 0, INT64_MAX, TOTALS_CALLS);
    for (uint32_t kind = 0; kind < totals.by_kind.count; kind++) {
        if (totals.by_kind.items[kind].count && timeline_kind_is_mpi(timeline, kind))
            return true;
    }
    return false;
}

struct found_call checker_last_mpi_call(struct checker *checker, uint32_t row)
{
    const struct timeline *timeline = checker->timeline;
    struct timeline_row record = timeline_row(timeline, row);
    for (int64_t number = calls_mpi(timeline, &record) ? (int64_t)record.call_count : 0;
         number--;) {
        struct found_call call = checker_call_numbered(checker, row, number);
        if (timeline_kind_is_mpi(timeline, timeline->sites[call.spot.site].kind))
            return call;
    }
    return checker_call_numbered(checker, row, -1);
}

struct found_call checker_call_of_thread(struct checker *checker, uint32_t rank, int64_t thread,
                                         int64_t number)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    return (uint64_t)thread < record->row_count
               ? checker_call_numbered(checker, record->first_row + (uint32_t)thread, number)
               : checker_call_numbered(checker, record->first_row, -1);
}

struct members checker_members(const struct checker *checker, int64_t communicator)
{
    const struct timeline *timeline = checker->timeline;
    struct timeline_communicator record =
        TIMELINE_RECORD(timeline, struct timeline_communicator, timeline->header.communicators,
                        (uint64_t)communicator);
    const int32_t *ranks = record.size ? timeline_members(timeline, &record) : NULL;
    return (struct members){ranks ? record.size : MIN(record.size, timeline->rank_count),
                            record.first_size < record.size, ranks};
}
