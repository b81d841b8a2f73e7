/* A series' sums and visits against a plain loop over the same events. */
#include "formats/file_io.h"
#include "formats/series.h"
#include "tests/support/scratch_run.h"
#include "tests/support/test.h"

#include <fcntl.h>

enum {
    SUBJECTS = 40,
    SPAN_NS = 1000000,
};

/* Any timeline will do to hold it. */
static struct timeline *append_series(struct scratch_run *run, const GArray *events,
                                      struct record_list *nodes)
{
    const struct timeline *base = scratch_run_merge(run);
    CLEANUP(close_fd) int fd = open(base->path, O_RDWR);
    struct timeline_header header = base->header;
    struct append_file *file = append_file_new(fd, base->path, header.size_bytes);
    CLEANUP(series_writer_release) struct series_writer writer = {0};
    for (int round = 0; round < 2; round++) {
        for (guint index = 0; index < events->len; index++)
            series_add(&writer, file, g_array_index(events, struct event, index));
        *nodes = series_finish(&writer, file);
    }
    g_assert_true(append_file_end(file, &header.size_bytes, NULL));
    append_file_free(file);
    return timeline_open_draft(fd, &header, base->path, NULL);
}

static void count_event(const struct event *event, void *sum)
{
    *(int64_t *)sum += event->detail;
}

static void check_range(struct series_range range, const GArray *events)
{
    int64_t counts[SUBJECTS] = {0}, amounts[SUBJECTS] = {0}, details = 0, visited = 0;
    for (guint index = 0; index < events->len; index++) {
        const struct event *event = &g_array_index(events, struct event, index);
        bool starts_here = event->begin_ns >= range.from_ns && event->begin_ns < range.to_ns;
        int64_t inside_ns = MIN(event->begin_ns + event->length_ns, range.to_ns) -
                            MAX(event->begin_ns, range.from_ns);
        counts[event->subject] += starts_here;
        amounts[event->subject] += event->length_ns ? 3 * MAX(inside_ns, 0) : 7 * starts_here;
        details += starts_here * event->detail;
    }
    CLEANUP(int_map_release) struct int_map sums = {0};
    series_sum(range, &sums);
    for (uint64_t subject = 0; subject < SUBJECTS; subject++) {
        g_assert_cmpint(int_map_get(&sums, subject)->first, ==, counts[subject]);
        g_assert_cmpint(int_map_get(&sums, subject)->second, ==, amounts[subject]);
    }
    series_visit(range, count_event, &visited);
    g_assert_cmpint(visited, ==, details);
}

static void test_any_range_equals_a_plain_sum(void)
{
    /* Around the sizes at which a tree gains a level. */
    static const guint counts[] = {0, 1, 512, 513, 8192, 8193, 9000, 131072, 131073};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t size = 0; size < G_N_ELEMENTS(counts); size++) {
        g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct event));
        for (guint index = 0; index < counts[size]; index++) {
            int64_t length_ns = g_rand_int_range(random, 0, index % 1000 ? 4 : SPAN_NS);
            struct event event = {(int64_t)index * SPAN_NS / counts[size] +
                                      g_rand_int_range(random, 0, 100),
                                  length_ns, g_rand_int_range(random, 0, SUBJECTS),
                                  length_ns ? 3 * length_ns : 7, index};
            g_array_append_val(events, event);
        }
        CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(1, 0);
        struct record_list nodes;
        g_autoptr(Timeline) timeline = append_series(&run, events, &nodes);
        check_range((struct series_range){timeline, nodes, 0, 3 * SPAN_NS}, events);
        for (int round = 0; round < 20; round++) {
            int64_t from_ns = g_rand_int_range(random, 0, SPAN_NS);
            int64_t to_ns = from_ns + 1 + (g_rand_int_range(random, 0, SPAN_NS) >> round % 12);
            check_range((struct series_range){timeline, nodes, from_ns, to_ns}, events);
        }
        g_assert_true(timeline_check(timeline, NULL));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(any_range_equals_a_plain_sum);
    return g_test_run();
}
