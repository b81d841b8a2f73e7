#include "analysis/views/message_points.h"

#include "formats/heap.h"

enum {
    MESSAGES_PER_CHUNK = 64,
    TIME_KINDS = 4,
    NUMBER_BITS = 56,
};

struct chunk {
    int64_t earliest_ns; /* of its points */
    int64_t start_ns;    /* of its first record; no instant is split between chunks */
    uint64_t first;
    uint64_t end;
};

/* A point's place in `store`: the heap moves less than whole points. */
struct waiting {
    int64_t time_ns;
    uint64_t order;
    size_t place;
};

struct message_points {
    struct message_point current;
    const struct filter *filter;
    uint32_t row;
    struct point_choice choice;
    struct paraver_filter records;
    struct paraver_reader reader;
    uint64_t next_number; /* of the record that the reader gives next */
    VECTOR(struct chunk) chunks;
    size_t next_chunk;
    VECTOR(struct waiting) heap;
    VECTOR(struct message_point) store;
    VECTOR(size_t) free_places;
};

unsigned point_streams(unsigned kinds)
{
    return (kinds & POINTS_OUT ? STREAM_BIT(FOREIGN_SENDS) : 0) |
           (kinds & POINTS_IN ? STREAM_BIT(FOREIGN_RECEIVES) : 0);
}

HOT_INLINE int64_t time_of(const struct foreign_message *message, unsigned kind)
{
    return (int64_t[]){message->logical_send_ns, message->physical_send_ns,
                       message->logical_receive_ns,
                       message->physical_receive_ns}[kind % TIME_KINDS];
}

/* As a bit among the four times. */
HOT_INLINE unsigned flight_start(const struct view_filter *rules)
{
    return POINT_BIT(rules->has_logical_times ? OUT_LOGICAL_SEND : OUT_PHYSICAL_SEND);
}

HOT_INLINE unsigned flight_end(const struct view_filter *rules,
                               const struct foreign_message *message)
{
    return POINT_BIT(rules->has_logical_times &&
                             message->logical_receive_ns > message->physical_receive_ns
                         ? OUT_LOGICAL_RECEIVE
                         : OUT_PHYSICAL_RECEIVE);
}

/* The record's points that are wanted, if its message passes the filter. */
HOT_INLINE unsigned kinds_of(const struct message_points *points,
                             const struct foreign_record *record)
{
    const struct view_filter *rules = &points->filter->rules;
    unsigned logical = POINT_BIT(OUT_LOGICAL_SEND) | POINT_BIT(OUT_LOGICAL_RECEIVE);
    unsigned times = flight_start(rules) | flight_end(rules, &record->message);
    if (!points->choice.has_ends_only)
        times |= (rules->has_logical_times || points->choice.is_unfiltered ? logical : 0) |
                 (rules->has_physical_times || points->choice.is_unfiltered ? logical << 1 : 0);
    return points->choice.kinds & times << (record->stream == FOREIGN_RECEIVES ? TIME_KINDS : 0);
}

HOT_INLINE struct message_point point_of(const struct message_points *points,
                                         const struct foreign_record *record, unsigned kind)
{
    /* Paraver's order at one instant. */
    static const uint64_t ranks[POINT_KINDS] = {1, 2, 3, 2, 3, 2, 3, 0};
    const struct foreign_message *message = &record->message;
    const struct view_filter *rules = &points->filter->rules;
    bool is_in = kind >= TIME_KINDS;
    return (struct message_point){
        time_of(message, kind),
        ranks[kind] << NUMBER_BITS | (points->next_number * POINT_KINDS + kind),
        (uint8_t)kind,
        POINT_BIT(kind % TIME_KINDS) == flight_start(rules),
        POINT_BIT(kind % TIME_KINDS) == flight_end(rules, message),
        record->cpu,
        is_in ? message->sender_row : message->receiver_row,
        is_in ? message->sender_cpu : message->receiver_cpu,
        message->size_bytes,
        message->tag,
        message->logical_send_ns,
        MAX(message->logical_receive_ns, message->physical_receive_ns),
        filter_flight_time(points->filter, message),
    };
}

static void start_reader(struct message_points *points, int64_t from_ns, uint64_t number)
{
    paraver_reader_start(&points->reader, points->filter->objects->trace, &points->records,
                         points->row, from_ns);
    points->next_number = number;
}

static int compare_chunks(const void *left, const void *right)
{
    const struct chunk *first = left, *second = right;
    return first->earliest_ns != second->earliest_ns
               ? (first->earliest_ns < second->earliest_ns ? -1 : 1)
               : (first->first > second->first) - (first->first < second->first);
}

static void list_chunks(struct message_points *points)
{
    struct chunk *chunk = NULL;
    int64_t last_ns = 0;
    for (const struct foreign_record *record; (record = paraver_reader_next(&points->reader));) {
        uint64_t number = points->next_number++;
        if (!chunk || (number - chunk->first >= MESSAGES_PER_CHUNK && record->time_ns > last_ns))
            *(chunk = VECTOR_ADD(points->chunks)) =
                (struct chunk){FOREIGN_END_NS, record->time_ns, number};
        chunk->end = number + 1;
        last_ns = record->time_ns;
        for (unsigned kinds = kinds_of(points, record); kinds; kinds &= kinds - 1)
            chunk->earliest_ns =
                MIN(chunk->earliest_ns, time_of(&record->message, (unsigned)__builtin_ctz(kinds)));
    }
    if (chunk)
        qsort(points->chunks.items, points->chunks.count, sizeof *chunk, compare_chunks);
}

HOT_INLINE bool waits_less(const struct waiting *left, const struct waiting *right)
{
    return left->time_ns < right->time_ns ||
           (left->time_ns == right->time_ns && left->order < right->order);
}

/* False after the last record. */
static bool take_record(struct message_points *points)
{
    const struct foreign_record *record = paraver_reader_next(&points->reader);
    if (!record)
        return false;
    unsigned kinds = kinds_of(points, record);
    if (!points->choice.is_unfiltered && !filter_passes_message(points->filter, &record->message))
        kinds = 0;
    for (; kinds; kinds &= kinds - 1) {
        size_t place = points->free_places.count
                           ? points->free_places.items[--points->free_places.count]
                           : (size_t)(VECTOR_ADD(points->store), points->store.count - 1);
        struct message_point *point = &points->store.items[place];
        *point = point_of(points, record, (unsigned)__builtin_ctz(kinds));
        HEAP_PUSH(points->heap, ((struct waiting){point->time_ns, point->order, place}),
                  waits_less);
    }
    points->next_number++;
    return true;
}

static void load_due_chunks(struct message_points *points)
{
    for (; points->next_chunk < points->chunks.count; points->next_chunk++) {
        const struct chunk *chunk = &points->chunks.items[points->next_chunk];
        if (points->heap.count && chunk->earliest_ns > points->heap.items[0].time_ns)
            return;
        if (points->next_number != chunk->first)
            start_reader(points, chunk->start_ns, chunk->first);
        while (points->next_number < chunk->end && take_record(points))
            ;
    }
}

void message_points_advance(struct message_points *points)
{
    while (points->choice.is_unordered && !points->heap.count && take_record(points))
        ;
    load_due_chunks(points);
    if (!points->heap.count) {
        points->current = (struct message_point){FOREIGN_END_NS};
        return;
    }
    size_t place = HEAP_POP(points->heap, waits_less).place;
    points->current = points->store.items[place];
    *VECTOR_ADD(points->free_places) = place;
}

const struct message_point *message_points_current(const struct message_points *points)
{
    return &points->current;
}

struct message_points *message_points_open(const struct filter *filter, uint32_t row,
                                           struct point_choice choice)
{
    struct message_points *points = g_new0(struct message_points, 1);
    points->filter = filter;
    points->row = row;
    points->choice = choice;
    points->records.streams = point_streams(choice.kinds);
    start_reader(points, INT64_MIN, 0);
    if (!choice.is_unordered)
        list_chunks(points);
    message_points_advance(points);
    return points;
}

void message_points_close(struct message_points *points)
{
    paraver_reader_release(&points->reader);
    g_free(points->chunks.items);
    g_free(points->heap.items);
    g_free(points->store.items);
    g_free(points->free_places.items);
    g_free(points);
}
