/* Programs with planted faults. Each times what it plants, and prints `name seconds`. They sleep
 * where others would compute, so that they do not mind a busy machine. */
#include "tests/programs/scenario.h"
#include "tracer/api/ranktape.h"

#include <fcntl.h>
#include <omp.h>
#include <time.h>
#include <unistd.h>

#define UNIT_S 0.04

enum {
    ROUNDS = 4,
    LARGE_BYTES = 1 << 20,
};

static char bytes[LARGE_BYTES];

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void pass_time(double time_s)
{
    usleep((useconds_t)(time_s * 1e6));
}

static void usual_work(void)
{
    pass_time(UNIT_S);
}

static void planted_delay(void)
{
    pass_time(2 * UNIT_S);
}

/* All ranks share this clock, so the test can tell who came when. */
static void arrive(const char *name)
{
    printf("%s %d %.9f\n", name, rank, now_s());
    fflush(stdout);
}

static void work_with_delay_on(int late_rank)
{
    if (rank == late_rank)
        planted_delay();
    usual_work();
}

static void late_sender(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(WORLD);
        work_with_delay_on(1);
        arrive("at");
        if (rank == 1)
            MPI_Send(bytes, 8, MPI_BYTE, 0, 0, WORLD);
        else
            MPI_Recv(bytes, 8, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void late_receiver(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Barrier(WORLD);
        work_with_delay_on(1);
        if (rank == 0)
            MPI_Isend(bytes, LARGE_BYTES, MPI_BYTE, 1, 0, WORLD, &request);
        arrive("at");
        if (rank == 0)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        else
            MPI_Recv(bytes, LARGE_BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void probes(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(WORLD);
        work_with_delay_on(1);
        arrive("at");
        if (rank == 1) {
            MPI_Send(bytes, 8, MPI_BYTE, 0, 0, WORLD);
            continue;
        }
        MPI_Request request;
        MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(bytes, 8, MPI_BYTE, 1, 0, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void polls(void)
{
    MPI_Request request;
    if (rank == 1) {
        pass_time(10 * UNIT_S);
        MPI_Send(bytes, 8, MPI_BYTE, 0, 0, WORLD);
        return;
    }
    MPI_Irecv(bytes, 8, MPI_BYTE, 1, 0, WORLD, &request);
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

static void reduction(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        work_with_delay_on(1);
        arrive("at");
        MPI_Allreduce(MPI_IN_PLACE, bytes, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

static void neighbours(void)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &ranks, (int[]){0}, 0, &line);
    for (int round = 0; round < ROUNDS; round++) {
        work_with_delay_on(1);
        arrive("at");
        MPI_Neighbor_allgather(bytes, 1, MPI_INT, bytes + 8, 1, MPI_INT, line);
    }
}

static void hangs(void)
{
    if (rank == 0)
        MPI_Recv(bytes, 1, MPI_BYTE, 1, 9, WORLD, MPI_STATUS_IGNORE);
    pass_time(5 * UNIT_S);
    MPI_Abort(WORLD, 3);
}

static void deferred_broadcast(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Barrier(WORLD);
        work_with_delay_on(1);
        arrive("at");
        MPI_Ibcast(bytes, 1, MPI_INT, 1, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void on_window(void (*each_round)(MPI_Win window))
{
    MPI_Win window;
    void *base;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &window);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(WORLD);
        each_round(window);
    }
    MPI_Barrier(WORLD);
    MPI_Win_free(&window);
}

static void fence_round(MPI_Win window)
{
    work_with_delay_on(1);
    arrive("at");
    MPI_Win_fence(0, window);
}

static void lock_round(MPI_Win window)
{
    if (rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    work_with_delay_on(1);
    arrive("at");
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Win_unlock(0, window);
}

static void epoch_round(MPI_Win window)
{
    MPI_Group world, other;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, (int[]){1 - rank}, &other);
    (rank ? MPI_Win_start : MPI_Win_post)(other, 0, window);
    work_with_delay_on(1);
    arrive("at");
    (rank ? MPI_Win_complete : MPI_Win_wait)(window);
}

static void fences(void)
{
    on_window(fence_round);
}

static void locks(void)
{
    on_window(lock_round);
}

static void epochs(void)
{
    on_window(epoch_round);
}

static void team(void)
{
#pragma omp parallel num_threads(2)
    for (int round = 0; round < ROUNDS; round++) {
        if (omp_get_thread_num())
            planted_delay();
        usual_work();
        printf("at %d %.9f\n", omp_get_thread_num(), now_s());
#pragma omp barrier
    }
}

static void serial_part(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(2)
        usual_work();
        ranktape_begin("serial");
        planted_delay();
        ranktape_end("serial");
    }
}

/* Rank 2 waits for rank 1, who is late only because it has waited for rank 0. */
static void chain(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(WORLD);
        if (rank == 0)
            planted_delay();
        if (rank == 1)
            MPI_Recv(bytes, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank > 0)
            pass_time(3 * UNIT_S);
        if (rank < 2)
            MPI_Send(bytes, 8, MPI_BYTE, rank + 1, 0, WORLD);
        else
            MPI_Recv(bytes, 8, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank == 0)
            pass_time(3 * UNIT_S);
    }
}

static void turns(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        work_with_delay_on(round % ranks);
        MPI_Barrier(WORLD);
    }
}

static void healthy(void)
{
    for (int round = 0; round < 2; round++) {
        pass_time(8 * UNIT_S);
        MPI_Barrier(WORLD);
    }
}

static void tiny_messages(void)
{
    for (int round = 0; round < 100000; round++)
        MPI_Sendrecv(bytes, 8, MPI_BYTE, rank, 0, bytes + 8, 8, MPI_BYTE, rank, 0, WORLD,
                     MPI_STATUS_IGNORE);
}

static void save_state(void)
{
    int fd = open("state", O_WRONLY | O_CREAT, 0600);
    for (double end_s = now_s() + 8 * UNIT_S; now_s() < end_s;)
        EXPECT(pwrite(fd, bytes, sizeof bytes, 0) > 0);
    close(fd);
}

static void slow_io(void)
{
    usual_work();
    save_state();
}

static void compute(double time_s)
{
    for (double end_s = now_s() + time_s; now_s() < end_s;)
        continue;
}

static void busy(void)
{
    compute(5 * UNIT_S);
}

static void solve(double time_s)
{
    ranktape_begin("solver");
    compute(time_s);
    ranktape_end("solver");
}

/* The settings make the change that a replay can only predict. */
static void uneven(void)
{
    double units = getenv("BALANCED") ? 2 : rank ? 3 : 1;
    MPI_Barrier(WORLD);
    for (int round = 0; round < ROUNDS; round++) {
        solve(units * UNIT_S / (getenv("FASTER") ? 2 : 1));
        MPI_Allreduce(MPI_IN_PLACE, bytes, 1, MPI_INT, MPI_SUM, WORLD);
        compute(UNIT_S);
        MPI_Barrier(WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"late_sender", late_sender},
        {"late_receiver", late_receiver},
        {"probes", probes},
        {"polls", polls},
        {"reduction", reduction},
        {"deferred_broadcast", deferred_broadcast},
        {"neighbours", neighbours},
        {"hangs", hangs},
        {"fences", fences},
        {"locks", locks},
        {"epochs", epochs},
        {"team", team, MPI_THREAD_FUNNELED},
        {"serial_part", serial_part, MPI_THREAD_FUNNELED},
        {"chain", chain},
        {"turns", turns},
        {"healthy", healthy},
        {"tiny_messages", tiny_messages},
        {"slow_io", slow_io},
        {"busy", busy},
        {"uneven", uneven},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
