#include "collector/marks.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/handle_map.h"
#include "collector/threads.h"

#include <errno.h>
#include <stdio.h>

enum {
    MAX_LABELS = 1 << 16,
    MAX_LABEL_BYTES = 256,
};

static struct handle_map labels = HANDLE_MAP_INITIALIZER;
static _Atomic uint32_t label_count;

static uint32_t define_label(uint64_t hash, const char *name, size_t length)
{
    static const char others[] = "[further names]";
    uint32_t label = (uint32_t)handle_map_get(&labels, hash);
    if (label)
        return label;
    if (label_count >= MAX_LABELS && name != others)
        return define_label(0, others, strlen(others));
    char text[MAX_LABEL_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)(length < sizeof text ? length : sizeof text), name);
    label = ++label_count;
    definitions_add_text(DEFINITION_LABEL, label, NULL, text);
    handle_map_set(&labels, hash, label);
    return label;
}

static uint32_t label_of(struct recorder *recorder, const char *name, size_t length)
{
    uint64_t hash = hash_bytes(name, length, 0);
    struct label_note *note = &recorder->label_notes[hash % LABEL_NOTES];
    if (note->hash != hash)
        *note = (struct label_note){hash, define_label(hash, name, length)};
    return note->label;
}

void marks_add(enum token token, const char *name, size_t length, double value)
{
    int saved_errno = errno;
    struct recorder *recorder = recorder_of_thread();
    if (recorder && recorder_hold(recorder, __builtin_frame_address(0))) {
        struct stream *stream = &recorder->stream;
        if (recorder_make_room(recorder)) {
            uint8_t *to = varint_put(encode_token(stream->next_token, token),
                                     label_of(recorder, name, length));
            if (token == TOKEN_VALUE)
                to = varint_put(to, stream->is_paused ? 0 : load_u64((const uint8_t *)&value));
            stream_put_time(stream, clock_now());
            stream_commit(stream, to);
        }
        recorder_let_go(recorder);
    }
    errno = saved_errno;
}

void marks_pause(bool is_on)
{
    if (pause_is_on() == is_on)
        return;
    int saved_errno = errno;
    struct recorder *recorder = recorder_of_thread();
    pause_set(is_on);
    if (recorder && recorder_hold(recorder, __builtin_frame_address(0))) {
        recorder_make_room_at(recorder, UINT64_MAX);
        recorder_let_go(recorder);
    }
    errno = saved_errno;
}
