#include "merger/time_sort.h"

#include "formats/file_io.h"

#include <errno.h>

enum {
    PIECE_BYTES = 8 << 10,
    PIECES_PER_WINDOW = 96,
    LEAST_GROUPS = 16,
    MOST_ROWS_PER_GROUP = 1024,
    SHORT_PAYLOAD_BYTES = 16,
    MOST_DIGIT_BITS = 11,
    MOST_INSERTED = 24,
    PREFETCH_ENTRIES = 4, /* a cache line */
};

struct sort_piece {
    int64_t first_ns;
    int64_t last_ns;
    uint64_t batch;
    uint64_t offset;
    uint64_t size_bytes;
};

typedef VECTOR(struct sort_piece) PieceVector;

struct sort_lane {
    PieceVector pieces;
    PieceVector active; /* those that reach into the next window */
    size_t next_piece;
    uint64_t window_count;
};

void time_sort_init(struct time_sort *sort, int fd, struct append_file *scratch, uint32_t row_count)
{
    *sort = (struct time_sort){fd, scratch, row_count, 31, .lane_count = 1};
    if (row_count) {
        /* A sorted file has receives out of order, so the other lanes then need no sorting. */
        sort->receives_apart = 1;
        sort->row_shift = 0;
        while (row_count >> sort->row_shift > LEAST_GROUPS &&
               1U << sort->row_shift < MOST_ROWS_PER_GROUP)
            sort->row_shift++;
        sort->lane_count = 2 * (((row_count - 1) >> sort->row_shift) + 1);
    }
    sort->lanes = g_new0(struct sort_lane, sort->lane_count);
}

void time_sort_release(struct time_sort *sort)
{
    for (uint32_t lane = 0; lane < sort->lane_count; lane++) {
        g_free(sort->lanes[lane].pieces.items);
        g_free(sort->lanes[lane].active.items);
    }
    g_free(sort->lanes);
    *sort = (struct time_sort){0};
}

static void insertion_sort(struct sort_entry *items, size_t count)
{
    for (size_t index = 1; index < count; index++) {
        struct sort_entry entry = items[index];
        size_t at = index;
        for (; at && items[at - 1].time_ns > entry.time_ns; at--)
            items[at] = items[at - 1];
        items[at] = entry;
    }
}

/* A stable radix sort. Returns where the result is: in `entries`, or in `spare`. */
static struct sort_entry *sort_entries(const SortEntryVector *entries, SortEntryVector *spare)
{
    struct sort_entry *from = entries->items;
    size_t count = entries->count;
    int64_t least_ns = INT64_MAX, most_ns = INT64_MIN;
    bool is_sorted = true;
    for (size_t index = 0; index < count; index++) {
        is_sorted &= from[index].time_ns >= most_ns;
        least_ns = MIN(least_ns, from[index].time_ns);
        most_ns = MAX(most_ns, from[index].time_ns);
    }
    if (!is_sorted && count <= MOST_INSERTED)
        insertion_sort(from, count);
    if (is_sorted || count <= MOST_INSERTED)
        return from;

    VECTOR_RESERVE(*spare, count);
    struct sort_entry *to = spare->items;
    unsigned bits = g_bit_storage((uint64_t)(most_ns - least_ns));
    unsigned pass_count = (bits - 1) / MIN(g_bit_storage(count), MOST_DIGIT_BITS) + 1;
    unsigned digit_bits = (bits - 1) / pass_count + 1;
    uint64_t mask = (1U << digit_bits) - 1;
    for (unsigned shift = 0; shift < bits; shift += digit_bits) {
        uint32_t places[1 << MOST_DIGIT_BITS];
        memset(places, 0, sizeof *places << digit_bits);
        for (size_t index = 0; index < count; index++)
            places[(uint64_t)(from[index].time_ns - least_ns) >> shift & mask]++;
        for (uint32_t digit = 0, place = 0; digit <= mask; digit++) {
            place += places[digit];
            places[digit] = place - places[digit];
        }
        for (size_t index = 0; index < count; index++) {
            struct sort_entry *place =
                &to[places[(uint64_t)(from[index].time_ns - least_ns) >> shift & mask]++];
            *place = from[index];
            __builtin_prefetch(place + PREFETCH_ENTRIES, 1);
        }
        struct sort_entry *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

struct sort_batch sort_batch_new(struct time_sort *sort)
{
    return (struct sort_batch){sort, g_new0(SortEntryVector, sort->lane_count)};
}

void sort_batch_put_long_size(struct sort_batch *batch, size_t size_bytes)
{
    uint8_t size[VARINT_SLACK], *start = batch->payloads.items + batch->payloads.count;
    size_t length = (size_t)(varint_put(size, size_bytes) - size);
    memmove(start + length, start + 1, size_bytes);
    memcpy(start, size, length);
    batch->payloads.count += length + size_bytes;
}

/* Returns the first entry that it left. */
static const struct sort_entry *write_piece(struct sort_batch *batch, uint32_t lane,
                                            uint64_t number, const struct sort_entry *entry,
                                            const struct sort_entry *end)
{
    struct sort_piece piece = {entry->time_ns, entry->time_ns, number};
    size_t used_bytes = 0;
    for (; entry < end && used_bytes < PIECE_BYTES; entry++) {
        const uint8_t *start = batch->payloads.items + entry->offset, *payload = start;
        size_t size_bytes = varint_take(&payload);
        size_bytes += (size_t)(payload - start);
        VECTOR_RESERVE(batch->piece, used_bytes + size_bytes + 4 * (size_t)VARINT_SLACK);
        uint8_t *to = batch->piece.items + used_bytes;
        to = varint_put(varint_put(to, (uint64_t)(entry->time_ns - piece.last_ns)), entry->address);
        if (size_bytes <= SHORT_PAYLOAD_BYTES)
            memcpy(to, start, SHORT_PAYLOAD_BYTES);
        else
            memcpy(to, start, size_bytes);
        used_bytes = (size_t)(to - batch->piece.items) + size_bytes;
        piece.last_ns = entry->time_ns;
    }
    struct time_sort *sort = batch->sort;
    piece.offset = append_bytes(sort->scratch, batch->piece.items, used_bytes);
    piece.size_bytes = used_bytes;
    g_mutex_lock(&sort->lock);
    *VECTOR_ADD(sort->lanes[lane].pieces) = piece;
    g_mutex_unlock(&sort->lock);
    return entry;
}

void sort_batch_flush(struct sort_batch *batch, uint64_t number)
{
    for (uint32_t lane = 0; lane < batch->sort->lane_count; lane++) {
        SortEntryVector *entries = &batch->lanes[lane];
        if (!entries->count)
            continue;
        const struct sort_entry *entry = sort_entries(entries, &batch->spare);
        for (const struct sort_entry *end = entry + entries->count; entry < end;)
            entry = write_piece(batch, lane, number, entry, end);
        entries->count = 0;
        /* In a file that goes row by row, every lane has its turn at holding a whole batch. */
        if (batch->sort->lane_count > 1 &&
            entries->capacity > batch->payloads.count / batch->sort->lane_count + PIECE_BYTES / 8) {
            g_free(entries->items);
            *entries = (SortEntryVector){0};
        }
    }
    batch->payloads.count = 0;
}

void sort_batch_release(struct sort_batch *batch)
{
    for (uint32_t lane = 0; lane < batch->sort->lane_count; lane++)
        g_free(batch->lanes[lane].items);
    g_free(batch->lanes);
    g_free(batch->spare.items);
    g_free(batch->payloads.items);
    g_free(batch->piece.items);
}

static int compare_starts(const void *left, const void *right)
{
    const struct sort_piece *one = left, *other = right;
    return (one->first_ns > other->first_ns) - (one->first_ns < other->first_ns);
}

static int compare_arrivals(const void *left, const void *right)
{
    const struct sort_piece *one = left, *other = right;
    if (one->batch != other->batch)
        return one->batch < other->batch ? -1 : 1;
    return one->offset < other->offset ? -1 : 1;
}

struct window_plan {
    int64_t from_ns;
    int64_t to_ns;
    PieceVector pieces;
};

/* A window grows with the pieces that overlap, or each would be read too often. */
static struct window_plan plan_window(struct sort_lane *lane, struct sort_window *window)
{
    struct sort_piece *pieces = lane->pieces.items;
    if (!lane->window_count)
        qsort(pieces, lane->pieces.count, sizeof *pieces, compare_starts);
    size_t first = lane->next_piece;
    size_t end = MIN(first + MAX(PIECES_PER_WINDOW, lane->active.count / 2), lane->pieces.count);
    while (end < lane->pieces.count && pieces[end].first_ns == pieces[end - 1].first_ns)
        end++;
    struct window_plan plan = {pieces[first].first_ns,
                               end < lane->pieces.count ? pieces[end].first_ns : INT64_MAX,
                               lane->active};
    for (size_t index = first; index < end; index++)
        *VECTOR_ADD(plan.pieces) = pieces[index];
    lane->active = (PieceVector){0};
    for (size_t index = 0; index < plan.pieces.count; index++) {
        if (plan.pieces.items[index].last_ns >= plan.to_ns)
            *VECTOR_ADD(lane->active) = plan.pieces.items[index];
    }
    lane->next_piece = end;
    window->number = lane->window_count++;
    window->piece_count = end - first;
    return plan;
}

static void load_piece(struct time_sort *sort, const struct window_plan *plan,
                       const struct sort_piece *piece, struct sort_window *window)
{
    ByteVector *bytes = &window->bytes;
    VECTOR_RESERVE(*bytes, bytes->count + piece->size_bytes + SHORT_PAYLOAD_BYTES);
    VECTOR_RESERVE(window->entries, window->entries.count + piece->size_bytes / 4);
    const uint8_t *at = bytes->items + bytes->count, *end = at + piece->size_bytes;
    errno = EFBIG;
    if (bytes->count + piece->size_bytes > UINT32_MAX ||
        !read_at(sort->fd, bytes->items + bytes->count, piece->size_bytes, piece->offset)) {
        sort->failure = errno;
        return;
    }
    struct sort_entry *entry = window->entries.items + window->entries.count;
    for (int64_t time_ns = piece->first_ns; at < end;) {
        time_ns += (int64_t)varint_take(&at);
        if (time_ns >= plan->to_ns)
            break;
        uint32_t address = (uint32_t)varint_take(&at);
        *entry = (struct sort_entry){time_ns, address, (uint32_t)(at - bytes->items)};
        entry += time_ns >= plan->from_ns;
        size_t size_bytes = varint_take(&at);
        at += size_bytes;
    }
    window->entries.count = (size_t)(entry - window->entries.items);
    bytes->count = (size_t)(at - bytes->items);
}

uint64_t time_sort_piece_count(const struct time_sort *sort, uint32_t lane)
{
    return sort->lanes[lane].pieces.count;
}

bool time_sort_next(struct time_sort *sort, uint32_t lane, struct sort_window *window)
{
    struct window_plan plan = {0};
    g_mutex_lock(&sort->lock);
    if (sort->lanes[lane].next_piece < sort->lanes[lane].pieces.count)
        plan = plan_window(&sort->lanes[lane], window);
    g_mutex_unlock(&sort->lock);
    if (!plan.pieces.items)
        return false;

    qsort(plan.pieces.items, plan.pieces.count, sizeof *plan.pieces.items, compare_arrivals);
    window->entries.count = window->bytes.count = 0;
    for (size_t index = 0; index < plan.pieces.count; index++)
        load_piece(sort, &plan, &plan.pieces.items[index], window);
    g_free(plan.pieces.items);
    if (sort_entries(&window->entries, &window->spare) != window->entries.items) {
        SortEntryVector sorted = window->spare;
        sorted.count = window->entries.count;
        window->spare = window->entries;
        window->entries = sorted;
    }
    return true;
}

void sort_window_release(struct sort_window *window)
{
    g_free(window->entries.items);
    g_free(window->spare.items);
    g_free(window->bytes.items);
}
