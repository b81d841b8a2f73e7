#include "analysis/waits/scratch_file.h"
#include "analysis/waits/sweep_prefetch.h"
#include "analysis/waits/sweep_teams.h"
#include "analysis/waits/wide_array.h"

#include <errno.h>

enum {
    MOST_STEPS_AHEAD = 256,
    MAX_CURVE_VALUES = 1 << 24,
    /* A call that had to wait for nearly as long is not blamed on what it only may have. */
    SURE_TENTHS = 9,
    MAX_OPEN_SENDS = 1 << 22,
    MAX_OPEN_MEETINGS = 1 << 17,
    PROGRESS_STEPS = 1 << 16,
};

bool sweep_spares_memory;

static bool load_chunk(struct sweep *sweep, struct runner *runner, uint32_t row)
{
    struct row_chunks *chunks = &sweep->scripts.by_row[row].chunks;
    if (!row_chunks_has_more(chunks))
        return false;
    runner->end = row_chunks_read(chunks, sweep->scripts.fd, runner->buffer);
    runner->next = runner->end ? runner->buffer : NULL;
    if (!runner->end)
        sweep->failure = errno;
    return runner->end;
}

/* A row stands still in a call, and goes on evenly through the gap after it. */
static void add_to_curve(struct sweep *sweep, struct runner *runner, int64_t gap_begin_ns,
                         int64_t predicted_begin_ns)
{
    struct sweep_result *result = sweep->result;
    int64_t gap_ns = MAX(runner->begin.real.time_ns - gap_begin_ns, 1);
    for (; runner->next_curve_ns <= runner->begin.real.time_ns;
         runner->next_curve_ns += INT64_C(1) << result->curve_shift) {
        int64_t *point_ns =
            &result->curve_ns[MIN(runner->next_curve_ns >> result->curve_shift, CURVE_POINTS - 1)];
        int64_t into_ns = MAX(runner->next_curve_ns - gap_begin_ns, 0);
        *point_ns =
            MAX(*point_ns, predicted_begin_ns +
                               (int64_t)((double)(runner->begin.predicted_ns - predicted_begin_ns) *
                                         (double)into_ns / (double)gap_ns));
    }
}

HOT_INLINE void begin_step(struct sweep *sweep, struct runner *runner, int64_t predicted_ns)
{
    const uint8_t *from = runner->next;
    uint64_t head = varint_take(&from);
    int64_t gap_begin_ns = runner->end_ns, gap_ns = (int64_t)varint_take(&from);
    runner->flags = (uint32_t)head;
    runner->begin.real.site = (uint32_t)(head >> STEP_FLAG_BITS);
    runner->begin.real.time_ns = gap_begin_ns + gap_ns;
    runner->end_ns = runner->begin.real.time_ns + (int64_t)varint_take(&from);
    int64_t skipped_ns = head & STEP_SKIPS_CALLS ? (int64_t)varint_take(&from) : 0;
    gap_ns -= sweep->network.is_modelled ? skipped_ns : 0;
    if (UNLIKELY(head & STEP_CHANGES_WORK))
        gap_ns += varint_take_signed(&from);
    runner->begin.predicted_ns = predicted_ns + MAX(gap_ns, 0);
    runner->next = from;
    if (UNLIKELY(runner->begin.real.time_ns >= runner->next_curve_ns))
        add_to_curve(sweep, runner, gap_begin_ns, predicted_ns);
    if (head & STEP_HAS_DEEDS)
        do_deeds(sweep, runner);
}

/* Returns the step's end in the replay. */
HOT_INLINE int64_t end_step(const struct sweep *sweep, const struct runner *runner,
                            int64_t real_ready_ns, int64_t ready_ns)
{
    bool keeps_time =
        !sweep->network.is_modelled || sweep->traits[runner->begin.real.site] & TRAIT_KEEPS_TIME;
    int64_t predicted_ns = ready_ns + (keeps_time ? runner->end_ns - real_ready_ns : 0);
    const struct sweep_listener *listener = &sweep->plan->listener;
    if (UNLIKELY(listener->take_step))
        listener->take_step(listener->data, runner->begin.real.row,
                            &(struct step_times){runner->begin.real.time_ns, runner->end_ns,
                                                 runner->begin.predicted_ns - 1, predicted_ns - 1});
    return predicted_ns;
}

HOT_INLINE void take_needs(struct sweep *sweep, struct runner *runner, struct needs *needs)
{
    const uint8_t *from = runner->next;
    for (uint64_t need; (need = varint_take(&from));) {
        if (need == NEED_RECEIVE)
            need_receive(sweep, runner, needs, &from);
        else if (need == NEED_DELIVERY)
            need_delivery(sweep, runner, needs, &from);
        else if (need == NEED_OWN_MEETING)
            need_own_meeting(sweep, runner, needs, &from);
        else if (need == NEED_MEETING)
            need_meeting(sweep, runner, needs, &from);
        else if (need == NEED_PROBE)
            need_probe(sweep, runner, needs, &from);
        else if (need == NEED_TO_FORK)
            sweep->last_forks[runner->begin.real.row] = runner->begin;
        else if (need == NEED_TEAM)
            need_team(sweep, runner, needs);
        else
            pass_gate(sweep, runner, needs, &from, need == NEED_TO_OPEN);
    }
    runner->next = from;
}

HOT_INLINE void report_wait(struct sweep *sweep, struct runner *runner, const struct needs *needs)
{
    int64_t begin_ns = runner->begin.real.time_ns;
    if (needs->latest_send_ns) {
        if (needs->latest_send_ns < runner->awaited_send_ns)
            relay_add(&sweep->relay, (struct wait){WAIT_WAS_IN_WRONG_ORDER, runner->begin.real});
        runner->awaited_send_ns = 0;
    }
    const struct cause *cause = &needs->sure;
    if (needs->possible.moment.time_ns &&
        10 * (cause->moment.time_ns - begin_ns) <
            SURE_TENTHS * (needs->possible.moment.time_ns - begin_ns))
        cause = &needs->possible;
    if (cause->moment.time_ns <= begin_ns)
        return;
    runner->awaited_send_ns = cause->kind == WAIT_LATE_SENDER ? cause->moment.time_ns : 0;
    relay_add(&sweep->relay, (struct wait){cause->kind, runner->begin.real, cause->moment});
}

HOT_INLINE int64_t end_step_in_order(struct sweep *sweep, struct runner *runner)
{
    struct needs needs = {.real_ready_ns = runner->begin.real.time_ns,
                          .ready_ns = runner->begin.predicted_ns};
    if (LIKELY(runner->flags & STEP_HAS_NEEDS)) {
        take_needs(sweep, runner, &needs);
        if (sweep->plan->listener.take_waits)
            report_wait(sweep, runner, &needs);
    }
    runner->anchor_ns = runner->end_ns;
    return runner->predicted_anchor_ns =
               end_step(sweep, runner, needs.real_ready_ns, needs.ready_ns);
}

/* Goes on to the next step that needs something. False at the row's end. */
HOT_INLINE bool run_ahead(struct sweep *sweep, struct runner *runner, int64_t predicted_ns)
{
    for (int count = 0;; count++) {
        uint32_t row = runner->begin.real.row;
        if (UNLIKELY(runner->next == runner->end) && !load_chunk(sweep, runner, row)) {
            sweep->result->predicted_ends_ns[row] = predicted_ns - 1;
            return false;
        }
        begin_step(sweep, runner, predicted_ns);
        if (runner->flags & STEP_HAS_NEEDS || count == MOST_STEPS_AHEAD)
            return true;
        predicted_ns =
            end_step(sweep, runner, runner->begin.real.time_ns, runner->begin.predicted_ns);
    }
}

/* A thread that waits for nothing that we know of, such as one that only joins the others, would
 * hold its rank to the measured time. So it follows the others. */
static bool is_follower(const struct sweep *sweep, uint32_t row, struct timeline_rank rank)
{
    const struct script *scripts = sweep->scripts.by_row;
    bool has_leader = row != rank.first_row;
    for (uint32_t other = rank.first_row;
         !has_leader &&
         other < MIN(rank.first_row + rank.row_count, sweep->plan->timeline->row_count);
         other++)
        has_leader = scripts[other].has_needs;
    return !scripts[row].has_needs && has_leader;
}

static void end_followers(const struct sweep *sweep, struct timeline_rank rank)
{
    const struct script *scripts = sweep->scripts.by_row;
    int64_t *ends_ns = sweep->result->predicted_ends_ns, gain_ns = INT64_MAX;
    uint32_t end_row = MIN(rank.first_row + rank.row_count, sweep->plan->timeline->row_count);
    for (uint32_t row = rank.first_row; row < end_row; row++) {
        if (scripts[row].step_count && !is_follower(sweep, row, rank))
            gain_ns = MIN(gain_ns, scripts[row].end_ns - ends_ns[row]);
    }
    for (uint32_t row = rank.first_row; gain_ns < INT64_MAX && row < end_row; row++) {
        if (scripts[row].step_count && is_follower(sweep, row, rank))
            ends_ns[row] = MIN(ends_ns[row], MAX(scripts[row].end_ns - gain_ns, 0));
    }
}

/* Predicted times are 1 too high throughout, so that 0 can stand for none. */
static bool start_row(struct sweep *sweep, uint32_t row, uint8_t *buffer)
{
    const struct timeline *timeline = sweep->plan->timeline;
    const struct script *script = &sweep->scripts.by_row[row];
    struct runner *runner = &sweep->runners[row];
    struct timeline_rank rank = timeline_rank(timeline, timeline_row(timeline, row).rank);
    uint32_t shift = sweep->result->curve_shift, first = MIN(rank.first_row, row);
    *runner = (struct runner){
        .begin.real.row = row,
        .end_ns = script->begin_ns,
        .next_curve_ns =
            is_follower(sweep, row, rank) ? INT64_MAX : ((script->begin_ns >> shift) + 1) << shift,
        .anchor_ns = script->begin_ns,
        .predicted_anchor_ns = script->begin_ns + 1,
        .first_sibling = first,
        .sibling_count = MIN(rank.row_count, timeline->row_count - first),
        .buffer = buffer,
    };
    return script->step_count && run_ahead(sweep, runner, script->begin_ns + 1);
}

/* Returns the rows' buffers, which are one array so that they can lie on large pages. */
static uint8_t *start_rows(struct sweep *sweep, struct time_queue *queue)
{
    const struct script *scripts = sweep->scripts.by_row;
    uint32_t row_count = sweep->plan->timeline->row_count;
    size_t size_bytes = VARINT_SLACK;
    for (uint32_t row = 0; row < row_count; row++)
        size_bytes += scripts[row].chunks.most_bytes;
    uint8_t *buffers = wide_array_new(size_bytes, 1), *next = buffers;
    for (uint32_t row = 0; row < row_count; next += scripts[row++].chunks.most_bytes) {
        if (start_row(sweep, row, next))
            time_queue_add(queue, (struct timed){sweep->runners[row].end_ns, row});
    }
    return buffers;
}

static void run_rows(struct sweep *sweep)
{
    const struct sweep_plan *plan = sweep->plan;
    CLEANUP(time_queue_release) struct time_queue queue;
    time_queue_init(&queue, plan->timeline->row_count);
    timeline_give_back(plan->timeline);
    uint8_t *buffers = start_rows(sweep, &queue);
    progress_begin(plan->progress, "following the waits", (uint64_t)plan->to_ns);
    int64_t reported_ns = 0;
    struct timed first;
    for (uint64_t count = 1; time_queue_take(&queue, &first); count++) {
        sweep_prefetch(sweep, &queue);
        struct runner *runner = &sweep->runners[first.what];
        if (LIKELY(run_ahead(sweep, runner, end_step_in_order(sweep, runner))))
            time_queue_put_back(&queue, (struct timed){runner->end_ns, first.what});
        if (UNLIKELY(count % PROGRESS_STEPS == 0) && first.time_ns < plan->to_ns) {
            progress_advance(plan->progress, (uint64_t)(first.time_ns - reported_ns));
            reported_ns = first.time_ns;
        }
    }
    free(buffers);
    for (uint32_t rank = 0; rank < plan->timeline->rank_count; rank++)
        end_followers(sweep, timeline_rank(plan->timeline, rank));
}

bool sweep_run(const struct sweep_plan *plan, struct sweep_result *result, GError **error)
{
    const struct timeline *timeline = plan->timeline;
    *result = (struct sweep_result){g_new0(int64_t, timeline->row_count)};
    int64_t point_count = CLAMP(MAX_CURVE_VALUES / timeline->row_count, 16, CURVE_POINTS - 1);
    while (timeline->header.duration_ns >> result->curve_shift >= point_count)
        result->curve_shift++;

    CLEANUP(scratch_file_release) struct scratch_file scratch = {0};
    if (!scratch_file_open(&scratch, timeline, error))
        return false;
    g_autofree uint32_t *traits = call_traits_by_site(timeline);
    struct runner *runners = wide_array_new(timeline->row_count, sizeof *runners);
    g_autofree struct team_visit *last_barriers = g_new0(struct team_visit, timeline->row_count);
    g_autofree struct replayed *last_forks = g_new0(struct replayed, timeline->row_count);
    g_autofree uint32_t *member_counts = g_new0(uint32_t, timeline->header.communicators.count);
    g_autofree bool *is_absent = g_new(bool, timeline->rank_count);
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++)
        is_absent[rank] = timeline_rank(timeline, rank).is_missing;
    struct sweep sweep = {
        plan,
        traits,
        plan->network,
        runners,
        last_barriers,
        last_forks,
        .member_counts = member_counts,
        .clock_slack_ns = MAX(timeline->header.clock_error_ns, 0),
        .scripts = {timeline, traits, is_absent, plan->to_ns, plan->listener.take_step != NULL,
                    plan->change, scratch.draft.fd, scratch.appender, plan->progress},
        .result = result,
    };
    open_set_init(&sweep.sends, sizeof(struct open_send), MAX_OPEN_SENDS);
    open_set_init(&sweep.meetings, sizeof(struct open_meeting),
                  MAX_OPEN_MEETINGS + 4 * (size_t)timeline->row_count);
    open_set_init(&sweep.gates, sizeof(struct open_gate), MAX_OPEN_SENDS);
    relay_start(&sweep.relay, plan->listener);
    scripts_write(&sweep.scripts);
    bool is_written = append_file_flush(scratch.appender, NULL, error);
    if (is_written)
        run_rows(&sweep);
    relay_finish(&sweep.relay);
    free(runners);
    scripts_release(&sweep.scripts);
    open_set_release(&sweep.sends);
    open_set_release(&sweep.meetings);
    open_set_release(&sweep.gates);
    errno = sweep.failure;
    return is_written && (!errno || fail_with_errno(error, scratch.draft.path));
}
