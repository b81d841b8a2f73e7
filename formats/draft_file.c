#include "formats/draft_file.h"

#include "formats/file_io.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RANDOM_PART "XXXXXX"

enum {
    SURELY_LOCKED_AFTER_S = 600, /* with room for a file server's clock */
};

static char *_Atomic unfinished_paths[16];

static void replace_unfinished(char *old_path, char *new_path)
{
    for (size_t at = 0; at < G_N_ELEMENTS(unfinished_paths); at++) {
        if (atomic_compare_exchange_strong(&unfinished_paths[at], &(char *){old_path}, new_path))
            return;
    }
}

void draft_files_remove(void)
{
    for (size_t at = 0; at < G_N_ELEMENTS(unfinished_paths); at++) {
        const char *path = unfinished_paths[at];
        if (path)
            unlink(path);
    }
}

void draft_files_abandon(G_GNUC_UNUSED int signal_number)
{
    draft_files_remove();
    _exit(0);
}

static void forget_draft(struct draft_file *draft)
{
    replace_unfinished(draft->draft_path, NULL);
    g_clear_pointer(&draft->draft_path, g_free);
}

char *draft_name_for(const char *path, void (*remove_if_abandoned)(const char *draft_path))
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *own_name = g_path_get_basename(path);
    g_autofree char *prefix = g_strconcat(".", own_name, ".draft-", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) || strlen(name) != strlen(prefix) + strlen(RANDOM_PART))
            continue;
        g_autofree char *draft_path = g_build_filename(folder, name, NULL);
        remove_if_abandoned(draft_path);
    }
    return g_strconcat(folder, "/", prefix, RANDOM_PART, NULL);
}

bool draft_is_abandoned(int fd, bool has_content)
{
    /* Its maker takes the lock just after making it, and before it puts anything there. */
    struct stat status;
    return fstat(fd, &status) == 0 &&
           (has_content || time(NULL) - status.st_mtime > SURELY_LOCKED_AFTER_S) &&
           flock(fd, LOCK_EX | LOCK_NB) == 0;
}

static void remove_abandoned_file(const char *path)
{
    CLEANUP(close_fd) int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (draft_is_abandoned(fd, lseek(fd, 0, SEEK_END) > 0))
        unlink(path);
}

bool draft_file_create(struct draft_file *draft, const char *path, GError **error)
{
    g_autofree char *draft_path = draft_name_for(path, remove_abandoned_file);
    *draft = (struct draft_file){
        .path = g_strdup(path),
        .fd = g_mkstemp_full(draft_path, O_RDWR | O_CLOEXEC, 0666),
    };
    if (draft->fd < 0)
        return fail_with_errno(error, path);
    flock(draft->fd, LOCK_EX | LOCK_NB);
    replace_unfinished(NULL, draft->draft_path = g_steal_pointer(&draft_path));
    return true;
}

bool draft_file_commit(struct draft_file *draft, GError **error)
{
    /* A network file system reports a failed write when a descriptor is closed. */
    if (close(dup(draft->fd)) != 0 || rename(draft->draft_path, draft->path) != 0)
        return fail_with_errno(error, draft->path);
    forget_draft(draft);
    return true;
}

void draft_file_unlink(struct draft_file *draft)
{
    if (draft->draft_path)
        unlink(draft->draft_path);
    forget_draft(draft);
}

bool draft_file_create_scratch(struct draft_file *draft, const char *beside, GError **error)
{
    bool is_made = draft_file_create(draft, beside, error);
    draft_file_unlink(draft);
    return is_made;
}

void draft_file_release(struct draft_file *draft)
{
    if (!draft->path)
        return;
    draft_file_unlink(draft);
    close_fd(&draft->fd);
    g_clear_pointer(&draft->path, g_free);
}

bool draft_file_write_whole(const char *path, const void *bytes, size_t size_bytes, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    return draft_file_create(&draft, path, error) &&
           (write_at(draft.fd, bytes, size_bytes, 0) || fail_with_errno(error, path)) &&
           draft_file_commit(&draft, error);
}
