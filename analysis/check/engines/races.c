/* Names a race by its two accesses and its variable and, in a parallel loop, as a dependence. */
#include "analysis/check/engines/source_clues.h"
#include "merger/function_names.h"

#include <inttypes.h>

struct access {
    const struct report_part *part;
    const struct report_frame *frame; /* the user's own */
    bool writes;
    uint64_t thread; /* they are numbered as they are made, as are OpenMP's in a team */
};

/* The first group of the pattern, or NULL. */
static char *capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_match_info_fetch(found, 1) : NULL;
}

/* A library's own data has locks that the engines cannot see, as stdio's has. */
static bool is_users_access(const struct report_part *part, size_t own)
{
    for (size_t depth = 0; depth < own; depth++) {
        const struct report_frame *frame = &part->frames[depth];
        enum owner owner = owner_of(frame->module, frame->file);
        bool is_inlined = g_str_equal(frame->module, part->frames[own].module);
        if (strstr(frame->file, "atomic") || strstr(frame->file, "shared_ptr_base") ||
            (owner != OWNER_ENGINE && !is_inlined))
            return false;
    }
    return true;
}

/* Returns their number, which is 0 for noise. An engine may have lost the earlier stack. */
static size_t find_accesses(const struct engine_report *report, struct access accesses[2])
{
    size_t count = 0;
    for (const struct report_part *part = report->parts;
         part < report->parts + report->part_count && count < 2; part++) {
        g_autofree char *way = capture("(read|write) of size", part->heading),
                        *thread = capture("by thread [T#](\\d+)", part->heading);
        size_t own = part_own_frame(part);
        if (!way || !part->frame_count)
            continue;
        if (own == part->frame_count || !is_users_access(part, own))
            return 0;
        accesses[count++] = (struct access){part, &part->frames[own], g_ascii_tolower(*way) == 'w',
                                            thread ? g_ascii_strtoull(thread, NULL, 10) : 0};
    }
    return count;
}

/* A static variable's symbol has its function before it, or a number after it. */
static char *global_variable(const struct engine_report *report)
{
    for (size_t at = 0; at < report->part_count; at++) {
        g_autofree char *symbol =
            capture("(?:global|global var|data symbol) ['\"]([^'\"<?]+?)(?:\\.\\d+)?['\"]",
                    report->parts[at].heading);
        const char *dot = symbol ? strrchr(symbol, '.') : NULL;
        if (symbol)
            return readable_name(dot ? dot + 1 : symbol);
    }
    return NULL;
}

static char *place_of(const struct access *access)
{
    const char *slash = strrchr(access->frame->file, '/');
    return access->frame->line
               ? g_strdup_printf("%s:%" PRIu32, slash ? slash + 1 : access->frame->file,
                                 access->frame->line)
               : g_strdup(access->frame->function);
}

static void swap_if(bool condition, struct access accesses[2])
{
    struct access first = accesses[0];
    accesses[0] = accesses[condition];
    accesses[condition] = first;
}

struct race {
    struct access accesses[2]; /* the later first, if it is a dependence */
    size_t access_count;
    char *variable;
    bool is_dependence;
    bool is_in_loop;
    bool lacks_source;
};

static void race_release(struct race *race)
{
    g_free(race->variable);
}

/* The order in which the engine saw the two is chance. That of the iterations is the threads'. */
static void order_accesses(struct race *race, bool is_update, struct source_lines *lines)
{
    struct access *both = race->accesses;
    struct parallel_loop loop = parallel_loop_around(both[0].part, lines),
                         other = parallel_loop_around(both[1].part, lines);
    bool is_one_line =
        both[0].frame->line == both[1].frame->line && both[0].frame->file == both[1].frame->file;
    race->is_in_loop = loop.file && loop.file == other.file && loop.line == other.line;
    if (is_update && is_one_line) {
        both[0].writes = false;
        both[1].writes = true;
        race->is_dependence = race->is_in_loop;
        return;
    }
    race->is_dependence =
        race->is_in_loop && (loop.is_in_order || (both[0].writes && both[1].writes));
    swap_if(race->is_dependence && loop.is_in_order ? both[0].thread < both[1].thread
            : both[0].writes != both[1].writes      ? both[0].writes
                                                    : both[0].frame->line < both[1].frame->line,
            both);
}

static char *compose_message(const struct race *race)
{
    const struct access *both = race->accesses;
    g_autofree char *first = place_of(both),
                    *second = race->access_count > 1 ? place_of(both + 1) : NULL,
                    *name = race->variable ? g_strdup_printf("'%s'", race->variable)
                                           : g_strdup("the same memory");
    const char *verbs[] = {both[0].writes ? "writes" : "reads",
                           both[1].writes ? "writes" : "reads"};
    if (!second)
        return g_strdup_printf("A thread %s %s at %s while another may use it.", verbs[0], name,
                               first);
    if (race->is_dependence)
        return g_strdup_printf("Dependence between iterations, %s after %s: one %s %s at %s, and a "
                               "later one %s it at %s.",
                               both[0].writes ? "write" : "read", both[1].writes ? "write" : "read",
                               verbs[1], name, second, verbs[0], first);
    return g_strdup_printf(
        "One thread %s %s at %s and another %s it at %s, in no fixed order.%s", verbs[1], name,
        second, verbs[0], first,
        race->is_in_loop ? " With schedule(static), this would be named as a dependence."
        : race->lacks_source
            ? " With the source that it was built from, and -g, more could be said."
            : "");
}

static bool is_atomic(const struct race *race, struct source_lines *lines)
{
    for (size_t at = 0; at < race->access_count; at++) {
        const struct report_frame *frame = race->accesses[at].frame;
        const char *text = source_line(lines, frame->file, frame->line);
        if (text && strstr(text, "atomic_"))
            return true;
    }
    return false;
}

void race_add(const struct log_reading *reading, const struct engine_report *report)
{
    CLEANUP(race_release) struct race race = {0};
    struct access *both = race.accesses;
    if (reading->has_openmp || !(race.access_count = find_accesses(report, both)) ||
        (reading->finder == FINDER_HELGRIND && is_atomic(&race, reading->lines)))
        return;
    bool is_update = false;
    const struct access *writer = both + (!both[0].writes && race.access_count > 1);
    g_autofree char *assigned =
        writer->writes ? assigned_variable(writer->frame, reading->lines, &is_update) : NULL;
    race.variable = global_variable(report);
    /* A common block has one symbol for all its variables. */
    if (!race.variable || (assigned && g_str_has_suffix(race.variable, "_"))) {
        g_free(race.variable);
        race.variable = g_steal_pointer(&assigned);
    }
    race.lacks_source = !source_line(reading->lines, writer->frame->file, writer->frame->line);
    if (race.access_count > 1)
        order_accesses(&race, is_update, reading->lines);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    struct problem_location locations[2];
    for (size_t at = 0; at < race.access_count; at++)
        locations[at] =
            part_locate(both[at].part, both[at].writes ? "written here" : "read here", arrays);
    g_autofree char *message = compose_message(&race);
    problems_add(reading->problems,
                 &(struct problem){"data_race", SEVERITY_ERROR, reading->rank, NOT_KNOWN,
                                   report->count, message, locations, race.access_count});
}
