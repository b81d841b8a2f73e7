/* What a step's deeds offer to other rows, and what its needs take from them. Inlined into the
 * sweep, since this runs for every call. */
#pragma once

#include "analysis/waits/call_traits.h"
#include "analysis/waits/sweep_state.h"
#include "formats/totals.h"
#include "formats/varint.h"

struct cause {
    struct moment moment;
    enum wait_kind kind;
};

struct needs {
    struct cause sure;     /* the latest thing that the call cannot end without */
    struct cause possible; /* the latest that it may have waited for, as MPI chose */
    int64_t real_ready_ns;
    int64_t ready_ns; /* in the replay */
    int64_t latest_send_ns;
};

HOT_INLINE struct open_send *send_at(struct sweep *sweep, uint64_t row, int64_t sent_ns)
{
    struct open_send *send =
        open_set_get(&sweep->sends, sizeof *send, open_set_hash(row, (uint64_t)sent_ns));
    send->sent.real.time_ns = sent_ns;
    return send;
}

HOT_INLINE void send_release(struct sweep *sweep, struct open_send *send, int32_t by)
{
    if (!(send->need_count -= by) && send->sent.predicted_ns)
        open_set_remove(&sweep->sends, sizeof *send, send);
}

static uint32_t count_members(const struct sweep *sweep, uint64_t communicator)
{
    const struct timeline *timeline = sweep->plan->timeline;
    struct timeline_communicator record = TIMELINE_RECORD(
        timeline, struct timeline_communicator, timeline->header.communicators, communicator);
    const int32_t *members = timeline_members(timeline, &record);
    uint32_t count = 0;
    for (uint32_t place = 0; place < record.size; place++) {
        uint32_t rank = members ? (uint32_t)members[place] : place;
        count += rank < timeline->rank_count && !sweep->scripts.is_absent[rank];
    }
    return count;
}

HOT_INLINE struct open_meeting *take_meeting(struct sweep *sweep, const uint8_t **from)
{
    uint64_t communicator = varint_take(from), ordinal = varint_take(from);
    struct open_meeting *meeting =
        open_set_get(&sweep->meetings, sizeof *meeting, open_set_hash(communicator, ordinal));
    if (!meeting->member_count &&
        communicator < sweep->plan->timeline->header.communicators.count) {
        uint32_t *count = &sweep->member_counts[communicator];
        meeting->member_count = *count = *count ? *count : count_members(sweep, communicator);
    }
    return meeting;
}

/* A tie goes to the lower row, as in the timeline's collectives, whichever the sweep meets first.
 */
HOT_INLINE void keep_latest(struct replayed *latest, const struct replayed *one)
{
    if (one->real.time_ns > latest->real.time_ns || !latest->predicted_ns ||
        UNLIKELY(one->real.time_ns == latest->real.time_ns && one->real.row < latest->real.row))
        latest->real = one->real;
    latest->predicted_ns = MAX(latest->predicted_ns, one->predicted_ns);
}

HOT_INLINE void do_deeds(struct sweep *sweep, struct runner *runner)
{
    const uint8_t *from = runner->next;
    for (uint64_t deed; (deed = varint_take(&from));) {
        if (deed == DEED_SEND) {
            struct open_send *send =
                send_at(sweep, runner->begin.real.row, runner->begin.real.time_ns);
            send->sent = runner->begin;
            send_release(sweep, send, -(int32_t)varint_take(&from));
        } else if (deed == DEED_POST) {
            uint64_t row = varint_take(&from), age_ns = varint_take(&from);
            int64_t size_bytes = (int64_t)varint_take(&from);
            struct open_send *send = send_at(sweep, row, runner->end_ns - (int64_t)age_ns);
            keep_latest(&send->posted, &runner->begin);
            send->size_bytes = MAX(send->size_bytes, (float)size_bytes);
        } else {
            struct open_meeting *meeting = take_meeting(sweep, &from);
            meeting->arrived_count++;
            keep_latest(&meeting->last, &runner->begin);
            runner->meeting_hash = meeting->hash;
            if ((runner->is_root = varint_take(&from)))
                meeting->root = runner->begin;
        }
    }
    runner->next = from;
}

/* `cost_ns` is what a modelled network takes from then on. */
HOT_INLINE void depend(const struct sweep *sweep, const struct runner *runner, struct needs *needs,
                       const struct replayed *on, enum wait_kind kind, bool is_sure, double cost_ns)
{
    if (!on->predicted_ns ||
        on->real.time_ns > runner->end_ns + (is_sure ? sweep->clock_slack_ns : 0))
        return;
    struct moment real = {MIN(on->real.time_ns, runner->end_ns), on->real.row, on->real.site};
    bool has_waited = real.time_ns > runner->begin.real.time_ns;
    struct cause *cause = is_sure ? &needs->sure : &needs->possible;
    if (has_waited && real.time_ns > cause->moment.time_ns)
        *cause = (struct cause){real, kind};
    if (is_sure || (has_waited && !sweep->network.is_modelled)) {
        needs->real_ready_ns = MAX(needs->real_ready_ns, real.time_ns);
        needs->ready_ns = MAX(needs->ready_ns, on->predicted_ns + (int64_t)cost_ns);
    }
}

HOT_INLINE double transfer_ns(const struct sweep *sweep, int64_t size_bytes)
{
    return sweep->network.latency_ns + sweep->network.ns_per_byte * (double)size_bytes;
}

HOT_INLINE bool is_rendezvous(const struct sweep *sweep, const struct open_send *send)
{
    return send->size_bytes > EAGER_BYTES ||
           sweep->traits[send->sent.real.site] & TRAIT_SYNCHRONOUS;
}

HOT_INLINE void need_receive(struct sweep *sweep, struct runner *runner, struct needs *needs,
                             const uint8_t **from)
{
    uint64_t row = varint_take(from), age_ns = varint_take(from);
    int64_t size_bytes = (int64_t)varint_take(from);
    struct open_send *send = send_at(sweep, row, runner->end_ns - (int64_t)age_ns);
    struct replayed start = send->sent;
    if (size_bytes > EAGER_BYTES && start.predicted_ns && sweep->network.is_modelled &&
        send->posted.real.row == runner->begin.real.row)
        start.predicted_ns = MAX(start.predicted_ns, send->posted.predicted_ns);
    depend(sweep, runner, needs, &start, WAIT_LATE_SENDER, true, transfer_ns(sweep, size_bytes));
    needs->latest_send_ns = MAX(needs->latest_send_ns, start.real.time_ns);
    send_release(sweep, send, 1);
}

static void need_probe(struct sweep *sweep, struct runner *runner, struct needs *needs,
                       const uint8_t **from)
{
    uint64_t row = varint_take(from);
    const struct open_send *send = send_at(sweep, row, runner->end_ns - (int64_t)varint_take(from));
    depend(sweep, runner, needs, &send->sent, WAIT_LATE_SENDER, true, transfer_ns(sweep, 0));
}

HOT_INLINE void need_delivery(struct sweep *sweep, struct runner *runner, struct needs *needs,
                              const uint8_t **from)
{
    struct open_send *send =
        send_at(sweep, runner->begin.real.row, runner->end_ns - (int64_t)varint_take(from));
    if (send->posted.predicted_ns) {
        struct replayed start = send->posted;
        bool is_sure = is_rendezvous(sweep, send);
        if (is_sure && sweep->network.is_modelled)
            start.predicted_ns = MAX(start.predicted_ns, send->sent.predicted_ns);
        depend(sweep, runner, needs, &start, WAIT_LATE_RECEIVER, is_sure,
               transfer_ns(sweep, (int64_t)send->size_bytes));
    }
    send_release(sweep, send, 1);
}

/* A modelled collective takes a latency for each level of a binary tree, and its bytes once. */
HOT_INLINE void leave_meeting(struct sweep *sweep, const struct runner *runner, struct needs *needs,
                              struct open_meeting *meeting, uint32_t traits, bool is_root,
                              uint64_t size_bytes)
{
    double cost_ns = sweep->network.ns_per_byte * (double)size_bytes +
                     sweep->network.latency_ns * g_bit_storage(MAX(meeting->member_count, 2) - 1);
    enum wait_kind kind = traits & TRAIT_ONE_SIDED ? WAIT_ONE_SIDED : WAIT_COLLECTIVE;
    bool is_rooted = traits & (TRAIT_FROM_ROOT | TRAIT_TO_ROOT) &&
                     (meeting->root.predicted_ns || meeting->arrived_count < meeting->member_count);
    if (is_rooted && !is_root)
        depend(sweep, runner, needs, &meeting->root, kind, traits & TRAIT_FROM_ROOT, cost_ns);
    if (meeting->arrived_count == meeting->member_count)
        depend(sweep, runner, needs, &meeting->last, kind,
               !is_rooted || (is_root && traits & TRAIT_TO_ROOT), cost_ns);
    if (++meeting->left_count >= meeting->member_count)
        open_set_remove(&sweep->meetings, sizeof *meeting, meeting);
}

static void need_meeting(struct sweep *sweep, const struct runner *runner, struct needs *needs,
                         const uint8_t **from)
{
    struct open_meeting *meeting = take_meeting(sweep, from);
    uint32_t traits = sweep->traits[varint_take(from)];
    bool is_root = varint_take(from);
    leave_meeting(sweep, runner, needs, meeting, traits, is_root, varint_take(from));
}

HOT_INLINE void need_own_meeting(struct sweep *sweep, const struct runner *runner,
                                 struct needs *needs, const uint8_t **from)
{
    struct open_meeting *meeting =
        open_set_get(&sweep->meetings, sizeof *meeting, runner->meeting_hash);
    leave_meeting(sweep, runner, needs, meeting, sweep->traits[runner->begin.real.site],
                  runner->is_root, varint_take(from));
}

/* Locks' types, epochs' groups and neighbours are not recorded, so only the times link the two
 * calls. */
static void pass_gate(struct sweep *sweep, struct runner *runner, struct needs *needs,
                      const uint8_t **from, bool opens)
{
    uint64_t window = varint_take(from), gate = varint_take(from);
    struct open_gate *item = open_set_get(&sweep->gates, sizeof *item, open_set_hash(window, gate));
    struct replayed *opened = &item->opened;
    if (opens)
        *opened = runner->begin;
    else if (opened->real.row != runner->begin.real.row &&
             opened->real.time_ns > runner->begin.real.time_ns)
        depend(sweep, runner, needs, opened,
               gate == GATE_OF_ARRIVALS ? WAIT_COLLECTIVE : WAIT_ONE_SIDED, true,
               transfer_ns(sweep, 0));
}
