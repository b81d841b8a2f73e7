#include "analysis/views/inbox_sums.h"

#include "formats/message_tree.h"

struct inbox {
    struct row_sums *sums;
    const struct windows *windows;
    const struct table_plan *plan;
    const struct filter *filter;
};

bool inbox_sums_serve(const struct windows *windows, const struct view_table *table)
{
    const struct view_window *control = table->columns.window;
    return table->statistic->points && !table->planes.window && windows->trace->numbering &&
           !level_is_hardware(control->level) && window_origin(control)->filter.has_logical_times;
}

static void add_message(struct message_walk *walk, const struct message *message)
{
    const struct inbox *inbox = walk->data;
    const struct objects *objects = &inbox->windows->objects;
    const struct paraver_thread *threads = inbox->windows->trace->threads;
    const struct view_table *table = inbox->plan->table;
    uint32_t sender = message->sender_row, receiver = message->receiver_row;
    if (MAX(sender, receiver) >= objects->counts[LEVEL_THREAD]) {
        timeline_mark_damaged(walk->timeline);
        return;
    }
    bool is_of_sends = table->statistic->points == POINTS_SENT;
    struct foreign_message seen = {sender,
                                   receiver,
                                   threads[sender].cpu,
                                   threads[receiver].cpu,
                                   message->sent_ns,
                                   message->sent_ns,
                                   message->posted_ns,
                                   message->received_ns,
                                   message->size_bytes,
                                   message->tag};
    if (!objects->is_selected[LEVEL_THREAD][is_of_sends ? sender : receiver] ||
        !plan_holds(inbox->plan, inbox->windows,
                    is_of_sends ? message->sent_ns : message->received_ns) ||
        !filter_passes_message(inbox->filter, &seen))
        return;
    enum view_level level = table->columns.window->level;
    row_sums_add_message(inbox->sums, objects_above(objects, LEVEL_THREAD, receiver, level),
                         objects_above(objects, LEVEL_THREAD, sender, level), message->size_bytes);
}

void inbox_sums_add(struct row_sums *sums, const struct windows *windows,
                    const struct table_plan *plan, uint32_t rank)
{
    const struct view_table *table = plan->table;
    struct inbox inbox = {sums, windows, plan,
                          &windows->filters[window_origin(table->columns.window)->index]};
    if (table->statistic->points == POINTS_SENT || windows->objects.is_selected[LEVEL_TASK][rank])
        message_tree_walk(&(struct message_walk){windows->trace->timeline, plan->range.from_ns,
                                                 plan->range.to_ns, NULL, add_message, &inbox},
                          rank);
}
