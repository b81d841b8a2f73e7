#include "analysis/code/patterns.h"

static const GRegex *compiled(const char *pattern)
{
    static GMutex lock;
    static GHashTable *known;
    g_mutex_lock(&lock);
    known = known ? known : g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(known, pattern);
    if (!regex)
        g_hash_table_insert(known, (char *)pattern,
                            regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    g_mutex_unlock(&lock);
    return regex;
}

bool pattern_matches(const char *pattern, const char *text, gssize size_bytes)
{
    return g_regex_match_full(compiled(pattern), text, size_bytes, 0, 0, NULL, NULL);
}

bool pattern_starts(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, G_REGEX_MATCH_ANCHORED, NULL);
}
