#include "tools/run/study.h"

#include "analysis/trips/trips.h"
#include "tools/command.h"
#include "tools/run/checking.h"
#include "tools/run/journal.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* 0 leaves either as the command has it. */
struct size {
    unsigned rank_count;
    unsigned thread_count;
    struct job fastest;
};

struct study {
    const struct experiment *experiment;
    struct study_results *results;
    VECTOR(struct size) sizes;
    struct journal journal;
    struct checking checking;
    unsigned run_count;
    unsigned begun_count;
    off_t input_start; /* negative if the input cannot be read again */
    char *last_failed;
    bool is_interrupted;
};

static void study_release(struct study *study)
{
    for (size_t at = 0; at < study->sizes.count; at++)
        job_release(&study->sizes.items[at].fastest);
    g_free(study->sizes.items);
    g_free(study->last_failed);
    journal_release(&study->journal);
    checking_release(&study->checking);
}

static bool prepare(struct launch *launch, const struct experiment *experiment,
                    const struct size *size, GError **error)
{
    launch_init(launch, experiment->command, experiment->environment);
    if (size->thread_count)
        launch_set_thread_count(launch, size->thread_count);
    return !size->rank_count || launch_set_rank_count(launch, size->rank_count) ||
           fail(error, "the command has no one place for the number of ranks; write {ranks} there");
}

static void add_doublings(GArray *counts, unsigned most)
{
    for (unsigned count = 1; count < most; count *= 2)
        g_array_append_val(counts, count);
    g_array_append_val(counts, most);
}

static bool list_sizes(struct study *study, struct experiment *experiment,
                       const struct launch *plain, GError **error)
{
    GArray *ranks = experiment->rank_counts, *threads = experiment->thread_counts;
    if (!experiment->level)
        experiment->level = ranks->len > 1 || threads->len > 1 ? LEVEL_SCALING : LEVEL_PROFILE;
    if (experiment->level == LEVEL_SCALING && !ranks->len && !threads->len) {
        if (!launch_rank_count(plain))
            return fail(error, "level 3 needs --ranks or --threads, such as 1,2,4");
        add_doublings(ranks, launch_rank_count(plain));
    }
    for (guint rank = 0; rank < MAX(ranks->len, 1); rank++) {
        for (guint thread = 0; thread < MAX(threads->len, 1); thread++)
            *VECTOR_ADD(study->sizes) =
                (struct size){ranks->len ? g_array_index(ranks, unsigned, rank) : 0,
                              threads->len ? g_array_index(threads, unsigned, thread) : 0};
    }
    study->run_count =
        (unsigned)study->sizes.count * experiment->repeats + (experiment->level >= LEVEL_TRIPS);
    CLEANUP(launch_release) struct launch first = {0};
    return !ranks->len || prepare(&first, experiment, study->sizes.items, error);
}

/* With repeat 0, of the run that counts trips. */
static char *name_of(const struct size *size, unsigned repeat)
{
    GString *name = g_string_new(repeat ? "profile" : "counting trips");
    if (size->rank_count)
        g_string_append_printf(name, ", %u rank%s", size->rank_count,
                               size->rank_count > 1 ? "s" : "");
    if (size->thread_count)
        g_string_append_printf(name, ", %u thread%s", size->thread_count,
                               size->thread_count > 1 ? "s" : "");
    if (repeat > 1)
        g_string_append_printf(name, ", repeat %u", repeat);
    return g_string_free(name, false);
}

static void announce(const struct study *study, bool lists_runs)
{
    unsigned done_count = 0;
    for (unsigned run = 0; run < study->run_count; run++) {
        unsigned repeat = run / (unsigned)study->sizes.count + 1;
        bool counts = repeat > study->experiment->repeats;
        g_autofree char *name =
            name_of(&study->sizes.items[counts ? study->sizes.count - 1 : run % study->sizes.count],
                    counts ? 0 : repeat);
        CLEANUP(job_release) struct job done = {0};
        done_count += journal_find(&study->journal, name, &done);
        if (lists_runs)
            command_note("run %u: %s%s", run + 1, name, done.recording ? " (done)" : "");
    }
    command_note(done_count ? "level %u needs %u run%s, of which %u ended well before"
                            : "level %u needs %u run%s",
                 study->experiment->level, study->run_count, study->run_count > 1 ? "s" : "",
                 done_count);
}

static void add_trouble(struct study *study, const char *name, const char *what)
{
    char *line = study->run_count > 1 ? g_strdup_printf("The run '%s' %s.", name, what)
                                      : g_strdup_printf("The job %s.", what);
    g_ptr_array_add(study->results->troubles, line);
}

/* `job` has a recording afterwards only if the run ended well. */
static bool run(struct study *study, const struct size *size, const char *name,
                const char *plan_path, struct job *job, GError **error)
{
    CLEANUP(launch_release) struct launch launch = {0};
    if (!prepare(&launch, study->experiment, size, error))
        return false;
    if (study->checking.engine)
        checking_apply(&study->checking, &launch);
    if (plan_path)
        launch_set(&launch, "TRACE_TRIPS", plan_path);
    if (study->run_count > 1)
        command_note("run %u of %u: %s", study->begun_count, study->run_count, name);
    if (study->input_start >= 0)
        lseek(STDIN_FILENO, study->input_start, SEEK_SET);
    if (!job_run(job, &launch, 0, error))
        return false;
    study->is_interrupted = job->ending.interruption || !job->ending.has_started;
    if (!study->results->ending.status)
        study->results->ending = job->ending;
    if (job->recording && !job->ending.status && !study->is_interrupted)
        return true;
    g_autofree char *how = ending_describe(job->ending);
    g_autofree char *what =
        g_strconcat(job->ending.interruption ? "was interrupted, and ended with "
                    : job->ending.status     ? "ended with "
                                             : "left no recording, and ended with ",
                    how, NULL);
    add_trouble(study, name, what);
    if (job->recording && !plan_path) {
        g_free(study->last_failed);
        study->last_failed = g_steal_pointer(&job->recording);
    }
    job_release(job);
    return true;
}

/* All sizes before any repeat: a slow spell of the machine then hits no size alone. */
static bool run_profiles(struct study *study, GError **error)
{
    for (unsigned repeat = 1; repeat <= study->experiment->repeats; repeat++) {
        for (size_t at = 0; at < study->sizes.count; at++) {
            struct size *size = &study->sizes.items[at];
            g_autofree char *name = name_of(size, repeat);
            CLEANUP(job_release) struct job job = {0};
            study->begun_count++;
            if (!journal_find(&study->journal, name, &job) && !study->is_interrupted) {
                if (!run(study, size, name, NULL, &job, error))
                    return false;
                if (job.recording)
                    journal_add(&study->journal, name, &job);
            }
            if (job.recording &&
                (!size->fastest.recording || job.ending.seconds < size->fastest.ending.seconds)) {
                struct job slower = size->fastest;
                size->fastest = job;
                job = slower;
            }
        }
    }
    return true;
}

struct counting {
    struct study *study;
    const struct size *size;
};

static bool count_trips(const struct timeline *profile, void *data, GError **error)
{
    const struct counting *counting = data;
    struct study *study = counting->study;
    g_autofree char *name = name_of(counting->size, 0);
    g_autofree char *plan_path = g_build_filename(profile->recording_path, "trips.plan", NULL);
    CLEANUP(job_release) struct job job = {0};
    size_t loop_count = 0;
    study->begun_count = study->run_count;
    if (!trips_write_plan(profile, plan_path, &loop_count, error))
        return false;
    if (!loop_count) {
        command_note("no loop is hot enough to count, so the last run is left out");
        return true;
    }
    return run(study, counting->size, name, plan_path, &job, error) &&
           (!job.recording || trips_attach(profile, plan_path, job.recording, error)) &&
           (!job.recording || study->experiment->level < LEVEL_SCALING ||
            peaks_measure_for(profile, error));
}

static void finish(struct study *study)
{
    const struct size *largest = NULL;
    for (size_t at = 0; at < study->sizes.count; at++) {
        if (study->sizes.items[at].fastest.recording)
            g_ptr_array_add(study->results->recordings,
                            g_strdup((largest = &study->sizes.items[at])->fastest.recording));
    }
    if (!largest && study->last_failed)
        g_ptr_array_add(study->results->recordings, g_steal_pointer(&study->last_failed));
    g_autoptr(GError) error = NULL;
    if (largest && study->experiment->level >= LEVEL_TRIPS && !study->is_interrupted &&
        !command_use_timeline(largest->fastest.recording, count_trips,
                              &(struct counting){study, largest}, &error))
        g_ptr_array_add(study->results->troubles,
                        g_strconcat("Trips were not counted: ", error->message, NULL));
    if (!study->results->troubles->len)
        journal_remove(&study->journal);
    else if (study->journal.path && largest)
        command_note(
            "the same command will do only the runs that are missing; remove %s to begin anew",
            study->journal.path);
}

bool study_run(struct experiment *experiment, bool is_dry, struct study_results *results,
               GError **error)
{
    *results = (struct study_results){g_ptr_array_new_with_free_func(g_free),
                                      g_ptr_array_new_with_free_func(g_free)};
    CLEANUP(study_release) struct study study = {experiment, results, .input_start = -1};
    CLEANUP(launch_release) struct launch plain = {0};
    launch_init(&plain, experiment->command, experiment->environment);
    if (!list_sizes(&study, experiment, &plain, error))
        return false;
    if (experiment->check && study.run_count > 1)
        return fail(error,
                    "--check makes one run, so leave out --level, --repeats and lists of sizes");
    if (experiment->check && !checking_choose(&study.checking, experiment->check, &plain, error))
        return false;
    g_autofree char *folder = job_runs_folder(&plain);
    if (study.run_count > 1) {
        if (!is_dry && (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK) != 0))
            return fail_with_errno(error, folder);
        journal_open(&study.journal, experiment, folder);
        study.input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    }
    if (study.run_count > 1 || is_dry)
        announce(&study, is_dry);
    if (is_dry)
        return true;
    if (!run_profiles(&study, error))
        return false;
    finish(&study);
    return true;
}

void study_results_release(struct study_results *results)
{
    g_clear_pointer(&results->recordings, g_ptr_array_unref);
    g_clear_pointer(&results->troubles, g_ptr_array_unref);
}
