/* The records of a foreign trace, and a row's logs of them. In a block, a record is the step from
 * the time before and a payload, whose own times count from the record's. */
#pragma once

#include "formats/append_file.h"
#include "formats/foreign_layout.h"
#include "formats/timeline.h"
#include "formats/varint.h"

#define FOREIGN_END_NS INT64_MAX /* the time of the record after the last */

enum {
    FOREIGN_BASE_TYPE = 50000000, /* types are stored as steps, and most are near this one */
    FOREIGN_EVENT_BYTES = 2 * VARINT_SLACK,
    FOREIGN_PAYLOAD_BYTES = 10 * VARINT_SLACK, /* the most, apart from events */
};

struct foreign_event {
    uint32_t type;
    bool is_negative; /* `value` is then in two's complement */
    uint64_t value;
};

typedef VECTOR(struct foreign_event) ForeignEventVector;

struct foreign_message {
    uint32_t sender_row;
    uint32_t receiver_row;
    uint32_t sender_cpu;
    uint32_t receiver_cpu;
    int64_t logical_send_ns;
    int64_t physical_send_ns;
    int64_t logical_receive_ns;
    int64_t physical_receive_ns;
    int64_t size_bytes;
    int64_t tag;
};

struct foreign_record {
    int64_t time_ns; /* see enum foreign_stream */
    enum foreign_stream stream;
    uint32_t cpu; /* from 1 across all nodes; 0 is unknown */
    union {
        struct {
            int64_t end_ns; /* some traces have it before the start */
            uint64_t state;
        };
        struct {
            const struct foreign_event *events;
            size_t event_count;
        };
        struct foreign_message message;
    };
};

HOT_INLINE size_t foreign_payload_bound(const struct foreign_record *record)
{
    return FOREIGN_PAYLOAD_BYTES +
           (record->stream == FOREIGN_EVENTS ? record->event_count * FOREIGN_EVENT_BYTES : 0);
}

HOT_INLINE uint8_t *foreign_payload_put(uint8_t *to, const struct foreign_record *record)
{
    int64_t time_ns = record->time_ns;
    if (record->stream == FOREIGN_STATES) {
        to = varint_put_signed(to, record->end_ns - time_ns);
        return varint_put(varint_put(to, record->cpu), record->state);
    }
    if (record->stream == FOREIGN_EVENTS) {
        const struct foreign_event *event = record->events, *end = event + record->event_count;
        to = varint_put(varint_put(to, record->cpu), record->event_count);
        for (int64_t type = FOREIGN_BASE_TYPE; event < end; type = event++->type) {
            to = varint_put_signed(to, (event->type - type) * 2 + event->is_negative);
            to = varint_put(to, event->value);
        }
        return to;
    }
    const struct foreign_message *message = &record->message;
    to = varint_put(varint_put(to, message->sender_row), message->receiver_row);
    to = varint_put(varint_put(to, message->sender_cpu), message->receiver_cpu);
    to = varint_put_signed(to, message->logical_send_ns - time_ns);
    to = varint_put_signed(to, message->physical_send_ns - time_ns);
    to = varint_put_signed(to, message->logical_receive_ns - time_ns);
    to = varint_put_signed(to, message->physical_receive_ns - time_ns);
    return varint_put_signed(varint_put_signed(to, message->size_bytes), message->tag);
}

/* `record` has its time and its stream. Its events go into `events`. Returns what follows. */
HOT_INLINE const uint8_t *foreign_payload_take(const uint8_t *from, struct foreign_record *record,
                                               ForeignEventVector *events)
{
    int64_t time_ns = record->time_ns;
    if (record->stream == FOREIGN_STATES) {
        record->end_ns = time_ns + varint_take_signed(&from);
        record->cpu = (uint32_t)varint_take(&from);
        record->state = varint_take(&from);
        return from;
    }
    if (record->stream == FOREIGN_EVENTS) {
        record->cpu = (uint32_t)varint_take(&from);
        size_t count = record->event_count = varint_take(&from);
        VECTOR_RESERVE(*events, count);
        struct foreign_event *items = events->items;
        record->events = items;
        int64_t type = FOREIGN_BASE_TYPE;
        for (size_t index = 0; index < count; index++) {
            int64_t step = varint_take_signed(&from);
            type += step >> 1;
            items[index] = (struct foreign_event){(uint32_t)type, step & 1, varint_take(&from)};
        }
        return from;
    }
    struct foreign_message *message = &record->message;
    message->sender_row = (uint32_t)varint_take(&from);
    message->receiver_row = (uint32_t)varint_take(&from);
    message->sender_cpu = (uint32_t)varint_take(&from);
    message->receiver_cpu = (uint32_t)varint_take(&from);
    message->logical_send_ns = time_ns + varint_take_signed(&from);
    message->physical_send_ns = time_ns + varint_take_signed(&from);
    message->logical_receive_ns = time_ns + varint_take_signed(&from);
    message->physical_receive_ns = time_ns + varint_take_signed(&from);
    message->size_bytes = varint_take_signed(&from);
    message->tag = varint_take_signed(&from);
    record->cpu = record->stream == FOREIGN_SENDS ? message->sender_cpu : message->receiver_cpu;
    return from;
}

/* A zeroed one is empty, and so is a finished one. */
struct foreign_log_writer {
    ByteVector bytes;
    int64_t last_ns;
    int64_t reach_ns;
    VECTOR(struct foreign_block) blocks;
};

/* Times must not go back. The second takes a payload, after which 16 bytes must be readable. */
void foreign_log_add(struct foreign_log_writer *writer, struct append_file *file,
                     const struct foreign_record *record);
void foreign_log_add_payload(struct foreign_log_writer *writer, struct append_file *file,
                             enum foreign_stream stream, int64_t time_ns, const uint8_t *payload,
                             size_t size_bytes);
struct record_list foreign_log_finish(struct foreign_log_writer *writer, struct append_file *file);
void foreign_log_writer_release(struct foreign_log_writer *writer);

/* Starts zeroed, and may be started again. Free `events.items` after the last use. */
struct foreign_log {
    struct foreign_record record; /* its time is FOREIGN_END_NS after the last */
    const uint8_t *next;
    const uint8_t *end;
    ForeignEventVector events;
    const struct timeline *timeline;
    struct record_list blocks;
    uint64_t next_block;
};

/* Goes to the first record at or after `from_ns`, or to the first state that lasts past it. */
void foreign_log_start(struct foreign_log *log, const struct timeline *timeline,
                       struct record_list blocks, enum foreign_stream stream, int64_t from_ns);
bool foreign_log_load(struct foreign_log *log);

HOT_INLINE void foreign_log_advance(struct foreign_log *log)
{
    if (UNLIKELY(log->next >= log->end) && !foreign_log_load(log))
        return;
    const uint8_t *from = log->next;
    log->record.time_ns += varint_take_signed(&from);
    log->next = foreign_payload_take(from, &log->record, &log->events);
}

/* All zeros for a timeline without one. */
struct foreign_trace foreign_trace_of(const struct timeline *timeline);
