#include "collector/definitions.h"

#include "collector/signals.h"
#include "collector/stream.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    DEFINITIONS_BLOCK_BYTES = 64 << 10,
    /* A block's second half serves once the file is full. Totals need their calls' names most. */
    SPARE_BYTES = DEFINITIONS_BLOCK_BYTES / 2,
    BYTES_FOR_CALLS = 12 << 10,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream stream;
static atomic_bool is_call_defined[MAX_CALL_ID + 1];

bool definitions_open(void)
{
    return stream_open(&stream, DEFINITIONS_STREAM, DEFINITIONS_BLOCK_BYTES, SPARE_BYTES, 0);
}

void definitions_close(void)
{
    HOLD_SIGNALS;
    pthread_mutex_lock(&lock);
    stream_flush(&stream);
    pthread_mutex_unlock(&lock);
}

void definitions_beat(uint64_t time)
{
    *(volatile uint64_t *)&stream.live->position.last_time = time;
}

static void add_leaving(size_t free_bytes, const uint8_t *definition, const uint8_t *end)
{
    size_t size_bytes = (size_t)(end - definition);
    HOLD_SIGNALS;
    pthread_mutex_lock(&lock);
    if (rank_file_is_open() && (stream_has_room(&stream) || stream_flush(&stream) ||
                                stream.next_token + size_bytes + free_bytes <=
                                    stream_tokens(&stream) + DEFINITIONS_BLOCK_BYTES))
        stream_commit(&stream, mempcpy(stream.next_token, definition, size_bytes));
    pthread_mutex_unlock(&lock);
}

static void add(const uint8_t *definition, const uint8_t *end)
{
    add_leaving(BYTES_FOR_CALLS, definition, end);
}

void definitions_add_call(uint32_t id, enum call_class call_class, const char *name)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    if (!atomic_exchange(&is_call_defined[id], true))
        add_leaving(0, definition, encode_call_definition(definition, id, call_class, name));
}

void definitions_add_module(uint32_t id, const uint8_t *build_id, size_t build_id_bytes,
                            const char *path)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    add(definition, encode_module_definition(definition, id, build_id, build_id_bytes, path));
}

void definitions_add_text(enum definition_type type, uint32_t id, const char *name,
                          const char *text)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    add(definition, encode_text_definition(definition, type, id, name, text));
}

void definitions_add_fact(int thread, const char *name, const char *format, ...)
{
    char value[MAX_DEFINITION_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    definitions_add_text(DEFINITION_FACT, (uint32_t)(thread + 1), name, value);
}

void definitions_add_communicator(const struct communicator_definition *made)
{
    uint8_t definition[MAX_DEFINITION_BYTES];
    add(definition, encode_communicator_definition(definition, made));
}
