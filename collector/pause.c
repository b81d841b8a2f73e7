#include "collector/pause.h"

#include "collector/clock.h"
#include "collector/recorder.h"

static _Atomic uint64_t change_count; /* odd during a pause */
static _Atomic uint64_t change_times[2];

void pause_set(bool is_on)
{
    uint64_t count = change_count;
    if (count % 2 == is_on)
        return;
    change_times[is_on] = clock_now();
    if (atomic_compare_exchange_strong(&change_count, &count, count + 1))
        shapes_forget();
}

bool pause_is_on(void)
{
    return change_count % 2;
}

static void put_change(struct stream *stream)
{
    bool pauses = !stream->is_paused;
    stream->is_paused = false;
    stream_put_time(stream, change_times[pauses]);
    stream_commit(stream, encode_token(stream->next_token, pauses ? TOKEN_PAUSE : TOKEN_RESUME));
    stream->is_paused = pauses;
}

void pause_skip(const struct stream *stream, uint64_t *seen_count)
{
    uint64_t count = change_count;
    *seen_count = count - (stream->is_paused != count % 2);
}

void pause_follow(struct stream *stream, uint64_t *seen_count, uint64_t time)
{
    uint64_t count = change_count;
    /* Of the changes that a thread has missed, only the last two are still known. */
    if (count - *seen_count > 2)
        *seen_count = count - 2 + (count - *seen_count) % 2;
    for (; *seen_count != count && change_times[!stream->is_paused] <= time; ++*seen_count)
        put_change(stream);
}
