/* Makes ranks of an archive's processes, rows of its locations, and its communicators. */
#pragma once

#include "merger/import/import.h"
#include "merger/import/otf2/definitions.h"

/* A communicator as one rank sees it. */
struct party {
    struct communicator_view view;         /* takes world ranks, since party_rank() comes first */
    const struct defined_group *peers;     /* NULL in the world's order */
    const struct defined_group *locations; /* that those count in; NULL for MPI's */
    bool is_self;
};

struct processes {
    const struct definitions *definitions;
    struct merge *merge;
    struct int_map rank_by_location;
    const struct defined_location **locations; /* by row */
    struct int_map views;                      /* by communicator: its id and its size */
};

/* `processes` starts zeroed but for the first two, and is to be released even after a failure. */
MUST_USE bool processes_lay_out(struct processes *processes, const char *path, GError **error);
void processes_release(struct processes *processes);

/* Any thread may ask. An undefined communicator has the id 0, and the world's ranks. */
struct party processes_party(struct processes *processes, OTF2_CommRef reference, uint32_t rank);

/* The world rank of a peer of `rank`, or PEER_UNKNOWN. */
int32_t party_rank(const struct processes *processes, const struct party *party, uint32_t rank,
                   uint32_t peer);
