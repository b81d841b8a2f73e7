/* Faults of memory and threads for the engines to find, and their correct twins. Each word on the
 * command line names one. A comment marks each line that a report must name. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    COUNT = 1000,
};

/* NOLINTBEGIN(clang-analyzer-*) */
static int rank, rank_count, counter;
static volatile double sink;
static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER,
                       second_lock = PTHREAD_MUTEX_INITIALIZER;

/* Unknown to the compiler, which would refuse the faults. */
static void *hidden(void *block)
{
    return block;
}

static void misuse_memory(void)
{
    int *lost = hidden(malloc(40));              /* leaks */
    int *four = hidden(malloc(4 * sizeof(int))); /* allocates four */
    four[4] = 1;                                 /* overruns */
    if (lost[1] > 0)                             /* is uninitialised */
        sink = 1;
    free(hidden(four)); /* frees */
    sink = four[0];     /* reads what is freed */
    int *one = hidden(calloc(1, sizeof(int))), two[2] = {0};
    MPI_Allreduce(two, one, 2, MPI_INT, MPI_SUM, MPI_COMM_SELF); /* gives MPI too little */
    free(one);
}

static void exchange(void)
{
    double *in = malloc(COUNT * 100 * sizeof *in), *out = calloc(COUNT * 100, sizeof *out);
    MPI_Sendrecv(out, COUNT * 100, MPI_DOUBLE, (rank + 1) % rank_count, 0, in, COUNT * 100,
                 MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(in, out, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (in[COUNT] + out[1] > 0)
        puts("not zero");
    free(in);
    free(out);
}

static void *count_rightly(void *unused)
{
    pthread_mutex_lock(&first_lock); /* locks in order */
    pthread_mutex_lock(&second_lock);
    counter++;
    pthread_mutex_unlock(&second_lock);
    pthread_mutex_unlock(&first_lock);
    printf("%s", "");
    return unused;
}

static void *lock_backwards(void *unused)
{
    pthread_mutex_lock(&second_lock);
    pthread_mutex_lock(&first_lock); /* locks backwards */
    pthread_mutex_unlock(&first_lock);
    pthread_mutex_unlock(&second_lock);
    return unused;
}

static void *count_wrongly(void *unused)
{
    counter++; /* races */
    return unused;
}

static void run_threads(void *(*work)(void *), int count)
{
    pthread_t threads[2];
    for (int at = 0; at < count; at++)
        pthread_create(&threads[at], NULL, work, NULL);
    for (int at = 0; at < count; at++)
        pthread_join(threads[at], NULL);
}

static void run_loops(int has_dependences)
{
    double *left = calloc(COUNT, sizeof *left), *right = calloc(COUNT, sizeof *right), sum = 0;
    double last = 0, total = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int at = 0; at < COUNT; at++)
        sum += left[at] = right[at] + at;
    if (has_dependences) {
#pragma omp parallel for
        for (int at = 1; at < COUNT; at++) {
            double before = left[at - 1]; /* reads the one before */
            left[at] = before + 1;        /* writes left */
        }
#pragma omp parallel for
        for (int at = 0; at < COUNT - 1; at++)
            right[at] = right[at + 1]; /* reads the next */
#pragma omp parallel for
        for (int at = 0; at < COUNT; at++)
            last = left[at]; /* overwrites */
#pragma omp parallel for
        for (int at = 0; at < COUNT; at++)
            total += left[at]; /* sums */
    }
    sink = sum + last + total;
    free(left);
    free(right);
}

/* Rank 0 stays outside MPI until the file `go` is there. */
static void stall(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    puts("stalled");
    fflush(stdout);
    while (rank == 0 && access("go", F_OK) != 0)
        usleep(10000);           /* sleeps */
    MPI_Barrier(MPI_COMM_WORLD); /* waits for rank 0 */
}
/* NOLINTEND(clang-analyzer-*) */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    for (char **word = argv + 1; *word; word++) {
        if (strcmp(*word, "exchange") == 0)
            exchange();
        if (strcmp(*word, "memory") == 0)
            misuse_memory();
        if (strcmp(*word, "locks") == 0)
            run_threads(count_rightly, 2);
        if (strcmp(*word, "backwards") == 0)
            run_threads(lock_backwards, 1);
        if (strcmp(*word, "race") == 0)
            run_threads(count_wrongly, 2);
        if (strcmp(*word, "loops") == 0 || strcmp(*word, "dependences") == 0)
            run_loops(**word == 'd');
        if (strcmp(*word, "hang") == 0)
            MPI_Ssend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD); /* hangs */
        if (strcmp(*word, "stall") == 0)
            stall();
    }
    return MPI_Finalize();
}
