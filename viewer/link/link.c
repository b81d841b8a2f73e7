#include "viewer/link/link.h"

#include "tools/own_files.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/wait.h>

enum {
    MOST_LOGIN_BYTES = 1 << 20,
    LAST_WORDS_MS = 100,
    PIPE_BYTES = 1 << 20,
};

/* A login's shell seldom has the user's own prefix on its path, and may be a csh. */
#define USUAL_SERVER "sh -c 'PATH=$PATH:$HOME/ranktape/bin:$HOME/.local/bin; exec trace-serve'"

/* Its two threads, and each delivery, hold a reference. */
struct link {
    struct link_listener listener; /* zeros once it is closed */
    GPid pid;
    int in_fd;
    int out_fd;
    int error_fd;
    guint error_watch;
    GAsyncQueue *outbox;
    GString *complaints;
    char *own_cause;
};

struct delivery {
    struct link *link;
    struct frame_head head;
    GVariant *values;
};

_Atomic uint64_t link_moved_bytes;

static void free_link(void *data)
{
    struct link *link = data;
    close(link->in_fd);
    close(link->out_fd);
    close(link->error_fd);
    g_async_queue_unref(link->outbox);
    g_string_free(link->complaints, true);
    g_free(link->own_cause);
}

static void drop(void *link)
{
    g_atomic_rc_box_release_full(link, free_link);
}

static gboolean deliver(void *data)
{
    g_autofree struct delivery *delivery = data;
    struct link_listener listener = delivery->link->listener;
    if (listener.take_frame)
        listener.take_frame(listener.data, delivery->head, delivery->values);
    g_variant_unref(delivery->values);
    drop(delivery->link);
    return G_SOURCE_REMOVE;
}

static gboolean report_loss(void *data)
{
    struct link *link = data;
    const char *complaints = g_strchomp(link->complaints->str),
               *last_line = strrchr(complaints, '\n');
    g_autofree char *cause = printable_text(link->own_cause ? link->own_cause
                                            : last_line     ? last_line + 1
                                                            : complaints,
                                            -1);
    if (link->listener.lose)
        link->listener.lose(link->listener.data, cause);
    return G_SOURCE_REMOVE;
}

static bool read_greeting(struct link *link)
{
    g_autoptr(GString) line = g_string_new(NULL);
    char next;
    for (int count = 0; count < MOST_LOGIN_BYTES && read(link->in_fd, &next, 1) == 1; count++) {
        if (next == '\n' && g_str_has_prefix(line->str, WIRE_GREETING)) {
            const char *version = line->str + strlen(WIRE_GREETING);
            if (!g_str_equal(version, WIRE_VERSION))
                link->own_cause = g_strdup_printf(
                    "its trace-serve is of version %.40s, and this viewer needs " WIRE_VERSION,
                    version);
            return !link->own_cause;
        }
        g_string_append_c(next == *WIRE_GREETING ? g_string_truncate(line, 0) : line, next);
    }
    return false;
}

static void *read_frames(void *data)
{
    struct link *link = data;
    struct frame frame;
    for (bool is_greeted = read_greeting(link); is_greeted && frame_read(link->in_fd, &frame);
         frame_release(&frame)) {
        link_moved_bytes += sizeof frame.head + frame.head.size_bytes;
        struct delivery delivery = {g_atomic_rc_box_acquire(link), frame.head,
                                    frame_values(&frame)};
        /* Ahead of drawing, which never leaves the loop idle while the tape plays. */
        g_idle_add_full(G_PRIORITY_DEFAULT, deliver, g_memdup2(&delivery, sizeof delivery), NULL);
    }
    g_timeout_add_full(G_PRIORITY_DEFAULT, LAST_WORDS_MS, report_loss, link, drop);
    return NULL;
}

/* A frame without bytes is the last. */
static void *write_frames(void *data)
{
    struct link *link = data;
    for (bool is_last = false; !is_last;) {
        g_autofree struct frame *frame = g_async_queue_pop(link->outbox);
        if (!(is_last = !frame->bytes) && frame_write(link->out_fd, frame))
            link_moved_bytes += sizeof frame->head + frame->head.size_bytes;
        frame_release(frame);
    }
    waitpid(link->pid, NULL, 0);
    drop(link);
    return NULL;
}

/* What ssh or a user's script says goes to the terminal too. */
static gboolean read_complaints(int fd, G_GNUC_UNUSED GIOCondition condition, void *data)
{
    struct link *link = data;
    char text[4096];
    ssize_t count = read(fd, text, sizeof text);
    if (count <= 0) {
        link->error_watch = 0;
        return G_SOURCE_REMOVE;
    }
    fwrite(text, 1, (size_t)count, stderr);
    g_string_append_len(link->complaints, text, count);
    g_string_erase(link->complaints, 0,
                   MAX((gssize)link->complaints->len - (gssize)sizeof text, 0));
    return G_SOURCE_CONTINUE;
}

static GStrv command_for(const char *host, struct link_options options, GError **error)
{
    if (!host) {
        g_autofree char *server = own_file("trace-serve", error);
        return server ? g_strdupv((char *[]){server, NULL}) : NULL;
    }
    g_auto(GStrv) ssh = NULL;
    if (!g_shell_parse_argv(options.ssh ? options.ssh : "ssh", NULL, &ssh, error))
        return NULL;
    g_autofree char *server =
        options.server ? g_shell_quote(options.server) : g_strdup(USUAL_SERVER);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)ssh);
    /* The user's settings for that host may forward ports, which this link needs none of. */
    g_strv_builder_add_many(words, "-T", "-x", "-o", "ClearAllForwardings=yes", "-o",
                            "ServerAliveInterval=5", "--", host, server, NULL);
    return g_strv_builder_end(words);
}

struct link *link_open(const char *host, struct link_options options, struct link_listener listener,
                       GError **error)
{
    g_auto(GStrv) command = command_for(host, options, error);
    struct link own = {listener};
    signal(SIGPIPE, SIG_IGN);
    if (!command || !g_spawn_async_with_pipes(
                        NULL, command, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                        NULL, NULL, &own.pid, &own.out_fd, &own.in_fd, &own.error_fd, error))
        return NULL;
    fcntl(own.in_fd, F_SETPIPE_SZ, PIPE_BYTES);
    own.outbox = g_async_queue_new();
    own.complaints = g_string_new(NULL);
    struct link *link = g_atomic_rc_box_dup(sizeof own, &own);
    link->error_watch = g_unix_fd_add(link->error_fd, G_IO_IN | G_IO_HUP, read_complaints, link);
    g_thread_unref(g_thread_new("answers", read_frames, g_atomic_rc_box_acquire(link)));
    g_thread_unref(g_thread_new("questions", write_frames, g_atomic_rc_box_acquire(link)));
    return link;
}

void link_send(struct link *link, struct frame_head head, GVariant *values)
{
    struct frame frame = frame_new(head, values);
    g_async_queue_push(link->outbox, g_memdup2(&frame, sizeof frame));
}

void link_close(struct link *link)
{
    link->listener = (struct link_listener){0};
    if (link->error_watch)
        g_source_remove(link->error_watch);
    kill(link->pid, SIGTERM);
    g_async_queue_push(link->outbox, g_new0(struct frame, 1));
    drop(link);
}
