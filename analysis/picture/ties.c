#include "analysis/picture/ties.h"

#include "analysis/picture/message_lines.h"
#include "formats/collective_block.h"

enum {
    MOST_ASKED_RUNS = 128,
    MOST_ASKED_ROWS = 32,
    MOST_READ_BLOCKS = 64,
};

static struct tie tie_of(const struct layer_request *request, int64_t from_ns, int64_t to_ns,
                         uint32_t from_row, uint32_t to_row)
{
    double length_ns = (double)MAX(request->to_ns - request->from_ns, 1);
    return (struct tie){(float)((double)(from_ns - request->from_ns) / length_ns),
                        (float)((double)(to_ns - request->from_ns) / length_ns),
                        arrangement_place(request->arrangement, from_row),
                        arrangement_place(request->arrangement, to_row)};
}

static struct row_list rows_in_view(const struct layer_request *request)
{
    return arrangement_rows(request->arrangement, request->bands.first_place,
                            request->bands.count * request->bands.places_each);
}

/* The first row of the ranks, and the one after their last. */
static void rows_of_ranks(const struct timeline *timeline, struct rank_span ranks, uint32_t *ends)
{
    const int64_t bounds[] = {ranks.first, ranks.count ? ranks.first + ranks.count : INT64_MAX};
    for (int end = 0; end < 2; end++)
        ends[end] = (uint64_t)bounds[end] < timeline->rank_count
                        ? timeline_rank(timeline, (uint32_t)bounds[end]).first_row
                        : timeline->row_count;
}

bool ties_of_messages(TieVector *ties, const struct layer_request *request, uint32_t limit,
                      struct rank_span senders, struct rank_span receivers)
{
    const struct timeline *timeline = request->arrangement->timeline;
    uint32_t from[2], to[2], row_count = 0;
    rows_of_ranks(timeline, senders, from);
    rows_of_ranks(timeline, receivers, to);
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct message_lines_request));
    struct row_list rows = rows_in_view(request);
    for (uint32_t first, count; (count = row_list_take_run(&rows, &first));) {
        uint32_t end = MIN(first + count, to[1]);
        first = MAX(first, to[0]);
        struct message_lines_request run = {request->from_ns,
                                            request->to_ns,
                                            first,
                                            end - first,
                                            0,
                                            from[0],
                                            senders.count ? from[1] - from[0] : 0};
        if (first < end)
            g_array_append_val(runs, run);
    }
    guint every = runs->len / MOST_ASKED_RUNS + 1;
    for (guint index = 0; index < runs->len; index += every)
        row_count += g_array_index(runs, struct message_lines_request, index).row_count;

    bool is_all = every == 1;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct message));
    for (guint index = 0; index < runs->len; index += every) {
        struct message_lines_request *run =
            &g_array_index(runs, struct message_lines_request, index);
        run->limit = (uint32_t)((uint64_t)limit * run->row_count / MAX(row_count, 1) + 1);
        is_all &= message_lines_query(timeline, run, found);
        for (guint at = 0; at < found->len; at++) {
            const struct message *message = &g_array_index(found, struct message, at);
            struct tie tie = tie_of(request, message->sent_ns, message->received_ns,
                                    message->sender_row, message->receiver_row);
            tie.detail = (uint32_t)(message_hash(message) >> 56);
            if (tie.from_place != NO_ROW)
                *VECTOR_ADD(*ties) = tie;
        }
    }
    return is_all;
}

/* Sets the top and the bottom place of its members. */
static void find_members(const struct arrangement *arrangement, uint32_t id,
                         struct int_map_entry *ends)
{
    const struct timeline *timeline = arrangement->timeline;
    struct timeline_communicator communicator =
        TIMELINE_RECORD(timeline, struct timeline_communicator, timeline->header.communicators, id);
    const int32_t *members = timeline_members(timeline, &communicator);
    ends->first = members ? INT64_MAX : 0;
    ends->second = members ? 0 : arrangement->place_count - 1;
    for (uint32_t at = 0; members && at < communicator.size; at++) {
        uint32_t place =
            (uint32_t)members[at] < timeline->rank_count
                ? arrangement_place(arrangement,
                                    timeline_rank(timeline, (uint32_t)members[at]).first_row)
                : NO_ROW;
        ends->first = place == NO_ROW ? ends->first : MIN(ends->first, place);
        ends->second = place == NO_ROW ? ends->second : MAX(ends->second, place);
    }
}

/* By communicator and ordinal. False once they are too many. */
static bool list_collectives(const struct layer_request *request, uint32_t number,
                             struct int_map *found, uint32_t limit)
{
    const struct timeline *timeline = request->arrangement->timeline;
    struct timeline_row row = timeline_row(timeline, number);
    CLEANUP(call_block_release) struct call_block block = {0};
    uint64_t first = row_find_block(timeline, &row, request->from_ns);
    uint64_t end = MIN(row_find_block(timeline, &row, request->to_ns) + 1, row.blocks.count);
    if (end - first > MOST_READ_BLOCKS)
        return false;
    for (uint64_t at = first; at < end && found->count <= limit; at++) {
        struct call_block_entry entry = row_block_entry(timeline, &row, at);
        call_block_read(&block, timeline, &entry, PART_CALLS | PART_ALL_DETAILS);
        for (size_t index = 0; index < block.collectives.count; index++) {
            const struct collective_part *part = &block.collectives.items[index];
            const struct call *call =
                (size_t)part->call < block.calls.count ? &block.calls.items[part->call] : NULL;
            if (!call || call->end_ns < request->from_ns || call->begin_ns > request->to_ns)
                continue;
            struct int_map_entry *own = int_map_get(
                found, hash_number((uint64_t)part->ordinal, (uint64_t)part->communicator) / 2);
            own->first = part->communicator;
            own->second = part->ordinal;
        }
    }
    return found->count <= limit;
}

bool ties_of_collectives(TieVector *ties, const struct layer_request *request, uint32_t limit)
{
    CLEANUP(int_map_release) struct int_map found = {0};
    CLEANUP(int_map_release) struct int_map members = {0};
    struct row_list rows = rows_in_view(request);
    for (uint32_t at = 0; at < rows.count; at += rows.count / MOST_ASKED_ROWS + 1) {
        if (!list_collectives(request, rows.rows[at], &found, limit))
            return false;
    }
    for (const struct int_map_entry *own = NULL; (own = int_map_next(&found, own));) {
        struct collective whole;
        if (!collective_find(request->arrangement->timeline, (uint32_t)own->first,
                             (uint64_t)own->second, &whole))
            continue;
        bool is_new = !int_map_find(&members, (uint64_t)own->first);
        struct int_map_entry *ends = int_map_get(&members, (uint64_t)own->first);
        if (is_new)
            find_members(request->arrangement, (uint32_t)own->first, ends);
        struct tie tie =
            tie_of(request, whole.first_begin_ns, whole.first_begin_ns + whole.arrival_spread_ns,
                   NO_ROW, (uint32_t)whole.last_row);
        *VECTOR_ADD(*ties) = (struct tie){tie.from_time, tie.to_time, (uint32_t)ends->first,
                                          (uint32_t)ends->second, tie.to_place};
    }
    return true;
}

struct path_listing {
    TieVector *ties;
    const struct layer_request *request;
    int64_t least_step_ns;
    int64_t next_ns; /* a piece that begins later only competes with the one before it */
};

static void add_piece(const struct logged_wait *piece, void *data)
{
    struct path_listing *listing = data;
    struct tie tie = tie_of(listing->request, piece->begin_ns, piece->begin_ns + piece->length_ns,
                            (uint32_t)piece->row, (uint32_t)piece->row);
    if (piece->begin_ns <= listing->next_ns) {
        *VECTOR_ADD(*listing->ties) = tie;
        listing->next_ns = piece->begin_ns - listing->least_step_ns;
        return;
    }
    struct tie *last = &listing->ties->items[listing->ties->count - 1];
    if (tie.to_time - tie.from_time > last->to_time - last->from_time)
        *last = tie;
}

bool ties_of_path(TieVector *ties, const struct layer_request *request, const struct wait_log *log,
                  uint32_t limit)
{
    struct path_listing listing = {ties, request,
                                   (request->to_ns - request->from_ns) / MAX(limit, 1), INT64_MAX};
    return wait_log_visit_path(log, request->from_ns, request->to_ns, (size_t)limit * 256,
                               add_piece, &listing);
}
