#include "tools/run/journal.h"

#include "formats/checksum.h"
#include "tools/command.h"
#include "tools/run/program_file.h"

#include <glib/gstdio.h>
#include <inttypes.h>

static uint64_t hash_text(const char *text, uint64_t hash)
{
    return hash_bytes(text, strlen(text) + 1, hash);
}

static uint64_t hash_experiment(const struct experiment *experiment)
{
    g_autofree char *here = g_get_current_dir();
    uint64_t hash = hash_text(here, 0), settings_hash = 0;
    for (char **word = experiment->command; *word; word++) {
        g_autofree char *program = program_file_find(*word);
        g_autoptr(GMappedFile) file = program ? g_mapped_file_new(program, false, NULL) : NULL;
        hash = hash_text(*word, hash);
        if (file && g_mapped_file_get_length(file))
            hash =
                hash_bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), hash);
    }
    for (char **entry = experiment->environment; *entry; entry++)
        settings_hash += g_str_has_prefix(*entry, "TRACE_") || g_str_has_prefix(*entry, "OMP_")
                             ? hash_text(*entry, 0)
                             : 0;
    return hash_number(settings_hash, hash);
}

void journal_open(struct journal *journal, const struct experiment *experiment, const char *folder)
{
    *journal = (struct journal){
        g_strdup_printf("%s/unfinished-%016" PRIx64 ".ini", folder, hash_experiment(experiment)),
        g_key_file_new()};
    g_key_file_load_from_file(journal->runs, journal->path, G_KEY_FILE_NONE, NULL);
}

void journal_release(struct journal *journal)
{
    g_free(journal->path);
    g_clear_pointer(&journal->runs, g_key_file_unref);
}

bool journal_find(const struct journal *journal, const char *name, struct job *job)
{
    g_autofree char *recording =
        journal->path ? g_key_file_get_string(journal->runs, name, "recording", NULL) : NULL;
    g_autofree char *folder = recording ? g_path_get_dirname(journal->path) : NULL;
    g_autofree char *path = recording ? g_build_filename(folder, recording, NULL) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_DIR))
        return false;
    *job = (struct job){
        {.has_started = true, g_key_file_get_double(journal->runs, name, "seconds", NULL)},
        g_steal_pointer(&path)};
    return true;
}

void journal_add(struct journal *journal, const char *name, const struct job *job)
{
    if (!journal->path)
        return;
    g_autofree char *recording = g_path_get_basename(job->recording);
    g_autoptr(GError) error = NULL;
    g_key_file_set_string(journal->runs, name, "recording", recording);
    g_key_file_set_double(journal->runs, name, "seconds", job->ending.seconds);
    if (!g_key_file_save_to_file(journal->runs, journal->path, &error))
        command_note("warning: the experiment cannot be resumed: %s", error->message);
}

void journal_remove(const struct journal *journal)
{
    if (journal->path)
        g_unlink(journal->path);
}
