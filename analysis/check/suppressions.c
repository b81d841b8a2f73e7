#include "analysis/check/suppressions.h"

#include "formats/key_file.h"
#include "merger/function_names.h"

#include <fnmatch.h>

enum key {
    KEY_SUPPRESS,
    KEY_FUNCTION,
    KEY_FILE,
    KEY_MESSAGE,
    KEY_REASON,
    KEYS,
};

static const char *const keys[] = {"suppress", "function", "file", "message", "reason", NULL};

struct suppression {
    const char *values[KEYS]; /* NULL where the entry says nothing */
    const char *place;
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool matches_path(const char *pattern, const char *path)
{
    for (const char *end = path; end; end = strchr(end + 1, '/')) {
        if (matches(pattern, end) || (*end == '/' && matches(pattern, end + 1)))
            return true;
    }
    return false;
}

static bool matches_frame(const struct suppression *entry, const struct problem_frame *frame)
{
    const char *function = entry->values[KEY_FUNCTION], *file = entry->values[KEY_FILE];
    return (!function || matches(function, frame->function) ||
            function_is_named(frame->function, function)) &&
           (!file || (*frame->file && matches_path(file, frame->file)));
}

static bool matches_any_frame(const struct suppression *entry, const struct problem *problem)
{
    for (size_t at = 0; at < problem->location_count; at++) {
        for (size_t depth = 0; depth < problem->locations[at].frame_count; depth++) {
            if (matches_frame(entry, &problem->locations[at].frames[depth]))
                return true;
        }
    }
    return !entry->values[KEY_FUNCTION] && !entry->values[KEY_FILE];
}

static void apply(struct problems *problems, const struct suppression *entry)
{
    const char *message = entry->values[KEY_MESSAGE], *reason = entry->values[KEY_REASON];
    g_autofree char *kind = g_strdelimit(g_strdup(entry->values[KEY_SUPPRESS]), " -", '_');
    EACH_PROBLEM (problem, problems) {
        if (problem_is_open(problem) &&
            (matches(kind, problem->is.kind) || g_ascii_strcasecmp(kind, problem->id) == 0) &&
            (!message || strcasestr(problem->is.message, message)) &&
            matches_any_frame(entry, &problem->is)) {
            problem->unsuppressed_state = problem->state;
            problem->state = STATE_SUPPRESSED;
            problem->reason = problems_keep(problems, reason ? reason : entry->place);
        }
    }
}

static bool take(struct suppression *entry, const struct key_entry *line, GError **error)
{
    const char *key = keys[line->key];
    if (!*line->value)
        return fail(error, "%s: '%s' needs a value", line->place, key);
    if (line->key == KEY_SUPPRESS)
        *entry = (struct suppression){.place = line->place};
    if (!entry->place)
        return fail(error, "%s: '%s' must follow a line such as: suppress = leak", line->place,
                    key);
    if (entry->values[line->key])
        return fail(error, "%s: the entry at %s has '%s' already; begin another with 'suppress'",
                    line->place, entry->place, key);
    if (line->key != KEY_REASON && strstr(line->value, " #"))
        return fail(error, "%s: a comment needs a line of its own", line->place);
    entry->values[line->key] = line->value;
    return true;
}

bool suppressions_apply(struct problems *problems, const char *path, GError **error)
{
    g_autoptr(GArray) lines = key_file_read(path, keys, error);
    struct suppression entry = {0};
    for (guint at = 0; lines && at < lines->len; at++) {
        const struct key_entry *line = &g_array_index(lines, struct key_entry, at);
        if (!take(&entry, line, error))
            return false;
        if (at + 1 == lines->len || line[1].key == KEY_SUPPRESS)
            apply(problems, &entry);
    }
    return lines;
}
