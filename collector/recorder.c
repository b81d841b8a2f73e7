#include "collector/recorder.h"

#include "collector/clock.h"
#include "collector/pause.h"
#include "collector/signals.h"
#include "collector/tally.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

enum {
    SHAPE_PROBES = 8,
    LEAST_GROWTH_BYTES = 4096,
    FURTHER_THREAD_COLUMN_BYTES = LIVE_COLUMN_BYTES / 2,
    MAX_YIELDS = 100000,
};

_Static_assert(MAX_CALL_ID < 1 << SHAPE_CALL_BITS, "a stamp holds the call's id");

THREAD_LOCAL struct recorder *this_recorder;
_Atomic uint32_t shape_epoch;
void (*recorder_on_end)(struct recorder *recorder, uint64_t time);

static struct recorder *pool[MAX_STREAMS];
static uint16_t pool_count;
static uint64_t first_time;

void recorders_start(uint64_t start_time)
{
    first_time = start_time;
}

struct recorder *recorder_take(void)
{
    /* The first stream stays the main thread's. */
    uint16_t id = pool_count > 0;
    while (id < pool_count && pool[id]->is_in_use)
        id++;
    if (id == pool_count) {
        if (id == MAX_STREAMS || !(pool[id] = calloc(1, sizeof *pool[id])))
            return NULL;
        pool[id]->id = pool_count++;
        pool[id]->polls.countdown = pool[id]->polls.stride = 1;
    }
    pool[id]->is_in_use = true;
    return pool[id];
}

/* A thread that is only sampled never comes here, and so takes no live block. */
bool recorder_start(struct recorder *recorder, struct stack_bounds stack)
{
    struct stream *stream = &recorder->stream;
    if (!stream->live &&
        !stream_open(stream, recorder->id,
                     recorder->id ? FURTHER_THREAD_COLUMN_BYTES : LIVE_COLUMN_BYTES,
                     TOKEN_RESERVE_BYTES + LONG_CALL_BYTES, first_time))
        return false;
    recorder->stack = stack;
    stream->pause = pause_last_end();
    stream->is_paused = false;
    if (recorder->id && (stream_has_room(stream) || recorder_flush(recorder)))
        stream_commit(stream, encode_token(stream->next_token, TOKEN_NEW_THREAD));
    return recorder->is_started = true;
}

static void end_thread(struct recorder *recorder, uint64_t time)
{
    if (!recorder->is_started)
        return;
    if (recorder_on_end)
        recorder_on_end(recorder, time);
    /* Its last call may have outlasted the pause. */
    uint64_t resume_time = pause_change_after(&recorder->stream.pause).time;
    if (recorder->stream.is_paused && resume_time <= time)
        recorder_make_room_at(recorder, resume_time);
}

void recorder_give_back(struct recorder *recorder)
{
    end_thread(recorder, clock_now());
    recorder->is_in_use = recorder->is_started = false;
}

/* For good. The thread may be stopped in a signal handler, so this does not wait for ever. */
static bool take_from_its_thread(struct recorder *recorder)
{
    int yield_count = 0;
    while (atomic_exchange(&recorder->is_held, true) && ++yield_count < MAX_YIELDS)
        sched_yield();
    return yield_count < MAX_YIELDS;
}

void recorders_finish(struct recorder *own)
{
    uint64_t end_time = own ? own->stream.live->position.last_time : clock_now();
    for (uint16_t id = 0; id < pool_count; id++) {
        struct stream *stream = &pool[id]->stream;
        if (!stream->live || !take_from_its_thread(pool[id]))
            continue;
        end_thread(pool[id], end_time);
        if (!stream_flush(stream) && rank_file_is_full() && !stream->is_in_file)
            tally_block(stream);
        stream->token_limit = stream_tokens(stream);
    }
}

bool recorder_hold(struct recorder *recorder, const void *frame)
{
    return !recorder_is_inside_call(recorder, frame) &&
           !atomic_exchange_explicit(&recorder->is_held, true, memory_order_acquire);
}

/* A stream's clock never goes back, so the token says how late it comes. */
static void put_pause_change(struct stream *stream)
{
    stream_put_time(stream, stream->pause.time);
    uint8_t *to =
        encode_token(stream->next_token, stream->pause.number % 2 ? TOKEN_PAUSE : TOKEN_RESUME);
    stream_commit(stream, varint_put(to, stream->live->position.last_time - stream->pause.time));
}

bool recorder_flush(struct recorder *recorder)
{
    struct stream *stream = &recorder->stream;
    HOLD_SIGNALS;
    if (!stream_flush(stream) && !(rank_file_is_full() && tally_block(stream)))
        return false;
    memset(recorder->shapes, 0, sizeof recorder->shapes);
    recorder->shape_count = 0;
    recorder->polls.end = NULL;
    recorder->last_team = 0;
    if (stream->is_paused)
        put_pause_change(stream);
    return true;
}

/* A return address is overwritten soon after its frame has been abandoned. */
__attribute__((no_sanitize_address)) bool recorder_is_inside_call(const struct recorder *recorder,
                                                                  const void *frame)
{
    return (uintptr_t)frame < (uintptr_t)recorder->open_frame &&
           frame_return_address(recorder->open_frame) == recorder->open_return_address;
}

void recorder_end_wait(struct recorder *recorder, uint64_t time)
{
    struct stream *stream = &recorder->stream;
    if (!recorder->is_waiting)
        return;
    stream_put_time(stream, time);
    stream_commit(stream, encode_token(stream->next_token, TOKEN_LEAVE));
    recorder->is_waiting = false;
}

bool recorder_make_room_at(struct recorder *recorder, uint64_t time)
{
    struct stream *stream = &recorder->stream;
    if (recorder->is_waiting)
        recorder_end_wait(recorder, clock_now());
    if (recorder->open_frame) {
        /* An error handler left the last call by an exception or a long jump. */
        stream_put_time(stream, stream->live->position.last_time);
        stream_commit(stream, encode_token(stream->next_token, TOKEN_LEAVE_FAILED));
        recorder->open_frame = NULL;
    }
    while (stream_has_room(stream) || recorder_flush(recorder)) {
        struct pause_change next = pause_change_after(&stream->pause);
        if (!next.number || next.time > time)
            return true;
        stream->pause = next;
        stream->is_paused = false;
        put_pause_change(stream);
        stream->is_paused = next.number % 2;
    }
    return false;
}

void recorder_make_note(struct site_note *note, uintptr_t address)
{
    modules_refresh();
    *note = (struct site_note){address, modules_epoch, 0, modules_find(address - 1)};
}

struct shape *recorder_probe_shape(struct recorder *recorder, const struct shape_key *key)
{
    size_t home = shape_home(*key);
    for (size_t step = 0; step < SHAPE_PROBES; step++) {
        struct shape *slot = &recorder->shapes[(home + step) % (1 << SHAPE_TABLE_BITS)];
        bool is_forgotten = (slot->stamp ^ key->stamp) >> SHAPE_CALL_BITS;
        if (!slot->site || is_forgotten || shape_matches(slot, *key))
            return slot;
    }
    return &recorder->shapes[home];
}

void recorder_define_shape(struct recorder *recorder, struct shape *slot,
                           const struct shape_key *key, const struct shape_definition *definition)
{
    stream_commit(&recorder->stream, encode_shape(recorder->stream.next_token, definition));
    *slot = (struct shape){
        .site = key->site,
        .scope = key->scope,
        .detail = key->detail,
        .stamp = key->stamp,
        .token = TOKEN_FIRST_ENTRY + recorder->shape_count++,
    };
}

bool recorder_grow_awaited(struct recorder *recorder, size_t size_bytes)
{
    size_bytes = 2 * size_bytes + LEAST_GROWTH_BYTES;
    struct live_awaited *awaited =
        rank_file_map_area(CHUNK_LIVE_AWAITED, recorder->stream.id, sizeof *awaited + size_bytes);
    if (!awaited)
        return false;
    recorder->awaited = awaited;
    recorder->awaited_capacity_bytes = size_bytes;
    return true;
}

bool recorder_grow_scratch(struct recorder *recorder, size_t size_bytes)
{
    int saved_errno = errno;
    size_bytes = 2 * size_bytes + LEAST_GROWTH_BYTES;
    free(recorder->scratch);
    recorder->scratch = calloc(1, size_bytes);
    recorder->scratch_bytes = recorder->scratch ? size_bytes : 0;
    if (!recorder->scratch)
        rank_file_stop(ENOMEM);
    errno = saved_errno;
    return recorder->scratch != NULL;
}
