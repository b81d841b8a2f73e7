/* Reads Ranktape's timelines, and adds tables and semantic functions to trace-stats. ranktape.h
 * includes this. Build with `pkg-config --cflags --libs ranktape`.
 *
 * A function that fails returns NULL or -1, and ranktape_error() says why. Times are nanoseconds
 * from the start of the run, and ranks are those of MPI_COMM_WORLD. Texts are UTF-8, and last until
 * the trace and all that came from it are closed. Threads may share a trace, but not a reader.
 * The structures keep their layout for as long as the library is libranktape.so.0. */
#ifndef RANKTAPE_ANALYSIS_H
#define RANKTAPE_ANALYSIS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This thread's latest failure. It lasts until the next. */
const char *ranktape_error(void);

/* Sets that text, and returns -1: for a callback to give its reason. */
__attribute__((format(printf, 1, 2))) int ranktape_fail(const char *format, ...);

/* Notes and warnings go to standard error, unless this names a listener. Call it first of all. */
void ranktape_listen(void (*listener)(const char *note, void *data), void *data);

/* Traces */

/* A run, or some of its time and ranks. */
typedef struct ranktape_trace ranktape_trace;

/* Takes any input that the commands take, and merges it if need be. */
ranktape_trace *ranktape_open(const char *input);

/* Another part of the same run. `ranks` is such as "0-3,8", or NULL for those of `trace`. */
ranktape_trace *ranktape_select(const ranktape_trace *trace, int64_t from_ns, int64_t to_ns,
                                const char *ranks);

/* Traces, readers and tables may be closed in any order. Each such function accepts NULL. */
void ranktape_close(ranktape_trace *trace);

struct ranktape_extent {
    int64_t from_ns; /* the chosen time, without its end */
    int64_t to_ns;
    int64_t duration_ns; /* of the whole run */
    int32_t rank_count;  /* of the whole run */
    int32_t row_count;   /* of the chosen ranks */
    int32_t name_count;  /* every `name_id` is below this */
};

/* One thread of one rank. */
struct ranktape_row {
    const char *host;
    int64_t begin_ns;
    int64_t end_ns;
    int32_t rank;
    int32_t thread;
};

int ranktape_get_extent(const ranktape_trace *trace, struct ranktape_extent *extent);
int ranktape_get_row(const ranktape_trace *trace, int32_t index, struct ranktape_row *row);

/* Events. Their times are cut to the chosen time, and they count where they start. */

enum {
    RANKTAPE_ALL = -1,     /* ranks or threads to read */
    RANKTAPE_NONE = -1,    /* a rank, thread or tag that is absent, unknown or a wildcard */
    RANKTAPE_SEVERAL = -2, /* ranks or tags of one call that differ, as in MPI_Startall */
};

struct ranktape_call {
    const char *name;     /* "MPI_Send" */
    const char *category; /* "send", "receive", "wait", "poll", "collective"... */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t count;         /* 1; more for failed polls; 0, without arguments, if it began earlier */
    int64_t sent_bytes;    /* also those put or written */
    int64_t receive_bytes; /* those asked for: a message says how many came */
    int32_t rank;
    int32_t thread;
    int32_t destination;
    int32_t source;
    int32_t root;
    int32_t tag;
    int32_t name_id;
    uint32_t stack;
};

/* It belongs to its receiver's row, and to the time at which it was sent. Its times are not cut. A
 * missing end has the thread RANKTAPE_NONE and the other end's time. */
struct ranktape_message {
    int64_t sent_ns;     /* the start of the sending call */
    int64_t posted_ns;   /* the start of the receiving call */
    int64_t received_ns; /* the end of the call that completed the receive */
    int64_t bytes;
    int32_t sender;
    int32_t sender_thread;
    int32_t receiver;
    int32_t receiver_thread;
    int32_t tag;
};

/* It spans any pause inside it. */
struct ranktape_region {
    const char *name;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t count; /* 1, or 0 if it began earlier */
    int32_t rank;
    int32_t thread;
};

struct ranktape_named_value {
    const char *name;
    const char *text; /* NULL, unless an imported trace gave a text instead of a number */
    int64_t time_ns;
    double value;
    int32_t rank;
    int32_t thread;
};

/* How much of something a stack used between two times. */
struct ranktape_sample {
    const char *name; /* "on_cpu_ns" or "off_cpu_ns"; or a counter's name */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t amount;
    int32_t rank;
    int32_t thread;
    uint32_t stack;
};

typedef struct ranktape_reader ranktape_reader;

/* Reads one of the chosen ranks or RANKTAPE_ALL, and one thread of it or RANKTAPE_ALL. */
ranktape_reader *ranktape_read(const ranktape_trace *trace, int32_t rank, int32_t thread);
void ranktape_close_reader(ranktape_reader *reader);

/* Each points at the next batch and returns its length, or 0 at the end. A batch lasts until the
 * same function is called again. Rows come one after the other, and calls and states in order of
 * time. States are the other things that stop a row's computing, such as OpenMP's waits. */
int ranktape_next_calls(ranktape_reader *reader, const struct ranktape_call **calls);
int ranktape_next_states(ranktape_reader *reader, const struct ranktape_call **states);
int ranktape_next_messages(ranktape_reader *reader, const struct ranktape_message **messages);
int ranktape_next_regions(ranktape_reader *reader, const struct ranktape_region **regions);
int ranktape_next_values(ranktape_reader *reader, const struct ranktape_named_value **values);
int ranktape_next_samples(ranktape_reader *reader, const struct ranktape_sample **samples);
int ranktape_next_counts(ranktape_reader *reader, const struct ranktape_sample **counts);

struct ranktape_frame {
    const char *function; /* "[module]" if it has no name */
    const char *file;     /* these two may be empty */
    const char *module;
    int32_t line; /* or 0 */
};

/* Returns the stack's depth, and fills up to `capacity` frames from the innermost on. */
int ranktape_get_stack(const ranktape_trace *trace, uint32_t stack, struct ranktape_frame *frames,
                       int capacity);

/* The stack's innermost place as tables name it, such as "solve.c:12". Empty if it is unknown. */
const char *ranktape_site(const ranktape_trace *trace, uint32_t stack);

/* Tables */

enum ranktape_type {
    RANKTAPE_UNKNOWN, /* only for a cell */
    RANKTAPE_TEXT,
    RANKTAPE_ID, /* an integer that names something, such as a rank */
    RANKTAPE_COUNT,
    RANKTAPE_BYTES,
    RANKTAPE_TIME, /* as an integer it is nanoseconds, and as a real seconds */
    RANKTAPE_RATIO,
    RANKTAPE_REAL,
    RANKTAPE_MIXED /* only for a column: each of its cells has its own type */
};

struct ranktape_column {
    const char *name;
    enum ranktape_type type;
    const char *help;
};

struct ranktape_cell {
    enum ranktape_type type;
    int64_t integer;
    double real;      /* of any number; NaN for the rest */
    const char *text; /* NULL but for a text, which lasts as long as its table */
};

typedef struct ranktape_table ranktape_table;

/* The tables that ranktape_run() knows, from 0. NULL after the last. */
const char *ranktape_table_name(int index);

ranktape_table *ranktape_run(const ranktape_trace *trace, const char *name);
void ranktape_close_table(ranktape_table *table);

/* A table of trace-cqa, for any file that it takes: "functions", "loops", "blocks", "instructions",
 * "paths" or "advice". `function` and `cpu` are as its options, or NULL. */
ranktape_table *ranktape_analyse(const char *binary, const char *name, const char *function,
                                 const char *cpu);

/* The first returns the number of columns, and the third a column's index. */
int ranktape_table_columns(const ranktape_table *table, const struct ranktape_column **columns);
int64_t ranktape_table_rows(const ranktape_table *table);
int ranktape_find_column(const ranktape_table *table, const char *name);
int ranktape_get_cell(const ranktape_table *table, int64_t row, int column,
                      struct ranktape_cell *cell);

/* Tables of your own */

typedef struct ranktape_output ranktape_output;

/* Returns 0, or -1 after a failure. The trace and all that came from it end when it returns. */
typedef int ranktape_fill(const ranktape_trace *trace, ranktape_output *output, void *data);

/* Copies the texts and columns. Names are letters, digits, `_` and `-`, and a time's ends in `_s`.
 * Add tables and functions before another thread uses the library. */
int ranktape_add_table(const char *name, const char *help, const struct ranktape_column *columns,
                       int column_count, ranktape_fill *fill, void *data);

/* Each appends one cell, row by row. A failure also fails the table, so it needs no check. A real
 * that is not finite, and a NULL text, are unknown. */
int ranktape_put_integer(ranktape_output *output, int64_t integer);
int ranktape_put_real(ranktape_output *output, double real);
int ranktape_put_text(ranktape_output *output, const char *text);
int ranktape_put_unknown(ranktape_output *output);

/* Semantic functions of your own, for Paraver's views */

/* A thread function takes any of the first four. A compose function takes bursts alone. */
enum ranktape_input {
    RANKTAPE_STATES = 1,
    RANKTAPE_EVENTS = 2,
    RANKTAPE_SENDS = 4,
    RANKTAPE_RECEIVES = 8,
    RANKTAPE_BURSTS = 16
};

struct ranktape_parameter {
    const double *values;
    size_t count;
};

struct ranktape_step {
    enum ranktape_input input;
    int32_t object;   /* from 0, among those of its level */
    int64_t begin_ns; /* of the state or burst; the event's time; when the message was sent */
    int64_t end_ns;
    int64_t type;    /* of an event; a message's tag */
    double value;    /* of the event, state or burst; a message's bytes */
    int32_t partner; /* a message's other thread, from 0 */
    double unit_ns;  /* the window's unit of time */
    const struct ranktape_parameter *parameters;
    size_t parameter_count;
    void *memory; /* this object's own, at first zeroed */
};

/* Several threads call `step`, each with its own worker. All but the first three may be zero. */
struct ranktape_function {
    const char *name;
    unsigned inputs;
    /* `*result` comes in as the value so far, or as the burst's. Returns 0 or -1. */
    int (*step)(const struct ranktape_step *step, double *result, void *worker);
    size_t memory_bytes;
    void (*release_memory)(void *memory, void *worker);
    void *data; /* the worker, if there is no `new_worker` */
    void *(*new_worker)(void *data);
    void (*free_worker)(void *worker);
};

/* Copies the function and its name. */
int ranktape_add_function(const struct ranktape_function *function);

/* A plug-in defines this, and adds its tables and functions in it. It returns 0 or -1. */
__attribute__((visibility("default"))) int ranktape_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
