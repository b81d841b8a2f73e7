#include "formats/call_reader.h"

void call_reader_start(struct call_reader *reader, struct recording_file *file, uint32_t stream,
                       struct call_listener listener)
{
    block_reader_start(&reader->blocks, file, &file->streams.items[stream]);
    reader->stream = stream;
    reader->listener = listener;
    reader->has_loss_pending = reader->is_paused = false;
    reader->call = (struct recorded_call){.completions = reader->call.completions};
}

void call_reader_release(struct call_reader *reader)
{
    block_reader_release(&reader->blocks);
    g_free(reader->shapes.items);
    g_free(reader->polls.items);
    g_free(reader->call.completions.items);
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
    struct shape_definition *shape = &reader->next_shape;
    if (!decode_shape(&reader->blocks.tokens, shape) ||
        reader->blocks.tokens > reader->blocks.tokens_end)
        return false;
    *VECTOR_ADD(reader->shapes) =
        (struct decoded_shape){reader->listener.resolve(shape, reader->listener.data)};
    shape->place_count = 1;
    return true;
}

static bool take_mark(struct call_reader *reader, enum token token)
{
    struct recorded_mark mark = decode_mark(&reader->blocks.tokens, token);
    if (!take_time(reader) || reader->blocks.tokens > reader->blocks.tokens_end)
        return false;
    mark.time = reader->time;
    if (token >= TOKEN_TEAM_BEGIN)
        mark.number = reader->last_team += mark.number;
    reader->listener.take_mark(reader, &mark, reader->listener.data);
    if (token_changes_pause(token))
        reader->is_paused = token == TOKEN_PAUSE;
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
    if (polls.count && !reader->is_paused)
        *VECTOR_ADD(reader->polls) = (struct recorded_polls){
            reader->shapes.items[shape].meaning, polls.count, polls.inside_time, polls.span_time};
    return true;
}

static bool take_rare_token(struct call_reader *reader, uint64_t token)
{
    const uint8_t **tokens = &reader->blocks.tokens;
    switch (token) {
    case TOKEN_SHAPE:
        return take_shape(reader);
    case TOKEN_POLLS:
        return take_polls(reader);
    case TOKEN_CALLERS:
        return decode_callers(tokens, &reader->next_shape);
    case TOKEN_COUNTERS:
        return decode_counts(tokens, &reader->call.counts);
    case TOKEN_ERROR:
    case TOKEN_CREATED:
    case TOKEN_DESTROYED:
        reader->call.note = (enum token)token;
        reader->call.note_value = varint_take(tokens);
        return true;
    default:
        return token_is_mark(token) && take_mark(reader, (enum token)token);
    }
}

HOT_INLINE void take_entry(struct recorded_call *call, struct decoded_shape *shape,
                           const uint8_t **tokens)
{
    call->shape = shape->meaning;
    call->result.got = GOT_AS_POSTED;
    call->note = 0;
    call->completions.count = 0;
    decode_arguments(tokens, shape->meaning.layout, &call->arguments);
    if (shape->meaning.layout & LAYOUT_COLLECTIVE)
        call->ordinal = shape->last_ordinal += call->arguments.ordinal_step;
}

HOT_INLINE void take_completion(struct call_reader *reader, uint64_t token, const uint8_t **tokens)
{
    uint64_t name = decode_request(tokens, reader->stream, reader->next_request);
    struct recorded_completion *completion = VECTOR_ADD(reader->call.completions);
    completion->request = name;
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
        decode_transfer(tokens, &result->transfer);
    else
        result->transfer.size_bytes = decode_size(tokens);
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
    reader->next_shape.place_count = 1;
    reader->last_team = 0;
    /* A block that starts in a pause says so. */
    reader->is_paused &= !reader->blocks.follows_loss;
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
    call->starts_thread = call->follows_loss = false;
    call->counts.count = 0;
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
                call->is_paused = reader->is_paused;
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
            reader->is_paused = false;
        } else {
            blocks->tokens = tokens;
            is_sound = take_rare_token(reader, token);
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
