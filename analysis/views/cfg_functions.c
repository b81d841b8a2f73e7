/* The functions in a window's slots, their parameters, and the values of its filters. */
#include "analysis/views/cfg_parts.h"
#include "analysis/views/functions.h"

enum {
    MAX_PARAMETERS = 16,
    NAMED_TOPS = 2,
};

static const char *const filter_names[] = {"evt_type", "evt_value", "from_obj", "to_obj",
                                           "tag_msg",  "size_msg",  "bw_msg",   NULL};

static bool choose(struct view_call *call, enum function_kind kind, const char *name,
                   struct cfg_line *line)
{
    *call = (struct view_call){function_find(kind, name)};
    for (guint index = 0; !call->function && line->own && index < line->own->len; index++) {
        const struct own_function *own = line->own->pdata[index];
        if (same_word(own->name, name) && ((kind == THREAD_FUNCTION && own->of_record) ||
                                           (kind == COMPOSE_FUNCTION && own->of_burst)))
            *call = (struct view_call){function_for_own(kind), own};
    }
    if (!call->function)
        return CFG_FAIL(line, "there is no %s '%.60s'", function_kind_name(kind), name);
    call->parameters = cfg_allocate(line, 2, sizeof *call->parameters);
    for (size_t index = 0; index < G_N_ELEMENTS(call->function->defaults); index++)
        call->parameters[index] = (struct view_parameter){&call->function->defaults[index], 1};
    return true;
}

static enum function_kind kind_of_level(int level)
{
    return level == LEVEL_THREAD ? THREAD_FUNCTION
           : level == LEVEL_CPU  ? CPU_FUNCTION
                                 : COMBINING_FUNCTION;
}

void functions_set_defaults(struct view_window *window, struct cfg_line *line)
{
    static const char *const names[] = {[THREAD_FUNCTION] = "State As Is",
                                        [CPU_FUNCTION] = "Active Thd",
                                        [COMBINING_FUNCTION] = "Adding"};
    for (int level = 0; level < VIEW_LEVELS; level++)
        choose(&window->functions[level], kind_of_level(level), names[kind_of_level(level)], line);
    window->top_count = NAMED_TOPS;
}

static struct view_call *compose_slot(struct view_window *window, const char *slot)
{
    static const char *const tops[] = {"topcompose2", "topcompose1", "compose2",
                                       "compose1",    "topcompose",  NULL};
    int top = word_index(tops, slot);
    size_t prefix = strlen("compose_");
    int level = g_ascii_strncasecmp(slot, "compose_", prefix) == 0 ? level_find(slot + prefix) : -1;
    return top >= 0     ? &window->top_composes[top % NAMED_TOPS]
           : level >= 0 ? &window->composes[level]
                        : NULL;
}

static bool fill_slot(struct view_window *window, struct cfg_line *line, const char *slot,
                      const char *name, bool composes)
{
    static const char *const relations[] = {"All", "None", "=", "!=", ">", "<", "[x,y]", NULL};
    int level = level_find(slot), subject = word_index(filter_names, slot);
    struct view_call *compose = compose_slot(window, slot);
    if (subject >= 0) {
        int relation = word_index(relations, name);
        if (relation < 0)
            return CFG_FAIL(line, "there is no filter function '%.60s'", name);
        window->filter.tests[subject].relation = (enum filter_relation)relation;
        return true;
    }
    if (level >= 0 && !composes)
        return choose(&window->functions[level], kind_of_level(level), name, line);
    if (same_word(slot, "extratopcompose1")) {
        if (window->top_count == MAX_TOP_COMPOSES)
            return CFG_FAIL(line, "a window may have at most %d top composes", MAX_TOP_COMPOSES);
        compose = &window->top_composes[window->top_count++];
    }
    if (level < 0 && !compose)
        return CFG_FAIL(line, "a window has no slot '%.60s'", slot);
    return choose(compose ? compose : &window->composes[level], COMPOSE_FUNCTION, name, line);
}

bool functions_read_list(struct view_window *window, struct cfg_line *line, bool composes)
{
    int count = 0, found = 0;
    if (!cfg_whole(line, 0, MAX_LIST_VALUES, &count))
        return false;
    for (char *slot; *(slot = line->rest + strspn(line->rest, " {},")); found++) {
        char *name = slot + strcspn(slot, ",{}"), *end = name + strcspn(name, "{}");
        if (*name != ',' || *end != '}')
            return CFG_FAIL(line, "%s has '%.30s' in place of {slot, function}", line->key, slot);
        *name = *end = '\0';
        line->rest = end + 1;
        if (!fill_slot(window, line, g_strchomp(slot), g_strstrip(name + 1), composes))
            return false;
    }
    return found >= count ||
           CFG_FAIL(line, "%s has %d of its %d functions", line->key, found, count);
}

bool functions_read_operation(struct view_window *window, struct cfg_line *line)
{
    return choose(&window->operation, DERIVING_FUNCTION, line->rest, line);
}

static bool holds(const struct view_call *call, const char *name)
{
    return call && call->function &&
           same_word(call->own ? call->own->name : call->function->name, name);
}

static struct view_call *call_named(struct view_window *window, const char *slot, const char *name,
                                    uint32_t *tops_given)
{
    int level = level_find(slot);
    if (level >= 0 && holds(&window->functions[level], name))
        return &window->functions[level];
    for (size_t top = NAMED_TOPS; same_word(slot, "extratopcompose1") && top < window->top_count;
         top++) {
        if (!(*tops_given >> top & 1) && holds(&window->top_composes[top], name)) {
            *tops_given |= 1U << top;
            return &window->top_composes[top];
        }
    }
    struct view_call *call = level >= 0 ? &window->composes[level] : compose_slot(window, slot);
    return holds(call, name) ? call : NULL;
}

bool functions_read_parameters(struct view_window *window, struct cfg_line *line,
                               uint32_t *tops_given)
{
    const char *slot = cfg_word(line);
    char *name = line->rest, *brace = strchr(name, '{');
    if (!brace)
        return CFG_FAIL(line, "%s lacks its parameters, such as { 1, { 1 5 } }", line->key);
    *brace = '\0';
    line->rest = brace + 1;
    struct view_call *call = call_named(window, slot, g_strstrip(name), tops_given);
    int count = 0;
    if (!call)
        return true;
    if (!cfg_whole(line, 0, MAX_PARAMETERS, &count))
        return false;
    struct view_parameter *parameters = cfg_allocate(line, (size_t)count + 2, sizeof *parameters);
    memcpy(parameters, call->parameters, 2 * sizeof *parameters);
    call->parameters = parameters;
    call->parameter_count = (size_t)count;
    for (int index = 0; index < count; index++) {
        if (!cfg_list(line, &parameters[index]))
            return false;
    }
    return cfg_end(line);
}

static bool read_labels(struct window_draft *draft, struct cfg_line *line, int subject)
{
    int count = 0;
    if (!cfg_whole(line, 0, MAX_LIST_VALUES, &count))
        return false;
    const char **labels = (const char **)cfg_allocate(line, (size_t)count, sizeof *labels);
    for (int index = 0; index < count; index++) {
        char *label = strchr(line->rest, '"'), *end = label ? strchr(label + 1, '"') : NULL;
        if (!end)
            return CFG_FAIL(line, "%s has %d of its %d quoted labels", line->key, index, count);
        *end = '\0';
        line->rest = end + 1;
        labels[index] = cfg_keep(line, g_strstrip(label + 1));
    }
    draft->window->filter.tests[subject].labels = count ? labels : NULL;
    draft->label_counts[subject] = (size_t)count;
    return true;
}

bool filter_read_values(struct window_draft *draft, struct cfg_line *line)
{
    const char *name = cfg_word(line);
    int subject =
        word_index((const char *const[]){"evt_type_label", "evt_value_label", NULL}, name);
    if (subject >= 0)
        return read_labels(draft, line, subject);
    if ((subject = word_index(filter_names, name)) < 0)
        return CFG_FAIL(line, "there is no filter '%.60s'", name);
    struct view_parameter *list = &draft->window->filter.tests[subject].list, more;
    if (!cfg_list(line, &more) || !cfg_end(line))
        return false;
    if (list->count)
        return CFG_FAIL(line, "the filter %s has its values already", name);
    *list = more;
    return true;
}
