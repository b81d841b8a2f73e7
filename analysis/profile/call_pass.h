/* One pass over the chosen calls, on all cores. Its memory follows the keys, and not the calls. */
#pragma once

#include "analysis/profile/tallies.h"
#include "analysis/selection.h"
#include "formats/call_block.h"

/* A block, of which the calls from `first` to before `end` reach into the chosen time. */
struct chosen_calls {
    const struct timeline *timeline;
    const struct call_block *block;
    size_t first;
    size_t first_starting; /* in the chosen time: `first`, or the one after it */
    size_t end;
    int64_t from_ns;
    int64_t to_ns;
    struct tallies *tallies;
};

struct call_pass {
    unsigned parts; /* enum block_part bits, beside PART_CALLS */
    /* Runs on any thread, and adds to `calls->tallies`. */
    void (*add_block)(const struct chosen_calls *calls, void *data);
    /* Runs on the asker's thread, for each chosen rank in order. May be NULL. */
    void (*take_rank)(uint32_t rank, struct tallies *tallies, void *data);
    void *data;
    struct tallies *sums; /* if set, gets each rank's tallies as a member's */
};

void call_pass_run(const struct call_pass *pass, const struct timeline *timeline,
                   const struct selection *selection);

HOT_INLINE bool chosen_has(const struct chosen_calls *calls, int64_t call)
{
    return (size_t)call >= calls->first && (size_t)call < calls->end;
}

HOT_INLINE bool chosen_starts(const struct chosen_calls *calls, int64_t call)
{
    return (size_t)call >= calls->first_starting && (size_t)call < calls->end;
}

HOT_INLINE uint32_t chosen_kind(const struct chosen_calls *calls, int64_t call)
{
    return calls->timeline->sites[calls->block->calls.items[call].site].kind;
}

HOT_INLINE enum call_class chosen_class(const struct chosen_calls *calls, int64_t call)
{
    return calls->timeline->kinds[chosen_kind(calls, call)].call_class;
}

/* Adds the call's time in the range, and counts it if it starts there. */
HOT_INLINE struct tally *chosen_tally(const struct chosen_calls *calls, int64_t call, uint64_t key)
{
    const struct call *times = &calls->block->calls.items[call];
    int64_t time_ns = MIN(times->end_ns, calls->to_ns) - MAX(times->begin_ns, calls->from_ns);
    struct tally *tally = tally_of(calls->tallies, key);
    tally->count += (size_t)call >= calls->first_starting;
    tally->time_ns += time_ns;
    tally->longest_ns = MAX(tally->longest_ns, time_ns);
    return tally;
}

static inline bool transfer_is_message(const struct transfer *transfer)
{
    return transfer->role == ROLE_SEND && transfer->peer >= 0;
}

static inline bool transfer_is_move(const struct transfer *transfer)
{
    return transfer->role == ROLE_GIVE || transfer->role == ROLE_TAKE;
}

/* Adds its bytes, if it is a message or goes to or from a window or a file. */
HOT_INLINE void tally_add_transfer(struct tally *tally, const struct transfer *transfer)
{
    if (!transfer_is_message(transfer) && !transfer_is_move(transfer))
        return;
    *(transfer->role == ROLE_TAKE ? &tally->taken_bytes : &tally->given_bytes) +=
        (uint64_t)transfer->size_bytes;
    tally->has_bytes = true;
}

HOT_INLINE void tally_add_collective(struct tally *tally, const struct collective_part *part)
{
    tally->given_bytes += (uint64_t)part->sent_bytes;
    tally->taken_bytes += (uint64_t)part->received_bytes;
    tally->has_bytes = true;
}
