/* Whichever byte is hit, an answer is either right or says that it is not. */
#include "analysis/picture/details.h"
#include "analysis/picture/strip.h"
#include "analysis/registry.h"
#include "formats/checksum.h"
#include "formats/draft_file.h"
#include "merger/folder.h"
#include "tests/support/random_run.h"
#include "tests/support/test.h"

#include <glib/gstdio.h>

static uint64_t size_of(const char *path)
{
    GStatBuf status;
    g_assert_cmpint(g_stat(path, &status), ==, 0);
    return (uint64_t)status.st_size;
}

static void test_any_flipped_byte_of_a_recording_is_reported(void)
{
    CLEANUP(random_run_release) struct random_run run = random_run_new(21, 2, 3000, 3);
    g_autoptr(GRand) random = g_rand_new_with_seed(22);
    g_autofree char *path = rank_file_path(run.scratch.folder, 1);
    uint64_t call_count = timeline_call_count(run.scratch.timeline);
    for (int round = 0; round < 150; round++) {
        uint64_t offset =
            (uint64_t)g_rand_int_range(random, 0, round % 2 ? (gint32)size_of(path) : 400);
        scratch_run_spoil(&run.scratch, "rank-1.tape", offset);
        const struct timeline *timeline = scratch_run_merge(&run.scratch);
        g_assert_false(timeline->header.source.is_complete);
        g_assert_cmpuint(timeline->problem_count, ==, 1);
        g_assert_true(g_str_has_prefix(timeline_text(timeline, timeline->problems[0]), path));
        /* A block of 2,000 bytes holds fewer than 1,000 calls. */
        if (offset >= sizeof(struct recording_header))
            g_assert_cmpuint(timeline_call_count(timeline), >, call_count - 1000);
        scratch_run_spoil(&run.scratch, "rank-1.tape", offset);
    }
}

static void test_a_recording_cut_anywhere_keeps_its_start(void)
{
    CLEANUP(random_run_release) struct random_run run = random_run_new(23, 2, 3000, 3);
    g_autofree char *path = rank_file_path(run.scratch.folder, 1);
    uint64_t last_count = timeline_row(run.scratch.timeline, 1).call_count;
    for (int64_t size_bytes = (int64_t)size_of(path) - 1; size_bytes >= 0; size_bytes -= 211) {
        g_assert_cmpint(truncate(path, size_bytes), ==, 0);
        const struct timeline *timeline = scratch_run_merge(&run.scratch);
        uint64_t count = timeline_row(timeline, 1).call_count;
        g_assert_nonnull(strstr(timeline_text(timeline, timeline->problems[0]),
                                size_bytes ? "cut off" : "empty"));
        g_assert_cmpuint(count, <=, last_count);
        g_assert_cmpuint(count + 1000, >, last_count);
        last_count = count;
    }
}

static uint64_t hash_of_answers(const struct timeline *timeline)
{
    uint64_t hash = 0;
    CLEANUP(selection_release) struct selection selection = {0};
    if (!selection_parse(&selection, &(struct selection_text){"10us", "200us"}, timeline, NULL))
        return 0;
    CLEANUP(table_release) struct table table = {0};
    if (!analysis_run(analysis_find("messages", NULL), timeline, &selection, &table, NULL))
        return 0;
    for (size_t index = 0; index < table.values.count; index++)
        hash = hash_number((uint64_t)table.values.items[index].number, hash);

    CLEANUP(strip_release) struct strip strip = {0};
    for (uint32_t level = 0; level < 2; level++) {
        strip_query(timeline,
                    &(struct strip_request){0, timeline->header.duration_ns, 200 << 3 * level,
                                            level, 0, 2, STRIP_NO_BUDGET},
                    &strip);
        hash = hash_bytes(strip.cells,
                          strip.lane_count * strip.grid.bin_count * sizeof *strip.cells, hash);
    }
    for (int64_t time_ns = 0; time_ns < 200000; time_ns += 4999) {
        CLEANUP(details_release) struct details details = details_query(timeline, 1, time_ns);
        for (size_t line = 0; line < table_row_count(&details.lines); line++)
            hash = hash_number(g_str_hash(table_row(&details.lines, line)[DETAIL_TEXT].text), hash);
    }
    return hash;
}

static void test_a_damaged_timeline_never_gives_a_wrong_answer(void)
{
    CLEANUP(random_run_release) struct random_run run = random_run_new(24, 2, 3000, 3);
    g_autoptr(GRand) random = g_rand_new_with_seed(25);
    const char *path = run.scratch.timeline->path;
    uint64_t right_hash = hash_of_answers(run.scratch.timeline), size_bytes = size_of(path);
    int noticed_count = 0;
    for (int round = 0; round < 400; round++) {
        uint64_t offset = (uint64_t)g_rand_int_range(random, 0, (gint32)size_bytes);
        scratch_run_spoil(&run.scratch, "timeline.rtl", offset);
        g_autoptr(Timeline) timeline = timeline_open(path, NULL);
        uint64_t hash = timeline ? hash_of_answers(timeline) : 0;
        if (timeline && timeline_check(timeline, NULL))
            g_assert_cmphex(hash, ==, right_hash);
        else
            noticed_count++;
        scratch_run_spoil(&run.scratch, "timeline.rtl", offset);
    }
    g_assert_cmpint(noticed_count, >, 100);
}

static void test_a_draft_in_use_is_not_taken_for_abandoned(void)
{
    CLEANUP(scratch_run_release) struct scratch_run run = scratch_run_new(0, 0);
    g_autofree char *path = g_build_filename(run.folder, "result", NULL);
    g_autofree char *abandoned = g_build_filename(run.folder, ".result.draft-ABCDEF", NULL);
    CLEANUP(draft_file_release) struct draft_file first = {0};
    CLEANUP(draft_file_release) struct draft_file second = {0};
    g_assert_true(draft_file_create(&first, path, NULL));
    g_assert_cmpint(write(first.fd, "1", 1), ==, 1);
    g_assert_true(g_file_set_contents(abandoned, "half", -1, NULL));

    g_assert_true(draft_file_create(&second, path, NULL));
    g_assert_false(g_file_test(abandoned, G_FILE_TEST_EXISTS));
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
    g_assert_true(draft_file_commit(&first, NULL));
    g_assert_cmpuint(size_of(path), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(any_flipped_byte_of_a_recording_is_reported);
    ADD_TEST(a_recording_cut_anywhere_keeps_its_start);
    ADD_TEST(a_damaged_timeline_never_gives_a_wrong_answer);
    ADD_TEST(a_draft_in_use_is_not_taken_for_abandoned);
    return g_test_run();
}
