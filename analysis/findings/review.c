#include "analysis/findings/review.h"

#include "analysis/profile/efficiency.h"
#include "analysis/units.h"

enum {
    LEAST_SAVING_PARTS = 20, /* of the run */
    LEAST_SAVING_NS = 1000000,
    SAMPLED_BLOCKS = 16,
    EDGE_PARTS = 50,
    EDGE_STEPS = 12,
};

static void take_unfinished(struct review *review, const struct timeline_row *row,
                            struct row_facts *facts, struct call_block *block)
{
    const struct timeline *timeline = review->timeline;
    struct call_block_entry entry = row_block_entry(timeline, row, row->blocks.count - 1);
    call_block_read(block, timeline, &entry, PART_CALLS);
    struct call last =
        block->calls.count ? block->calls.items[block->calls.count - 1] : (struct call){0};
    uint32_t kind = timeline->sites[last.site].kind;
    last.begin_ns = MAX(last.begin_ns, review->selection->from_ns);
    last.end_ns = MIN(row->work_end_ns, review->selection->to_ns);
    if (last.begin_ns < last.end_ns && timeline_kind_is_mpi(timeline, kind)) {
        facts->unfinished = last;
        review->by_kind.items[kind].sum -= last.end_ns - last.begin_ns;
    }
}

static void add_row(struct review *review, struct totals *totals, uint32_t index)
{
    const struct timeline *timeline = review->timeline;
    struct timeline_row row = timeline_row(timeline, index);
    int64_t from_ns = MAX(row.work_begin_ns, review->selection->from_ns);
    int64_t to_ns = MIN(row.work_end_ns, review->selection->to_ns);
    if (from_ns >= to_ns)
        return;
    review->from_ns = MIN(review->from_ns, from_ns);
    review->to_ns = MAX(review->to_ns, to_ns);
    totals_clear(totals);
    totals_add_range(totals, timeline, &row, from_ns, to_ns, TOTALS_CALLS);
    struct row_facts facts = {index, row.rank, row.thread, to_ns - from_ns};
    for (size_t kind = 0; kind < totals->by_kind.count; kind++) {
        struct total total = totals->by_kind.items[kind];
        unsigned call_class = timeline->kinds[kind].call_class;
        facts.useful_ns -= total.sum;
        facts.poll_ns += call_class == CLASS_POLL ? total.sum : 0;
        facts.file_ns += review_is_file_access(timeline, (uint32_t)kind) ? total.sum : 0;
        facts.call_count += call_class == CLASS_POLL ? 0 : total.count;
        review->by_kind.items[kind].count += total.count;
        review->by_kind.items[kind].sum += total.sum;
    }
    if (row.ends_in_call && row.blocks.count)
        take_unfinished(review, &row, &facts, &totals->block);
    *VECTOR_ADD(review->rows) = facts;
}

bool review_is_file_access(const struct timeline *timeline, uint32_t kind)
{
    unsigned call_class = timeline->kinds[kind].call_class;
    return call_class == CLASS_FILE ||
           (call_class == CLASS_STATE && g_str_equal(timeline_kind_name(timeline, kind), "I/O"));
}

bool review_start(struct review *review, GError **error)
{
    const struct timeline *timeline = review->timeline;
    const struct selection *selection = review->selection;
    review->contexts.timeline = timeline;
    review->texts = g_string_chunk_new(256);
    struct efficiencies pop;
    if (!digest_get(&review->digest, timeline, selection, DIGEST_WAITS | DIGEST_DELAYS, error) ||
        !efficiencies_of(&pop, timeline, selection, error))
        return false;
    DIGEST_CHOOSE(review->digest.waits, selection, NULL);
    DIGEST_CHOOSE(review->digest.delays, selection, NULL);

    struct useful_time useful = pop.useful;
    review->measured_ns = useful.measured_ns;
    review->mean_useful_ns = useful.mean_ns;
    review->ideal_ns = pop.ideal_time.type ? pop.ideal_time.number : useful.measured_ns;
    review->least_saving_ns = MAX(useful.measured_ns / LEAST_SAVING_PARTS, LEAST_SAVING_NS);
    review->from_ns = INT64_MAX;
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        *VECTOR_ADD(review->by_kind) = (struct total){kind};
    CLEANUP(totals_release) struct totals totals = {0};
    for (guint index = 0; useful.measured_ns && index < selection->rows->len; index++)
        add_row(review, &totals, g_array_index(selection->rows, uint32_t, index));
    return true;
}

void review_release(struct review *review)
{
    digest_release(&review->digest);
    contexts_release(&review->contexts);
    g_free(review->rows.items);
    g_free(review->by_kind.items);
    for (size_t index = 0; index < review->findings.count; index++) {
        g_free(review->findings.items[index].evidence);
        g_free(review->findings.items[index].advice);
    }
    g_free(review->findings.items);
    g_clear_pointer(&review->texts, g_string_chunk_free);
}

void review_add(struct review *review, struct finding finding)
{
    finding.saving_ns = MIN(finding.saving_ns, review->measured_ns);
    finding.from_ns = MAX(finding.from_ns, review->from_ns);
    finding.to_ns = finding.to_ns ? MIN(finding.to_ns, review->to_ns) : review->to_ns;
    *VECTOR_ADD(review->findings) = finding;
}

const char *review_duration(struct review *review, double duration_ns)
{
    g_autofree char *text = units_format_duration((int64_t)duration_ns);
    return g_string_chunk_insert(review->texts, text);
}

struct search {
    const struct review *review;
    struct timeline_row row;
    const bool *is_marked;
    struct totals totals;
};

static int64_t marked_ns(struct search *search, int64_t to_ns)
{
    int64_t sum_ns = 0;
    totals_clear(&search->totals);
    totals_add_range(&search->totals, search->review->timeline, &search->row,
                     search->review->from_ns, to_ns, TOTALS_CALLS);
    for (size_t kind = 0; kind < search->totals.by_kind.count; kind++)
        sum_ns += search->is_marked[kind] ? search->totals.by_kind.items[kind].sum : 0;
    return sum_ns;
}

/* The two ends of a short stretch within which the calls' time comes to `wanted_ns`. */
static void find_edge(struct search *search, int64_t wanted_ns, int64_t *low_ns, int64_t *high_ns)
{
    *low_ns = search->review->from_ns;
    *high_ns = search->review->to_ns;
    for (int steps = EDGE_STEPS; steps && *high_ns - *low_ns > 1; steps--) {
        int64_t middle_ns = *low_ns + (*high_ns - *low_ns) / 2;
        *(marked_ns(search, middle_ns) < wanted_ns ? low_ns : high_ns) = middle_ns;
    }
}

struct whereabouts review_locate(const struct review *review, uint32_t row, const bool *is_marked)
{
    const struct timeline *timeline = review->timeline;
    struct search search = {review, timeline_row(timeline, row), is_marked};
    struct whereabouts found = {search.row.rank};
    int64_t whole_ns = marked_ns(&search, review->to_ns), unused, heaviest_ns = 0;
    find_edge(&search, whole_ns / EDGE_PARTS + 1, &found.from_ns, &unused);
    find_edge(&search, whole_ns - whole_ns / EDGE_PARTS, &unused, &found.to_ns);

    CLEANUP(int_map_release) struct int_map by_site = {0};
    struct call_block *block = &search.totals.block;
    uint64_t first = row_find_block(timeline, &search.row, found.from_ns), send_count = 0;
    uint64_t end =
        MIN(row_find_block(timeline, &search.row, found.to_ns) + 1, search.row.blocks.count);
    for (uint64_t at = first; at < end; at += (end - first) / SAMPLED_BLOCKS + 1) {
        struct call_block_entry entry = row_block_entry(timeline, &search.row, at);
        call_block_read(block, timeline, &entry, PART_CALLS | PART_TRANSFERS);
        for (size_t index = 0; index < block->calls.count; index++) {
            const struct call *call = &block->calls.items[index];
            int64_t *sum_ns = &int_map_get(&by_site, (uint64_t)call->site)->first;
            if (is_marked[timeline->sites[call->site].kind] &&
                (*sum_ns += call->end_ns - call->begin_ns) > heaviest_ns) {
                heaviest_ns = *sum_ns;
                found.site = (uint32_t)call->site;
            }
        }
        for (size_t index = 0; index < block->transfers.count; index++) {
            const struct transfer *transfer = &block->transfers.items[index];
            send_count += transfer->role <= ROLE_RECEIVE;
            found.small_share +=
                transfer->role <= ROLE_RECEIVE && transfer->size_bytes <= SMALL_MESSAGE_BYTES;
        }
    }
    found.small_share /= (double)MAX(send_count, 1);
    totals_release(&search.totals);
    return found;
}
