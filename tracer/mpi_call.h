/* The steps that every wrapper is made of. The common case takes no lock and allocates nothing. */
#pragma once

#include "collector/clock.h"
#include "collector/recorder.h"
#include "tracer/backend.h"
#include "tracer/mpi_communicators.h"
#include "tracer/mpi_errors.h"

extern any_function real_functions[CALL_COUNT] __attribute__((visibility("hidden")));
extern const any_function wrappers[CALL_COUNT];

#define REAL(call, name) ((__typeof__(&(name)))(call)->real)

/* Has the compiler check a description's prototype against mpi.h. */
#define WRAPPER(name, wrapper) _Generic(&(wrapper), __typeof__(&(name)) : (any_function)(wrapper))

/* In an inlined wrapper it lives in registers, and what the wrapper does not use folds away. */
struct call {
    any_function real;
    struct recorder *recorder;
    struct shape *shape;
    struct communicator *collective_group;
    const void *frame;
    enum call_id id;
    uint8_t *next;
    uint64_t begin_time; /* of a poll that may be folded, if it was timed */
    uint64_t end_time;
    int result;
    enum token leave_token;
    int awaited_count;
    uint64_t displaced_before;
    bool is_receive;
    bool is_wildcard;
    bool is_probe;
    bool may_fold;
    uint64_t offered_bytes;
    uint64_t size_bits; /* all its sizes or-ed, which tells whether one is large */
};

struct prepared_call {
    any_function real;
    struct recorder *recorder; /* NULL if the call is not to be recorded */
    struct shape *shape;
};

/* Everything that the common case leaves out: a new thread, block or shape, a call from inside a
 * call, a call through another language's bindings, callers, counters, and a second tool. */
struct prepared_call call_prepare(enum call_id id, const void *site, const void *frame,
                                  const void *caller_stack, uintptr_t scope, MPI_Op op);
const char *call_name(uint32_t id);
void call_hand_over(const void *site, any_function tool);

#define CALL_BEGIN(call, id, scope, op)                                                            \
    call_begin(call, id, __builtin_return_address(0), __builtin_frame_address(0),                  \
               __builtin_dwarf_cfa(), (uintptr_t)(scope), op)

/* False if the call is not to be recorded. Nothing is written until call_enter(). */
HOT_INLINE bool call_begin(struct call *call, enum call_id id, const void *site, const void *frame,
                           const void *caller_stack, uintptr_t scope, MPI_Op op)
{
    struct shape_key key = {site, scope, (uintptr_t)op, shape_stamp(id)};
    /* Zeroing all of it at once would take `rep stos`, which is slow to start. */
    call->real = real_functions[id];
    call->recorder = this_recorder;
    call->frame = frame;
    call->id = id;
    call->collective_group = NULL;
    call->begin_time = call->offered_bytes = call->size_bits = 0;
    call->is_receive = call->is_wildcard = call->is_probe = false;
    bool is_ready = LIKELY(call->recorder) && LIKELY(!call->recorder->open_frame) &&
                    stream_has_room(&call->recorder->stream);
    if (LIKELY(is_ready))
        call->shape = &call->recorder->shapes[shape_home(key)];
    if (UNLIKELY(!is_ready || !shape_matches(call->shape, key))) {
        struct prepared_call prepared = call_prepare(id, site, frame, caller_stack, scope, op);
        call->real = prepared.real;
        call->recorder = prepared.recorder;
        call->shape = prepared.shape;
        if (!prepared.recorder)
            return false;
    }
    call->next = varint_put(call->recorder->stream.next_token, call->shape->token);
    return true;
}

HOT_INLINE struct communicator *call_communicator(const struct call *call)
{
    return call->shape->scope_data;
}

HOT_INLINE void call_put_send(struct call *call, int peer, int tag, uint64_t size_bytes)
{
    call->next = encode_transfer(call->next, recorded_peer(peer), tag, size_bytes);
    call->size_bits |= size_bytes;
}

HOT_INLINE void call_put_receive(struct call *call, int peer, int tag, uint64_t offered_bytes)
{
    call->next = encode_transfer(call->next, recorded_peer(peer), tag, offered_bytes);
    call->is_receive = true;
    call->is_wildcard = (peer == MPI_ANY_SOURCE) | (tag == MPI_ANY_TAG);
    call->offered_bytes = offered_bytes;
    call->size_bits |= offered_bytes;
}

HOT_INLINE void call_put_probe(struct call *call, int peer, int tag)
{
    call->next = encode_transfer(call->next, recorded_peer(peer), tag, 0);
    call->is_probe = true;
}

HOT_INLINE void call_put_collective(struct call *call, struct communicator *group, int root,
                                    uint64_t sent_bytes, uint64_t received_bytes)
{
    uint64_t ordinal = group->collective_count++;
    call->collective_group = group;
    call->size_bits |= sent_bytes | received_bytes;
    uint64_t step = ordinal - call->shape->last_ordinal;
    call->shape->last_ordinal = ordinal;
    call->next =
        encode_collective(call->next, step, recorded_peer(root), sent_bytes, received_bytes);
}

HOT_INLINE void call_put_move(struct call *call, int peer, uint64_t given_bytes,
                              uint64_t taken_bytes)
{
    call->next = encode_move(call->next, recorded_peer(peer), given_bytes, taken_bytes);
    call->size_bits |= given_bytes | taken_bytes;
}

HOT_INLINE void call_mark_open(struct call *call)
{
    call->recorder->open_call = call->id;
    call->recorder->open_frame = call->frame;
    call->recorder->open_return_address = frame_return_address(call->frame);
}

HOT_INLINE void call_enter_at(struct call *call, uint64_t time)
{
    call_mark_open(call);
    stream_put_time(&call->recorder->stream, time);
    stream_commit(&call->recorder->stream, call->next);
}

HOT_INLINE void call_enter(struct call *call)
{
    call_enter_at(call, clock_now());
}

HOT_INLINE void call_returned_at(struct call *call, int result, uint64_t time)
{
    call->end_time = time;
    call->result = result;
    call->leave_token = result == MPI_SUCCESS ? TOKEN_LEAVE : TOKEN_LEAVE_FAILED;
    call->next = call->recorder->stream.next_token;
    if (LIKELY(result == MPI_SUCCESS))
        return;
    call->next = encode_error(call->next, result);
    if (call->collective_group) {
        if (error_is_refusal(result))
            call->collective_group->collective_count--;
        else
            call->leave_token = TOKEN_LEAVE;
    }
}

HOT_INLINE void call_returned(struct call *call, int result)
{
    call_returned_at(call, result, clock_now());
}

/* Writes only what the receive's own arguments do not tell. */
HOT_INLINE uint8_t *encode_status(uint8_t *to, const MPI_Status *status, bool is_wildcard,
                                  uint64_t offered_bytes)
{
    if (UNLIKELY(is_wildcard))
        return encode_transfer(encode_token(to, TOKEN_GOT), recorded_peer(status->MPI_SOURCE),
                               status->MPI_TAG, status_bytes(status));
    if (status_bytes(status) != offered_bytes)
        return varint_put(encode_token(to, TOKEN_GOT_BYTES), status_bytes(status));
    return to;
}

HOT_INLINE void call_got(struct call *call, const MPI_Status *status, const int *flag)
{
    if (UNLIKELY(call->result != MPI_SUCCESS)) {
        if (!error_is_truncation(call->result))
            return;
        call->leave_token = TOKEN_LEAVE;
    }
    if (!flag || *flag)
        call->next = encode_status(call->next, status, call->is_wildcard || call->is_probe,
                                   call->offered_bytes);
}

/* A rank that is left out of a new communicator gets the null one, which is not to be freed. */
HOT_INLINE void call_note_handle(struct call *call, enum token token, uintptr_t handle)
{
    if (handle != (uintptr_t)MPI_COMM_NULL)
        call->next = varint_put(encode_token(call->next, token), handle);
}

HOT_INLINE void call_leave(struct call *call)
{
    struct recorder *recorder = call->recorder;
    stream_put_time(&recorder->stream, call->end_time);
    stream_commit(&recorder->stream, encode_token(call->next, call->leave_token));
    recorder->open_frame = NULL;
}
