#include "analysis/check/find.h"

#include "analysis/check/engines/engines.h"
#include "analysis/check/identity.h"
#include "analysis/check/mpi/check_mpi.h"
#include "analysis/check/saved.h"
#include "analysis/keepsakes.h"
#include "analysis/machine/facts.h"

#include <inttypes.h>

enum {
    CHECKS_VERSION = 2, /* raise it when a check finds something else than before */
    LEAST_LONG_CALLS = 1000000,
    LEAST_LONG_ROWS = 1000,
};

static bool is_long(const struct timeline *timeline)
{
    return timeline_call_count(timeline) >= LEAST_LONG_CALLS ||
           timeline->row_count >= LEAST_LONG_ROWS;
}

static bool is_whole(const struct timeline *timeline, const struct selection *selection)
{
    return selection->rank_count == timeline->rank_count && !selection->from_ns &&
           selection->to_ns >= timeline->header.duration_ns;
}

static void describe_run(struct problems *problems, const struct timeline *timeline,
                         const struct engine *engine)
{
    struct facts facts = facts_of_rank(timeline, 0);
    const char *command = facts_find(facts, -1, "command");
    g_autofree char *stamp =
        g_strdup_printf(RANKTAPE_VERSION " %d %" PRIx64 " %" PRIx64 " %" PRIu64, CHECKS_VERSION,
                        timeline->header.source.recording_id, timeline->header.source.content_hash,
                        engine ? engine_logged_bytes(timeline) : 0);
    problems->check = engine ? engine->check : finder_names[FINDER_MPI];
    problems->stamp = problems_keep(problems, stamp);
    problems->arguments = problems_keep(problems, strchr(command, ' '));
    problems->threads = problems_keep(problems, facts_find(facts, -1, "OMP_NUM_THREADS"));
    problems->rank_count = timeline->rank_count;
}

static bool look(struct problems *problems, const struct timeline *timeline,
                 const struct selection *selection, const struct engine *engine, GError **error)
{
    const struct timeline_trust *trust = &timeline->header.trust;
    problems->has_looked[FINDER_MPI] = problems->is_thorough[FINDER_MPI] = true;
    problems->finder = FINDER_MPI;
    if (!check_mpi(problems, timeline, selection, error))
        return false;
    if (engine)
        engine_read_logs(problems, engine, timeline, selection);
    problems_name_ranks(problems);
    problems->has_looked[FINDER_MPI] = timeline->header.origin == ORIGIN_RECORDING;
    for (enum finder finder = 0; finder < FINDERS; finder++)
        problems->is_thorough[finder] &= is_whole(timeline, selection) && !trust->missing_ranks &&
                                         !trust->unfinished_ranks && !trust->damaged_blocks;
    return timeline_check(timeline, error);
}

struct problems *problems_find(const struct timeline *timeline, const struct selection *selection,
                               bool is_afresh, GError **error)
{
    const struct engine *engine = engine_of_run(timeline);
    g_autoptr(Problems) problems = problems_new();
    describe_run(problems, timeline, engine);

    /* The second is for a foreign trace, and for a recording that cannot be written to. */
    g_autofree char *beside = beside_recording(timeline, PROBLEMS_FILE_NAME, NULL);
    g_autofree char *aside = g_strconcat(timeline->path, "." PROBLEMS_FILE_NAME, NULL);
    g_autoptr(Problems) saved = saved_problems_read(aside);
    saved = saved || !beside ? saved : saved_problems_read(beside);
    if (saved && !is_afresh && g_str_equal(saved->stamp, problems->stamp) &&
        is_whole(timeline, selection) && (engine || is_long(timeline))) {
        identity_name_problems(saved);
        return g_steal_pointer(&saved);
    }

    if (!look(problems, timeline, selection, engine, error))
        return NULL;
    CLEANUP(source_lines_release) struct source_lines lines = {timeline};
    identity_note_lines(problems, saved, &lines);
    identity_name_problems(problems);
    G_GNUC_UNUSED bool is_kept = is_whole(timeline, selection) &&
                                 ((beside && saved_problems_write(problems, beside)) ||
                                  (is_long(timeline) && saved_problems_write(problems, aside)));
    return g_steal_pointer(&problems);
}
