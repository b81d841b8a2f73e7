/* Hears of OpenMP from a runtime that has the standard's tool interface, such as LLVM's and
 * Intel's. GCC ships no omp-tools.h, so the few numbers that the standard fixes are written here.
 */
#include "collector/sanitizer.h"
#include "tracer/backend.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

#include <stdlib.h>

enum {
    CALLBACK_PARALLEL_BEGIN = 3,
    CALLBACK_PARALLEL_END = 4,
    CALLBACK_TASK_CREATE = 5,
    CALLBACK_TASK_SCHEDULE = 6,
    CALLBACK_IMPLICIT_TASK = 7,
    CALLBACK_SYNC_REGION_WAIT = 16,
    CALLBACK_MUTEX_ACQUIRE = 26,
    CALLBACK_MUTEX_ACQUIRED = 27,
    SCOPE_BEGIN = 1,
    TASK_IS_INITIAL = 1,
    TASK_IS_WAIT = 0x10,
    TASK_WAIT_IS_OVER = 8,
    SYNC_TASKWAIT = 5,
    SYNC_TASKGROUP = 6,
    MUTEX_CRITICAL = 5,
    MUTEX_ATOMIC = 6,
    MUTEX_ORDERED = 7,
};

/* A region keeps its team, and a task the state to go back to when it runs again. */
union tool_data {
    uint64_t state;
    struct team *team;
};

struct tool {
    int (*initialize)(any_function (*look_up)(const char *name), int device, union tool_data *data);
    void (*finalize)(union tool_data *data);
    union tool_data data;
};

static void on_parallel_begin(union tool_data *task, const void *frame, union tool_data *region,
                              unsigned thread_count, int flags, const void *site)
{
    (void)task, (void)frame, (void)thread_count, (void)flags;
    region->team = recording ? recording->openmp->team_begins(gomp_site(site)) : NULL;
}

static void on_parallel_end(union tool_data *region, union tool_data *task, int flags,
                            const void *site)
{
    (void)task, (void)flags, (void)site;
    if (recording)
        recording->openmp->team_ends(region->team);
    region->team = NULL;
}

static void on_implicit_task(int scope, union tool_data *region, union tool_data *task,
                             unsigned thread_count, unsigned index, int flags)
{
    (void)thread_count, (void)index;
    /* The members of a league of teams are initial tasks too. */
    if (scope != SCOPE_BEGIN || (flags & TASK_IS_INITIAL && !(region && region->team)))
        return;
    task->state = OPENMP_WORKING;
    if (recording)
        recording->openmp->joins(region->team);
}

static void on_wait(int kind, int scope, union tool_data *region, union tool_data *task,
                    const void *site)
{
    (void)region, (void)task;
    bool is_for_tasks = kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP;
    uint64_t state =
        scope == SCOPE_BEGIN
            ? openmp_state(is_for_tasks ? OPENMP_TASK_WAIT : OPENMP_BARRIER, gomp_site(site))
            : OPENMP_WORKING;
    if (recording)
        recording->openmp->switch_to(state);
}

/* A wait for a task's dependences is told as a task of its own. */
static void on_task_made(union tool_data *parent, const void *frame, union tool_data *task,
                         int flags, int has_dependences, const void *site)
{
    (void)parent, (void)frame, (void)task, (void)has_dependences;
    if (recording && flags & TASK_IS_WAIT)
        recording->openmp->switch_to(openmp_state(OPENMP_TASK_WAIT, gomp_site(site)));
}

static void on_task_switch(union tool_data *before, int status, union tool_data *next)
{
    if (!recording || (!next && status != TASK_WAIT_IS_OVER))
        return;
    uint64_t state = recording->openmp->switch_to(next ? next->state : OPENMP_WORKING);
    if (before && next && before != next)
        before->state = state;
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t lock,
                             const void *site)
{
    (void)hint, (void)implementation, (void)lock, (void)site;
    if (recording && kind != MUTEX_ATOMIC)
        recording->openmp->asks_for_lock();
}

static void on_mutex_acquired(int kind, uint64_t lock, const void *site)
{
    (void)lock;
    enum openmp_wait wait = kind == MUTEX_CRITICAL  ? OPENMP_CRITICAL
                            : kind == MUTEX_ORDERED ? OPENMP_ORDERED
                                                    : OPENMP_LOCK;
    if (recording && kind != MUTEX_ATOMIC)
        recording->openmp->got_lock(openmp_state(wait, gomp_site(site)));
}

static int initialize(any_function (*look_up)(const char *name), int device, union tool_data *data)
{
    (void)device, (void)data;
    int (*listen)(int, any_function) = (int (*)(int, any_function))look_up("ompt_set_callback");
    listen(CALLBACK_PARALLEL_BEGIN, (any_function)on_parallel_begin);
    listen(CALLBACK_PARALLEL_END, (any_function)on_parallel_end);
    listen(CALLBACK_TASK_CREATE, (any_function)on_task_made);
    listen(CALLBACK_TASK_SCHEDULE, (any_function)on_task_switch);
    listen(CALLBACK_IMPLICIT_TASK, (any_function)on_implicit_task);
    listen(CALLBACK_SYNC_REGION_WAIT, (any_function)on_wait);
    listen(CALLBACK_MUTEX_ACQUIRE, (any_function)on_mutex_acquire);
    listen(CALLBACK_MUTEX_ACQUIRED, (any_function)on_mutex_acquired);
    return true;
}

static void finalize(union tool_data *data)
{
    (void)data;
}

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime);

/* A runtime takes one tool, and any other that the user has asked for comes first. */
struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool ours = {initialize, finalize};
    __typeof__(&ompt_start_tool) start_next = lookup_symbol(RTLD_NEXT, "ompt_start_tool");
    struct tool *other = start_next ? start_next(version, runtime) : NULL;
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    bool is_taken = other || (listed && *listed) || is_under_thread_sanitizer();
    dlerror();
    return is_taken ? other : &ours;
}
