#include "collector/sample_writer.h"

#include "collector/clock.h"

enum {
    SAMPLES_BLOCK_BYTES = 64 << 10,
    MAX_SAMPLE_BYTES = 8 << 10,
    FRAME_TABLE_BITS = 13,
    NO_THREAD = -1,
};

/* A frame of the block being filled. One that loses its slot is simply defined again. */
struct known_frame {
    uintptr_t address;
    uint32_t caller;
    uint32_t number;
};

static struct {
    struct stream stream;
    const char *(*call_name)(uint32_t call);
    uint32_t call_modules[IN_TRACER + 1];
    uint32_t epoch;
    uint32_t frame_count;
    int thread;
    uint64_t time;
    struct known_frame frames[1 << FRAME_TABLE_BITS];
} writer;

static void start_block(void)
{
    memset(writer.frames, 0, writer.frame_count ? sizeof writer.frames : 0);
    writer.frame_count = 0;
    writer.thread = NO_THREAD;
    writer.time = writer.stream.live->position.first_time;
}

bool samples_open(uint64_t start_time, const char *(*call_name)(uint32_t call))
{
    writer.call_name = call_name;
    if (!stream_open(&writer.stream, SAMPLES_STREAM, SAMPLES_BLOCK_BYTES, MAX_SAMPLE_BYTES,
                     start_time))
        return false;
    start_block();
    return true;
}

void samples_close(void)
{
    stream_flush(&writer.stream);
}

/* A call is shown as a function, like one of a script. */
static struct code_place place_of_call(uint32_t call)
{
    if (!writer.call_modules[call])
        writer.call_modules[call] =
            modules_add_script(call == IN_TRACER ? "[Ranktape]" : writer.call_name(call), "");
    return (struct code_place){writer.call_modules[call]};
}

/* `address` may also be a sample's call, which is smaller than any address. */
static uint32_t frame_of(uint8_t **to, uint32_t caller, uintptr_t address)
{
    struct known_frame *known =
        &writer.frames[hash_top_bits(address ^ (uint64_t)caller << 40) >> (64 - FRAME_TABLE_BITS)];
    if (known->number && known->address == address && known->caller == caller)
        return known->number;

    const struct module *module = modules_find(address - 1);
    /* libtrace.so stands between a thread or a team and its work, and is no part of either. */
    if (module && strncmp(basename(module->path), "libtrace.so", strlen("libtrace.so")) == 0)
        return caller;
    *known = (struct known_frame){address, caller, ++writer.frame_count};
    *to = varint_put(varint_put(*to, SAMPLE_FRAME), caller ? known->number - caller : 0);
    *to = encode_place(*to, address <= IN_TRACER ? place_of_call((uint32_t)address)
                                                 : module_place(module, address));
    return known->number;
}

static uint32_t put_stack(uint8_t **to, const struct sample *sample)
{
    if (writer.epoch != modules_epoch) {
        writer.epoch = modules_epoch;
        memset(writer.frames, 0, sizeof writer.frames);
    }
    uint32_t frame = 0;
    for (uint32_t depth = sample->depth; depth > 0; depth--) {
        if (sample->addresses[depth - 1] > IN_TRACER)
            frame = frame_of(to, frame, sample->addresses[depth - 1]);
    }
    return sample->call == NOT_IN_TRACER ? frame : frame_of(to, frame, sample->call);
}

void samples_add(struct thread *thread, enum sample_token type, const struct sample *sample)
{
    struct stream *stream = &writer.stream;
    const struct recorder *recorder = rank_file_is_open() ? thread_give_recorder(thread) : NULL;
    if (!recorder || rank_file_is_full())
        return;
    if (!stream_has_room(stream)) {
        if (!stream_flush(stream))
            return;
        start_block();
    }

    uint8_t *to = stream->next_token;
    uint32_t frame = put_stack(&to, sample);
    if (writer.thread != recorder->id)
        to = varint_put(varint_put(to, SAMPLE_THREAD), (uint64_t)(writer.thread = recorder->id));
    to = varint_put_signed(varint_put(varint_put(to, type), frame),
                           (int64_t)(sample->time - writer.time));
    to = varint_put(to, (sample->weight_ns + 500) / 1000);
    for (uint32_t index = 0; type == SAMPLE_ON_CPU && index < counters_count(); index++) {
        if (sample->counts[index] > 0)
            to = varint_put(varint_put(varint_put(to, SAMPLE_COUNTER), index),
                            (uint64_t)sample->counts[index]);
    }
    writer.time = sample->time;
    if (sample->time > stream->live->position.last_time)
        stream->live->position.last_time = sample->time;
    stream_commit(stream, to);
}

void samples_drain(struct thread *thread)
{
    struct sample_ring *ring = &thread->ring;
    for (; ring->taken_count != ring->added_count; ring->taken_count++)
        samples_add(thread, SAMPLE_ON_CPU, &ring->samples[ring->taken_count % ring->capacity]);
    if (ring->lost_ns)
        samples_add(thread, SAMPLE_ON_CPU,
                    &(struct sample){clock_now(), atomic_exchange(&ring->lost_ns, 0),
                                     .call = NOT_IN_TRACER});
}
