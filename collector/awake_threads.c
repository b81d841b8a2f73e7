#include "collector/awake_threads.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/off_cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

enum {
    PARKING_ROUNDS = 4, /* so that short waits write nothing */
    TIMEOUT_ARGUMENT = 4,
    LIST_BYTES = 2048,
    ENTRY_BYTES = 8,
};

/* Only another thread can end a wait on a futex that has no time limit. */
static bool waits_for_a_thread(const struct thread *thread)
{
    char line[SYSTEM_CALL_LINE_BYTES], *next;
    off_cpu_read_system_call(thread, line);
    bool is_futex = strtol(line, &next, 10) == SYS_futex;
    uint64_t argument = 0;
    for (int index = 0; index < TIMEOUT_ARGUMENT; index++)
        argument = strtoull(next, &next, 16);
    return is_futex && !argument;
}

static bool is_parked(struct thread *thread)
{
    struct thread_waiting *own = &thread->waiting;
    clockid_t clock;
    if (pthread_getcpuclockid(thread->handle, &clock) != 0)
        return false;
    uint64_t cpu_ns = clock_read_ns(clock);
    own->still_rounds = cpu_ns == own->still_cpu_ns ? own->still_rounds + 1 : 0;
    own->still_cpu_ns = cpu_ns;
    if (own->still_rounds <= PARKING_ROUNDS)
        own->is_parked = own->still_rounds == PARKING_ROUNDS && waits_for_a_thread(thread);
    return own->is_parked;
}

void awake_threads_note(void)
{
    static char noted[LIST_BYTES] = "0 ", list[LIST_BYTES];
    size_t length = 0;
    bool has_unnamed = false, is_alone = threads_first() && !threads_first()->next;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        const struct recorder *recorder = thread->recorder;
        if (!is_alone && is_parked(thread))
            continue;
        if (recorder && length + 2 * (size_t)ENTRY_BYTES < sizeof list)
            length += (size_t)snprintf(list + length, ENTRY_BYTES, "%d ", recorder->id);
        else
            has_unnamed = true;
    }
    snprintf(list + length, ENTRY_BYTES, "%s", has_unnamed ? "- " : "");
    /* What little room a full file has for definitions is needed for names. */
    if (strcmp(list, noted) == 0 || rank_file_is_full())
        return;
    memcpy(noted, list, sizeof noted);
    definitions_add_fact(OF_RANK, AWAKE_THREADS_FACT, "%s", list);
}
