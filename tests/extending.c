/* Checks what only C can get wrong with the public API. The argument is a run of four ranks. */
#include <glib.h>
#include <ranktape.h>

#define ASSERT_FAILS(has_failed, reason)                                                           \
    do {                                                                                           \
        g_assert_true(has_failed);                                                                 \
        g_assert_cmpstr(strstr(ranktape_error(), reason) ? (reason) : ranktape_error(), ==,        \
                        reason);                                                                   \
    } while (0)

static const struct ranktape_column columns[] = {
    {"whole_s", RANKTAPE_TIME, "from an integer"},
    {"real_s", RANKTAPE_TIME, "from a real"},
};

static ranktape_reader *kept_reader;

static int fill(const ranktape_trace *trace, ranktape_output *output, void *data)
{
    ranktape_put_integer(output, 1500);
    if (g_str_equal(data, "text"))
        ranktape_put_text(output, "soon");
    if (g_str_equal(data, "good")) {
        ranktape_put_real(output, 0.25);
        kept_reader = ranktape_read(trace, RANKTAPE_ALL, RANKTAPE_ALL);
    }
    return g_str_equal(data, "mute") ? -1 : 0;
}

static void check_own_tables(const ranktape_trace *trace)
{
    static const char *const names[] = {"good", "short", "text", "mute"};
    int first = 0;
    while (ranktape_table_name(first))
        first++;
    for (int at = 0; at < 4; at++) {
        g_assert_cmpint(ranktape_add_table(names[at], "Help", columns, 2, fill, (void *)names[at]),
                        ==, 0);
        g_assert_cmpstr(ranktape_table_name(first + at), ==, names[at]);
    }
    ASSERT_FAILS(!ranktape_run(trace, "short"), "has 1 of its 2 cells");
    ASSERT_FAILS(!ranktape_run(trace, "text"), "'real_s' of the table 'text' takes a time");
    ASSERT_FAILS(!ranktape_run(trace, "mute"), "'mute' failed, and gave no reason");

    ranktape_table *table = ranktape_run(trace, "good");
    struct ranktape_cell cell;
    ranktape_get_cell(table, 0, 0, &cell);
    g_assert_cmpfloat(cell.real, ==, 1.5e-6);
    ranktape_get_cell(table, 0, ranktape_find_column(table, "real_s"), &cell);
    g_assert_cmpint(cell.integer, ==, 250000000);
    ASSERT_FAILS(ranktape_get_cell(table, 1, 0, &cell) < 0, "no cell at row 1, column 0");
    ASSERT_FAILS(ranktape_get_cell(table, 0, -1, &cell) < 0, "no cell at row 0, column -1");
    ranktape_close_table(table);

    const struct ranktape_call *calls;
    ASSERT_FAILS(ranktape_next_calls(kept_reader, &calls) < 0, "the trace ended");
    ranktape_close_reader(kept_reader);
}

static void count_note(const char *note, void *count)
{
    *(int *)count += strstr(note, "using") != NULL;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    int note_count = 0;
    ranktape_listen(count_note, &note_count);
    ranktape_trace *absent = ranktape_open("absent.prv");
    ASSERT_FAILS(!ranktape_read(absent, 0, 0), "absent.prv: No such file");

    ranktape_trace *trace = ranktape_open(argv[1]);
    g_assert_cmpint(note_count, ==, 1);
    struct ranktape_row row;
    ASSERT_FAILS(ranktape_get_row(trace, 4, &row) < 0, "no row 4");
    ASSERT_FAILS(!ranktape_read(trace, RANKTAPE_ALL, 0), "a thread needs its rank");
    check_own_tables(trace);

    /* A reader outlives its trace. */
    ranktape_reader *reader = ranktape_read(trace, 3, 0);
    ranktape_close(trace);
    const struct ranktape_call *calls;
    g_assert_cmpint(ranktape_next_calls(reader, &calls), >, 0);
    g_assert_cmpstr(calls->name, ==, "MPI_Init");
    ranktape_close_reader(reader);
    return 0;
}
