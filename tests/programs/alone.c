/* A program without MPI. It copies its input, prints its arguments, computes on two threads, and
 * ends as the first argument says: with that status, by `crash`, or after a `wait` for a signal. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static void burn(long nanoseconds)
{
    struct timespec now = {0};
    while (!now.tv_sec && now.tv_nsec < nanoseconds) {
        for (volatile int step = 0; step < 100000; step++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    }
}

int main(int argc, char **argv)
{
    if (!fork())
        exit(0);
    wait(NULL);
    for (int letter; (letter = getchar()) != EOF;)
        putchar(letter);
    for (int at = 2; at < argc; at++)
        printf("[%s]\n", argv[at]);
#pragma omp parallel num_threads(2)
    burn(80000000);
    fflush(stdout);
    if (strcmp(argv[1], "crash") == 0)
        abort();
    if (strcmp(argv[1], "wait") == 0)
        sleep(60);
    return (int)strtol(argv[1], NULL, 10);
}
