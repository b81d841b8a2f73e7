#include "analysis/profile/cpu_use.h"

/* For functions of the system's libraries. The first pattern that fits counts. */
static const struct {
    const char *pattern;
    enum cpu_use use;
} rules[] = {
    {"*pthread_create*", CPU_OVERHEAD},   {"*pthread_*unlock*", CPU_OVERHEAD},
    {"*pthread_*lock*", CPU_THREAD_SPIN}, {"*pthread_*wait*", CPU_THREAD_SPIN},
    {"*sem_*wait*", CPU_THREAD_SPIN},     {"*sched_yield", CPU_THREAD_SPIN},
    {"*omp*barrier*", CPU_THREAD_SPIN},   {"*omp*wait*", CPU_THREAD_SPIN},
    {"*kmp*barrier*", CPU_THREAD_SPIN},   {"*kmp*wait*", CPU_THREAD_SPIN},
    {"*kmp_acquire*", CPU_THREAD_SPIN},
};

static enum cpu_use use_of_call(enum call_class call_class)
{
    switch (call_class) {
    case CLASS_OTHER:
    case CLASS_STARTUP:
    case CLASS_SHUTDOWN:
        return CPU_OVERHEAD;
    case CLASS_OPENMP:
        return CPU_THREAD_SPIN;
    case CLASS_FILE:
    case CLASS_PAUSE:
    case CLASS_STATE:
        return CPU_EFFECTIVE;
    default:
        return CPU_MPI_SPIN;
    }
}

static enum cpu_use use_of_function(const struct timeline *timeline, struct code_function function)
{
    for (uint32_t kind = KIND_FIRST_CALL; function.is_waiting && kind < timeline->kind_count;
         kind++) {
        if (g_str_equal(function.name, timeline_kind_name(timeline, kind)))
            return use_of_call(timeline->kinds[kind].call_class);
    }
    g_autofree char *name = g_ascii_strdown(function.name, -1);
    for (size_t index = 0; function.is_system && index < G_N_ELEMENTS(rules); index++) {
        if (g_pattern_match_simple(rules[index].pattern, name))
            return rules[index].use;
    }
    /* What is left of those that wait is OpenMP's runtime. */
    if (function.is_waiting)
        return CPU_IN_RUNTIME;
    return g_str_equal(name, "[ranktape]") ? CPU_OVERHEAD : CPU_EFFECTIVE;
}

/* Of the functions that the program's own code called, one that spins decides. */
static enum cpu_use use_of_context(struct cpu_uses *uses, uint32_t node)
{
    const struct contexts *contexts = &uses->contexts;
    enum cpu_use use = CPU_EFFECTIVE;
    for (; node; node = contexts->nodes.items[node].caller) {
        struct code_function function = context_function(contexts, node);
        struct int_map_entry *known =
            int_map_get(&uses->use_by_function, contexts->nodes.items[node].function);
        if (!known->second++)
            known->first = use_of_function(contexts->timeline, function);
        use = known->first == CPU_EFFECTIVE ? use : (enum cpu_use)known->first;
        if (!function.is_system || use == CPU_THREAD_SPIN)
            break;
    }
    return use;
}

enum cpu_use cpu_use_of_frame(struct cpu_uses *uses, uint32_t frame)
{
    struct int_map_entry *known = int_map_get(&uses->use_by_frame, frame);
    if (!known->second++)
        known->first = use_of_context(uses, context_of_frame(&uses->contexts, frame));
    return (enum cpu_use)known->first;
}

void cpu_uses_release(struct cpu_uses *uses)
{
    contexts_release(&uses->contexts);
    int_map_release(&uses->use_by_frame);
    int_map_release(&uses->use_by_function);
}
