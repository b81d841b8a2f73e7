/* The problems of one run, and what is known of how they were looked for. */
#pragma once

#include "analysis/check/problems.h"
#include "formats/int_map.h"
#include "formats/vector.h"

/* In the order in which they are shown. */
enum problem_state {
    STATE_NEW,
    STATE_NOT_FIXED,
    STATE_SUPPRESSED,
    STATE_FIXED,
    PROBLEM_STATES,
};

/* Only the finder of a problem can tell that it has gone. */
enum finder {
    FINDER_MPI,
    FINDER_LEAKS,
    FINDER_MEMORY,
    FINDER_HELGRIND,
    FINDER_SANITIZER,
    FINDERS,
};

enum {
    TELLING_FRAMES = 4, /* of a location: further callers do not make another problem */
};

extern const char *const severity_names[2];
extern const char *const state_names[PROBLEM_STATES];
extern const char *const finder_names[FINDERS];

struct listed_problem {
    struct problem is;
    enum finder finder;
    enum problem_state state;
    enum problem_state unsuppressed_state; /* of one that is suppressed */
    VECTOR(int32_t) added_ranks;
    const char *ranks;  /* `0-3,8`, or empty */
    const char *id;     /* its fingerprint */
    const char *reason; /* for suppressing it, or NULL */
};

/* It owns all that it points to, and no text is NULL unless that is said. */
struct problems {
    VECTOR(struct listed_problem) list;
    GPtrArray *doubts;
    GHashTable *line_prints; /* from `file:line` to a hash of that line's text */

    const char *check;     /* `mpi`, or what trace-run --check was given */
    const char *stamp;     /* differs whenever checking anew could find something else */
    const char *arguments; /* the program's */
    const char *threads;   /* OMP_NUM_THREADS */
    uint32_t rank_count;
    bool has_looked[FINDERS];
    bool is_thorough[FINDERS]; /* it saw the whole of a run that ended */

    const char *baseline;  /* the recording that the states refer to, or NULL */
    size_t unsought_count; /* of earlier problems that this run could not have found */

    enum finder finder; /* of what is being added */
    GMutex lock;
    struct int_map places; /* of the problems in the list, by what merges them */
    GStringChunk *texts;
    GPtrArray *arrays;
};

struct problems *problems_new(void);
void problems_free(struct problems *problems);

typedef struct problems Problems;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problems, problems_free)

/* A printable copy that lasts as long as the list. NULL gives an empty one. */
const char *problems_keep(struct problems *problems, const char *text);

/* Copies it without merging. The result moves when another is added. */
struct listed_problem *problems_append(struct problems *problems,
                                       const struct listed_problem *problem);

/* After the last problems_add(). */
void problems_name_ranks(struct problems *problems);

/* Open errors come first, and fixed problems last. */
void problems_sort(struct problems *problems);

static inline bool problem_is_open(const struct listed_problem *problem)
{
    return problem->state <= STATE_NOT_FIXED;
}

size_t problems_count_open(const struct problems *problems, enum severity severity);

/* Where it shows, which may be nowhere that is known. */
struct problem_frame problem_own_frame(const struct problem *problem);

uint64_t hash_text(const char *text, uint64_t seed);

#define EACH_PROBLEM(each, problems)                                                               \
    for (struct listed_problem * (each) = (problems)->list.items,                                  \
                                 *end_ = (each) ? (each) + (problems)->list.count : NULL;          \
         (each) != end_; (each)++)
