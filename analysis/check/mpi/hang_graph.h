/* Who waits for whom at the end of an unfinished run. The first nodes are the ranks, each needing
 * any of its threads, and then the rows. Unless it takes the doubtful waits, an edge says only what
 * is certain, so that a job that just waits for a computing rank has no cycle. */
#pragma once

#include "analysis/check/mpi/last_acts.h"
#include "analysis/check/mpi/meetings.h"
#include "analysis/check/mpi/wait_graph.h"

struct hang {
    struct checker *checker;
    const struct pending *pending;
    const struct meetings *meetings;
    struct last_act *acts; /* by row */
    bool *may_act;         /* by rank: a thread of it is at work, or it is not known */
    bool seekers_may_meet; /* the calls that seek partners may have found each other, and be slow */
};

struct hang_graph {
    const struct hang *hang;
    bool takes_doubtful; /* it also has the waits that may end by themselves */
    struct wait_graph graph;
    uint32_t free_node;
    uint32_t shutdown_node;
    struct int_map shared_nodes;
    struct int_map dissenters; /* of the meetings that have been asked about */
};

static inline bool hang_graph_waits(const struct hang_graph *own, uint32_t row)
{
    enum act act = own->hang->acts[row].act;
    return act >= ACT_WAITS && (act != ACT_POLLS || own->takes_doubtful);
}

/* Starts zeroed but for its first two members. Returns whether there is a cycle. */
bool hang_graph_solve(struct hang_graph *own);
void hang_graph_release(struct hang_graph *own);

/* Steps through the parts that a row waits for, from NULL to NULL. */
const struct open_part *hang_next_part(const struct hang *hang, uint32_t row,
                                       const struct open_part *part);

/* The node that an unmet part of a waiting row needs. NO_NODE if it is met. */
uint32_t hang_graph_target(struct hang_graph *own, const struct open_part *part);
