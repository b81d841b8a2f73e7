#include "analysis/check/mpi/check_mpi.h"

#include "analysis/check/mpi/complaint.h"
#include "analysis/check/mpi/endings.h"
#include "analysis/check/mpi/hangs.h"
#include "analysis/check/mpi/leftovers.h"
#include "analysis/check/mpi/replay.h"
#include "analysis/machine/facts.h"
#include "formats/recording_layout.h"

/* It often works, since few MPIs mind which thread calls. */
static void report_thread_level(struct checker *checker, uint32_t rank)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    const char *level = record->row_count > 1 ? facts_find(facts_of_rank(checker->timeline, rank),
                                                           -1, MPI_THREADS_FACT)
                                              : "";
    if (!g_str_equal(level, "single") && !g_str_equal(level, "funneled"))
        return;
    for (uint32_t thread = 1; thread < record->row_count; thread++) {
        struct spot spot = checker_last_mpi_call(checker, record->first_row + thread).spot;
        if (spot.site)
            complaint_add(
                checker,
                &(struct complaint){"thread_level", SEVERITY_WARNING, {{"called here", spot}}},
                "thread %u of rank %u calls %s, but the thread level is only '%s'", thread, rank,
                checker_call_name(checker, spot.site), level);
    }
}

static void doubt_ranks(struct checker *checker, uint32_t flags, uint32_t lacked_flags,
                        const char *what_follows)
{
    uint32_t count = 0, first = 0;
    for (uint32_t rank = checker->timeline->rank_count; rank--;) {
        uint32_t own = checker->ranks[rank].record.flags;
        if ((own & flags) == flags && !(own & lacked_flags))
            first = rank, count++;
    }
    if (!count)
        return;
    g_autofree char *others = count > 1 ? g_strdup_printf(" and %u more", count - 1) : NULL;
    g_autofree char *text =
        g_strdup_printf("Rank %u%s %s.", first, others ? others : "", what_follows);
    problems_add_doubt(checker->problems, text);
}

static void add_doubts(struct checker *checker)
{
    doubt_ranks(checker, 0, RANK_IS_RECORDED, "had no readable file, and went unchecked");
    doubt_ranks(checker, RANK_LOST_CALLS, 0,
                "lost calls to a full or damaged file; there, messages, collectives, waits and "
                "leaks were not checked");
    doubt_ranks(checker, RANK_WAS_PAUSED, RANK_LOST_CALLS,
                "paused the recording; there, messages, collectives and waits were not checked");
    doubt_ranks(checker, RANK_HID_CALLS, RANK_LOST_CALLS,
                "called MPI from inside a callback; there, leaks and unreceived messages were not "
                "checked");
    doubt_ranks(checker, RANK_IS_RECORDED, RANK_SHUT_DOWN | RANK_LOST_CALLS,
                "had not reached MPI_Finalize; there, leaks and unreceived messages were not "
                "checked");
    doubt_ranks(checker, RANK_IS_RECORDED, RANK_KNOWS_HANDLES,
                "had an older tracer; there, only requests were checked for leaks");
}

bool check_mpi(struct problems *problems, const struct timeline *timeline,
               const struct selection *selection, GError **error)
{
    if (timeline->header.origin != ORIGIN_RECORDING) {
        problems_add_doubt(problems, "Only Ranktape's own recordings keep all that the MPI checks "
                                     "need, so none was made.");
        return true;
    }
    CLEANUP(checker_release) struct checker checker;
    CLEANUP(pending_release) struct pending pending = {0};
    CLEANUP(meetings_release) struct meetings meetings = {0};
    checker_start(&checker, problems, timeline, selection);
    endings_find_fates(&checker);
    pending_find(&pending, &checker);
    meetings_start(&meetings, &checker, &pending);
    if (!replay_unbuffered(&checker, &pending, &meetings, error))
        return false;
    meetings_finish(&meetings);
    leftovers_report(&checker, &pending);
    hangs_report(&checker, &pending, &meetings);
    endings_report(&checker);
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++)
        report_thread_level(&checker, rank);
    add_doubts(&checker);
    return timeline_check(timeline, error);
}
