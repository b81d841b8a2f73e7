/* The wrapper steps that fold a run of failed polls into one record for each of its shapes.
 *
 * A run's first poll is recorded like any call. The rest are counted in place, and while they come
 * fast only some are timed, each standing for those since the last. Time between polls is never
 * taken for time inside them: a poll that succeeds untimed is given the length of the last timed.
 */
#pragma once

#include "formats/checksum.h"
#include "tracer/mpi_requests.h"

/* In the recording's unit of 5 to 10 ns. */
enum {
    SLOW_POLL_PERIOD = 256,   /* above this, timing every poll costs about 1% */
    UNUSUAL_POLL_TIME = 1024, /* such a poll stands only for itself */
    MAX_POLL_RUN_TIME = 1 << 20,
    LEAST_POLL_STRIDE = 32,
};

HOT_INLINE void poll_enter(struct call *call)
{
    struct poll_run *run = &call->recorder->polls;
    call->may_fold = call->recorder->stream.next_token == run->end;
    if (UNLIKELY(!call->may_fold)) {
        call_enter(call);
        return;
    }
    call_mark_open(call);
    /* One poll may do all the copying of a large message, and must not be missed. */
    bool has_large = atomic_load_explicit(&request_table.large_count, memory_order_relaxed);
    call->begin_time = LIKELY(run->countdown > 1 && !has_large) ? 0 : clock_now();
}

HOT_INLINE struct folded_polls *poll_record(struct recorder *recorder, struct shape *shape)
{
    if (UNLIKELY((const uint8_t *)shape->polls < recorder->polls.first)) {
        struct stream *stream = &recorder->stream;
        uint8_t *to = varint_put(encode_token(stream->next_token, TOKEN_POLLS),
                                 shape->token - TOKEN_FIRST_ENTRY);
        shape->polls = memset(to, 0, sizeof *shape->polls);
        stream_commit(stream, to + sizeof *shape->polls);
        recorder->polls.end = stream->next_token;
    }
    return shape->polls;
}

/* False if the poll is to be recorded by itself, which also ends the run. */
static inline bool poll_fold_timed(struct recorder *recorder, struct shape *shape,
                                   uint64_t begin_time, uint64_t end_time)
{
    struct poll_run *run = &recorder->polls;
    uint64_t length = end_time - begin_time, stride = run->stride - run->countdown + 1;
    uint64_t span = end_time - recorder->stream.live->position.last_time;
    bool is_slow = end_time - run->timed_end > stride * SLOW_POLL_PERIOD;
    run->timed_end = end_time;
    /* A fixed stride could fall in step with the program's loop. */
    run->countdown = run->stride =
        is_slow ? 1 : LEAST_POLL_STRIDE + (uint32_t)(hash_top_bits(end_time) >> 59);
    if (recorder->stream.is_paused)
        return true;
    if (span > MAX_POLL_RUN_TIME || length > span || (stride > 1 && length > UNUSUAL_POLL_TIME))
        return false;

    /* The length includes a clock read, which is about what the wrapper adds to the untimed ones.
     * So a rank that only spins is not taken to compute. */
    struct folded_polls *polls = poll_record(recorder, shape);
    polls->count++;
    polls->inside_time += (uint32_t)(length * stride);
    polls->span_time = (uint32_t)span;
    run->timed_length = length < UNUSUAL_POLL_TIME ? length : run->timed_length;
    return true;
}

/* True if the poll has been folded. Otherwise it has now been entered, and has returned. */
HOT_INLINE bool poll_returned(struct call *call, int result, bool has_failed)
{
    struct recorder *recorder = call->recorder;
    if (LIKELY(call->may_fold && has_failed && !call->begin_time)) {
        poll_record(recorder, call->shape)->count++;
        recorder->polls.countdown--;
        recorder->polls.repeatable = call->shape;
        recorder->open_frame = NULL;
        return true;
    }
    uint64_t end_time = clock_now();
    recorder->polls.repeatable = NULL;
    if (call->may_fold && has_failed &&
        poll_fold_timed(recorder, call->shape, call->begin_time, end_time)) {
        recorder->open_frame = NULL;
        return true;
    }
    if (call->may_fold)
        call_enter_at(call, call->begin_time ? call->begin_time
                                             : end_time - recorder->polls.timed_length);
    call_returned_at(call, result, end_time);
    return false;
}

HOT_INLINE void poll_leave(struct call *call, bool has_failed)
{
    call_leave(call);
    if (has_failed)
        call->recorder->polls.first = call->recorder->polls.end = call->recorder->stream.next_token;
}

/* A test that repeats the last one skips most of a wrapper. This gives its recorder, with the call
 * marked as open, or NULL for the whole wrapper. The handles are still where that test left them.
 */
HOT_INLINE struct recorder *poll_repeats(enum call_id id, const void *site, const void *frame,
                                         int count, const MPI_Request *requests,
                                         MPI_Status **statuses, int status_count)
{
    struct recorder *recorder = this_recorder;
    const struct shape *shape = LIKELY(recorder) ? recorder->polls.repeatable : NULL;
    if (UNLIKELY(!shape || shape->site != site || shape->stamp != shape_stamp(id) ||
                 recorder->stream.next_token != recorder->polls.end ||
                 recorder->polls.countdown <= 1 || recorder->open_frame || !requests ||
                 count <= 0 || recorder->awaited->count != (uint32_t)count || shape->detail))
        return NULL;
    for (int index = 0; index < count; index++) {
        if (UNLIKELY(awaited_handles(recorder)[index] != requests[index]))
            return NULL;
    }
    if (*statuses == MPI_STATUSES_IGNORE) {
        if (UNLIKELY((size_t)status_count * sizeof **statuses > recorder->scratch_bytes))
            return NULL;
        *statuses = recorder->scratch;
    }
    call_mark_open(&(struct call){.recorder = recorder, .frame = frame, .id = id});
    return recorder;
}

HOT_INLINE void poll_failed_again(struct recorder *recorder)
{
    recorder->polls.repeatable->polls->count++;
    recorder->polls.countdown--;
    recorder->open_frame = NULL;
}

/* The call as the whole wrapper would have it, for a repeated test that did not fail. */
HOT_INLINE struct call poll_as_call(enum call_id id, struct recorder *recorder,
                                    uint64_t displaced_before)
{
    struct shape *shape = recorder->polls.repeatable;
    return (struct call){
        .recorder = recorder,
        .shape = shape,
        .frame = recorder->open_frame,
        .id = id,
        .next = varint_put(recorder->stream.next_token, shape->token),
        .awaited_count = (int)recorder->awaited->count,
        .displaced_before = displaced_before,
        .may_fold = true,
    };
}
