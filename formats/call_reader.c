#include "formats/call_reader.h"

/* No transfer is this large, and sums of such sizes stay far from overflow. */
#define MAX_SIZE_BYTES (1ULL << 50)

void call_reader_start(struct call_reader *reader, struct recording_file *file, uint32_t stream,
                       shape_resolver resolve, void *resolver_data)
{
    block_reader_start(&reader->blocks, file, &file->streams.items[stream]);
    reader->stream = stream;
    reader->resolve = resolve;
    reader->resolver_data = resolver_data;
    reader->has_loss_pending = false;
}

void call_reader_release(struct call_reader *reader)
{
    block_reader_release(&reader->blocks);
    g_free(reader->shapes.items);
    g_free(reader->polls.items);
    g_free(reader->call.completions.items);
}

HOT_INLINE int64_t take_size(const uint8_t **tokens)
{
    uint64_t size_bytes = varint_take(tokens);
    return (int64_t)MIN(size_bytes, MAX_SIZE_BYTES);
}

HOT_INLINE void take_transfer(const uint8_t **tokens, struct recorded_transfer *transfer)
{
    transfer->peer = (int32_t)(varint_take(tokens) - PEER_BIAS);
    transfer->tag = (int32_t)(varint_take(tokens) - TAG_BIAS);
    transfer->size_bytes = take_size(tokens);
}

HOT_INLINE bool take_time(struct call_reader *reader)
{
    struct block_reader *blocks = &reader->blocks;
    uint64_t step = varint_take(&blocks->times);
    if (UNLIKELY(blocks->times > blocks->times_end) ||
        UNLIKELY(step > blocks->position.last_time - reader->time))
        return false;
    reader->time += step;
    return true;
}

static bool take_shape(struct call_reader *reader)
{
    const uint8_t **tokens = &reader->blocks.tokens;
    uint64_t call = varint_take(tokens), layout = varint_take(tokens);
    struct shape_definition shape = {.call = (uint32_t)call, .layout = (uint32_t)layout};
    shape.module = (uint32_t)varint_take(tokens);
    shape.offset = varint_take(tokens);
    shape.communicator = varint_take(tokens);
    shape.operation = (uint32_t)varint_take(tokens);
    if (*tokens > reader->blocks.tokens_end || call > MAX_CALL_ID || layout > LAYOUT_ALL ||
        shape.operation >= OPERATION_COUNT)
        return false;
    *VECTOR_ADD(reader->shapes) =
        (struct decoded_shape){reader->resolve(&shape, reader->resolver_data)};
    return true;
}

static bool take_polls(struct call_reader *reader)
{
    struct block_reader *blocks = &reader->blocks;
    uint64_t shape = varint_take(&blocks->tokens);
    struct folded_polls polls;
    memcpy(&polls, blocks->tokens, sizeof polls);
    blocks->tokens += sizeof polls;
    if (shape >= reader->shapes.count || blocks->tokens > blocks->tokens_end)
        return false;
    if (polls.count)
        *VECTOR_ADD(reader->polls) = (struct recorded_polls){
            reader->shapes.items[shape].meaning, polls.count, polls.inside_time, polls.span_time};
    return true;
}

HOT_INLINE void take_entry(struct recorded_call *call, struct decoded_shape *shape,
                           const uint8_t **tokens)
{
    call->shape = shape->meaning;
    call->result.got = GOT_AS_POSTED;
    call->completions.count = 0;
    if (shape->meaning.layout & LAYOUT_SENDS)
        take_transfer(tokens, &call->send);
    if (shape->meaning.layout & (LAYOUT_RECEIVES | LAYOUT_PROBES))
        take_transfer(tokens, &call->receive);
    if (shape->meaning.layout & LAYOUT_COLLECTIVE) {
        call->ordinal = shape->last_ordinal += varint_take(tokens);
        call->root = (int32_t)(varint_take(tokens) - PEER_BIAS);
        call->sent_bytes = take_size(tokens);
        call->received_bytes = take_size(tokens);
    }
    if (UNLIKELY(shape->meaning.layout & LAYOUT_MOVES)) {
        call->given.peer = call->taken.peer = (int32_t)(varint_take(tokens) - PEER_BIAS);
        call->given.size_bytes = take_size(tokens);
        call->taken.size_bytes = take_size(tokens);
    }
}

HOT_INLINE void take_completion(struct call_reader *reader, uint64_t token, const uint8_t **tokens)
{
    uint64_t distance = varint_take(tokens), stream = reader->stream;
    uint64_t number = reader->next_request - distance;
    if (UNLIKELY(distance == 0)) {
        stream = varint_take(tokens);
        number = varint_take(tokens);
    }
    struct recorded_completion *completion = VECTOR_ADD(reader->call.completions);
    completion->request = request_name(stream, number);
    completion->outcome = token == TOKEN_STARTED
                              ? OUTCOME_STARTED
                              : (enum outcome)(OUTCOME_COMPLETED + token - TOKEN_COMPLETED);
    completion->result.got = GOT_AS_POSTED;
}

HOT_INLINE void take_result(struct recorded_call *call, uint64_t token, const uint8_t **tokens)
{
    struct recorded_result *result =
        call->completions.count ? &call->completions.items[call->completions.count - 1].result
                                : &call->result;
    result->got = token == TOKEN_GOT ? GOT_ALL : GOT_BYTES;
    if (token == TOKEN_GOT)
        take_transfer(tokens, &result->transfer);
    else
        result->transfer.size_bytes = take_size(tokens);
}

static bool end_early(struct call_reader *reader, enum ending ending)
{
    struct recorded_call *call = &reader->call;
    call->ending = ending;
    call->end_time = call->begin_time;
    if (ending == ENDING_IN_PROGRESS && call->shape.layout & LAYOUT_AWAITS) {
        size_t count;
        g_autofree struct request_slot *open =
            recording_file_awaited(reader->blocks.file, reader->stream, &count);
        for (size_t index = 0; index < count; index++)
            *VECTOR_ADD(call->completions) = (struct recorded_completion){
                open[index].facts & REQUEST_NAME_MASK, OUTCOME_AWAITED};
    }
    return true;
}

static bool start_next_block(struct call_reader *reader)
{
    bool has_block = block_reader_next(&reader->blocks);
    reader->has_loss_pending |= reader->blocks.follows_loss;
    reader->shapes.count = 0;
    reader->time = reader->blocks.position.first_time;
    reader->next_request = reader->blocks.position.first_request;
    return has_block;
}

/* Only a long list of completions carries a call over the end of a block. Records that belong to a
 * call whose entry was lost are read and dropped. */
bool call_reader_next(struct call_reader *reader)
{
    struct block_reader *blocks = &reader->blocks;
    struct recorded_call *call = &reader->call;
    bool is_open = false;
    call->starts_thread = false;
    reader->polls.count = 0;
    for (;;) {
        if (UNLIKELY(blocks->tokens == blocks->tokens_end)) {
            bool has_block = start_next_block(reader);
            if (is_open && (reader->has_loss_pending || !has_block)) {
                bool is_lost =
                    reader->has_loss_pending || blocks->file->header.state == RECORDING_FINISHED;
                return end_early(reader, is_lost ? ENDING_LOST : ENDING_IN_PROGRESS);
            }
            if (!has_block)
                return false;
            continue;
        }

        const uint8_t *tokens = blocks->tokens;
        uint64_t token = varint_take(&tokens);
        bool is_sound = true, is_over = false;
        if (token >= TOKEN_FIRST_ENTRY) {
            is_sound =
                !is_open && token - TOKEN_FIRST_ENTRY < reader->shapes.count && take_time(reader);
            if (LIKELY(is_sound)) {
                take_entry(call, &reader->shapes.items[token - TOKEN_FIRST_ENTRY], &tokens);
                call->begin_time = reader->time;
                call->follows_loss = reader->has_loss_pending;
                is_open = tokens <= blocks->tokens_end;
                reader->has_loss_pending &= !is_open;
            }
        } else if (token - TOKEN_LEAVE <= TOKEN_LEAVE_FAILED - TOKEN_LEAVE) {
            is_sound = take_time(reader);
            call->end_time = reader->time;
            call->ending = (enum ending)(ENDING_RETURNED + token - TOKEN_LEAVE);
            call->request = request_name(reader->stream, reader->next_request);
            reader->next_request += token == TOKEN_LEAVE_REQUEST;
            is_over = is_open;
        } else if (token - TOKEN_COMPLETED <= TOKEN_FREED - TOKEN_COMPLETED ||
                   token == TOKEN_STARTED) {
            take_completion(reader, token, &tokens);
        } else if (token == TOKEN_GOT || token == TOKEN_GOT_BYTES) {
            take_result(call, token, &tokens);
        } else if (token == TOKEN_NEW_THREAD) {
            call->starts_thread = true;
        } else {
            blocks->tokens = tokens;
            is_sound = token == TOKEN_SHAPE ? take_shape(reader)
                                            : token == TOKEN_POLLS && take_polls(reader);
            tokens = blocks->tokens;
        }

        blocks->tokens = tokens;
        if (UNLIKELY(!is_sound) || UNLIKELY(tokens > blocks->tokens_end)) {
            block_reader_reject(blocks);
            reader->has_loss_pending = true;
        } else if (is_over) {
            return true;
        }
    }
}
