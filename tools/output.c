#include "tools/output.h"

#include "formats/recording_file.h"

#include <sys/stat.h>
#include <unistd.h>

bool output_open(struct output *output, const char *path, GError **error)
{
    if (!path || g_str_equal(path, "-")) {
        *output = (struct output){stdout, "standard output"};
        return true;
    }
    output->name = path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISREG(status.st_mode) && recording_has_magic(path))
        return fail(error, "%s: this is a recording, and is never overwritten", path);

    /* A pipe or a device must stay what it is, and so must a link. */
    g_autofree char *target = realpath(path, NULL);
    bool is_descriptor = g_regex_match_simple("^/dev/(std|fd/)|^/proc/", path, G_REGEX_RAW, 0);
    if (exists && (!S_ISREG(status.st_mode) || !target || is_descriptor)) {
        output->stream = fopen(path, "ae");
    } else {
        if (exists && access(path, W_OK) != 0)
            return fail_with_errno(error, path);
        if (!draft_file_create(&output->draft, target ? target : path, error))
            return false;
        if (exists)
            fchmod(output->draft.fd, status.st_mode & ACCESSPERMS);
        output->stream = fdopen(dup(output->draft.fd), "w");
    }
    return output->stream || fail_with_errno(error, path);
}

bool output_finish(struct output *output, GError **error)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return fail_with_errno(error, output->name);
    return !output->draft.path || draft_file_commit(&output->draft, error);
}

void output_release(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    draft_file_release(&output->draft);
}

const struct table_writer *output_choose_writer(const char *format_name, const char *path,
                                                GError **error)
{
    const char *ending = path && !format_name ? strrchr(path, '.') : NULL;
    const struct table_writer *implied = ending ? table_writer_find(ending + 1, NULL) : NULL;
    return implied ? implied : table_writer_find(format_name ? format_name : "text", error);
}

void output_list_table(const char *name, const char *help, const struct column *columns,
                       size_t count)
{
    printf("%s: %s\n", name, help);
    for (size_t index = 0; index < count; index++)
        printf("  %-16s %s\n", columns[index].name, columns[index].help);
}

bool paths_are_same_file(const char *one, const char *other)
{
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
