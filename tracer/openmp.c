#include "tracer/openmp.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/threads.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FIRST_WAIT_ID = MAX_CALL_ID + 1 - OPENMP_WAIT_COUNT,
    MAX_TEAM_DEPTH = 8,
};

static const char *const wait_names[OPENMP_WAIT_COUNT] = {
    [OPENMP_IDLE] = OPENMP_IDLE_NAME,        [OPENMP_BARRIER] = "OpenMP barrier",
    [OPENMP_TASK_WAIT] = "OpenMP task wait", [OPENMP_CRITICAL] = "OpenMP critical",
    [OPENMP_LOCK] = "OpenMP lock",           [OPENMP_ORDERED] = "OpenMP ordered",
};

/* No runtime tells a worker that its region has ended until the next begins. So the team keeps the
 * time, and each worker catches up at its next event. */
struct team {
    const void *site;
    uint64_t number;
    _Atomic uint64_t end_time;
    _Atomic uint32_t holder_count;
};

struct member {
    uint64_t state;
    uint64_t asked_time;
    bool is_worker;
    uint32_t depth;
    struct team *teams[MAX_TEAM_DEPTH];
} __attribute__((aligned(128)));

static struct member members[MAX_STREAMS];
static _Atomic uint64_t team_count;

/* One event of one thread. It holds the recorder, and keeps `errno`. */
struct event {
    struct recorder *recorder; /* NULL if it is not recorded */
    struct member *member;
    uint64_t time;
    int saved_errno;
};

static void release(struct team *team)
{
    if (--team->holder_count == 0)
        free(team);
}

static void enter_wait(const struct event *event, uint64_t state, uint64_t time)
{
    struct recorder *recorder = event->recorder;
    const struct member *member = event->member;
    enum openmp_wait wait = (enum openmp_wait)(state >> OPENMP_WAIT_SHIFT);
    const void *site =
        (const void *)(state << (64 - OPENMP_WAIT_SHIFT) >> (64 - OPENMP_WAIT_SHIFT));
    site = site || !member->depth ? site : member->teams[member->depth - 1]->site;
    if (!recorder_make_room_at(recorder, time))
        return;

    /* A shape without a site would pass for a free slot. */
    struct shape_key key = {site ? site : members, 0, wait, shape_stamp(FIRST_WAIT_ID + wait)};
    struct shape *shape = recorder_probe_shape(recorder, &key);
    if (!shape_matches(shape, key)) {
        struct shape_definition definition = {FIRST_WAIT_ID + wait, .place_count = 1};
        if (site)
            definition.places[0] = recorder_place(recorder, (uintptr_t)site);
        definitions_add_call(definition.call, CLASS_OPENMP, wait_names[wait]);
        /* After a kill, the merger needs it for a worker that never got to say it. */
        definitions_add_call(FIRST_WAIT_ID + OPENMP_IDLE, CLASS_OPENMP, wait_names[OPENMP_IDLE]);
        recorder_define_shape(recorder, shape, &key, &definition);
    }
    stream_put_time(&recorder->stream, time);
    stream_commit(&recorder->stream, varint_put(recorder->stream.next_token, shape->token));
    recorder->is_waiting = true;
}

static void set_state(const struct event *event, uint64_t state, uint64_t time)
{
    struct recorder *recorder = event->recorder;
    struct member *member = event->member;
    if (recorder->is_waiting && state == member->state)
        return;
    /* A wait is cut where a pause begins or ends. */
    for (uint64_t change_time;
         recorder->is_waiting &&
         (change_time = pause_change_after(&recorder->stream.pause).time) < time;) {
        recorder_end_wait(recorder, change_time);
        enter_wait(event, member->state, change_time);
    }
    recorder_end_wait(recorder, time);
    member->state = state;
    if (state)
        enter_wait(event, state, time);
}

static void commit_team_mark(struct recorder *recorder, uint8_t *to, uint64_t number, uint64_t time)
{
    stream_put_time(&recorder->stream, time);
    stream_commit(&recorder->stream,
                  varint_put_signed(to, (int64_t)(number - recorder->last_team)));
    recorder->last_team = number;
}

static void begin_part(const struct event *event, struct team *team)
{
    struct recorder *recorder = event->recorder;
    set_state(event, OPENMP_WORKING, event->time);
    team->holder_count++;
    event->member->teams[event->member->depth++] = team;
    if (!recorder_make_room_at(recorder, event->time))
        return;
    uint8_t *to = encode_place(encode_token(recorder->stream.next_token, TOKEN_TEAM_BEGIN),
                               recorder_place(recorder, (uintptr_t)team->site));
    commit_team_mark(recorder, to, team->number, event->time);
}

static void end_part(const struct event *event, uint64_t time)
{
    struct recorder *recorder = event->recorder;
    set_state(event, OPENMP_WORKING, time);
    struct team *team = event->member->teams[--event->member->depth];
    if (recorder_make_room_at(recorder, time))
        commit_team_mark(recorder, encode_token(recorder->stream.next_token, TOKEN_TEAM_END),
                         team->number, time);
    release(team);
}

static void catch_up(const struct event *event)
{
    struct member *member = event->member;
    for (uint64_t end_time;
         member->depth && (end_time = member->teams[member->depth - 1]->end_time);) {
        end_part(event, end_time);
        if (member->is_worker && !member->depth)
            set_state(event, openmp_state(OPENMP_IDLE, NULL), end_time);
    }
}

static struct event event_begin(void)
{
    struct event event = {.saved_errno = errno};
    struct recorder *recorder = recorder_of_thread();
    if (recorder && recorder_hold(recorder, __builtin_frame_address(0))) {
        event = (struct event){recorder, &members[recorder->id], clock_now(), event.saved_errno};
        catch_up(&event);
    }
    return event;
}

static void event_end(const struct event *event)
{
    /* An MPI call must end the wait first, which only its slow path does. */
    if (event->recorder && event->recorder->is_waiting)
        this_recorder = NULL;
    if (event->recorder)
        recorder_let_go(event->recorder);
    errno = event->saved_errno;
}

#define EVENT(name) CLEANUP(event_end) const struct event name = event_begin()

static struct team *team_begins(const void *site)
{
    EVENT(event);
    struct team *team =
        event.recorder && event.member->depth < MAX_TEAM_DEPTH ? malloc(sizeof *team) : NULL;
    if (team) {
        *team = (struct team){site, ++team_count, 0, 1};
        begin_part(&event, team);
    }
    return team;
}

static void joins(struct team *team)
{
    const struct recorder *recorder = this_thread ? this_thread->recorder : NULL;
    const struct member *own = recorder ? &members[recorder->id] : NULL;
    /* Its leader has joined already. Any other has to fetch it from the leader's core. */
    if (team && own && own->depth && own->teams[own->depth - 1] == team)
        return;
    __builtin_prefetch(team, 1);
    EVENT(event);
    if (!event.recorder)
        return;
    event.member->is_worker = team || (event.member->is_worker && event.member->depth);
    if (team && event.member->depth < MAX_TEAM_DEPTH)
        begin_part(&event, team);
    else
        set_state(&event, OPENMP_WORKING, event.time);
}

static void team_ends(struct team *team)
{
    if (!team)
        return;
    team->end_time = clock_now();
    EVENT(event);
    (void)event;
    release(team);
}

static uint64_t switch_to(uint64_t state)
{
    EVENT(event);
    if (!event.recorder)
        return OPENMP_WORKING;
    uint64_t before = event.member->state;
    if (!event.member->is_worker || event.member->depth)
        set_state(&event, state, event.time);
    return before;
}

static void asks_for_lock(void)
{
    EVENT(event);
    if (event.recorder)
        event.member->asked_time = event.time;
}

static void got_lock(uint64_t state)
{
    EVENT(event);
    if (!event.recorder || !event.member->asked_time)
        return;
    uint64_t before = event.member->state;
    set_state(&event, state, event.member->asked_time);
    set_state(&event, before, event.time);
    event.member->asked_time = 0;
}

static void on_recorder_end(struct recorder *recorder, uint64_t time)
{
    struct event event = {recorder, &members[recorder->id], time};
    catch_up(&event);
    while (event.member->depth)
        end_part(&event, time);
    set_state(&event, OPENMP_WORKING, time);
    *event.member = (struct member){0};
}

void openmp_start(void)
{
    recorder_on_end = on_recorder_end;
}

const struct openmp_events openmp_events = {team_begins, joins,         team_ends,
                                            switch_to,   asks_for_lock, got_lock};
