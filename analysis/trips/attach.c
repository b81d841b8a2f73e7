/* From the files of a counting run's ranks to the counts beside the profile. */
#include "analysis/trips/counts_file.h"
#include "analysis/trips/trips.h"
#include "formats/trip_plan.h"
#include "merger/folder.h"

#include <math.h>

static const char *const reasons[TRIP_OUTCOMES] = {
    [TRIPS_OTHER_MACHINE] = "only x86-64 code can be counted",
    [TRIPS_NO_BINARY] = "its binary is no longer the recorded one",
    [TRIPS_UNREADABLE_CODE] = "its function could not be decoded",
    [TRIPS_NO_ROOM] = "its code has no safe place for a jump",
    [TRIPS_NOT_LOADED] = "that build of its binary was not loaded when the recording began",
    [TRIPS_OTHER_BYTES] = "its code in memory is not that in its file",
    [TRIPS_OUT_OF_REACH] = "no memory was free near its code",
    [TRIPS_NOT_WRITABLE] = "the system does not let code be changed",
    [TRIPS_BUSY_THREADS] = "another thread kept running when the recording began",
};

struct gathering {
    const struct trip_plan *plan;
    LoopCountsVector loops;
    uint32_t counting_ranks[MAX_PLANNED_LOOPS];
    uint32_t read_count;
    double cycles_per_ns; /* summed over the ranks */
};

static void gathering_release(struct gathering *work)
{
    loop_counts_release(&work->loops);
}

static void downgrade(struct loop_counts *counts, enum coverage coverage, const char *note)
{
    if (coverage > counts->coverage) {
        counts->coverage = coverage;
        g_free(counts->note);
        counts->note = g_strdup(note);
    }
}

static void add_entries(struct trip_sums *sums, uint64_t mark, uint64_t count)
{
    uint64_t trips = mark - 1;
    struct trip_sums more = {(int64_t)count, (int64_t)(trips * count), (int64_t)trips,
                             (int64_t)trips};
    more.bins[TRIP_BIN(trips)] = (int64_t)count;
    if (mark)
        trip_sums_add(sums, &more);
}

static struct trip_sums sum_tally(const struct trip_tally *tally,
                                  const struct planned_loop *planned)
{
    struct trip_sums sums = {0, (int64_t)tally->long_trips, (int64_t)tally->long_least,
                             (int64_t)tally->long_most};
    uint64_t long_count = 0;
    for (int bin = 0; bin < TRIP_BINS; bin++) {
        sums.bins[bin] = (int64_t)tally->long_entries[bin];
        long_count += tally->long_entries[bin];
    }
    sums.entries = (int64_t)long_count;
    add_entries(&sums, tally->open_mark, 1);
    for (uint64_t mark = 0; mark < SHORT_TALLIES; mark++)
        add_entries(&sums, mark, tally->short_entries[mark]);
    for (enum pass_amount amount = 0; amount < PASS_AMOUNTS; amount++) {
        uint64_t total = (uint64_t)llround(planned->amounts[amount] * (double)sums.trips);
        for (int block = 0; block < MAX_COUNTED_BLOCKS; block++)
            total += tally->block_runs[block] * planned->block_amounts[block][amount];
        sums.amounts[amount] = (int64_t)total;
    }
    return sums;
}

static void add_loop(struct gathering *work, const struct trip_counts *file, uint32_t number,
                     uint32_t rank)
{
    struct loop_counts *counts = &work->loops.items[number];
    const uint64_t *owners = (const uint64_t *)(file + 1);
    const struct trip_tally *tally =
        (const struct trip_tally *)(owners + file->thread_room) + number;
    for (uint32_t thread = 0; thread < file->thread_room;
         thread++, tally += work->plan->loop_count) {
        if (!owners[thread] && !file->is_overcrowded)
            break;
        struct trip_sums own = sum_tally(tally, &work->plan->loops[number]);
        trip_sums_add(&counts->by_rank.items[rank % counts->by_rank.count], &own);
        counts->is_tangled |= tally->is_tangled != 0;
    }
    uint8_t outcome = file->outcomes[number];
    if (outcome == TRIPS_COUNTED)
        work->counting_ranks[number]++;
    else if (outcome < TRIP_OUTCOMES)
        downgrade(counts, COUNTED_PARTLY, reasons[outcome]);
    if (counts->is_tangled)
        downgrade(counts, COUNTED_TOTALS, "its entries overlap, as in recursion");
    if (file->is_overcrowded)
        downgrade(counts, COUNTED_PARTLY, "a rank had more threads than there was room for");
    if (!file->is_finished)
        downgrade(counts, COUNTED_PARTLY, "the counting run did not finish");
}

static void add_rank(struct gathering *work, const struct recording_folder *folder, uint32_t rank)
{
    const struct world *world = recording_folder_world(folder, rank);
    g_autofree char *path = g_strdup_printf("%s/" TRIP_COUNTS_NAME, folder->path,
                                            world->header.world_id, rank - world->first_rank);
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    bool is_read = g_file_get_contents(path, &bytes, &size_bytes, NULL);
    const struct trip_counts *file = (const struct trip_counts *)bytes;
    is_read = is_read && size_bytes >= sizeof *file &&
              memcmp(file->magic, TRIP_COUNTS_MAGIC, sizeof file->magic) == 0 &&
              file->plan_checksum == work->plan->checksum &&
              size_bytes == trip_counts_bytes(file->thread_room, work->plan->loop_count);
    for (uint32_t number = 0; number < work->plan->loop_count; number++) {
        if (is_read)
            add_loop(work, file, number, rank);
        else
            downgrade(&work->loops.items[number], COUNTED_PARTLY, "a rank left no counts");
    }
    work->read_count += is_read;
    work->cycles_per_ns += is_read ? file->cycles_per_ns : 0;
}

static bool list_loops(struct gathering *work, const struct loop_profile *profile)
{
    const struct timeline *timeline = profile->hot.timeline;
    for (uint32_t number = 0; number < work->plan->loop_count; number++) {
        const struct planned_loop *planned = &work->plan->loops[number];
        struct loop_counts counts = {.has_exact_amounts = planned->has_exact_amounts};
        while (counts.loop < profile->hot.loops.count &&
               counted_key_hash(profile->hot.loops.items[counts.loop].row) != planned->key_hash)
            counts.loop++;
        if (counts.loop == profile->hot.loops.count || planned->outcome >= TRIP_OUTCOMES)
            return false;
        counts.by_rank.count =
            timeline->rank_count <= MOST_COUNTED_RANKS ? timeline->rank_count : 1;
        counts.by_rank.items = g_new0(struct trip_sums, counts.by_rank.count);
        if (planned->outcome != TRIPS_COUNTED)
            downgrade(&counts, COUNTED_NOT, reasons[planned->outcome]);
        *VECTOR_ADD(work->loops) = counts;
    }
    return work->plan->profile_unix_ns == timeline->header.start_unix_ns;
}

bool trips_attach(const struct timeline *profile, const char *plan_path,
                  const char *counted_recording_folder, GError **error)
{
    const char *problem = NULL;
    g_autofree struct trip_plan *plan = trip_plan_read(plan_path, &problem);
    CLEANUP(gathering_release) struct gathering work = {plan};
    CLEANUP(loop_profile_release) struct loop_profile loops = {0};
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    if (!plan)
        return fail(error, "%s: %s", plan_path, problem);
    if (!recording_folder_find(&folder, counted_recording_folder, &(struct merge_observer){0},
                               error) ||
        !loop_profile_of_run(&loops, profile, error))
        return false;
    if (!list_loops(&work, &loops))
        return fail(error, "%s: is the plan of another run", plan_path);
    if (folder.rank_count != profile->rank_count)
        return fail(error, "%s: has %" PRIu32 " ranks, but the profile has %" PRIu32, folder.path,
                    folder.rank_count, profile->rank_count);
    for (uint32_t rank = 0; rank < folder.rank_count; rank++)
        add_rank(&work, &folder, rank);
    if (!work.read_count)
        return fail(error, "%s: has no counts by the plan %s; did TRACE_TRIPS reach the ranks?",
                    folder.path, plan_path);
    for (uint32_t number = 0; number < plan->loop_count; number++) {
        struct loop_counts *counts = &work.loops.items[number];
        counts->cycles_per_ns = work.cycles_per_ns / work.read_count;
        counts->coverage = work.counting_ranks[number] ? counts->coverage : COUNTED_NOT;
    }
    return counts_file_write(&work.loops, &loops, error);
}
