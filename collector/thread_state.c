#include "collector/thread_state.h"

#include "formats/file_io.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static void read_task_file(pid_t thread, const char *name, char *text, size_t size_bytes)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    read_short_file(path, text, size_bytes);
}

struct kernel_wait thread_state_wait(pid_t thread)
{
    char line[256], *next;
    read_task_file(thread, "syscall", line, sizeof line);
    struct kernel_wait wait = {strncmp(line, "running", strlen("running")) == 0,
                               strtol(line, &next, 10)};
    if (next == line)
        wait.call = NO_SYSTEM_CALL;
    for (size_t index = 0; wait.call >= 0 && index < SYSTEM_CALL_ARGUMENTS; index++)
        wait.arguments[index] = strtoull(next, &next, 16);
    wait.stack = strtoull(next, &next, 16);
    wait.instruction = strtoull(next, &next, 16);
    return wait;
}

uint64_t thread_state_number(pid_t thread, const char *field, int base)
{
    char status[4096];
    read_task_file(thread, "status", status, sizeof status);
    const char *line = strstr(status, field);
    return line ? strtoull(line + strlen(field), NULL, base) : 0;
}

/* While a thread waits in one of these calls, the kernel shows the call's mask for the thread's.
 * One that has just woken is still in the call, but shows as running. */
static bool waits_with_other_mask(pid_t thread, bool mostly_sleeps)
{
    struct kernel_wait wait = thread_state_wait(thread);
    return (wait.is_running && mostly_sleeps) || wait.call == SYS_rt_sigsuspend ||
           (wait.call == SYS_ppoll && wait.arguments[3]) ||
           (wait.call == SYS_epoll_pwait && wait.arguments[4]) ||
           (wait.call == SYS_pselect6 && wait.arguments[5]);
}

bool thread_state_may_block(pid_t thread, int signal, bool mostly_sleeps)
{
    return thread_state_number(thread, "SigBlk:", 16) >> (signal - 1) & 1 ||
           waits_with_other_mask(thread, mostly_sleeps);
}
