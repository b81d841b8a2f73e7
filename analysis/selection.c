#include "analysis/selection.h"

#include "analysis/units.h"
#include "formats/error.h"
#include "merger/open.h"

#include <inttypes.h>

struct rank_range {
    uint32_t first;
    uint32_t last;
};

static bool parse_rank(char *text, uint32_t *rank)
{
    guint64 number = 0;
    bool is_rank = g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, INT32_MAX, &number, NULL);
    *rank = (uint32_t)number;
    return is_rank;
}

static bool parse_ranks(const char *text, GArray *ranges, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    bool is_list = *items != NULL;
    for (char **item = items; is_list && *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        struct rank_range range = {0};
        is_list = *ends && parse_rank(ends[0], &range.first) &&
                  parse_rank(ends[ends[1] != NULL], &range.last) && range.first <= range.last;
        g_array_append_val(ranges, range);
    }
    return is_list ||
           fail(error, "--ranks: '%s' is not a list of ranks; write it like 0-3,8", text);
}

static bool parse_time(const char *option, const char *text, int64_t *time_ns, GError **error)
{
    if (!text || units_parse_time(text, time_ns, error))
        return true;
    g_prefix_error(error, "%s: ", option);
    return false;
}

static bool parse_text(struct selection *selection, const struct selection_text *text,
                       GArray *ranges, GError **error)
{
    *selection = (struct selection){.to_ns = INT64_MAX};
    if (!parse_time("--from", text->from, &selection->from_ns, error) ||
        !parse_time("--to", text->to, &selection->to_ns, error))
        return false;
    if (selection->from_ns >= selection->to_ns)
        return fail(error, "--to %s is not later than --from %s", text->to,
                    text->from ? text->from : "0");
    return !text->ranks || parse_ranks(text->ranks, ranges, error);
}

bool selection_check_text(const struct selection_text *text, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct rank_range));
    struct selection unused;
    return parse_text(&unused, text, ranges, error);
}

static int compare_ranges(const void *left, const void *right)
{
    return (int)((const struct rank_range *)left)->first -
           (int)((const struct rank_range *)right)->first;
}

/* Sorts them, and makes all ranks of none. */
static bool fit_ranges(GArray *ranges, uint32_t rank_count, GError **error)
{
    if (!ranges->len)
        g_array_append_vals(ranges, &(struct rank_range){0, rank_count - 1}, 1);
    g_array_sort(ranges, compare_ranges);
    for (guint index = 0; index < ranges->len; index++) {
        uint32_t last = g_array_index(ranges, struct rank_range, index).last;
        if (last >= rank_count)
            return fail(error,
                        "--ranks: there is no rank %" PRIu32 "; the run has ranks 0 to %" PRIu32,
                        last, rank_count - 1);
    }
    return true;
}

bool *selection_parse_ranks(const char *text, uint32_t rank_count, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct rank_range));
    if ((text && !parse_ranks(text, ranges, error)) || !fit_ranges(ranges, rank_count, error))
        return NULL;
    bool *is_chosen = g_new0(bool, rank_count);
    for (guint index = 0; index < ranges->len; index++) {
        struct rank_range range = g_array_index(ranges, struct rank_range, index);
        memset(is_chosen + range.first, true, range.last - range.first + 1);
    }
    return is_chosen;
}

bool selection_parse(struct selection *selection, const struct selection_text *text,
                     const struct timeline *timeline, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct rank_range));
    if (!parse_text(selection, text, ranges, error))
        return false;
    if (selection->from_ns >= timeline->header.duration_ns) {
        g_autofree char *duration = units_format_duration(timeline->header.duration_ns);
        return fail(error, "--from %s is past the end of the run, which took %s", text->from,
                    duration);
    }
    selection->to_ns = MIN(selection->to_ns, timeline->header.duration_ns);

    if (!fit_ranges(ranges, timeline->rank_count, error))
        return false;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t index = 0, rank = 0; index < ranges->len; index++) {
        struct rank_range range = g_array_index(ranges, struct rank_range, index);
        for (rank = MAX(rank, range.first); rank <= range.last; rank++, selection->rank_count++) {
            struct timeline_rank record = timeline_rank(timeline, rank);
            for (uint32_t row = record.first_row; row < record.first_row + record.row_count; row++)
                g_array_append_val(rows, row);
        }
    }
    if (!timeline_check(timeline, error))
        return false;
    selection->rows = g_steal_pointer(&rows);
    return true;
}

void selection_release(struct selection *selection)
{
    g_clear_pointer(&selection->rows, g_array_unref);
}

const struct merge_observer *selection_observer(const struct selection *selection)
{
    static const struct merge_observer silent;
    return selection->observer ? selection->observer : &silent;
}
