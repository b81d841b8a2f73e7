#include "tests/support/tape.h"

#include "collector/rank_file.h"
#include "formats/file_io.h"
#include "formats/vector.h"
#include "merger/folder.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_THREADS = 4,
    SPARE_BYTES = 1024,
};

static const struct {
    const char *name;
    enum call_class call_class;
    uint32_t layout;
} calls[TAPE_CALL_COUNT] = {
    [TAPE_INIT] = {"MPI_Init", CLASS_STARTUP},
    [TAPE_FINALIZE] = {"MPI_Finalize", CLASS_SHUTDOWN},
    [TAPE_SEND] = {"MPI_Send", CLASS_SEND, LAYOUT_SENDS},
    [TAPE_RECV] = {"MPI_Recv", CLASS_RECEIVE, LAYOUT_RECEIVES},
    [TAPE_ISEND] = {"MPI_Isend", CLASS_SEND, LAYOUT_SENDS},
    [TAPE_IRECV] = {"MPI_Irecv", CLASS_RECEIVE, LAYOUT_RECEIVES},
    [TAPE_WAIT] = {"MPI_Wait", CLASS_WAIT, LAYOUT_AWAITS},
    [TAPE_WAITALL] = {"MPI_Waitall", CLASS_WAIT, LAYOUT_AWAITS},
    [TAPE_ALLREDUCE] = {"MPI_Allreduce", CLASS_COLLECTIVE, LAYOUT_COLLECTIVE},
    [TAPE_BARRIER] = {"MPI_Barrier", CLASS_COLLECTIVE, LAYOUT_COLLECTIVE},
    [TAPE_BSEND] = {"MPI_Bsend", CLASS_SEND, LAYOUT_SENDS},
    [TAPE_DETACH] = {"MPI_Buffer_detach", CLASS_WAIT},
    [TAPE_IPROBE] = {"MPI_Iprobe", CLASS_POLL, LAYOUT_PROBES},
    [TAPE_CREATE_GROUP] = {"MPI_Comm_create_group", CLASS_COMMUNICATOR},
    [TAPE_CREATE_INTER] = {"MPI_Intercomm_create", CLASS_COMMUNICATOR, LAYOUT_COLLECTIVE},
};

struct tape_shape {
    uint32_t token;
    uint64_t last_ordinal;
};

struct tape_thread {
    struct block_position position;
    uint64_t next_request;
    uint8_t *tokens;
    uint8_t *times;
    uint8_t *next_token;
    uint8_t *next_time;
    uint32_t shape_count;
    struct tape_shape shapes[TAPE_CALL_COUNT][TAPE_COMMUNICATORS];
};

struct tape {
    int fd;
    uint64_t size_bytes;
    size_t block_bytes;
    uint64_t heartbeat_time;
    struct recording_header header;
    struct block_packer *packer;
    bool is_defined[TAPE_CALL_COUNT];
    uint64_t ordinals[TAPE_COMMUNICATORS];
    ByteVector definitions;
    struct tape_thread threads[MAX_THREADS];
};

char *tape_call_name(enum tape_call_id id)
{
    return id < TAPE_FIRST_PLAIN ? g_strdup(calls[id].name)
                                 : g_strdup_printf("Plain%d", id - TAPE_FIRST_PLAIN);
}

struct tape *tape_open(const char *folder, struct tape_settings settings)
{
    struct tape *tape = g_new0(struct tape, 1);
    g_autofree char *path = rank_file_path(folder, settings.rank);
    tape->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (tape->fd < 0)
        g_error("cannot create %s", path);
    tape->size_bytes = sizeof tape->header;
    tape->block_bytes = settings.block_bytes ? settings.block_bytes : LIVE_COLUMN_BYTES;
    tape->packer = block_packer_new(2 * (tape->block_bytes + SPARE_BYTES) + MAX_DEFINITION_BYTES);
    tape->header = (struct recording_header){
        .state = RECORDING_FINISHED,
        .world_id = 1,
        .clock_id = settings.clock_id,
        .rank = settings.rank,
        .rank_count = settings.rank_count,
        .tick_shift = settings.tick_shift,
        .start_unix_ns = settings.start_unix_ns,
        .anchors[1] = {1000000, 1000000},
        .host = "synthetic",
    };
    g_strlcpy(tape->header.program, settings.program ? settings.program : "synthetic",
              sizeof tape->header.program);
    return tape;
}

static uint8_t *definition_room(struct tape *tape)
{
    VECTOR_RESERVE(tape->definitions, tape->definitions.count + MAX_DEFINITION_BYTES);
    return tape->definitions.items + tape->definitions.count;
}

void tape_define_communicator(struct tape *tape, struct communicator_definition made)
{
    uint8_t *end = encode_communicator_definition(definition_room(tape), &made);
    tape->definitions.count = (size_t)(end - tape->definitions.items);
}

static void write_block(struct tape *tape, const struct block_content *content)
{
    size_t size_bytes;
    const uint8_t *chunk = block_packer_pack(tape->packer, content, &size_bytes);
    if (!chunk || !write_at(tape->fd, chunk, size_bytes, tape->size_bytes))
        g_error("cannot write a block");
    tape->size_bytes += size_bytes;
}

uint64_t tape_flush(struct tape *tape, uint32_t thread)
{
    struct tape_thread *own = &tape->threads[thread];
    if (own->next_token == own->tokens)
        return tape->size_bytes;
    write_block(tape, &(struct block_content){(uint16_t)thread, own->position, own->tokens,
                                              (size_t)(own->next_token - own->tokens), own->times,
                                              (size_t)(own->next_time - own->times)});
    own->position.sequence++;
    own->position.first_time = own->position.last_time;
    own->position.first_request = own->next_request;
    own->next_token = own->tokens;
    own->next_time = own->times;
    own->shape_count = 0;
    memset(own->shapes, 0, sizeof own->shapes);
    return tape->size_bytes;
}

static void make_room(struct tape *tape, uint32_t thread)
{
    struct tape_thread *own = &tape->threads[thread];
    if (!own->tokens) {
        own->next_token = own->tokens = g_malloc(tape->block_bytes + SPARE_BYTES);
        own->next_time = own->times = g_malloc(tape->block_bytes + SPARE_BYTES);
    }
    if ((size_t)MAX(own->next_token - own->tokens, own->next_time - own->times) >=
        tape->block_bytes)
        tape_flush(tape, thread);
}

static void put_time(const struct tape *tape, struct tape_thread *own, int64_t time_ns)
{
    uint64_t time = (uint64_t)time_ns >> tape->header.tick_shift;
    if (time < own->position.last_time)
        g_error("time runs backwards at %" G_GINT64_FORMAT, time_ns);
    own->next_time = varint_put(own->next_time, time - own->position.last_time);
    own->position.last_time = time;
}

static struct tape_shape *shape_of(struct tape *tape, const struct tape_call *call)
{
    struct tape_thread *own = &tape->threads[call->thread];
    struct tape_shape *shape = &own->shapes[call->id][call->communicator];
    if (!tape->is_defined[call->id]) {
        g_autofree char *name = tape_call_name(call->id);
        uint8_t *end = encode_call_definition(definition_room(tape), call->id,
                                              calls[call->id].call_class, name);
        tape->definitions.count = (size_t)(end - tape->definitions.items);
        tape->is_defined[call->id] = true;
    }
    if (!shape->token) {
        bool has_communicator = calls[call->id].layout & ~LAYOUT_AWAITS || call->communicator;
        shape->token = TOKEN_FIRST_ENTRY + own->shape_count++;
        own->next_token = encode_shape(
            own->next_token,
            &(struct shape_definition){
                .call = call->id,
                .place_count = 1,
                .layout = calls[call->id].layout,
                .communicator = has_communicator ? MAX(call->communicator, WORLD_COMMUNICATOR) : 0,
                .operation = call->id == TAPE_ALLREDUCE ? OPERATION_SUM : OPERATION_NONE,
            });
    }
    return shape;
}

static void put_completion(struct tape *tape, uint32_t thread, const struct tape_completion *done)
{
    struct tape_thread *own = &tape->threads[thread];
    make_room(tape, thread);
    uint8_t *to = encode_token(own->next_token, done->token ? done->token : TOKEN_COMPLETED);
    to = encode_request(to, request_name(thread, own->next_request),
                        request_name(done->thread, done->request));
    if (done->has_result)
        to = encode_transfer(encode_token(to, TOKEN_GOT), done->peer, done->tag, done->size_bytes);
    own->next_token = to;
}

uint64_t tape_add(struct tape *tape, struct tape_call call)
{
    struct tape_thread *own = &tape->threads[call.thread];
    make_room(tape, call.thread);
    struct tape_shape *shape = shape_of(tape, &call);
    own->next_token = varint_put(own->next_token, shape->token);
    if (calls[call.id].layout & (LAYOUT_SENDS | LAYOUT_RECEIVES | LAYOUT_PROBES))
        own->next_token = encode_transfer(own->next_token, call.peer, call.tag, call.size_bytes);
    if (calls[call.id].layout & LAYOUT_COLLECTIVE) {
        uint64_t ordinal = tape->ordinals[call.communicator]++;
        own->next_token = encode_collective(own->next_token, ordinal - shape->last_ordinal,
                                            PEER_NONE, call.size_bytes, call.size_bytes);
        shape->last_ordinal = ordinal;
    }
    put_time(tape, own, call.begin_ns);
    if (call.end_ns == TAPE_NEVER)
        return 0;

    for (size_t index = 0; index < call.completion_count; index++)
        put_completion(tape, call.thread, &call.completions[index]);
    bool opens_request = call.id == TAPE_ISEND || call.id == TAPE_IRECV;
    own->next_token =
        encode_token(own->next_token, opens_request ? TOKEN_LEAVE_REQUEST : TOKEN_LEAVE);
    put_time(tape, own, call.end_ns);
    return opens_request ? own->next_request++ : 0;
}

void tape_kill(struct tape *tape, int64_t time_ns)
{
    tape->header.state = RECORDING_RUNNING;
    tape->heartbeat_time = (uint64_t)time_ns >> tape->header.tick_shift;
}

void tape_close(struct tape *tape)
{
    for (uint32_t thread = 0; thread < MAX_THREADS; thread++) {
        tape_flush(tape, thread);
        g_free(tape->threads[thread].tokens);
        g_free(tape->threads[thread].times);
    }
    write_block(tape, &(struct block_content){.stream = DEFINITIONS_STREAM,
                                              .position.last_time = tape->heartbeat_time,
                                              .tokens = tape->definitions.items,
                                              .token_bytes = tape->definitions.count});
    tape->header.final_bytes = tape->size_bytes;
    seal_recording_header(&tape->header);
    if (!write_at(tape->fd, &tape->header, sizeof tape->header, 0) || close(tape->fd) != 0)
        g_error("cannot finish a recording");
    block_packer_free(tape->packer);
    g_free(tape->definitions.items);
    g_free(tape);
}
