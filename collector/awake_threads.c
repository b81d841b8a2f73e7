#include "collector/awake_threads.h"

#include "collector/definitions.h"
#include "collector/thread_state.h"
#include "collector/threads.h"

#include <stdio.h>
#include <sys/syscall.h>

enum {
    PARKING_ROUNDS = 4, /* so that short waits write nothing */
    TIMEOUT_ARGUMENT = 3,
    LIST_BYTES = 2048,
    ENTRY_BYTES = 8,
};

/* Only another thread can end a wait on a futex that has no time limit. */
static bool waits_for_a_thread(const struct thread *thread)
{
    struct kernel_wait wait = thread_state_wait(thread->id);
    return wait.call == SYS_futex && !wait.arguments[TIMEOUT_ARGUMENT];
}

static bool is_parked(struct thread *thread)
{
    struct thread_waiting *own = &thread->waiting;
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
