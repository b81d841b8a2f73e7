/* The bytes of one rank's recording, as specified in docs/recording-format.md. Released versions
 * must stay readable: add to this, and never renumber. */
#pragma once

#include "formats/vocabulary.h"

#include <stdatomic.h>
#include <stdint.h>

#define RECORDING_MAGIC "RANKTAPE"
/* trace-run sets these: a part of the folder's name by which it knows its own job, and the id of
 * the process that it started, if that is to be recorded even without MPI. */
#define JOB_VARIABLE "RANKTAPE_JOB"
#define ALONE_VARIABLE "RANKTAPE_ALONE"

#define RECORDING_FILE_PREFIX "rank-"
#define RECORDING_FILE_SUFFIX ".tape"
#define SPAWNED_FOLDER "spawned"

enum {
    RECORDING_VERSION = 3,
    FIRST_VERSION_WITH_HANDLES = 3,
    CHUNK_MAGIC = 0x4b4e4843, /* "CHNK" */
    DEFINITIONS_STREAM = 0xffff,
    SAMPLES_STREAM = 0xfffe,
    MAX_STREAMS = 1024,
    MAX_CALLERS = 16, /* with the call site itself */
    MAX_COUNTERS = 16,
    MAX_RANKS = 1 << 24,
    MAX_BLOCK_BYTES = 1 << 24, /* of either column, before compression */
    AREA_ALIGNMENT = 64,
    PEER_BIAS = 4,
    TAG_BIAS = 1,
};

enum recording_state {
    RECORDING_RUNNING,
    RECORDING_FINISHED,
    RECORDING_STOPPED, /* by a failure, whose errno is in `stop_cause`, or by a limit */
};

enum {
    STOPPED_AT_MAX_SIZE = 1 << 16,
    STOPPED_AT_RESERVE,
};

/* The recording's clock beside CLOCK_MONOTONIC. */
struct clock_anchor {
    uint64_t ticks;
    int64_t monotonic_ns;
};

#define DISTURBED_FACT "disturbed"

struct recording_header {
    char magic[8];
    uint32_t version;
    uint32_t checksum;
    uint32_t state;
    uint32_t stop_cause;
    uint64_t final_bytes; /* the size of a finished file */
    uint64_t job_id;      /* the same in all that one launch starts */
    uint64_t world_id;    /* the same in one MPI_COMM_WORLD */
    uint64_t clock_id;    /* the same where ticks can be compared */
    uint32_t rank;
    uint32_t rank_count;
    uint32_t process_id;
    uint16_t tick_shift; /* stored times count units of 2^tick_shift ticks */
    uint8_t is_spawned;
    uint8_t is_disturbed;  /* DISTURBED_FACT says by what */
    int64_t start_unix_ns; /* at anchors[0] */
    struct clock_anchor anchors[2];
    char host[72];
    char program[72];
};
_Static_assert(sizeof(struct recording_header) == 256, "the header is stored as it is");

enum chunk_type {
    CHUNK_BLOCK = 1,
    CHUNK_LIVE_BLOCK,
    CHUNK_LIVE_AWAITED,
    CHUNK_LIVE_REQUESTS,
    CHUNK_LIVE_TOTALS,
};

struct chunk_header {
    uint32_t magic;
    uint32_t checksum;
    uint16_t type;
    uint16_t stream;
    uint32_t size_bytes;       /* of what follows this header */
    uint32_t payload_checksum; /* 0 in a live chunk, which changes in place */
    uint32_t padding_bytes;    /* before a live chunk's area, to align it */
};
_Static_assert(sizeof(struct chunk_header) == 24, "chunk headers are stored as they are");

/* Where a block stands in its stream. With this, it decodes alone. */
struct block_position {
    uint64_t sequence;
    uint64_t first_time;
    uint64_t last_time;
    uint64_t first_request;
    uint64_t unrecorded_calls; /* in the stream so far */
    struct clock_anchor anchor;
};

/* Followed by two zstd frames: the tokens, then the times. */
struct block_header {
    uint32_t checksum;
    uint32_t packed_token_bytes;
    uint32_t token_bytes;
    uint32_t time_bytes;
    struct block_position position;
};
_Static_assert(sizeof(struct block_header) == 72, "block headers are stored as they are");

/* The block being filled, followed by room for its tokens and then for its times. */
struct live_block {
    _Atomic uint32_t committed_token_bytes;
    uint32_t token_capacity;
    struct block_position position;
};
_Static_assert(sizeof(struct live_block) == 64, "live blocks are stored as they are");

/* The request handles given to a stream's latest wait or test, which follow. */
struct live_awaited {
    uint32_t count;
    uint32_t handle_bytes;
};

/* A request's name is its stream and its number there. Its facts are its name and what follows. */
enum {
    REQUEST_NUMBER_BITS = 36,
    REQUEST_NAME_BITS = 46,
    REQUEST_IS_RECEIVE_BIT = 46,
    REQUEST_IS_WILDCARD_BIT = 47,
    REQUEST_IS_PERSISTENT_BIT = 48,
    REQUEST_IS_ACTIVE_BIT = 49,
    REQUEST_IS_CANCELLING_BIT = 50,
    REQUEST_IS_LARGE_BIT = 51,
    REQUEST_OFFERED_BYTES_BIT = 52,
    REQUEST_UNKNOWN_BYTES = 0xfff,
};

#define REQUEST_NUMBER_MASK ((1ULL << REQUEST_NUMBER_BITS) - 1)
#define REQUEST_NAME_MASK ((1ULL << REQUEST_NAME_BITS) - 1)

static inline uint64_t request_name(uint64_t stream, uint64_t number)
{
    return stream % MAX_STREAMS << REQUEST_NUMBER_BITS | (number & REQUEST_NUMBER_MASK);
}

/* An open request. A handle of 0 marks a free slot. */
struct request_slot {
    uint64_t handle;
    uint64_t facts;
};

struct live_requests {
    _Atomic uint64_t slot_count; /* 0 until the table is in use */
    uint64_t unused;
    struct request_slot slots[];
};

/* Which arguments follow a call's entry. */
enum layout {
    LAYOUT_SENDS = 1,        /* peer, tag, bytes */
    LAYOUT_RECEIVES = 2,     /* peer, tag, bytes offered */
    LAYOUT_PROBES = 4,       /* peer, tag, 0 */
    LAYOUT_COLLECTIVE = 8,   /* ordinal step, root, bytes sent, bytes received */
    LAYOUT_AWAITS = 16,      /* none: see struct live_awaited */
    LAYOUT_MOVES = 32,       /* peer, bytes given, bytes taken */
    LAYOUT_PARTITIONED = 64, /* none */
    LAYOUT_PERSISTENT = 128, /* none: it sends and receives only when it is started */
    LAYOUT_ALL = 255,
};

enum token {
    TOKEN_SHAPE,         /* call, layout, module, offset, communicator, operation */
    TOKEN_LEAVE,         /* takes a time, as do the next two and each entry */
    TOKEN_LEAVE_REQUEST, /* the call opened the stream's next request */
    TOKEN_LEAVE_FAILED,
    TOKEN_COMPLETED,  /* request */
    TOKEN_CANCELLED,  /* request */
    TOKEN_FREED,      /* request */
    TOKEN_GOT_BYTES,  /* bytes */
    TOKEN_GOT,        /* peer, tag, bytes */
    TOKEN_NEW_THREAD, /* the thread that made the calls so far has ended */
    TOKEN_STARTED,    /* request */
    TOKEN_POLLS,      /* shape, struct folded_polls */
    TOKEN_CALLERS,    /* count, and a place for each: the next shape's further callers */
    TOKEN_COUNTERS,   /* count, and for each what it counted before the call and inside it */
    /* The marks, which each take a time. */
    TOKEN_REGION_BEGIN, /* label */
    TOKEN_REGION_END,   /* label */
    TOKEN_VALUE,        /* label, a double's bits */
    TOKEN_PAUSE,        /* lag. The clock stands still, and calls are kept only for matching. */
    TOKEN_RESUME,       /* lag */
    TOKEN_TEAM_BEGIN,   /* place, signed step from the number of the block's last team */
    TOKEN_TEAM_END,     /* that step */
    /* The notes, of which a call keeps its last. */
    TOKEN_ERROR,     /* enum error_class */
    TOKEN_CREATED,   /* the handle of a communicator, datatype, window or file */
    TOKEN_DESTROYED, /* the same */
    TOKEN_FIRST_ENTRY = 32,
};

/* A return address, as linked. In module 0, which is none, it is the address itself. */
struct code_place {
    uint32_t module;
    uint64_t offset;
};

enum sample_token {
    SAMPLE_FRAME,   /* its caller as a distance back, or 0; place. A block's frames count from 1. */
    SAMPLE_THREAD,  /* stream: whose samples follow */
    SAMPLE_ON_CPU,  /* frame or 0, signed time step, microseconds */
    SAMPLE_OFF_CPU, /* the same */
    SAMPLE_COUNTER, /* counter, what it counted up to the last sample */
};

/* A live area of totals is two of these, each with half the room. The later sound one counts. */
struct totals_copy {
    uint32_t checksum; /* of the rest of this, and the records that follow */
    uint32_t size_bytes;
    uint64_t generation;
};

/* What the blocks held that a full file had no room for. A record is all of these, as varints. */
struct total_record {
    uint64_t type;
    uint64_t stream;
    uint64_t subject;
    uint64_t communicator;
    uint64_t peer;
    uint64_t count;
    uint64_t sum;
};

enum total_type {
    TOTAL_STRETCH, /* from time `subject` to `sum`, which ends before block `count` */
    TOTAL_CALL,    /* `subject` is the call, and `sum` its time */
    TOTAL_PAUSE,
    TOTAL_GAP,     /* the time between a thread and the next of its stream */
    TOTAL_SEND,    /* `sum` is bytes */
    TOTAL_REQUEST, /* starts of the persistent request `subject`, which sends `sum` bytes */
    TOTAL_CUT,     /* further records had no room */
};

/* Failed polls of one shape, since the stream's last time. It is updated in place. */
struct __attribute__((packed)) folded_polls {
    uint32_t count;
    uint32_t inside_time; /* an estimate, from those that were timed */
    uint32_t span_time;   /* to the end of the last that was */
};

enum definition_type {
    DEFINITION_CALL,
    DEFINITION_MODULE,
    DEFINITION_COMMUNICATOR,
    DEFINITION_SCRIPT,
    DEFINITION_LABEL,
    DEFINITION_COUNTER,
    DEFINITION_FACT, /* its id is 0 for the rank, or a stream plus 1 */
    DEFINITION_TOPOLOGY,
};

/* The fact that tells the reader of a fault. */
#define PROBLEM_FACT "problem"

/* A thread's, as MPI ends the job for its error: the enum error_class, a space and the function. */
#define FATAL_ERROR_FACT "fatal_error"
/* The process called exit() before MPI_Finalize. */
#define EXITED_FACT "exited"
/* The threads that do not just wait for another: each one's stream or else `-`, and a space. */
#define AWAKE_THREADS_FACT "awake_threads"
#define MPI_THREADS_FACT "mpi_threads"
/* In PAPI's words, why it counts nothing of the CPU. */
#define PAPI_FAILURE_FACT "papi_failure"

enum {
    MAX_CALL_ID = 2047,
    WORLD_COMMUNICATOR = 1,
    WORLD_KEY = 1,
};

struct communicator_definition {
    uint64_t id;  /* within the rank; 0 stands for none */
    uint64_t key; /* the same on every member */
    uint64_t size;
    uint64_t rank;
    uint64_t remote_size;     /* 0 unless it is an intercommunicator */
    uint64_t is_second_group; /* of an intercommunicator */
    uint64_t has_world_order;
    uint64_t made_time;
};
