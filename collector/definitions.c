#include "collector/definitions.h"

#include "collector/heartbeat.h"
#include "collector/signals.h"
#include "collector/stream.h"

#include <pthread.h>

enum {
    DEFINITIONS_BLOCK_BYTES = 32 << 10,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream stream;
static atomic_bool is_call_defined[MAX_CALL_ID + 1];

bool definitions_open(void)
{
    if (!stream_open(&stream, DEFINITIONS_STREAM, DEFINITIONS_BLOCK_BYTES, MAX_DEFINITION_BYTES, 0))
        return false;
    heartbeat_start(&stream.live->position.last_time);
    return true;
}

void definitions_close(void)
{
    heartbeat_stop();
    HOLD_SIGNALS;
    pthread_mutex_lock(&lock);
    stream_flush(&stream);
    pthread_mutex_unlock(&lock);
}

static void add(const uint8_t *definition, const uint8_t *end)
{
    HOLD_SIGNALS;
    pthread_mutex_lock(&lock);
    if (rank_file_is_open() && (stream_has_room(&stream) || stream_flush(&stream)))
        stream_commit(&stream, mempcpy(stream.next_token, definition, (size_t)(end - definition)));
    pthread_mutex_unlock(&lock);
}

void definitions_add_call(uint32_t id, enum call_class call_class, const char *name)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    if (!atomic_exchange(&is_call_defined[id], true))
        add(definition, encode_call_definition(definition, id, call_class, name));
}

void definitions_add_module(uint32_t id, const uint8_t *build_id, size_t build_id_bytes,
                            const char *path)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    add(definition, encode_module_definition(definition, id, build_id, build_id_bytes, path));
}

void definitions_add_script(uint32_t id, const char *function, const char *path)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    add(definition, encode_script_definition(definition, id, function, path));
}

void definitions_add_communicator(const struct communicator_definition *made)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    add(definition, encode_communicator_definition(definition, made));
}
