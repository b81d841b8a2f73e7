#include "viewer/desk/saved.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_RECENT_RUNS = 12,
};

/* `desk` is NULL for what is not one run's. */
static char *path_of(const RanktapeDesk *desk)
{
    return desk ? g_strdup_printf("%s/ranktape/runs/%016" PRIx64 "%s.ini", g_get_user_config_dir(),
                                  (uint64_t)get_number(desk->session->outline, "id"),
                                  get_number(desk->session->outline, "is_prediction") ? "-predicted"
                                                                                      : "")
                : g_build_filename(g_get_user_config_dir(), "ranktape", "viewer.ini", NULL);
}

static GKeyFile *load(const RanktapeDesk *desk)
{
    g_autofree char *path = path_of(desk);
    GKeyFile *file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    return file;
}

static void save(RanktapeDesk *desk, GKeyFile *file)
{
    g_autofree char *path = path_of(desk), *folder = g_path_get_dirname(path);
    gsize size_bytes;
    g_autofree char *text = g_key_file_to_data(file, &size_bytes, NULL);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents_full(
            path, text, (gssize)size_bytes,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, &error) &&
        desk)
        desk_notice(desk, "Not saved: %s", error->message);
}

int saved_number(const char *name, int usual)
{
    g_autoptr(GKeyFile) file = load(NULL);
    g_autoptr(GError) error = NULL;
    int number = g_key_file_get_integer(file, "layout", name, &error);
    return error || number < 0 || number > G_MAXINT16 ? usual : number;
}

void saved_set_number(const char *name, int number)
{
    if (saved_number(name, -1) == number)
        return;
    g_autoptr(GKeyFile) file = load(NULL);
    g_key_file_set_integer(file, "layout", name, number);
    save(NULL, file);
}

GStrv saved_recent_runs(void)
{
    g_autoptr(GKeyFile) file = load(NULL);
    GStrv runs = g_key_file_get_string_list(file, "recent", "runs", NULL, NULL);
    return runs ? runs : g_new0(char *, 1);
}

void saved_add_recent_run(const char *location)
{
    g_autoptr(GKeyFile) file = load(NULL);
    g_auto(GStrv) earlier = saved_recent_runs();
    const char *runs[MOST_RECENT_RUNS] = {location};
    size_t count = 1;
    for (char **run = earlier; *run && count < MOST_RECENT_RUNS; run++) {
        if (!g_str_equal(*run, location))
            runs[count++] = *run;
    }
    g_key_file_set_string_list(file, "recent", "runs", runs, count);
    if (g_utf8_validate(location, -1, NULL))
        save(NULL, file);
}

static int compare_bookmarks(const void *left, const void *right)
{
    double one = ((const struct bookmark *)left)->time_ns,
           other = ((const struct bookmark *)right)->time_ns;
    return (one > other) - (one < other);
}

static void read_bookmarks(RanktapeDesk *desk, GKeyFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    g_array_set_size(desk->bookmarks, 0);
    for (char **group = groups; *group; group++) {
        g_autofree char *name = g_str_has_prefix(*group, "bookmark ")
                                    ? g_key_file_get_string(file, *group, "name", NULL)
                                    : NULL;
        if (kept_text(name))
            g_array_append_vals(
                desk->bookmarks,
                &(struct bookmark){(double)g_ascii_strtoll(strchr(*group, ' '), NULL, 10),
                                   (double)g_key_file_get_int64(file, *group, "from_ns", NULL),
                                   (double)g_key_file_get_int64(file, *group, "to_ns", NULL),
                                   kept_text(name)},
                1);
    }
    g_array_sort(desk->bookmarks, compare_bookmarks);
}

void saved_set_bookmark(RanktapeDesk *desk, struct bookmark bookmark)
{
    g_autoptr(GKeyFile) file = load(desk);
    g_autofree char *group = g_strdup_printf("bookmark %lld", llround(bookmark.time_ns));
    g_key_file_remove_group(file, group, NULL);
    if (bookmark.name) {
        g_key_file_set_string(file, group, "name", bookmark.name);
        g_key_file_set_int64(file, group, "from_ns", llround(bookmark.from_ns));
        g_key_file_set_int64(file, group, "to_ns", llround(bookmark.to_ns));
    }
    save(desk, file);
    read_bookmarks(desk, file);
}

static void read_roots(RanktapeDesk *desk, GKeyFile *file)
{
    g_autofree char *saved = g_key_file_get_string(file, "source", "root", NULL);
    const char *given = desk->arguments->roots;
    g_autofree char *roots =
        g_strconcat(given ? given : "", given && saved ? "\n" : "", saved, NULL);
    desk->roots = kept_text(roots);
}

void saved_add_root(RanktapeDesk *desk, const char *folder)
{
    g_autoptr(GKeyFile) file = load(desk);
    g_autofree char *earlier = g_key_file_get_string(file, "source", "root", NULL);
    g_autofree char *roots = g_strconcat(folder, earlier ? "\n" : NULL, earlier, NULL);
    g_key_file_set_string(file, "source", "root", roots);
    save(desk, file);
    read_roots(desk, file);
}

void saved_restore_desk(RanktapeDesk *desk)
{
    g_autoptr(GKeyFile) file = load(desk);
    read_bookmarks(desk, file);
    read_roots(desk, file);
    g_auto(GStrv) texts = g_key_file_get_string_list(file, "layout", "timelines", NULL, NULL);
    for (char **text = texts; texts && *text && desk->looks->len < MOST_TIMELINES; text++) {
        g_autoptr(GVariant) values =
            g_variant_parse(G_VARIANT_TYPE_VARDICT, *text, NULL, NULL, NULL);
        struct look look = values ? question_unpack(values).look : USUAL_LOOK;
        look_mend(&look);
        g_array_append_val(desk->looks, look);
    }
}

void saved_keep_looks(RanktapeDesk *desk, const GArray *looks)
{
    g_autoptr(GKeyFile) file = load(desk);
    g_auto(GStrv) texts = g_new0(char *, looks->len + 1);
    for (guint at = 0; at < looks->len; at++) {
        g_autoptr(GVariant) values = g_variant_ref_sink(
            question_pack(&(struct question){.look = g_array_index(looks, struct look, at)}));
        texts[at] = g_variant_print(values, true);
    }
    g_key_file_set_string_list(file, "layout", "timelines", (const char *const *)texts, looks->len);
    save(desk, file);
}
