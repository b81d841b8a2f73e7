#include "report/layout.h"

#include "analysis/api/add_function.h"
#include "analysis/lua/script.h"
#include "analysis/table/page.h"
#include "formats/key_file.h"
#include "report/sections/sections.h"

#include <gio/gio.h>

enum {
    MOST_PARTS = 1000,
    MOST_INCLUDES = 32,
};

/* The first are those of enum part_kind. */
enum key {
    KEY_TITLE = PART_VIEW + 1,
    KEY_SCRIPT,
    KEY_INCLUDE,
    KEY_CAPTION,
    KEY_ROWS,
    KEY_COLUMNS,
    KEY_SORT,
    KEY_BARS,
    KEY_CHOOSE,
};

static const char *const keys[] = {"heading", "text",   "section", "table",   "compare", "view",
                                   "title",   "script", "include", "caption", "rows",    "columns",
                                   "sort",    "bars",   "choose",  NULL};

struct reading {
    struct report_layout *layout;
    size_t include_count;
};

const char *report_data(const char *name, const char *ending)
{
    g_autofree char *lower = g_ascii_strdown(name, -1),
                    *path = g_strconcat("/ranktape/report/", lower, ending, NULL);
    g_autoptr(GBytes) bytes = strchr(name, '/') ? NULL : g_resources_lookup_data(path, 0, NULL);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

static char *path_from(const char *folder, const char *path)
{
    return g_path_is_absolute(path) || g_str_equal(folder, ".")
               ? g_strdup(path)
               : g_build_filename(folder, path, NULL);
}

static bool add_part(struct report_layout *layout, const struct key_entry *entry,
                     const char *folder, GError **error)
{
    if (layout->parts.count == MOST_PARTS)
        return fail(error, "a report may have %d parts", MOST_PARTS);
    struct part *part = VECTOR_ADD(layout->parts);
    *part = (struct part){(enum part_kind)entry->key, g_strdup(entry->value)};
    if (part->kind == PART_SECTION)
        return (part->section = section_find(part->value, error));
    if (part->kind == PART_TABLE || part->kind == PART_COMPARISON)
        return (part->analysis = analysis_find(part->value, error));
    if (part->kind != PART_VIEW)
        return true;
    g_autofree char *path = path_from(folder, part->value);
    return (part->view = view_read(path, added_functions(), error)) &&
           (part->view_table = view_choose(part->view, NULL, error));
}

/* Puts the column's own spelling in the place of `*name`. */
static bool settle_column(const struct analysis *analysis, char **name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t at = 0; at < analysis->column_count; at++) {
        const char *own = analysis->columns[at].name;
        if (g_ascii_strcasecmp(g_strstrip(*name), own) == 0) {
            g_free(*name);
            return (*name = g_strdup(own));
        }
        g_string_append_printf(names, "%s%s", at ? ", " : "", own);
    }
    return fail(error, "the table '%s' has no column '%.80s'; its columns are: %s", analysis->name,
                *name, names->str);
}

static bool set_columns(struct part *part, const char *text, GError **error)
{
    g_strfreev(part->columns);
    part->columns = g_strsplit(text, ",", MOST_COLUMNS);
    for (char **name = part->columns; *name; name++) {
        if (!settle_column(part->analysis, name, error))
            return false;
    }
    return true;
}

static bool key_suits(size_t key, const struct part *part)
{
    switch (key) {
    case KEY_COLUMNS:
        return part->analysis;
    case KEY_SORT:
    case KEY_BARS:
        return part->kind == PART_TABLE;
    case KEY_CHOOSE:
        return part->view;
    default:
        return part->kind >= PART_SECTION;
    }
}

static bool refine_part(struct part *part, const struct key_entry *entry, GError **error)
{
    if (!part || !key_suits(entry->key, part))
        return fail(error, "'%s' must follow %s", keys[entry->key],
                    entry->key == KEY_CHOOSE    ? "a view"
                    : entry->key >= KEY_COLUMNS ? "a table"
                                                : "a section, a table or a view");
    if (entry->key == KEY_COLUMNS)
        return set_columns(part, entry->value, error);
    if (entry->key == KEY_CHOOSE)
        return (part->view_table = view_choose(part->view, entry->value, error));
    if (entry->key == KEY_ROWS) {
        guint64 count;
        if (!g_ascii_string_to_unsigned(entry->value, 10, 1, MOST_SORTED_ROWS, &count, NULL))
            return fail(error, "'%.80s' is not a number of rows from 1 to %d", entry->value,
                        MOST_SORTED_ROWS);
        return (part->most_rows = count);
    }
    char **text = entry->key == KEY_CAPTION ? &part->caption
                  : entry->key == KEY_SORT  ? &part->order
                                            : &part->bars;
    g_free(*text);
    *text = g_strdup(entry->value);
    return entry->key == KEY_CAPTION || settle_column(part->analysis, text, error);
}

static bool read_file(struct reading *reading, const char *folder, const char *name,
                      GError **error);

static bool take_entry(struct reading *reading, const struct key_entry *entry, const char *folder,
                       GError **error)
{
    struct report_layout *layout = reading->layout;
    if (!*entry->value)
        return fail(error, "'%s' has no value", keys[entry->key]);
    if (entry->key < KEY_TITLE)
        return add_part(layout, entry, folder, error);
    if (entry->key == KEY_SCRIPT) {
        g_autofree char *path = path_from(folder, entry->value);
        return script_load(path, error);
    }
    if (entry->key == KEY_TITLE) {
        g_free(layout->title);
        return (layout->title = printable_text(entry->value, -1));
    }
    if (entry->key != KEY_INCLUDE)
        return refine_part(layout->parts.count ? &layout->parts.items[layout->parts.count - 1]
                                               : NULL,
                           entry, error);
    if (++reading->include_count > MOST_INCLUDES)
        return fail(error, "a report may include %d others; does one include itself?",
                    MOST_INCLUDES);
    return read_file(reading, folder, entry->value, error);
}

static bool read_file(struct reading *reading, const char *folder, const char *name, GError **error)
{
    const char *built_in = report_data(name, LAYOUT_ENDING);
    g_autofree char *path = path_from(folder, name), *own_folder = g_path_get_dirname(path);
    if (!built_in && !g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s is no file, and no built-in report; those are: " BUILT_IN_LAYOUTS,
                    path);
    g_autoptr(GArray) entries =
        built_in ? key_file_parse(name, built_in, keys, error) : key_file_read(path, keys, error);
    for (guint at = 0; entries && at < entries->len; at++) {
        const struct key_entry *entry = &g_array_index(entries, struct key_entry, at);
        if (take_entry(reading, entry, own_folder, error))
            continue;
        if (reading->include_count <= MOST_INCLUDES || entry->key != KEY_INCLUDE ||
            g_str_has_prefix((*error)->message, "a report may"))
            g_prefix_error(error, "%s: ", entry->place);
        return false;
    }
    return entries;
}

bool report_layout_read(struct report_layout *layout, const char *name, GError **error)
{
    return read_file(&(struct reading){layout}, ".", name, error) &&
           (layout->parts.count || fail(error, "%s: this names no section, table or view", name));
}

void report_layout_require(struct report_layout *layout, const char *stem,
                           const char *const *sections)
{
    for (size_t at = 0; at < layout->parts.count; at++) {
        const struct section *section = layout->parts.items[at].section;
        if (section && g_str_has_prefix(section->name, stem))
            return;
    }
    size_t count = g_strv_length((char **)sections);
    VECTOR_RESERVE(layout->parts, layout->parts.count + count);
    memmove(layout->parts.items + count, layout->parts.items,
            layout->parts.count * sizeof(struct part));
    layout->parts.count += count;
    for (size_t at = 0; at < count; at++)
        layout->parts.items[at] =
            (struct part){PART_SECTION, .section = section_find(sections[at], NULL)};
}

void report_layout_add_own_tables(struct report_layout *layout)
{
    *VECTOR_ADD(layout->parts) = (struct part){PART_HEADING, g_strdup("Your tables")};
    for (size_t at = 0; analysis_added_at(at); at++)
        *VECTOR_ADD(layout->parts) = (struct part){PART_TABLE, .analysis = analysis_added_at(at)};
}

void report_layout_release(struct report_layout *layout)
{
    for (size_t at = 0; at < layout->parts.count; at++) {
        struct part *part = &layout->parts.items[at];
        g_free(part->value);
        g_free(part->caption);
        g_free(part->order);
        g_free(part->bars);
        g_strfreev(part->columns);
        g_clear_pointer(&part->view, view_free);
    }
    g_free(layout->parts.items);
    g_free(layout->title);
}
