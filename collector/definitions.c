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

static void unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define LOCK_DEFINITIONS                                                                           \
    HOLD_SIGNALS;                                                                                  \
    CLEANUP(unlock) __attribute__((unused)) int locked_ = pthread_mutex_lock(&lock)

bool definitions_open(void)
{
    return stream_open(&stream, DEFINITIONS_STREAM, DEFINITIONS_BLOCK_BYTES, SPARE_BYTES, 0);
}

void definitions_close(void)
{
    LOCK_DEFINITIONS;
    stream_flush(&stream);
}

void definitions_beat(uint64_t time)
{
    *(volatile uint64_t *)&stream.live->position.last_time = time;
}

/* These need the lock. A thread's stack may be too small for the buffers. */
static uint8_t definition[MAX_DEFINITION_BYTES];
static char fact_value[MAX_DEFINITION_TEXT];

static void add_leaving(size_t free_bytes, const uint8_t *end)
{
    size_t size_bytes = (size_t)(end - definition);
    if (rank_file_is_open() && (stream_has_room(&stream) || stream_flush(&stream) ||
                                stream.next_token + size_bytes + free_bytes <=
                                    stream_tokens(&stream) + DEFINITIONS_BLOCK_BYTES))
        stream_commit(&stream, mempcpy(stream.next_token, definition, size_bytes));
}

static void add(const uint8_t *end)
{
    add_leaving(BYTES_FOR_CALLS, end);
}

void definitions_add_call(uint32_t id, enum call_class call_class, const char *name)
{
    if (atomic_exchange(&is_call_defined[id], true))
        return;
    LOCK_DEFINITIONS;
    add_leaving(0, encode_call_definition(definition, id, call_class, name));
}

void definitions_add_module(uint32_t id, const uint8_t *build_id, size_t build_id_bytes,
                            const char *path)
{
    LOCK_DEFINITIONS;
    add(encode_module_definition(definition, id, build_id, build_id_bytes, path));
}

void definitions_add_text(enum definition_type type, uint32_t id, const char *name,
                          const char *text)
{
    LOCK_DEFINITIONS;
    add(encode_text_definition(definition, type, id, name, text));
}

void definitions_add_fact(int thread, const char *name, const char *format, ...)
{
    LOCK_DEFINITIONS;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fact_value, sizeof fact_value, format, arguments);
    va_end(arguments);
    add(encode_text_definition(definition, DEFINITION_FACT, (uint32_t)(thread + 1), name,
                               fact_value));
}

void definitions_add_communicator(const struct communicator_definition *made)
{
    LOCK_DEFINITIONS;
    add(encode_communicator_definition(definition, made));
}
