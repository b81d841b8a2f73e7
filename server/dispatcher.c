#include "server/dispatcher.h"

#include "analysis/waits/digest.h"
#include "server/job.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Pictures heed a cancellation, and so keep what they have prepared. The rest are killed. */
    GRACE_MS = 40,
    RESTING_MS = 300,
    RESIDENT_BYTES = 48 << 20,
    /* On few cores, the window comes before pictures, and pictures before tables. */
    PICTURE_NICENESS = 8,
    TABLE_NICENESS = 16,
    SOCKET_BYTES = 4 << 20,
};

struct worker {
    uint32_t channel;
    pid_t pid; /* 0 while it has no process */
    int fd;
    bool is_busy;
    bool is_shielded;
    uint32_t serial;
    struct frame pending;
    int64_t deadline_us;
};

struct dispatcher {
    int in_fd;
    int out_fd;
    struct opened_run run;
    VECTOR(struct worker) workers;
};

static atomic_bool is_cancelled;

static void cancel(G_GNUC_UNUSED int number)
{
    is_cancelled = true;
}

G_NORETURN static void work(struct opened_run *run, int fd, const struct frame *first)
{
    g_autoptr(GVariant) values = frame_values(first);
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, 0) + (get_number(values, "subject") >= ASK_TABLE
                                                    ? TABLE_NICENESS
                                                    : PICTURE_NICENESS));
    timeline_limit_residence(run->timeline, RESIDENT_BYTES);
    job_run(run, first, fd, &is_cancelled);
    for (;;) {
        if (!poll(&(struct pollfd){fd, POLLIN}, 1, RESTING_MS)) {
            timeline_give_back(run->timeline);
            malloc_trim(0);
        }
        CLEANUP(frame_release) struct frame question;
        if (!frame_read(fd, &question))
            _exit(0);
        is_cancelled = false;
        job_run(run, &question, fd, &is_cancelled);
    }
}

static void report_failure(const struct dispatcher *own, const struct worker *worker,
                           const char *cause)
{
    g_autofree char *message = g_strconcat("the analysis stopped: ", cause, NULL);
    CLEANUP(frame_release)
    struct frame frame =
        frame_new((struct frame_head){0, worker->channel, worker->serial, FRAME_FAILURE},
                  g_variant_new_parsed("{'message': <%^ay>}", message));
    frame_write(own->out_fd, &frame);
}

static bool start(struct dispatcher *own, struct worker *worker)
{
    int fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
        return false;
    setsockopt(fds[1], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        close(own->in_fd);
        close(own->out_fd);
        close(fds[0]);
        work(&own->run, fds[1], &worker->pending);
    }
    close(fds[1]);
    worker->pid = MAX(pid, 0);
    worker->fd = fds[0];
    if (pid < 0)
        close(fds[0]);
    return pid > 0;
}

static void hand_over(struct dispatcher *own, struct worker *worker)
{
    if (!worker->pending.bytes)
        return;
    worker->serial = worker->pending.head.serial;
    worker->is_busy = worker->pid ? frame_write(worker->fd, &worker->pending) : start(own, worker);
    if (!worker->is_busy)
        report_failure(own, worker, g_strerror(errno));
    frame_release(&worker->pending);
}

/* Returns its status. */
static int stop(struct worker *worker)
{
    int status = 0;
    if (worker->pid) {
        kill(worker->pid, SIGTERM);
        waitpid(worker->pid, &status, 0);
        close(worker->fd);
    }
    *worker = (struct worker){worker->channel, .serial = worker->serial, worker->pending};
    return status;
}

static struct worker *worker_of(struct dispatcher *own, uint32_t channel)
{
    for (size_t at = 0; at < own->workers.count; at++) {
        if (own->workers.items[at].channel == channel)
            return &own->workers.items[at];
    }
    struct worker *worker = VECTOR_ADD(own->workers);
    *worker = (struct worker){channel};
    return worker;
}

static void stop_all(struct dispatcher *own)
{
    for (; own->workers.count; own->workers.count--) {
        stop(&own->workers.items[own->workers.count - 1]);
        frame_release(&own->workers.items[own->workers.count - 1].pending);
    }
}

static void take_question(struct dispatcher *own, struct frame frame)
{
    if (!frame.head.channel || !own->run.timeline) {
        /* They would lack the script that it may run. The viewer asks them all again. */
        stop_all(own);
        if (frame.head.type == FRAME_QUESTION)
            job_run(&own->run, &frame, own->out_fd, &is_cancelled);
        frame_release(&frame);
        return;
    }
    struct worker *worker = worker_of(own, frame.head.channel);
    if (worker->is_busy && !worker->pending.bytes) {
        kill(worker->pid, SIGUSR1);
        worker->deadline_us = g_get_monotonic_time() + GRACE_MS * 1000;
    }
    frame_release(&worker->pending);
    worker->pending = frame;
    if (frame.head.type == FRAME_DROP) {
        stop(worker);
        frame_release(&worker->pending);
        *worker = own->workers.items[--own->workers.count];
    } else if (!worker->is_busy) {
        hand_over(own, worker);
    }
}

static void hear(struct dispatcher *own, struct worker *worker)
{
    CLEANUP(frame_release) struct frame frame;
    if (!frame_read(worker->fd, &frame)) {
        bool is_awaited = worker->is_busy && !worker->pending.bytes;
        int status = stop(worker);
        if (is_awaited)
            report_failure(own, worker,
                           WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it exited");
    } else if (frame.head.type == FRAME_SHIELD) {
        g_autoptr(GVariant) values = frame_values(&frame);
        worker->is_shielded = get_number(values, "is_on");
        worker->deadline_us = g_get_monotonic_time() + GRACE_MS * 1000;
    } else {
        worker->is_busy = frame.head.type != FRAME_ANSWER && frame.head.type != FRAME_FAILURE;
        if (!worker->pending.bytes || frame.head.type == FRAME_PROGRESS)
            frame_write(own->out_fd, &frame);
    }
    if (!worker->is_busy)
        hand_over(own, worker);
}

static bool take_turn(struct dispatcher *own)
{
    size_t count = own->workers.count;
    g_autofree struct pollfd *polls = g_new(struct pollfd, count + 1);
    int timeout_ms = -1;
    for (size_t at = 0; at < count; at++) {
        struct worker *worker = &own->workers.items[at];
        if (worker->pending.bytes && !worker->is_shielded &&
            g_get_monotonic_time() >= worker->deadline_us) {
            stop(worker);
            hand_over(own, worker);
        }
        timeout_ms = worker->pending.bytes && !worker->is_shielded ? GRACE_MS / 4 : timeout_ms;
        polls[at] = (struct pollfd){worker->pid ? worker->fd : -1, POLLIN};
    }
    polls[count] = (struct pollfd){own->in_fd, POLLIN};
    if (poll(polls, count + 1, timeout_ms) <= 0)
        return true;
    for (size_t at = 0; at < count; at++) {
        if (polls[at].revents)
            hear(own, &own->workers.items[at]);
    }
    struct frame frame = {0};
    if (polls[count].revents && frame_read(own->in_fd, &frame))
        take_question(own, frame);
    return !polls[count].revents || frame.bytes;
}

void dispatcher_run(int in_fd, int out_fd)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESTART}, NULL);
    digest_take_turns();
    sweep_spares_memory = true;
    struct dispatcher own = {in_fd, out_fd};
    while (take_turn(&own))
        continue;
    stop_all(&own);
    g_free(own.workers.items);
    timeline_close(own.run.timeline);
}
