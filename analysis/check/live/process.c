#include "analysis/check/live/process.h"

#include "formats/file_io.h"
#include "formats/recording_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    LONGEST_STOP_US = 1000000,
    STOP_POLL_US = 50,
};

/* A process id says nothing on another host, in another namespace, or once it is used again. But
 * only the rank has its file mapped for writing. False with `errno` set, which is ESRCH for
 * another. */
static bool maps_its_file(const struct rank_process *process, pid_t thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/maps", process->id, thread),
                    *line = NULL;
    g_autofree char *inode = g_strdup_printf(" %" PRIu64 " ", process->inode);
    FILE *maps = fopen(path, "re");
    if (!maps) {
        errno = errno == ENOENT ? ESRCH : errno;
        return false;
    }
    bool is_found = false;
    for (size_t capacity = 0; !is_found && getline(&line, &capacity, maps) > 0;)
        is_found = strstr(line, " rw-s ") && strstr(line, inode) &&
                   g_str_has_suffix(g_strchomp(line), process->ending);
    fclose(maps);
    errno = ESRCH;
    return is_found;
}

static bool fail_for_permission(GError **error, pid_t id)
{
    char scope[16], status[4096];
    g_autofree char *path = g_strdup_printf("/proc/%d/status", id);
    read_short_file(path, status, sizeof status);
    const char *tracer = strstr(status, "TracerPid:");
    long tracer_id = tracer ? strtol(tracer + strlen("TracerPid:"), NULL, 10) : 0;
    if (tracer_id)
        return fail(error, "process %d is held by a debugger, process %ld; detach that first", id,
                    tracer_id);
    read_short_file("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    return fail(
        error,
        "ptrace is not permitted on process %d. Be the job's user%s; in a container, add the "
        "capability SYS_PTRACE. Plain trace-check needs none of that",
        id,
        strtol(scope, NULL, 10) > 0
            ? ", and ask the administrator for: sysctl kernel.yama.ptrace_scope=0"
            : "");
}

bool rank_process_find(struct rank_process *process, const struct recording_folder *folder,
                       uint32_t rank, GError **error)
{
    if (rank >= folder->rank_count)
        return fail(error, "there is no rank %" PRIu32 "; the ranks are 0 to %" PRIu32, rank,
                    folder->rank_count - 1);
    g_autofree char *path = recording_folder_rank_path(folder, rank);
    struct recording_header header;
    struct stat status;
    if (!recording_read_header(path, &header, error))
        return false;
    g_autofree char *real = realpath(path, NULL),
                    *host = g_strndup(header.host, sizeof header.host);
    if (!real || stat(real, &status) != 0)
        return fail_with_errno(error, path);
    const char *name = strrchr(real, '/'), *parent = memrchr(real, '/', (size_t)(name - real));
    *process = (struct rank_process){(pid_t)header.process_id, status.st_ino,
                                     g_strdup(parent ? parent : name)};
    if (maps_its_file(process, process->id))
        return true;
    bool is_hidden = errno != ESRCH;
    if (header.state == RECORDING_FINISHED)
        return fail(error, "rank %" PRIu32 " has finished", rank);
    if ((process->is_far = !g_str_equal(host, g_get_host_name())))
        return fail(error, "rank %" PRIu32 " is on %s; run this there", rank, host);
    return is_hidden
               ? fail_for_permission(error, process->id)
               : fail(error,
                      "rank %" PRIu32 " has ended, or runs in another container, or this is a "
                      "copy of its recording",
                      rank);
}

void rank_process_release(struct rank_process *process)
{
    g_free(process->ending);
}

/* PTRACE_ATTACH would send SIGSTOP, which the program and its launcher could see. */
bool thread_hold(struct held_thread *held, const struct rank_process *process, pid_t thread,
                 GError **error)
{
    *held = (struct held_thread){0};
    if (!maps_its_file(process, thread))
        return true;
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0)
        return errno == ESRCH || !maps_its_file(process, thread) ||
               fail_for_permission(error, process->id);
    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
    int status = 0;
    pid_t changed;
    for (int64_t end_us = g_get_monotonic_time() + LONGEST_STOP_US;
         !(changed = waitpid(thread, &status, __WALL | WNOHANG)) &&
         g_get_monotonic_time() < end_us;)
        g_usleep(STOP_POLL_US);
    if (changed == thread && WIFSTOPPED(status))
        *held = (struct held_thread){thread, status >> 16 ? 0 : WSTOPSIG(status)};
    return true;
}

void thread_release(struct held_thread *held)
{
    if (held->id)
        ptrace(PTRACE_DETACH, held->id, NULL, (void *)(intptr_t)held->signal);
    held->id = 0;
}
