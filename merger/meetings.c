#include "merger/meetings.h"

#include "formats/varint.h"
#include "merger/endpoints.h"
#include "merger/merge.h"
#include "merger/workers.h"

enum {
    MEETINGS_PER_ADDRESS = 64,
    GIVES = 1,
    TAKES = 2,
    ROLE_BITS = 2,
};

/* The members on the first member's clock. */
struct hub {
    const struct run_clock *clock;
    uint32_t kind;
    int64_t given_ns;
    int64_t taken_ns;
    int64_t waited_ns;
};

const char *const binding_calls[] = {
    "MPI_Barrier", "MPI_Allreduce", "MPI_Allgather", "MPI_Alltoall", "MPI_Bcast",
    "MPI_Reduce",  "MPI_Gather",    "MPI_Scatter",   NULL,
};

void meeting_put(struct outbox *outbox, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    const struct communicator_view *communicator = call->communicator;
    if (recorded->ending != ENDING_RETURNED || communicator->peer_count != communicator->size)
        return;
    unsigned role = (recorded->arguments.sent_bytes ? GIVES : 0) |
                    (recorded->arguments.received_bytes ? TAKES : 0);
    struct open_piece *piece =
        outbox_piece(outbox, (uint64_t)communicator->id << 32 |
                                 (uint32_t)(recorded->ordinal / MEETINGS_PER_ADDRESS));
    uint8_t *to =
        varint_put(piece->next, recorded->ordinal % MEETINGS_PER_ADDRESS << ROLE_BITS | role);
    to =
        varint_put(varint_put(to, recorded->shape.kind), (uint64_t)(call->end_ns - call->begin_ns));
    put_time(piece, to, call->begin_ns);
}

struct meeting_reader {
    struct merge *merge;
    uint32_t barrier_kind;
    struct bucket_pieces bucket;
    struct piece_reader reader;
    struct clock_bounds bounds;
    struct hub hubs[MEETINGS_PER_ADDRESS];
};

static void take_member(struct meeting_reader *own, const struct run_clock *clock)
{
    const uint8_t *from = own->reader.next;
    uint64_t head = varint_take(&from);
    uint32_t kind = (uint32_t)varint_take(&from);
    int64_t length_ns = (int64_t)varint_take(&from), begin_ns = take_time(&own->reader, from);
    uint64_t role = kind == own->barrier_kind ? GIVES | TAKES : head;
    struct hub *hub = &own->hubs[head >> ROLE_BITS];
    if (!hub->clock)
        *hub = (struct hub){clock, kind, INT64_MIN, INT64_MAX};
    if (hub->kind != kind)
        return;
    if (hub->clock == clock) {
        hub->given_ns = role & GIVES ? MAX(hub->given_ns, begin_ns) : hub->given_ns;
        hub->waited_ns =
            role & TAKES && begin_ns + length_ns < hub->taken_ns ? length_ns : hub->waited_ns;
        hub->taken_ns = role & TAKES ? MIN(hub->taken_ns, begin_ns + length_ns) : hub->taken_ns;
        return;
    }
    const struct clocks *clocks = &own->merge->clocks;
    if (role & TAKES && hub->given_ns != INT64_MIN)
        clock_bounds_add(&own->bounds, clocks, hub->clock, clock, hub->given_ns,
                         begin_ns + length_ns, length_ns);
    if (role & GIVES && hub->taken_ns != INT64_MAX)
        clock_bounds_add(&own->bounds, clocks, clock, hub->clock, begin_ns, hub->taken_ns,
                         hub->waited_ns);
}

static void take_buckets(struct tasks *tasks, void *data)
{
    struct merge *merge = data;
    struct meeting_reader own = {merge, names_find_kind(&merge->names, "MPI_Barrier")};
    for (size_t index; tasks_next(tasks, &index);) {
        bucket_pieces_load(&own.bucket, merge->arrivals, index);
        for (const struct piece *first = NULL, *end = NULL;
             bucket_next_address(&own.bucket, &first, &end);) {
            memset(own.hubs, 0, sizeof own.hubs);
            for (const struct piece *piece = first; piece < end; piece++) {
                piece_reader_start(&own.reader, piece, piece + 1);
                while (piece_reader_has_more(&own.reader, &own.bucket))
                    take_member(&own, merge->ranks[piece->source].clock);
            }
        }
    }
    merge_add_bounds(merge, &own.bounds);
    bucket_pieces_release(&own.bucket);
    g_free(own.reader.buffer.items);
}

void meetings_bound_clocks(struct merge *merge)
{
    workers_run(SHUFFLE_BUCKETS, take_buckets, merge);
}
