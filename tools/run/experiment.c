#include "tools/run/experiment.h"

#include "analysis/check/engines/engines.h"
#include "collector/settings.h"
#include "formats/key_file.h"
#include "tools/run/child.h"
#include "tools/shell_words.h"

#include <unistd.h>

enum key {
    KEY_COMMAND,
    KEY_RANKS,
    KEY_THREADS,
    KEY_REPEATS,
    KEY_LEVEL,
    KEY_REPORT,
    KEY_LAYOUT,
    KEY_CHECK,
    FIRST_SETTING,
    MOST_KEYS = 32,
};

enum {
    MOST_COUNTS = 64,
    LARGEST_COUNT = 1 << 24,
    MOST_REPEATS = 1000,
};

static const char *const own_keys[FIRST_SETTING][3] = {
    {"command"},
    {"ranks", "Run on each of these numbers of ranks, such as 1,2,4", "LIST"},
    {"threads", "Run with each of these numbers of OpenMP threads", "LIST"},
    {"repeats", "Run each so many times, and report the fastest", "N"},
    {"level", "1: profile; 2: also count the loops' trips; 3: also scaling and roofline", "LEVEL"},
    {"report", "Write this .html, .xlsx or .txt; by default report.html in the recording", "FILE"},
    {"layout", "A built-in report, or a file that describes one", "NAME"},
    {"check", "Run under an engine that finds faults: leaks, memory or threads", "WHAT"},
};

static const char *keys[MOST_KEYS];
static GOptionEntry options[MOST_KEYS];
static GStrv flags[MOST_KEYS];

static char *setting_help(unsigned index)
{
    const char *choices = settings_choices(index);
    return g_strconcat(settings_name(index), ": ", settings_meaning(index), choices ? ": " : NULL,
                       choices, NULL);
}

const GOptionEntry *experiment_options(void)
{
    keys[KEY_COMMAND] = own_keys[KEY_COMMAND][0];
    for (unsigned key = KEY_RANKS; key < FIRST_SETTING || settings_name(key - FIRST_SETTING);
         key++) {
        g_assert(key + 1 < MOST_KEYS);
        bool is_own = key < FIRST_SETTING;
        const char *variable = is_own ? NULL : settings_name(key - FIRST_SETTING);
        g_autofree char *name =
            g_ascii_strdown(is_own ? own_keys[key][0] : variable + strlen("TRACE_"), -1);
        g_autofree char *help =
            is_own ? g_strdup(own_keys[key][1]) : setting_help(key - FIRST_SETTING);
        keys[key] = g_intern_string(name);
        options[key - KEY_RANKS] = (GOptionEntry){g_intern_string(g_strdelimit(name, "_", '-')),
                                                  0,
                                                  0,
                                                  G_OPTION_ARG_FILENAME_ARRAY,
                                                  &flags[key],
                                                  g_intern_string(help),
                                                  is_own ? own_keys[key][2] : "VALUE"};
    }
    return options;
}

static bool take_number(const char *text, unsigned most, unsigned *number, GError **error)
{
    guint64 value = 0;
    bool is_number = g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL);
    *number = (unsigned)value;
    return is_number || fail(error, "'%s' is not a number from 1 to %u", text, most);
}

static bool take_counts(GArray *counts, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", \t", -1);
    g_array_set_size(counts, 0);
    for (char **word = words; *word; word++) {
        unsigned count = 0, at = 0;
        if (**word && !take_number(*word, LARGEST_COUNT, &count, error))
            return false;
        while (at < counts->len && g_array_index(counts, unsigned, at) < count)
            at++;
        if (count && (at == counts->len || g_array_index(counts, unsigned, at) != count))
            g_array_insert_val(counts, at, count);
        if (counts->len > MOST_COUNTS)
            return fail(error, "a list may have %d numbers", MOST_COUNTS);
    }
    return counts->len || fail(error, "give numbers, such as 1,2,4");
}

static bool take_report(struct experiment *experiment, const char *path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1), *folder = g_path_get_dirname(path);
    g_ptr_array_add(experiment->reports, g_strdup(path));
    if (!g_str_has_suffix(lower, ".html") && !g_str_has_suffix(lower, ".xlsx") &&
        !g_str_has_suffix(lower, ".txt"))
        return fail(error, "'%s' must end in .html, .xlsx or .txt", path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "there is no folder '%s'", folder);
    return access(folder, W_OK) == 0 || fail_with_errno(error, folder);
}

static bool take_check(struct experiment *experiment, const char *text, GError **error)
{
    for (const struct engine *engine = engines; engine < engines + ENGINES; engine++) {
        if (g_ascii_strcasecmp(text, engine->check) == 0)
            return (experiment->check = engine->check);
    }
    return fail(error, "'%s' is not leaks, memory or threads", text);
}

static bool take(struct experiment *experiment, size_t key, const char *text, GError **error)
{
    switch (key) {
    case KEY_COMMAND:
        return (experiment->command = shell_words(text, error));
    case KEY_RANKS:
        return take_counts(experiment->rank_counts, text, error);
    case KEY_THREADS:
        return take_counts(experiment->thread_counts, text, error);
    case KEY_REPEATS:
        return take_number(text, MOST_REPEATS, &experiment->repeats, error);
    case KEY_LEVEL:
        return take_number(text, LEVEL_SCALING, &experiment->level, error);
    case KEY_REPORT:
        return take_report(experiment, text, error);
    case KEY_CHECK:
        return take_check(experiment, text, error);
    case KEY_LAYOUT:
        g_free(experiment->layout);
        return (experiment->layout = g_strdup(text));
    default:
        break;
    }
    unsigned setting = (unsigned)key - FIRST_SETTING;
    experiment->environment =
        g_environ_setenv(experiment->environment, settings_name(setting), text, true);
    return (*text && settings_take(setting, g_intern_string(text))) ||
           fail(error, "'%s' is not %s", text, settings_choices(setting));
}

static bool take_file(struct experiment *experiment, const char *path, GError **error)
{
    g_autoptr(GArray) entries = key_file_read(path, keys, error);
    const char *places[MOST_KEYS] = {0};
    for (guint at = 0; entries && at < entries->len; at++) {
        const struct key_entry *entry = &g_array_index(entries, struct key_entry, at);
        if (places[entry->key] && entry->key != KEY_REPORT)
            return fail(error, "%s: '%s' was given before, at %s", entry->place, keys[entry->key],
                        places[entry->key]);
        places[entry->key] = entry->place;
        if (!take(experiment, entry->key, entry->value, error)) {
            g_prefix_error(error, "%s: ", entry->place);
            return false;
        }
    }
    return entries;
}

bool experiment_read(struct experiment *experiment, const char *path, char **command,
                     GError **error)
{
    *experiment = (struct experiment){NULL,
                                      g_strdupv(child_inherited_environment()),
                                      g_array_new(false, false, sizeof(unsigned)),
                                      g_array_new(false, false, sizeof(unsigned)),
                                      1,
                                      .reports = g_ptr_array_new_with_free_func(g_free)};
    if (path && !take_file(experiment, path, error))
        return false;
    if (flags[KEY_REPORT])
        g_ptr_array_set_size(experiment->reports, 0);
    for (size_t key = KEY_RANKS; keys[key]; key++) {
        for (char **text = flags[key]; text && *text; text++) {
            if (!take(experiment, key, *text, error)) {
                g_prefix_error(error, "--%s: ", options[key - KEY_RANKS].long_name);
                return false;
            }
        }
    }
    if (command && *command) {
        g_strfreev(experiment->command);
        experiment->command = g_strdupv(command);
    }
    return experiment->command ||
           fail(error,
                "name the command, as in: trace-run -- mpirun -np 4 ./app (--help says more)");
}

void experiment_release(struct experiment *experiment)
{
    g_strfreev(experiment->command);
    g_strfreev(experiment->environment);
    g_clear_pointer(&experiment->rank_counts, g_array_unref);
    g_clear_pointer(&experiment->thread_counts, g_array_unref);
    g_clear_pointer(&experiment->reports, g_ptr_array_unref);
    g_free(experiment->layout);
}
