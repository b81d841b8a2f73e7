/* Passes a rank's receives on in the order in which they were posted, which is the order in which
 * MPI matches them, although what each one got is known only when it completes.
 *
 * A receive that stays open for very long would hold all later ones in memory. It is set aside
 * instead, and passed on at the end among the late receives. */
#pragma once

#include "formats/call_reader.h"
#include "merger/communicators.h"
#include "merger/endpoints.h"

struct posted_receive {
    struct receive_end end;
    const struct communicator_view *communicator;
    bool is_wildcard;
};

/* Starts zeroed but for the outboxes' shuffles, and keeps its memory from one rank to the next. */
struct receive_queue {
    struct outbox in_order;
    struct outbox late_outbox;
    uint32_t rank;
    struct posted_receive *ring;
    size_t capacity;
    uint64_t head; /* receives are numbered as they are posted */
    uint64_t tail;
    size_t open_count;
    VECTOR(struct posted_receive) late;
    struct int_map late_by_number;
    uint64_t unmatched_count; /* from senders that cannot be named */
    uint64_t ambiguous_count;
    int64_t waiting_since_ns; /* if set, a receive counts as posted no earlier */
};

void receive_queue_start(struct receive_queue *queue, uint32_t rank);
void receive_queue_finish(struct receive_queue *queue);
void receive_queue_release(struct receive_queue *queue);

/* Returns the receive's number. */
uint64_t receive_queue_post(struct receive_queue *queue,
                            const struct communicator_view *communicator,
                            const struct recorded_transfer *posted, uint32_t thread,
                            int64_t time_ns);
void receive_queue_complete(struct receive_queue *queue, uint64_t number, enum outcome outcome,
                            const struct recorded_result *result, uint32_t thread, int64_t time_ns);

/* For an open receive whose communicator was not known when it was posted. */
void receive_queue_set_communicator(struct receive_queue *queue, uint64_t number,
                                    const struct communicator_view *communicator);

/* Says that receives posted before `time_ns` may be missing. */
void receive_queue_note_loss(struct receive_queue *queue, int64_t time_ns);
