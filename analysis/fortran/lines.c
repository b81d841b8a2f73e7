#include "analysis/fortran/lines.h"

#include "analysis/fortran/parser.h"
#include "formats/text_mark.h"

enum {
    DEEPEST_INCLUDE = 64,
    MOST_INCLUDED_BYTES = 64 << 20,
    BYTES_PER_INCLUDE = 1024, /* so that empty files count too */
    MOST_OVERFLOWS = 4,
};

struct conditional {
    uint32_t line; /* of its latest directive */
    bool is_live;
    bool has_taken; /* also if all of it lies in a branch that is left out */
    bool lies_in_dead;
    const char *decider;
};

struct reader {
    struct source *source;
    struct includes *includes;
    struct macros macros;
    struct joiner joiner;
    const struct code_file *chain[DEEPEST_INCLUDE];
    size_t depth;
    size_t included_bytes;
};

/* One file, as it is being read. */
struct reading {
    const struct code_file *file;
    const char *next;
    const char *end;
    char ending; /* of its lines */
    const char *line;
    const char *line_end;
    uint32_t number;
    VECTOR(struct conditional) conditionals;
};

static uint32_t read_file(struct reader *reader, const struct code_file *file, const char *text,
                          size_t size_bytes);

static bool next_line(struct reading *in)
{
    if (in->next >= in->end)
        return false;
    const char *end = memchr(in->next, in->ending, (size_t)(in->end - in->next));
    in->line = in->next;
    in->line_end = end ? end : in->end;
    in->next = end ? end + 1 : in->end;
    while (in->line_end > in->line && is_blank(in->line_end[-1]))
        in->line_end--;
    in->number++;
    return true;
}

#define COMPLAIN(level, ...)                                                                       \
    source_add_fault(reader->source, level, in->file, in->number, __VA_ARGS__)

static bool is_in_chain(struct reader *reader, const struct reading *in,
                        const struct code_file *file)
{
    size_t first = 0, visits = 0;
    for (size_t at = reader->depth; at--;) {
        first = reader->chain[at] == file ? at : first;
        visits += reader->chain[at] == file;
    }
    /* A guard, or a macro that it defines, may end the round at the second visit. */
    if (visits < 1 + (size_t)reader->joiner.has_macros)
        return false;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t at = first; at < reader->depth && (at == first || reader->chain[at] != file); at++)
        g_string_append_printf(names, "%s includes ", strrchr(reader->chain[at]->path, '/') + 1);
    COMPLAIN(FAULT_ERROR, "include cycle: %s%s", names->str, strrchr(file->path, '/') + 1);
    return true;
}

static bool is_past_limits(struct reader *reader, const struct reading *in, size_t size_bytes)
{
    size_t most_bytes = reader->includes->overflow_count < MOST_OVERFLOWS
                            ? MOST_INCLUDED_BYTES
                            : MOST_INCLUDED_BYTES / 64;
    if (reader->included_bytes == SIZE_MAX)
        return true;
    reader->included_bytes += size_bytes + BYTES_PER_INCLUDE;
    if (reader->included_bytes <= most_bytes && reader->depth < DEEPEST_INCLUDE)
        return false;
    COMPLAIN(FAULT_ERROR,
             "the includes come to more than %zu MiB or %d levels, so no more are read",
             most_bytes >> 20, DEEPEST_INCLUDE);
    reader->included_bytes = SIZE_MAX;
    reader->includes->overflow_count++;
    return true;
}

static void include(struct reader *reader, const struct reading *in, const char *name)
{
    const struct included *found =
        includes_find(reader->includes, name, in->file, reader->source->file);
    if (!found && (!g_ascii_strcasecmp(name, "mpif.h") || !g_ascii_strcasecmp(name, "omp_lib.h")))
        return;
    if (!found || !found->text) {
        parser_lacks_include(reader->joiner.parser, reader->joiner.lines.count);
        if (found)
            COMPLAIN(FAULT_WARNING, "%s", found->trouble);
        else
            COMPLAIN(FAULT_WARNING, "the included file '%s' was not found; name its folder with -I",
                     name);
        reader->source->faults.items[reader->source->faults.count - 1].is_lack = true;
    } else if (!is_past_limits(reader, in, 0) && !is_in_chain(reader, in, found->file) &&
               !is_past_limits(reader, in, found->size_bytes)) {
        *VECTOR_ADD(reader->source->included) = found->file;
        read_file(reader, found->file, found->text, found->size_bytes);
    }
}

/* Fortran's own, whose blanks mean nothing in fixed form. */
static bool take_include_line(struct reader *reader, const struct reading *in, const char *at)
{
    for (const char *word = "include"; *word; word++) {
        if (at == in->line_end || (*at++ | ' ') != *word)
            return false;
        while (at < in->line_end && is_blank(*at))
            at++;
    }
    const char *end = at < in->line_end && (*at == '\'' || *at == '"')
                          ? memchr(at + 1, *at, (size_t)(in->line_end - at - 1))
                          : NULL;
    g_autofree char *name = end ? g_strndup(at + 1, (size_t)(end - at - 1)) : NULL;
    if (name)
        include(reader, in, g_strstrip(name));
    return name;
}

/* Moves past the end of a comment of C's, on whichever line. */
static const char *skip_comment(struct reading *in, const char *at)
{
    const char *end;
    while (!(end = memmem(at, (size_t)(in->line_end - at), "*/", 2)) && next_line(in))
        at = in->line;
    return end ? end + 2 : in->line_end;
}

/* With its later lines, without comments, and with its strings hidden. */
static char *directive_at(struct reading *in, const char *at)
{
    GString *text = g_string_new(NULL);
    for (char quote = 0; at < in->line_end;) {
        char letter = *at++;
        if (letter == '\\' && at == in->line_end) {
            at = next_line(in) ? in->line : at;
        } else if (!quote && letter == '/' && at < in->line_end && *at == '*') {
            at = skip_comment(in, at + 1);
        } else if (quote ? letter == quote : letter == '"' || letter == '\'') {
            quote = quote ? 0 : letter;
            g_string_append_c(text, '\'');
        } else {
            g_string_append_c(text, quote                 ? hide(letter)
                                    : is_blank(letter)    ? ' '
                                    : letter & HIDDEN_BIT ? '?'
                                                          : letter);
        }
    }
    return g_strchug(g_string_free(text, false));
}

static bool take_include_directive(struct reader *reader, const struct reading *in,
                                   const char *text)
{
    /* As it is written, since a name may have any letters. */
    const char *start = in->line;
    while (start < in->line_end && !strchr("\"'<", *start))
        start++;
    const char *end = start < in->line_end ? memchr(start + 1, *start == '<' ? '>' : *start,
                                                    (size_t)(in->line_end - start - 1))
                                           : NULL;
    g_autoptr(GString) name =
        end ? g_string_new_len(start + 1, end - start - 1) : g_string_new(NULL);
    if (!end && macros_expand(&reader->macros, text, name)) {
        for (char *letter = g_strstrip(g_strdelimit(name->str, "'<>", ' ')); *letter; letter++)
            *letter &= ~HIDDEN_BIT;
    }
    if (*name->str)
        include(reader, in, name->str);
    return *name->str;
}

static void end_branch(struct reader *reader, const struct conditional *branch,
                       const struct reading *in, uint32_t line)
{
    struct source *source = reader->source;
    if (!branch->is_live && !branch->lies_in_dead && line > branch->line + 1)
        *VECTOR_ADD(source->faults) = (struct fault){FAULT_NOTE, branch->line + 1, in->file,
                                                     .last_line = line - 1, branch->decider};
}

static bool begin_branch(struct reader *reader, struct conditional *branch, struct name word,
                         const char *text)
{
    bool holds = true, is_known = true;
    if (!branch->has_taken && !name_is_among(word, " else ")) {
        struct name decider = {0}, tested = name_at(text + strspn(text, " "));
        g_autofree char *condition =
            name_is_among(word, " if elif ")
                ? g_strndup(text,
                            strstr(text, "//") ? (size_t)(strstr(text, "//") - text) : strlen(text))
                : g_strdup_printf("%sdefined %.*s", name_is_among(word, " ifndef ") ? "!" : "",
                                  (int)tested.length, tested.text);
        is_known = macros_decide(&reader->macros, condition, &holds, &decider);
        branch->decider = decider.length
                              ? arena_copy(&reader->source->arena, decider.text, decider.length)
                              : NULL;
    } else if (!branch->is_live) {
        branch->decider = NULL;
    }
    branch->is_live = !branch->has_taken && holds;
    branch->has_taken |= holds;
    return is_known;
}

static bool is_live(const struct reading *in)
{
    return !in->conditionals.count || in->conditionals.items[in->conditionals.count - 1].is_live;
}

static bool take_conditional(struct reader *reader, struct reading *in, struct name word,
                             const char *text, uint32_t line)
{
    if (*word.text == 'i') {
        bool is_dead = !is_live(in);
        *VECTOR_ADD(in->conditionals) = (struct conditional){line, false, is_dead, is_dead};
    }
    if (!in->conditionals.count)
        return false;
    struct conditional *branch = &in->conditionals.items[in->conditionals.count - 1];
    end_branch(reader, branch, in, line);
    branch->line = in->number;
    if (!name_is_among(word, " endif "))
        return begin_branch(reader, branch, word, text);
    in->conditionals.count--;
    return true;
}

static void take_directive(struct reader *reader, struct reading *in, const char *at)
{
    uint32_t line = in->number;
    g_autofree char *whole = directive_at(in, at);
    const char *text = whole;
    struct name word = take_name(&text);
    bool is_sound = true;
    if (name_is_among(word, " if ifdef ifndef elif else endif ")) {
        is_sound = take_conditional(reader, in, word, text, line);
    } else if (!is_live(in)) {
        return;
    } else if (name_is_among(word, " define undef ")) {
        joiner_settle(&reader->joiner);
        reader->joiner.has_macros = true;
        if (*word.text == 'd')
            is_sound = macros_define(&reader->macros, text);
        else
            macros_undefine(&reader->macros, name_at(text + strspn(text, " ")));
    } else if (name_is_among(word, " include ")) {
        is_sound = take_include_directive(reader, in, text);
    } else {
        is_sound =
            !*whole || is_digit(*whole) || name_is_among(word, " error warning pragma line ident ");
    }
    if (!is_sound)
        source_add_fault(reader->source, FAULT_WARNING, in->file, line,
                         "cannot parse this line of the preprocessor's");
}

/* Returns the number of its lines. */
static uint32_t read_file(struct reader *reader, const struct code_file *file, const char *text,
                          size_t size_bytes)
{
    struct reading reading = {file, text, text + size_bytes,
                              memchr(text, '\n', size_bytes) ? '\n' : '\r'},
                   *in = &reading;
    in->next += text_mark_bytes(text, size_bytes);
    if (memchr(text, '\0', MIN(size_bytes, 256))) {
        source_add_fault(reader->source, FAULT_ERROR, file, 1,
                         "this is not UTF-8 text; save it as that");
        return 0;
    }
    reader->chain[reader->depth++] = file;
    while (next_line(in)) {
        const char *first = in->line;
        while (first < in->line_end && is_blank(*first))
            first++;
        if (first == in->line_end)
            continue;
        bool is_mark =
            reader->joiner.form != FORM_FREE && first == in->line + 5 && !memchr(in->line, '\t', 5);
        if (*first == '#' && !is_mark)
            take_directive(reader, in, first + 1);
        else if (*first == '/' && first[1] == '*' && !is_mark && !reader->joiner.continues)
            skip_comment(in, first + 2);
        else if (is_live(in) && (is_mark || !take_include_line(reader, in, first)))
            joiner_take_line(&reader->joiner, file, in->number, in->line, in->line_end);
    }
    if (in->conditionals.count)
        source_add_fault(reader->source, FAULT_WARNING, file, in->conditionals.items[0].line,
                         "this has no #endif");
    g_free(in->conditionals.items);
    reader->depth--;
    return in->number;
}

bool lines_read(struct source *source, const char *text, size_t size_bytes, enum form form,
                struct includes *includes)
{
    struct parser parser = {source};
    struct reader reader = {source, includes, .joiner = {&parser, &reader.macros, form}};
    macros_define(&reader.macros, "_OPENMP 201511");
    for (char **given = includes->request->definitions; given && *given; given++) {
        const char *sign = strchr(*given, '=');
        g_autofree char *line =
            sign ? g_strdup_printf("%.*s %s", (int)(sign - *given), *given, sign + 1)
                 : g_strconcat(*given, " 1", NULL);
        g_autofree char *hidden =
            directive_at(&(struct reading){.line_end = strchr(line, '\0')}, line);
        reader.joiner.has_macros |= macros_define(&reader.macros, hidden);
    }
    source->file->line_count = read_file(&reader, source->file, text, size_bytes);
    joiner_finish(&reader.joiner);
    parser_finish(&parser);
    macros_release(&reader.macros);
    return reader.joiner.has_cut_text;
}
