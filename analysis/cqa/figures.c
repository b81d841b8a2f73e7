#include "analysis/cqa/figures.h"

#include "analysis/code/patterns.h"
#include "formats/draft_file.h"
#include "formats/text_mark.h"

#define HEADING                                                                                    \
    "# What, latency and throughput in cycles; - if unknown. From trace-cqa --calibrate.\n"

enum {
    MAX_CYCLES = 10000,
};

FigureTable *figures_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

void figures_set(FigureTable *figures, struct figure figure)
{
    figure.key = g_intern_string(figure.key);
    g_hash_table_replace(figures, (char *)figure.key, g_memdup2(&figure, sizeof figure));
}

struct figure figures_get(FigureTable *figures, const char *key)
{
    const struct figure *found = g_hash_table_lookup(figures, key);
    const char *lanes = strrchr(key, 'x');
    g_autofree char *general = !found && lanes ? g_strndup(key, (size_t)(lanes - key)) : NULL;
    found = general ? g_hash_table_lookup(figures, general) : found;
    return found ? *found : (struct figure){key, -1, -1};
}

bool instruction_is_copy(const struct instruction *instruction)
{
    uint8_t from = instruction->reads[0], to = instruction->writes[0];
    return instruction->operation == OP_MOVE && !instruction_accesses(instruction) && from &&
           !instruction->reads[1] && from < FIRST_MASK && to < FIRST_MASK &&
           (from < FIRST_VECTOR) == (to < FIRST_VECTOR) &&
           pattern_starts("f?mov$|v?mov([au]p|dq[au])", instruction->name);
}

char *figure_key_of_access(const struct instruction *instruction, bool is_store)
{
    const char *way = is_store ? "store" : "load";
    return instruction->in_vectors
               ? g_strdup_printf("%s.v%u", way, MAX(8U * instruction->access_bytes, 64))
               : g_strdup_printf("%s.i", way);
}

char *figure_key(const struct instruction *instruction)
{
    static const char *const kinds[] = {
        [OP_ADD] = "add",         [OP_MULTIPLY] = "multiply", [OP_FUSED] = "fused",
        [OP_DIVIDE] = "divide",   [OP_ROOT] = "root",         [OP_EXTREME] = "extreme",
        [OP_COMPARE] = "compare", [OP_LOGIC] = "logic",
    };
    const char *name = instruction->name;
    unsigned operation = instruction->operation, bits = instruction->element_bits,
             lanes = instruction->lanes;
    if (instruction->is_gather)
        return g_strdup_printf("%s.%ux%u", instruction->loads ? "gather" : "scatter", bits, lanes);
    if (operation == OP_MOVE && instruction_accesses(instruction))
        return figure_key_of_access(instruction, instruction->stores);
    if (instruction_is_copy(instruction))
        return g_strdup(instruction->in_vectors ? "copy.v" : "copy.i");
    if (instruction->is_old && *name == 'f' && operation >= OP_ADD && operation <= OP_ROOT)
        return g_strconcat(kinds[operation], ".x87", NULL);
    bool is_usual =
        operation && operation < G_N_ELEMENTS(kinds) && !(instruction->is_old && *name == 'f') &&
        !pattern_matches(
            "(add|max|min|nm)[pva]$|addsub|h(add|sub)|adc|sb[bc]|comi|^fcmp|test[p]|ptest", name,
            -1);
    bool is_simple = operation == OP_ADD || operation == OP_LOGIC || operation == OP_COMPARE;
    if (is_usual && !instruction->in_vectors && is_simple)
        return g_strdup("integer");
    if (is_usual && instruction->in_vectors && operation == OP_LOGIC)
        return g_strdup_printf("logic.v%u", MAX(instruction_bits(instruction), 128));
    if (is_usual && instruction->in_vectors && (instruction->is_float || is_simple))
        return g_strdup_printf("%s.%c%ux%u", kinds[operation], instruction->is_float ? 'f' : 'i',
                               bits, lanes);
    return g_strdup_printf("%s.%ux%u", name + (*name == 'v'), bits, lanes);
}

char *figure_key_with_load(const struct instruction *instruction)
{
    g_autofree char *key = figure_key(instruction);
    return g_strconcat("load+", key, NULL);
}

char *figures_path(const struct core *core)
{
    return g_strdup_printf("%s/ranktape/%s.txt", g_get_user_config_dir(), core->name);
}

static bool read_cycles(const char *word, float *cycles)
{
    char *end;
    bool is_unknown = g_str_equal(word, "-");
    *cycles = is_unknown ? -1 : (float)g_ascii_strtod(word, &end);
    return is_unknown || (!*end && *cycles >= 0 && *cycles <= MAX_CYCLES);
}

bool figures_read(FigureTable *figures, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size_bytes;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!g_file_get_contents(path, &text, &size_bytes, error))
        return false;
    if (strlen(text) != size_bytes)
        return fail(error, "%s: is not UTF-8 text; save it as that", path);
    const char *start = text + text_mark_bytes(text, size_bytes);
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", start, G_REGEX_RAW, 0);
    for (size_t index = 0; lines[index]; index++) {
        g_autofree char *line = g_ascii_strdown(g_strstrip(lines[index]), -1);
        if (!*line || *line == '#')
            continue;
        g_auto(GStrv) words = g_regex_split_simple("\\s+", line, G_REGEX_RAW, 0);
        struct figure figure = {words[0]};
        if (g_strv_length(words) != 3 || !read_cycles(words[1], &figure.latency) ||
            !read_cycles(words[2], &figure.throughput))
            return fail(error,
                        "%s:%zu: expected a name and two numbers of cycles, as in "
                        "'add.f64x4 3 0.5'; trace-cqa --calibrate writes the file anew",
                        path, index + 1);
        figures_set(figures, figure);
    }
    return true;
}

static void append_cycles(GString *text, float cycles)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(
        text, " %s", cycles < 0 ? "-" : g_ascii_formatd(number, sizeof number, "%.3g", cycles));
}

bool figures_write(FigureTable *figures, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(HEADING);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(figures), (GCompareFunc)strcmp);
    for (GList *key = keys; key; key = key->next) {
        struct figure figure = figures_get(figures, key->data);
        append_cycles(g_string_append(text, figure.key), figure.latency);
        append_cycles(text, figure.throughput);
        g_string_append_c(text, '\n');
    }
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return draft_file_write_whole(path, text->str, text->len, error);
}
