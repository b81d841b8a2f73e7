#include "analysis/source/fingerprints.h"

#include "analysis/keepsakes.h"
#include "formats/checksum.h"
#include "formats/int_map.h"
#include "formats/json_file.h"

#include <inttypes.h>
#include <sys/stat.h>

#define EDITED_ALREADY "newer"

static const struct json_format format = {"ranktape-sources", 1, "files"};

static char *fingerprint_of(const char *text, size_t size_bytes)
{
    /* Another system's line endings move no line. */
    g_autofree char *plain = g_malloc(size_bytes + 1);
    size_t length = 0;
    for (size_t at = 0; at < size_bytes; at++) {
        plain[length] = text[at];
        length += text[at] != '\r';
    }
    return g_strdup_printf("%016" PRIx64, hash_bytes(plain, length, 0));
}

static bool is_newer(const char *path, const char *than_path)
{
    struct stat own, other;
    return stat(path, &own) == 0 && stat(than_path, &other) == 0 && own.st_mtime > other.st_mtime;
}

void fingerprints_save(const struct timeline *timeline)
{
    g_autofree char *path = beside_recording(timeline, SOURCES_FILE_NAME, NULL);
    if (!path || g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    CLEANUP(int_map_release) struct int_map seen = {0};
    g_autoptr(JsonObject) files = json_object_new();
    for (uint32_t index = 1; index < timeline->header.places.count; index++) {
        struct timeline_place place = timeline_place(timeline, index);
        const char *file = timeline_text(timeline, place.file);
        size_t size_bytes;
        g_autofree char *text = *file == '/' && !int_map_get(&seen, place.file)->first++
                                    ? source_read(file, &size_bytes, NULL)
                                    : NULL;
        g_autofree char *print = text ? fingerprint_of(text, size_bytes) : NULL;
        if (print)
            json_object_set_string_member(
                files, file,
                is_newer(file, timeline_text(timeline, place.module)) ? EDITED_ALREADY : print);
    }
    G_GNUC_UNUSED bool is_kept =
        json_object_get_size(files) && json_file_write(path, format, g_steal_pointer(&files), NULL);
}

static void keep_print(G_GNUC_UNUSED JsonObject *files, const char *path, JsonNode *print,
                       void *prints)
{
    if (json_node_get_value_type(print) == G_TYPE_STRING)
        g_hash_table_insert(prints, g_strdup(path), json_node_dup_string(print));
}

GHashTable *fingerprints_read(const struct timeline *timeline)
{
    g_autofree char *path = beside_recording(timeline, SOURCES_FILE_NAME, NULL);
    GHashTable *prints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    G_GNUC_UNUSED bool is_read = path && json_file_read(path, format, keep_print, prints, NULL);
    return prints;
}

const char *fingerprints_doubt(const struct timeline *timeline, const struct source_file *file)
{
    g_autoptr(GHashTable) prints = fingerprints_read(timeline);
    return fingerprints_compare(prints, file);
}

const char *fingerprints_compare(GHashTable *prints, const struct source_file *file)
{
    const char *saved = g_hash_table_lookup(prints, file->recorded_path);
    g_autofree char *print = fingerprint_of(file->text, file->size_bytes);
    if (saved && !g_str_equal(saved, EDITED_ALREADY))
        return g_str_equal(saved, print) ? NULL
                                         : "This file has changed since the program was built, so "
                                           "its lines may not match.";
    return saved || is_newer(file->path, file->module)
               ? "This file is newer than the program, so its lines may not match."
               : NULL;
}
