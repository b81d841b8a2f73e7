#include "analysis/views/cfg_line.h"

#include <math.h>

#define SEPARATORS " {},"

int word_index(const char *const *words, const char *word)
{
    for (int index = 0; words[index]; index++) {
        if (same_word(words[index], word))
            return index;
    }
    return -1;
}

void *cfg_allocate(struct cfg_line *line, size_t count, size_t item_bytes)
{
    void *block = g_malloc0_n(MAX(count, 1), item_bytes);
    g_ptr_array_add(line->view->blocks, block);
    return block;
}

const char *cfg_keep(struct cfg_line *line, const char *text)
{
    char *copy = g_strdup(text);
    g_ptr_array_add(line->view->blocks, copy);
    return copy;
}

const char *cfg_word(struct cfg_line *line)
{
    char *word = line->rest + strspn(line->rest, SEPARATORS);
    line->rest = word + strcspn(word, SEPARATORS);
    if (*line->rest)
        *line->rest++ = '\0';
    return word;
}

bool cfg_number(struct cfg_line *line, double *number)
{
    const char *word = cfg_word(line);
    char *end;
    *number = g_ascii_strtod(word, &end);
    if (!*word)
        return CFG_FAIL(line, "%s lacks a number", line->key);
    if (*end || isnan(*number))
        return CFG_FAIL(line, "%s has '%.60s' in place of a number", line->key, word);
    *number = CLAMP(*number, -DBL_MAX, DBL_MAX);
    return true;
}

bool cfg_whole(struct cfg_line *line, int least, int most, int *number)
{
    double real;
    if (!cfg_number(line, &real))
        return false;
    if (real < least || real > most || real != floor(real))
        return CFG_FAIL(line, "%s has %g in place of a whole number from %d to %d", line->key, real,
                        least, most);
    *number = (int)real;
    return true;
}

bool cfg_choice(struct cfg_line *line, const char *const *words, int *index)
{
    const char *word = cfg_word(line);
    if ((*index = word_index(words, word)) >= 0)
        return true;
    g_autofree char *all = g_strjoinv(", ", (char **)words);
    return CFG_FAIL(line, "%s has '%.60s' in place of one of: %s", line->key, word, all);
}

bool cfg_flag(struct cfg_line *line, bool *flag)
{
    int index;
    bool is_read = cfg_choice(line, (const char *const[]){"false", "true", NULL}, &index);
    *flag = index == 1;
    return is_read;
}

bool cfg_end(struct cfg_line *line)
{
    const char *word = cfg_word(line);
    return !*word ||
           CFG_FAIL(line, "%s has more values than it should, from '%.60s' on", line->key, word);
}

bool cfg_last_number(struct cfg_line *line, double *number)
{
    return cfg_number(line, number) && cfg_end(line);
}

bool cfg_list(struct cfg_line *line, struct view_parameter *list)
{
    int count = 0;
    if (!cfg_whole(line, 0, MAX_LIST_VALUES, &count))
        return false;
    double *values = cfg_allocate(line, (size_t)count, sizeof *values);
    *list = (struct view_parameter){values, (size_t)count};
    for (int index = 0; index < count; index++) {
        if (!cfg_number(line, &values[index]))
            return false;
    }
    return true;
}

bool cfg_window(struct cfg_line *line, size_t count, const struct view_window **window)
{
    int place = 0;
    if (!cfg_whole(line, 1, MAX_VIEW_WINDOWS, &place))
        return false;
    if ((size_t)place > count)
        return CFG_FAIL(line, "%s names window %d, but only %zu come before it", line->key, place,
                        count);
    *window = line->view->windows->pdata[place - 1];
    return true;
}
