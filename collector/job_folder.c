#include "collector/job_folder.h"

#include "collector/settings.h"
#include "formats/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_JOBS_WITH_ONE_NAME = 10000,
};

PRINTF_LIKE(2, 3) static bool format_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static bool make_folders(char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    char *last_slash = strrchr(path, '/');
    if (errno != ENOENT || !last_slash || last_slash == path)
        return false;
    *last_slash = '\0';
    bool has_parent = make_folders(path);
    *last_slash = '/';
    return has_parent && (mkdir(path, 0777) == 0 || errno == EEXIST);
}

static bool find_runs_folder(char path[PATH_MAX])
{
    char here[PATH_MAX];
    if (*settings.folder == '/')
        return format_path(path, "%s", settings.folder);
    return getcwd(here, sizeof here) && format_path(path, "%s/%s", here, settings.folder);
}

int job_folder_create_file(struct job_folder *folder, const struct recording_header *header,
                           char file_path[PATH_MAX])
{
    const char *told = header->is_spawned ? getenv(PARENT_VARIABLE) : NULL;
    const char *job = told ? strchr(told, ':') : NULL;
    const char *tag = getenv(JOB_VARIABLE);
    tag = tag ? tag : "";
    int tag_length = (int)strspn(tag, "0123456789abcdef-");
    char parent[PATH_MAX];
    folder->rank = header->rank;
    if (!find_runs_folder(parent))
        return -1;
    if (job && (!format_path(folder->job_path, "%s%s%s", job[1] == '/' ? "" : parent,
                             job[1] == '/' ? "" : "/", job + 1) ||
                !format_path(parent, "%s/" SPAWNED_FOLDER, folder->job_path)))
        return -1;

    /* A launcher that names no job gives every run one name. Each rank then finds its own file in
     * the folders of earlier runs, and all of them stop at the same new folder. */
    for (int repeat = 1; repeat <= MAX_JOBS_WITH_ONE_NAME; repeat++) {
        char suffix[16] = "";
        if (repeat > 1)
            snprintf(suffix, sizeof suffix, "-%d", repeat);
        if (!format_path(folder->path, "%s/job-%.*s%012" PRIx64 "%s", parent, tag_length, tag,
                         header->world_id >> 16, suffix) ||
            !format_path(file_path, "%s/" RECORDING_FILE_PREFIX "%" PRIu32 RECORDING_FILE_SUFFIX,
                         folder->path, header->rank) ||
            !make_folders(folder->path))
            return -1;
        if (!job)
            memcpy(folder->job_path, folder->path, sizeof folder->path);
        int fd = open(file_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
    return -1;
}

bool job_folder_claim_warning(const struct job_folder *folder)
{
    /* An empty file can still be made on most full disks. */
    char path[PATH_MAX];
    if (!*folder->job_path || !format_path(path, "%s/warned", folder->job_path))
        return folder->rank == 0;
    CLEANUP(close_fd) int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return fd >= 0 || (errno != EEXIST && folder->rank == 0);
}
