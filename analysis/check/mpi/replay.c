#include "analysis/check/mpi/replay.h"

#include "analysis/check/mpi/replay_state.h"
#include "formats/varint.h"

#include <errno.h>

enum {
    /* A row that never waits would otherwise open all its messages at once. */
    STEPS_PER_TURN = 1024,
    SPARE_FLIGHTS = 1 << 16,
    SPARE_FLIGHTS_PER_ROW = 64,
};

HOT_INLINE void wake(struct replay *replay, uint32_t row)
{
    for (; row != NO_ROW; row = replay->players[row].next_waiter)
        *VECTOR_ADD(replay->ready) = row;
}

HOT_INLINE void offer(struct replay *replay, const struct player *player, uint32_t row)
{
    const struct step *step = &player->step;
    struct int_map_entry *entry = int_map_get(&replay->flights, step_message_key(player, row));
    struct flight *flight = (struct flight *)entry;
    flight->excess += step->type == STEP_SEND ? 1 : -1;
    flight->receiver = step->type == STEP_SEND ? step->subject : player->rank;
    flight->is_wildcard |= step->type == STEP_POST_ANY;
    if (flight->excess)
        return;
    wake(replay, flight->waiter - 1);
    int_map_remove(&replay->flights, entry);
}

static void arrive(struct replay *replay, struct player *player, uint32_t row)
{
    const struct step *step = &player->step;
    struct arrival arrival = {
        {player->rank, row, step->site, step->time_ns}, step->subject, step->detail};
    arrival.root = varint_take_signed(&player->next);
    arrival.operation = (int64_t)varint_take(&player->next);
    arrival.sent_bytes = (int64_t)varint_take(&player->next);
    arrival.received_bytes = (int64_t)varint_take(&player->next);
    wake(replay, meetings_arrive(replay->meetings, &arrival));
}

HOT_INLINE bool pass_message(struct replay *replay, struct player *player, uint32_t row)
{
    const struct step *step = &player->step;
    struct flight *flight =
        (struct flight *)int_map_find(&replay->flights, step_message_key(player, row));
    if (!flight || (flight->excess > 0) != (step->type == STEP_AWAIT_POST))
        return true;
    flight->is_taken |= step->type == STEP_TAKE;
    if (step->type == STEP_TAKE || replay->is_relaxed[step->site])
        return true;
    player->next_waiter = flight->waiter - 1;
    flight->waiter = row + 1;
    return false;
}

HOT_INLINE bool pass_meeting(struct replay *replay, struct player *player, uint32_t row)
{
    const struct step *step = &player->step;
    struct meeting *meeting = meetings_find(replay->meetings, step->subject, step->detail);
    if (!meeting || meeting_is_full(meeting) || replay->is_relaxed[step->site])
        return true;
    player->next_waiter = meeting->first_waiter;
    meeting->first_waiter = row;
    return false;
}

/* False if the row is now among the waiters for something. */
HOT_INLINE bool take_step(struct replay *replay, struct player *player, uint32_t row)
{
    enum step_type type = player->step.type;
    if (type <= STEP_POST_ANY) {
        offer(replay, player, row);
        return true;
    }
    if (type == STEP_ARRIVE || type == STEP_MEET) {
        arrive(replay, player, row);
        player->step.type = STEP_AWAIT_OTHERS;
        return type == STEP_ARRIVE || pass_meeting(replay, player, row);
    }
    return type == STEP_AWAIT_OTHERS ? pass_meeting(replay, player, row)
                                     : pass_message(replay, player, row);
}

static bool load_chunk(struct replay *replay, struct player *player, uint32_t row)
{
    struct row_chunks *chunks = &replay->steps[row].chunks;
    if (!row_chunks_has_more(chunks)) {
        g_clear_pointer(&player->buffer, g_free);
        return false;
    }
    if (!player->buffer)
        player->buffer = g_malloc(chunks->most_bytes + VARINT_SLACK);
    player->end = row_chunks_read(chunks, replay->fd, player->buffer);
    player->next = player->end ? player->buffer : NULL;
    if (!player->end)
        replay->failure = errno;
    return player->end;
}

static void play(struct replay *replay, uint32_t row)
{
    struct player *player = &replay->players[row];
    struct step *step = &player->step;
    for (;;) {
        if (!player->is_blocked) {
            if (UNLIKELY(player->next == player->end) && !load_chunk(replay, player, row))
                return;
            if (UNLIKELY(++player->turn_steps == STEPS_PER_TURN)) {
                player->turn_steps = 0;
                time_heap_push(&replay->ahead, (struct timed){step->time_ns, row});
                return;
            }
            const uint8_t *from = player->next;
            uint64_t head = varint_take(&from);
            step->type = head % (1 << STEP_TYPE_BITS);
            step->site = (uint32_t)(head >> STEP_TYPE_BITS);
            step->time_ns += (int64_t)varint_take(&from);
            step->subject += (uint32_t)varint_take_signed(&from);
            step->detail = varint_take_signed(&from);
            player->next = from;
        }
        if ((player->is_blocked = !take_step(replay, player, row)))
            return;
    }
}

/* Takes every blocked row out of its list of waiters, to try again. */
static void ready_the_blocked(struct replay *replay)
{
    for (uint32_t row = replay->checker->timeline->row_count; row--;) {
        const struct player *player = &replay->players[row];
        const struct step *step = &player->step;
        if (!player->is_blocked)
            continue;
        *VECTOR_ADD(replay->ready) = row;
        if (step->type == STEP_AWAIT_OTHERS)
            meetings_find(replay->meetings, step->subject, step->detail)->first_waiter = NO_ROW;
        else
            ((struct flight *)int_map_find(&replay->flights, step_message_key(player, row)))
                ->waiter = 0;
    }
}

/* A row whose sends never wait can run far ahead of a blocked one, and would leave all its messages
 * in flight. The row that lags most then goes on, and no cycle through its site is reported. */
static void free_the_laggard(struct replay *replay)
{
    const struct player *laggard = NULL;
    uint32_t row_count = replay->checker->timeline->row_count;
    for (const struct player *each = replay->players; each < replay->players + row_count; each++) {
        if (each->is_blocked && (!laggard || each->step.time_ns < laggard->step.time_ns))
            laggard = each;
    }
    replay->usual_flights = replay->flights.count;
    if (laggard && laggard->step.time_ns < replay->ahead.items[0].time_ns) {
        replay->is_relaxed[laggard->step.site] = true;
        ready_the_blocked(replay);
    }
}

static void play_until_stalled(struct replay *replay)
{
    size_t spare_flights =
        SPARE_FLIGHTS + (size_t)SPARE_FLIGHTS_PER_ROW * replay->checker->timeline->row_count;
    while (replay->ready.count || replay->ahead.count) {
        if (replay->ready.count) {
            play(replay, replay->ready.items[--replay->ready.count]);
        } else if (UNLIKELY(replay->flights.count > replay->usual_flights + spare_flights)) {
            free_the_laggard(replay);
        } else {
            uint32_t row = (uint32_t)replay->ahead.items[0].what;
            time_heap_pop(&replay->ahead);
            play(replay, row);
        }
    }
}

static void play_all(struct replay *replay)
{
    for (uint32_t row = replay->checker->timeline->row_count; row--;) {
        replay->players[row].rank = replay->checker->rank_of_row[row];
        *VECTOR_ADD(replay->ready) = row;
    }
    while (replay->ready.count && !replay->failure) {
        play_until_stalled(replay);
        ready_the_blocked(replay);
        if (replay->ready.count)
            stalls_resolve(replay);
    }
}

static void release_replay(struct replay *replay)
{
    for (uint32_t row = 0; row < replay->checker->timeline->row_count; row++) {
        g_free(replay->steps[row].chunks.runs.items);
        g_free(replay->players[row].buffer);
    }
    g_free(replay->steps);
    g_free(replay->players);
    g_free(replay->is_relaxed);
    g_free(replay->ready.items);
    g_free(replay->ahead.items);
    int_map_release(&replay->flights);
}

bool replay_unbuffered(struct checker *checker, struct pending *pending, struct meetings *meetings,
                       GError **error)
{
    const struct timeline *timeline = checker->timeline;
    CLEANUP(scratch_file_release) struct scratch_file scratch = {0};
    if (!scratch_file_open(&scratch, timeline, error))
        return false;
    struct progress progress = {selection_observer(checker->selection)};
    CLEANUP(release_replay)
    struct replay replay = {
        .checker = checker,
        .meetings = meetings,
        .steps = steps_write(checker, pending, &scratch, &progress),
        .players = g_new0(struct player, timeline->row_count),
        .is_relaxed = g_new0(bool, timeline->site_count),
        .fd = scratch.draft.fd,
    };
    bool is_written = append_file_flush(scratch.appender, NULL, error);
    if (is_written)
        play_all(&replay);
    observer_end_progress(progress.observer);
    errno = replay.failure;
    return is_written && (!errno || fail_with_errno(error, scratch.draft.path));
}
