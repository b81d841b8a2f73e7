#include "formats/sample_reader.h"

#include "formats/recording_decode.h"

#define MAX_WEIGHT_US (1ULL << 40)

void sample_reader_start(struct sample_reader *reader, struct recording_file *file)
{
    block_reader_start(&reader->blocks, file, &file->samples);
}

void sample_reader_release(struct sample_reader *reader)
{
    block_reader_release(&reader->blocks);
    g_free(reader->frames.items);
}

static bool take_frame(struct sample_reader *reader, const uint8_t **from)
{
    uint64_t distance = varint_take(from);
    struct code_place place = decode_place(from);
    if (distance >= reader->frames.count || *from > reader->blocks.tokens_end)
        return false;
    uint32_t caller = distance ? reader->frames.items[reader->frames.count - distance] : 0;
    uint32_t frame = reader->resolve(caller, place, reader->data);
    *VECTOR_ADD(reader->frames) = frame;
    return true;
}

static bool take_sample(struct sample_reader *reader, const uint8_t **from)
{
    struct recorded_sample *sample = &reader->sample;
    uint64_t frame = varint_take(from);
    sample->time += (uint64_t)varint_take_signed(from);
    uint64_t weight_us = varint_take(from);
    if (frame >= reader->frames.count || weight_us > MAX_WEIGHT_US)
        return false;
    sample->frame = reader->frames.items[frame];
    sample->amount = (int64_t)weight_us * 1000;
    return true;
}

static bool take_record(struct sample_reader *reader, const uint8_t **from)
{
    struct recorded_sample *sample = &reader->sample;
    uint64_t token = varint_take(from), number;
    sample->type = (enum sample_token)token;
    switch (token) {
    case SAMPLE_FRAME:
        return take_frame(reader, from);
    case SAMPLE_THREAD:
        number = varint_take(from);
        sample->thread = (uint32_t)number;
        return number < MAX_STREAMS;
    case SAMPLE_ON_CPU:
    case SAMPLE_OFF_CPU:
        return take_sample(reader, from);
    case SAMPLE_COUNTER:
        number = varint_take(from);
        sample->counter = (uint32_t)number;
        sample->amount = decode_size(from);
        return number < MAX_COUNTERS;
    default:
        return false;
    }
}

bool sample_reader_next(struct sample_reader *reader)
{
    struct block_reader *blocks = &reader->blocks;
    for (;;) {
        while (blocks->tokens == blocks->tokens_end) {
            if (!block_reader_next(blocks))
                return false;
            reader->frames.count = 0;
            *VECTOR_ADD(reader->frames) = 0;
            reader->sample = (struct recorded_sample){.time = blocks->position.first_time};
        }
        if (!take_record(reader, &blocks->tokens) || blocks->tokens > blocks->tokens_end)
            block_reader_reject(blocks);
        else if (reader->sample.type >= SAMPLE_ON_CPU)
            return true;
    }
}
