/* The wrapper steps that link each request to the call that completes it. */
#pragma once

#include "tracer/mpi_call.h"
#include "tracer/request_table.h"

enum {
    FEW_REQUESTS = 16,
};

/* The one handle that MPI gives to every request that is complete from the start. Such a request
 * is recorded as completed by the call that made it, which is the truth. */
extern MPI_Request ready_request __attribute__((visibility("hidden")));

HOT_INLINE void call_opened(struct call *call, const MPI_Request *request)
{
    if (UNLIKELY(call->result != MPI_SUCCESS) || *request == ready_request)
        return;
    struct stream *stream = &call->recorder->stream;
    uint64_t facts = stream->next_request;
    stream->next_request = (facts & ~REQUEST_NUMBER_MASK) | ((facts + 1) & REQUEST_NUMBER_MASK);
    if (call->is_receive) {
        uint64_t offered_bytes = call->offered_bytes;
        offered_bytes =
            offered_bytes < REQUEST_UNKNOWN_BYTES ? offered_bytes : REQUEST_UNKNOWN_BYTES;
        facts |= 1ULL << REQUEST_IS_RECEIVE_BIT |
                 (uint64_t)call->is_wildcard << REQUEST_IS_WILDCARD_BIT |
                 offered_bytes << REQUEST_OFFERED_BYTES_BIT;
    }
    request_table_put((struct request_slot){(uintptr_t)*request, facts});
    call->leave_token = TOKEN_LEAVE_REQUEST;
}

HOT_INLINE MPI_Request *awaited_handles(const struct recorder *recorder)
{
    return (MPI_Request *)(recorder->awaited + 1);
}

/* Keeps the handles, which MPI overwrites, where they also outlive a kill. */
HOT_INLINE bool call_await(struct call *call, int count, const MPI_Request *requests)
{
    struct recorder *recorder = call->recorder;
    count = count > 0 && requests ? count : 0;
    size_t size_bytes = (size_t)count * sizeof *requests;
    if (UNLIKELY(size_bytes >= recorder->awaited_capacity_bytes) &&
        !recorder_grow_awaited(recorder, size_bytes))
        return false;
    /* memcpy()'s wide loads would stall on handles that were stored a moment ago. */
    if (count > FEW_REQUESTS)
        memcpy(awaited_handles(recorder), requests, size_bytes);
    for (int index = 0; count <= FEW_REQUESTS && index < count; index++)
        awaited_handles(recorder)[index] = ((const volatile MPI_Request *)requests)[index];
    if (count == 1)
        request_table_prefetch((uintptr_t)*requests);
    *recorder->awaited = (struct live_awaited){(uint32_t)count, sizeof *requests};
    call->awaited_count = count;
    call->displaced_before =
        atomic_load_explicit(&request_table.displaced_count, memory_order_relaxed);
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
    if (!status || UNLIKELY(status_is_cancelled(status)))
        return encode_request(encode_token(to, status ? TOKEN_CANCELLED : TOKEN_FREED),
                              next_request, name);
    to = encode_request(encode_token(to, TOKEN_COMPLETED), next_request, name);
    if (!(facts >> REQUEST_IS_RECEIVE_BIT & 1))
        return to;
    uint64_t offered_bytes = facts >> REQUEST_OFFERED_BYTES_BIT;
    return encode_status(to, status, facts >> REQUEST_IS_WILDCARD_BIT & 1,
                         offered_bytes != REQUEST_UNKNOWN_BYTES ? offered_bytes : UINT64_MAX);
}

/* A request is over when MPI has cleared its handle, which also holds after an error. Without
 * `statuses` it was freed. */
HOT_INLINE void call_completed(struct call *call, const MPI_Request *requests, int done_count,
                               const int *indices, const MPI_Status *statuses)
{
    struct recorder *recorder = call->recorder;
    struct stream *stream = &recorder->stream;
    done_count = done_count < call->awaited_count ? done_count : call->awaited_count;
    for (int done = 0; done < done_count; done++) {
        int index = indices ? indices[done] : done;
        if ((unsigned)index >= (unsigned)call->awaited_count)
            continue;
        MPI_Request handle = awaited_handles(recorder)[index];
        if (handle == ready_request || requests[index] == handle || UNLIKELY(!handle))
            continue;
        struct request_slot request = request_table_take((uintptr_t)handle, call->displaced_before);
        if (UNLIKELY(!request.handle))
            continue;
        if (UNLIKELY(call->next >= stream->token_limit)) {
            stream_commit(stream, call->next);
            if (!recorder_flush(recorder))
                return;
            call->next = stream->next_token;
        }
        call->next = encode_completion(call->next, stream->next_request, request.facts,
                                       statuses ? &statuses[done] : NULL);
    }
}
