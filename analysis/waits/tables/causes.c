#include "analysis/profile/contexts.h"
#include "analysis/profile/sites.h"
#include "analysis/registry.h"
#include "analysis/waits/digest.h"

static int compare_delays(const void *left, const void *right)
{
    const struct delay *one = left, *other = right;
    int64_t keys[][2] = {{other->direct_ns + other->indirect_ns, one->direct_ns + one->indirect_ns},
                         {one->row, other->row},
                         {one->first_ns, other->first_ns}};
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static void add_code(struct table *table, struct contexts *contexts, const struct delay *delay)
{
    uint32_t frame = (uint32_t)delay->frame, depth = (uint32_t)delay->depth;
    uint32_t node = context_of_frame(contexts, frame);
    const char *name = context_function(contexts, context_caller(contexts, node, depth)).name;
    table_add(table, table_keep_text_if_any(table, frame ? name : ""));
    table_add(table, value_of_place(table, contexts->timeline,
                                    frame_caller_place(contexts->timeline, frame, depth)));
}

static struct value stack_of(struct table *table, struct contexts *contexts, uint32_t frame)
{
    g_autoptr(GString) stack = g_string_new(NULL);
    uint32_t node = context_of_frame(contexts, frame);
    if (frame)
        context_append_stack(
            contexts, context_caller(contexts, node, context_depth_of_own_code(contexts, node)),
            " > ", stack);
    return table_keep_text_if_any(table, stack->str);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct digest *digest = table->kept;
    CLEANUP(contexts_release) struct contexts contexts = {timeline};
    if (!digest) {
        if (!(digest = digest_keep_in(table, timeline, selection, DIGEST_DELAYS)))
            return;
        DIGEST_CHOOSE(digest->delays, selection, compare_delays);
    }
    for (size_t at = 0; at < digest->delays.count; at++) {
        const struct delay *delay = &digest->delays.items[at];
        struct timeline_row row = timeline_row(timeline, (uint32_t)delay->row);
        table_add(table, value_number(VALUE_ID, row.rank));
        table_add(table, value_number(VALUE_ID, row.thread));
        add_code(table, &contexts, delay);
        table_add(table, value_number(VALUE_TIME, delay->direct_ns + delay->indirect_ns));
        table_add(table, value_number(VALUE_TIME, delay->direct_ns));
        table_add(table, value_number(VALUE_TIME, delay->indirect_ns));
        table_add(table,
                  delay->site
                      ? value_text(timeline_kind_name(timeline, timeline->sites[delay->site].kind))
                      : (struct value){0});
        table_add(table,
                  value_of_place(table, timeline, place_of_site(timeline, (uint32_t)delay->site)));
        table_add(table, stack_of(table, &contexts, (uint32_t)delay->frame));
        table_offer_rows(table);
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"function", VALUE_TEXT, "what it ran more of than those who waited; estimated from samples"},
    {"line", VALUE_TEXT, "that function's busiest line, as file:line", COLUMN_NOTE},
    {"time_s", VALUE_TIME, "all the waiting that this caused, summed over threads"},
    {"direct_s", VALUE_TIME, "the part spent waiting for this thread itself"},
    {"indirect_s", VALUE_TIME, "the part spent waiting for others, whom it had held up"},
    {"call", VALUE_TEXT, "the call to which it came late"},
    SITE_COLUMN("where that was made"),
    {"stack", VALUE_TEXT, "the function with its callers, and what it calls", COLUMN_NOTE},
};

const struct analysis causes_analysis = {
    "causes", "The computing that chains of waits go back to, the most costly first",
    columns,  G_N_ELEMENTS(columns),
    fill,
};
