/* Writes a large recording without running a program, always the same for the same arguments.
 * Every rank works out its partners' messages from a hash, so ranks are written one by one. */
#include "formats/checksum.h"
#include "merger/workers.h"
#include "tests/support/tape.h"

#include <stdio.h>

enum {
    STARTUP_NS = 100000,
    STEP_NS = 20000,
    STEPS_PER_REDUCTION = 10,
    MOST_OPEN_MESSAGES = 1024,
    MESSAGE_SLOT_NS = 500,
    HANG_NS = 1000000000,
};

struct run {
    const char *folder;
    uint32_t rank_count;
    uint64_t call_count;
    uint32_t ranks_per_clock;
    int64_t (*write_calls)(const struct run *run, struct tape *tape, uint32_t rank);
};

static guint64 seed;

static int64_t noise(uint64_t rank, uint64_t step, uint64_t what, int64_t below)
{
    return (int64_t)(hash_number(step, seed << 32 | rank << 8 | what) % (uint64_t)below);
}

static int64_t write_halo(const struct run *run, struct tape *tape, uint32_t rank)
{
    int peers[] = {(int)((rank + run->rank_count - 1) % run->rank_count),
                   (int)((rank + 1) % run->rank_count)};
    uint64_t step_count = run->call_count * STEPS_PER_REDUCTION / (5 * STEPS_PER_REDUCTION + 1);
    int64_t start_ns = STARTUP_NS;
    for (uint64_t step = 0; step < step_count; step++, start_ns += STEP_NS) {
        /* Work grows with the rank, and sways over the run. */
        int64_t sway_ns = ABS((int64_t)(step * 8000 / step_count % 2000) - 1000) * 4;
        int64_t now_ns = start_ns + 3000 + sway_ns + 5000 * (int64_t)rank / run->rank_count +
                         noise(rank, step, 0, 1000);
        struct tape_completion requests[4] = {0};
        for (int index = 0; index < 4; index++) {
            int64_t end_ns = now_ns + 80 + noise(rank, step, 1 + (uint64_t)index, 160);
            requests[index].request =
                TAPE_ADD(tape, index < 2 ? TAPE_IRECV : TAPE_ISEND, now_ns, end_ns,
                         peers[index < 2 ? index : 3 - index], index % 2, 8192);
            now_ns = end_ns + 16;
        }
        TAPE_ADD(tape, TAPE_WAITALL, now_ns, start_ns + 15000 + noise(rank, step, 5, 1000),
                 .completions = requests, .completion_count = 4);
        if (step % STEPS_PER_REDUCTION == STEPS_PER_REDUCTION - 1)
            TAPE_ADD(tape, TAPE_ALLREDUCE, start_ns + 16500 + noise(rank, step, 6, 1000),
                     start_ns + 19000 + noise(rank, step, 7, 300), .size_bytes = 8);
    }
    return start_ns;
}

/* After a halo exchange, every rank waits for the next. */
static int64_t write_deadlock(const struct run *run, struct tape *tape, uint32_t rank)
{
    int64_t end_ns = write_halo(run, tape, rank);
    TAPE_ADD(tape, TAPE_RECV, end_ns, TAPE_NEVER, (int)((rank + 1) % run->rank_count), 7, 8);
    tape_kill(tape, end_ns + HANG_NS);
    return TAPE_NEVER;
}

static int64_t write_collective(const struct run *run, struct tape *tape, uint32_t rank)
{
    int64_t start_ns = STARTUP_NS;
    for (uint64_t step = 0; step < run->call_count; step++, start_ns += STEP_NS / 4)
        TAPE_ADD(tape, step % 4 ? TAPE_ALLREDUCE : TAPE_BARRIER,
                 start_ns + noise(rank, step, 0, 3000), start_ns + 4000 + noise(rank, step, 1, 300),
                 .size_bytes = step % 4 ? 8 : 0);
    return start_ns;
}

/* In each step, every rank sends to the one at the next distance. */
static int64_t write_all_to_all(const struct run *run, struct tape *tape, uint32_t rank)
{
    int64_t start_ns = STARTUP_NS;
    for (uint64_t step = 0; step < run->call_count / 3; step++, start_ns += STEP_NS / 4) {
        uint32_t distance = (uint32_t)((step + 1) % run->rank_count);
        uint32_t peers[] = {rank + run->rank_count - distance, rank + distance};
        struct tape_completion requests[2] = {0};
        int64_t now_ns = start_ns + noise(rank, step, 0, 2000);
        for (int index = 0; index < 2; index++) {
            int64_t end_ns = now_ns + 80 + noise(rank, step, 1 + (uint64_t)index, 160);
            requests[index].request =
                TAPE_ADD(tape, index ? TAPE_ISEND : TAPE_IRECV, now_ns, end_ns,
                         (int)(peers[index] % run->rank_count), 0, 1024);
            now_ns = end_ns + 16;
        }
        TAPE_ADD(tape, TAPE_WAITALL, now_ns, start_ns + 4000 + noise(rank, step, 3, 800),
                 .completions = requests, .completion_count = 2);
    }
    return start_ns;
}

static int64_t write_random(const struct run *run, struct tape *tape, uint32_t rank)
{
    uint64_t open_count = 1;
    while (open_count < MOST_OPEN_MESSAGES && 8 * open_count <= run->call_count)
        open_count *= 2;
    g_autofree uint64_t *requests = g_new(uint64_t, 2 * open_count);
    int64_t slot_ns = STARTUP_NS;
    for (uint64_t round = 0; round < run->call_count / (4 * open_count); round++) {
        for (uint64_t index = 0; index < 4 * open_count; index++, slot_ns += MESSAGE_SLOT_NS) {
            uint64_t message = round * open_count + index % open_count;
            uint32_t distance = (uint32_t)noise(0, message, 0, run->rank_count);
            uint32_t sender =
                index < open_count ? (rank + run->rank_count - distance) % run->rank_count : rank;
            int64_t begin_ns = slot_ns + noise(rank, message, 1, 100);
            int64_t end_ns = slot_ns + 150 + noise(rank, message, 2, 300);
            if (index < 2 * open_count)
                requests[index] = TAPE_ADD(
                    tape, index < open_count ? TAPE_IRECV : TAPE_ISEND, begin_ns, end_ns,
                    (int)(index < open_count ? sender : (rank + distance) % run->rank_count),
                    (int)noise(sender, message, 3, 32768),
                    (uint64_t)noise(sender, message, 4, 4096));
            else
                TAPE_ADD(tape, TAPE_WAIT, begin_ns, end_ns, .completion_count = 1,
                         .completions = &(struct tape_completion){
                             requests[index * (2 * round + 617) % (2 * open_count)]});
        }
    }
    return slot_ns;
}

static void write_ranks(struct tasks *tasks, void *data)
{
    const struct run *run = data;
    for (size_t rank; tasks_next(tasks, &rank);) {
        uint64_t clock = rank / run->ranks_per_clock;
        struct tape *tape = tape_open(
            run->folder,
            (struct tape_settings){(uint32_t)rank, run->rank_count, 3, .clock_id = clock,
                                   .start_unix_ns = clock ? noise(clock, 0, 0, 5000000000) : 0});
        TAPE_ADD(tape, TAPE_INIT, 0, STARTUP_NS);
        int64_t end_ns = run->write_calls(run, tape, (uint32_t)rank);
        if (end_ns != TAPE_NEVER)
            TAPE_ADD(tape, TAPE_FINALIZE, end_ns, end_ns + STEP_NS);
        tape_close(tape);
    }
}

static bool parse(const char *text, guint64 least, guint64 most, guint64 *number)
{
    return !text || g_ascii_string_to_unsigned(text, 10, least, most, number, NULL);
}

int main(int argc, char **argv)
{
    struct run run = {0};
    guint64 rank_count = 1, call_count = 0, ranks_per_clock = MAX_RANKS;
    if (argc >= 5 && argc <= 7 && parse(argv[3], 1, MAX_RANKS, &rank_count) &&
        parse(argv[4], 0, INT64_MAX >> 16, &call_count) && parse(argv[5], 0, UINT32_MAX, &seed) &&
        parse(argc == 7 ? argv[6] : NULL, 1, MAX_RANKS, &ranks_per_clock))
        run = (struct run){argv[1], (uint32_t)rank_count, call_count, (uint32_t)ranks_per_clock,
                           g_str_equal(argv[2], "halo")         ? write_halo
                           : g_str_equal(argv[2], "all-to-all") ? write_all_to_all
                           : g_str_equal(argv[2], "deadlock")   ? write_deadlock
                           : g_str_equal(argv[2], "random")     ? write_random
                           : g_str_equal(argv[2], "collective") ? write_collective
                                                                : NULL};
    if (!run.write_calls) {
        fputs("usage: synthesize FOLDER halo|all-to-all|random|collective|deadlock RANKS\n"
              "                  CALLS_PER_RANK [SEED [RANKS_PER_CLOCK]]\n",
              stderr);
        return 2;
    }
    g_mkdir_with_parents(run.folder, 0777);
    workers_run(run.rank_count, write_ranks, &run);
    return 0;
}
