#include "analysis/check/source_lines.h"

#include "analysis/source/fingerprints.h"

static GPtrArray *read_lines(const struct source_lines *lines, const char *name, uint32_t line)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    CLEANUP(source_file_release) struct source_file file = {0};
    if (!source_find(&file, lines->timeline, name, line, lines->roots, NULL) ||
        fingerprints_doubt(lines->timeline, &file))
        return texts;
    for (const char *text = file.text; *text; text += *text == '\n') {
        size_t length = strcspn(text, "\n");
        g_ptr_array_add(texts, g_strchomp(g_strndup(text, length)));
        text += length;
    }
    return texts;
}

const char *source_line(struct source_lines *lines, const char *file, uint32_t line)
{
    if (!file || !line)
        return NULL;
    if (!lines->files)
        lines->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                             (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *texts = g_hash_table_lookup(lines->files, file);
    if (!texts)
        g_hash_table_insert(lines->files, g_strdup(file), texts = read_lines(lines, file, line));
    return line <= texts->len ? texts->pdata[line - 1] : NULL;
}

void source_lines_release(struct source_lines *lines)
{
    g_clear_pointer(&lines->files, g_hash_table_unref);
}
