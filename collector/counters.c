#include "collector/counters.h"

#include "collector/clock.h"
#include "collector/counter_choice.h"
#include "collector/papi_copy.h"
#include "collector/settings.h"
#include "collector/signals.h"
#include "formats/file_io.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Starting and stopping a set takes half a millisecond, which short threads must not each pay.
     */
    FREE_STARTS = 512,
    NS_PER_FURTHER_START = 100000000,
};

static struct counter_choice choice;
static void (*_Atomic overflow_handler)(int, siginfo_t *, void *);
static int overflow_interval_ns;
static uint64_t start_ns;
static _Atomic uint64_t start_count;
static _Atomic int64_t spare_descriptors;
static int first_counter = -1;
static pthread_t opener;
static bool has_opener;

static void *open_first_counter(void *unused)
{
    struct perf_event_attr counter = {.type = PERF_TYPE_SOFTWARE,
                                      .size = sizeof counter,
                                      .config = PERF_COUNT_SW_DUMMY,
                                      .exclude_kernel = true};
    first_counter = (int)syscall(SYS_perf_event_open, &counter, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return unused;
}

void counters_warm_up(void)
{
    HOLD_SIGNALS;
    has_opener = pthread_create(&opener, NULL, open_first_counter, NULL) == 0;
}

void counters_start(void (*handler)(int, siginfo_t *, void *), uint64_t interval_ns)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    spare_descriptors = (int64_t)(descriptors.rlim_cur / 4);
    overflow_handler = handler;
    overflow_interval_ns = (int)interval_ns;
    start_ns = clock_monotonic_ns();

    bool is_wanted = interval_ns || settings.counts_calls;
    const char *failure = is_wanted ? papi_load(OVERFLOW_SIGNAL) : NULL;
    if (is_wanted)
        counters_choose(&choice, failure);
}

void counters_cool_down(void)
{
    if (has_opener)
        pthread_join(opener, NULL);
    close_fd(&first_counter);
}

uint32_t counters_count(void)
{
    return choice.count;
}

static void unused_handler(int event_set, void *address, long long overflows, void *context)
{
    (void)event_set, (void)address, (void)overflows, (void)context;
}

/* PAPI's own handler may allocate, stops the counters while it runs, and prints a complaint about
 * any signal that it did not expect. */
static bool ask_for_overflows(int event_set)
{
    static atomic_bool is_installed;
    struct sigaction action = {.sa_sigaction = overflow_handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    return action.sa_sigaction &&
           papi.overflow(event_set, choice.clock, overflow_interval_ns, 0, unused_handler) ==
               PAPI_OK &&
           (atomic_exchange(&is_installed, true) ||
            papi.sigaction(OVERFLOW_SIGNAL, &action, NULL) == 0);
}

static void discard(struct counter_set *set)
{
    if (set->overflows)
        papi.overflow(set->event_set, choice.clock, 0, 0, unused_handler);
    papi.cleanup_eventset(set->event_set);
    papi.destroy_eventset(&set->event_set);
    spare_descriptors += set->descriptor_count;
    *set = (struct counter_set){0};
}

static void start_set(struct counter_set *set, int component)
{
    *set = (struct counter_set){.event_set = PAPI_NULL};
    papi_join_thread();
    if (papi.create_eventset(&set->event_set) != PAPI_OK)
        return;
    /* Only a group's first event can overflow. */
    bool has_clock = component == CPU_COMPONENT && choice.clock && overflow_handler &&
                     papi.add_event(set->event_set, choice.clock) == PAPI_OK;
    int count = has_clock;
    memset(set->places, -1, sizeof set->places);
    for (uint32_t index = 0; index < choice.count; index++) {
        if (has_clock && choice.codes[index] == choice.clock)
            set->places[index] = 0;
        else if (choice.components[index] == component &&
                 papi.add_event(set->event_set, choice.codes[index]) == PAPI_OK)
            set->places[index] = (int8_t)count++;
    }
    spare_descriptors -= set->descriptor_count = count;
    set->overflows = has_clock && ask_for_overflows(set->event_set);
    set->is_running = count && papi.start(set->event_set) == PAPI_OK;
    if (!set->is_running)
        discard(set);
}

void counter_set_start(struct counter_set *set)
{
    if ((!choice.count && !(choice.clock && overflow_handler)) ||
        spare_descriptors <= choice.count ||
        start_count > FREE_STARTS + (clock_monotonic_ns() - start_ns) / NS_PER_FURTHER_START)
        return;
    start_set(set, CPU_COMPONENT);
    if (!start_count++ && !set->overflows)
        overflow_handler = NULL;
}

struct counter_set *counters_of_node(unsigned index)
{
    static struct counter_set sets[MAX_COUNTERS];
    static unsigned set_count, next_counter;
    for (; next_counter < choice.count; next_counter++) {
        unsigned first = 0;
        while (choice.components[first] != choice.components[next_counter])
            first++;
        if (first == next_counter && choice.components[first] != CPU_COMPONENT)
            start_set(&sets[set_count++], choice.components[first]);
    }
    return index < set_count ? &sets[index] : NULL;
}

void counter_set_stop(struct counter_set *set)
{
    if (!set->is_running)
        return;
    set->is_running = false;
    atomic_signal_fence(memory_order_seq_cst);
    papi.stop(set->event_set, (long long[MAX_COUNTERS + 1]){0});
    discard(set);
    papi.unregister_thread();
}

bool counter_set_read(struct counter_set *set, int64_t values[MAX_COUNTERS])
{
    if (!choice.count || !set->is_running || set->is_being_read)
        return false;
    HOLD_CANCELLATION;
    long long counts[MAX_COUNTERS + 1];
    set->is_being_read = true;
    bool is_read = papi.read(set->event_set, counts) == PAPI_OK;
    set->is_being_read = false;
    for (uint32_t index = 0; is_read && index < choice.count; index++)
        values[index] += set->places[index] < 0 ? 0 : counts[set->places[index]];
    return is_read;
}

static void silence_if_ours(int fd)
{
    if (fcntl(fd, F_GETSIG) == OVERFLOW_SIGNAL && ioctl(fd, PERF_EVENT_IOC_ID, &(uint64_t){0}) == 0)
        fcntl(fd, F_SETFL, O_NONBLOCK);
}

void counters_end_overflows(void)
{
    if (!atomic_exchange(&overflow_handler, NULL))
        return;
    /* PAPI does not tell its descriptors. opendir() would allocate, perhaps in a signal handler. */
    int folder = open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent64 entries[16];
    for (ssize_t size_bytes; (size_bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size_bytes;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            silence_if_ours((int)strtol(entry->d_name, NULL, 10));
            at += entry->d_reclen;
        }
    }
    close_fd(&folder);
    papi.sigaction(OVERFLOW_SIGNAL, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}
