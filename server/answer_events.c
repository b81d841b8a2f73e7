/* Single events: the one under the pointer, the next one, and those at the playhead. */
#include "analysis/picture/details.h"
#include "analysis/picture/moment.h"
#include "analysis/picture/search.h"
#include "analysis/picture/step.h"
#include "analysis/picture/stretch.h"
#include "server/kept.h"

enum {
    MOST_LISTED_ROWS = 64,
    MOST_CALLS_SWEPT_UNASKED = 20000000,
};

static struct row_list asked_rows(const struct job *job, const struct arrangement *arrangement)
{
    return arrangement_rows(arrangement, (uint32_t)job->question.first,
                            job->question.count ? (uint32_t)job->question.count : UINT32_MAX);
}

static uint32_t asked_row(const struct job *job)
{
    const struct timeline *timeline = job->timeline;
    uint64_t number = (uint64_t)job->question.row;
    return job->question.whose == AT_RANK
               ? timeline_rank(timeline, (uint32_t)MIN(number, timeline->rank_count - 1)).first_row
               : (uint32_t)MIN(number, timeline->row_count - 1);
}

static int64_t asked_time(const struct job *job, int64_t shift_ns)
{
    return CLAMP(job->question.time_ns + shift_ns, 0, job->timeline->header.duration_ns - 1);
}

static struct search search_near(struct job *job, struct row_list rows, int64_t reach_ns)
{
    return (struct search){job->timeline,
                           rows,
                           {asked_time(job, -reach_ns), asked_time(job, reach_ns) + 1},
                           .may_begin_earlier = true,
                           .text = job->question.name,
                           true,
                           job->cancel,
                           &job->observer};
}

/* Computing is no call, so it is only found where it is not far shorter than the reach. */
static struct stroke find_computing(struct job *job, struct row_list rows)
{
    CLEANUP(call_block_release) struct call_block block = {0};
    for (int side = 0; side < 3; side++) {
        int64_t time_ns = asked_time(job, (side % 2 - side / 2) * job->question.reach_ns / 2);
        for (uint32_t at = 0; at < rows.count && !*job->cancel; at++) {
            struct timeline_row row = timeline_row(job->timeline, rows.rows[at]);
            if (stretch_at(job->timeline, &row, time_ns, &block, 0).kind == KIND_COMPUTING)
                return (struct stroke){rows.rows[at], time_ns, time_ns + 1};
        }
    }
    return (struct stroke){0};
}

/* The pointer's own row and time come first, and then the pixels around it and its band. */
static struct stroke pick(struct job *job, struct row_list band, uint32_t row,
                          struct stroke_source *source)
{
    const char *wanted = job->question.name;
    bool by_class = job->question.look.colouring == BY_STATE;
    struct stroke found = {0};
    for (int look = 0; look < (source || wanted ? 3 : 0) && !found.end_ns; look++) {
        struct search search = search_near(job, look < 2 ? (struct row_list){&row, 1} : band,
                                           look ? job->question.reach_ns : 0);
        if (source)
            found = search_strokes(&search, source);
        else if (g_str_equal(wanted, timeline_kind_name(job->timeline, KIND_COMPUTING)))
            found = find_computing(job, search.rows);
        else
            found = search_calls(&search, by_class);
    }
    return found;
}

static void put_stroke(struct job *job, struct stroke_source *source, struct stroke stroke)
{
    g_autofree char *name = source->name ? source->name(source, stroke.code) : NULL;
    put_text(job->answer, "stroke", name);
    put_number(job->answer, "stroke_family", source->family);
    put_number(job->answer, "amount_type", source->scale.type);
    put_bytes(job->answer, "amount", &stroke.amount, sizeof stroke.amount);
}

static void put_flag(struct job *job, uint32_t row)
{
    struct stroke_source source = strokes_of_flags(job->timeline);
    struct search search = search_near(job, (struct row_list){&row, 1}, job->question.reach_ns);
    search.text = NULL;
    struct stroke flag = search_strokes(&search, &source);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text =
        g_strconcat(timeline_text(job->timeline, (uint32_t)flag.code), flag.amount ? " = " : NULL,
                    g_ascii_formatd(digits, sizeof digits, "%.15g", flag.amount), NULL);
    put_text(job->answer, "flag", flag.end_ns ? text : NULL);
}

static void put_details(struct job *job, uint32_t row, int64_t time_ns)
{
    CLEANUP(details_release) struct details details = details_query(job->timeline, row, time_ns);
    put_number(job->answer, "has_row", true);
    put_number(job->answer, "row", row);
    put_text(job->answer, "name", timeline_kind_name(job->timeline, details.kind));
    put_number(job->answer, "family", kind_family(job->timeline, details.kind));
    put_number(job->answer, "begin_ns", details.begin_ns);
    put_number(job->answer, "end_ns", details.end_ns);
    put_table(job->answer, "lines", &details.lines);
    if (job->question.look.shows & SHOW_FLAGS && job->question.whose == AT_PLACES)
        put_flag(job, row);
}

bool answer_event(struct job *job, GError **error)
{
    const struct question *question = &job->question;
    const struct arrangement *arrangement = kept_arrangement(job, error);
    CLEANUP(stroke_source_release) struct stroke_source source = {0};
    bool is_pointed_at = question->whose == AT_PLACES;
    if (!arrangement || (is_pointed_at && !look_is_of_calls(&question->look) &&
                         !kept_colouring(job, &source, error)))
        return false;
    struct row_list band = asked_rows(job, arrangement);
    if (is_pointed_at && !band.count)
        return fail(error, "there is no such row");
    /* The pointer's depth in its band comes as `row`, in thousandths. */
    uint32_t row = is_pointed_at
                       ? band.rows[(uint64_t)CLAMP(question->row, 0, 999) * band.count / 1000]
                       : asked_row(job);
    struct stroke found =
        is_pointed_at ? pick(job, band, row, source.timeline ? &source : NULL) : (struct stroke){0};
    int64_t time_ns = found.end_ns ? CLAMP(question->time_ns, found.begin_ns, found.end_ns - 1)
                                   : asked_time(job, 0);
    row = found.end_ns ? found.row : row;
    put_number(job->answer, "time_ns", time_ns);
    put_number(job->answer, "place", (int32_t)arrangement_place(arrangement, row));
    if (found.end_ns && source.timeline)
        put_stroke(job, &source, found);
    if (!arrangement->names || !is_pointed_at)
        put_details(job, row, time_ns);
    return true;
}

bool answer_wait(struct job *job, GError **error)
{
    if (!(job->question.wants & WANT_REBUILD) &&
        timeline_call_count(job->timeline) > MOST_CALLS_SWEPT_UNASKED && !has_kept_waits(job)) {
        put_number(job->answer, "needs_sweep", true);
        return true;
    }
    const struct wait_log *waits = kept_waits(job, error);
    if (!waits)
        return false;
    CLEANUP(details_release)
    struct details details = details_of_wait(job->timeline, waits, asked_row(job),
                                             job->question.from_ns, job->question.to_ns);
    put_table(job->answer, "lines", &details.lines);
    return true;
}

/* A view's own rows have no events, so the run's stand in. */
static const struct arrangement *threads_in_view(struct job *job, GError **error)
{
    const struct arrangement *arrangement = kept_arrangement(job, error);
    if (!arrangement || !arrangement->names)
        return arrangement;
    job->question.look = (struct look){0};
    job->question.first = job->question.count = 0;
    return kept_arrangement(job, error);
}

bool answer_step(struct job *job, GError **error)
{
    const struct arrangement *arrangement = threads_in_view(job, error);
    if (!arrangement)
        return false;
    bool backward = job->question.wants & WANT_BACKWARD;
    int64_t nearest_ns = backward ? 0 : job->timeline->header.duration_ns;
    struct row_list rows = asked_rows(job, arrangement);
    for (uint32_t first, count; (count = row_list_take_run(&rows, &first));) {
        int64_t stop_ns = (job->question.wants & WANT_MESSAGES ? step_to_message : step_query)(
            job->timeline, first, count, job->question.time_ns, backward);
        nearest_ns = backward ? MAX(nearest_ns, stop_ns) : MIN(nearest_ns, stop_ns);
    }
    put_number(job->answer, "time_ns", nearest_ns);
    return true;
}

static struct stroke search_and_release(const struct search *search, struct stroke_source source)
{
    struct stroke found = source.name ? search_strokes(search, &source) : (struct stroke){0};
    stroke_source_release(&source);
    return found;
}

/* What the timeline is coloured by comes first, and then calls, regions and functions. */
bool answer_search(struct job *job, GError **error)
{
    const struct question *question = &job->question;
    const struct arrangement *arrangement = threads_in_view(job, error);
    struct stroke_source source = {0};
    if (!arrangement ||
        (!look_is_of_calls(&question->look) && !kept_colouring(job, &source, error)))
        return false;
    bool backward = question->wants & WANT_BACKWARD;
    struct span span = job_span(job);
    *(backward ? &span.to_ns : &span.from_ns) = question->time_ns + !backward;
    struct search search = {job->timeline,  arrangement_rows(arrangement, 0, UINT32_MAX),
                            span,           .backward = backward,
                            question->name, .cancel = job->cancel,
                            &job->observer};
    struct stroke found = search_and_release(&search, source);
    found = found.end_ns ? found : search_calls(&search, question->look.colouring == BY_STATE);
    found = found.end_ns ? found : search_and_release(&search, strokes_of_regions(job->timeline));
    found = found.end_ns ? found : search_and_release(&search, strokes_of_functions(job->timeline));
    put_number(job->answer, "row", found.row);
    put_number(job->answer, "begin_ns", found.begin_ns);
    put_number(job->answer, "end_ns", found.end_ns);
    return true;
}

static void put_loop(struct job *job, struct moments *moments, uint32_t chosen_row,
                     struct row_list others)
{
    const struct loop_profile *loops = kept_loops(job);
    for (uint32_t at = 0; loops && at <= others.count; at++) {
        uint32_t row = at ? others.rows[at - 1] : chosen_row;
        struct loop_stack stack = hot_loops_stack(
            &loops->hot, activity_at(moments, row, job->question.time_ns).sampled_frame);
        if (stack.loop == NO_LOOP || stack.is_waiting)
            continue;
        const struct value *loop = loops->hot.loops.items[stack.loop].row;
        put_text(job->answer, "loop_module", text_or(loop[LOOP_MODULE], ""));
        put_text(job->answer, "loop_address", text_or(loop[LOOP_ID], ""));
        return;
    }
}

bool answer_moment(struct job *job, GError **error)
{
    static struct moments moments;
    const struct arrangement *arrangement = threads_in_view(job, error);
    if (!arrangement)
        return false;
    moments.contexts.timeline = job->timeline;
    int64_t time_ns = job->question.time_ns;
    struct row_list rows = asked_rows(job, arrangement),
                    listed = {rows.rows,
                              (uint32_t)MIN(rows.count, job->question.room > 0 ? job->question.room
                                                                               : MOST_LISTED_ROWS)};
    struct timeline_place place = activity_at(&moments, asked_row(job), time_ns).place;
    g_autofree char *label = row_label(job->timeline, asked_row(job));
    put_text(job->answer, "label", label);
    put_text(job->answer, "file", place.line ? timeline_text(job->timeline, place.file) : NULL);
    put_number(job->answer, "line", place.line);
    put_loop(job, &moments, asked_row(job), listed);
    if (!(job->question.wants & WANT_LISTS))
        return true;
    struct table tables[3];
    moment_list_rows(&tables[0], &moments, listed, time_ns);
    put_number(job->answer, "row_count", rows.count);
    put_number(job->answer, "receiver_count",
               moment_list_messages(&tables[1], job->timeline, rows, time_ns));
    moment_list_cores(&tables[2], &moments, rows, time_ns);
    for (size_t at = 0; at < G_N_ELEMENTS(tables); at++) {
        put_table(job->answer, (const char *[]){"rows", "messages", "cores"}[at], &tables[at]);
        table_release(&tables[at]);
    }
    return true;
}
