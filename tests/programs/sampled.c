/* Programs for the sampler. Each function prints the seconds that it took by the kernel's clocks.
 */
#include "tests/programs/scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <papi.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define ITS_OWN __attribute__((noinline))

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double cpu_s(void)
{
    return seconds(CLOCK_THREAD_CPUTIME_ID);
}

static inline __attribute__((always_inline)) void spin(long steps)
{
    for (volatile long step = 0; step < steps; step++)
        continue;
}

static inline __attribute__((always_inline)) double spin_for(double length_s)
{
    double start_s = cpu_s();
    while (cpu_s() < start_s + length_s)
        spin(100000);
    return cpu_s() - start_s;
}

ITS_OWN static void computes(void)
{
    printf("computes %f\n", spin_for(1));
}

ITS_OWN static double read_zeros(double length_s, size_t size_bytes)
{
    static char buffer[64 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    double start_s = cpu_s();
    while (cpu_s() < start_s + length_s)
        EXPECT(read(fd, buffer, size_bytes) > 0);
    close(fd);
    return cpu_s() - start_s;
}

ITS_OWN static void calls_kernel(void)
{
    printf("calls_kernel %f\n", read_zeros(1, 4 << 20));
}

ITS_OWN static void sleeps(void)
{
    double start_s = seconds(CLOCK_MONOTONIC);
    for (int step = 0; step < 30; step++)
        EXPECT(usleep(33000) == 0);
    printf("sleeps %f\n", seconds(CLOCK_MONOTONIC) - start_s);
}

static void phases(void)
{
    computes();
    calls_kernel();
    sleeps();
}

ITS_OWN static double user_part(void)
{
    return spin_for(0.0013);
}

/* The kernel's time must not go to the next function that a sample finds in user mode. */
static void mixed(void)
{
    double user_s = 0, kernel_s = 0;
    while (user_s < 1.5) {
        user_s += user_part();
        kernel_s += read_zeros(0.0021, 1 << 20);
    }
    printf("user_part %f\nread_zeros %f\n", user_s, kernel_s);
}

/* Each of these fails with EINTR if a signal comes while it waits. */
static void waits(void)
{
    sigset_t all;
    sigfillset(&all);
    for (int step = 0; step < 1500; step++) {
        spin(step % 7 * 20000);
        EXPECT(nanosleep(&(struct timespec){0, 100000}, NULL) == 0);
        EXPECT(step % 10 || poll(NULL, 0, 1) == 0);
    }
    sigprocmask(SIG_BLOCK, &all, NULL);
    spin_for(0.05);
    EXPECT(sigtimedwait(&all, NULL, &(struct timespec){0, 1000000}) == -1 && errno == EAGAIN);
}

static volatile sig_atomic_t signal_counts[NSIG];

static void count_signal(int number)
{
    signal_counts[number]++;
}

/* Profiles itself, and takes the signals that the sampler likes best. */
static void own_signals(void)
{
    spin_for(0.02);
    int taken[] = {SIGURG, SIGRTMAX - 8, SIGRTMAX - 9, SIGRTMIN + 2, SIGPROF};
    for (size_t index = 0; index < sizeof taken / sizeof *taken; index++)
        EXPECT(signal(taken[index], count_signal) == SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    computes();
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    for (int number = 1; number < NSIG; number++)
        EXPECT(number == SIGPROF ? signal_counts[number] > 50 : !signal_counts[number]);
}

static void resets_signals(void)
{
    for (int number = NSIG - 1; number > 0; number--)
        signal(number, SIG_DFL);
    spin_for(0.05);
}

static void count_overflow(int event_set, void *address, long long overflows, void *context)
{
    (void)event_set, (void)address, (void)overflows, (void)context;
    signal_counts[0]++;
}

static void own_papi(void)
{
    int set = PAPI_NULL, clock;
    long long counted_ns;
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    EXPECT(PAPI_event_name_to_code("perf::TASK-CLOCK", &clock) == PAPI_OK);
    EXPECT(PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_event(set, clock) == PAPI_OK);
    EXPECT(PAPI_overflow(set, clock, 10000000, 0, count_overflow) == PAPI_OK);
    EXPECT(PAPI_start(set) == PAPI_OK);
    spin_for(0.3);
    EXPECT(PAPI_stop(set, &counted_ns) == PAPI_OK && counted_ns > 2e8 && signal_counts[0] > 15);
    PAPI_shutdown();
    computes();
}

ITS_OWN static void touch_pages(size_t count)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), size_bytes = count * page_bytes;
    char *pages = mmap(NULL, size_bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size_bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size_bytes; at += page_bytes)
        pages[at] = 1;
    munmap(pages, size_bytes);
}

static void touching_operation(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    touch_pages(5000);
}

/* 20,000 page faults between calls, and 5,000 inside one. */
static void faults(void)
{
    MPI_Op operation;
    int in = 0, out = 0;
    MPI_Op_create(touching_operation, 1, &operation);
    touch_pages(20000);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
}

ITS_OWN static void *worker(void *length_s)
{
    *(double *)length_s = spin_for(*(double *)length_s);
    return NULL;
}

static pthread_t early_thread;
static pthread_barrier_t mpi_has_started;

ITS_OWN static void *early_worker(void *unused)
{
    pthread_barrier_wait(&mpi_has_started);
    printf("early_worker %f\n", spin_for(0.5));
    return unused;
}

static void *sleeper(void *unused)
{
    pause();
    return unused;
}

static void plain_threads(void)
{
    pthread_t thread;
    double length_s = 0.5;
    pthread_create(&thread, NULL, sleeper, NULL);
    pthread_create(&thread, NULL, worker, &length_s);
    pthread_barrier_wait(&mpi_has_started);
    pthread_join(thread, NULL);
    pthread_join(early_thread, NULL);
    printf("worker %f\n", length_s);
}

static void short_threads(void)
{
    double total_s = 0;
    for (int count = 0; count < 10000; count++) {
        pthread_t thread;
        double length_s = 0.0001;
        EXPECT(pthread_create(&thread, NULL, worker, &length_s) == 0);
        pthread_join(thread, NULL);
        total_s += length_s;
    }
    printf("worker %f\n", total_s);
}

static void coroutine(void)
{
    static char stack[32 << 10];
    ucontext_t back, other;
    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    other.uc_link = &back;
    makecontext(&other, computes, 0);
    swapcontext(&back, &other);
}

/* Two libraries in turn, most likely at one address. */
static void plug_ins(void)
{
    const char *paths[] = {"./libfirst.so", "./libsecond.so"};
    for (size_t index = 0; index < sizeof paths / sizeof *paths; index++) {
        void *library = dlopen(paths[index], RTLD_NOW);
        EXPECT(library);
        double start_s = cpu_s();
        while (cpu_s() < start_s + 0.3)
            ((void (*)(void))dlsym(library, "work"))();
        dlclose(library);
    }
}

static void *load_and_unload(void *unused)
{
    for (double end_s = cpu_s() + 0.4; cpu_s() < end_s;) {
        void *library = dlopen("./libfirst.so", RTLD_NOW);
        EXPECT(library);
        free(malloc(100000));
        dlclose(library);
    }
    return unused;
}

/* Samples come while the loader's and malloc's locks are held, and around fork and exec. */
static void busy_loader(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, load_and_unload, NULL);
    for (int count = 0; count < 50; count++) {
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(execlp("true", "true", NULL));
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
    load_and_unload(NULL);
    pthread_join(thread, NULL);
}

ITS_OWN static void innermost(void)
{
    MPI_Barrier(MPI_COMM_SELF);
    spin(1);
}

ITS_OWN static void middle(void)
{
    innermost();
    spin(1);
}

ITS_OWN static void outer(void)
{
    middle();
    innermost();
    spin(2);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"phases", phases},
        {"computes", computes},
        {"mixed", mixed},
        {"waits", waits},
        {"own_signals", own_signals},
        {"resets_signals", resets_signals},
        {"own_papi", own_papi},
        {"faults", faults},
        {"plain_threads", plain_threads},
        {"short_threads", short_threads},
        {"coroutine", coroutine},
        {"plug_ins", plug_ins},
        {"busy_loader", busy_loader},
        {"callers", outer},
        {0},
    };
    pthread_barrier_init(&mpi_has_started, NULL, 2);
    if (argc > 1 && strcmp(argv[1], "plain_threads") == 0)
        pthread_create(&early_thread, NULL, early_worker, NULL);
    return run_scenario(scenarios, argc, argv);
}
