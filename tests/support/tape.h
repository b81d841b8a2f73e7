/* Writes a rank's recording by hand, without MPI. A tick is a nanosecond. Any failure aborts. */
#pragma once

#include "formats/recording_encode.h"

#include <glib.h>
#include <stdbool.h>

enum tape_call_id {
    TAPE_INIT,
    TAPE_FINALIZE,
    TAPE_SEND,
    TAPE_RECV,
    TAPE_ISEND,
    TAPE_IRECV,
    TAPE_WAIT,
    TAPE_WAITALL,
    TAPE_ALLREDUCE,
    TAPE_BARRIER,
    TAPE_BSEND,
    TAPE_DETACH,
    TAPE_IPROBE, /* that finds nothing */
    TAPE_CREATE_GROUP,
    TAPE_CREATE_INTER,
    TAPE_FIRST_PLAIN, /* calls without arguments, named Plain0, Plain1... */
    TAPE_CALL_COUNT = TAPE_FIRST_PLAIN + 60,
};

enum {
    TAPE_COMMUNICATORS = 4,
    TAPE_NEVER = -1, /* the end of a thread's last call, if its rank is killed in it */
};

struct tape_settings {
    uint32_t rank;
    uint32_t rank_count;
    uint32_t tick_shift;
    size_t block_bytes; /* 0 for the tracer's size */
    int64_t start_unix_ns;
    uint64_t clock_id;
    const char *program; /* may be NULL */
};

struct tape_completion {
    uint64_t request;
    uint32_t thread;  /* that opened it */
    enum token token; /* 0 for TOKEN_COMPLETED */
    bool has_result;
    int peer;
    int tag;
    uint64_t size_bytes;
};

struct tape_call {
    enum tape_call_id id;
    int64_t begin_ns;
    int64_t end_ns;
    int peer;
    int tag;
    uint64_t size_bytes;
    uint32_t communicator; /* 0 for the world */
    uint32_t thread;
    const struct tape_completion *completions;
    size_t completion_count;
};

struct tape *tape_open(const char *folder, struct tape_settings settings);
void tape_define_communicator(struct tape *tape, struct communicator_definition made);

/* Returns the number of the request that a non-blocking call opens. */
uint64_t tape_add(struct tape *tape, struct tape_call call);
#define TAPE_ADD(tape, ...) tape_add(tape, (struct tape_call){__VA_ARGS__})

/* Ends the thread's block. Returns where the next chunk starts. */
uint64_t tape_flush(struct tape *tape, uint32_t thread);

/* Leaves the recording unfinished, with its last heartbeat at that time. Close it as usual. */
void tape_kill(struct tape *tape, int64_t time_ns);
void tape_close(struct tape *tape);

/* The caller frees it. */
char *tape_call_name(enum tape_call_id id);
