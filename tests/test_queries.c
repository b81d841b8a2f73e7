/* Every indexed query against a plain scan of the calls that the run was made from. */
#include "analysis/picture/message_lines.h"
#include "analysis/picture/search.h"
#include "analysis/picture/step.h"
#include "analysis/picture/strip.h"
#include "analysis/registry.h"
#include "tests/support/random_run.h"
#include "tests/support/test.h"

enum {
    RANGES_PER_RUN = 25,
};

/* Deep rows; many rows; more kinds than a cell has bits for. */
static struct random_run runs[3];
static GRand *random_source;

struct range {
    int64_t from_ns;
    int64_t to_ns;
};

static const struct true_call *call_at(const struct random_run *run, uint32_t rank, guint index)
{
    return &g_array_index(run->calls[rank], struct true_call, index);
}

/* Of any length from the whole run down, and mostly where something happens. */
static struct range random_range(const struct random_run *run)
{
    int64_t duration_ns = run->scratch.timeline->header.duration_ns;
    gint32 some_call = g_rand_int_range(random_source, 0, (gint32)run->calls[0]->len);
    int64_t reach_ns = 1 + (duration_ns >> g_rand_int_range(random_source, 0, 26));
    int64_t from_ns = call_at(run, 0, (guint)some_call)->begin_ns - reach_ns / 2;
    return (struct range){MAX(from_ns, 0), MIN(from_ns + reach_ns + 1, duration_ns)};
}

static int64_t overlap_ns(int64_t begin_ns, int64_t end_ns, struct range range)
{
    return MAX(MIN(end_ns, range.to_ns) - MAX(begin_ns, range.from_ns), 0);
}

static void for_each_range(void (*check)(const struct random_run *run, struct range range))
{
    for (size_t index = 0; index < G_N_ELEMENTS(runs); index++) {
        check(&runs[index], (struct range){0, runs[index].scratch.timeline->header.duration_ns});
        /* A row keeps its first and its last call apart. */
        const struct true_call *first = call_at(&runs[index], 0, 0);
        const struct true_call *last = call_at(&runs[index], 0, runs[index].calls[0]->len - 1);
        check(&runs[index], (struct range){first->end_ns, last->begin_ns});
        check(&runs[index], (struct range){first->end_ns - 1, last->begin_ns + 1});
        for (int round = 0; round < RANGES_PER_RUN; round++)
            check(&runs[index], random_range(&runs[index]));
        g_assert_true(timeline_check(runs[index].scratch.timeline, NULL));
    }
}

static struct table table_of(const char *name, const struct random_run *run, struct range range)
{
    CLEANUP(selection_release) struct selection selection = {0};
    struct table table = {0};
    g_assert_true(
        selection_parse(&selection, &(struct selection_text){0}, run->scratch.timeline, NULL));
    selection.from_ns = range.from_ns;
    selection.to_ns = range.to_ns;
    g_assert_true(
        analysis_run(analysis_find(name, NULL), run->scratch.timeline, &selection, &table, NULL));
    return table;
}

static void check_calls(const struct random_run *run, struct range range)
{
    CLEANUP(table_release) struct table table = table_of("calls", run, range);
    size_t expected_rows = 0;
    for (uint32_t rank = 0; rank < run->scratch.rank_count; rank++) {
        int64_t counts[TAPE_CALL_COUNT] = {0}, times_ns[TAPE_CALL_COUNT] = {0};
        for (guint index = 0; index < run->calls[rank]->len; index++) {
            const struct true_call *call = call_at(run, rank, index);
            counts[call->id] += call->begin_ns >= range.from_ns && call->begin_ns < range.to_ns;
            times_ns[call->id] += overlap_ns(call->begin_ns, call->end_ns, range);
        }
        for (enum tape_call_id id = 0; id < TAPE_CALL_COUNT; id++) {
            g_autofree char *name = tape_call_name(id);
            for (size_t row = 0; times_ns[id]; row++) {
                g_assert_cmpuint(row, <, table_row_count(&table));
                const struct value *values = table_row(&table, row);
                if (values[0].number == rank && g_str_equal(values[1].text, name)) {
                    g_assert_cmpint(values[2].number, ==, counts[id]);
                    g_assert_cmpint(values[3].number, ==, times_ns[id]);
                    expected_rows++;
                    break;
                }
            }
        }
    }
    g_assert_cmpuint(table_row_count(&table), ==, expected_rows);
}

static void check_messages(const struct random_run *run, struct range range)
{
    size_t rank_count = run->scratch.rank_count, row = 0;
    g_autofree int64_t *counts = g_new0(int64_t, rank_count * rank_count);
    g_autofree int64_t *sizes = g_new0(int64_t, rank_count * rank_count);
    for (guint index = 0; index < run->messages->len; index++) {
        struct message message = g_array_index(run->messages, struct message, index);
        if (message.sent_ns >= range.from_ns && message.sent_ns < range.to_ns) {
            counts[message.sender_row * rank_count + message.receiver_row]++;
            sizes[message.sender_row * rank_count + message.receiver_row] += message.size_bytes;
        }
    }
    CLEANUP(table_release) struct table table = table_of("messages", run, range);
    for (size_t pair = 0; pair < rank_count * rank_count; pair++) {
        if (!counts[pair])
            continue;
        g_assert_cmpuint(row, <, table_row_count(&table));
        const struct value *values = table_row(&table, row++);
        g_assert_cmpuint(values[0].number * rank_count + values[1].number, ==, pair);
        g_assert_cmpint(values[2].number, ==, counts[pair]);
        g_assert_cmpint(values[3].number, ==, sizes[pair]);
    }
    g_assert_cmpuint(table_row_count(&table), ==, row);
}

static void spread(int64_t *times_ns, const struct timeline *timeline, const struct strip *strip,
                   uint32_t kind, int64_t begin_ns, int64_t end_ns)
{
    for (int64_t bin = MAX(begin_ns >> strip->grid.shift, strip->grid.first_bin);
         bin < strip->grid.first_bin + strip->grid.bin_count && bin << strip->grid.shift < end_ns;
         bin++)
        times_ns[(bin - strip->grid.first_bin) * timeline->kind_count + kind] +=
            overlap_ns(begin_ns, end_ns,
                       (struct range){bin << strip->grid.shift, (bin + 1) << strip->grid.shift});
}

static void check_cell(const struct timeline *timeline, struct cell cell, const int64_t *times_ns)
{
    uint64_t present = 0;
    int64_t all_ns = 0, call_ns = 0;
    uint32_t dominant = 0, top_call = 0;
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++) {
        if (!times_ns[kind])
            continue;
        present |= 1ULL << timeline->kinds[kind].present_bit;
        all_ns += times_ns[kind];
        call_ns += kind >= KIND_FIRST_CALL ? times_ns[kind] : 0;
        dominant = times_ns[kind] > times_ns[dominant] ? kind : dominant;
        if (kind >= KIND_FIRST_CALL && (!top_call || times_ns[kind] > times_ns[top_call]))
            top_call = kind;
    }
    g_assert_cmphex(cell.present, ==, present);
    g_assert_cmpuint(cell_dominant(cell), ==, dominant);
    g_assert_cmpuint(cell.top_call, ==, top_call);
    g_assert_cmpint(cell.call_share, ==, (call_ns * SHARE_FULL + all_ns - 1) / MAX(all_ns, 1));
}

static void check_lane(const struct random_run *run, const struct strip *strip, uint32_t level,
                       uint32_t lane)
{
    const struct timeline *timeline = run->scratch.timeline;
    g_autofree int64_t *times_ns =
        g_new0(int64_t, (size_t)strip->grid.bin_count * timeline->kind_count);
    uint32_t kinds[TAPE_CALL_COUNT];
    for (enum tape_call_id id = 0; id < TAPE_CALL_COUNT; id++)
        kinds[id] = kind_of_call(timeline, id);
    for (uint32_t rank = 0; rank < run->scratch.rank_count; rank++) {
        if (rank >> (GROUP_SHIFT * level) != lane)
            continue;
        int64_t now_ns = 0;
        for (guint index = 0; index < run->calls[rank]->len; index++) {
            const struct true_call *call = call_at(run, rank, index);
            spread(times_ns, timeline, strip, KIND_COMPUTING, now_ns, call->begin_ns);
            spread(times_ns, timeline, strip, kinds[call->id], call->begin_ns, call->end_ns);
            now_ns = call->end_ns;
        }
        spread(times_ns, timeline, strip, KIND_UNRECORDED, now_ns, timeline->header.duration_ns);
    }
    for (size_t bin = 0; bin < strip->grid.bin_count; bin++)
        check_cell(timeline, strip->cells[lane * strip->grid.bin_count + bin],
                   times_ns + bin * timeline->kind_count);
}

static void check_strips(const struct random_run *run, struct range range)
{
    const struct timeline *timeline = run->scratch.timeline;
    CLEANUP(strip_release) struct strip exact = {0};
    CLEANUP(strip_release) struct strip coarse = {0};
    for (uint32_t level = 0; level <= lane_top_level(timeline->row_count); level++) {
        struct strip_request request = {range.from_ns, range.to_ns,    300, level, 0,
                                        UINT32_MAX,    STRIP_NO_BUDGET};
        strip_query(timeline, &request, &exact);
        g_assert_true(exact.is_exact);
        g_assert_cmpuint(exact.lane_count, ==, lane_count_at(timeline->row_count, level));
        g_assert_cmpuint(exact.grid.bin_count, <=, 301);
        g_assert_cmpint(exact.grid.first_bin << exact.grid.shift, <=, range.from_ns);
        g_assert_cmpint((exact.grid.first_bin + exact.grid.bin_count) << exact.grid.shift, >=,
                        range.to_ns);
        for (uint32_t lane = 0; lane < exact.lane_count; lane++)
            check_lane(run, &exact, level, lane);

        /* An answer from the index alone may be wider, but hides nothing. */
        request.call_budget = 0;
        strip_query(timeline, &request, &coarse);
        for (size_t index = 0; index < (size_t)exact.lane_count * exact.grid.bin_count; index++)
            g_assert_cmphex(exact.cells[index].present & ~(uint64_t)coarse.cells[index].present, ==,
                            0);
    }
}

static void check_lines(const struct random_run *run, struct range range)
{
    enum {
        LIMIT = 600
    };
    g_autoptr(GHashTable) in_flight =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint index = 0; index < run->messages->len; index++) {
        const struct message *message = &g_array_index(run->messages, struct message, index);
        if (message->receiver_row >= 1 && message->sent_ns <= range.to_ns &&
            message->received_ns >= range.from_ns)
            g_hash_table_add(in_flight, g_bytes_new_static(message, sizeof *message));
    }
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct message));
    bool is_all = message_lines_query(
        run->scratch.timeline,
        &(struct message_lines_request){range.from_ns, range.to_ns, 1, UINT32_MAX - 1, LIMIT},
        lines);
    guint true_count = g_hash_table_size(in_flight);
    g_assert_cmpint(is_all, ==, true_count <= LIMIT);
    g_assert_cmpuint(lines->len, <=, LIMIT);
    g_assert_cmpuint(lines->len, >=, is_all ? true_count : 1);
    for (guint index = 0; index < lines->len; index++) {
        g_autoptr(GBytes) line = g_bytes_new_static(&g_array_index(lines, struct message, index),
                                                    sizeof(struct message));
        g_assert_true(g_hash_table_remove(in_flight, line));
    }
}

static void check_steps(const struct random_run *run, struct range range)
{
    const struct timeline *timeline = run->scratch.timeline;
    int64_t before_ns = 0, after_ns = timeline->header.duration_ns;
    for (uint32_t rank = 0; rank < run->scratch.rank_count; rank++) {
        for (guint index = 0; index < 2 * run->calls[rank]->len; index++) {
            const struct true_call *call = call_at(run, rank, index / 2);
            int64_t edge_ns = index % 2 ? call->end_ns : call->begin_ns;
            before_ns = edge_ns < range.to_ns ? MAX(before_ns, edge_ns) : before_ns;
            after_ns = edge_ns > range.from_ns ? MIN(after_ns, edge_ns) : after_ns;
        }
    }
    g_assert_cmpint(step_query(timeline, 0, timeline->row_count, range.from_ns, false), ==,
                    after_ns);
    g_assert_cmpint(step_query(timeline, 0, timeline->row_count, range.to_ns, true), ==, before_ns);
}

static const atomic_bool never;
static const struct merge_observer nobody;

/* Of most ranks, the one that computes longest first. */
static void arrange(struct arrangement *arrangement, const struct random_run *run)
{
    CLEANUP(selection_release) struct selection selection = {0};
    g_autofree char *ranks = g_strdup_printf("0,2-%u", run->scratch.rank_count - 1);
    g_assert_true(selection_filter(&selection, run->scratch.timeline, ranks, NULL));
    arrangement_make(arrangement, run->scratch.timeline, &selection, FOLD_NOTHING,
                     SORT_BY_COMPUTING);
    g_assert_cmpuint(arrangement->place_count, ==, run->scratch.rank_count - 1);
    g_assert_cmpuint(arrangement_place(arrangement, 1), ==, NO_ROW);
}

static void check_band(const struct random_run *run, struct row_list rows,
                       const struct layer *calls, const struct layer *lengths, size_t first_spot)
{
    struct grid grid = calls->grid;
    g_autofree int64_t *longest_ns = g_new0(int64_t, grid.bin_count);
    for (uint32_t at = 0; at < rows.count; at++) {
        for (guint index = 0; index < run->calls[rows.rows[at]]->len; index++) {
            const struct true_call *call = call_at(run, rows.rows[at], index);
            for (int64_t bin = MAX((call->begin_ns >> grid.shift) - grid.first_bin, 0);
                 bin < grid.bin_count && (grid.first_bin + bin) << grid.shift < call->end_ns; bin++)
                longest_ns[bin] = MAX(longest_ns[bin], call->end_ns - call->begin_ns);
        }
    }
    for (size_t bin = 0, spot = first_spot; bin < grid.bin_count; bin++, spot++) {
        /* However short a call is, its pixel shows some. */
        g_assert_cmpint((calls->shares[spot] & ~SPOT_UNRECORDED) > 0, ==, longest_ns[bin] > 0);
        g_assert_cmpint(lengths->shares[spot] > 0, ==, longest_ns[bin] > 0);
        if (longest_ns[bin]) {
            g_assert_cmpfloat(scale_value(&lengths->scale, lengths->keys[spot] - 1), <,
                              longest_ns[bin]);
            g_assert_cmpfloat(scale_value(&lengths->scale, lengths->keys[spot] + 1), >,
                              longest_ns[bin]);
        }
    }
}

static void check_layers(const struct random_run *run, struct range range)
{
    CLEANUP(arrangement_release) struct arrangement arrangement = {0};
    arrange(&arrangement, run);
    uint32_t room = (uint32_t)g_rand_int_range(random_source, 1, 80);
    struct layer_request request = {
        &arrangement,  bands_over(arrangement.place_count, 0, UINT32_MAX, room),
        range.from_ns, range.to_ns,
        200,           &never,
        &nobody};
    g_assert_cmpuint(request.bands.count, <=, room);
    g_assert_cmpuint(request.bands.count * request.bands.places_each, >=, arrangement.place_count);
    CLEANUP(layer_release) struct layer calls = {0};
    CLEANUP(layer_release) struct layer lengths = {0};
    CLEANUP(stroke_source_release)
    struct stroke_source source = strokes_of_durations(run->scratch.timeline, true);
    g_assert_true(layer_of_calls(&calls, &request, false, STRIP_NO_BUDGET));
    layer_of_strokes(&lengths, &request, &source);
    for (uint32_t band = 0; band < request.bands.count; band++)
        check_band(run, band_rows(&arrangement, request.bands, band), &calls, &lengths,
                   (size_t)band * calls.grid.bin_count);
}

static void check_search(const struct random_run *run, struct range range)
{
    const struct timeline *timeline = run->scratch.timeline;
    CLEANUP(arrangement_release) struct arrangement arrangement = {0};
    arrange(&arrangement, run);
    struct row_list rows = arrangement_rows(&arrangement, 0, UINT32_MAX);
    enum tape_call_id id =
        call_at(run, 0, (guint)g_rand_int_range(random_source, 0, (gint32)run->calls[0]->len))->id;
    int64_t first_ns = INT64_MAX, last_ns = -1;
    for (uint32_t at = 0; at < rows.count; at++) {
        for (guint index = 0; index < run->calls[rows.rows[at]]->len; index++) {
            const struct true_call *call = call_at(run, rows.rows[at], index);
            if (call->id == id && call->begin_ns >= range.from_ns && call->begin_ns < range.to_ns) {
                first_ns = MIN(first_ns, call->begin_ns);
                last_ns = MAX(last_ns, call->begin_ns);
            }
        }
    }
    for (int backward = 0; backward < 2; backward++) {
        struct stroke found =
            search_calls(&(struct search){timeline,
                                          rows,
                                          {range.from_ns, range.to_ns},
                                          false,
                                          backward,
                                          kind_title(timeline, kind_of_call(timeline, id), false),
                                          true,
                                          &never,
                                          &nobody},
                         false);
        g_assert_cmpint(found.end_ns > 0, ==, last_ns >= 0);
        if (found.end_ns)
            g_assert_cmpint(found.begin_ns, ==, backward ? last_ns : first_ns);
    }
}

static void test_layers_of_sorted_rows_hide_no_call(void)
{
    for_each_range(check_layers);
}

static void test_a_search_finds_the_nearest_call(void)
{
    for_each_range(check_search);
}

static void test_calls_equal_a_scan(void)
{
    for_each_range(check_calls);
}

static void test_messages_equal_a_scan(void)
{
    for_each_range(check_messages);
}

static void test_strips_equal_a_scan_at_every_level(void)
{
    for_each_range(check_strips);
}

static void test_message_lines_are_all_or_a_true_sample(void)
{
    for_each_range(check_lines);
}

static void test_steps_equal_a_scan(void)
{
    for_each_range(check_steps);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(calls_equal_a_scan);
    ADD_TEST(messages_equal_a_scan);
    ADD_TEST(strips_equal_a_scan_at_every_level);
    ADD_TEST(message_lines_are_all_or_a_true_sample);
    ADD_TEST(steps_equal_a_scan);
    ADD_TEST(layers_of_sorted_rows_hide_no_call);
    ADD_TEST(a_search_finds_the_nearest_call);

    random_source = g_rand_new_with_seed(4);
    runs[0] = random_run_new(11, 3, 120000, 3);
    runs[1] = random_run_new(12, 70, 60000, 5);
    runs[2] = random_run_new(13, 5, 30000, 60);
    int status = g_test_run();
    for (size_t index = 0; index < G_N_ELEMENTS(runs); index++)
        random_run_release(&runs[index]);
    g_rand_free(random_source);
    return status;
}
