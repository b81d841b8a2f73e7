/* Programs for one rank that time themselves, and print each length as `name seconds`. */
#include "tests/programs/scenario.h"
#include "tracer/api/ranktape.h"

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

static int value;
static atomic_bool has_begun, is_over;

static void tell(const char *name, double time_s)
{
    printf("%s %.9f\n", name, time_s);
    fflush(stdout);
}

static double nap(double time_s)
{
    double begin_s = omp_get_wtime();
    usleep((useconds_t)(time_s * 1e6));
    return omp_get_wtime() - begin_s;
}

static double nap_paused(double time_s)
{
    ranktape_pause();
    time_s = nap(time_s);
    ranktape_resume();
    return time_s;
}

static void await(const atomic_bool *flag)
{
    while (!*flag)
        nap(0.001);
}

static void run_thread(void *(*work)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}

static void die(void)
{
    tell("last", nap(0.4));
    raise(SIGKILL);
}

/* The worker has no event from before the first pause until after the last. */
static void pause_in_team(int count, double each_s, void (*then)(void))
{
    ranktape_begin("all");
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
        has_begun = true;
        await(&is_over);
    } else {
        await(&has_begun);
        double paused_s = 0;
        for (int step = 0; step < count; step++) {
            paused_s += nap_paused(each_s);
            nap(each_s / 4);
        }
        tell("paused", paused_s);
        if (then)
            then();
        is_over = true;
    }
    ranktape_end("all");
}

static void pauses(void)
{
    pause_in_team(10, 0.03, NULL);
}

static void many_pauses(void)
{
    pause_in_team(1500, 0.0001, NULL);
}

static void pauses_and_dies(void)
{
    pause_in_team(10, 0.03, die);
}

static void dies_after_team(void)
{
#pragma omp parallel num_threads(2)
    nap(0.02);
    tell("paused", nap_paused(0.2));
    die();
}

static void *name_region(void *unused)
{
    ranktape_begin("help");
    ranktape_end("help");
    return unused;
}

static void helpers(void)
{
    run_thread(name_region);
    run_thread(name_region);
    ranktape_pause();
    run_thread(name_region);
    ranktape_resume();
    nap(0.1);
}

static void *receive(void *unused)
{
    has_begun = true;
    MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void *meet(void *unused)
{
    MPI_Barrier(WORLD);
    return unused;
}

static void outlasts(void)
{
    pthread_t thread;
    ranktape_pause();
    pthread_create(&thread, NULL, receive, NULL);
    await(&has_begun);
    nap(0.1);
    ranktape_resume();
    tell("blocked", nap(0.3));
    MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    pthread_join(thread, NULL);
}

static void reuses_row(void)
{
    ranktape_pause();
    run_thread(meet);
    ranktape_resume();
    tell("between", nap(0.2));
    run_thread(meet);
}

static void hangs(void)
{
    ranktape_pause();
    ualarm(300000, 0);
    receive(NULL);
}

static void recur(int depth)
{
    ranktape_begin("level");
    if (depth)
        recur(depth - 1);
    else
        tell("inside", nap(0.1));
    ranktape_end("level");
}

static void recurs(void)
{
    recur(9);
}

/* Its tags do not repeat, so that it soon fills a file. */
static void *chatter(void *unused)
{
    static uint32_t state;
    for (int step = 0; step < 10000; step++) {
        state = state * 1664525 + 1013904223;
        MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, (int)(state >> 8), WORLD);
    }
    return unused;
}

static void fills(void)
{
    ranktape_begin("all");
    for (int step = 0; step < 30; step++) {
        ranktape_begin("step");
#pragma omp parallel num_threads(2)
        nap(0.001);
        chatter(NULL);
        ranktape_value("step", step);
        ranktape_end("step");
    }
    ranktape_end("all");
}

static void fills_and_dies(void)
{
    fills();
    die();
}

static void fills_from_threads(void)
{
    double between_s = 0;
    for (int step = 0; step < 30; step++) {
        between_s += step ? nap(0.02) : 0;
        run_thread(chatter);
    }
    tell("between", between_s);
}

static void many_values(void)
{
    for (int step = 0; step < 500000; step++)
        ranktape_value("step", step);
}

/* A little of everything, for the samples in tests/recordings. */
static void tour(void)
{
    pause_in_team(1, 0.05, NULL);
    recurs();
    ranktape_value("residual", 0.25);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % ranks, 7, MPI_ANY_SOURCE, 7, WORLD,
                         MPI_STATUS_IGNORE);
    meet(NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"pauses", pauses, MPI_THREAD_MULTIPLE},
        {"many_pauses", many_pauses, MPI_THREAD_MULTIPLE},
        {"pauses_and_dies", pauses_and_dies, MPI_THREAD_MULTIPLE},
        {"dies_after_team", dies_after_team, MPI_THREAD_MULTIPLE},
        {"helpers", helpers, MPI_THREAD_MULTIPLE},
        {"outlasts", outlasts, MPI_THREAD_MULTIPLE},
        {"reuses_row", reuses_row, MPI_THREAD_MULTIPLE},
        {"hangs", hangs},
        {"recurs", recurs},
        {"fills", fills, MPI_THREAD_MULTIPLE},
        {"fills_and_dies", fills_and_dies, MPI_THREAD_MULTIPLE},
        {"fills_from_threads", fills_from_threads, MPI_THREAD_MULTIPLE},
        {"many_values", many_values},
        {"tour", tour, MPI_THREAD_MULTIPLE},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
