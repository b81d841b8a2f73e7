#include "collector/sampler.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/pause.h"
#include "collector/sample_writer.h"
#include "collector/sanitizer.h"
#include "collector/settings.h"
#include "collector/shelter.h"
#include "collector/thread_state.h"
#include "collector/watcher.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    TIMER_PERIOD_NS = 500000, /* shorter than any kernel's tick */
    MAX_SILENCE_NS = 50000000,
    MAX_STEPS = 4096,
    RING_SPARE = 16,
};

static struct sampler_signals *signals;
static uintptr_t tracer_begin, tracer_end;

/* What ended threads used after their last samples. New threads' first ticks take it, or threads
 * that are shorter than the interval would seem to cost nothing. */
static _Atomic uint64_t unsampled_ns;

/* The watcher asks this of a thread that may wake meanwhile. It then gets the call before or after,
 * which is not worth a fence in every call. */
__attribute__((no_sanitize("thread"))) void
sample_take_stack(struct sample *sample, const struct thread *thread, struct stack_walk *walk)
{
    const struct recorder *recorder = thread->recorder;
    bool is_in_call = recorder && recorder->open_frame, has_met_tracer = false;
    sample->depth = 0;
    for (int step = 0; step < MAX_STEPS && sample->depth < MAX_SAMPLE_DEPTH; step++) {
        if (walk->address > tracer_begin && walk->address <= tracer_end) {
            has_met_tracer = true;
            sample->depth = 0;
        } else if (!sample->depth || sample->addresses[sample->depth - 1] != walk->address) {
            sample->addresses[sample->depth++] = walk->address;
        }
        if (!stack_walk_step(walk))
            break;
    }
    sample->call = is_in_call ? recorder->open_call : has_met_tracer ? IN_TRACER : NOT_IN_TRACER;
    if (is_in_call && !has_met_tracer)
        sample->depth = 0;
}

/* Without a context, the sample has no stack. */
static void take_sample(struct thread *thread, uint64_t weight_ns, const ucontext_t *context)
{
    struct sample_ring *ring = &thread->ring;
    bool is_paused = pause_is_on();
    if (ring->added_count - ring->taken_count == ring->capacity) {
        ring->lost_ns += is_paused ? 0 : weight_ns;
        return;
    }
    struct sample *sample = &ring->samples[ring->added_count % ring->capacity];
    int64_t counts[MAX_COUNTERS] = {0}, *before = thread->sampling.counts;
    bool is_read = counter_set_read(&thread->counters, counts);
    for (uint32_t index = 0; index < counters_count(); index++) {
        sample->counts[index] = is_read ? counts[index] - before[index] : 0;
        before[index] += sample->counts[index];
    }
    if (is_paused)
        return;

    sample->time = clock_now();
    sample->weight_ns = weight_ns;
    sample->depth = 0;
    sample->call = NOT_IN_TRACER;
    if (context) {
        struct stack_walk walk;
        stack_walk_from_signal(&walk, thread->stack, context);
        sample_take_stack(sample, thread, &walk);
    }
    ring->added_count++;
}

static void take_overflow(struct thread *thread, const ucontext_t *context)
{
    struct thread_sampling *own = &thread->sampling;
    uint64_t interval_ns = settings.sample_interval_ns;
    uint64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - own->charged_cpu_ns;
    /* A longer gap holds overflows that fell in the kernel, which are not this sample's. */
    uint64_t weight_ns = used_ns < interval_ns * 3 / 2 ? used_ns : interval_ns;
    own->charged_cpu_ns += used_ns;
    own->system_ns += used_ns - weight_ns;
    own->silent_user_ns = 0;
    own->has_overflows = true;
    take_sample(thread, weight_ns, context);
}

/* The kernel's name for this thread's clock of time in user mode. */
#define USER_TIME_CLOCK ((clockid_t)(~0U << 3 | 5))

/* The CPU time that a tick accounts for, while overflows take the time in user mode. */
static uint64_t take_system_time(struct thread_sampling *own, uint64_t cpu_ns)
{
    uint64_t interval_ns = settings.sample_interval_ns;
    uint64_t user_ns = clock_read_ns(USER_TIME_CLOCK) - own->tick_user_ns;
    bool was_in_kernel = 2 * user_ns < cpu_ns - own->tick_cpu_ns;
    own->tick_user_ns += user_ns;
    own->tick_cpu_ns = cpu_ns;
    if (!was_in_kernel) {
        own->silent_user_ns += user_ns;
        own->has_overflows = own->silent_user_ns < MAX_SILENCE_NS + 8 * interval_ns;
        return 0;
    }
    uint64_t missed_ns = (cpu_ns - own->charged_cpu_ns) / interval_ns * interval_ns;
    uint64_t weight_ns = own->system_ns + missed_ns;
    own->charged_cpu_ns += missed_ns;
    own->system_ns = 0;
    return weight_ns;
}

static uint64_t take_all_time(struct thread_sampling *own, uint64_t cpu_ns)
{
    uint64_t used_ns = cpu_ns - own->charged_cpu_ns;
    if (used_ns < settings.sample_interval_ns * 3 / 4)
        return 0;
    own->charged_cpu_ns = cpu_ns;
    return used_ns;
}

static void take_tick(struct thread *thread, const ucontext_t *context)
{
    struct thread_sampling *own = &thread->sampling;
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t weight_ns = own->has_overflows && signals->overflow ? take_system_time(own, cpu_ns)
                                                                 : take_all_time(own, cpu_ns);
    if (cpu_ns < settings.sample_interval_ns)
        weight_ns += atomic_exchange(&unsampled_ns, 0);
    if (weight_ns)
        take_sample(thread, weight_ns, context);
}

struct interruption {
    struct thread *thread;
    bool is_tick;
    const ucontext_t *context;
};

static void take_interruption(void *data)
{
    const struct interruption *it = data;
    if (atomic_exchange(&it->thread->sampling.is_busy, true))
        return;
    (it->is_tick ? take_tick : take_overflow)(it->thread, it->context);
    it->thread->sampling.is_busy = false;
}

static void on_signal(int signal, siginfo_t *cause, void *context)
{
    bool is_tick = signal != OVERFLOW_SIGNAL && cause->si_code == SI_TIMER;
    bool is_overflow =
        signal == signals->overflow && cause->si_code >= POLL_IN && cause->si_code <= POLL_HUP;
    struct thread *thread = is_tick ? cause->si_ptr : is_overflow ? this_thread : NULL;
    if (thread && pthread_equal(thread->handle, pthread_self()))
        shelter_run(take_interruption, &(struct interruption){thread, is_tick, context});
}

static bool is_free(int signal)
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

/* Programs count their real-time signals from either end, and Valgrind keeps the last. */
static void choose_timer_signal(int below)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    for (int signal = below - 1; signal >= SIGRTMIN + 8; signal--) {
        if (is_free(signal) && sigaction(signal, &action, NULL) == 0) {
            signals->timer = signal;
            return;
        }
    }
    definitions_add_fact(OF_RANK, PROBLEM_FACT,
                         "the program has taken every real-time signal, so samples are missing");
}

void sampler_start(struct sampler_signals *shared)
{
    signals = shared;
    signals->process = getpid();
    const struct module *tracer = modules_find((uintptr_t)sampler_start);
    tracer_begin = tracer ? tracer->begin : 0;
    tracer_end = tracer ? tracer->end : 0;
    const struct module *unwinder = frame_rules_unwinder();
    signals->unwinder_begin = unwinder ? unwinder->begin : 0;
    signals->unwinder_end = unwinder ? unwinder->data_end : 0;

    /* The sanitizer defers the timer's signal, but an overflow would come while it holds a lock. */
    bool may_overflow =
        settings.sample_interval_ns && is_free(OVERFLOW_SIGNAL) && !is_under_thread_sanitizer();
    counters_start(may_overflow ? on_signal : NULL, settings.sample_interval_ns);
    if (settings.sample_interval_ns)
        choose_timer_signal(SIGRTMAX - 7);
    struct thread *first = thread_arrive();
    bool overflows = first && first->counters.overflows;
    definitions_add_fact(OF_RANK, "sampler", "%s",
                         overflows        ? "PAPI and CPU timer"
                         : signals->timer ? "CPU timer"
                                          : "none");
}

void sampler_start_timer(struct thread *thread)
{
    struct thread_sampling *own = &thread->sampling;
    if (own->has_timer)
        return;
    struct sigevent event = {
        .sigev_value.sival_ptr = thread,
        .sigev_signo = signals->timer,
        .sigev_notify = SIGEV_THREAD_ID,
        ._sigev_un._tid = thread->id,
    };
    clockid_t clock;
    own->has_timer = event.sigev_signo && thread->ring.capacity &&
                     pthread_getcpuclockid(thread->handle, &clock) == 0 &&
                     timer_create(clock, &event, &own->timer) == 0;
    if (own->has_timer)
        timer_settime(own->timer, 0, &(struct itimerspec){{0, TIMER_PERIOD_NS}, {0, 1000}}, NULL);
}

static void stop_timer(struct thread *thread)
{
    if (thread->sampling.has_timer)
        timer_delete(thread->sampling.timer);
    thread->sampling.has_timer = false;
}

void sampler_add_thread(struct thread *thread)
{
    struct sample_ring *ring = &thread->ring;
    if (!settings.sample_interval_ns)
        return;
    if (!ring->samples) {
        uint32_t capacity = RING_SPARE + 4 * WATCH_PERIOD_NS / settings.sample_interval_ns;
        ring->samples = calloc(capacity, sizeof *ring->samples);
        ring->capacity = ring->samples ? capacity : 0;
    }
    thread->sampling.charged_cpu_ns = thread->sampling.tick_cpu_ns = thread_cpu_ns(thread);
}

static void add_blocked_time(struct thread *thread, uint64_t used_ns)
{
    struct thread_sampling *own = &thread->sampling;
    own->charged_cpu_ns += used_ns;
    if (pause_is_on())
        return;
    samples_add(thread, SAMPLE_ON_CPU,
                &(struct sample){clock_now(), used_ns, .call = NOT_IN_TRACER});
    if (own->blocked_ns < MAX_SILENCE_NS && (own->blocked_ns += used_ns) >= MAX_SILENCE_NS)
        definitions_add_fact(OF_RANK, PROBLEM_FACT,
                             "a thread blocked the sampler's signal, so its time is [unknown]");
}

void sampler_reach_thread(struct thread *thread, uint64_t cpu_ns)
{
    struct thread_sampling *own = &thread->sampling;
    /* A thread that sleeps is looked at only once. */
    if (own->has_timer || !signals->timer || !thread->ring.capacity || cpu_ns <= own->looked_cpu_ns)
        return;
    bool mostly_sleeps = cpu_ns - own->looked_cpu_ns < WATCH_PERIOD_NS / 100;
    own->looked_cpu_ns = cpu_ns;
    if (!thread_state_may_block(thread->id, signals->timer, mostly_sleeps))
        sampler_start_timer(thread);
    else if (!own->has_overflows && cpu_ns >= own->charged_cpu_ns + settings.sample_interval_ns)
        add_blocked_time(thread, cpu_ns - own->charged_cpu_ns);
}

void sampler_start_overflows(struct thread *thread)
{
    counter_set_start(&thread->counters);
    if (thread->counters.overflows) {
        signals->overflow = OVERFLOW_SIGNAL;
        thread->sampling.tick_user_ns = clock_read_ns(USER_TIME_CLOCK);
        thread->sampling.has_overflows = true;
    }
}

void sampler_unblock_signals(void)
{
    sigset_t ours = signals_of_sampler(signals);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
}

void sampler_take_last_counts(struct thread *thread)
{
    int64_t counts[MAX_COUNTERS] = {0};
    thread->sampling.is_busy = true;
    if (!thread->ring.capacity || pause_is_on() || !counter_set_read(&thread->counters, counts))
        return;
    LOCK_THREADS;
    struct sample last = {clock_now(), .call = NOT_IN_TRACER};
    for (uint32_t index = 0; index < counters_count(); index++) {
        last.counts[index] = counts[index] - thread->sampling.counts[index];
        thread->sampling.counts[index] = counts[index];
    }
    samples_add(thread, SAMPLE_ON_CPU, &last);
}

void sampler_remove_thread(struct thread *thread)
{
    uint64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - thread->sampling.charged_cpu_ns;
    /* A mask can also be set past libtrace.so, as by setcontext(). */
    bool was_silent =
        thread->sampling.has_timer && used_ns > MAX_SILENCE_NS + 8 * settings.sample_interval_ns;
    if (was_silent || thread->sampling.blocked_ns)
        add_blocked_time(thread, used_ns);
    else if (thread->sampling.has_timer && !pause_is_on())
        unsampled_ns += used_ns;
    stop_timer(thread);
}

static void give_up_timer_signal(void)
{
    int signal = atomic_exchange(&signals->timer, 0);
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        stop_timer(thread);
    /* Ignoring it discards those that are on their way. */
    if (signal && sigaction(signal, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) == 0)
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static void give_up_overflow_signal(void)
{
    signals->overflow = 0;
    counters_end_overflows();
}

void sampler_stop(void)
{
    give_up_timer_signal();
    give_up_overflow_signal();
}

static void yield_signal(void *number)
{
    int signal = *(int *)number;
    LOCK_THREADS;
    if (signal == signals->overflow) {
        give_up_overflow_signal();
        definitions_add_fact(OF_RANK, "sampler", "CPU timer");
    } else if (signal == signals->timer) {
        /* The watcher starts the timers again. */
        give_up_timer_signal();
        choose_timer_signal(signal);
    }
}

void sampler_yield_signal(int signal)
{
    shelter_run(yield_signal, &signal);
}
