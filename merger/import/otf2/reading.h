/* What a worker holds while it reads one rank of an archive.
 *
 * - nesting.c: entries and exits, into regions, teams and calls
 * - operations.c: the MPI records within a call, which wait for its end
 * - traffic.c: a whole call, into its row and on to matching
 * - measures.c: metrics, parameters and samples */
#pragma once

#include "formats/row_writer.h"
#include "merger/call_to_ends.h"
#include "merger/import/otf2/processes.h"
#include "merger/import/otf2/stacks.h"
#include "merger/rank_facts.h"

#define LATEST_EVENT_NS (INT64_MAX / 4)
#define NEXT_ORDINAL (-1)

/* The parameters that libotf2 gives every callback for an event. */
#define EVENT_PARAMETERS                                                                           \
    G_GNUC_UNUSED OTF2_LocationRef location, OTF2_TimeStamp tick, G_GNUC_UNUSED uint64_t position, \
        void *data, G_GNUC_UNUSED OTF2_AttributeList *attributes
#define LISTEN(callbacks, record, function)                                                        \
    OTF2_EvtReaderCallbacks_Set##record##Callback(callbacks, function)

enum operation_type {
    DO_SEND,
    DO_RECEIVE,
    DO_POST,
    DO_END, /* of a request, with what it turned out to be if `party` is set */
    DO_CANCEL,
    DO_COLLECTIVE,
    DO_GIVE,
    DO_TAKE,
};

struct mpi_operation {
    enum operation_type type;
    bool has_request;
    uint64_t request;
    const struct party *party;
    struct recorded_transfer transfer; /* with a world rank, which for a collective is its root */
    int64_t received_bytes;            /* these two of a collective */
    int64_t ordinal;
};

struct level {
    OTF2_RegionRef region;
    struct scope scope;
    int64_t begin_ns;
    int64_t waited_ns;
};

struct open_call {
    struct scope scope; /* its nature is NATURE_REGION while there is none */
    size_t depth;       /* of the stack with it */
    bool is_hidden;     /* it only carries operations */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t count;
    int64_t ordinal;
    bool is_folded;
    bool is_summed;
};

struct location_reading {
    struct rank_reading *rank;
    uint32_t thread;
    OTF2_EvtReader *events; /* NULL once it has ended */
    uint64_t events_left;
    struct row_writer writer;
    VECTOR(struct level) stack;
    struct open_call call;
    VECTOR(struct mpi_operation) operations;
    bool is_ready; /* the call has ended, and waits for its turn among the threads */
    bool is_paused;
    int64_t first_ns; /* INT64_MAX before any event */
    int64_t now_ns;
    int64_t charged_ns; /* the functions have their time until then */
    int64_t instant_end_ns;
    int64_t paused_ns;
    int64_t sampled_ns;
    int64_t waited_ns;
    int64_t team_count;
    int64_t team_end_ns;
    struct int_map readings; /* by metric member: the last value and its time */
    struct int_map open_io;  /* by matching id: whether it writes */
};

/* A collective takes its ordinal when all that were begun before it have named their communicator.
 */
struct waiting_collective {
    struct mpi_operation operation;
    bool is_open;
    uint32_t thread;
    uint32_t kind;
    int64_t call;
    int64_t begin_ns;
};

/* A send goes on to matching when neither it nor any before it can still be cancelled. */
struct waiting_send {
    const struct party *party;
    struct recorded_transfer transfer;
    bool is_open;
    bool is_cancelled;
    uint32_t thread;
    int64_t begin_ns;
    int64_t end_ns;
    uint64_t place; /* among its block's transfers */
};

/* Its items are numbered as they come, and leave from the front. */
#define WAITING_LIST(type)                                                                         \
    struct {                                                                                       \
        VECTOR(type) all;                                                                          \
        size_t first;           /* that still waits */                                             \
        uint64_t dropped_count; /* from the front of `all` */                                      \
    }

struct rank_reading {
    struct merge *merge;
    struct processes *processes;
    const struct definitions *definitions;
    unsigned __int128 ns_per_tick; /* times 2^64 */
    struct stacks stacks;
    struct timeline_trust trust;
    struct rank_facts facts;
    struct rank_ends ends;
    struct recorded_call recorded; /* what `ends` is shown of a call */
    VECTOR(struct location_reading) locations;

    uint32_t rank;
    bool takes_turns;
    bool is_too_deep;
    bool has_samples;
    uint64_t lost_receives;
    uint64_t misplaced_events;
    OTF2_StringRef program;
    struct party unknown_party;
    struct int_map parties; /* by communicator: an owned struct party */
    struct int_map requests;
    struct int_map ordinals;
    WAITING_LIST(struct waiting_send) sends;
    WAITING_LIST(struct waiting_collective) collectives;
};

/* Moves the location on to an event's time, which never goes back. */
HOT_INLINE struct location_reading *location_at(void *data, OTF2_TimeStamp tick)
{
    struct location_reading *at = data;
    struct rank_reading *rank = at->rank;
    uint64_t ticks = tick - MIN(tick, rank->definitions->first_tick);
    unsigned __int128 time_ns = (unsigned __int128)ticks * (uint64_t)(rank->ns_per_tick >> 64) +
                                ((unsigned __int128)ticks * (uint64_t)rank->ns_per_tick >> 64);
    if (UNLIKELY(time_ns < (uint64_t)at->now_ns || time_ns > LATEST_EVENT_NS ||
                 tick < rank->definitions->first_tick))
        rank->misplaced_events++;
    else
        at->now_ns = (int64_t)time_ns;
    at->first_ns = MIN(at->first_ns, at->now_ns);
    return at;
}

/* Leaves `*value` alone if the event has no such attribute. */
static inline bool attribute_take(const struct location_reading *at,
                                  const OTF2_AttributeList *attributes, enum attribute which,
                                  int64_t *value)
{
    OTF2_AttributeRef id = at->rank->definitions->attributes[which];
    OTF2_Type type;
    OTF2_AttributeValue found;
    if (id == OTF2_UNDEFINED_ATTRIBUTE || !OTF2_AttributeList_TestAttributeByID(attributes, id) ||
        OTF2_AttributeList_GetAttributeByID(attributes, id, &type, &found) != OTF2_SUCCESS ||
        type != attribute_meanings[which].type)
        return false;
    *value = type == OTF2_TYPE_UINT64  ? (int64_t)MIN(found.uint64, 1ULL << 43)
             : type == OTF2_TYPE_INT64 ? MAX(found.int64, 0)
                                       : found.uint32;
    return true;
}

void nesting_listen(OTF2_EvtReaderCallbacks *callbacks);
void operations_listen(OTF2_EvtReaderCallbacks *callbacks);
void measures_listen(OTF2_EvtReaderCallbacks *callbacks);

/* Ends all that is open at the location's last event. */
void nesting_finish(struct location_reading *at);

/* Both end the open call now. The second leaves it for later if other threads may come first. */
void nesting_interrupt_wait(struct location_reading *at);
OTF2_CallbackCode nesting_end_call(struct location_reading *at);

void measures_count(struct location_reading *at, const char *name, int64_t amount);

void traffic_take_call(struct location_reading *at);
void traffic_finish(struct rank_reading *rank);
