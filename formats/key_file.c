#include "formats/key_file.h"

#include "formats/text_mark.h"

#include <stdio.h>

static void clear_entry(void *data)
{
    struct key_entry *entry = data;
    g_free(entry->value);
    g_free(entry->place);
}

static bool add_line(GArray *entries, char *line, const char *place, const char *const *keys,
                     GError **error)
{
    char *sign = strchr(line, '=');
    if (!sign)
        return fail(error, "%s: a line must read KEY = VALUE", place);
    *sign = '\0';
    g_autofree char *key = g_strdelimit(g_strdup(g_strchomp(line)), "-", '_');
    for (size_t at = 0; keys[at]; at++) {
        if (g_ascii_strcasecmp(key, keys[at]) == 0) {
            struct key_entry entry = {at, g_strdup(g_strchug(sign + 1)), g_strdup(place)};
            g_array_append_val(entries, entry);
            return true;
        }
    }
    g_autofree char *names = g_strjoinv(", ", (char **)keys);
    return fail(error, "%s: '%.80s' is not a key; the keys are: %s", place, line, names);
}

GArray *key_file_parse(const char *name, const char *text, const char *const *keys, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct key_entry));
    g_array_set_clear_func(entries, clear_entry);
    text += text_mark_bytes(text, strlen(text));
    for (size_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        /* Web pages, from which people copy, have no-break spaces. */
        g_autoptr(GString) typed = g_string_new_len(text, (gssize)length);
        g_string_replace(typed, "\xc2\xa0", " ", 0);
        char *line = g_strstrip(typed->str);
        g_autofree char *place = g_strdup_printf("%s:%zu", name, number);
        if (*line && *line != '#' && !add_line(entries, line, place, keys, error))
            return NULL;
        text += length + (text[length] != '\0') + (strncmp(text + length, "\r\n", 2) == 0);
    }
    return g_steal_pointer(&entries);
}

GArray *key_file_read(const char *path, const char *const *keys, GError **error)
{
    FILE *in = fopen(path, "re");
    g_autofree char *text = g_malloc0(MAX_KEY_FILE_BYTES + 2);
    size_t size_bytes = in ? fread(text, 1, MAX_KEY_FILE_BYTES + 1, in) : 0;
    bool is_text = in && !ferror(in) ? true : fail_with_errno(error, path);
    if (in)
        fclose(in);
    if (is_text && size_bytes > MAX_KEY_FILE_BYTES)
        is_text = fail(error, "%s: this is longer than %d MiB", path, MAX_KEY_FILE_BYTES >> 20);
    else if (is_text && strlen(text) < size_bytes)
        is_text = fail(error, "%s: this is not text in ASCII or UTF-8; save it as UTF-8", path);
    return is_text ? key_file_parse(path, text, keys, error) : NULL;
}
