#include "analysis/picture/search.h"

#include "analysis/profile/sites.h"
#include "formats/totals.h"
#include "merger/progress.h"

enum {
    BLOCKS_PER_SCAN = 8,
    FIRST_PARTS = 4096, /* of the span; each further look is four times as long */
};

struct hunt {
    const struct search *search;
    struct span span; /* it closes in on what has been found */
    struct stroke found;
    bool *is_wanted_site;
    bool *is_wanted_kind;
    struct totals totals;
    struct int_map verdicts;
};

static bool is_match(const struct search *search, const char *name)
{
    return !search->text || (search->needs_whole_name ? g_str_equal(name, search->text)
                                                      : strcasestr(name, search->text) != NULL);
}

static bool is_nearer(const struct hunt *hunt, int64_t begin_ns, int64_t end_ns)
{
    return begin_ns < hunt->span.to_ns &&
           (hunt->search->may_begin_earlier ? end_ns - 1 : begin_ns) >= hunt->span.from_ns;
}

static void keep(struct hunt *hunt, struct stroke stroke)
{
    hunt->found = stroke;
    if (hunt->search->backward)
        hunt->span.from_ns = stroke.begin_ns + 1;
    else
        hunt->span.to_ns = stroke.begin_ns;
}

static void scan_block(struct hunt *hunt, uint32_t row, const struct call_block_entry *entry)
{
    struct call_block *block = &hunt->totals.block;
    call_block_read(block, hunt->search->timeline, entry, PART_CALLS);
    for (size_t index = 0; index < block->calls.count; index++) {
        const struct call *call = &block->calls.items[index];
        if (hunt->is_wanted_site[call->site] && is_nearer(hunt, call->begin_ns, call->end_ns))
            keep(hunt, (struct stroke){row, call->begin_ns, call->end_ns});
    }
}

static bool has_wanted_kind(struct hunt *hunt, const struct timeline_row *row, int64_t from_ns,
                            int64_t to_ns)
{
    totals_clear(&hunt->totals);
    totals_add_range(&hunt->totals, hunt->search->timeline, row, from_ns, to_ns, TOTALS_CALLS);
    bool has_any = false;
    for (size_t kind = 0; kind < hunt->totals.by_kind.count; kind++)
        has_any |= hunt->is_wanted_kind[kind] && hunt->totals.by_kind.items[kind].count;
    return has_any;
}

/* The stored totals tell which halves have no such call. */
static void search_blocks(struct hunt *hunt, uint32_t number, const struct timeline_row *row,
                          uint64_t first, uint64_t count)
{
    const struct timeline *timeline = hunt->search->timeline;
    struct call_block_entry entry = row_block_entry(timeline, row, first);
    int64_t end_ns = row_block_entry(timeline, row, first + count - 1).end_ns;
    if (entry.begin_ns >= hunt->span.to_ns || end_ns <= hunt->span.from_ns ||
        *hunt->search->cancel ||
        (count > BLOCKS_PER_SCAN && !has_wanted_kind(hunt, row, entry.begin_ns, end_ns)))
        return;
    if (count == 1)
        scan_block(hunt, number, &entry);
    for (int turn = 0; count > 1 && turn < 2; turn++) {
        bool is_later = turn != hunt->search->backward;
        search_blocks(hunt, number, row, first + is_later * (count / 2),
                      is_later ? count - count / 2 : count / 2);
    }
}

static bool mark_wanted_sites(struct hunt *hunt, bool by_class)
{
    const struct search *search = hunt->search;
    const struct timeline *timeline = search->timeline;
    CLEANUP(table_release) struct table texts = {0};
    bool has_any = false;
    for (uint32_t site = 1; site < timeline->site_count; site++) {
        uint32_t kind = timeline->sites[site].kind;
        bool is_wanted = is_match(search, kind_title(timeline, kind, by_class));
        if (!is_wanted && !search->needs_whole_name) {
            struct timeline_place place = place_of_site(timeline, site);
            is_wanted = is_match(search, timeline_text(timeline, place.function)) ||
                        is_match(search, text_or(value_of_place(&texts, timeline, place), ""));
        }
        has_any |= hunt->is_wanted_site[site] = is_wanted;
        hunt->is_wanted_kind[kind] |= is_wanted;
    }
    return has_any;
}

struct stroke search_calls(const struct search *search, bool by_class)
{
    const struct timeline *timeline = search->timeline;
    g_autofree bool *marks = g_new0(bool, (size_t)timeline->site_count + timeline->kind_count);
    struct hunt hunt = {search, search->span, {0}, marks, marks + timeline->site_count};
    struct progress progress = {search->observer};
    uint32_t count = mark_wanted_sites(&hunt, by_class) ? search->rows.count : 0;
    progress_begin(&progress, "searching", count);
    for (uint32_t at = 0; at < count && !*search->cancel; at++, progress_advance(&progress, 1)) {
        struct timeline_row row = timeline_row(timeline, search->rows.rows[at]);
        uint64_t first = row_find_block(timeline, &row, hunt.span.from_ns);
        uint64_t end = MIN(row_find_block(timeline, &row, hunt.span.to_ns) + 1, row.blocks.count);
        if (first < end && has_wanted_kind(&hunt, &row, 0, timeline->header.duration_ns))
            search_blocks(&hunt, search->rows.rows[at], &row, first, end - first);
    }
    totals_release(&hunt.totals);
    return hunt.found;
}

static void take(struct stroke_reader *reader, const struct stroke *stroke)
{
    struct hunt *hunt = reader->data;
    if (!is_nearer(hunt, stroke->begin_ns, stroke->end_ns) ||
        stroke->begin_ns >= reader->span.to_ns || stroke->end_ns <= reader->span.from_ns)
        return;
    struct int_map_entry *verdict =
        int_map_get(&hunt->verdicts, reader->source->name ? stroke->code : 0);
    if (!verdict->first++) {
        g_autofree char *name =
            reader->source->name ? reader->source->name(reader->source, stroke->code) : NULL;
        verdict->second = is_match(hunt->search, name ? name : "");
    }
    if (verdict->second)
        keep(hunt, *stroke);
}

struct stroke search_strokes(const struct search *search, struct stroke_source *source)
{
    struct hunt hunt = {search, search->span};
    CLEANUP(stroke_reader_release)
    struct stroke_reader reader = {source, .cancel = search->cancel, take, &hunt};
    struct span left = {MAX(search->span.from_ns, 0),
                        MIN(search->span.to_ns, search->timeline->header.duration_ns)};
    int64_t step_ns =
        (left.to_ns - left.from_ns) / (search->may_begin_earlier ? 1 : FIRST_PARTS) + 1;
    for (; left.from_ns < left.to_ns && !hunt.found.end_ns; step_ns *= 4) {
        step_ns = MIN(step_ns, left.to_ns - left.from_ns);
        reader.span = left;
        if (search->backward)
            left.to_ns = reader.span.from_ns = left.to_ns - step_ns;
        else
            left.from_ns = reader.span.to_ns = left.from_ns + step_ns;
        strokes_read(&reader, search->rows);
    }
    int_map_release(&hunt.verdicts);
    return hunt.found;
}
