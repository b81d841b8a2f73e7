#include "collector/trip_tallies.h"

#include "collector/clock.h"
#include "collector/disk_space.h"
#include "collector/rank_file.h"
#include "formats/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    SPARE_THREADS = 64,
    MOST_CORES = 4096,
};

static struct trip_counts *counts;
static uint32_t thread_room, loop_count;
static THREAD_LOCAL struct trip_tally *own_tallies;

intptr_t trip_tallies_thread_offset(void)
{
    return (intptr_t)&own_tallies - (intptr_t)__builtin_thread_pointer();
}

#ifdef __x86_64__

/* It runs between any two of the program's instructions. */
#define UNOBTRUSIVE                                                                                \
    __attribute__((target("general-regs-only"), no_sanitize("address", "undefined")))

/* A thread is known by its storage, so one that takes over another's stack also takes its room. */
UNOBTRUSIVE static void claim_tallies(void)
{
    uint64_t *owners = (uint64_t *)(counts + 1), self = (uintptr_t)&own_tallies;
    uint32_t index = 0;
    while (index < thread_room - 1 && owners[index] != self &&
           !__sync_bool_compare_and_swap(&owners[index], 0, self))
        index++;
    if (index == thread_room - 1)
        counts->is_overcrowded = true;
    own_tallies = (struct trip_tally *)(owners + thread_room) + (size_t)index * loop_count;
}

UNOBTRUSIVE __attribute__((used)) static void add_trip_entry(uint64_t loop, uint64_t mark)
{
    if (!own_tallies)
        claim_tallies();
    struct trip_tally *tally = &own_tallies[loop];
    uint64_t trips = mark - 1;
    if (mark < SHORT_TALLIES) {
        tally->short_entries[mark]++;
        return;
    }
    if (!tally->long_least || trips < tally->long_least)
        tally->long_least = trips;
    if (trips > tally->long_most)
        tally->long_most = trips;
    tally->long_trips += trips;
    tally->long_entries[TRIP_BIN(trips)]++;
}

/* popf would take longer than all the rest. */
__asm__(".pushsection .text\n.p2align 4\n.globl trip_helper\n.hidden trip_helper\n"
        ".type trip_helper, @function\ntrip_helper:\n"
        "push %rbp; mov %rsp, %rbp; push %rax; lahf; seto %al\n"
        ".irp name,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11; push %\\name; .endr\n"
        "mov 16(%rbp), %rdi; mov 24(%rbp), %rsi; and $-16, %rsp\n"
        "call add_trip_entry\n"
        "lea -80(%rbp), %rsp\n"
        ".irp name,r11,r10,r9,r8,rdi,rsi,rdx,rcx,rax; pop %\\name; .endr\n"
        "add $127, %al; sahf; pop %rax; pop %rbp; ret $16\n"
        ".size trip_helper, .-trip_helper\n.popsection");

/* A multiplication waits 3 cycles for the one before. A neighbour can only slow a round. */
static double measure_cycles_per_ns(void)
{
    enum {
        ROUNDS = 100,
        PASSES = 1000,
        CYCLES_PER_PASS = 3 * 32
    };
    uint64_t least_ns = UINT64_MAX, product = 3;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = clock_monotonic_ns();
        for (int pass = 0; pass < PASSES; pass++)
            __asm__ volatile(".rept 32; imul %0, %0; .endr" : "+r"(product));
        uint64_t time_ns = clock_monotonic_ns() - start_ns;
        least_ns = time_ns && time_ns < least_ns ? time_ns : least_ns;
    }
    return (double)PASSES * CYCLES_PER_PASS / (double)least_ns;
}

#else

/* No plan has copies for this machine. */
void trip_helper(void)
{
}

static double measure_cycles_per_ns(void)
{
    return 0;
}

#endif

/* OpenMP may already have bound this thread to one of the rank's cores. */
static uint32_t choose_thread_room(uint32_t rank_count)
{
    cpu_set_t allowed;
    const char *asked = getenv("OMP_NUM_THREADS");
    long guesses[] = {sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0,
                      asked ? strtol(asked, NULL, 10) : 0, get_nprocs() / rank_count};
    long most = 0;
    for (size_t index = 0; index < sizeof guesses / sizeof *guesses; index++)
        most = guesses[index] > most && guesses[index] <= MOST_CORES ? guesses[index] : most;
    return SPARE_THREADS + (uint32_t)(2 * most + 7) / 8 * 8;
}

static void leave_file(void)
{
    (void)mmap(counts, trip_counts_bytes(thread_room, loop_count), PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

/* In a hole on a full disk, a write would kill the program. */
static void *map_new_file(const char *path, size_t size_bytes)
{
    if (!disk_space_allows_file_of(size_bytes))
        return MAP_FAILED;
    CLEANUP(close_fd) int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 || (errno = posix_fallocate(fd, 0, (off_t)size_bytes)))
        return MAP_FAILED;
    return mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

struct trip_counts *trip_tallies_open(const struct trip_plan *plan,
                                      const struct recording_header *header)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/" TRIP_COUNTS_NAME, rank_file_job_folder(), header->world_id,
             header->rank);
    thread_room = choose_thread_room(header->rank_count);
    loop_count = plan->loop_count;
    void *mapping = map_new_file(path, trip_counts_bytes(thread_room, loop_count));
    if (mapping == MAP_FAILED)
        return NULL;
    counts = mapping;
    *counts = (struct trip_counts){TRIP_COUNTS_MAGIC, plan->checksum, measure_cycles_per_ns(),
                                   thread_room};
    memset(counts->outcomes, TRIPS_NOT_LOADED, sizeof counts->outcomes);
    /* A child's trips are not the rank's. */
    return (errno = pthread_atfork(NULL, NULL, leave_file)) ? NULL : counts;
}

void trip_tallies_close(void)
{
    if (counts) {
        counts->is_finished = true;
        leave_file();
    }
}
