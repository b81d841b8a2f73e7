#include "merger/import/import.h"
#include "merger/import/paraver/prv.h"

#define FORM "the header must read #Paraver (DATE):END:NODES:APPLICATIONS:TASKS(THREADS:NODE,...)"

static bool take_character(const char **text, char character)
{
    bool is_there = **text == character;
    *text += is_there;
    return is_there;
}

/* These return what is wrong, or NULL. */
static const char *read_end(struct prv *prv, const char **at)
{
    uint64_t end;
    if (!take_character(at, ':') || !take_decimal(at, UINT64_MAX, &end))
        return FORM;
    prv->unit_ns = g_ascii_strncasecmp(*at, "_ns", 3) == 0   ? 1
                   : g_ascii_strncasecmp(*at, "_ms", 3) == 0 ? 1000000
                                                             : 1000;
    if (end > (uint64_t)(MAX_PRV_TIME_NS / prv->unit_ns))
        return "the trace is longer than the limit of 2^61 ns";
    prv->end_ns = (int64_t)end * prv->unit_ns;
    *at += **at == '_' ? strcspn(*at, ":") : 0;
    return take_character(at, ':') ? NULL : FORM;
}

static const char *read_nodes(struct prv *prv, const char **at)
{
    uint64_t count, cpu_count = 1;
    if (!take_decimal(at, UINT64_MAX, &count))
        return FORM;
    if (count > MAX_PRV_RANKS)
        return "there are more nodes than the limit of 1,048,576";
    bool has_list = take_character(at, '(');
    for (uint64_t node = 0; node < count; node++) {
        if (has_list &&
            ((node && !take_character(at, ',')) || !take_decimal(at, UINT32_MAX, &cpu_count)))
            return "the header must give the CPUs of every node";
        if ((prv->cpu_count += cpu_count) > MAX_PRV_CPUS)
            return "there are more CPUs than the limit of 67,108,864";
        *VECTOR_ADD(prv->nodes) = (struct foreign_node){0, (uint32_t)cpu_count};
    }
    *at += has_list && !count ? strspn(*at, "0") : 0;
    return (!has_list || take_character(at, ')')) && take_character(at, ':') ? NULL : FORM;
}

static const char *read_application(struct prv *prv, const char **at)
{
    uint64_t count, thread_count, node;
    if (!take_decimal(at, UINT64_MAX, &count) || !count || !take_character(at, '('))
        return FORM;
    if (count > MAX_PRV_RANKS - prv->tasks.count)
        return "there are more tasks than the limit of 1,048,576";
    *VECTOR_ADD(prv->applications) = (struct foreign_application){0, (uint32_t)count};
    *VECTOR_ADD(prv->first_ranks) = (uint32_t)prv->tasks.count;
    for (uint64_t task = 0; task < count; task++) {
        if ((task && !take_character(at, ',')) || !take_decimal(at, UINT64_MAX, &thread_count) ||
            !thread_count || !take_character(at, ':') || !take_decimal(at, UINT32_MAX, &node))
            return "the header must give THREADS:NODE for every task";
        if (thread_count > MAX_PRV_THREADS)
            return "a task has more threads than the limit of 65,536";
        uint32_t end_row = prv->first_rows.items[prv->tasks.count] + (uint32_t)thread_count;
        if (end_row > MAX_PRV_ROWS)
            return "there are more threads than the limit of 2,097,152";
        *VECTOR_ADD(prv->first_rows) = end_row;
        *VECTOR_ADD(prv->tasks) =
            (struct foreign_task){0, node <= prv->nodes.count ? (uint32_t)node : 0};
    }
    return take_character(at, ')') ? NULL : FORM;
}

static const char *read_objects(struct prv *prv, const char *line)
{
    const char *date = strchr(line, '('), *at = date ? strchr(date, ')') : NULL, *fault;
    if (!at)
        return FORM;
    g_autofree char *date_text = g_strndup(date + 1, (size_t)(at++ - date - 1));
    prv->trace.date = names_text(&prv->merge->names, date_text);
    uint64_t count;
    if ((fault = read_end(prv, &at)) || (fault = read_nodes(prv, &at)))
        return fault;
    if (!take_decimal(&at, UINT64_MAX, &count) || !count)
        return FORM;
    *VECTOR_ADD(prv->first_rows) = 0;
    for (; count; count--) {
        /* Old traces count each application's communicators after it. */
        const char *next = at + (*at == ',');
        uint64_t unused;
        if (prv->tasks.count && take_decimal(&next, UINT64_MAX, &unused) && *next != '(')
            at = next;
        if (!take_character(&at, ':') && !take_character(&at, ','))
            return FORM;
        if ((fault = read_application(prv, &at)))
            return fault;
    }
    bool has_count = take_character(&at, ',') || take_character(&at, ':');
    return (!has_count || take_decimal(&at, UINT64_MAX, &count)) && !*at ? NULL : FORM;
}

/* `tasks` is NULL for all of the application's. Cut traces name tasks that they no longer have. */
static void add_communicator(struct prv *prv, uint32_t application, const uint64_t *id,
                             const int32_t *tasks, uint32_t count)
{
    uint64_t key = prv_communicator_key(application, id);
    struct int_map_entry *known = int_map_get(&prv->communicators, key);
    if (known->first)
        return;
    uint32_t first_rank = prv->first_ranks.items[application];
    uint32_t rank_count = prv->applications.items[application].rank_count, size = 0;
    g_autofree uint32_t *ranks = g_new(uint32_t, count);
    bool is_in_order = true;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t task = tasks ? (uint32_t)tasks[index] - 1 : index;
        if (task < rank_count) {
            is_in_order &= task == size;
            ranks[size++] = first_rank + task;
        }
    }
    uint64_t whole_key = prv_communicator_key(application, NULL);
    struct int_map_entry *whole = int_map_find(&prv->communicators, whole_key);
    if (is_in_order && size == rank_count && id && !whole->second++) {
        known->first = whole->first;
    } else if (size == prv->tasks.count && !id) {
        known->first = WORLD_COMMUNICATOR;
    } else if (size) {
        struct communicator_definition made = {.key = key + WORLD_KEY + 1, .size = size};
        for (; made.rank < size; made.rank++)
            communicators_add_member(&prv->merge->communicators, &made, ranks[made.rank]);
        known->first = communicators_view(&prv->merge->communicators, &made)->id;
    }
}

static const char *read_communicator(struct prv *prv, const char *at)
{
    size_t start = prv->communicator_lines.count;
    char letter = g_ascii_tolower(*at++);
    *VECTOR_ADD(prv->communicator_lines) = (uint8_t)letter;
    *VECTOR_ADD(prv->communicator_lines) = 0;
    for (uint64_t number; take_character(&at, ':');) {
        bool is_negative = take_character(&at, '-');
        if (!take_decimal(&at, UINT32_MAX, &number))
            return "a communicator must consist of numbers and colons";
        *VECTOR_ADD(prv->communicator_lines) = (int32_t)(is_negative ? -number : number);
    }
    int32_t *numbers = prv->communicator_lines.items + start + 2;
    int32_t count = numbers[-1] = (int32_t)(prv->communicator_lines.count - start - 2);
    if (*at || count < 3 || (letter == 'c' && numbers[2] != count - 3))
        return "a communicator must read c:APPLICATION:ID:COUNT and as many tasks";
    uint32_t application = (uint32_t)numbers[0] - 1;
    if (letter == 'c' && application < prv->applications.count)
        add_communicator(prv, application, &(uint64_t){(uint32_t)numbers[1]}, numbers + 3,
                         (uint32_t)numbers[2]);
    return NULL;
}

static void lay_out(struct prv *prv)
{
    uint32_t rank_count = (uint32_t)prv->tasks.count;
    g_autofree uint32_t *thread_counts = g_new(uint32_t, rank_count);
    for (uint32_t rank = 0; rank < rank_count; rank++)
        thread_counts[rank] = prv->first_rows.items[rank + 1] - prv->first_rows.items[rank];
    import_lay_out(prv->merge, rank_count, thread_counts);
    prv->rows = g_new0(struct foreign_row, prv->merge->row_count);
    for (uint32_t application = 0; application < prv->applications.count; application++)
        add_communicator(prv, application, NULL, NULL,
                         prv->applications.items[application].rank_count);
}

bool prv_read_header(struct prv *prv, struct lines *lines, GError **error)
{
    const char *line;
    while ((line = lines_next(lines)) && g_ascii_strncasecmp(line, "#Paraver", 8) != 0) {
        if (*line && *line != '#')
            return lines_fail(lines, error, "not a Paraver trace: " FORM);
    }
    if (!line)
        return lines_check(lines, error) && lines_fail(lines, error, "not a Paraver trace: " FORM);
    const char *fault = read_objects(prv, line);
    if (!fault)
        lay_out(prv);
    for (char next; !fault && (next = lines_peek(lines)) && strchr("cCiI#\n", next);) {
        line = lines_next(lines);
        fault = line && g_ascii_isalpha(next) ? read_communicator(prv, line) : NULL;
    }
    return !fault || lines_fail(lines, error, "%s", fault);
}
