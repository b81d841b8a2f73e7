#include "analysis/export/perfetto/packets.h"

#include "formats/file_io.h"

#include <errno.h>

enum {
    TRACE_PACKET = 1,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
    TRACK_UUID = 1,
    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_TRACK = 11,
    ARGUMENT_NAME = 1,
    ARGUMENT_INTEGER = 4,
    ARGUMENT_TEXT = 6,
    INTERNED_SOURCE = 4,
    ENTRY_ID = 1,
    ENTRY_NAME = 2,
    SOURCE_FUNCTION = 3,
    SOURCE_LINE = 4,
};

enum {
    FLUSH_BYTES = 256 << 10,
};

HOT_INLINE uint8_t *put_packet(struct packets *packets, uint8_t *to, unsigned flags)
{
    to = wire_open(to, TRACE_PACKET);
    packets->packet_start = (size_t)(to - packets->out.items);
    return wire_number(wire_number(to, PACKET_SEQUENCE, 1), PACKET_FLAGS, flags);
}

static void open_packet(struct packets *packets, unsigned flags)
{
    wire_commit(&packets->out, put_packet(packets, wire_reserve(&packets->out, 3), flags));
}

void packets_flush(struct packets *packets)
{
    if (!packets->failure &&
        !write_at(packets->fd, packets->out.items, packets->out.count, packets->offset))
        packets->failure = errno;
    packets->offset += packets->out.count;
    packets->out.count = 0;
}

void packets_close(struct packets *packets)
{
    protobuf_close(&packets->out, packets->body_start);
    protobuf_close(&packets->out, packets->packet_start);
    if (packets->out.count >= FLUSH_BYTES)
        packets_flush(packets);
}

void packets_start(struct packets *packets)
{
    open_packet(packets, FLAG_STATE_CLEARED);
    protobuf_close(&packets->out, packets->packet_start);
}

static size_t open_entry(struct packets *packets, unsigned table, uint64_t id, const char *name)
{
    open_packet(packets, FLAG_NEEDS_STATE);
    packets->body_start = protobuf_open(&packets->out, PACKET_INTERNED);
    size_t entry = protobuf_open(&packets->out, table);
    protobuf_number(&packets->out, ENTRY_ID, id);
    protobuf_text(&packets->out, ENTRY_NAME, name);
    return entry;
}

void packets_intern(struct packets *packets, enum interned table, uint64_t id, const char *name)
{
    protobuf_close(&packets->out, open_entry(packets, table, id, name));
    packets_close(packets);
}

uint64_t packets_intern_source(struct packets *packets, const char *file, const char *function,
                               uint32_t line)
{
    size_t entry = open_entry(packets, INTERNED_SOURCE, ++packets->source_count, file);
    protobuf_text(&packets->out, SOURCE_FUNCTION, function);
    protobuf_number(&packets->out, SOURCE_LINE, line);
    protobuf_close(&packets->out, entry);
    packets_close(packets);
    return packets->source_count;
}

uint64_t packets_open_track(struct packets *packets)
{
    open_packet(packets, 0);
    packets->body_start = protobuf_open(&packets->out, PACKET_TRACK);
    protobuf_number(&packets->out, TRACK_UUID, ++packets->track_count);
    return packets->track_count;
}

void packets_open_event(struct packets *packets, int64_t time_ns, uint64_t track,
                        enum event_type type)
{
    uint8_t *to = put_packet(packets, wire_reserve(&packets->out, 7), FLAG_NEEDS_STATE);
    to = wire_open(wire_number(to, PACKET_TIMESTAMP, (uint64_t)time_ns), PACKET_EVENT);
    packets->body_start = (size_t)(to - packets->out.items);
    wire_commit(&packets->out, wire_number(wire_number(to, EVENT_TYPE, type), EVENT_TRACK, track));
}

void packets_add_argument(struct packets *packets, uint64_t name, int64_t value)
{
    uint8_t *start = wire_open(wire_reserve(&packets->out, 3), EVENT_ARGUMENT);
    uint8_t *end =
        wire_number(wire_number(start, ARGUMENT_NAME, name), ARGUMENT_INTEGER, (uint64_t)value);
    start[-1] = (uint8_t)(end - start);
    wire_commit(&packets->out, end);
}

void packets_add_text(struct packets *packets, uint64_t name, const char *value)
{
    size_t argument = protobuf_open(&packets->out, EVENT_ARGUMENT);
    protobuf_number(&packets->out, ARGUMENT_NAME, name);
    protobuf_text(&packets->out, ARGUMENT_TEXT, value);
    protobuf_close(&packets->out, argument);
}
