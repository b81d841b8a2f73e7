/* OpenMP programs on two threads. Their waits are long sleeps of the other thread. */
#include "tests/programs/scenario.h"

#include <omp.h>
#include <unistd.h>

enum {
    STEP_US = 100000,
};

/* Three times, the second thread waits a step for the first. Then it is idle for two. */
static void uneven(void)
{
    for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2) /* uneven region */
        usleep(omp_get_thread_num() ? STEP_US : 2 * STEP_US);
    }
    usleep(2 * STEP_US);
}

static void waits(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        int is_first = omp_get_thread_num() == 0;
        if (is_first)
            omp_set_lock(&lock);
#pragma omp barrier
        if (is_first) {
            usleep(STEP_US);
        } else {
            EXPECT(!omp_test_lock(&lock));
            omp_set_lock(&lock); /* waits for the lock */
        }
        omp_unset_lock(&lock);
        usleep(is_first ? 2 * STEP_US : 0);
#pragma omp barrier
#pragma omp critical
        usleep(STEP_US);
    }
}

/* The second thread runs both tasks from inside a barrier, and one of them calls MPI. */
static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp master
    {
#pragma omp task
        usleep(2 * STEP_US);
#pragma omp task
        MPI_Barrier(MPI_COMM_SELF);
        usleep(3 * STEP_US);
    }
}

/* The first thread waits two steps for a group, in which it also runs a task, and two more for a
 * dependence. */
static void task_waits(void)
{
    static _Atomic int started_count;
#pragma omp parallel num_threads(2)
#pragma omp master
    for (int round = 1; round <= 2; round++) {
#pragma omp taskgroup
        {
#pragma omp task depend(out : started_count)
            {
                started_count++;
                usleep(2 * STEP_US);
            }
            while (started_count < round)
                usleep(100);
            if (round == 1) {
#pragma omp task
                usleep(100);
            } else {
#pragma omp task if (0) depend(in : started_count)
                usleep(100);
            }
        }
    }
}

/* Every form of region computes what it should. */
static void forms(void)
{
    long sum = 0, count = 0;
#pragma omp parallel for schedule(dynamic, 3) reduction(+ : sum) num_threads(2)
    for (int index = 0; index < 100; index++)
        sum += index;
#pragma omp parallel for schedule(guided) num_threads(2)
    for (int index = 0; index < 100; index++) {
#pragma omp atomic
        count++;
    }
#pragma omp parallel sections num_threads(2) reduction(+ : count)
    {
#pragma omp section
        count += 1;
#pragma omp section
        count += 2;
    }
#pragma omp parallel reduction(task, + : sum) num_threads(2)
#pragma omp single
#pragma omp taskloop in_reduction(+ : sum)
    for (int index = 0; index < 100; index++)
        sum += index;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp critical(named)
    count++;
    EXPECT(sum == 9900 && count == 107);
}

static void many(void)
{
    for (int round = 0; round < 30000; round++) {
        if (round % 10000 == 5000 || round % 10000 == 7000)
            MPI_Pcontrol(round % 10000 == 7000);
#pragma omp parallel num_threads(2)
        {
            MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, 0, omp_get_thread_num(), 0,
                                 omp_get_thread_num(), WORLD, MPI_STATUS_IGNORE);
#pragma omp barrier
        }
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"uneven", uneven, MPI_THREAD_FUNNELED},
        {"waits", waits, MPI_THREAD_FUNNELED},
        {"tasks", tasks, MPI_THREAD_MULTIPLE},
        {"forms", forms, MPI_THREAD_FUNNELED},
        {"many", many, MPI_THREAD_MULTIPLE},
        {"task_waits", task_waits, MPI_THREAD_FUNNELED},
        {0},
    };
    /* The runtime and its threads are there before MPI is. */
#pragma omp parallel num_threads(2)
    usleep(1);
    return run_scenario(scenarios, argc, argv);
}
