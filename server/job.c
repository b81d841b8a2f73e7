#include "server/job.h"

#include "formats/draft_file.h"
#include "server/kept.h"

enum {
    PROGRESS_INTERVAL_US = 100000,
};

static answerer *const answerers[SUBJECTS] = {
    [ASK_OPEN] = answer_open,         [ASK_SCRIPT] = answer_script,
    [ASK_SCENE] = answer_scene,       [ASK_EVENT] = answer_event,
    [ASK_WAIT] = answer_wait,         [ASK_STEP] = answer_step,
    [ASK_SEARCH] = answer_search,     [ASK_MOMENT] = answer_moment,
    [ASK_TABLE] = answer_table,       [ASK_EXPORT] = answer_export,
    [ASK_MATRIX] = answer_matrix,     [ASK_HISTOGRAM] = answer_histogram,
    [ASK_VIEW] = answer_view,         [ASK_SOURCE] = answer_source,
    [ASK_LOOP] = answer_loop,         [ASK_PREDICTION] = answer_prediction,
    [ASK_PROBLEMS] = answer_problems,
};

/* With nobody left to answer, a merge in particular must not go on. */
static void send(const struct job *job, enum frame_type type, GVariant *values)
{
    struct frame_head head = {0, job->head.channel, job->head.serial, type, job->run->is_far};
    CLEANUP(frame_release) struct frame frame = frame_new(head, values);
    if (!frame_write(job->fd, &frame))
        draft_files_abandon(0);
}

static void empty_answer(struct job *job)
{
    g_variant_dict_unref(job->answer);
    job->answer = g_variant_dict_new(NULL);
}

void job_send_part(struct job *job)
{
    if (timeline_check(job->timeline, NULL))
        send(job, FRAME_PART, g_variant_dict_end(job->answer));
    empty_answer(job);
}

void job_shield(struct job *job, bool is_shielded)
{
    send(job, FRAME_SHIELD, g_variant_new_parsed("{'is_on': <%x>}", (gint64)is_shielded));
}

static void take_note(const char *text, void *data)
{
    struct job *job = data;
    g_string_append_printf(job->notes, "%s%s", job->notes->len ? "\n" : "", text);
}

static void take_progress(const char *stage, double fraction, void *data)
{
    struct job *job = data;
    if (!stage || g_get_monotonic_time() < job->next_progress_us)
        return;
    job->next_progress_us = g_get_monotonic_time() + PROGRESS_INTERVAL_US;
    send(job, FRAME_PROGRESS,
         g_variant_new_parsed("{'stage': <%^ay>, 'permille': <%x>}", stage,
                              (gint64)(1000 * fraction)));
}

void job_run(struct opened_run *run, const struct frame *question, int fd,
             const atomic_bool *cancel)
{
    g_autoptr(GVariant) values = frame_values(question);
    g_autoptr(GString) notes = g_string_new(NULL);
    struct job job = {run,
                      run->timeline,
                      question_unpack(values),
                      g_variant_dict_new(NULL),
                      {take_note, take_progress, &job},
                      cancel,
                      fd,
                      question->head,
                      notes,
                      g_get_monotonic_time() + PROGRESS_INTERVAL_US};
    g_autoptr(GError) error = NULL;
    uint64_t subject = (uint64_t)job.question.subject;
    bool is_done = subject < SUBJECTS && !run->timeline == (subject == ASK_OPEN)
                       ? answerers[subject](&job, &error)
                       : fail(&error, "no run is open");
    g_autoptr(GError) damage = NULL;
    bool is_damaged = run->timeline && !timeline_check(run->timeline, &damage);
    if (!(is_done = is_done && !*cancel && !is_damaged)) {
        g_autofree char *message = printable_text(damage  ? damage->message
                                                  : error ? error->message
                                                          : "cancelled",
                                                  -1);
        empty_answer(&job);
        put_number(job.answer, "is_damaged", is_damaged);
        put_text(job.answer, "message", message);
    }
    put_text(job.answer, "notes", notes->str);
    send(&job, is_done ? FRAME_ANSWER : FRAME_FAILURE, g_variant_dict_end(job.answer));
    g_variant_dict_unref(job.answer);
}

struct span job_span(const struct job *job)
{
    int64_t duration_ns = MAX(job->timeline->header.duration_ns, 1);
    int64_t from_ns = CLAMP(job->question.from_ns, 0, duration_ns - 1);
    return (struct span){from_ns, job->question.to_ns
                                      ? CLAMP(job->question.to_ns, from_ns + 1, duration_ns)
                                      : duration_ns};
}

GStrv job_roots(const struct job *job)
{
    return g_strsplit(job->question.roots ? job->question.roots : "", "\n", -1);
}

bool job_selection(struct job *job, struct selection *selection, GError **error)
{
    const struct selection *ranks = kept_ranks(job, error);
    struct span span = job_span(job);
    if (ranks)
        *selection = (struct selection){span.from_ns, span.to_ns, ranks->rows, ranks->rank_count,
                                        &job->observer};
    return ranks;
}
