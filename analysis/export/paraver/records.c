/* Writes the lines of a .prv. Each core takes a window of time, and compresses it as a gzip member
 * of its own. */
#include "analysis/export/paraver/cut.h"
#include "formats/endings.h"
#include "formats/file_io.h"
#include "formats/gzip.h"
#include "merger/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_WRITERS = 8,
    LINE_BYTES = 320, /* the most, apart from events */
    EVENT_BYTES = 40,
    LOCATION_BYTES = 32,
    KNOWN_FIELDS = 127,
    PREFETCH_ENTRIES = 8, /* in the order of time, rows and payloads come at random */
};

/* ":cpu:application:task:thread", with the CPU that the row most likely has. */
struct location {
    uint32_t cpu;
    char text[LOCATION_BYTES + 10];
    uint8_t cpu_length;
    uint8_t length;
};

struct writing {
    const struct cut *cut;
    struct time_sort *sort;
    struct location *locations; /* by row */
    int fd;
    bool is_gzipped;
    _Atomic int failure;
    GMutex lock;
    GCond turned;
    uint64_t turn;
    uint64_t size_bytes;
};

/* The values of eight digits, the first in the lowest byte. */
HOT_INLINE uint64_t split_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - high * 100) << 16;
    high = (twos * 103 >> 10) & 0x000f000f000f000f;
    return high | (twos - high * 10) << 8;
}

HOT_INLINE uint8_t *put_short_number(uint8_t *to, uint64_t number)
{
    uint64_t digits = split_digits(number);
    unsigned zero_bits = (unsigned)__builtin_ctzll(digits | 1ULL << 56) & 56;
    store_u64(to, (digits | 0x3030303030303030) >> zero_bits);
    return to + 8 - zero_bits / 8;
}

HOT_INLINE uint8_t *put_eight_digits(uint8_t *to, uint64_t number)
{
    store_u64(to, split_digits(number % 100000000) | 0x3030303030303030);
    return to + 8;
}

HOT_INLINE uint8_t *put_number(uint8_t *to, uint64_t number)
{
    if (number < 100000000)
        return put_short_number(to, number);
    uint64_t high = number / 100000000;
    to = LIKELY(high < 100000000) ? put_short_number(to, high)
                                  : put_eight_digits(put_short_number(to, high / 100000000), high);
    return put_eight_digits(to, number);
}

HOT_INLINE uint8_t *put_field(uint8_t *to, uint64_t number)
{
    *to = ':';
    return put_number(to + 1, number);
}

/* A field's text, for a number that comes again and again. */
struct known_field {
    uint64_t number; /* plus 1 */
    uint8_t text[15];
    uint8_t length;
};

/* By their numbers' remainders. A time has one for all but its last eight digits. */
struct known_fields {
    struct known_field times[KNOWN_FIELDS];
    struct known_field others[KNOWN_FIELDS];
};

RARE static void learn_field(struct known_field *known, uint64_t number)
{
    uint8_t text[4 * sizeof number] = {0};
    known->number = number + 1;
    known->length = (uint8_t)(put_field(text, number) - text);
    memcpy(known->text, text, sizeof known->text);
}

/* `number` has at most 14 digits. */
HOT_INLINE uint8_t *put_known_field(uint8_t *to, struct known_field *fields, uint64_t number)
{
    struct known_field *known = &fields[number % KNOWN_FIELDS];
    if (UNLIKELY(known->number != number + 1))
        learn_field(known, number);
    memcpy(to, (const uint8_t *)known + offsetof(struct known_field, text), sizeof known->text + 1);
    return to + known->length;
}

HOT_INLINE uint8_t *put_time(uint8_t *to, struct known_fields *known, int64_t time_ns)
{
    uint64_t number = (uint64_t)MAX(time_ns, 0), high = number / 100000000;
    return high ? put_eight_digits(put_known_field(to, known->times, high), number)
                : put_field(to, number);
}

HOT_INLINE uint8_t *put_signed_field(uint8_t *to, uint64_t number, bool is_negative)
{
    *to++ = ':';
    if (number < 10) {
        *to = (uint8_t)('0' + number);
        return to + 1;
    }
    *to = '-';
    return put_number(to + is_negative, is_negative ? -number : number);
}

HOT_INLINE uint8_t *put_location(uint8_t *to, uint32_t cpu, const struct location *location)
{
    size_t skipped = cpu == location->cpu ? 0 : location->cpu_length;
    to = skipped ? put_field(to, cpu) : to;
    memcpy(to, location->text + skipped, LOCATION_BYTES);
    return to + location->length - skipped;
}

HOT_INLINE uint8_t *put_line(uint8_t *to, struct known_fields *known,
                             const struct location *locations, uint32_t row,
                             const struct foreign_record *record)
{
    *to++ = record->stream == FOREIGN_STATES ? '1' : record->stream == FOREIGN_EVENTS ? '2' : '3';
    to = put_location(to, record->cpu, &locations[row]);
    if (record->stream == FOREIGN_STATES) {
        to = put_time(put_time(to, known, record->time_ns), known, record->end_ns);
        to = put_signed_field(to, record->state, false);
    } else if (record->stream == FOREIGN_EVENTS) {
        to = put_time(to, known, record->time_ns);
        for (const struct foreign_event *event = record->events, *end = event + record->event_count;
             event < end; event++)
            to = put_signed_field(put_known_field(to, known->others, event->type), event->value,
                                  event->is_negative);
    } else {
        const struct foreign_message *message = &record->message;
        to = put_time(to, known, message->logical_send_ns);
        to = put_time(to, known, message->physical_send_ns);
        to = put_location(to, message->receiver_cpu, &locations[message->receiver_row]);
        to = put_time(to, known, message->logical_receive_ns);
        to = put_time(to, known, message->physical_receive_ns);
        to = put_signed_field(to, (uint64_t)message->size_bytes, message->size_bytes < 0);
        to = put_signed_field(to, (uint64_t)message->tag, message->tag < 0);
    }
    *to = '\n';
    return to + 1;
}

static void format_window(const struct location *locations, const struct sort_window *window,
                          ForeignEventVector *events, ByteVector *text)
{
    const uint8_t *payloads = window->bytes.items;
    size_t size_bytes = 0;
    struct known_fields known = {0};
    VECTOR_RESERVE(*text, (size_t)LINE_BYTES);
    g_assert(text->items);
    for (const struct sort_entry *entry = window->entries.items,
                                 *end = entry + window->entries.count;
         entry < end; entry++) {
        if (LIKELY(end - entry > PREFETCH_ENTRIES)) {
            __builtin_prefetch(&locations[entry[PREFETCH_ENTRIES].address / FOREIGN_STREAMS]);
            __builtin_prefetch(payloads + entry[PREFETCH_ENTRIES].offset);
        }
        const uint8_t *payload = payloads + entry->offset;
        size_t most_bytes = LINE_BYTES + EVENT_BYTES / 2 * varint_take(&payload);
        VECTOR_RESERVE(*text, size_bytes + most_bytes);
        struct foreign_record record;
        record.time_ns = entry->time_ns;
        record.stream = entry->address % FOREIGN_STREAMS;
        foreign_payload_take(payload, &record, events);
        size_bytes = (size_t)(put_line(text->items + size_bytes, &known, locations,
                                       entry->address / FOREIGN_STREAMS, &record) -
                              text->items);
    }
    text->count = size_bytes;
}

/* Turns are taken in order. Only the place is settled in turn, so that writes may overlap. */
static void write_in_turn(struct writing *writing, uint64_t turn, const ByteVector *text,
                          ByteVector *packed)
{
    if (writing->is_gzipped)
        gzip_compress(text, packed);
    const ByteVector *bytes = writing->is_gzipped ? packed : text;
    g_mutex_lock(&writing->lock);
    while (writing->turn != turn)
        g_cond_wait(&writing->turned, &writing->lock);
    uint64_t offset = writing->size_bytes;
    writing->size_bytes += bytes->count;
    writing->turn++;
    g_cond_broadcast(&writing->turned);
    g_mutex_unlock(&writing->lock);
    if (!write_at(writing->fd, bytes->items, bytes->count, offset))
        writing->failure = errno;
}

static void write_windows(struct tasks *tasks, void *data)
{
    (void)tasks;
    struct writing *writing = data;
    CLEANUP(sort_window_release) struct sort_window window = {0};
    CLEANUP(bytes_release) ByteVector text = {0};
    CLEANUP(bytes_release) ByteVector packed = {0};
    ForeignEventVector events = {0};
    while (!writing->failure && time_sort_next(writing->sort, 0, &window)) {
        format_window(writing->locations, &window, &events, &text);
        write_in_turn(writing, window.number + 1, &text, &packed);
        progress_advance(writing->cut->progress, window.piece_count);
    }
    g_free(events.items);
}

static struct location *list_locations(const struct cut *cut)
{
    const struct paraver_trace *trace = cut->trace;
    struct location *locations = g_new0(struct location, trace->timeline->row_count);
    for (uint32_t row = 0; row < trace->timeline->row_count; row++) {
        uint32_t rank = trace->threads[row].rank;
        locations[row].cpu = trace->threads[row].cpu ? trace->threads[row].cpu : row + 1;
        locations[row].length =
            (uint8_t)g_snprintf(locations[row].text, sizeof locations->text, ":%u:%u:%u:%u",
                                locations[row].cpu, cut->tasks[rank].application,
                                cut->tasks[rank].task, row - trace->tasks[rank].first_row + 1);
        locations[row].cpu_length = (uint8_t)(strcspn(locations[row].text + 1, ":") + 1);
    }
    return locations;
}

bool cut_write_records(const struct cut *cut, const char *path, GError **error)
{
    g_autoptr(LogStore) sorted = cut_sort(cut, error);
    if (!sorted)
        return false;
    g_autofree struct location *locations = list_locations(cut);
    struct writing writing = {cut, &sorted->sort, locations,
                              open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666),
                              path_has_ending(path, ".gz")};
    if (writing.fd < 0)
        return fail_with_errno(error, path);
    g_autoptr(GString) header = cut_header(cut);
    CLEANUP(bytes_release) ByteVector packed = {0};
    write_in_turn(&writing, 0, &(ByteVector){(uint8_t *)header->str, header->len}, &packed);
    progress_begin(cut->progress, "writing", time_sort_piece_count(&sorted->sort, 0));
    workers_run(MAX_WRITERS, write_windows, &writing);
    g_cond_clear(&writing.turned);
    if (close(writing.fd) != 0)
        return fail_with_errno(error, path);
    errno = writing.failure ? writing.failure : sorted->sort.failure;
    return !errno || fail_with_errno(error, path);
}
