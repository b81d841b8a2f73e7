/* An archive's machines, locations and communicators, and the windows and files on those.
 *
 * A location has the number of its row. A communicator has the timeline's number, where 0 stands
 * for an unknown one and holds every rank. Each rank's OpenMP team comes after them. */
#pragma once

#include "analysis/export/otf2/catalogue.h"

/* Starts zeroed but for `catalogue`. */
struct groups {
    struct catalogue *catalogue;
    struct int_map places;  /* by communicator and world rank */
    struct int_map windows; /* these two by communicator */
    struct int_map files;
    struct int_map teams; /* by rank */
};

void groups_release(struct groups *groups);

struct member {
    OTF2_CommRef communicator; /* 0 if the rank is not in the one that was asked for */
    uint32_t place;            /* within its own side of an intercommunicator */
};

struct member groups_member(struct groups *groups, int64_t communicator, int64_t rank);
bool groups_is_intercommunicator(const struct groups *groups, int64_t communicator);
OTF2_RmaWinRef groups_window(struct groups *groups, OTF2_CommRef communicator);
OTF2_IoHandleRef groups_file(struct groups *groups, OTF2_CommRef communicator);
OTF2_CommRef groups_team(struct groups *groups, uint32_t rank);

/* `event_counts` are by row. */
void groups_write(struct groups *groups, const uint64_t *event_counts);
