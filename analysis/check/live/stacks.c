#include "analysis/check/live/stacks.h"

#include "analysis/check/check.h"
#include "analysis/check/live/unwind.h"
#include "analysis/check/owners.h"
#include "analysis/words.h"
#include "merger/progress.h"

#include <inttypes.h>

static const struct column columns[] = {
    {"group", VALUE_ID, "its number, from 1"},
    {"ranks", VALUE_TEXT, "those that have a thread with this stack"},
    {"threads", VALUE_COUNT, "how many threads have it"},
    {"frame", VALUE_ID, "0 for the innermost"},
    {"function", VALUE_TEXT, "the frame's function"},
    {"file", VALUE_TEXT, "its source file"},
    {"line", VALUE_ID, "the line there"},
};

struct group {
    VECTOR(struct problem_frame) frames;
    VECTOR(int32_t) ranks; /* once for each thread */
};

static void group_free(void *data)
{
    struct group *group = data;
    g_free(group->frames.items);
    g_free(group->ranks.items);
    g_free(group);
}

static enum owner owner_at(const struct live_stack *stack, size_t depth)
{
    const struct live_frame *frame = &stack->frames.items[depth];
    return owner_of(frame->module->path, frame->symbol->file ? frame->symbol->file : "");
}

/* The outermost MPI call in the frames before `*end`, which then becomes the frame after it. */
static const char *find_call(const struct live_stack *stack, size_t *end)
{
    const char *call = NULL;
    for (size_t depth = 0, count = *end; depth < count; depth++) {
        for (const struct symbol *symbol = stack->frames.items[depth].symbol; symbol;
             symbol = symbol->inlined_into) {
            const char *name = symbol->function ? strstr(symbol->function, "MPI_") : NULL;
            if (name && owner_at(stack, depth) == OWNER_MPI) {
                call = name;
                *end = depth + 1;
            }
        }
    }
    return call;
}

static bool is_in_runtime(const struct live_stack *stack, size_t depth)
{
    const char *path = stack->frames.items[depth].module->path;
    return (owner_at(stack, depth) != OWNER_USER && owner_at(stack, depth) != OWNER_LIBRARY) ||
           strstr(path, "/libc.so") || *path == '[';
}

static void add_callers(struct group *group, const struct live_stack *stack, size_t first)
{
    for (size_t depth = first; depth < stack->frames.count; depth++) {
        for (const struct symbol *symbol = stack->frames.items[depth].symbol;
             symbol && !is_in_runtime(stack, depth); symbol = symbol->inlined_into) {
            if (g_strcmp0(symbol->function, "_start") != 0)
                *VECTOR_ADD(group->frames) =
                    (struct problem_frame){symbol->function, symbol->file, symbol->line};
        }
    }
}

/* Ranks that wait in one call poll in many places, so all inside a runtime counts as one frame. A
 * thread with neither the user's code nor an MPI call is a helper, and gets no frames. */
static void outline(struct group *group, const struct live_stack *stack)
{
    size_t own = 0, count = stack->frames.count;
    while (own < count && owner_at(stack, own) != OWNER_USER)
        own++;
    bool has_own = own < count;
    const char *callee = find_call(stack, &own);
    if (!callee && !has_own && !stack->is_main)
        return;
    if (!callee) {
        for (own = 0; own < count && is_in_runtime(stack, own); own++) {
            for (const struct symbol *symbol = stack->frames.items[own].symbol; symbol;
                 symbol = symbol->inlined_into)
                callee = symbol->function;
        }
    }
    if (callee || !count)
        *VECTOR_ADD(group->frames) =
            (struct problem_frame){count ? callee : "(it did not stop to be read)"};
    add_callers(group, stack, own);
}

static int compare_sizes(const void *left, const void *right)
{
    return order_of((int64_t)(*(struct group *const *)left)->ranks.count,
                    (int64_t)(*(struct group *const *)right)->ranks.count);
}

static GPtrArray *group_stacks(const struct live_stacks *stacks)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    CLEANUP(int_map_release) struct int_map places = {0};
    for (size_t at = 0; at < stacks->list.count; at++) {
        struct group *own = g_new0(struct group, 1);
        outline(own, &stacks->list.items[at]);
        uint64_t key = 0;
        for (size_t depth = 0; depth < own->frames.count; depth++) {
            const struct problem_frame *frame = &own->frames.items[depth];
            key = hash_text(frame->function, hash_text(frame->file, key + frame->line));
        }
        struct int_map_entry *place = int_map_get(&places, key / 2);
        if (place->first) {
            group_free(own);
        } else {
            g_ptr_array_add(groups, own);
            place->first = groups->len;
        }
        struct group *group = groups->pdata[place->first - 1];
        *VECTOR_ADD(group->ranks) = (int32_t)stacks->list.items[at].rank;
    }
    g_ptr_array_sort(groups, compare_sizes);
    return groups;
}

static struct value keep_if_any(struct table *table, const char *text)
{
    g_autofree char *plain = printable_text(text ? text : "", -1);
    return table_keep_text_if_any(table, plain);
}

static void add_rows(struct table *table, const struct live_stacks *stacks)
{
    g_autoptr(GPtrArray) groups = group_stacks(stacks);
    *table = TABLE_OF(columns);
    for (guint at = 0, number = 0; at < groups->len; at++) {
        struct group *group = groups->pdata[at];
        g_autofree char *ranks = words_of_ranks(group->ranks.items, group->ranks.count);
        number += group->frames.count > 0;
        for (size_t depth = 0; depth < group->frames.count; depth++) {
            const struct problem_frame *frame = &group->frames.items[depth];
            TABLE_ADD_ROW(table, value_number(VALUE_ID, number), table_keep_text(table, ranks),
                          value_number(VALUE_COUNT, (int64_t)group->ranks.count),
                          value_number(VALUE_ID, (int64_t)depth),
                          keep_if_any(table, frame->function), keep_if_any(table, frame->file),
                          value_if(frame->line, VALUE_ID, frame->line));
        }
    }
}

bool running_stacks_fill(struct table *table, const char *recording, const char *chosen_ranks,
                         const struct merge_observer *observer, GError **error)
{
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    CLEANUP(live_stacks_release) struct live_stacks stacks = {0};
    if (!recording_folder_find(&folder, recording, observer, error))
        return false;
    g_autofree bool *is_chosen = selection_parse_ranks(chosen_ranks, folder.rank_count, error);
    g_autoptr(GArray) unread = g_array_new(false, false, sizeof(int32_t));
    g_autoptr(GError) cause = NULL;
    bool is_cause_near = false;
    for (uint32_t rank = 0; is_chosen && rank < folder.rank_count; rank++) {
        CLEANUP(rank_process_release) struct rank_process process = {0};
        g_autoptr(GError) failure = NULL;
        if (!is_chosen[rank] || (rank_process_find(&process, &folder, rank, &failure) &&
                                 live_stacks_add(&stacks, &process, rank, &failure)))
            continue;
        g_array_append_val(unread, rank);
        if (!cause || (!is_cause_near && !process.is_far)) {
            g_clear_error(&cause);
            cause = g_steal_pointer(&failure);
            is_cause_near = !process.is_far;
        }
    }
    if (!stacks.list.count)
        return is_chosen && fail(error, "%s: no rank can be read here: %s", folder.path,
                                 cause ? cause->message : "the job has ended");
    g_autofree char *ranks = words_of_ranks((int32_t *)unread->data, unread->len);
    if (cause)
        observer_note(observer, "left out: %s, as %s", ranks, cause->message);
    live_stacks_resolve(&stacks);
    add_rows(table, &stacks);
    return true;
}

void running_stacks_write_text(const struct table *table, FILE *out)
{
    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *ranks = table_cell(table, row, "ranks").text;
        int64_t thread_count = table_cell(table, row, "threads").number;
        g_autofree char *place = problem_frame_words(table, row);
        if (!table_cell(table, row, "frame").number)
            fprintf(out, "%sRank%s %s (%" PRId64 " thread%s):\n", row ? "\n" : "",
                    strpbrk(ranks, ",-") ? "s" : "", ranks, thread_count,
                    thread_count > 1 ? "s" : "");
        fprintf(out, "  %s\n", place);
    }
}
