#include "analysis/check/mpi/mismatches.h"

#include "analysis/check/mpi/complaint.h"

#include <inttypes.h>

static const char *const operation_names[OPERATION_COUNT] = {
    "no operation", "an operation of its own",
    "MPI_MAX",      "MPI_MIN",
    "MPI_SUM",      "MPI_PROD",
    "MPI_LAND",     "MPI_BAND",
    "MPI_LOR",      "MPI_BOR",
    "MPI_LXOR",     "MPI_BXOR",
    "MPI_MAXLOC",   "MPI_MINLOC",
    "MPI_REPLACE",  "MPI_NO_OP",
};

static char *describe(const struct checker *checker, const struct arrival *arrival,
                      enum difference difference)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "rank %u calls %s", arrival->spot.rank,
                    checker_call_name(checker, arrival->spot.site));
    if (difference == DIFFERS_IN_ROOT)
        g_string_append_printf(text, " with root %" PRId64, arrival->root);
    else if (difference == DIFFERS_IN_SIZE)
        g_string_append_printf(text, " for %" PRId64 " bytes",
                               arrival_share_bytes(checker, arrival));
    else if (difference == DIFFERS_IN_OPERATION)
        g_string_append_printf(text, " with %s",
                               operation_names[(uint64_t)arrival->operation % OPERATION_COUNT]);
    return g_string_free(text, false);
}

/* It is laid on the smaller side or, between equals, on the higher rank. */
static void report_difference(struct checker *checker, const struct meeting *meeting)
{
    const struct arrival *odd = &meeting->dissenter, *usual = &meeting->first;
    size_t doubled_count = 2 * (size_t)meeting->dissent_count;
    if (doubled_count == meeting->attendees.count ? odd->spot.rank < usual->spot.rank
                                                  : doubled_count > meeting->attendees.count)
        odd = &meeting->first, usual = &meeting->dissenter;
    g_autofree char *odd_text = describe(checker, odd, meeting->difference);
    g_autofree char *usual_text = describe(checker, usual, meeting->difference);
    complaint_add(
        checker,
        &(struct complaint){"collective_mismatch",
                            SEVERITY_ERROR,
                            {{"called here", odd->spot}, {"the other call", usual->spot}}},
        "%s where %s", odd_text, usual_text);
}

/* The member that expects most then dissents from the others. */
static void report_imbalance(struct checker *checker, struct meeting *meeting)
{
    unsigned sizes = checker->rules[meeting->first.spot.site].sizes;
    uint64_t sent_bytes =
        meeting->sent_bytes * (sizes & SIZES_BALANCE_EACH ? meeting->members.count : 1);
    if (!(sizes & (SIZES_BALANCE | SIZES_BALANCE_EACH)) || sent_bytes == meeting->received_bytes)
        return;
    complaint_add(checker,
                  &(struct complaint){
                      "collective_mismatch", SEVERITY_ERROR, {{"called here", meeting->taker}}},
                  "the members of %s send %" PRIu64 " bytes in all, but expect %" PRIu64,
                  checker_call_name(checker, meeting->taker.site), sent_bytes,
                  meeting->received_bytes);
    meeting->difference = DIFFERS_IN_SIZE;
    for (size_t at = 0; at < meeting->attendees.count; at++)
        meeting->attendees.items[at].dissents =
            meeting->attendees.items[at].rank == meeting->taker.rank;
}

static void report_absence(struct checker *checker, const struct meeting *meeting)
{
    g_autoptr(GArray) absent = meeting_absentees(meeting);
    for (guint at = 0; at < absent->len; at++) {
        uint32_t rank = g_array_index(absent, uint32_t, at);
        if (!checker->is_whole[rank] || !checker_rank_has(checker, rank, RANK_SHUT_DOWN) ||
            checker_rank_has(checker, rank, RANK_HID_CALLS))
            continue;
        struct spot spot = meeting->first.spot;
        complaint_add(
            checker,
            &(struct complaint){"collective_mismatch", SEVERITY_ERROR, {{"called here", spot}}},
            "rank %u calls %s, but rank %u reaches MPI_Finalize without that call", spot.rank,
            checker_call_name(checker, spot.site), rank);
        return;
    }
}

void mismatches_report(struct checker *checker, struct meeting *meeting)
{
    for (size_t at = 0; meeting->is_kept && at < meeting->attendees.count; at++) {
        if (checker->ranks[meeting->attendees.items[at].rank].is_refused &&
            meeting->difference != DIFFERS_IN_CALL)
            return;
    }
    if (meeting->difference != DIFFERS_NOT)
        report_difference(checker, meeting);
    else if (!meeting_is_full(meeting))
        report_absence(checker, meeting);
    else if (meeting->attendees.count == meeting->members.count && !meeting->members.is_inter)
        report_imbalance(checker, meeting);
}
