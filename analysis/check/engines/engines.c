#include "analysis/check/engines/engines.h"

#include "analysis/check/engines/report.h"
#include "analysis/machine/facts.h"
#include "analysis/words.h"
#include "formats/recording_file.h"
#include "formats/series.h"
#include "merger/folder.h"

#include <glib/gstdio.h>
#include <inttypes.h>

const struct engine engines[ENGINES] = {
    {"leaks", "Memcheck for leaks", FINDER_LEAKS},
    {"memory", "Memcheck", FINDER_MEMORY},
    {"threads", "Helgrind", FINDER_HELGRIND},
    {"threads", "ThreadSanitizer", FINDER_SANITIZER},
};

const struct engine *engine_of_run(const struct timeline *timeline)
{
    uint32_t rank = 0;
    while (rank + 1 < timeline->rank_count && timeline_rank(timeline, rank).is_missing)
        rank++;
    const char *cause = facts_find(facts_of_rank(timeline, rank), -1, DISTURBED_FACT);
    for (const struct engine *engine = engines; engine < engines + ENGINES; engine++) {
        if (timeline->recording_path && g_str_equal(cause, engine->disturbance))
            return engine;
    }
    return NULL;
}

static char *find_logs(const struct timeline *timeline)
{
    g_autofree char *inside = g_build_filename(timeline->recording_path, ENGINE_LOGS, NULL),
                    *name = g_path_get_basename(timeline->recording_path);
    g_auto(GStrv) parts = g_strsplit(name, "-", 3);
    return g_file_test(inside, G_FILE_TEST_IS_DIR) || g_strv_length(parts) < 3
               ? g_steal_pointer(&inside)
               : g_strdup_printf("%s/../.%s-" ENGINE_LOGS, timeline->recording_path, parts[1]);
}

uint64_t engine_logged_bytes(const struct timeline *timeline)
{
    g_autofree char *folder = find_logs(timeline);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    uint64_t size_bytes = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        size_bytes += g_stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    }
    return size_bytes;
}

/* Whether it is whole. ThreadSanitizer makes no log until it has something to say. */
static bool read_log(struct log_reading *reading, const struct recording_folder *recording,
                     const char *folder)
{
    g_autofree char *tape = recording_folder_rank_path(recording, reading->rank);
    struct recording_header header;
    if (!recording_read_header(tape, &header, NULL))
        return false;
    g_autofree char *path = g_strdup_printf("%s/%.*s.%" PRIu32, folder, (int)sizeof header.host,
                                            header.host, header.process_id);
    bool is_sanitizer = reading->finder == FINDER_SANITIZER;
    FILE *log = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!log)
        return is_sanitizer && !g_file_test(path, G_FILE_TEST_EXISTS) &&
               g_file_test(folder, G_FILE_TEST_IS_DIR);
    bool is_whole =
        is_sanitizer ? sanitizer_log_read(reading, log) : valgrind_log_read(reading, log);
    fclose(log);
    return is_whole;
}

void engine_read_logs(struct problems *problems, const struct engine *engine,
                      const struct timeline *timeline, const struct selection *selection)
{
    CLEANUP(recording_folder_release) struct recording_folder recording = {0};
    CLEANUP(source_lines_release) struct source_lines lines = {timeline};
    g_autofree char *folder = find_logs(timeline);
    g_autoptr(GArray) unread = g_array_new(false, false, sizeof(int32_t));
    bool is_found = recording_folder_find(&recording, timeline->recording_path,
                                          &(struct merge_observer){0}, NULL);
    problems->has_looked[engine->finder] = problems->is_thorough[engine->finder] = true;
    bool has_openmp = false;
    for (guint at = 0; at < selection->rows->len; at++) {
        struct timeline_row row = selection_row(selection, timeline, at);
        struct log_reading reading = {problems, engine->finder, row.rank, &lines,
                                      engine->finder == FINDER_HELGRIND &&
                                          series_find(timeline, &row, SERIES_TEAMS, 0).count};
        if (!row.thread && !(is_found && row.rank < recording.rank_count &&
                             read_log(&reading, &recording, folder)))
            g_array_append_val(unread, row.rank);
        has_openmp |= reading.has_openmp;
    }
    problems->finder = engine->finder;
    g_autofree char
        *ranks = words_of_ranks((int32_t *)unread->data, unread->len),
        *doubt = g_strdup_printf(
            "The engine's log of rank%s %s is missing or cut off, so there may be more.",
            unread->len > 1 ? "s" : "", ranks);
    if (unread->len)
        problems_add_doubt(problems, doubt);
    else if (timeline->header.trust.unfinished_ranks)
        problems_add_doubt(problems, "The run did not reach its end, so there may be more.");
    if (has_openmp)
        problems_add_doubt(problems,
                           "Races were not looked for, since Helgrind cannot follow OpenMP. Build "
                           "the program with -g -fsanitize=thread, and check it again.");
    if (engine->finder == FINDER_SANITIZER && g_str_equal(problems->threads, "1"))
        problems_add_doubt(problems, "With OMP_NUM_THREADS=1, OpenMP's races cannot show.");
    if (engine->finder == FINDER_MEMORY) {
        problems->has_looked[FINDER_LEAKS] = true;
        problems->is_thorough[FINDER_LEAKS] = problems->is_thorough[FINDER_MEMORY];
    }
}
