#include "tools/run/job.h"

#include "analysis/check/engines/engines.h"
#include "merger/folder.h"
#include "tools/command.h"
#include "tools/own_files.h"

#include <errno.h>
#include <glib/gstdio.h>

char *job_runs_folder(const struct launch *launch)
{
    const char *folder = launch_get(launch, "TRACE_DIR");
    return g_canonicalize_filename(folder && *folder ? folder : "run", NULL);
}

/* Ours comes before other tools of MPI, but a sanitizer's runtime must be first. */
static void add_preload(struct launch *launch, const char *library)
{
    g_autofree char *folder = g_path_get_dirname(library);
    /* LD_PRELOAD cannot hold a space. */
    if (strchr(library, ' ')) {
        const char *paths = launch_get(launch, "LD_LIBRARY_PATH");
        g_autofree char *all = g_strconcat(folder, paths && *paths ? ":" : NULL, paths, NULL);
        launch_set(launch, "LD_LIBRARY_PATH", all);
        library += strlen(folder) + 1;
    }
    const char *own = launch_get(launch, "LD_PRELOAD");
    g_auto(GStrv) others = g_strsplit_set(own ? own : "", ": ", -1);
    g_autoptr(GString) list = g_string_new(library);
    for (char **other = others; *other; other++) {
        g_autofree char *name = g_path_get_basename(*other);
        if (g_pattern_match_simple("lib*san*.so*", name))
            g_string_prepend(g_string_prepend_c(list, ':'), *other);
        else if (**other && !g_str_equal(name, "libtrace.so"))
            g_string_append_printf(list, ":%s", *other);
    }
    launch_set(launch, "LD_PRELOAD", list->str);
}

struct candidate {
    char *path;
    uint32_t rank_count;
    int64_t size_bytes;
};

/* A script may have started several programs. The widest is taken, and of those the largest. */
static char *find_recording(const char *folder, const char *tag)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autofree char *prefix = g_strconcat("job-", tag, NULL);
    struct candidate best = {0};
    unsigned count = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GArray) ranks =
            g_str_has_prefix(name, prefix) ? list_rank_files(path, NULL) : NULL;
        g_autofree char *first =
            ranks && ranks->len ? rank_file_path(path, g_array_index(ranks, uint32_t, 0)) : NULL;
        GStatBuf status;
        if (!first || g_stat(first, &status) != 0)
            continue;
        count++;
        if (ranks->len > best.rank_count ||
            (ranks->len == best.rank_count && status.st_size > best.size_bytes)) {
            g_free(best.path);
            best = (struct candidate){g_steal_pointer(&path), ranks->len, status.st_size};
        }
    }
    if (count > 1)
        command_note("the command made %u recordings, all named %s/%s*; this is the largest", count,
                     folder, prefix);
    return best.path;
}

static void take_engine_logs(const char *folder, const char *tag, const char *recording)
{
    g_autofree char *beside = g_strdup_printf("%s/.%s" ENGINE_LOGS, folder, tag),
                    *inside = recording ? g_build_filename(recording, ENGINE_LOGS, NULL) : NULL;
    if ((!inside || g_rename(beside, inside) != 0) && g_rmdir(beside) != 0 && errno != ENOENT)
        command_note("the engine's logs are in %s", beside);
}

bool job_run(struct job *job, struct launch *launch, int out_fd, GError **error)
{
    g_autofree char *library = own_file("libtrace.so", error), *folder = job_runs_folder(launch);
    if (!library)
        return false;
    g_autofree char *tag = g_strdup_printf("%08x-", g_random_int());
    g_autofree char *tune_path = g_strdup_printf("%s/.%stune", folder, tag);
    g_mkdir_with_parents(folder, 0777);
    add_preload(launch, library);
    launch_set(launch, "TRACE_DIR", folder);
    launch_set(launch, JOB_VARIABLE, tag);
    launch_finish(launch, tune_path);
    job->ending = child_run((char **)launch->words->pdata, launch->environment,
                            launch->kind ? NULL : ALONE_VARIABLE, out_fd);
    g_unlink(tune_path);
    job->recording = find_recording(folder, tag);
    take_engine_logs(folder, tag, job->recording);
    g_autofree char *cause = job->recording || !job->ending.has_started
                                 ? NULL
                                 : explain_no_recording(launch, folder, job->ending);
    if (cause)
        command_note("nothing was recorded: %s", cause);
    return true;
}
