/* A program's structure, whether it comes from Fortran source or from a binary. */
#pragma once

#include "analysis/structure/arena.h"
#include "formats/int_map.h"
#include "formats/vector.h"

#define NO_NODE UINT32_MAX

struct code_file {
    char *path;
    const char *name;          /* as tables give it */
    const char *recorded_path; /* NULL unless a run or a binary names it */
    size_t matched_length;     /* of the end that the two paths share */
    const char *form;          /* NULL unless it was read as Fortran by itself */
    uint32_t line_count;
    bool is_included;
};

enum node_kind {
    NODE_MODULE,
    NODE_SUBMODULE,
    NODE_BLOCK_DATA,
    NODE_PROGRAM,
    NODE_SUBROUTINE,
    NODE_FUNCTION,
    NODE_PROCEDURE, /* a submodule's, whose interface says which it is */
    NODE_DO,
    NODE_WHILE,
    NODE_CONCURRENT,
    NODE_FORALL,
    NODE_ARRAY,
    NODE_MACHINE_LOOP,
    NODE_BRANCH,
    NODE_BLOCK,
    NODE_OPENMP,
    NODE_ENTRY,
    NODE_CALL,
    NODE_MPI,
    NODE_KINDS,
};

extern const char *const node_kind_names[NODE_KINDS];

/* The note of a call whose procedure was not read. */
extern const char NOT_FOUND[];

/* What one pass of a loop does, without its inner loops. */
struct work {
    uint32_t adds;
    uint32_t multiplies;
    uint32_t divides;
    uint32_t functions;
    uint32_t loads;
    uint32_t stores;
    uint32_t bytes;
    uint32_t stream_bytes;
    bool has_doubles;
    bool has_inner_loops;
    bool is_partial; /* it does more than is counted */
};

struct node {
    enum node_kind kind;
    uint32_t parent;
    uint32_t first_line; /* 0 if it is unknown */
    uint32_t last_line;
    const struct code_file *file; /* may be NULL */
    const char *text;
    const char *name; /* a unit's, with its hosts'; or what a call names */
    const char *note; /* why a call may lead nowhere */
    struct work *work;
    bool shares_loop;  /* an OpenMP directive that applies to the loop in it */
    bool is_statement; /* a CALL, which is the last thing that its line does */

    /* Set by code_finish(). */
    bool reaches_mpi;
    uint32_t end;  /* the first later node that is not inside it */
    uint32_t unit; /* the procedure or module that it is, or lies in */
};

struct edge {
    uint32_t call;
    uint32_t callee;
};

typedef VECTOR(struct edge) EdgeVector;

enum fault_level {
    FAULT_NOTE,
    FAULT_WARNING,
    FAULT_ERROR,
};

extern const char *const fault_level_names[];

struct fault {
    enum fault_level level;
    uint32_t line;
    const struct code_file *file;
    const char *message;

    bool is_lack; /* of an included file, which many others may lack too */

    /* For lines that the preprocessor leaves out. */
    uint32_t last_line;
    const char *macro; /* defining it would let them in; may be NULL */
};

/* A node has statements in a file that it includes. */
struct inclusion {
    const struct code_file *file;
    uint32_t node;
};

/* From here to the next, a binary's instructions are that node's. */
struct code_address {
    uint64_t address;
    uint32_t node;
};

struct code_module {
    const char *path;
    VECTOR(struct code_address) addresses;
};

/* It needs code_start(), and then code_release(). */
struct code {
    VECTOR(struct code_file *) files;
    VECTOR(struct node) nodes; /* each comes before those inside it */
    EdgeVector edges;          /* by call */
    VECTOR(struct fault) faults;
    VECTOR(struct inclusion) inclusions;
    VECTOR(struct code_module) modules;
    GHashTable *file_by_path;
    GHashTable *file_by_recorded_path;
    GHashTable *paths_by_name; /* of all files that were found, whatever they hold */
    struct fortran *fortran;
    struct arena arena;
};

void code_start(struct code *code);

/* The same for each asking. */
struct code_file *code_file_at(struct code *code, const char *path);

/* For one without a line. `file` may be NULL. */
PRINTF_LIKE(4, 5)
void code_add_fault(struct code *code, enum fault_level level, const struct code_file *file,
                    const char *format, ...);

/* Lists a path under its last part, in any letter case. The second gives NULL for none. */
void code_list_path(struct code *code, const char *path);
const GPtrArray *code_paths_like(const struct code *code, const char *path);

static inline bool code_file_is_fortran(const struct code_file *file)
{
    return file && (file->form || file->is_included);
}

/* Joins the calls that lead nowhere yet to the procedures of another language or module. */
void code_finish(struct code *code);
void code_release(struct code *code);

/* Sorts them by their calls, and drops those that repeat. */
void edges_sort(EdgeVector *edges);

/* The index of the call's first edge, if it has any. */
static inline size_t edges_first(const EdgeVector *edges, uint32_t call)
{
    return call ? VECTOR_COUNT_UP_TO(*edges, call, call - 1) : 0;
}

#define EACH_EDGE(edge, edges, node)                                                               \
    for (size_t edge = edges_first(edges, node);                                                   \
         (edge) < (edges)->count && (edges)->items[edge].call == (node); (edge)++)

static inline bool node_is_unit(const struct node *node)
{
    return node->kind <= NODE_PROCEDURE;
}

static inline bool node_is_procedure(const struct node *node)
{
    return node->kind >= NODE_PROGRAM && node->kind <= NODE_PROCEDURE;
}

static inline bool node_is_loop(const struct node *node)
{
    return node->kind >= NODE_DO && node->kind <= NODE_MACHINE_LOOP;
}

static inline bool node_is_call(const struct node *node)
{
    return node->kind >= NODE_CALL;
}

/* Makes it a call of that name, which must last. MPI's get their usual spelling. */
void node_name_call(struct node *node, const char *name, struct arena *arena);

/* The same for a Fortran name and its symbol, which may have another case and an underscore. */
uint64_t link_key(const char *name);
