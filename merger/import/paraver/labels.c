#include "merger/import/paraver/prv.h"

#include <stdio.h>

enum section {
    SECTION_SKIPPED,
    SECTION_STATES,
    SECTION_COLOURS,
    SECTION_TYPES,
    SECTION_VALUES,
};

struct pcf {
    struct prv *prv;
    enum section section;
    size_t first_type; /* these two of the open block */
    size_t first_label;
    uint32_t precision;
};

static int compare_by(const void *left, const void *right, void *compare)
{
    return (*(GCompareFunc *)compare)(left, right);
}

static void sort_stably(void *items, size_t count, size_t item_bytes, GCompareFunc compare)
{
    g_qsort_with_data(items, (int)count, item_bytes, compare_by, &compare);
}

/* Sorts the labels from `first` on, and joins those of one value. The later one wins. */
static void settle_labels(LabelVector *labels, size_t first)
{
    if (labels->count == first)
        return;
    sort_stably(labels->items + first, labels->count - first, sizeof *labels->items,
                foreign_label_compare);
    struct foreign_label *last = labels->items + first;
    for (const struct foreign_label *next = last + 1; next < labels->items + labels->count;
         next++) {
        if (next->value != last->value)
            *++last = *next;
        last->name = next->name ? next->name : last->name;
        last->colour = next->colour ? next->colour : last->colour;
    }
    labels->count = (size_t)(last + 1 - labels->items);
}

static void close_block(struct pcf *pcf)
{
    struct prv *prv = pcf->prv;
    settle_labels(&prv->labels, pcf->first_label);
    for (size_t index = pcf->first_type; index < prv->types.count; index++) {
        struct foreign_type *type = &prv->types.items[index];
        type->precision = pcf->precision;
        type->first_label = (uint32_t)pcf->first_label;
        type->label_count = (uint32_t)(prv->labels.count - pcf->first_label);
    }
    *pcf = (struct pcf){prv, SECTION_SKIPPED, prv->types.count, prv->labels.count};
}

/* A type that is listed several times gets the labels of all its blocks. */
static void settle_types(struct prv *prv)
{
    struct foreign_type *types = prv->types.items;
    size_t count = 0;
    sort_stably(types, prv->types.count, sizeof *types, foreign_type_compare);
    for (size_t first = 0, end = 0; first < prv->types.count; first = end) {
        while (end < prv->types.count && types[end].type == types[first].type)
            end++;
        struct foreign_type whole = types[end - 1];
        if (end - first > 1) {
            whole.first_label = (uint32_t)prv->labels.count;
            for (size_t index = first; index < end && prv->labels.count <= MAX_LABELS; index++) {
                for (uint32_t at = 0; at < types[index].label_count; at++) {
                    struct foreign_label label = prv->labels.items[types[index].first_label + at];
                    *VECTOR_ADD(prv->labels) = label;
                }
            }
            if (prv->labels.count > MAX_LABELS)
                return;
            settle_labels(&prv->labels, whole.first_label);
            whole.label_count = (uint32_t)prv->labels.count - whole.first_label;
        }
        types[count++] = whole;
    }
    prv->types.count = count;
}

static bool take_word(const char **at, uint64_t most, uint64_t *number)
{
    bool is_negative = **at == '-' && most == UINT64_MAX;
    *at += is_negative;
    if (!take_decimal(at, most, number) || (**at && !is_blank(**at)))
        return false;
    *number = is_negative ? -*number : *number;
    *at = skip_blanks(*at);
    return true;
}

static bool take_keyword(const char **at, const char *keyword)
{
    size_t length = strlen(keyword);
    if (g_ascii_strncasecmp(*at, keyword, length) != 0 ||
        ((*at)[length] && !is_blank((*at)[length])))
        return false;
    *at = skip_blanks(*at + length);
    return true;
}

static bool take_colour(const char *at, uint32_t *colour)
{
    *colour = 0xff;
    for (const char *mark = "{,,"; *mark; mark++) {
        uint64_t part;
        if (*at != *mark || (at = skip_blanks(at + 1), !take_decimal(&at, 255, &part)))
            return false;
        *colour = *colour << 8 | (uint32_t)part;
        at = skip_blanks(at);
    }
    return *at == '}';
}

static bool take_heading(struct pcf *pcf, const char *line)
{
    if (!g_ascii_isalpha(*line) || line[strcspn(line, " \t")])
        return false;
    if (g_ascii_strcasecmp(line, "VALUES") == 0) {
        pcf->section = SECTION_VALUES;
        return true;
    }
    close_block(pcf);
    pcf->section = take_keyword(&line, "STATES")         ? SECTION_STATES
                   : take_keyword(&line, "STATES_COLOR") ? SECTION_COLOURS
                   : take_keyword(&line, "EVENT_TYPE")   ? SECTION_TYPES
                                                         : SECTION_SKIPPED;
    return true;
}

static bool take_pcf_line(struct pcf *pcf, const char *at)
{
    struct prv *prv = pcf->prv;
    struct names *names = &prv->merge->names;
    uint64_t number;
    if (!*at || *at == '#' || take_heading(pcf, at) || pcf->section == SECTION_SKIPPED)
        return true;
    if (take_keyword(&at, "PRECISION")) {
        bool is_sound = take_word(&at, 300, &number);
        pcf->precision = is_sound ? (uint32_t)number : 0;
        return is_sound;
    }
    if (!take_word(&at, UINT64_MAX, &number))
        return false;
    struct foreign_label label = {number};
    if (pcf->section == SECTION_TYPES) {
        if (!take_word(&at, UINT32_MAX, &number))
            return false;
        *VECTOR_ADD(prv->types) = (struct foreign_type){(uint32_t)number, names_text(names, at)};
        return true;
    }
    if (pcf->section != SECTION_COLOURS)
        label.name = names_text(names, at);
    else if (!take_colour(at, &label.colour))
        return false;
    LabelVector *labels = pcf->section == SECTION_VALUES ? &prv->labels : &prv->states;
    *VECTOR_ADD(*labels) = label;
    return true;
}

static bool check_size(const struct prv *prv, const struct lines *lines, GError **error)
{
    return (prv->labels.count + prv->states.count + prv->types.count <= MAX_LABELS &&
            prv->merge->names.text->len <= MAX_LABEL_BYTES) ||
           lines_fail(lines, error,
                      "there are more labels than the limit of 4,194,304, or 256 MiB");
}

static void note_malformed(struct prv *prv, const struct lines *lines)
{
    g_autofree char *name = g_path_get_basename(lines->path);
    flaws_add(&prv->merge->flaws, 0, "%s:%" G_GUINT64_FORMAT ": a malformed line was skipped", name,
              lines->number);
}

bool prv_read_pcf(struct prv *prv, const char *path, GError **error)
{
    CLEANUP(lines_release) struct lines lines = {0};
    struct pcf pcf = {prv};
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!lines_open(&lines, path, error))
        return false;
    for (const char *line; (line = lines_next(&lines));) {
        if (!take_pcf_line(&pcf, line))
            note_malformed(prv, &lines);
        if (!check_size(prv, &lines, error))
            return false;
    }
    close_block(&pcf);
    settle_labels(&prv->states, 0);
    settle_types(prv);
    return lines_check(&lines, error) && check_size(prv, &lines, error);
}

enum level {
    LEVEL_WORKLOAD,
    LEVEL_APPLICATION,
    LEVEL_TASK,
    LEVEL_THREAD,
    LEVEL_SYSTEM,
    LEVEL_NODE,
    LEVEL_CPU,
    LEVEL_UNKNOWN,
};

/* NULL for an object that the header does not have. */
static uint32_t *name_of(struct prv *prv, enum level level, uint64_t index)
{
    switch (level) {
    case LEVEL_WORKLOAD:
        return index ? NULL : &prv->trace.workload_name;
    case LEVEL_APPLICATION:
        return index < prv->applications.count ? &prv->applications.items[index].name : NULL;
    case LEVEL_TASK:
        return index < prv->tasks.count ? &prv->tasks.items[index].name : NULL;
    case LEVEL_THREAD:
        return index < prv->merge->row_count ? &prv->rows[index].name : NULL;
    case LEVEL_SYSTEM:
        return index ? NULL : &prv->trace.system_name;
    case LEVEL_NODE:
        return index < prv->nodes.count ? &prv->nodes.items[index].name : NULL;
    case LEVEL_CPU:
        if (index == prv->cpus.count && index < prv->cpu_count)
            *VECTOR_ADD(prv->cpus) = 0;
        return index < prv->cpus.count ? &prv->cpus.items[index] : NULL;
    default:
        return NULL;
    }
}

static bool take_level(const char *at, enum level *level, uint64_t *size)
{
    static const char *const names[] = {"WORKLOAD", "APPL", "TASK", "THREAD",
                                        "SYSTEM",   "NODE", "CPU"};
    enum level found = 0;
    if (!take_keyword(&at, "LEVEL"))
        return false;
    while (found < LEVEL_UNKNOWN && !take_keyword(&at, names[found]))
        found++;
    if (found == LEVEL_UNKNOWN)
        at = skip_blanks(at + strcspn(at, " \t"));
    uint64_t count;
    if (!take_keyword(&at, "SIZE") || !take_word(&at, UINT32_MAX, &count))
        return false;
    *level = found;
    *size = count;
    return true;
}

bool prv_read_row(struct prv *prv, const char *path, GError **error)
{
    CLEANUP(lines_release) struct lines lines = {0};
    enum level level = LEVEL_UNKNOWN;
    uint64_t index = 0, size = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!lines_open(&lines, path, error))
        return false;
    for (const char *line; (line = lines_next(&lines));) {
        if (take_level(line, &level, &size)) {
            index = 0;
        } else if (index < size) {
            uint32_t *name = name_of(prv, level, index++);
            if (name)
                *name = names_text(&prv->merge->names, line);
        } else if (*line && *line != '#' && !size) {
            note_malformed(prv, &lines);
        }
        if (!check_size(prv, &lines, error))
            return false;
    }
    return lines_check(&lines, error);
}

const struct foreign_type *prv_type(const struct prv *prv, uint32_t type)
{
    return foreign_type_find(prv->types.items, prv->types.count, type);
}

static const char *find_name(const struct prv *prv, const LabelVector *labels, size_t first,
                             size_t count, uint64_t value)
{
    const struct foreign_label *label =
        count ? foreign_label_find(labels->items + first, count, value) : NULL;
    return label ? prv->text + label->name : "";
}

const char *prv_value_name(const struct prv *prv, uint32_t type, uint64_t value)
{
    const struct foreign_type *found = prv_type(prv, type);
    return found ? find_name(prv, &prv->labels, found->first_label, found->label_count, value) : "";
}

const char *prv_state_name(const struct prv *prv, uint64_t state)
{
    return find_name(prv, &prv->states, 0, prv->states.count, state);
}
