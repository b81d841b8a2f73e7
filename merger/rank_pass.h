/* One worker's reading of one rank, which the read_*.c files share. */
#pragma once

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
    int64_t waited_ns;    /* the thread's, at its begin */
    uint64_t pause_count; /* the thread's, at its begin */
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
    bool ends_in_openmp;
    bool has_taken_totals;
    int64_t first_mark_ns;
    int64_t last_mark_ns;
    int64_t waited_ns; /* for OpenMP */
    int64_t counted_ns;
    int64_t pause_begin_ns;
    uint64_t pause_count; /* odd during a pause */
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
    struct rank_ends ends;
    bool *binds_by_kind; /* NULL unless collectives are to bound the clocks */
    struct timeline_trust trust;
};

HOT_INLINE int64_t pass_time_ns(const struct rank_pass *pass, uint64_t time)
{
    int64_t time_ns = clock_to_ns(&pass->clock, time << pass->tick_shift);
    return MIN(time_ns, MAX_TIME_NS);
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

/* Ends what is still open. */
void marks_finish(struct rank_pass *pass, struct thread_pass *thread, int64_t end_ns);

/* After the calls. No sample is placed from `end_ns` on. */
void samples_take_all(struct rank_pass *pass, struct recording_file *file, int64_t end_ns);

/* Adds the stretch of which a full file kept only totals, if the reader has just passed it. It
 * lasts until `until_ns`, or until its own end if that is later. */
bool totals_take_stretch(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns,
                         int64_t until_ns);
