/* The collectives that some members have entered, and whether those agree. */
#pragma once

#include "analysis/check/mpi/pending.h"

struct arrival {
    struct spot spot;
    int64_t communicator;
    int64_t ordinal;
    int64_t root;
    int64_t operation;
    int64_t sent_bytes;
    int64_t received_bytes;
};

/* From the slightest. */
enum difference {
    DIFFERS_NOT,
    DIFFERS_IN_OPERATION,
    DIFFERS_IN_SIZE,
    DIFFERS_IN_ROOT,
    DIFFERS_IN_CALL,
};

struct attendee {
    uint32_t rank : 31;
    uint32_t dissents : 1; /* from the first, so that neither can complete the other's call */
};

struct meeting {
    struct members members;
    uint32_t expected_count;
    uint32_t dissent_count;
    uint32_t first_waiter; /* the replay's */
    bool is_kept;          /* a member was still in it when the recording ended */
    enum difference difference;
    uint64_t sent_bytes;
    uint64_t received_bytes;
    struct arrival first;
    struct arrival dissenter;
    struct spot taker; /* of the member that expects most */
    int64_t taker_bytes;
    VECTOR(struct attendee) attendees;
};

struct known_communicator {
    struct members members;
    uint32_t whole_count;    /* 0 if a member is unknown */
    uint64_t spoilt_ordinal; /* the last that is worth judging, plus 1; 0 until it is known */
};

/* Starts zeroed. */
struct meetings {
    struct checker *checker;
    struct int_map open; /* to each meeting */
    struct known_communicator *communicators;
    VECTOR(struct meeting *) spare;
};

void meetings_release(struct meetings *meetings);

/* It keeps the meetings of the pending parts. */
void meetings_start(struct meetings *meetings, struct checker *checker,
                    const struct pending *pending);

/* If that completes the meeting, returns its first waiter; otherwise NO_ROW. */
uint32_t meetings_arrive(struct meetings *meetings, const struct arrival *arrival);

/* Reports those that never filled. */
void meetings_finish(struct meetings *meetings);

HOT_INLINE uint64_t meeting_key(int64_t communicator, int64_t ordinal)
{
    return message_key(0, ordinal, (uint32_t)communicator);
}

/* NULL if it is over and was not kept, or its members are not known. */
HOT_INLINE struct meeting *meetings_find(const struct meetings *meetings, int64_t communicator,
                                         int64_t ordinal)
{
    const struct int_map_entry *entry =
        int_map_find(&meetings->open, meeting_key(communicator, ordinal));
    return entry ? (struct meeting *)entry->first : NULL;
}

HOT_INLINE bool meeting_is_full(const struct meeting *meeting)
{
    return meeting->attendees.count >= meeting->expected_count;
}

/* The members that have not come, as uint32_t ranks. The caller frees them. */
GArray *meeting_absentees(const struct meeting *meeting);
