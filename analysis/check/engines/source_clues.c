#include "analysis/check/engines/source_clues.h"

#include "analysis/fortran/fortran.h"

enum {
    MOST_CONTINUATIONS = 255,
    LONGEST_STATEMENT_BYTES = 1000,
};

#define SENTINEL "^(\\s*#\\s*pragma\\s+omp|\\s*!\\$omp|[c*]\\$omp)"

static bool has(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* With its continuation lines. */
static char *whole_directive(struct source_lines *lines, const char *file, uint32_t line)
{
    GString *text = g_string_new(source_line(lines, file, line));
    for (uint32_t next = line + 1; next < line + MOST_CONTINUATIONS; next++) {
        const char *more = source_line(lines, file, next);
        if (!more || !(has("[\\\\&]$", text->str) || has(SENTINEL "[&+]", more)))
            break;
        g_string_append_printf(text, " %s", more);
    }
    return g_string_free(text, false);
}

/* The compiler makes a function of each parallel region. The nearest directive above that
 * function's line, of those that share out work or end such a part, says what the line is in. */
struct parallel_loop parallel_loop_around(const struct report_part *access,
                                          struct source_lines *lines)
{
    const struct report_frame *frame = access->frames, *end = frame + access->frame_count;
    while (frame < end && !frame_is_region(frame))
        frame++;
    const char *text = NULL;
    for (uint32_t line = frame < end ? frame->line : 0;
         line && (text = source_line(lines, frame->file, line)); line--) {
        if (!strcasestr(text, "omp") ||
            !has(SENTINEL "\\s+(end\\s*)?(parallel|for|do|single|master|masked|section|task|"
                          "barrier|workshare|target|teams|distribute)",
                 text))
            continue;
        g_autofree char *directive = whole_directive(lines, frame->file, line);
        if (!has(SENTINEL "\\s+(parallel\\s*)?(for|do)\\b", directive))
            break;
        return (struct parallel_loop){frame->file, line,
                                      !has("schedule\\s*\\((?!\\s*static\\s*\\))", directive)};
    }
    return (struct parallel_loop){0};
}

/* Both have the whole of what is assigned to as group 1, and its variable as group 2. */
#define TARGET                                                                                     \
    "(?<![\\w.>%])(([a-z_]\\w*(?:(?:\\.|->|%)[a-z_]\\w*)*)"                                        \
    "(?:(?:\\.|->|%)\\w+|(\\[(?:[^][]++|(?3))*+\\])|(\\((?:[^()]++|(?4))*+\\)))*+)"
#define ASSIGNMENT TARGET "(?:(\\+\\+|--|(?:[-+*/%|&^]|<<|>>)=)|=(?!=))"
#define INCREMENT "(?:\\+\\+|--)" TARGET

/* Without blanks between signs, and without the heads of loops and branches. */
static char *bare_statement(const char *text)
{
    g_autoptr(GRegex) heads = g_regex_new("\\b(?:for|if|while|where)\\s*(\\((?:[^()]++|(?1))*+\\))",
                                          G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) blanks = g_regex_new("(?<!\\w)\\s+|\\s+(?!\\w)", G_REGEX_RAW, 0, NULL);
    g_autofree char *body = g_regex_replace_literal(heads, text, -1, 0, ";", 0, NULL);
    return body ? g_regex_replace_literal(blanks, body, -1, 0, "", 0, NULL) : NULL;
}

char *assigned_variable(const struct report_frame *frame, struct source_lines *lines,
                        bool *is_update)
{
    const char *text = source_line(lines, frame->file, frame->line);
    if (!text || strlen(text) > LONGEST_STATEMENT_BYTES)
        return NULL;
    /* A column tells which of several statements it is. */
    const char *start = frame->column <= strlen(text) ? memrchr(text, ';', frame->column) : NULL;
    bool is_in_head = start && has("\\bfor\\s*\\(", text);
    g_autofree char *statement = bare_statement(start && !is_in_head ? start : text);
    for (const char *const *pattern = (const char *[]){ASSIGNMENT, INCREMENT, NULL};
         statement && *pattern; pattern++) {
        g_autoptr(GRegex) regex = g_regex_new(*pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        g_autoptr(GMatchInfo) found = NULL;
        int end = 0;
        if (!g_regex_match(regex, statement, 0, &found))
            continue;
        g_autofree char *target = g_match_info_fetch(found, 1),
                        *sign = g_match_info_fetch(found, 5),
                        *literal = g_regex_escape_string(target, -1),
                        *again = g_strdup_printf("^[^;]*(?<![\\w.>%%])%s(?![\\w[(])", literal);
        g_match_info_fetch_pos(found, 0, NULL, &end);
        *is_update = !pattern[1] || (sign && *sign) || has(again, statement + end);
        return g_match_info_fetch(found, 2);
    }
    return NULL;
}

static bool is_continued(struct source_lines *lines, const char *file, uint32_t line)
{
    const char *next = source_line(lines, file, line + 1), *text = source_line(lines, file, line);
    return next && text &&
           ((strchr(text, '&') && has("^[^!]*&\\s*(!.*)?$", text)) ||
            (strspn(next, " ") == 5 && fortran_has_fixed_ending(file) && next[5] != '0'));
}

/* The Fortran statement that has that line, without comments. `*line` becomes its last. */
static char *whole_statement(struct source_lines *lines, const char *file, uint32_t *line)
{
    for (uint32_t first = *line;
         *line > 1 && first - *line < MOST_CONTINUATIONS && is_continued(lines, file, *line - 1);)
        --*line;
    GString *statement = g_string_new(NULL);
    for (const char *text; (text = source_line(lines, file, *line)); ++*line) {
        g_string_append_len(statement, text, (gssize)strcspn(text, "!"));
        if (!is_continued(lines, file, *line))
            break;
    }
    return g_strdelimit(g_string_free(statement, false), "&", ' ');
}

static bool is_declared(const char *attribute, const char *name, struct source_lines *lines,
                        const char *file)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b.*\\b%s\\b", attribute, name);
    const char *text;
    for (uint32_t line = 1; (text = source_line(lines, file, line)); line++) {
        uint32_t last = line;
        g_autofree char *statement =
            strcasestr(text, attribute) ? whole_statement(lines, file, &last) : NULL;
        if (has(pattern, statement))
            return true;
        line = MAX(line, last);
    }
    return false;
}

bool is_fortran_allocatable(const struct report_frame *frame, struct source_lines *lines)
{
    uint32_t line = frame->line;
    if (!fortran_is_source(frame->file))
        return false;
    g_autofree char *statement = whole_statement(lines, frame->file, &line);
    const char *list = strcasestr(statement, "allocate");
    /* As in: if (.not. allocated(u)) allocate(u(n)) */
    while (list && !has("^allocate\\s*\\(", list))
        list = strcasestr(list + 1, "allocate");
    /* An item's last name, before its bounds; or what is assigned to. */
    g_autoptr(GRegex) item =
        g_regex_new(list ? "(?:^allocate\\s*\\((?:.*::)?|\\G,)[\\s\\d$*+]*(?:\\w+\\s*(\\((?:[^()]++"
                           "|(?1))*+\\))?\\s*%\\s*)*(\\w+)\\s*(?1)?\\s*(?=[,)])"
                         : "()(\\w+)\\s*=[^=>]",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    bool has_any = g_regex_match(item, list ? list : statement, 0, &found);
    for (bool has_more = has_any; has_more; has_more = list && g_match_info_next(found, NULL)) {
        g_autofree char *name = g_match_info_fetch(found, 2);
        if (!is_declared("allocatable", name, lines, frame->file) ||
            is_declared("pointer", name, lines, frame->file))
            return false;
    }
    return has_any;
}
