/* The wrapper steps that link each request to the call that completes it. */
#pragma once

#include "tracer/mpi_call.h"
#include "tracer/request_table.h"

enum {
    FEW_REQUESTS = 16,
    LARGE_BYTES = 64 << 10,
};

#define FACT(bit) (1ULL << REQUEST_##bit##_BIT)

HOT_INLINE void call_open_handle(struct call *call, uintptr_t handle, uint64_t facts)
{
    struct stream *stream = &call->recorder->stream;
    uint64_t name = stream->next_request;
    stream->next_request = (name & ~REQUEST_NUMBER_MASK) | ((name + 1) & REQUEST_NUMBER_MASK);
    if (UNLIKELY(call->size_bits >= LARGE_BYTES)) {
        facts |= FACT(IS_LARGE);
        request_table.large_count++;
    }
    request_table_put((struct request_slot){handle, name | facts});
    call->leave_token = TOKEN_LEAVE_REQUEST;
}

/* A request that is complete from the start has no handle of its own. It is recorded as completed
 * by the call that made it, which is the truth. */
HOT_INLINE void call_opened(struct call *call, const MPI_Request *request, bool is_persistent)
{
    if (UNLIKELY(call->result != MPI_SUCCESS) || request_is_ready(*request))
        return;
    uint64_t facts = is_persistent ? FACT(IS_PERSISTENT) : 0, offered_bytes = call->offered_bytes;
    if (call->is_receive)
        facts |= FACT(IS_RECEIVE) | (call->is_wildcard ? FACT(IS_WILDCARD) : 0) |
                 (offered_bytes < REQUEST_UNKNOWN_BYTES ? offered_bytes : REQUEST_UNKNOWN_BYTES)
                     << REQUEST_OFFERED_BYTES_BIT;
    call_open_handle(call, HANDLE_BITS(*request), facts);
}

/* The probe has taken its message out of matching, and its status has said all about it. */
HOT_INLINE void call_claimed(struct call *call, const MPI_Message *message, const int *flag)
{
    if (call->result == MPI_SUCCESS && (!flag || *flag) && *message != MPI_MESSAGE_NO_PROC)
        call_open_handle(call, HANDLE_BITS(*message), 0);
}

HOT_INLINE uint64_t displaced_so_far(void)
{
    return atomic_load_explicit(&request_table.displaced_count, memory_order_relaxed);
}

HOT_INLINE MPI_Request *awaited_handles(const struct recorder *recorder)
{
    return (MPI_Request *)(recorder->awaited + 1);
}

/* Keeps the handles, which MPI overwrites, where they also outlive a kill. */
HOT_INLINE bool call_await(struct call *call, int count, const MPI_Request *requests)
{
    struct recorder *recorder = call->recorder;
    count = LIKELY(count > 0 && requests) ? count : 0;
    size_t size_bytes = (size_t)count * sizeof *requests;
    if (UNLIKELY(size_bytes >= recorder->awaited_capacity_bytes) &&
        !recorder_grow_awaited(recorder, size_bytes))
        return false;
    request_table_settle();
    MPI_Request *handles = awaited_handles(recorder);
    if (LIKELY(count == 1)) {
        request_table_prefetch(HANDLE_BITS(*handles = *requests));
    } else if (count > FEW_REQUESTS) {
        memcpy(handles, requests, size_bytes);
    } else {
        /* memcpy()'s wide loads would stall on handles that were stored a moment ago. */
        for (int index = 0; index < count; index++)
            handles[index] = ((const volatile MPI_Request *)requests)[index];
    }
    *recorder->awaited = (struct live_awaited){(uint32_t)count, sizeof *requests};
    call->awaited_count = count;
    call->displaced_before = displaced_so_far();
    return true;
}

/* Lends statuses to a program that ignores them. */
HOT_INLINE bool call_need_statuses(struct call *call, MPI_Status **statuses, int count)
{
    struct recorder *recorder = call->recorder;
    if (*statuses != MPI_STATUSES_IGNORE || !call->awaited_count)
        return true;
    size_t size_bytes = (size_t)count * sizeof **statuses;
    if (UNLIKELY(size_bytes > recorder->scratch_bytes) &&
        !recorder_grow_scratch(recorder, size_bytes))
        return false;
    *statuses = recorder->scratch;
    return true;
}

HOT_INLINE uint8_t *encode_completion(uint8_t *to, uint64_t next_request, uint64_t facts,
                                      const MPI_Status *status)
{
    uint64_t name = facts & REQUEST_NAME_MASK;
    /* Open MPI leaves rubbish in that part of a file request's status. */
    if (!status || (UNLIKELY(facts & FACT(IS_CANCELLING)) && status_is_cancelled(status)))
        return encode_request(encode_token(to, status ? TOKEN_CANCELLED : TOKEN_FREED),
                              next_request, name);
    to = encode_request(encode_token(to, TOKEN_COMPLETED), next_request, name);
    if (!(facts & FACT(IS_RECEIVE)))
        return to;
    uint64_t offered_bytes = facts >> REQUEST_OFFERED_BYTES_BIT;
    return encode_status(to, status, facts & FACT(IS_WILDCARD),
                         offered_bytes != REQUEST_UNKNOWN_BYTES ? offered_bytes : UINT64_MAX);
}

/* False if the recording has stopped. */
HOT_INLINE bool call_make_room(struct call *call)
{
    struct stream *stream = &call->recorder->stream;
    if (LIKELY(call->next < stream->token_limit + LONG_CALL_BYTES))
        return true;
    stream_commit(stream, call->next);
    bool has_room = recorder_flush(call->recorder);
    call->next = stream->next_token;
    return has_room;
}

HOT_INLINE void call_put_request(struct call *call, enum token token, uint64_t facts)
{
    call->next = encode_request(encode_token(call->next, token),
                                call->recorder->stream.next_request, facts & REQUEST_NAME_MASK);
}

/* After an error, Open MPI frees every request that has failed, and may name only one. The others
 * leave no status. */
HOT_INLINE void call_put_unnamed(struct call *call, const MPI_Request *requests, int named_count,
                                 const int *named)
{
    MPI_Request *handles = awaited_handles(call->recorder);
    for (int at = 0; at < named_count; at++) {
        if ((unsigned)named[at] < (unsigned)call->awaited_count)
            handles[named[at]] = requests[named[at]];
    }
    for (int index = 0; index < call->awaited_count; index++) {
        if (requests[index] == handles[index])
            continue;
        struct request_slot request =
            request_table_take(HANDLE_BITS(handles[index]), call->displaced_before);
        request_table.large_count -= !!(request.facts & FACT(IS_LARGE));
        if (request.handle && call_make_room(call))
            call_put_request(call, TOKEN_COMPLETED, request.facts);
    }
}

/* A request is over when MPI has cleared its handle, which also holds after an error. A persistent
 * one keeps its handle. Without `statuses` it was freed. */
HOT_INLINE void call_completed(struct call *call, const MPI_Request *requests, int done_count,
                               const int *indices, const MPI_Status *statuses)
{
    struct recorder *recorder = call->recorder;
    done_count = done_count < call->awaited_count ? done_count : call->awaited_count;
    if (UNLIKELY(call->result != MPI_SUCCESS))
        call->next = encode_error_in_status(call->next, call->result, statuses, done_count);
    for (int done = 0; done < done_count; done++) {
        int index = indices ? indices[done] : done;
        if (indices && UNLIKELY((unsigned)index >= (unsigned)call->awaited_count))
            continue;
        MPI_Request handle = awaited_handles(recorder)[index];
        if (request_is_ready(handle))
            continue;
        bool is_kept = requests[index] == handle;
        const MPI_Status *status = statuses ? &statuses[done] : NULL;
        if (UNLIKELY(is_kept) &&
            (handle == MPI_REQUEST_NULL ||
             (call->result != MPI_SUCCESS && !error_has_ended(call->result, status))))
            continue;
        struct request_slot request =
            request_table_take(HANDLE_BITS(handle), call->displaced_before);
        if (UNLIKELY(!request.handle))
            continue;
        if (UNLIKELY(is_kept)) {
            request_table_put(
                (struct request_slot){request.handle, request.facts & ~FACT(IS_ACTIVE)});
            if (!(request.facts & FACT(IS_ACTIVE)))
                continue;
        } else if (UNLIKELY(request.facts & FACT(IS_LARGE))) {
            request_table.large_count--;
        }
        if (call_make_room(call))
            call->next =
                encode_completion(call->next, recorder->stream.next_request, request.facts, status);
    }
    if (indices && UNLIKELY(call->result != MPI_SUCCESS))
        call_put_unnamed(call, requests, done_count, indices);
}

/* Starting may give a request a new handle. */
HOT_INLINE void call_started(struct call *call, const MPI_Request *requests)
{
    for (int index = 0; call->result == MPI_SUCCESS && index < call->awaited_count; index++) {
        struct request_slot request = request_table_take(
            HANDLE_BITS(awaited_handles(call->recorder)[index]), call->displaced_before);
        if (!request.handle)
            continue;
        request_table_put(
            (struct request_slot){HANDLE_BITS(requests[index]),
                                  (request.facts & ~FACT(IS_CANCELLING)) | FACT(IS_ACTIVE)});
        if (call_make_room(call))
            call_put_request(call, TOKEN_STARTED, request.facts);
    }
}

/* The probe's request ends here, or goes on under the handle of a non-blocking receive. */
HOT_INLINE void call_took(struct call *call, MPI_Message claimed, const MPI_Message *message,
                          const MPI_Request *request)
{
    if (!claimed || !message || *message == claimed)
        return;
    struct request_slot probe = request_table_take(HANDLE_BITS(claimed), call->displaced_before);
    if (probe.handle && request && call->result == MPI_SUCCESS && !request_is_ready(*request))
        request_table_put((struct request_slot){HANDLE_BITS(*request), probe.facts});
    else if (probe.handle)
        call_put_request(call, TOKEN_COMPLETED, probe.facts);
}

/* Returns the request's facts, with `added`, or 0 if it is not one of ours. */
static inline uint64_t request_add_facts(const MPI_Request *handle, uint64_t added)
{
    if (!handle || !*handle)
        return 0;
    struct request_slot request = request_table_take(HANDLE_BITS(*handle), displaced_so_far());
    if (request.handle)
        request_table_put((struct request_slot){request.handle, request.facts |= added});
    return request.facts;
}

/* Before a request is freed, which hides whether its cancelling worked: its facts if so, or 0. */
static inline uint64_t request_if_cancelled(const MPI_Request *handle)
{
    uint64_t facts = request_add_facts(handle, 0);
    __typeof__(&MPI_Request_get_status) get_status =
        (void *)real_functions[CALL_MPI_Request_get_status];
    MPI_Status status;
    int is_over = 0;
    bool is_cancelled = facts & FACT(IS_CANCELLING) &&
                        get_status(*handle, &is_over, &status) == MPI_SUCCESS && is_over &&
                        status_is_cancelled(&status);
    return is_cancelled ? facts : 0;
}

HOT_INLINE void call_freed(struct call *call, const MPI_Request *request, uint64_t cancelled_facts)
{
    if (cancelled_facts)
        call_put_request(call, TOKEN_CANCELLED, cancelled_facts);
    call_completed(call, request, 1, NULL, NULL);
}
