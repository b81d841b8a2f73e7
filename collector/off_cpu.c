#include "collector/off_cpu.h"

#include "collector/clock.h"
#include "collector/pause.h"
#include "collector/sample_writer.h"
#include "collector/sampler.h"
#include "collector/thread_state.h"

enum {
    LEAST_WAIT_NS = 250000, /* the watcher itself displaces a thread for less, with cold caches */
    MAX_OWED_NS = 1000000000,
};

static bool take_waiting_stack(const struct thread *thread, struct sample *sample)
{
    struct kernel_wait wait = thread_state_wait(thread->id);
    if (!wait.stack)
        return false;
    struct stack_walk walk;
    stack_walk_from_wait(&walk, wait.instruction, wait.stack);
    sample_take_stack(sample, thread, &walk);
    return true;
}

static void add_wait(struct thread *thread, struct sample *sample, uint64_t weight_ns)
{
    sample->weight_ns = weight_ns;
    thread->waiting.owed_ns -= weight_ns;
    samples_add(thread, SAMPLE_OFF_CPU, sample);
}

void off_cpu_look(struct thread *thread, uint64_t period_ns, uint64_t used_ns)
{
    struct thread_waiting *own = &thread->waiting;
    if (!thread->recorder || !thread->ring.capacity)
        return;
    bool was_waiting = own->is_waiting;
    own->is_waiting = false;
    if (pause_is_on() || used_ns + LEAST_WAIT_NS > period_ns)
        return;

    /* A look stands for its period, but all looks never for more than the clocks have measured.
     * Time that a thread spends waiting for a core stays owed, and is no function's. */
    uint64_t off_ns = period_ns - used_ns, now = clock_now();
    own->owed_ns = (own->owed_ns < MAX_OWED_NS ? own->owed_ns : MAX_OWED_NS) + off_ns;
    struct sample earlier = own->last;
    own->is_waiting = (was_waiting && !used_ns) || take_waiting_stack(thread, &own->last);
    if (was_waiting && used_ns) {
        /* The wait that was last seen went on into this period. A new one shares it. */
        uint64_t rest_ns = own->is_waiting ? off_ns / 2 : off_ns;
        earlier.time +=
            (uint64_t)((double)(now - earlier.time) * (double)rest_ns / (double)period_ns);
        add_wait(thread, &earlier, rest_ns);
        period_ns -= rest_ns;
    }
    own->last.time = now;
    if (own->is_waiting)
        add_wait(thread, &own->last, period_ns < own->owed_ns ? period_ns : own->owed_ns);
}
