#include "collector/tally.h"

#include "formats/checksum.h"
#include "formats/recording_decode.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum {
    BASE_AREA_BYTES = 32 << 10,
    AREA_BYTES_PER_RANK = 32,
    MAX_AREA_BYTES = 256 << 10,
    RECORD_FIELDS = sizeof(struct total_record) / sizeof(uint64_t),
    MAX_RECORD_BYTES = RECORD_FIELDS * VARINT_SLACK,
    LEAST_RECORD_BYTES = RECORD_FIELDS,
};

struct tallied_shape {
    uint32_t layout;
    uint64_t communicator;
    struct total_record *total;
};

/* Where a stream stands between its blocks, since a long wait may span two. */
struct tallied_stream {
    uint64_t next_request;
    bool is_paused;
    bool is_between_threads;
    struct total_record *paused_call; /* the last, which may turn out to outlast its pause */
    uint64_t paused_call_time;
    struct tallied_shape open; /* its total is NULL between calls */
    struct recorded_arguments arguments;
};

static struct {
    pthread_mutex_t lock;
    uint8_t *area;
    size_t half_bytes;
    uint64_t generation;
    void *records; /* a tsearch() tree */
    size_t record_count;
    bool is_cut;
    struct tallied_stream streams[MAX_STREAMS];
} tally = {PTHREAD_MUTEX_INITIALIZER};

bool tally_start(uint32_t rank_count)
{
    size_t size_bytes = BASE_AREA_BYTES + (size_t)AREA_BYTES_PER_RANK * rank_count;
    tally.half_bytes = (size_bytes < MAX_AREA_BYTES ? size_bytes : MAX_AREA_BYTES) / 2;
    tally.area = rank_file_map_area(CHUNK_LIVE_TOTALS, 0, 2 * tally.half_bytes);
    return tally.area != NULL;
}

/* By type first, so that a cut takes messages before calls. A request belongs to no one stream. */
static int compare_records(const void *left, const void *right)
{
    const struct total_record *one = left, *other = right;
    if (one->type != other->type)
        return one->type < other->type ? -1 : 1;
    if (one->type == TOTAL_STRETCH)
        return (int)one->stream - (int)other->stream;
    if (one->type == TOTAL_REQUEST)
        return memcmp(&one->subject, &other->subject, sizeof one->subject);
    return memcmp(one, other, offsetof(struct total_record, count));
}

/* Adds the record if it is new. Past what the area could hold, gives one that counts for nothing.
 */
static struct total_record *total_of(struct total_record key)
{
    static struct total_record spare;
    struct total_record **found = tfind(&key, &tally.records, compare_records);
    if (found)
        return *found;
    bool has_room =
        key.type < TOTAL_SEND || tally.record_count < tally.half_bytes / LEAST_RECORD_BYTES;
    struct total_record *added = has_room ? malloc(sizeof *added) : NULL;
    if (added)
        *added = key;
    if (added && tsearch(added, &tally.records, compare_records)) {
        tally.record_count++;
        return added;
    }
    free(added);
    tally.is_cut = true;
    spare = key;
    return &spare;
}

static void add_sends(uint64_t stream, uint64_t communicator, uint64_t peer, uint64_t count,
                      uint64_t size_bytes)
{
    struct total_record *total =
        total_of((struct total_record){TOTAL_SEND, stream, 0, communicator, peer});
    total->count += count;
    total->sum += count * size_bytes;
}

static void take_leave(struct tallied_stream *own, uint16_t stream, enum token token)
{
    const struct recorded_transfer *send = &own->arguments.send;
    uint32_t layout = token == TOKEN_LEAVE_FAILED ? 0 : own->open.layout;
    uint64_t peer = (uint32_t)send->peer + PEER_BIAS;
    if (layout & LAYOUT_SENDS && layout & LAYOUT_PERSISTENT) {
        struct total_record *request = total_of(
            (struct total_record){TOTAL_REQUEST, stream, request_name(stream, own->next_request)});
        request->communicator = own->open.communicator;
        request->peer = peer;
        request->sum = (uint64_t)send->size_bytes;
    } else if (layout & LAYOUT_SENDS && !own->is_paused) {
        add_sends(stream, own->open.communicator, peer, 1, (uint64_t)send->size_bytes);
    } else if (layout & LAYOUT_PERSISTENT) {
        total_of(
            (struct total_record){TOTAL_REQUEST, stream, request_name(stream, own->next_request)})
            ->communicator = UINT32_MAX;
    }
    own->next_request += token == TOKEN_LEAVE_REQUEST;
    own->open = (struct tallied_shape){0};
}

/* One that was made before the file was full stays, since only the merger knows what it sends. */
static void take_freed(uint64_t name)
{
    struct total_record **found =
        tfind(&(struct total_record){TOTAL_REQUEST, 0, name}, &tally.records, compare_records);
    struct total_record *request = found ? *found : NULL;
    if (!request || !request->communicator)
        return;
    if (request->count && request->communicator != UINT32_MAX)
        add_sends(request->stream, request->communicator, request->peer, request->count,
                  request->sum);
    tdelete(request, &tally.records, compare_records);
    tally.record_count--;
    free(request);
}

struct block_walk {
    uint16_t stream;
    struct tallied_stream *own;
    const uint8_t *tokens;
    const uint8_t *times;
    const uint8_t *run_start; /* the step from there, which is no part of the stretch, or NULL */
    struct tallied_shape *shapes;
    size_t shape_count;
};

static uint64_t take_time(struct block_walk *walk)
{
    struct tallied_stream *own = walk->own;
    uint64_t step = varint_take(&walk->times);
    if (own->is_between_threads)
        total_of((struct total_record){TOTAL_GAP, walk->stream})->sum += step;
    else if (own->is_paused)
        total_of((struct total_record){TOTAL_PAUSE, walk->stream})->sum += step;
    else if (own->open.total)
        own->open.total->sum += step;
    own->is_between_threads = false;
    return step;
}

static void take_mark(struct block_walk *walk, enum token token)
{
    struct tallied_stream *own = walk->own;
    uint64_t lag = decode_mark(&walk->tokens, token).lag;
    take_time(walk);
    if (token_changes_pause(token))
        own->is_paused = token == TOKEN_PAUSE;
    if (token != TOKEN_RESUME)
        return;
    uint64_t outlasted_time = lag < own->paused_call_time ? lag : own->paused_call_time;
    own->paused_call_time = 0;
    if (outlasted_time && own->paused_call) {
        total_of((struct total_record){TOTAL_PAUSE, walk->stream})->sum -= outlasted_time;
        own->paused_call->count++;
        own->paused_call->sum += outlasted_time;
    }
}

static void take_rare_token(struct block_walk *walk, enum token token)
{
    struct shape_definition shape;
    struct folded_polls polls;
    if (token == TOKEN_SHAPE) {
        decode_shape(&walk->tokens, &shape);
        walk->shapes[walk->shape_count++] = (struct tallied_shape){
            shape.layout, shape.communicator,
            total_of((struct total_record){TOTAL_CALL, walk->stream, shape.call})};
    } else if (token == TOKEN_POLLS) {
        struct total_record *total = walk->shapes[varint_take(&walk->tokens)].total;
        memcpy(&polls, walk->tokens, sizeof polls);
        walk->tokens += sizeof polls;
        total->count += walk->own->is_paused ? 0 : polls.count;
        total->sum += polls.inside_time < polls.span_time ? polls.inside_time : polls.span_time;
    } else if (token == TOKEN_CALLERS) {
        decode_callers(&walk->tokens, &shape);
    } else if (token == TOKEN_COUNTERS) {
        decode_counts(&walk->tokens, &(struct recorded_counts){0});
    } else if (token_is_note(token)) {
        varint_take(&walk->tokens);
    } else if (token_is_mark(token)) {
        take_mark(walk, token);
    } else if (token == TOKEN_NEW_THREAD) {
        *walk->own = (struct tallied_stream){walk->own->next_request,
                                             .is_between_threads = walk->times != walk->run_start};
    }
}

static void take_token(struct block_walk *walk)
{
    struct tallied_stream *own = walk->own;
    uint64_t token = varint_take(&walk->tokens);
    if (token >= TOKEN_FIRST_ENTRY) {
        take_time(walk);
        own->open = walk->shapes[token - TOKEN_FIRST_ENTRY];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a shape is defined before its use */
        own->open.total->count += !own->is_paused;
        decode_arguments(&walk->tokens, own->open.layout, &own->arguments);
    } else if (token >= TOKEN_LEAVE && token <= TOKEN_LEAVE_FAILED) {
        uint64_t length = take_time(walk);
        own->paused_call = own->open.total;
        own->paused_call_time = own->is_paused ? length : 0;
        take_leave(own, walk->stream, (enum token)token);
    } else if ((token >= TOKEN_COMPLETED && token <= TOKEN_FREED) || token == TOKEN_STARTED) {
        uint64_t name = decode_request(&walk->tokens, walk->stream, own->next_request);
        if (token == TOKEN_STARTED && !own->is_paused)
            total_of((struct total_record){TOTAL_REQUEST, walk->stream, name})->count++;
        else if (token == TOKEN_FREED)
            take_freed(name);
    } else if (token == TOKEN_GOT) {
        decode_transfer(&walk->tokens, &(struct recorded_transfer){0});
    } else if (token == TOKEN_GOT_BYTES) {
        decode_size(&walk->tokens);
    } else {
        take_rare_token(walk, (enum token)token);
    }
}

struct copy_writer {
    uint8_t *next;
    uint8_t *limit;
};

static void put_record(struct copy_writer *writer, const struct total_record *record)
{
    for (size_t field = 0; field < RECORD_FIELDS; field++)
        writer->next = varint_put(writer->next, ((const uint64_t *)record)[field]);
}

static void visit_record(const void *node, VISIT visit, void *data)
{
    struct copy_writer *writer = data;
    if (visit != postorder && visit != leaf)
        return;
    if (writer->next < writer->limit)
        put_record(writer, *(struct total_record *const *)node);
    else
        tally.is_cut = true;
}

/* Into the older half, so that a kill leaves the newer one whole. */
static void publish(void)
{
    uint8_t *half = tally.area + ++tally.generation % 2 * tally.half_bytes;
    struct totals_copy *copy = (struct totals_copy *)half;
    struct copy_writer writer = {half + sizeof *copy,
                                 half + tally.half_bytes - 2 * MAX_RECORD_BYTES};
    twalk_r(tally.records, visit_record, &writer);
    if (tally.is_cut)
        put_record(&writer, &(struct total_record){TOTAL_CUT});
    copy->size_bytes = (uint32_t)(writer.next - half - sizeof *copy);
    copy->generation = tally.generation;
    const uint8_t *checked = half + sizeof copy->checksum;
    copy->checksum = checksum_of(checked, (size_t)(writer.next - checked));
}

bool tally_block(struct stream *stream)
{
    int saved_errno = errno;
    struct block_content block = stream_content(stream);
    struct block_walk walk = {
        .stream = stream->id,
        .own = &tally.streams[stream->id],
        .tokens = block.tokens,
        .times = block.times,
        .run_start = block.position.sequence ? NULL : block.times,
        .shapes = calloc(block.token_bytes / LEAST_RECORD_BYTES + 1, sizeof *walk.shapes),
    };
    if (walk.shapes) {
        pthread_mutex_lock(&tally.lock);
        /* A thread's first block starts with the run, and its first event much later. */
        const uint8_t *times = block.times;
        uint64_t first_time =
            block.position.first_time + (block.time_bytes ? varint_take(&times) : 0);
        walk.own->next_request = block.position.first_request;
        struct total_record *stretch =
            total_of((struct total_record){TOTAL_STRETCH, stream->id, first_time});
        while (walk.tokens < block.tokens + block.token_bytes)
            take_token(&walk);
        stretch->count = block.position.sequence + 1;
        stretch->sum = block.position.last_time;
        publish();
        pthread_mutex_unlock(&tally.lock);
        stream_drop_block(stream);
    }
    bool is_done = walk.shapes != NULL;
    free(walk.shapes);
    errno = saved_errno;
    return is_done;
}
