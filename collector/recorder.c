#include "collector/recorder.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SHAPE_PROBES = 8,
    LEAST_GROWTH_BYTES = 4096,
};

_Static_assert(MAX_CALL_ID < 1 << SHAPE_CALL_BITS, "a stamp holds the call's id");

__thread struct recorder *this_recorder;
static __thread struct recorder *own_recorder;
_Atomic uint32_t shape_epoch;

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct recorder *pool[MAX_STREAMS];
static uint16_t pool_count;
static pthread_key_t thread_end_key;
static uint64_t start_time;

static void return_to_pool(void *recorder)
{
    this_recorder = own_recorder = NULL;
    HOLD_SIGNALS;
    pthread_mutex_lock(&pool_lock);
    ((struct recorder *)recorder)->is_in_use = false;
    pthread_mutex_unlock(&pool_lock);
}

static struct recorder *add_to_pool(void)
{
    struct recorder *recorder = pool_count < MAX_STREAMS ? calloc(1, sizeof *recorder) : NULL;
    if (!recorder) {
        rank_file_stop(pool_count < MAX_STREAMS ? ENOMEM : EUSERS);
        return NULL;
    }
    if (!stream_open(&recorder->stream, pool_count, LIVE_COLUMN_BYTES, TOKEN_RESERVE_BYTES,
                     start_time)) {
        free(recorder);
        return NULL;
    }
    recorder->polls.countdown = recorder->polls.stride = 1;
    return pool[pool_count++] = recorder;
}

static struct recorder *take_from_pool(void)
{
    int saved_errno = errno;
    HOLD_SIGNALS;
    pthread_mutex_lock(&pool_lock);
    struct recorder *recorder = NULL;
    /* The first stream stays the main thread's. */
    for (uint16_t index = 1; index < pool_count && !recorder; index++)
        recorder = pool[index]->is_in_use ? NULL : pool[index];
    recorder = recorder ? recorder : add_to_pool();
    if (recorder) {
        recorder->is_in_use = true;
        pthread_setspecific(thread_end_key, recorder);
    }
    pthread_mutex_unlock(&pool_lock);
    errno = saved_errno;
    return own_recorder = recorder;
}

/* A forked child shares the mapped areas, and must leave them to its parent. */
static void disown_in_child(void)
{
    this_recorder = own_recorder = NULL;
    rank_file_disown();
}

bool recorders_start(const struct recording_header *header)
{
    start_time = header->anchors[0].ticks >> header->tick_shift;
    if (!rank_file_create(header) || !definitions_open())
        return false;
    int failure = pthread_key_create(&thread_end_key, return_to_pool);
    failure = failure ? failure : pthread_atfork(NULL, NULL, disown_in_child);
    if (failure) {
        rank_file_stop(failure);
        return false;
    }
    return take_from_pool() != NULL;
}

void recorders_finish(void)
{
    if (!rank_file_is_open())
        return;
    HOLD_SIGNALS;
    pthread_mutex_lock(&pool_lock);
    definitions_close();
    for (uint16_t index = 0; index < pool_count; index++) {
        stream_flush(&pool[index]->stream);
        pool[index]->stream.token_limit = stream_tokens(&pool[index]->stream);
    }
    pthread_mutex_unlock(&pool_lock);
    rank_file_finish();
}

bool recorder_flush(struct recorder *recorder)
{
    HOLD_SIGNALS;
    if (!stream_flush(&recorder->stream))
        return false;
    memset(recorder->shapes, 0, sizeof recorder->shapes);
    recorder->shape_count = 0;
    recorder->polls.end = NULL;
    return true;
}

struct recorder *recorder_of_thread(void)
{
    if (!rank_file_is_open())
        return NULL;
    if (!own_recorder && take_from_pool() && recorder_make_room(own_recorder)) {
        struct stream *stream = &own_recorder->stream;
        stream_commit(stream, encode_token(stream->next_token, TOKEN_NEW_THREAD));
    }
    return this_recorder = own_recorder;
}

/* A return address is overwritten soon after its frame has been abandoned. */
__attribute__((no_sanitize_address)) bool recorder_is_inside_call(const struct recorder *recorder,
                                                                  const void *frame)
{
    return (uintptr_t)frame < (uintptr_t)recorder->open_frame &&
           frame_return_address(recorder->open_frame) == recorder->open_return_address;
}

bool recorder_make_room(struct recorder *recorder)
{
    struct stream *stream = &recorder->stream;
    if (recorder->open_frame) {
        /* An error handler left the last call by an exception or a long jump. */
        stream_put_time(stream, stream->live->position.last_time);
        stream_commit(stream, encode_token(stream->next_token, TOKEN_LEAVE_FAILED));
        recorder->open_frame = NULL;
    }
    return stream_has_room(stream) || recorder_flush(recorder);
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
