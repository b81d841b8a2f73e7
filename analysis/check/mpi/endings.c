#include "analysis/check/mpi/endings.h"

#include "analysis/check/mpi/complaint.h"
#include "analysis/machine/facts.h"
#include "formats/loose_ends.h"
#include "formats/recording_layout.h"

#include <inttypes.h>

enum {
    /* More than heartbeats and clocks differ by, and less than a launcher's time of grace. */
    DEATH_LEAD_NS = 500000000,
};

struct fatal_error {
    uint32_t row; /* or NO_ROW */
    int64_t error_class;
    const char *function;
};

static struct fatal_error find_fatal_error(const struct checker *checker, uint32_t rank)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    for (struct facts facts = facts_of_rank(checker->timeline, rank); facts_next(&facts);) {
        uint64_t thread = g_ascii_strtoull(facts.thread, NULL, 10);
        if (!g_str_equal(facts.name, FATAL_ERROR_FACT) || thread >= record->row_count)
            continue;
        char *rest;
        int64_t error_class = g_ascii_strtoll(facts.value, &rest, 10);
        return (struct fatal_error){record->first_row + (uint32_t)thread, error_class,
                                    rest + (*rest == ' ')};
    }
    return (struct fatal_error){NO_ROW};
}

struct found_call endings_last_call(struct checker *checker, uint32_t rank)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    struct found_call last = {{rank, record->first_row, 0, NOT_KNOWN}};
    for (uint32_t row = record->first_row; row < record->first_row + record->row_count; row++) {
        struct found_call call = checker_last_mpi_call(checker, row);
        if (call.spot.time_ns > last.spot.time_ns)
            last = (struct found_call){call.spot, call.end_ns, call.never_returned};
    }
    return last;
}

static enum fate find_own_fate(struct checker *checker, uint32_t rank)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    bool is_in_call = false, calls_abort = false;
    for (uint32_t row = record->first_row; row < record->first_row + record->row_count; row++) {
        if (!timeline_row(checker->timeline, row).ends_in_call)
            continue;
        is_in_call = true;
        calls_abort |=
            checker->rules[checker_last_call(checker, row).spot.site].habits & HABIT_ABORTS;
    }
    if (record->flags & RANK_SHUT_DOWN && !is_in_call)
        return FATE_FINISHED;
    struct fatal_error error = find_fatal_error(checker, rank);
    checker->ranks[rank].is_refused =
        error.row != NO_ROW && error.error_class != ERROR_CLASS_TRUNCATE;
    if (calls_abort || error.row != NO_ROW)
        return FATE_ABORTED;
    if (!(record->flags & RANK_IS_RECORDED) || record->flags & RANK_LOST_CALLS)
        return FATE_UNKNOWN;
    return *facts_find(facts_of_rank(checker->timeline, rank), -1, EXITED_FACT) ? FATE_EXITED
                                                                                : FATE_CUT_OFF;
}

/* The files of a running job are read one after another, but all after the survey. So a rank that
 * had fallen silent well before some other rank was surveyed has not just been read early. */
void endings_find_fates(struct checker *checker)
{
    uint32_t rank_count = checker->timeline->rank_count;
    int64_t job_alive_ns = 0, job_doomed_ns = INT64_MAX;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        struct checked_rank *own = &checker->ranks[rank];
        own->fate = find_own_fate(checker, rank);
        job_alive_ns = MAX(job_alive_ns, own->record.surveyed_ns);
        if (own->fate >= FATE_ABORTED)
            job_doomed_ns = MIN(job_doomed_ns, own->record.alive_ns);
    }
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        struct checked_rank *own = &checker->ranks[rank];
        if (own->fate == FATE_CUT_OFF &&
            own->record.alive_ns < MIN(job_alive_ns, job_doomed_ns) - DEATH_LEAD_NS)
            own->fate = FATE_DIED;
    }
}

static void append_cause(GString *text, int64_t error_class, const struct loose_fault *fault)
{
#define CLASS_WORDS(name, words) [ERROR_CLASS_##name] = words " (MPI_ERR_" #name ")",
    static const char *const causes[ERROR_CLASS_END] = {FOR_EACH_ERROR_CLASS(CLASS_WORDS)};
    static const char *const arguments[] = {
        [BAD_DESTINATION] = "destination", [BAD_SOURCE] = "source", [BAD_ROOT] = "root",
        [BAD_TARGET] = "target",           [BAD_TAG] = "tag",
    };
    bool has_class = error_class > NO_ERROR_CLASS && error_class < ERROR_CLASS_END;
    g_string_append(text, has_class ? causes[error_class] : "an invalid argument");
    if (!fault || fault->argument < BAD_COMMUNICATOR || fault->argument > BAD_TAG)
        return;
    if (fault->argument == BAD_COMMUNICATOR)
        g_string_append(text, ": its communicator, window or file is null or invalid");
    else if (fault->value < 0)
        g_string_append_printf(text, ": its %s is negative", arguments[fault->argument]);
    else
        g_string_append_printf(text, ": its %s is %" PRId64 ", but the ranks end at %" PRId64,
                               arguments[fault->argument], fault->value, fault->peer_count - 1);
}

static const char *kind_of_error(int64_t error_class)
{
    return error_class == ERROR_CLASS_TRUNCATE ? "truncated_message" : "failed_call";
}

/* The program has asked for errors to be returned, and may well have dealt with this one. */
static void report_returned(struct checker *checker, struct spot spot,
                            const struct loose_fault *fault)
{
    if (fault->error_class == ERROR_CLASS_TRUNCATE && checker->ranks[spot.rank].is_truncated &&
        checker_call_class(checker, spot.site) != CLASS_COLLECTIVE)
        return;
    g_autoptr(GString) cause = g_string_new(NULL);
    append_cause(cause, fault->error_class, fault);
    complaint_add(checker,
                  &(struct complaint){kind_of_error(fault->error_class),
                                      fault->error_class == ERROR_CLASS_TRUNCATE ? SEVERITY_ERROR
                                                                                 : SEVERITY_WARNING,
                                      {{"fails here", spot}},
                                      (uint64_t)fault->count},
                  "%s on rank %u returns an error for %s", checker_call_name(checker, spot.site),
                  spot.rank, cause->str);
}

static void report_fatal(struct checker *checker, struct fatal_error error,
                         const struct loose_fault *fault)
{
    struct found_call call = checker_last_call(checker, error.row);
    struct checked_rank *rank = &checker->ranks[call.spot.rank];
    rank->is_explained = true;
    if (rank->is_truncated && error.error_class == ERROR_CLASS_TRUNCATE)
        return;
    g_autoptr(GString) cause = g_string_new(NULL);
    append_cause(cause, error.error_class, fault);
    complaint_add(
        checker,
        &(struct complaint){kind_of_error(error.error_class),
                            SEVERITY_ERROR,
                            {{call.never_returned ? "fails here" : "last call", call.spot}}},
        "MPI ends the job in %s on rank %u, for %s",
        call.never_returned || !*error.function ? checker_call_name(checker, call.spot.site)
                                                : error.function,
        call.spot.rank, cause->str);
}

static void report_faults(struct checker *checker, uint32_t rank, struct loose_ends *loose)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    struct fatal_error error = {NO_ROW};
    if (checker->ranks[rank].fate == FATE_ABORTED)
        error = find_fatal_error(checker, rank);
    const struct loose_fault *fatal = NULL;
    /* A running rank may be using a communicator that it has made since the survey. */
    bool is_at_rest = record->alive_ns == record->surveyed_ns;
    loose_ends_read(loose, checker->timeline, record);
    for (size_t at = 0; at < loose->faults.count; at++) {
        const struct loose_fault *fault = &loose->faults.items[at];
        struct spot spot = checker_call_of_thread(checker, rank, fault->thread, fault->call).spot;
        if (fault->error_class != NO_ERROR_CLASS) {
            report_returned(checker, spot, fault);
        } else if (spot.row == error.row ||
                   (error.row == NO_ROW && is_at_rest && !(record->flags & RANK_LOST_CALLS))) {
            error = (struct fatal_error){spot.row, error.error_class, ""};
            fatal = fault;
        }
    }
    if (error.row != NO_ROW)
        report_fatal(checker, error, fatal);
}

static void report_end(struct checker *checker, uint32_t rank)
{
    enum fate fate = checker->ranks[rank].fate;
    struct found_call last = endings_last_call(checker, rank);
    const char *name = checker_call_name(checker, last.spot.site);
    const char *where = last.never_returned ? "in" : "after";
    struct complaint complaint = {NULL, SEVERITY_ERROR, {{"last call", last.spot}}, .lasts = true};
    const struct spot *waiter = &checker->ranks[rank].waiter;
    g_autofree char *effect = NULL;
    if (waiter->site)
        effect = g_strdup_printf(", and rank %u waits for it in %s", waiter->rank,
                                 checker_call_name(checker, waiter->site));
    if (fate == FATE_ABORTED) {
        complaint.kind = "abort";
        complaint_add(checker, &complaint, "rank %u calls MPI_Abort", rank);
    } else if (fate == FATE_EXITED && !last.never_returned) {
        complaint.kind = "missing_finalize";
        complaint_add(checker, &complaint, "rank %u exits after %s without calling MPI_Finalize%s",
                      rank, name, effect ? effect : "");
    } else if (fate == FATE_CUT_OFF) {
        complaint.kind = "unfinished";
        complaint.severity = SEVERITY_WARNING;
        complaint_add(
            checker, &complaint,
            "the job was killed, crashed or is still running: rank %u was last seen %s %s", rank,
            where, name);
    } else {
        complaint.kind = "dead_rank";
        complaint_add(checker, &complaint, "rank %u %s %s %s%s", rank,
                      fate == FATE_EXITED ? "exits" : "dies, or is stopped,", where, name,
                      effect ? effect : "");
    }
}

/* One rank stands for the job. If MPI ended it, that was most likely in a call. */
static void report_cut_off(struct checker *checker)
{
    uint32_t rank_count = checker->timeline->rank_count, chosen = rank_count;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        if (checker->ranks[rank].fate != FATE_CUT_OFF || !checker->is_chosen[rank])
            continue;
        bool is_in_call = !checker_rank_has(checker, rank, RANK_SHUT_DOWN) &&
                          endings_last_call(checker, rank).never_returned;
        chosen = is_in_call ? rank : MIN(chosen, rank);
        if (is_in_call)
            break;
    }
    if (chosen < rank_count)
        report_end(checker, chosen);
}

void endings_report(struct checker *checker)
{
    CLEANUP(loose_ends_release) struct loose_ends loose = {0};
    bool is_job_explained = false;
    for (uint32_t rank = 0; rank < checker->timeline->rank_count; rank++) {
        struct checked_rank *own = &checker->ranks[rank];
        report_faults(checker, rank, &loose);
        own->is_explained |= own->is_truncated;
        if (own->fate >= FATE_ABORTED && !own->is_explained)
            report_end(checker, rank);
        is_job_explained |= own->is_explained || own->fate >= FATE_ABORTED;
    }
    if (!is_job_explained)
        report_cut_off(checker);
}
