#include "analysis/views/cfg_parts.h"
#include "analysis/views/functions.h"

static const char *const level_names[] = {"thread", "task",   "appl",  "workload", "cpu",
                                          "node",   "system", "ptask", NULL};

static int level_of_index(int index)
{
    return index == VIEW_LEVELS ? LEVEL_APPLICATION : index;
}

int level_find(const char *name)
{
    return level_of_index(word_index(level_names, name));
}

static bool read_level(struct cfg_line *line, enum view_level *level)
{
    int index;
    if (!cfg_choice(line, level_names, &index))
        return false;
    *level = (enum view_level)level_of_index(index);
    return true;
}

void window_draft_begin(struct window_draft *draft, struct cfg_line *line)
{
    draft->window = g_new(struct view_window, 1);
    *draft->window = (struct view_window){
        cfg_keep(line, line->rest),
        line->number,
        line->view->windows->len,
        .unit_ns = 1e3,
        .unit_name = "microseconds",
        .to_share = 1,
        .filter = {.has_logical_times = true,
                   .has_messages_within_nodes = true,
                   .has_messages_between_nodes = true},
        .factors = {1, 1},
        .source_count = 1,
    };
    functions_set_defaults(draft->window, line);
    g_ptr_array_add(line->view->windows, draft->window);
}

static bool read_unit(struct view_window *window, struct cfg_line *line)
{
    static const char *const names[] = {"nanoseconds", "microseconds", "milliseconds", "seconds",
                                        "minutes",     "hours",        "days",         NULL};
    static const double units_ns[] = {1, 1e3, 1e6, 1e9, 60e9, 3600e9, 86400e9};
    int index;
    if (!cfg_choice(line, names, &index))
        return false;
    window->unit_ns = units_ns[index];
    window->unit_name = names[index];
    return true;
}

static bool read_row_choice(struct view_window *window, struct cfg_line *line)
{
    static const int path_lengths[VIEW_LEVELS] = {
        [LEVEL_THREAD] = 2, [LEVEL_TASK] = 1, [LEVEL_CPU] = 1};
    static const char *const marks[] = {"0", "None", "1", "All", "Some", NULL};
    struct row_choice choice = {0};
    int number = 0;
    if (!read_level(line, &choice.level))
        return false;
    if (choice.level == LEVEL_WORKLOAD || choice.level == LEVEL_SYSTEM)
        return true;
    for (int step = 0; step < path_lengths[choice.level]; step++) {
        if (!cfg_whole(line, 0, INT_MAX, &number))
            return false;
        choice.path[step] = (uint32_t)number;
    }
    if (!cfg_whole(line, 0, MAX_VIEW_BYTES, &number))
        return false;
    bool *is_shown = cfg_allocate(line, (size_t)number, sizeof *is_shown);
    for (int mark; choice.count < (size_t)number; choice.count++) {
        if (!cfg_choice(line, marks, &mark))
            return false;
        is_shown[choice.count] = mark > 1;
    }
    choice.is_shown = is_shown;
    *VECTOR_ADD(window->row_choices) = choice;
    return true;
}

static bool read_colours(struct view_window *window, struct cfg_line *line)
{
    const char *mode = cfg_word(line);
    window->is_gradient |= !same_word(mode, "window_in_code_mode");
    window->is_zero_blank = same_word(mode, "window_in_null_gradient_mode");
    return true;
}

/* Returns false if the key is not a flag's. */
static bool read_flag(struct view_window *window, struct cfg_line *line, bool *is_read)
{
    struct view_filter *filter = &window->filter;
    const struct {
        const char *key;
        bool *flag;
        bool is_reversed;
    } flags[] = {
        {"window_open", &window->is_open},
        {"window_logical_filtered", &filter->has_logical_times},
        {"window_physical_filtered", &filter->has_physical_times},
        {"window_intracomms_enabled", &filter->has_messages_within_nodes},
        {"window_intercomms_enabled", &filter->has_messages_between_nodes},
        {"window_comm_typeval", &filter->either_type_or_value, true},
        {"window_comm_fromto", &filter->either_sender_or_receiver, true},
        {"window_comm_tagsize", &filter->either_tag_or_size, true},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(flags); index++) {
        if (same_word(line->key, flags[index].key)) {
            *is_read = cfg_flag(line, flags[index].flag);
            *flags[index].flag ^= flags[index].is_reversed;
            return true;
        }
    }
    return false;
}

static bool read_derivation(struct view_window *window, struct cfg_line *line)
{
    if (same_word(line->key, "window_operation"))
        return functions_read_operation(window, line);
    if (same_word(line->key, "window_identifiers"))
        return cfg_window(line, window->index, &window->parents[0]) &&
               cfg_window(line, window->index, &window->parents[1]) && cfg_end(line);
    if (same_word(line->key, "window_factors"))
        return cfg_number(line, &window->factors[0]) && cfg_last_number(line, &window->factors[1]);
    if (same_word(line->key, "window_shifts"))
        return cfg_whole(line, -MAX_SHIFT, MAX_SHIFT, &window->shifts[0]) &&
               cfg_whole(line, -MAX_SHIFT, MAX_SHIFT, &window->shifts[1]);
    return true;
}

bool window_draft_read(struct window_draft *draft, struct cfg_line *line)
{
    struct view_window *window = draft->window;
    const char *key = line->key + strlen("window_");
    bool is_read, has_colours;
    int type;
    if (read_flag(window, line, &is_read))
        return is_read;
    if (same_word(key, "type")) {
        is_read = cfg_choice(line, (const char *const[]){"single", "composed", NULL}, &type);
        draft->is_derived = type == 1;
        return is_read;
    }
    if (same_word(key, "noncolor_mode")) {
        is_read = cfg_flag(line, &has_colours);
        window->is_gradient |= !has_colours;
        return is_read;
    }
    if (same_word(key, "level"))
        return draft->has_level = read_level(line, &window->level);
    if (same_word(key, "units"))
        return read_unit(window, line);
    if (same_word(key, "color_mode"))
        return read_colours(window, line);
    if (same_word(key, "object"))
        return read_row_choice(window, line);
    if (same_word(key, "begin_time_relative"))
        return cfg_last_number(line, &window->from_share);
    if (same_word(key, "end_time_relative") || same_word(key, "scale_relative"))
        return cfg_last_number(line, &window->to_share);
    if (same_word(key, "selected_functions") || same_word(key, "compose_functions"))
        return functions_read_list(window, line, same_word(key, "compose_functions"));
    if (same_word(key, "filter_module"))
        return filter_read_values(draft, line);
    if (same_word(key, "semantic_module"))
        *VECTOR_ADD(draft->modules) = *line;
    return read_derivation(window, line);
}

static bool finish_derived(struct window_draft *draft, const struct cfg_line *start)
{
    struct view_window *window = draft->window;
    const struct view_window *first = window->parents[0], *second = window->parents[1];
    if (!first || !window->operation.function)
        return CFG_FAIL(start, "a composed window needs window_identifiers and window_operation");
    if (level_is_hardware(first->level) != level_is_hardware(second->level))
        return CFG_FAIL(start, "one parent has rows of processes, and the other of hardware");
    window->depth = 1 + MAX(first->depth, second->depth);
    window->source_count = first->source_count + second->source_count;
    if (window->depth > MAX_DERIVATION_DEPTH)
        return CFG_FAIL(start, "windows may be derived at most %d deep", MAX_DERIVATION_DEPTH);
    if (window->source_count > MAX_WINDOW_SOURCES)
        return CFG_FAIL(start, "a window may be derived from at most %d single ones",
                        MAX_WINDOW_SOURCES);
    window->first_level = MIN(first->level, second->level);
    if (!draft->has_level || window->level < window->first_level ||
        level_is_hardware(window->level) != level_is_hardware(window->first_level))
        window->level = window->first_level;
    /* As in Paraver, where the view was made: the parent with more rows is the left operand. */
    if (first->level > second->level && !operation_is_per_burst(window->operation.function)) {
        int shift = window->shifts[0];
        window->shifts[0] = window->shifts[1];
        window->shifts[1] = shift;
        window->parents[0] = second;
        window->parents[1] = first;
    }
    return true;
}

bool window_draft_finish(struct window_draft *draft, const struct cfg_line *last)
{
    struct view_window *window = draft->window;
    struct cfg_line start = *last;
    start.number = window->line;
    uint32_t tops_given = 0;
    for (size_t index = 0; index < draft->modules.count; index++) {
        if (!functions_read_parameters(window, &draft->modules.items[index], &tops_given))
            return false;
    }
    if (draft->is_derived)
        return finish_derived(draft, &start);
    window->parents[0] = window->parents[1] = NULL;
    for (size_t subject = 0; subject < FILTER_SUBJECTS; subject++) {
        const struct filter_test *test = &window->filter.tests[subject];
        if (test->labels && draft->label_counts[subject] != test->list.count)
            return CFG_FAIL(&start, "a filter of this window has %zu values and %zu labels",
                            test->list.count, draft->label_counts[subject]);
    }
    return true;
}
