#include "analysis/profile/sites.h"
#include "analysis/registry.h"
#include "analysis/waits/digest.h"

static const char *const kind_names[WAIT_KINDS] = {
    "late_sender",    "late_receiver", "collective",  "one_sided",
    "openmp_barrier", "openmp_idle",   "openmp_lock",
};

static int compare_sums(const void *left, const void *right)
{
    const struct wait_sum *one = left, *other = right;
    int64_t keys[][2] = {{other->time_ns, one->time_ns},
                         {one->row, other->row},
                         {one->first_ns, other->first_ns},
                         {one->cause_rank, other->cause_rank}};
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct digest *digest = table->kept;
    if (!digest) {
        if (!(digest = digest_keep_in(table, timeline, selection, DIGEST_WAITS)))
            return;
        DIGEST_CHOOSE(digest->waits, selection, compare_sums);
    }
    g_autofree struct value *sites = g_new0(struct value, timeline->site_count);
    for (size_t at = 0; at < digest->waits.count; at++) {
        const struct wait_sum *sum = &digest->waits.items[at];
        struct timeline_row row = timeline_row(timeline, (uint32_t)sum->row);
        if (!sites[sum->site].type)
            sites[sum->site] =
                value_of_place(table, timeline, place_of_site(timeline, (uint32_t)sum->site));
        table_add(table, value_text(kind_names[sum->kind]));
        table_add(table, value_number(VALUE_ID, row.rank));
        table_add(table, value_text(timeline_kind_name(timeline, timeline->sites[sum->site].kind)));
        table_add(table, sites[sum->site]);
        table_add(table, value_number(VALUE_TIME, sum->time_ns));
        table_add(table, value_if(sum->cause_rank >= 0, VALUE_ID, sum->cause_rank));
        table_add(table, value_number(VALUE_ID, row.thread));
        table_add(table, value_number(VALUE_COUNT, sum->count));
        table_add(table, value_if(sum->kind == WAIT_LATE_SENDER, VALUE_TIME, sum->wrong_order_ns));
        table_offer_rows(table);
    }
}

static const struct column columns[] = {
    {"kind", VALUE_TEXT,
     "late_sender, late_receiver, collective, one_sided, openmp_barrier, openmp_idle or "
     "openmp_lock"},
    RANK_COLUMN,
    {"call", VALUE_TEXT, "in which it waited"},
    SITE_COLUMN("where that was made"),
    {"time_s", VALUE_TIME, "from the start of the call to the start of the one that it waited for"},
    {"cause_rank", VALUE_ID, "the rank that came last; empty for the lesser ones of very many"},
    THREAD_COLUMN,
    {"count", VALUE_COUNT, "how many calls waited"},
    {"wrong_order_s", VALUE_TIME, "the part for which the next message to be received was older"},
};

const struct analysis waits_analysis = {
    "waits", "Who waited for whom, the longest first", columns, G_N_ELEMENTS(columns), fill,
};
