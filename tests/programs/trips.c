/* Calls the named kernels, each a `long kernel(long trips)`, and prints what they return.
 *   heat   runs each until it has surely been sampled
 *   count  calls each once with every size, on each of THREADS threads and in a forked child
 *   crash  does the same, and then dies */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    THREADS = 3,
    HOT_NS = 30000000,
};

typedef long kernel_function(long trips);

static const long sizes[] = {1, 2, 3, 62, 63, 64, 1000, 5000, 7};
static int rank;

long in_program(long trips);
long in_program(long trips)
{
    volatile long sum = 0;
    for (long trip = 0; trip < trips; trip++) /* in the program */
        sum += trip;
    return sum;
}

static long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void *call_with_every_size(void *kernel)
{
    unsigned long hash = 0;
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++)
        hash = 31 * hash + (unsigned long)((kernel_function *)kernel)(sizes[index] + rank);
    return (void *)hash;
}

static void heat(kernel_function *kernel)
{
    for (long end_ns = cpu_ns() + HOT_NS; cpu_ns() < end_ns;)
        kernel(50000);
}

static void count(const char *name, void *kernel)
{
    pthread_t threads[THREADS];
    for (int index = 1; index < THREADS; index++)
        pthread_create(&threads[index], NULL, call_with_every_size, kernel);
    void *result = call_with_every_size(kernel), *other;
    for (int index = 1; index < THREADS; index++) {
        if (pthread_join(threads[index], &other) != 0 || other != result)
            abort();
    }
    int status;
    if (fork() == 0)
        _exit(call_with_every_size(kernel) != result);
    if (wait(&status) < 0 || status != 0)
        abort();
    printf("%d %s %p\n", rank, name, result);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int index = 2; index < argc; index++) {
        void *kernel = dlsym(RTLD_DEFAULT, argv[index]);
        if (strcmp(argv[1], "heat") == 0)
            heat((kernel_function *)kernel);
        else
            count(argv[index], kernel);
    }
    if (strcmp(argv[1], "crash") == 0)
        raise(SIGKILL);
    return MPI_Finalize();
}
