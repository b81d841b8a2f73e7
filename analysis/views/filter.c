#include "analysis/views/filter.h"

#include <math.h>

static bool passes(const struct filter_test *test, double value)
{
    const struct view_parameter *list = &test->list;
    if (test->relation == PASS_ALL || test->relation == PASS_NONE || !list->count)
        return test->relation == PASS_ALL;
    if (test->relation == PASS_RANGE)
        return value >= list->values[0] && (list->count < 2 || value <= list->values[1]);
    if (test->relation == PASS_EQUAL || test->relation == PASS_UNEQUAL)
        return parameter_lists(list, value) == (test->relation == PASS_EQUAL);
    for (size_t index = 0; index < list->count; index++) {
        if (test->relation == PASS_GREATER ? value <= list->values[index]
                                           : value >= list->values[index])
            return false;
    }
    return true;
}

HOT_INLINE bool pair_passes(const struct filter_test *tests, bool either, double first,
                            double second)
{
    return passes(&tests[0], first) ? either || passes(&tests[1], second)
                                    : either && passes(&tests[1], second);
}

bool filter_passes_type(const struct filter *filter, uint32_t type)
{
    return passes(&filter->rules.tests[FILTER_TYPE], type);
}

bool filter_passes_event(const struct filter *filter, uint32_t type, double value)
{
    return pair_passes(&filter->rules.tests[FILTER_TYPE], filter->rules.either_type_or_value, type,
                       value);
}

double filter_flight_time(const struct filter *filter, const struct foreign_message *message)
{
    bool ends_logically = filter->rules.has_logical_times &&
                          message->logical_receive_ns > message->physical_receive_ns;
    int64_t sent_ns =
        filter->rules.has_logical_times ? message->logical_send_ns : message->physical_send_ns;
    int64_t received_ns =
        ends_logically ? message->logical_receive_ns : message->physical_receive_ns;
    return (double)(received_ns - sent_ns) / filter->window->unit_ns;
}

static uint32_t node_of_row(const struct paraver_trace *trace, uint32_t row)
{
    return trace->tasks[trace->threads[row].rank].node;
}

bool filter_passes_message(const struct filter *filter, const struct foreign_message *message)
{
    const struct view_filter *rules = &filter->rules;
    const struct objects *objects = filter->objects;
    enum view_level level = filter->window->level;
    if (!rules->has_logical_times && !rules->has_physical_times)
        return false;
    if (!(rules->has_messages_within_nodes && rules->has_messages_between_nodes) &&
        !(node_of_row(objects->trace, message->sender_row) ==
                  node_of_row(objects->trace, message->receiver_row)
              ? rules->has_messages_within_nodes
              : rules->has_messages_between_nodes))
        return false;
    const struct filter_test *ends = &rules->tests[FILTER_SENDER];
    if ((ends[0].relation != PASS_ALL || ends[1].relation != PASS_ALL) &&
        !pair_passes(ends, rules->either_sender_or_receiver,
                     objects_holding(objects, level, message->sender_row, message->sender_cpu) + 1,
                     objects_holding(objects, level, message->receiver_row, message->receiver_cpu) +
                         1))
        return false;
    const struct filter_test *speed = &rules->tests[FILTER_BANDWIDTH];
    return pair_passes(&rules->tests[FILTER_TAG], rules->either_tag_or_size, (double)message->tag,
                       (double)message->size_bytes) &&
           (speed->relation == PASS_ALL ||
            passes(speed, (double)message->size_bytes / filter_flight_time(filter, message)));
}

/* Adds the trace's types, or values, that have this label. */
static void add_labelled(GArray *numbers, const struct paraver_trace *trace,
                         enum filter_subject subject, const char *label)
{
    size_t count = subject == FILTER_TYPE ? trace->types.count : trace->labels.count;
    for (size_t index = 0; *label && strcmp(label, "Unknown") != 0 && index < count; index++) {
        bool is_type = subject == FILTER_TYPE;
        if (strcmp(label,
                   is_type ? trace->types.items[index].name : trace->labels.items[index].name) != 0)
            continue;
        double number = is_type ? trace->types.items[index].type
                                : (double)(int64_t)trace->labels.items[index].value;
        g_array_append_val(numbers, number);
    }
}

/* Another tracer may have numbered the same things otherwise. */
static GArray *renumber_by_labels(struct filter_test *test, enum filter_subject subject,
                                  const struct paraver_trace *trace)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));
    for (size_t index = 0; index < test->list.count; index++) {
        guint first = numbers->len;
        double own = test->list.values[index];
        if (test->labels)
            add_labelled(numbers, trace, subject, test->labels[index]);
        guint found = numbers->len - first;
        /* A bound must stay one number. */
        if (found > 1 && test->relation > PASS_UNEQUAL) {
            struct view_parameter all = {&g_array_index(numbers, double, first), found};
            g_array_set_size(numbers, first + !parameter_lists(&all, own));
        }
        if (numbers->len == first)
            g_array_append_val(numbers, own);
    }
    test->list = (struct view_parameter){(const double *)(void *)numbers->data, numbers->len};
    return numbers;
}

static void add_types(GArray *types, double first, double last)
{
    first = MAX(ceil(first), 0);
    last = MIN(floor(last), UINT32_MAX);
    if (first <= last)
        g_array_append_vals(types, &(struct paraver_type_range){(uint32_t)first, (uint32_t)last},
                            1);
}

/* Lets the reader leave out the types that cannot pass. */
static void narrow_types(struct filter *filter)
{
    const struct filter_test *test = &filter->rules.tests[FILTER_TYPE];
    const struct view_parameter *list = &test->list;
    filter->types = g_array_sized_new(false, false, sizeof(struct paraver_type_range), 1);
    bool is_narrowed = !filter->rules.either_type_or_value &&
                       (test->relation == PASS_NONE || test->relation == PASS_EQUAL ||
                        test->relation == PASS_RANGE);
    filter->tests_events = filter->rules.tests[FILTER_VALUE].relation != PASS_ALL ||
                           (!is_narrowed && test->relation != PASS_ALL);
    if (!is_narrowed)
        return;
    for (size_t index = 0; test->relation == PASS_EQUAL && index < list->count; index++)
        add_types(filter->types, list->values[index], list->values[index]);
    if (test->relation == PASS_RANGE && list->count)
        add_types(filter->types, list->values[0], list->count > 1 ? list->values[1] : UINT32_MAX);
    filter->records.types = (const struct paraver_type_range *)(void *)filter->types->data;
    filter->records.type_count = filter->types->len;
}

void filter_init(struct filter *filter, const struct view_window *window,
                 const struct objects *objects, unsigned streams)
{
    *filter = (struct filter){window->filter, window, objects, {streams}};
    struct view_filter *rules = &filter->rules;
    for (enum filter_subject subject = FILTER_TYPE; subject <= FILTER_VALUE; subject++)
        filter->numbers[subject] =
            renumber_by_labels(&rules->tests[subject], subject, objects->trace);
    /* Without values, the type alone decides. */
    if (!rules->tests[FILTER_VALUE].list.count) {
        rules->tests[FILTER_VALUE].relation = PASS_ALL;
        rules->either_type_or_value = false;
    }
    narrow_types(filter);
}

void filter_release(struct filter *filter)
{
    g_clear_pointer(&filter->numbers[0], g_array_unref);
    g_clear_pointer(&filter->numbers[1], g_array_unref);
    g_clear_pointer(&filter->types, g_array_unref);
}
