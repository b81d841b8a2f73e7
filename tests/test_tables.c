#include "analysis/registry.h"
#include "analysis/table/page.h"
#include "analysis/table/writers.h"
#include "analysis/units.h"
#include "tests/support/scratch_run.h"
#include "tests/support/test.h"

static void check_written(const struct table *table, const char *format, const char *expected)
{
    char *text;
    size_t size_bytes;
    FILE *out = open_memstream(&text, &size_bytes);
    table_writer_find(format, NULL)->write(table, out);
    fclose(out);
    g_assert_cmpstr(text, ==, expected);
    free(text);
}

static void test_writers_keep_text_as_text(void)
{
    static const struct column columns[] = {
        {"name", VALUE_TEXT}, {"time_s", VALUE_TIME}, {"share", VALUE_RATIO}};
    CLEANUP(table_release) struct table table = {columns, G_N_ELEMENTS(columns)};
    const struct value values[] = {
        value_text("=cmd(\"a\",1)"), value_number(VALUE_TIME, 12000000345), value_ratio(1, 8),
        value_text("né\\"),          value_number(VALUE_TIME, -7),          value_ratio(1, 0),
    };
    for (size_t index = 0; index < G_N_ELEMENTS(values); index++)
        table_add(&table, values[index]);

    check_written(&table, "CSV",
                  "name,time_s,share\n"
                  "\"'=cmd(\"\"a\"\",1)\",12.000000345,0.125000000\n"
                  "né\\,-0.000000007,\n");
    check_written(
        &table, "json",
        "[\n"
        "  {\"name\": \"=cmd(\\\"a\\\",1)\", \"time_s\": 12.000000345, \"share\": 0.125000000},\n"
        "  {\"name\": \"né\\\\\", \"time_s\": -0.000000007, \"share\": null}\n"
        "]\n");
    check_written(&table, "text",
                  "name               time_s  share\n"
                  "=cmd(\"a\",1)  12.000000345  12.5%\n"
                  "né\\          -0.000000007      -\n");
    table.values.count = 0;
    check_written(&table, "json", "[\n]\n");
}

static void test_times_are_read_as_people_type_them(void)
{
    static const struct {
        const char *text;
        int64_t time_ns;
    } cases[] = {
        {"1.5s", 1500000000}, {" 200 MS ", 200000000},
        {"3µs", 3000},        {"40ns", 40},
        {"0.25", 250000000},  {"2min", 120000000000},
        {"1e-3s", 1000000},   {"", -1},
        {"1,5s", -1},         {"-1s", -1},
        {"1m", -1},           {"nan", -1},
        {"inf", -1},          {"0x10", -1},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        int64_t time_ns = -1;
        g_assert_cmpint(units_parse_time(cases[index].text, &time_ns, NULL), ==,
                        cases[index].time_ns >= 0);
        g_assert_cmpint(time_ns, ==, cases[index].time_ns);
    }
}

static void check_text(char *text, const char *expected)
{
    g_assert_cmpstr(text, ==, expected);
    g_free(text);
}

static void test_times_are_shown_with_the_digits_that_matter(void)
{
    check_text(units_format_duration(0), "0 ns");
    check_text(units_format_duration(1254000), "1.25 ms");
    check_text(units_format_duration(999499), "999 µs");
    check_text(units_format_duration(999500), "1.00 ms");
    check_text(units_format_duration(61000000000), "61.0 s");
    check_text(units_format_time(1250000, 10000, 2000000), "1.25 ms");
    check_text(units_format_time(3000000020, 20, 3000000100), "3.00000002 s");
}

static struct value metric(const struct table *summary, const char *name)
{
    for (size_t row = 0; row < table_row_count(summary); row++) {
        if (g_str_equal(table_row(summary, row)[0].text, name))
            return table_row(summary, row)[1];
    }
    g_assert_not_reached();
}

static void check_efficiencies(const struct timeline *timeline, struct selection_text text,
                               double load_balance, double communication)
{
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(table_release) struct table table = {0};
    g_assert_true(selection_parse(&selection, &text, timeline, NULL));
    g_assert_true(analysis_run(analyses[0], timeline, &selection, &table, NULL));
    g_assert_cmpfloat_with_epsilon(metric(&table, "load_balance").real, load_balance, 1e-12);
    g_assert_cmpfloat_with_epsilon(metric(&table, "communication_efficiency").real, communication,
                                   1e-12);
    g_assert_cmpfloat_with_epsilon(metric(&table, "parallel_efficiency").real,
                                   load_balance * communication, 1e-12);
    g_assert_cmpint(metric(&table, "load_balance").type, ==,
                    load_balance ? VALUE_RATIO : VALUE_UNKNOWN);
}

static void test_efficiencies_leave_out_startup_and_shutdown(void)
{
    /* Of the 1,000 ns from 10 to 1,010, rank 0 computes for 400 and rank 1 for 800. */
    CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(2, 0);
    for (int rank = 0; rank < 2; rank++) {
        TAPE_ADD(run.ranks[rank], TAPE_BARRIER, rank ? 810 : 410, 1010);
        TAPE_ADD(run.ranks[rank], TAPE_FINALIZE, 1010, 9000);
    }
    const struct timeline *timeline = scratch_run_merge(&run);
    check_efficiencies(timeline, (struct selection_text){0}, 600.0 / 800, 800.0 / 1000);
    check_efficiencies(timeline, (struct selection_text){.ranks = "0"}, 1, 400.0 / 1000);
    check_efficiencies(timeline, (struct selection_text){"310ns", "710ns"}, 250.0 / 400, 1);
    check_efficiencies(timeline, (struct selection_text){"2us"}, 0, 0);
}

static void test_rank_lists_may_overlap_and_come_in_any_order(void)
{
    CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(9, 0);
    CLEANUP(selection_release) struct selection selection = {0};
    g_assert_true(selection_parse(&selection, &(struct selection_text){.ranks = "8, 2-3,1 - 2,3"},
                                  scratch_run_merge(&run), NULL));
    static const uint32_t expected[] = {1, 2, 3, 8};
    g_assert_cmpmem(selection.rows->data, selection.rows->len * sizeof *expected, expected,
                    sizeof expected);

    static char *const wrong[] = {"", "1,", "3-1", "-2", "1-", "a", "1-2-3", "99999999999"};
    for (size_t index = 0; index < G_N_ELEMENTS(wrong); index++)
        g_assert_false(selection_check_text(&(struct selection_text){.ranks = wrong[index]}, NULL));
}

static void check_order(const struct sorted_table *sorted, const char *closed, const char *expected)
{
    g_autoptr(GArray) rows = sorted_table_rows(sorted, closed, 0);
    g_autoptr(GString) paths = g_string_new(NULL);
    for (guint at = 0; at < rows->len; at++)
        g_string_append_printf(paths, " %s",
                               table_row(&sorted->table, g_array_index(rows, uint32_t, at))->text);
    g_assert_cmpstr(paths->str + 1, ==, expected);
}

static void test_a_tree_is_sorted_branch_by_branch(void)
{
    static const struct column columns[] = {{"path", VALUE_TEXT, .use = COLUMN_PATH},
                                            {"depth", VALUE_ID, .use = COLUMN_DEPTH},
                                            {"time_s", VALUE_TIME}};
    static const char *const paths[] = {"a", "a;x", "a;y", "b", "c", "c;z"};
    static const int64_t times_ns[] = {5, 1, 4, 0, 9, 2};
    CLEANUP(table_release) struct table tree = TABLE_OF(columns);
    for (size_t at = 0; at < G_N_ELEMENTS(paths); at++)
        TABLE_ADD_ROW(&tree, value_text(paths[at]), value_number(VALUE_ID, strlen(paths[at]) > 1),
                      value_if(times_ns[at], VALUE_TIME, times_ns[at]));
    struct sorted_table sorted = {"time_s", true};
    sorted_table_take(&tree, &sorted);
    check_order(&sorted, NULL, "c c;z a a;y a;x b");
    check_order(&sorted, "\na\n", "c c;z a b");
    sorted.descends = false;
    check_order(&sorted, NULL, "a a;x a;y c c;z b");
    table_release(&sorted.table);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(writers_keep_text_as_text);
    ADD_TEST(a_tree_is_sorted_branch_by_branch);
    ADD_TEST(times_are_read_as_people_type_them);
    ADD_TEST(times_are_shown_with_the_digits_that_matter);
    ADD_TEST(efficiencies_leave_out_startup_and_shutdown);
    ADD_TEST(rank_lists_may_overlap_and_come_in_any_order);
    return g_test_run();
}
