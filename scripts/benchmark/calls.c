/* The programs that scripts/bench traces. Prints the calls that each rank made, the mean time of
 * one in nanoseconds, that of two cycle-counter reads, and the peak memory in KiB. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    OPEN_MESSAGES = 2048,
    SLIDE = 16,
    MAX_MESSAGE_BYTES = 1024,
    CLOCK_READS = 1000000,
    LEAST_GAP_TICKS = 1000,
};

static int rank, ranks;

static long halo(long calls)
{
    double edges[4] = {0};
    int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
    for (long step = 0; step < calls / 5; step++) {
        MPI_Request requests[4];
        MPI_Irecv(&edges[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&edges[1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(&edges[2], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(&edges[3], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    }
    return calls / 5 * 5;
}

static long all_to_all(long calls)
{
    static char inbox[MAX_MESSAGE_BYTES], outbox[MAX_MESSAGE_BYTES];
    for (long step = 0; step < calls / 3; step++) {
        MPI_Request requests[2];
        int distance = (int)((step + 1) % ranks);
        MPI_Irecv(inbox, sizeof inbox, MPI_BYTE, (rank + ranks - distance) % ranks, 0,
                  MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(outbox, sizeof outbox, MPI_BYTE, (rank + distance) % ranks, 0, MPI_COMM_WORLD,
                  &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return calls / 3 * 3;
}

__attribute__((noinline)) static long collective(long calls)
{
    double value = rank, sum;
    for (long step = 0; step < calls; step++)
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return calls;
}

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
    value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
    return value ^ value >> 31;
}

/* Each round opens 2,048 receives and 2,048 sends, with random peers, tags and sizes, and then
 * waits for them one by one in a random order. A receive offers more room than its message needs.
 */
static long irregular(long calls)
{
    static char inbox[OPEN_MESSAGES][MAX_MESSAGE_BYTES], outbox[MAX_MESSAGE_BYTES];
    static MPI_Request requests[2 * OPEN_MESSAGES];
    long rounds = calls / (4 * OPEN_MESSAGES);
    for (long round = 0; round < rounds; round++) {
        for (int index = 0; index < 2 * OPEN_MESSAGES; index++) {
            /* Short runs of receives and sends in turn keep MPI's own matching cheap. */
            int slot = index / (2 * SLIDE) * SLIDE + index % SLIDE;
            uint64_t random = mix((uint64_t)(round * OPEN_MESSAGES + slot));
            int distance = (int)((random & 0xffff) % (uint64_t)ranks), tag = random >> 16 & 0x7fff;
            if (index / SLIDE % 2 == 0)
                MPI_Irecv(inbox[slot], MAX_MESSAGE_BYTES, MPI_BYTE,
                          (rank + ranks - distance) % ranks, tag, MPI_COMM_WORLD, &requests[index]);
            else
                MPI_Isend(outbox, (int)((random >> 32) % MAX_MESSAGE_BYTES), MPI_BYTE,
                          (rank + distance) % ranks, tag, MPI_COMM_WORLD, &requests[index]);
        }
        for (int left = 2 * OPEN_MESSAGES; left > 0; left--) {
            uint64_t random = mix((uint64_t)(round << 20 | left));
            MPI_Request *chosen = &requests[(random >> 32) * (uint64_t)left >> 32];
            MPI_Wait(chosen, MPI_STATUS_IGNORE);
            *chosen = requests[left - 1];
        }
    }
    return rounds * 4 * OPEN_MESSAGES;
}

static long polls(long calls)
{
    MPI_Request request;
    int value, flag;
    MPI_Irecv(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
    for (long step = 0; step < calls; step++)
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return calls;
}

/* For a second, polls after each `work_ns` of work. Prints the seconds of work by its own clock. */
static long polls_with_work(long work_ns)
{
    MPI_Request request;
    int value, flag;
    double work_s = 0;
    long calls = 0;
    double wtime_s = -MPI_Wtime();
    for (int read = 1; read < CLOCK_READS; read++)
        MPI_Wtime();
    wtime_s = (wtime_s + MPI_Wtime()) / CLOCK_READS;
    MPI_Irecv(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
    for (; work_s < 1; calls++) {
        double start_s = MPI_Wtime(), now_s;
        while ((now_s = MPI_Wtime()) < start_s + (double)work_ns / 1e9)
            continue;
        /* One more clock read lies outside the two that bracket the work. */
        work_s += now_s - start_s + wtime_s;
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("worked %.6f\n", work_s);
    return calls;
}

__attribute__((noinline)) static long from_third_caller(long calls)
{
    calls = collective(calls);
    __asm__ volatile("");
    return calls;
}

static uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

/* Spins on the clock, and adds up the gaps between its reads: what interrupts, signal handlers and
 * other threads took from it. That is far steadier than the difference of two run times. */
static long interruptions(long seconds)
{
    uint64_t first = read_counter(), last = first, lost = 0;
    double end_s = MPI_Wtime() + (double)seconds;
    while (MPI_Wtime() < end_s) {
        for (int read = 0; read < 1000; read++) {
            uint64_t now = read_counter();
            lost += now - last > LEAST_GAP_TICKS ? now - last : 0;
            last = now;
        }
    }
    printf("interrupted %.6f\n", (double)lost / (double)(last - first));
    return seconds;
}

static double two_reads_ns(void)
{
    double start_s = MPI_Wtime();
    for (int read = 0; read < CLOCK_READS; read++) {
        read_counter();
        read_counter();
    }
    return (MPI_Wtime() - start_s) * 1e9 / CLOCK_READS;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*run)(long);
    } patterns[] = {{"halo", halo},
                    {"collective", collective},
                    {"random", irregular},
                    {"polls", polls},
                    {"callers", from_third_caller},
                    {"gaps", interruptions},
                    {"work", polls_with_work},
                    {"all-to-all", all_to_all}};
    long (*pattern)(long) = NULL;
    for (size_t index = 0; argc == 3 && index < sizeof patterns / sizeof *patterns; index++)
        pattern = strcmp(argv[1], patterns[index].name) == 0 ? patterns[index].run : pattern;
    if (!pattern) {
        fputs("usage: calls halo|all-to-all|collective|random|polls|callers CALLS_PER_RANK\n"
              "       calls work NS\n       calls gaps SECONDS\n",
              stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    double clock_ns = two_reads_ns();
    MPI_Barrier(MPI_COMM_WORLD);
    double start_s = MPI_Wtime();
    long calls = pattern(strtol(argv[2], NULL, 10));
    double call_ns = (MPI_Wtime() - start_s) * 1e9 / (double)calls;
    MPI_Finalize();

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == 0)
        printf("measured %ld %.2f %.2f %ld\n", calls, call_ns, clock_ns, usage.ru_maxrss);
    return 0;
}
