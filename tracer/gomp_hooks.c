/* Hears of OpenMP from GCC's libgomp, which has no tool interface, by standing in for its
 * functions. */
#include "formats/checksum.h"
#include "tracer/backend.h"
#include "tracer/gomp_runtimes.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

typedef void (*body)(void *data);

/* All that these functions take and return are integers or pointers. */
typedef uintptr_t (*any_gomp_function)(WORDS(uintptr_t));

/* The region or task that this thread runs. A call that is its last act seems to come from us. */
static THREAD_LOCAL body current_body;

const void *gomp_site(const void *return_address)
{
    return lookup_is_ours(return_address) ? (const char *)current_body + 1 : return_address;
}

static uint64_t switch_to(uint64_t state)
{
    return recording ? recording->openmp->switch_to(state) : OPENMP_WORKING;
}

static void run_body(body work, void *data)
{
    body outer = current_body;
    current_body = work;
    work(data);
    current_body = outer;
}

struct region {
    void *first_word; /* GOMP_parallel_reductions() reads this of its data */
    body work;
    void *data;
    struct team *team;
};

static void run_region(void *shared)
{
    const struct region *region = shared;
    if (recording)
        recording->openmp->joins(region->team);
    run_body(region->work, region->data);
    if (region->team)
        switch_to(openmp_state(OPENMP_BARRIER, NULL));
}

/* The body names a region better than the call does, which the compiler often turns into a jump. */
static uintptr_t start_region(enum gomp_id id, WORDS(uintptr_t))
{
    struct gomp_function function = gomp_function_for(id, (const void *)a);
    if (function.is_heard) {
        body outer = current_body;
        current_body = (body)a;
        uintptr_t result = ((any_gomp_function)function.real)(WORDS());
        current_body = outer;
        return result;
    }
    struct region region = {
        id == ID_GOMP_parallel_reductions ? *(void **)b : NULL,
        (body)a,
        (void *)b,
        recording ? recording->openmp->team_begins((const char *)a + 1) : NULL,
    };
    a = (uintptr_t)run_region;
    b = (uintptr_t)&region;
    uintptr_t result = ((any_gomp_function)function.real)(WORDS());
    if (recording)
        recording->openmp->team_ends(region.team);
    return result;
}

/* A task may run inside a wait, and is work. The runtime copies and changes its data, so what marks
 * it is one of a fixed set of functions, each tied to one task's body for good. */
#define TASK_SLOT_BITS 10
static _Atomic body task_bodies[1 << TASK_SLOT_BITS];

__attribute__((used)) static void run_task(void *data, size_t slot)
{
    uint64_t before = switch_to(OPENMP_WORKING);
    run_body(task_bodies[slot], data);
    switch_to(before);
}

#define TEXT_OF(value) #value
#define NUMBER(value) TEXT_OF(value)
enum {
    TASK_STUB_BYTES = 16,
};
extern const char task_stubs[] __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n.p2align 4\ntask_stubs:\n.set slot, 0\n"
        ".rept 1 << " NUMBER(TASK_SLOT_BITS) "\n"
#if defined(__x86_64__)
                                             "mov $slot, %esi\njmp run_task\n"
#else
                                             "mov x1, slot\nb run_task\n"
#endif
                                             ".p2align 4\n.set slot, slot + 1\n.endr\n.popsection");

static uintptr_t stub_for(body work)
{
    size_t home = hash_top_bits((uintptr_t)work) >> (64 - TASK_SLOT_BITS);
    for (size_t step = 0; step < 1 << TASK_SLOT_BITS; step++) {
        size_t slot = (home + step) % (1 << TASK_SLOT_BITS);
        body tied = task_bodies[slot];
        if (tied == work ||
            (!tied &&
             (atomic_compare_exchange_strong(&task_bodies[slot], &tied, work) || tied == work)))
            return (uintptr_t)task_stubs + slot * TASK_STUB_BYTES;
    }
    return (uintptr_t)work;
}

static uintptr_t start_task(enum gomp_id id, WORDS(uintptr_t))
{
    struct gomp_function function = gomp_function_for(id, (const void *)a);
    if (function.is_heard)
        return ((any_gomp_function)function.real)(WORDS());
    a = stub_for((body)a);
    /* A loop of tasks waits for them by itself, and an undeferred task for its dependences. */
    bool is_deferred = (uint8_t)f, has_dependences = g & 8;
    if (id == ID_GOMP_task && (is_deferred || !has_dependences))
        return ((any_gomp_function)function.real)(WORDS());
    uint64_t before = switch_to(openmp_state(OPENMP_TASK_WAIT, NULL));
    uintptr_t result = ((any_gomp_function)function.real)(WORDS());
    switch_to(before);
    return result;
}

HOT_INLINE uintptr_t wait_in(enum gomp_id id, enum openmp_wait wait, const void *site,
                             uintptr_t argument)
{
    site = gomp_site(site);
    struct gomp_function function = gomp_function_for(id, site);
    uintptr_t (*real)(uintptr_t) = function.real;
    if (function.is_heard || !recording)
        return real(argument);
    uint64_t before = switch_to(openmp_state(wait, site));
    uintptr_t result = real(argument);
    switch_to(before);
    return result;
}

/* Each is exported in libgomp's version alone, and not as a default. A program without a runtime
 * that tests a weak reference therefore finds nothing, and one with older locks keeps them. */
#define STAND_IN(name, version, parameters)                                                        \
    EXPORTED uintptr_t stand_in_##name parameters;                                                 \
    __asm__(".symver stand_in_" #name ", " #name "@" version);                                     \
    uintptr_t stand_in_##name parameters
#define EXPORT_STARTER(name, version, start)                                                       \
    STAND_IN(name, version, (WORDS(uintptr_t)))                                                    \
    {                                                                                              \
        return start(ID_##name, WORDS());                                                          \
    }
#define EXPORT_WAIT(name, version, wait)                                                           \
    STAND_IN(name, version, (uintptr_t argument))                                                  \
    {                                                                                              \
        return wait_in(ID_##name, wait, __builtin_return_address(0), argument);                    \
    }

#define EXPORT_REGION(name, version) EXPORT_STARTER(name, version, start_region)
#define EXPORT_TASK(name, version) EXPORT_STARTER(name, version, start_task)
#define EXPORT_BARRIER(name, version) EXPORT_WAIT(name, version, OPENMP_BARRIER)
#define EXPORT_TASK_WAIT(name, version) EXPORT_WAIT(name, version, OPENMP_TASK_WAIT)
#define EXPORT_CRITICAL(name, version) EXPORT_WAIT(name, version, OPENMP_CRITICAL)
#define EXPORT_LOCK(name, version) EXPORT_WAIT(name, version, OPENMP_LOCK)
#define EXPORT_ORDERED(name, version) EXPORT_WAIT(name, version, OPENMP_ORDERED)
GOMP_REGIONS(EXPORT_REGION)
GOMP_TASKS(EXPORT_TASK)
GOMP_BARRIERS(EXPORT_BARRIER)
GOMP_TASK_WAITS(EXPORT_TASK_WAIT)
GOMP_CRITICALS(EXPORT_CRITICAL)
GOMP_LOCKS(EXPORT_LOCK)
GOMP_ORDERED(EXPORT_ORDERED)
