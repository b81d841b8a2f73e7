/* What OpenMP's waits need of the other threads of their rank. */
#pragma once

#include "analysis/waits/sweep_needs.h"

static void meet_at_barrier(struct sweep *sweep, struct runner *runner, struct needs *needs)
{
    for (uint32_t index = 0; index < runner->sibling_count; index++) {
        const struct runner *other = &sweep->runners[runner->first_sibling + index];
        /* One that has already left this barrier has been at one more than we have. */
        struct team_visit visit = sweep->last_barriers[runner->first_sibling + index];
        if (visit.end_ns <= runner->begin.real.time_ns ||
            visit.arrival.real.time_ns <=
                sweep->last_barriers[runner->begin.real.row].latest_arrival_ns)
            visit = (struct team_visit){other->begin, other->end_ns};
        if (other != runner && sweep->traits[visit.arrival.real.site] & TRAIT_OPENMP_BARRIER)
            depend(sweep, runner, needs, &visit.arrival, WAIT_OPENMP_BARRIER, true, 0);
    }
}

/* Where another thread of the rank has come to by now. */
static struct replayed position_of(const struct runner *other, int64_t now_ns)
{
    struct replayed now = other->begin;
    int64_t ahead_ns = now.real.time_ns - now_ns;
    if (ahead_ns > 0 && now_ns >= other->anchor_ns)
        now.predicted_ns -= share_of(now.predicted_ns - other->predicted_anchor_ns, ahead_ns,
                                     now.real.time_ns - other->anchor_ns);
    else if (ahead_ns > 0)
        now.predicted_ns = 0;
    now.real.time_ns = MIN(now.real.time_ns, now_ns);
    return now;
}

/* Who held the lock is not known, so the replay waits for all who have worked meanwhile. */
static void wait_for_others(struct sweep *sweep, struct runner *runner, struct needs *needs)
{
    for (uint32_t index = 0; index < runner->sibling_count; index++) {
        const struct runner *other = &sweep->runners[runner->first_sibling + index];
        struct replayed now = position_of(other, runner->end_ns);
        if (other != runner && now.real.time_ns > runner->begin.real.time_ns)
            depend(sweep, runner, needs, &now, WAIT_OPENMP_LOCK, true, 0);
    }
    needs->sure = (struct cause){{runner->end_ns, NO_ROW}, WAIT_OPENMP_LOCK};
}

static void need_team(struct sweep *sweep, struct runner *runner, struct needs *needs)
{
    uint32_t traits = sweep->traits[runner->begin.real.site];
    const struct runner *leader = &sweep->runners[runner->first_sibling];
    if (traits & TRAIT_OPENMP_BARRIER) {
        meet_at_barrier(sweep, runner, needs);
        sweep->last_barriers[runner->begin.real.row] =
            (struct team_visit){runner->begin, runner->end_ns, needs->real_ready_ns};
    } else if (!(traits & TRAIT_OPENMP_IDLE)) {
        wait_for_others(sweep, runner, needs);
    } else if (leader != runner) {
        /* A worker may also idle through some regions, and to the end. */
        struct replayed woken = sweep->last_forks[runner->first_sibling];
        if (woken.real.time_ns <= runner->begin.real.time_ns ||
            runner->end_ns >= sweep->scripts.by_row[runner->begin.real.row].end_ns)
            woken = position_of(leader, runner->end_ns);
        depend(sweep, runner, needs, &woken, WAIT_OPENMP_IDLE, true, 0);
    }
}
