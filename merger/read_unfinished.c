/* A thread writes of a pause, or of its team's end, only at its next event. In a rank that was
 * killed or still runs, that event may never have come. Another thread's stream then tells. */
#include "merger/call_to_row.h"
#include "merger/rank_pass.h"

struct news {
    int64_t time_ns;
    enum token token;
    int64_t team;
};

struct search {
    struct rank_pass *pass;
    int64_t from_ns;
    struct int_map open_teams;
    VECTOR(struct news) news;
};

/* One that is in a wait for OpenMP, or that began in a pause, is not yet in the row. */
static bool has_unplaced_call(const struct thread_pass *thread)
{
    const struct recorded_call *last = &thread->reader.call;
    return last->ending == ENDING_IN_PROGRESS &&
           (last->is_paused || last->shape.call_class == CLASS_OPENMP);
}

/* Any other may have ended. */
static bool lives_on(const struct thread_pass *thread)
{
    return !thread->reader.stream || thread->teams.count || has_unplaced_call(thread);
}

static bool is_paused_in_call(const struct rank_pass *pass, const struct thread_pass *thread)
{
    return thread->pause_count % 2 && thread->reader.call.is_paused &&
           pass_time_ns(pass, thread->reader.call.end_time) > thread->last_mark_ns;
}

static struct shape_meaning ignore_shape(const struct shape_definition *shape, void *data)
{
    (void)data;
    return (struct shape_meaning){.layout = (uint8_t)shape->layout};
}

static void take_news(struct call_reader *reader, const struct recorded_mark *mark, void *data)
{
    (void)reader;
    struct search *search = data;
    struct news news = {pass_change_ns(search->pass, mark), mark->token, (int64_t)mark->number};
    if (news.time_ns >= search->from_ns &&
        (token_changes_pause(mark->token) ||
         (mark->token == TOKEN_TEAM_END && int_map_find(&search->open_teams, (uint32_t)news.team))))
        *VECTOR_ADD(search->news) = news;
}

static void read_again(struct search *search, struct recording_file *file, uint32_t stream)
{
    CLEANUP(call_reader_release) struct call_reader reader = {0};
    call_reader_start(&reader, file, stream,
                      (struct call_listener){ignore_shape, take_news, search});
    const struct recorded_stream *stored = reader.blocks.stream;
    size_t *next = &reader.blocks.next_block;
    while (*next < stored->blocks.count &&
           pass_time_ns(search->pass, stored->blocks.items[*next].header.position.last_time) <
               search->from_ns)
        ++*next;
    guint damage_count = file->damage->len;
    while (call_reader_next(&reader))
        continue;
    /* The first reading has told of it. */
    g_ptr_array_set_size(file->damage, (int)damage_count);
}

static int compare_news(const void *left, const void *right)
{
    int64_t one = ((const struct news *)left)->time_ns;
    int64_t other = ((const struct news *)right)->time_ns;
    return (one > other) - (one < other);
}

static void find_news(struct search *search, struct recording_file *file, uint32_t thread_count)
{
    for (uint32_t index = 0; index < thread_count; index++) {
        const struct thread_pass *thread = &search->pass->threads.items[index];
        if (!lives_on(thread) && !is_paused_in_call(search->pass, thread))
            continue;
        /* Only a pause that it had yet to hear of can have begun in its last call. */
        int64_t heard_ns = thread->pause_count % 2
                               ? thread->last_change_ns
                               : pass_time_ns(search->pass, thread->reader.call.begin_time);
        search->from_ns = MIN(search->from_ns, heard_ns);
        for (size_t at = 0; at < thread->teams.count; at++)
            int_map_get(&search->open_teams, (uint32_t)thread->teams.items[at].event.detail);
    }
    for (uint32_t index = 0; index < thread_count; index++) {
        if (search->pass->threads.items[index].last_mark_ns >= search->from_ns)
            read_again(search, file, index);
    }
    if (search->news.count)
        qsort(search->news.items, search->news.count, sizeof(struct news), compare_news);
}

/* What a thread is in the middle of. */
struct activity {
    struct shape_meaning shape; /* of kind 0 while it computes */
    int64_t begin_ns;
};

static void wait_until(struct rank_pass *pass, struct thread_pass *thread,
                       const struct activity *activity, int64_t time_ns)
{
    if (activity->shape.call_class == CLASS_OPENMP && thread->pause_count % 2 == 0)
        marks_add_entry(pass, thread, &activity->shape, activity->begin_ns, time_ns);
}

static void follow_news(struct rank_pass *pass, struct thread_pass *thread,
                        struct activity *activity, const struct news *news)
{
    const SpanVector *teams = &thread->teams;
    if (news->token != TOKEN_TEAM_END && news->time_ns > thread->last_change_ns) {
        wait_until(pass, thread, activity, news->time_ns);
        marks_set_paused(pass, thread, news->token == TOKEN_PAUSE, news->time_ns);
    } else if (news->token == TOKEN_TEAM_END && teams->count &&
               teams->items[teams->count - 1].event.detail == news->team) {
        wait_until(pass, thread, activity, news->time_ns);
        marks_end_team(thread, news->time_ns);
        *activity = (struct activity){.begin_ns = news->time_ns};
        if (!teams->count)
            activity->shape = marks_shape_named(pass, OPENMP_IDLE_NAME, CLASS_OPENMP);
    }
}

static void carry_on(const struct search *search, struct thread_pass *thread, int64_t end_ns)
{
    struct rank_pass *pass = search->pass;
    const struct recorded_call *last = &thread->reader.call;
    struct activity activity = {.begin_ns = pass_time_ns(pass, last->begin_time)};
    if (has_unplaced_call(thread))
        activity.shape = last->shape;
    bool is_in_mpi = activity.shape.kind && class_is_mpi(activity.shape.call_class);
    bool is_alive = lives_on(thread);
    if (!is_alive && !is_paused_in_call(pass, thread))
        return;
    /* A call that outlasts its pause is kept whole from there. */
    for (size_t index = 0;
         index < search->news.count && ((is_alive && !is_in_mpi) || thread->pause_count % 2);
         index++)
        follow_news(pass, thread, &activity, &search->news.items[index]);
    if (!is_alive)
        return;

    wait_until(pass, thread, &activity, end_ns);
    /* Even in a pause, the call in which a rank hangs is shown. */
    marks_set_paused(pass, thread, false, end_ns - is_in_mpi);
    if (is_in_mpi) {
        int64_t begin_ns = MAX(activity.begin_ns, thread->end_ns);
        thread->end_ns = MAX(end_ns, begin_ns + 1);
        row_add_call(&thread->writer,
                     &(struct placed_call){last, last->shape.communicator, thread->reader.stream,
                                           begin_ns, thread->end_ns});
    }
}

void unfinished_carry_on(struct rank_pass *pass, struct recording_file *file, int64_t end_ns)
{
    uint32_t thread_count = pass->rank->record.row_count;
    struct search search = {pass, INT64_MAX};
    if (thread_count > 1)
        find_news(&search, file, thread_count);
    for (uint32_t index = 0; index < thread_count; index++)
        carry_on(&search, &pass->threads.items[index], end_ns);
    int_map_release(&search.open_teams);
    g_free(search.news.items);
}
