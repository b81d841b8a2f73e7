#include "analysis/check/engines/report_store.h"

#include "merger/function_names.h"

const char *report_store_keep(struct report_store *store, const char *text)
{
    store->texts = store->texts ? store->texts : g_string_chunk_new(4096);
    return g_string_chunk_insert_const(store->texts, text);
}

void report_store_begin(struct report_store *store, const char *kind)
{
    *VECTOR_ADD(store->reports) =
        (struct engine_report){report_store_keep(store, kind), .count = 1};
    store->stack = NULL;
}

void report_store_add_part(struct report_store *store, const char *heading)
{
    struct engine_report *report = &store->reports.items[store->reports.count - 1];
    store->stack = NULL;
    if (report->part_count == MOST_REPORT_PARTS)
        return;
    store->stacks = store->stacks ? store->stacks : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(store->stacks, store->stack = g_new(struct report_frame, MOST_REPORT_FRAMES));
    report->parts[report->part_count++] =
        (struct report_part){report_store_keep(store, heading), store->stack};
}

void report_store_add_frame(struct report_store *store, struct report_frame frame)
{
    struct engine_report *report = &store->reports.items[store->reports.count - 1];
    struct report_part *part = store->stack ? &report->parts[report->part_count - 1] : NULL;
    g_autofree char *function = readable_name(frame.function);
    if (part && part->frame_count < MOST_REPORT_FRAMES)
        store->stack[part->frame_count++] = (struct report_frame){
            report_store_keep(store, frame.module), report_store_keep(store, function),
            report_store_keep(store, frame.file), frame.line, frame.column};
}

void report_store_release(struct report_store *store)
{
    g_free(store->reports.items);
    g_clear_pointer(&store->stacks, g_ptr_array_unref);
    g_clear_pointer(&store->texts, g_string_chunk_free);
}
