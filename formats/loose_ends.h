/* What a rank left open or got wrong, as its timeline keeps it. Each names a call by its thread and
 * its number in that row, which is NO_CALL for one that was made in a pause. */
#pragma once

#include "formats/append_file.h"
#include "formats/timeline.h"

enum {
    NO_CALL = -1,
    NO_THREAD = -1,
    ALL_PARTS = -1,
};

/* A request that never completed. */
struct loose_request {
    int64_t thread;
    int64_t call;
    int64_t part; /* which of a start's transfers it is, or ALL_PARTS */
    int64_t awaiting_thread;
};

/* A communicator, datatype, window, file or idle persistent request that was never freed. */
struct loose_object {
    int64_t thread;
    int64_t call;
};

enum bad_argument {
    NO_BAD_ARGUMENT,
    BAD_COMMUNICATOR,
    BAD_DESTINATION,
    BAD_SOURCE,
    BAD_ROOT,
    BAD_TARGET,
    BAD_TAG,
};

/* The first of a site's calls that returned one class of error; or, with NO_ERROR_CLASS, a call
 * that had a bad argument and never returned. */
struct loose_fault {
    int64_t thread;
    int64_t call;
    int64_t count;
    int64_t error_class;
    int64_t argument;
    int64_t value;      /* as it was passed */
    int64_t peer_count; /* of its communicator */
};

/* A zeroed one is empty. */
struct loose_ends {
    VECTOR(struct loose_request) requests;
    VECTOR(struct loose_object) objects;
    VECTOR(struct loose_fault) faults;
};

/* Sorts each list by its calls, and empties it. */
struct extent loose_ends_write(struct loose_ends *ends, struct append_file *file);

/* Replaces the contents. */
void loose_ends_read(struct loose_ends *ends, const struct timeline *timeline,
                     const struct timeline_rank *rank);
void loose_ends_release(struct loose_ends *ends);
