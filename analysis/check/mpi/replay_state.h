/* What replay.c and stalls.c share. */
#pragma once

#include "analysis/check/mpi/meetings.h"
#include "analysis/check/mpi/steps.h"
#include "analysis/waits/time_heap.h"

struct step {
    enum step_type type;
    uint32_t site;
    uint32_t subject;
    int64_t time_ns;
    int64_t detail;
};

struct player {
    const uint8_t *next;
    const uint8_t *end;
    struct step step; /* the last that it has read */
    uint32_t rank;
    uint32_t next_waiter; /* for the same message or meeting */
    uint16_t turn_steps;  /* since it last let the others catch up */
    bool is_blocked;      /* its step has yet to be taken */
    uint8_t *buffer;
};

/* What one call sends to one rank, while the sends and the posts for them differ in number. */
struct __attribute__((may_alias)) flight {
    uint64_t stored_key;
    int32_t excess; /* of sends */
    uint32_t receiver;
    uint32_t waiter; /* its row plus 1 */
    bool is_wildcard;
    bool is_taken;
};
_Static_assert(sizeof(struct flight) == sizeof(struct int_map_entry), "it is an int_map's entry");

struct replay {
    struct checker *checker;
    struct meetings *meetings;
    struct row_steps *steps;
    struct player *players;
    struct int_map flights;
    size_t usual_flights; /* as many as there have been without a blocked row to blame */
    bool *is_relaxed;     /* by site: it has stalled, and waits no more */
    VECTOR(uint32_t) ready;
    struct time_heap ahead;
    int fd;
    int failure; /* an errno */
};

/* For a step about a message. */
HOT_INLINE uint64_t step_message_key(const struct player *player, uint32_t row)
{
    const struct step *step = &player->step;
    bool is_own = step->type == STEP_SEND || step->type == STEP_AWAIT_POST;
    return message_key(is_own ? row : step->subject, step->time_ns + step->detail,
                       is_own ? step->subject : player->rank);
}

/* Once no row can go on: reports the cycles, and relaxes at least one site of a blocked row. */
void stalls_resolve(struct replay *replay);
