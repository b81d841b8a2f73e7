/* One worker's reading of one rank, which the read_*.c files share. */
#pragma once

#include "formats/loose_ends.h"
#include "formats/row_writer.h"
#include "formats/sample_reader.h"
#include "merger/call_to_ends.h"
#include "merger/open_requests.h"
#include "merger/persistent_requests.h"
#include "merger/rank_ids.h"

enum product {
    PRODUCT_ROWS = 1,
    PRODUCT_ENDS = 2,
};

/* A region or a team that has begun. */
struct open_span {
    struct event event;
    int64_t piece_begin_ns; /* its begin, or the end of its last pause */
    int64_t waited_ns;      /* the thread's, at that time */
    uint64_t pause_count;   /* the thread's, at its begin */
    bool is_recursive;      /* its time is already an outer one's */
};

typedef VECTOR(struct open_span) SpanVector;

struct thread_pass {
    struct call_reader reader;
    struct row_writer writer;
    unsigned products;
    int64_t end_ns; /* of its last call */
    struct push_cursor pushes;
    bool is_lagging; /* its last call was moved */
    bool has_call;
    bool has_taken_totals;
    uint64_t filler_count; /* its row's entries for gaps and pauses */
    int64_t first_mark_ns;
    int64_t last_mark_ns;
    int64_t waited_ns; /* for OpenMP */
    int64_t counted_ns;
    int64_t pause_begin_ns;
    int64_t last_change_ns; /* of the pauses that it has followed */
    uint64_t pause_count;   /* odd during a pause */
    SpanVector regions;
    SpanVector teams;
};

struct rank_pass {
    struct merge *merge;
    unsigned products;
    struct merged_rank *rank;
    struct run_clock clock;
    uint32_t tick_shift;
    int64_t last_alive_ns;
    int64_t shutdown_ns;
    struct rank_ids ids;
    struct rank_facts facts;
    struct sample_reader samples;
    VECTOR(struct thread_pass) threads;
    struct open_requests *open_requests;
    struct persistent_requests persistent_requests;
    struct loose_ends loose;
    struct int_map faults_by_site; /* to their place in `loose` */
    struct int_map handles;        /* to the call that made each, and see read_loose_ends.c */
    struct rank_ends ends;
    bool *binds_by_kind; /* NULL unless collectives are to bound the clocks */
    struct timeline_trust trust;
};

HOT_INLINE int64_t pass_time_ns(const struct rank_pass *pass, uint64_t time)
{
    int64_t time_ns = clock_to_ns(&pass->clock, time << pass->tick_shift);
    return MIN(time_ns, MAX_TIME_NS);
}

/* When what a mark tells of happened. */
static inline int64_t pass_change_ns(const struct rank_pass *pass, const struct recorded_mark *mark)
{
    return pass_time_ns(pass, mark->time - MIN(mark->lag, mark->time));
}

/* Whether it has called MPI or OpenMP. */
static inline bool thread_has_calls(const struct thread_pass *thread)
{
    return thread->writer.row.call_count > thread->filler_count;
}

/* Places the polls that the reader holds. */
void pass_take_polls(struct rank_pass *pass, struct thread_pass *thread, int64_t limit_ns);

/* For the first event after a loss, or of a row's new thread. */
void pass_take_gap(struct rank_pass *pass, struct thread_pass *thread, int64_t until_ns);

/* A call_listener's, whose data is the pass. */
void marks_take(struct call_reader *reader, const struct recorded_mark *mark, void *data);

/* Ends the spans whose own ends will not come. */
void marks_take_gap(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns);

/* For a call that has counts, or is a wait for OpenMP. */
void marks_take_call(struct rank_pass *pass, struct thread_pass *thread,
                     const struct placed_call *call);

void marks_set_paused(struct rank_pass *pass, struct thread_pass *thread, bool is_on,
                      int64_t time_ns);
void marks_end_team(struct thread_pass *thread, int64_t end_ns);

/* Adds as much of an entry without arguments as lies past the row's end. False if none does. */
bool marks_add_entry(struct rank_pass *pass, struct thread_pass *thread,
                     const struct shape_meaning *shape, int64_t begin_ns, int64_t end_ns);
struct shape_meaning marks_shape_named(struct rank_pass *pass, const char *name,
                                       enum call_class call_class);

/* Ends the spans that are still open. */
void marks_finish(struct thread_pass *thread, int64_t end_ns);

/* Takes the threads of a rank that did not finish from their last events up to `end_ns`. */
void unfinished_carry_on(struct rank_pass *pass, struct recording_file *file, int64_t end_ns);

/* For the thread's current call, if it has a note or did not return well. */
void loose_take_call(struct rank_pass *pass, const struct thread_pass *thread, int64_t call);

/* For a request that never completed. `awaiting_thread` may be NO_THREAD. */
void loose_take_request(struct rank_pass *pass, uint64_t name, int64_t call,
                        int64_t awaiting_thread);

/* Writes them, with what else the rank's record says of its end. */
void loose_finish(struct rank_pass *pass, const struct recording_file *file);
void loose_release(struct rank_pass *pass);

/* After the calls. No sample is placed from `end_ns` on. */
void samples_take_all(struct rank_pass *pass, struct recording_file *file, int64_t end_ns);

/* Adds the stretch of which a full file kept only totals, if the reader has just passed it. It
 * lasts until `until_ns`, or until its own end if that is later. */
bool totals_take_stretch(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns,
                         int64_t until_ns);
