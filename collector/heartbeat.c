#include "collector/heartbeat.h"

#include "collector/clock.h"
#include "collector/rank_file.h"
#include "collector/signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

enum {
    PERIOD_NS = 100000000,
    NS_PER_S = 1000000000,
};

static pthread_t thread;
static sem_t stop_request;
static bool is_running;

static void *beat(void *time)
{
    while (rank_file_is_open()) {
        *(volatile uint64_t *)time = clock_now();
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += (next.tv_nsec + PERIOD_NS) / NS_PER_S;
        next.tv_nsec = (next.tv_nsec + PERIOD_NS) % NS_PER_S;
        if (sem_timedwait(&stop_request, &next) == 0)
            break;
    }
    return NULL;
}

void heartbeat_start(uint64_t *time)
{
    /* The thread inherits the mask, and so takes none of the program's signals. */
    HOLD_SIGNALS;
    is_running =
        sem_init(&stop_request, 0, 0) == 0 && pthread_create(&thread, NULL, beat, time) == 0;
    if (is_running)
        pthread_setname_np(thread, "ranktape");
}

void heartbeat_stop(void)
{
    if (is_running && sem_post(&stop_request) == 0)
        pthread_join(thread, NULL);
    is_running = false;
}
