/* Programs that a careless tracer would crash, hang or mislead. */
#include "tests/programs/scenario.h"
#include "tracer/api/ranktape.h"

#include <errno.h>
#include <fenv.h>
#include <libunwind.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

typedef void *(*routine)(void *);

static atomic_bool has_started, may_go;
static pthread_t early_thread;

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void burn(double duration_s)
{
    for (double end_s = cpu_s() + duration_s; cpu_s() < end_s;) {
        for (volatile int step = 0; step < 20000; step++)
            continue;
    }
}

static void send_nothing(void)
{
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

/* Enough to fill a block, so that it is compressed and written. */
static void send_many(void)
{
    for (int tag = 0; tag < 60000; tag++)
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, tag * 7919 % 32000, WORLD);
}

static void await(const atomic_bool *flag)
{
    while (!*flag)
        sched_yield();
}

static void start_early(routine work)
{
    EXPECT(pthread_create(&early_thread, NULL, work, NULL) == 0);
    await(&has_started);
}

static void end_early(void)
{
    may_go = true;
    EXPECT(pthread_join(early_thread, NULL) == 0);
}

static void floats(void)
{
    EXPECT(!fetestexcept(FE_INVALID | FE_DIVBYZERO));
    feclearexcept(FE_ALL_EXCEPT);
    send_many();
    ranktape_value("value", 1);
    EXPECT(!fetestexcept(FE_ALL_EXCEPT));
}

static void *idle(void *unused)
{
    has_started = true;
    await(&may_go);
    return unused;
}

static void fork_and_wait(void)
{
    int status;
    pid_t child = fork();
    if (!child)
        _exit(0);
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void *mark(void *unused)
{
    ranktape_begin("work");
    ranktape_end("work");
    return unused;
}

static int work_in_callback(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)module, (void)size, (void)data;
    pthread_t thread;
    usleep(50000);
    EXPECT(pthread_create(&thread, NULL, mark, NULL) == 0 && pthread_join(thread, NULL) == 0);
    fork_and_wait();
    return 1;
}

static void inside_loader(void)
{
    dl_iterate_phdr(work_in_callback, NULL);
}

static void *compute(void *unused)
{
    burn(0.01);
    return unused;
}

static void *send_and_fill(void *unused)
{
    send_many();
    return unused;
}

static void *after_cancellation(void *work)
{
    idle(NULL);
    ((routine)work)(NULL);
    return NULL;
}

static void *refuse_cancellation(void *unused)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return unused;
}

static const routine kinds_of_work[] = {compute, mark, send_and_fill, NULL};

/* None of these threads has a cancellation point of its own. */
static void cancelled(void)
{
    pthread_t thread;
    void *result;
    for (const routine *work = kinds_of_work; *work; work++) {
        has_started = may_go = false;
        pthread_create(&thread, NULL, after_cancellation, *work);
        await(&has_started);
        pthread_cancel(thread);
        may_go = true;
        EXPECT(pthread_join(thread, &result) == 0 && result == NULL);
    }
    for (int count = 0; count < 20; count++) {
        pthread_create(&thread, NULL, refuse_cancellation, NULL);
        pthread_cancel(thread);
        EXPECT(pthread_join(thread, &result) == 0 && result == NULL);
    }
}

static void small_stacks(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    EXPECT(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0);
    for (const routine *work = kinds_of_work; *work; work++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, &attributes, *work, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void unwinds(void)
{
    unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE);
    for (double end_s = cpu_s() + 0.3; cpu_s() < end_s;) {
        unw_context_t context;
        unw_cursor_t cursor;
        unw_proc_info_t function;
        unw_getcontext(&context);
        unw_init_local(&cursor, &context);
        do
            unw_get_proc_info(&cursor, &function);
        while (unw_step(&cursor) > 0);
    }
}

static void set_mask_again(int number)
{
    sigset_t before, after;
    sigprocmask(SIG_BLOCK, NULL, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    sigprocmask(SIG_BLOCK, NULL, &after);
    for (number = 1; number <= SIGRTMAX; number++)
        EXPECT(sigismember(&before, number) == sigismember(&after, number));
}

/* Or the sampler's signals would pile up on a handler's stack. */
static void keeps_mask(void)
{
    struct sigaction action = {.sa_handler = set_mask_again};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
}

static void *compute_blocked(void *unused)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    has_started = true;
    while (!may_go)
        EXPECT(ppoll(NULL, 0, &(struct timespec){0, 50000000}, &none) == 0);
    burn(0.2);
    EXPECT(ppoll(NULL, 0, &(struct timespec){0, 1000}, &none) == 0);
    struct signalfd_siginfo cause;
    EXPECT(read(fd, &cause, sizeof cause) == -1 && errno == EAGAIN);
    EXPECT(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    return unused;
}

static void *serve_signals(void *unused)
{
    sigset_t all;
    int number;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    has_started = true;
    EXPECT(sigwait(&all, &number) == 0 && number == SIGUSR1);
    burn(0.2);
    pthread_kill(pthread_self(), SIGRTMAX);
    EXPECT(sigwaitinfo(&all, NULL) == SIGRTMAX);
    return unused;
}

static void signal_server(void)
{
    pthread_kill(early_thread, SIGUSR1);
    end_early();
}

static void in_coroutine(void)
{
    burn(0.1);
    send_nothing();
}

static void coroutine(void)
{
    enum {
        STACK_BYTES = 6 << 10,
        BELOW_BYTES = 32 << 10,
        FILLING = 7,
    };
    static ucontext_t outside, inside;
    static char *blocks[200];
    /* The heap grows past where it ended as MPI started. */
    for (size_t index = 0; index < sizeof blocks / sizeof *blocks; index++)
        EXPECT(blocks[index] = malloc(BELOW_BYTES + STACK_BYTES));
    char *memory = memset(blocks[199], FILLING, BELOW_BYTES);
    burn(0.001);
    send_nothing();
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = memory + BELOW_BYTES, .ss_size = STACK_BYTES};
    inside.uc_link = &outside;
    makecontext(&inside, in_coroutine, 0);
    swapcontext(&outside, &inside);
    for (size_t at = 0; at < BELOW_BYTES; at++)
        EXPECT(memory[at] == FILLING);
}

static int c11_worker(void *unused)
{
    (void)unused;
    burn(0.2);
    return -5;
}

static void c11_thread(void)
{
    thrd_t thread;
    int result;
    EXPECT(thrd_create(&thread, c11_worker, NULL) == thrd_success);
    EXPECT(thrd_join(thread, &result) == thrd_success && result == -5);
}

static void fail_on_signal(int number)
{
    _exit(number);
}

static void compute_after_mpi(void)
{
    EXPECT(signal(SIGURG, fail_on_signal) == SIG_DFL);
    burn(0.05);
}

static void after_finalize(void)
{
    atexit(compute_after_mpi);
}

static void prepare(const char *name)
{
    if (strcmp(name, "traps") == 0)
        feenableexcept(FE_INVALID | FE_DIVBYZERO);
    if (strcmp(name, "blocked") == 0)
        start_early(compute_blocked);
    if (strcmp(name, "signal_server") == 0)
        start_early(serve_signals);
    /* As OpenBLAS does. */
    if (strcmp(name, "joins_at_fork") == 0) {
        start_early(idle);
        pthread_atfork(end_early, NULL, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"flags", floats},
        {"traps", floats},
        {"joins_at_fork", fork_and_wait},
        {"inside_loader", inside_loader},
        {"cancelled", cancelled, MPI_THREAD_SERIALIZED},
        {"small_stacks", small_stacks, MPI_THREAD_SERIALIZED},
        {"unwinds", unwinds},
        {"keeps_mask", keeps_mask},
        {"blocked", end_early},
        {"signal_server", signal_server},
        {"coroutine", coroutine},
        {"c11_thread", c11_thread},
        {"after_finalize", after_finalize},
        {0},
    };
    prepare(argc > 1 ? argv[1] : "");
    return run_scenario(scenarios, argc, argv);
}
