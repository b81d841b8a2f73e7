#include "analysis/fortran/text.h"

enum {
    LONGEST_LABEL = 72,
};

bool name_is_among(struct name name, const char *words)
{
    for (const char *at = words; name.length && at[1]; at = strchr(at + 1, ' ')) {
        if (strncmp(at + 1, name.text, name.length) == 0 && at[1 + name.length] == ' ')
            return true;
    }
    return false;
}

const char *find_outside(const char *at, char wanted)
{
    for (size_t depth = 0; *at && (depth || *at != wanted); at++) {
        if (*at == '(' || *at == '[')
            depth++;
        else if ((*at == ')' || *at == ']') && !depth--)
            break;
    }
    return at;
}

const char *skip_group(const char *at)
{
    if (*at != '(' && *at != '[')
        return at;
    at = find_outside(at + 1, '\0');
    return at + (*at != '\0');
}

const char *skip_designator(const char *at)
{
    while (starts_name(*at)) {
        while (is_in_name(*at))
            at++;
        while (*at == '(' || *at == '[')
            at = skip_group(at);
        if (*at != '%' || !starts_name(at[1]))
            break;
        at++;
    }
    return at;
}

/* The length of an operator that reads better between blanks, or 0. */
static size_t spaced_length(const char *at, int depth)
{
    static const char *const operators[] = {
        ".and.", ".or.", ".eq.", ".ne.", ".lt.", ".le.", ".gt.", ".ge.",
        "==",    "/=",   "<=",   ">=",   "=>",   "<",    ">"};
    for (size_t which = 0; strchr("./<=>", *at) && which < G_N_ELEMENTS(operators); which++) {
        if (starts_with(at, operators[which]))
            return strlen(operators[which]);
    }
    return *at == '=' && !depth;
}

const char *label_of(struct arena *arena, const char *words, const char *text, const char *end)
{
    char label[2 * LONGEST_LABEL];
    size_t length = MIN(g_strlcpy(label, words, LONGEST_LABEL), LONGEST_LABEL - 1);
    for (int depth = 0; text < end && length < LONGEST_LABEL;) {
        size_t spaced = spaced_length(text, depth);
        depth += (*text == '(') - (*text == ')');
        if (spaced)
            label[length++] = ' ';
        for (size_t count = MAX(spaced, 1); count && text < end; count--)
            label[length++] = (char)(*text++ & ~HIDDEN_BIT);
        if (spaced ||
            (!depth && text < end && (text[-1] == ',' || (text[-1] == ')' && starts_name(*text)))))
            label[length++] = ' ';
    }
    if (text < end)
        length += g_strlcpy(label + length, "...", sizeof label - length);
    return arena_copy(arena, label, length);
}
