#include "analysis/fortran/statements.h"

#include "analysis/fortran/parser.h"

enum {
    LABEL_COLUMNS = 5,
    CODE_COLUMNS = 66,
};

/* Takes one statement off `at`, into `out`. `line` counts the line ends that it passes. */
static const char *squeeze(struct joiner *joiner, const char *at, char *out, size_t *line)
{
    struct source *source = joiner->parser->source;
    struct statement statement = {out, joiner->file};
    bool starts_line = true, is_sound = true;
    long depth = 0;
    joiner->breaks.count = 0;
    for (; *at && *at != ';'; at++) {
        char letter = *at;
        /* Only a macro can still bring a comment. */
        if (UNLIKELY(letter == '!')) {
            at = strchrnul(at, '\n') - 1;
            continue;
        }
        if (is_blank(letter)) {
            starts_line |= letter == '\n';
            *line += letter == '\n';
            continue;
        }
        if (UNLIKELY(starts_line)) {
            statement.last_line = joiner->lines.items[MIN(*line, joiner->lines.count - 1)];
            if (out == statement.text)
                statement.first_line = statement.last_line;
            else
                *VECTOR_ADD(joiner->breaks) =
                    (struct line_break){(uint32_t)(out - statement.text), statement.last_line};
            starts_line = false;
        }
        depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
        is_sound &= depth >= 0;
        *out++ = letter >= 'A' && letter <= 'Z' ? letter | ' ' : letter;
    }
    if (out == statement.text)
        return at;
    statement.text = arena_copy(&source->arena, statement.text, (size_t)(out - statement.text));
    if ((statement.breaks.count = joiner->breaks.count))
        statement.breaks.items = arena_copy(&source->arena, joiner->breaks.items,
                                            joiner->breaks.count * sizeof(struct line_break));
    struct statement *kept = ARENA_NEW(&source->arena, struct statement);
    *kept = statement;
    if (joiner->is_directive)
        parser_take_directive(joiner->parser, kept);
    else
        parser_take(joiner->parser, kept, is_sound && !depth && (*at || !joiner->quote));
    return at;
}

static void flush(struct joiner *joiner)
{
    if (!joiner->lines.count)
        return;
    if (joiner->hollerith_left)
        *VECTOR_ADD(joiner->raw) = '\'';
    *VECTOR_ADD(joiner->raw) = '\0';
    char *text = joiner->raw.items;
    g_autoptr(GString) expanded = joiner->has_macros ? g_string_sized_new(joiner->raw.count) : NULL;
    if (expanded && macros_expand(joiner->macros, text, expanded))
        text = expanded->str;
    else if (expanded)
        source_add_fault(joiner->parser->source, FAULT_ERROR, joiner->file, joiner->lines.items[0],
                         "the macros here expand without end");
    size_t line = 0;
    for (const char *at = text; *(at = squeeze(joiner, at, text, &line));)
        at++;
    joiner->raw.count = joiner->lines.count = joiner->hollerith_left = 0;
    joiner->quote = 0;
    joiner->continues = false;
}

void joiner_settle(struct joiner *joiner)
{
    if (!joiner->continues)
        flush(joiner);
}

void joiner_finish(struct joiner *joiner)
{
    flush(joiner);
    g_free(joiner->raw.items);
    g_free(joiner->lines.items);
    g_free(joiner->breaks.items);
}

static char *last_mark(const char *start, char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    return end > start ? end - 1 : NULL;
}

/* Before an H: where its count starts, if it has one. `real*8 h` and `do 10 h` have none. */
static char *hollerith_count(const char *start, char *end)
{
    char *digits = last_mark(start, end);
    if (!digits || !is_digit(*digits))
        return NULL;
    while (digits > start && is_digit(digits[-1]))
        digits--;
    char *before = last_mark(start, digits);
    if (before && *before == '*')
        return (before = last_mark(start, before)) && is_digit(*before) ? digits : NULL;
    return before && strchr("(,/=.:'", *before) ? digits : NULL;
}

/* NULL unless a comment of C's begins there, and ends on its line. */
static const char *after_c_comment(const char *at, const char *end)
{
    const char *close =
        end - at > 2 && at[1] == '*' ? memmem(at + 2, (size_t)(end - at - 2), "*/", 2) : NULL;
    return close ? close + 2 : NULL;
}

/* `padding` is how many blanks a short line has left to its last column. */
static void take_code(struct joiner *joiner, const char *at, const char *end, size_t padding)
{
    VECTOR_RESERVE(joiner->raw, joiner->raw.count + 2 * ((size_t)(end - at) + padding) + 1);
    char *out = joiner->raw.items + joiner->raw.count, *count, quote = joiner->quote;
    const char *after;
    uint32_t left = joiner->hollerith_left;
    for (; at < end || (left && padding--); at += at < end) {
        char letter = at < end ? *at : ' ';
        if (UNLIKELY(left)) {
            *out++ = hide(letter);
            if (!--left)
                *out++ = '\'';
        } else if (quote) {
            quote = letter == quote ? 0 : quote;
            *out++ = quote ? hide(letter) : '\'';
        } else if (letter == '!') {
            break;
        } else if (UNLIKELY(letter == '/') && (after = after_c_comment(at, end))) {
            at = after - 1;
        } else if (letter == '\'' || letter == '"') {
            quote = letter;
            *out++ = '\'';
        } else if (UNLIKELY((letter | ' ') == 'h') &&
                   (count = hollerith_count(joiner->raw.items, out))) {
            const char *digits = count;
            *out = '\0';
            left = take_number(&digits);
            out = count;
            *out++ = left ? '\'' : '?';
        } else if (!is_blank(letter)) {
            *out++ = letter & HIDDEN_BIT || letter == '\x7f' ? '?' : letter;
        } else if (out == joiner->raw.items || out[-1] != ' ') {
            *out++ = ' ';
        }
    }
    char *last = last_mark(joiner->raw.items + joiner->raw.count, out);
    joiner->continues = last && (*last == '&' || (joiner->form == FORM_FREE && *last == hide('&')));
    joiner->raw.count = (size_t)((joiner->continues ? last : out) - joiner->raw.items);
    joiner->hollerith_left = left + (left && joiner->continues);
    joiner->quote = quote;
}

static void begin_line(struct joiner *joiner, const struct code_file *file, uint32_t number,
                       bool goes_on, bool is_directive)
{
    if (!goes_on || is_directive != joiner->is_directive)
        flush(joiner);
    if (joiner->lines.count) {
        *VECTOR_ADD(joiner->raw) = '\n';
        number = file == joiner->file ? number : joiner->lines.items[joiner->lines.count - 1];
    } else {
        joiner->file = file;
        joiner->is_directive = is_directive;
    }
    *VECTOR_ADD(joiner->lines) = number;
}

static bool is_openmp(const char *at, const char *end)
{
    return end - at >= 5 && g_ascii_strncasecmp(at + 1, "$omp", 4) == 0;
}

static const char *first_mark(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static void take_free_line(struct joiner *joiner, const struct code_file *file, uint32_t number,
                           const char *at, const char *end)
{
    at = first_mark(at, end);
    bool is_directive = *at == '!' && is_openmp(at, end);
    if (is_directive && joiner->continues && !joiner->is_directive)
        return;
    if (is_directive)
        at = first_mark(at + 5, end);
    else if (end - at > 2 && starts_with(at, "!$") &&
             (is_blank(at[2]) || (at[2] == '&' && joiner->continues)))
        at = first_mark(at + 2, end);
    if (at == end || *at == '!')
        return;
    bool goes_on = joiner->continues;
    begin_line(joiner, file, number, goes_on, is_directive);
    take_code(joiner, at + (goes_on && *at == '&'), end, 0);
    joiner_settle(joiner);
}

/* Whether columns 3 to 5 of a line that starts with `C$` make it a statement under OpenMP. */
static bool is_conditional(const char *line, const char *end)
{
    const char *at = line + 2;
    if (end - line < 3 || line[1] != '$')
        return false;
    while (at < MIN(end, line + LABEL_COLUMNS) && *at != '\t' && (*at == ' ' || is_digit(*at)))
        at++;
    return at == line + LABEL_COLUMNS || (at < end && *at == '\t');
}

static void take_fixed_line(struct joiner *joiner, const struct code_file *file, uint32_t number,
                            const char *line, const char *end)
{
    bool is_marked = *line == '*' || *line == '!' || (*line | ' ') == 'c' || (*line | ' ') == 'd';
    bool is_directive = is_marked && is_openmp(line, end);
    if (is_marked && !is_directive && !is_conditional(line, end))
        return;
    const char *label = line + (is_directive ? LABEL_COLUMNS : 2 * is_marked), *label_end = label;
    while (label_end < MIN(end, line + LABEL_COLUMNS) && *label_end != '\t' && *label_end != '!')
        label_end++;
    const char *code = label_end < end && (*label_end != '!' || label_end == line + LABEL_COLUMNS)
                           ? label_end + 1
                           : end;
    bool has_tab = label_end < end && *label_end == '\t';
    bool goes_on = has_tab ? code < end && ((*code >= '1' && *code <= '9') || *code == '&')
                           : code > label_end && label_end == line + LABEL_COLUMNS &&
                                 *label_end != ' ' && *label_end != '0';
    code += has_tab && goes_on;
    const char *code_end =
        joiner->form == FORM_FIXED && end - code > CODE_COLUMNS ? code + CODE_COLUMNS : end;
    const char *first = first_mark(code, code_end);
    label = first_mark(label, label_end);
    if (!goes_on && label == label_end && (first == code_end || *first == '!'))
        return;
    joiner->has_cut_text |=
        code_end < end && !memchr(code, '!', (size_t)(first_mark(code_end, end) + 1 - code));
    for (const char *at = label; at < label_end; at++) {
        if (!is_digit(*at) && !is_blank(*at)) {
            joiner->parser->source->unparsed_count++;
            source_add_fault(joiner->parser->source, FAULT_WARNING, file, number,
                             "cannot parse this line: in fixed form, columns 1 to 5 hold a label");
            return;
        }
    }
    /* Such a line is free form's, which the count of faults then tells. */
    joiner->parser->source->unparsed_count += joiner->continues && !goes_on;
    begin_line(joiner, file, number, goes_on, is_directive);
    if (!goes_on && label < label_end)
        take_code(joiner, label, label_end, 0);
    take_code(joiner, joiner->quote || joiner->hollerith_left ? code : first - (first > code),
              code_end, (size_t)MAX(CODE_COLUMNS - (code_end - code), 0));
}

void joiner_take_line(struct joiner *joiner, const struct code_file *file, uint32_t number,
                      const char *line, const char *end)
{
    (joiner->form == FORM_FREE ? take_free_line : take_fixed_line)(joiner, file, number, line, end);
}
