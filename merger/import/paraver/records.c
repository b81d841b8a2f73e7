/* Parses the records of a .prv, a chunk on each core. */
#include "merger/import/paraver/prv.h"
#include "merger/time_sort.h"
#include "merger/workers.h"

#include <sys/stat.h>

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))
#define BAD_OBJECT "the record names an application, task or thread that the header does not have"
#define BAD_TIME "a time is past the limit of 2^61 ns"

enum {
    MAX_PARSERS = 8, /* each holds a chunk, and more would wait for the file */
};

struct body {
    struct prv *prv;
    struct lines *lines;
    struct time_sort sort;
    GMutex lock;                  /* guards `lines` and all below */
    VECTOR(uint32_t) line_counts; /* by chunk; of a faulty one, the lines up to the fault */
    size_t faulty_chunk;
    const char *fault;
    uint64_t read_bytes;
};

struct parser {
    const struct prv *prv;
    struct sort_batch batch;
    struct foreign_event *events;
    uint64_t most_time;
    int64_t last_ns;
    bool has_states;
};

/* Once a field is not as it should be, `is_bad` stays set and `at` stays within the line. */
struct fields {
    const uint8_t *at;
    bool is_bad;
};

/* `digits` holds the values of eight characters, the first in its lowest byte. */
HOT_INLINE uint64_t join_digits(uint64_t digits)
{
    digits = (digits * (10 * 256 + 1)) >> 8 & 0x00ff00ff00ff00ff;
    digits = (digits * (100 * 65536 + 1)) >> 16 & 0x0000ffff0000ffff;
    return (digits * (10000ULL << 32 | 1)) >> 32;
}

HOT_INLINE unsigned count_digits(uint64_t digits)
{
    uint64_t others = ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
    return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

RARE static struct fields take_long_number(struct fields in, uint64_t *number)
{
    const char *at = (const char *)in.at;
    in.is_bad |= !take_decimal(&at, UINT64_MAX, number);
    return (struct fields){(const uint8_t *)at, in.is_bad};
}

HOT_INLINE uint64_t take_number(struct fields *in)
{
    static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    uint64_t digits = load_u64(in->at) ^ EACH_BYTE('0');
    unsigned count = count_digits(digits);
    if (count < 8) {
        in->is_bad |= !count;
        in->at += count;
        return join_digits(digits << 8 << (56 - 8 * count));
    }
    uint64_t more = load_u64(in->at + 8) ^ EACH_BYTE('0');
    count = count_digits(more);
    if (UNLIKELY(count == 8)) {
        uint64_t number;
        *in = take_long_number(*in, &number);
        return number;
    }
    in->at += 8 + count;
    return join_digits(digits) * powers[count] + join_digits(more << 8 << (56 - 8 * count));
}

HOT_INLINE void take_colon(struct fields *in)
{
    if (LIKELY(*in->at == ':'))
        in->at++;
    else
        in->is_bad = true;
}

HOT_INLINE uint64_t take_field(struct fields *in)
{
    take_colon(in);
    return take_number(in);
}

/* The fields go in and out by value, so that callers can keep theirs in registers. */
__attribute__((noinline)) static struct fields take_field_apart(struct fields in, uint64_t *number)
{
    *number = take_field(&in);
    return in;
}

HOT_INLINE uint64_t take_unusual_field(struct fields *in)
{
    uint64_t number;
    *in = take_field_apart(*in, &number);
    return number;
}

/* For a field that nearly always has one digit. */
HOT_INLINE uint64_t take_short_field(struct fields *in)
{
    unsigned digit = in->at[1] - (unsigned)'0';
    if (LIKELY(in->at[0] == ':' && digit < 10 && in->at[2] == ':')) {
        in->at += 2;
        return digit;
    }
    return take_unusual_field(in);
}

/* Extrae's types have eight digits. A branch that expects so need not wait for their count. */
HOT_INLINE uint64_t take_type_field(struct fields *in)
{
    uint64_t digits = load_u64(in->at + 1) ^ EACH_BYTE('0');
    if (LIKELY(in->at[0] == ':' && count_digits(digits) == 8 && in->at[9] == ':')) {
        in->at += 9;
        return join_digits(digits);
    }
    return take_unusual_field(in);
}

HOT_INLINE uint64_t take_signed_field(struct fields *in, bool *is_negative)
{
    take_colon(in);
    *is_negative = false;
    if (LIKELY(*in->at != '-'))
        return take_number(in);
    in->at++;
    uint64_t size = take_number(in);
    in->is_bad |= size > 1ULL << 63;
    *is_negative = size != 0;
    return -size;
}

/* NO_ROW if the header has no such thread. */
HOT_INLINE uint32_t take_location(const struct prv *prv, struct fields *in, uint32_t *cpu)
{
    uint64_t number = take_field(in), application = take_short_field(in) - 1;
    uint64_t task = take_field(in) - 1, thread = take_short_field(in) - 1;
    in->is_bad |= number > UINT32_MAX;
    *cpu = (uint32_t)number;
    if (UNLIKELY(application >= prv->applications.count ||
                 task >= prv->applications.items[application].rank_count))
        return NO_ROW;
    const uint32_t *rows = prv->first_rows.items + prv->first_ranks.items[application] + task;
    return LIKELY(thread < rows[1] - rows[0]) ? rows[0] + (uint32_t)thread : NO_ROW;
}

HOT_INLINE int64_t take_time(struct parser *parser, struct fields *in)
{
    uint64_t time = take_field(in);
    int64_t time_ns = LIKELY(time <= parser->most_time) ? (int64_t)time * parser->prv->unit_ns
                                                        : MAX_PRV_TIME_NS + 1;
    parser->last_ns = MAX(parser->last_ns, time_ns);
    return time_ns;
}

/* Moves past the line's end. This and those below return what is wrong, or NULL. */
HOT_INLINE const char *end_record(const struct parser *parser, struct fields *in, bool has_rows,
                                  const char *form)
{
    if (UNLIKELY(*in->at != '\n'))
        in->at = (const uint8_t *)skip_blanks((const char *)in->at);
    if (UNLIKELY(in->is_bad || *in->at++ != '\n'))
        return form;
    return UNLIKELY(!has_rows)                           ? BAD_OBJECT
           : UNLIKELY(parser->last_ns > MAX_PRV_TIME_NS) ? BAD_TIME
                                                         : NULL;
}

HOT_INLINE const char *take_state(struct parser *parser, struct fields *in)
{
    struct foreign_record record;
    uint32_t row = take_location(parser->prv, in, &record.cpu);
    record.stream = FOREIGN_STATES;
    record.time_ns = take_time(parser, in);
    record.end_ns = take_time(parser, in);
    record.state = take_field(in);
    const char *fault =
        end_record(parser, in, row != NO_ROW,
                   "a state must read 1:CPU:APPLICATION:TASK:THREAD:BEGIN:END:STATE");
    parser->has_states = true;
    if (LIKELY(!fault))
        sort_batch_add(&parser->batch, row, &record);
    return fault;
}

HOT_INLINE const char *take_events(struct parser *parser, struct fields *in)
{
    struct foreign_record record;
    uint32_t row = take_location(parser->prv, in, &record.cpu);
    record.stream = FOREIGN_EVENTS;
    record.time_ns = take_time(parser, in);
    struct foreign_event *event = parser->events;
    do {
        if (UNLIKELY(event == parser->events + MAX_LINE_EVENTS))
            return "the line has more events than the limit of 65,536";
        uint64_t type = take_type_field(in);
        in->is_bad |= type > UINT32_MAX;
        event->type = (uint32_t)type;
        event->value = take_signed_field(in, &event->is_negative);
        event++;
    } while (*in->at == ':' && !in->is_bad);
    record.events = parser->events;
    record.event_count = (size_t)(event - parser->events);
    const char *fault = end_record(parser, in, row != NO_ROW,
                                   "events must read 2:CPU:APPLICATION:TASK:THREAD:TIME:TYPE:VALUE"
                                   "..., with types of 32 bits and values of 64");
    if (LIKELY(!fault))
        sort_batch_add(&parser->batch, row, &record);
    return fault;
}

HOT_INLINE const char *take_message(struct parser *parser, struct fields *in)
{
    struct message_end {
        uint32_t row;
        uint32_t cpu;
        int64_t logical_ns;
        int64_t physical_ns;
    } ends[2];
    for (struct message_end *end = ends; end < ends + 2; end++) {
        end->row = take_location(parser->prv, in, &end->cpu);
        end->logical_ns = take_time(parser, in);
        end->physical_ns = take_time(parser, in);
    }
    bool is_negative;
    int64_t size_bytes = (int64_t)take_signed_field(in, &is_negative);
    int64_t tag = (int64_t)take_signed_field(in, &is_negative);
    const char *fault =
        end_record(parser, in, ends[0].row != NO_ROW && ends[1].row != NO_ROW,
                   "a message must read 3:, CPU:APPLICATION:TASK:THREAD:LOGICAL:PHYSICAL: for each "
                   "end, and BYTES:TAG");
    for (size_t end = 0; end < 2 && LIKELY(!fault); end++) {
        struct foreign_record record = {
            ends[end].physical_ns, end ? FOREIGN_RECEIVES : FOREIGN_SENDS,
            .message = {ends[0].row, ends[1].row, ends[0].cpu, ends[1].cpu, ends[0].logical_ns,
                        ends[0].physical_ns, ends[1].logical_ns, ends[1].physical_ns, size_bytes,
                        tag}};
        sort_batch_add(&parser->batch, ends[end].row, &record);
    }
    return fault;
}

static const char *take_chunk(struct parser *parser, const ByteVector *chunk, uint32_t *line_count)
{
    struct fields in = {chunk->items};
    const uint8_t *end = chunk->items + chunk->count;
    const char *fault = NULL;
    uint32_t count = 0;
    while (in.at < end && !fault) {
        uint8_t first = *in.at++;
        count++;
        if (first == '1')
            fault = take_state(parser, &in);
        else if (first == '2')
            fault = take_events(parser, &in);
        else if (first == '3')
            fault = take_message(parser, &in);
        else if (first == '#' || (first == '4' && *in.at == ':'))
            in.at = (const uint8_t *)memchr(in.at, '\n', (size_t)(end - in.at)) + 1;
        else if (is_blank(first))
            count--;
        else if (first != '\n')
            fault = "a record must start with 1:, 2: or 3:";
    }
    *line_count = count;
    return fault;
}

/* Returns false after the last. */
static bool next_chunk(struct body *body, ByteVector *chunk, size_t *number)
{
    g_mutex_lock(&body->lock);
    bool has_chunk = !body->fault && !append_file_has_failed(body->sort.scratch) &&
                     lines_take_chunk(body->lines, chunk);
    *number = body->line_counts.count;
    *VECTOR_ADD(body->line_counts) = 0;
    uint64_t read_bytes = body->lines->file.offset;
    progress_advance(&body->prv->merge->progress, read_bytes - body->read_bytes);
    body->read_bytes = read_bytes;
    g_mutex_unlock(&body->lock);
    return has_chunk;
}

static void parse_chunks(struct tasks *tasks, void *data)
{
    (void)tasks;
    struct body *body = data;
    struct prv *prv = body->prv;
    g_autofree struct foreign_event *events = g_new(struct foreign_event, MAX_LINE_EVENTS);
    struct parser parser = {prv, sort_batch_new(&body->sort), events,
                            (uint64_t)(MAX_PRV_TIME_NS / prv->unit_ns)};
    CLEANUP(bytes_release) ByteVector chunk = {0};
    for (size_t number; next_chunk(body, &chunk, &number);) {
        uint32_t line_count;
        const char *fault = take_chunk(&parser, &chunk, &line_count);
        sort_batch_flush(&parser.batch, number);
        g_mutex_lock(&body->lock);
        body->line_counts.items[number] = line_count;
        if (fault && number < body->faulty_chunk) {
            body->fault = fault;
            body->faulty_chunk = number;
        }
        prv->end_ns = MAX(prv->end_ns, parser.last_ns);
        prv->trace.has_states |= parser.has_states;
        g_mutex_unlock(&body->lock);
    }
    sort_batch_release(&parser.batch);
}

bool prv_read_records(struct prv *prv, struct lines *lines, GError **error)
{
    struct merge *merge = prv->merge;
    struct body body = {prv, lines, .faulty_chunk = SIZE_MAX};
    struct stat status = {0};
    stat(lines->path, &status);
    progress_begin(&merge->progress, "reading", (uint64_t)status.st_size);
    time_sort_init(&body.sort, merge->scratch_fd, merge->scratch, merge->row_count);
    workers_run(MAX_PARSERS, parse_chunks, &body);
    for (size_t chunk = 0; chunk < body.line_counts.count && chunk <= body.faulty_chunk; chunk++)
        lines->number += body.line_counts.items[chunk];
    g_free(body.line_counts.items);
    bool is_read = body.fault ? lines_fail(lines, error, "%s", body.fault)
                              : lines_check(lines, error) &&
                                    time_sort_write_logs(&body.sort, merge->out, prv->rows,
                                                         merge->path, error);
    time_sort_release(&body.sort);
    return is_read;
}
