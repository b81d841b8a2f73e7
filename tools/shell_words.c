#include "tools/shell_words.h"

GStrv shell_words(const char *text, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, error))
        return NULL;
    /* Taking these as arguments would quietly run something else than the user means. */
    g_autoptr(GRegex) quoted =
        g_regex_new("\\\\.|'[^']*'|\"(\\\\.|[^\"$`])*\"|(?<=\\S)~", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(quoted, text, -1, 0, "", 0, NULL);
    const char *sign = bare ? strpbrk(bare, "<>|;&$`*~") : NULL;
    if (sign)
        fail(error, "no shell reads the command, so quote its '%c', or write: sh -c '...'", *sign);
    return sign ? NULL : g_steal_pointer(&words);
}
