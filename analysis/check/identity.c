#include "analysis/check/identity.h"

#include <inttypes.h>

enum {
    ID_SHIFT = 16, /* which leaves 12 hexadecimal digits */
};

/* What two problems of a kind must share to be one, from the surest sign to the weakest. */
enum likeness {
    SAME_STACKS,   /* functions and the lines' text, in all locations */
    SAME_TEXT,     /* its callers have changed */
    SAME_LINE,     /* it was edited where it stands */
    SAME_FUNCTION, /* for one whose source was not to be had */
    SAME_KIND,     /* for one whose program was not */
    LIKENESSES,
};

static char *line_name(const struct problem_frame *frame)
{
    return g_strdup_printf("%s:%" PRIu32, frame->file, frame->line);
}

static const char *print_of(const struct problems *problems, const struct problem_frame *frame)
{
    g_autofree char *name = line_name(frame);
    return g_hash_table_lookup(problems->line_prints, name);
}

/* Blanks do not count, so neither does a new indent. */
static char *print_text(const char *text)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    for (; *text; text++) {
        if (!g_ascii_isspace(*text))
            g_string_append_c(bare, *text);
    }
    return g_strdup_printf("%016" PRIx64, hash_text(bare->str, 0));
}

static void note_line(struct problems *problems, const struct problems *earlier,
                      struct source_lines *lines, const struct problem_frame *frame)
{
    const char *known = earlier ? print_of(earlier, frame) : NULL,
               *text = known ? NULL : source_line(lines, frame->file, frame->line);
    g_autofree char *name = line_name(frame), *print = text ? print_text(text) : g_strdup(known);
    if (print)
        g_hash_table_insert(problems->line_prints, (char *)problems_keep(problems, name),
                            (char *)problems_keep(problems, print));
}

void identity_note_lines(struct problems *problems, const struct problems *earlier,
                         struct source_lines *lines)
{
    EACH_PROBLEM (problem, problems) {
        for (size_t at = 0; at < problem->is.location_count; at++) {
            const struct problem_location *location = &problem->is.locations[at];
            for (size_t depth = 0; depth < MIN(location->frame_count, TELLING_FRAMES); depth++)
                note_line(problems, earlier, lines, &location->frames[depth]);
        }
    }
}

/* A tree may move, and a compiler numbers the functions that it makes, such as `main._omp_fn.2`. */
static uint64_t hash_function(const struct problem_frame *frame, uint64_t seed)
{
    const char *slash = strrchr(frame->file, '/'), *dot = strrchr(frame->function, '.');
    size_t length =
        dot && g_ascii_isdigit(dot[1]) ? (size_t)(dot - frame->function) : strlen(frame->function);
    return hash_bytes(frame->function, length, hash_text(slash ? slash + 1 : frame->file, seed));
}

static uint64_t key_of(const struct problems *problems, const struct problem *problem,
                       enum likeness likeness)
{
    uint64_t key = hash_text(problem->kind, 0);
    struct problem_frame own = problem_own_frame(problem);
    for (size_t at = 0; likeness == SAME_STACKS && at < problem->location_count; at++) {
        const struct problem_location *location = &problem->locations[at];
        for (size_t depth = 0; depth < MIN(location->frame_count, TELLING_FRAMES); depth++)
            key = hash_function(&location->frames[depth],
                                hash_text(print_of(problems, &location->frames[depth]), key));
    }
    key = likeness == SAME_KIND ? key : hash_function(&own, key);
    return (likeness == SAME_TEXT   ? hash_text(print_of(problems, &own), key)
            : likeness == SAME_LINE ? hash_number(own.line, key)
                                    : key) /
           2;
}

void identity_name_problems(struct problems *problems)
{
    CLEANUP(int_map_release) struct int_map twins = {0};
    EACH_PROBLEM (problem, problems) {
        uint64_t key = key_of(problems, &problem->is, SAME_STACKS);
        key = hash_number((uint64_t)int_map_get(&twins, key)->first++, key);
        g_autofree char *id = g_strdup_printf("%012" PRIx64, key >> ID_SHIFT);
        problem->id = problems_keep(problems, id);
    }
}

struct side {
    const struct problems *problems;
    bool *is_paired;
};

/* A weak sign counts only for a problem that has no better one. */
static bool may_go_by(const struct problems *problems, const struct problem *problem,
                      enum likeness likeness)
{
    struct problem_frame own = problem_own_frame(problem);
    return likeness == SAME_FUNCTION ? !print_of(problems, &own)
           : likeness == SAME_KIND   ? !*own.file
                                     : true;
}

/* Those with one key are paired in their order. */
static void pair_by(enum likeness likeness, struct side seekers, struct side sought)
{
    CLEANUP(int_map_release) struct int_map firsts = {0};
    g_autofree int64_t *nexts = g_new(int64_t, sought.problems->list.count);
    for (size_t at = sought.problems->list.count; at--;) {
        if (sought.is_paired[at])
            continue;
        struct int_map_entry *first = int_map_get(
            &firsts, key_of(sought.problems, &sought.problems->list.items[at].is, likeness));
        nexts[at] = first->first;
        first->first = (int64_t)at + 1;
    }
    for (size_t at = 0; at < seekers.problems->list.count; at++) {
        const struct problem *problem = &seekers.problems->list.items[at].is;
        struct int_map_entry *first =
            !seekers.is_paired[at] && may_go_by(seekers.problems, problem, likeness)
                ? int_map_find(&firsts, key_of(seekers.problems, problem, likeness))
                : NULL;
        if (first && first->first) {
            seekers.is_paired[at] = sought.is_paired[first->first - 1] = true;
            first->first = nexts[first->first - 1];
        }
    }
}

void identity_pair(const struct problems *one, bool *is_paired, const struct problems *other,
                   bool *is_other_paired)
{
    struct side sides[] = {{one, is_paired}, {other, is_other_paired}};
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        pair_by(likeness, sides[0], sides[1]);
        pair_by(likeness, sides[1], sides[0]);
    }
}
