#include "analysis/check/mpi/meetings.h"

#include "analysis/check/mpi/mismatches.h"
#include "analysis/table/table.h"

/* While a job runs, or after it was killed, a communicator may lack members that it will have. */
static uint32_t count_whole_members(const struct checker *checker, struct members members)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < members.count; at++) {
        if ((uint64_t)members_at(members, at) >= checker->timeline->rank_count)
            return 0;
        count += checker->is_whole[members_at(members, at)];
    }
    return count;
}

static struct known_communicator *know_communicator(struct meetings *meetings, int64_t id)
{
    struct known_communicator *known = &meetings->communicators[id];
    if (UNLIKELY(!known->spoilt_ordinal)) {
        known->members = checker_members(meetings->checker, id);
        known->whole_count = count_whole_members(meetings->checker, known->members);
        known->spoilt_ordinal = UINT64_MAX;
    }
    return known;
}

static struct meeting *open_meeting(struct meetings *meetings, int64_t communicator,
                                    int64_t ordinal)
{
    struct meeting *meeting = meetings_find(meetings, communicator, ordinal);
    if (meeting ||
        (uint64_t)communicator >= meetings->checker->timeline->header.communicators.count)
        return meeting;
    const struct known_communicator *known = know_communicator(meetings, communicator);
    if (!known->whole_count)
        return NULL;
    meeting = meetings->spare.count ? meetings->spare.items[--meetings->spare.count]
                                    : g_new0(struct meeting, 1);
    *meeting = (struct meeting){
        .members = known->members,
        .expected_count = known->whole_count,
        .first_waiter = NO_ROW,
        .attendees = {meeting->attendees.items, 0, meeting->attendees.capacity},
    };
    int_map_get(&meetings->open, meeting_key(communicator, ordinal))->first = (intptr_t)meeting;
    return meeting;
}

void meetings_start(struct meetings *meetings, struct checker *checker,
                    const struct pending *pending)
{
    meetings->checker = checker;
    meetings->communicators =
        g_new0(struct known_communicator, checker->timeline->header.communicators.count);
    for (size_t at = 0; at < pending->parts.count; at++) {
        const struct open_part *part = &pending->parts.items[at];
        struct meeting *meeting = part->type == OPEN_COLLECTIVE
                                      ? open_meeting(meetings, part->communicator, part->ordinal)
                                      : NULL;
        if (meeting)
            meeting->is_kept = true;
    }
}

/* Once members have made different calls, or one has made too few, all later ones are out of step.
 */
static void judge(struct meetings *meetings, struct meeting *meeting)
{
    uint64_t *spoilt = &meetings->communicators[meeting->first.communicator].spoilt_ordinal;
    uint64_t ordinal = (uint64_t)meeting->first.ordinal + 1;
    if (ordinal > *spoilt)
        return;
    mismatches_report(meetings->checker, meeting);
    if (meeting->difference == DIFFERS_IN_CALL || !meeting_is_full(meeting))
        *spoilt = ordinal;
}

/* The lowest rank does, of those that name the root: on an intercommunicator, not all do. */
static bool speaks_for_all(const struct meeting *meeting, const struct arrival *arrival)
{
    return !meeting->attendees.count ||
           (arrival->root == meeting->first.root ? arrival->spot.rank < meeting->first.spot.rank
                                                 : arrival->root >= 0);
}

uint32_t meetings_arrive(struct meetings *meetings, const struct arrival *arrival)
{
    struct meeting *meeting = open_meeting(meetings, arrival->communicator, arrival->ordinal);
    if (UNLIKELY(!meeting))
        return NO_ROW;
    enum difference difference = meeting->attendees.count
                                     ? arrival_difference(meetings->checker, meeting, arrival)
                                     : DIFFERS_NOT;
    if (difference == DIFFERS_NOT && speaks_for_all(meeting, arrival))
        meeting->first = *arrival;
    *VECTOR_ADD(meeting->attendees) =
        (struct attendee){arrival->spot.rank, difference > DIFFERS_IN_OPERATION};
    meeting->dissent_count += difference != DIFFERS_NOT;
    if (UNLIKELY(difference > meeting->difference)) {
        meeting->difference = difference;
        meeting->dissenter = *arrival;
    }
    meeting->sent_bytes += (uint64_t)arrival->sent_bytes;
    meeting->received_bytes += (uint64_t)arrival->received_bytes;
    if (meeting->attendees.count == 1 || arrival->received_bytes > meeting->taker_bytes) {
        meeting->taker = arrival->spot;
        meeting->taker_bytes = arrival->received_bytes;
    }
    if (meeting->attendees.count != meeting->expected_count)
        return NO_ROW;

    judge(meetings, meeting);
    if (!meeting->is_kept) {
        uint64_t key = meeting_key(arrival->communicator, arrival->ordinal);
        int_map_remove(&meetings->open, int_map_find(&meetings->open, key));
        *VECTOR_ADD(meetings->spare) = meeting;
    }
    return meeting->first_waiter;
}

static int compare_meetings(const void *left, const void *right)
{
    const struct arrival *one = &(*(struct meeting *const *)left)->first;
    const struct arrival *other = &(*(struct meeting *const *)right)->first;
    return compare_keys(
        (int64_t[][2]){{one->ordinal, other->ordinal}, {one->communicator, other->communicator}},
        2);
}

void meetings_finish(struct meetings *meetings)
{
    g_autoptr(GPtrArray) unfilled = g_ptr_array_new();
    for (struct int_map_entry *each = NULL; (each = int_map_next(&meetings->open, each));) {
        struct meeting *meeting = (struct meeting *)each->first;
        if (meeting->attendees.count && !meeting_is_full(meeting))
            g_ptr_array_add(unfilled, meeting);
    }
    g_ptr_array_sort(unfilled, compare_meetings);
    for (guint at = 0; at < unfilled->len; at++)
        judge(meetings, unfilled->pdata[at]);
}

GArray *meeting_absentees(const struct meeting *meeting)
{
    CLEANUP(int_map_release) struct int_map present = {0};
    for (size_t at = 0; at < meeting->attendees.count; at++)
        int_map_get(&present, meeting->attendees.items[at].rank);
    GArray *absent = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t at = 0; at < meeting->members.count; at++) {
        uint32_t rank = (uint32_t)members_at(meeting->members, at);
        if (!int_map_find(&present, rank))
            g_array_append_val(absent, rank);
    }
    return absent;
}

static void free_meeting(struct meeting *meeting)
{
    g_free(meeting->attendees.items);
    g_free(meeting);
}

void meetings_release(struct meetings *meetings)
{
    for (struct int_map_entry *each = NULL; (each = int_map_next(&meetings->open, each));)
        free_meeting((struct meeting *)each->first);
    for (size_t at = 0; at < meetings->spare.count; at++)
        free_meeting(meetings->spare.items[at]);
    g_free(meetings->spare.items);
    g_free(meetings->communicators);
    int_map_release(&meetings->open);
}
