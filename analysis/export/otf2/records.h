/* Writes one location's MPI records, between the entry of a call and its exit. */
#pragma once

#include "analysis/export/otf2/groups.h"

/* Starts zeroed but for the first three. */
struct records {
    const struct selection *selection;
    struct groups *groups;
    OTF2_AttributeList *attributes; /* each write empties it */
    OTF2_EvtWriter *out;
    struct timeline_row row;
    uint64_t first_call;
    ByteVector is_awaited;           /* a bit for each call from that on */
    struct int_map open_sends;       /* by call: how many have ended, and their number */
    struct int_map ended_receives;   /* by call: how many, within the present call */
    struct int_map open_collectives; /* by call: an owned struct open_collective */
    struct int_map ordinals;         /* by communicator: the next, and whether one was whole */
    struct int_map operations;       /* by kind: the operation, and the role, which is never 0 */
};

void records_begin_row(struct records *records, const struct timeline_row *row,
                       const ReceiptVector *posted);
void records_enter(struct records *records, const struct walked_call *call);
void records_leave(struct records *records, const struct walked_call *call);
void records_release(struct records *records);
