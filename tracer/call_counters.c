#include "tracer/call_counters.h"

#include "collector/threads.h"

#include <errno.h>

static THREAD_LOCAL any_function next_real;

static bool read_counts(struct thread *thread, int64_t counts[MAX_COUNTERS])
{
    int saved_errno = errno;
    bool is_read = counter_set_read(&thread->counters, counts);
    errno = saved_errno;
    return is_read;
}

static uint8_t *put_count(uint8_t *to, int64_t count)
{
    return varint_put(to, count > 0 ? (uint64_t)count : 0);
}

static int call_and_count(WORDS(uintptr_t))
{
    struct thread *thread = this_thread;
    struct stream *stream = &thread->recorder->stream;
    int64_t before[MAX_COUNTERS] = {0}, after[MAX_COUNTERS] = {0};
    bool is_read = read_counts(thread, before);
    int result = ((int (*)(WORDS(uintptr_t)))next_real)(WORDS());
    if (!is_read || !read_counts(thread, after))
        return result;

    /* What came before the first call after a pause belongs to the pause. */
    bool is_whole = thread->counted_pause_count == stream->pause.number;
    uint8_t *to = varint_put(encode_token(stream->next_token, TOKEN_COUNTERS), counters_count());
    for (uint32_t index = 0; index < counters_count(); index++) {
        to = put_count(to, is_whole ? before[index] - thread->call_counts[index] : 0);
        to = put_count(to, after[index] - before[index]);
        thread->call_counts[index] = after[index];
    }
    thread->counted_pause_count = stream->pause.number;
    stream_commit(stream, to);
    return result;
}

any_function call_counters_around(any_function real)
{
    struct recorder *recorder = this_thread->recorder;
    if (!counters_count() || recorder->stream.is_paused)
        return real;
    /* A folded poll has no record to hold its counts. */
    recorder->polls.end = NULL;
    next_real = real;
    return (any_function)call_and_count;
}
