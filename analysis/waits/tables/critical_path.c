#include "analysis/profile/contexts.h"
#include "analysis/registry.h"
#include "analysis/waits/digest.h"

struct line {
    int64_t row;
    int64_t time_ns;
    const char *name;
};

static int compare_lines(const void *left, const void *right)
{
    const struct line *one = left, *other = right;
    int64_t keys[][2] = {{other->time_ns, one->time_ns}, {one->row, other->row}};
    int order = compare_keys(keys, G_N_ELEMENTS(keys));
    return order ? order : strcmp(one->name, other->name);
}

static const char *name_of(struct contexts *contexts, const struct path_part *part)
{
    if (part->kind != KIND_COMPUTING)
        return timeline_kind_name(contexts->timeline, (uint32_t)part->kind);
    uint32_t node = context_of_frame(contexts, (uint32_t)part->frame);
    return part->frame
               ? context_function(contexts, context_caller(contexts, node, (uint32_t)part->depth))
                     .name
               : "";
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(digest_release) struct digest digest = {0};
    CLEANUP(contexts_release) struct contexts contexts = {timeline};
    if (!digest_get(&digest, timeline, selection, DIGEST_PATH, &table->failure))
        return;
    VECTOR(struct line) lines = {0};
    int64_t whole_ns = 0;
    for (size_t at = 0; at < digest.path.count; at++) {
        const struct path_part *part = &digest.path.items[at];
        struct line new = {part->row, part->time_ns, name_of(&contexts, part)};
        size_t same = lines.count;
        while (same &&
               lines.items[same - 1].row == new.row &&lines.items[same - 1].name != new.name)
            same--;
        if (same && lines.items[same - 1].row == new.row)
            lines.items[same - 1].time_ns += new.time_ns;
        else if (new.time_ns)
            *VECTOR_ADD(lines) = new;
        whole_ns += part->time_ns;
    }
    DIGEST_CHOOSE(lines, selection, compare_lines);
    for (size_t at = 0; lines.items && at < lines.count; at++) {
        struct timeline_row row = timeline_row(timeline, (uint32_t)lines.items[at].row);
        table_add(table, value_number(VALUE_ID, row.rank));
        table_add(table, value_number(VALUE_ID, row.thread));
        table_add(table, table_keep_text_if_any(table, lines.items[at].name));
        table_add(table, value_number(VALUE_TIME, lines.items[at].time_ns));
        table_add(table, value_ratio((double)lines.items[at].time_ns, (double)whole_ns));
    }
    g_free(lines.items);
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"function", VALUE_TEXT,
     "with the system libraries that it calls, or an MPI call; empty without samples"},
    {"time_s", VALUE_TIME, "on the path; a thread's sum is exact, and its split is estimated"},
    {"share", VALUE_RATIO, "of the whole path"},
};

const struct analysis critical_path_analysis = {
    "critical_path",
    "The chain of work that sets the run's length, the largest parts first",
    columns,
    G_N_ELEMENTS(columns),
    fill,
};
