#include "analysis/cqa/front_end.h"

#include <math.h>

enum {
    LINE_BYTES = 64,
    OPERATIONS_PER_FETCH = 8,
};

/* Of the window, what each kind of operation can use well. Both were fitted to chains on Zen 3. */
#define INTEGER_SHARE 0.2
#define VECTOR_SHARE 0.4

/* AMD's cache of decoded instructions gives part of one line in a cycle. From Zen 5 on it gives
 * parts of two, but no cycle's operations go past the end of a pass. */
double front_end_cycles(const struct pass *pass, double slots, double branch_share, bool has_layout)
{
    const struct core *core = pass->model->core;
    bool follows_lines = has_layout && core->maker == MAKER_AMD;
    unsigned fetch_count = 0, fetched = 0, operation_count = 0;
    uint64_t line = NO_ADDRESS;
    EACH_STEP (step, pass) {
        const struct instruction *instruction = step->instruction;
        uint64_t own = (instruction->address + instruction->size_bytes - 1) / LINE_BYTES;
        bool is_free = step > pass->steps.items && step[-1].is_fused;
        bool starts_fetch = own != line || (fetched == OPERATIONS_PER_FETCH && !is_free);
        fetch_count += follows_lines ? starts_fetch : step->is_taken;
        fetched = starts_fetch ? 1 : fetched + !is_free;
        operation_count += !is_free;
        line = step->is_taken ? NO_ADDRESS : own;
    }
    double fetch_cycles = follows_lines && (core->traits & CORE_FETCHES_TWO_LINES)
                              ? ceil(fmax(fetch_count / 2.0, (double)operation_count / core->width))
                              : fetch_count;
    return fmax(slots / core->width, fetch_cycles * branch_share);
}

/* By Little's law. An operation waits from its entry until its inputs are ready, and it enters
 * later than the first one of its chain by their distance in the pass. */
double window_cycles(const struct pass *pass)
{
    struct readiness {
        float result;
        float start;
        uint32_t origin;
    };
    uint32_t count = (uint32_t)pass->steps.count;
    g_autofree struct readiness *nodes = g_new(struct readiness, count);
    for (uint32_t node = 0; node < count; node++) {
        const struct cost *cost = pass->steps.items[node].cost;
        nodes[node] =
            (struct readiness){cost->load_latency + cost->latency, cost->load_latency, node};
    }
    for (size_t index = 0; index < pass->dependences.count; index++) {
        const struct dependence *link = &pass->dependences.items[index];
        if (link->distance || link->from >= count || link->to >= count ||
            pass->steps.items[link->from].is_counter)
            continue;
        float result = nodes[link->from].result + link->latency;
        if (result > nodes[link->to].result)
            nodes[link->to] =
                (struct readiness){result, result - pass->steps.items[link->to].cost->latency,
                                   nodes[link->from].origin};
    }
    double waits[2] = {0}, delays[2] = {0};
    for (uint32_t node = 0; node < count; node++) {
        const struct step *step = &pass->steps.items[node];
        bool only_loads = step->instruction->operation == OP_MOVE && step->instruction->loads;
        if (!step->cost->use_count || only_loads || step->is_counter)
            continue;
        waits[step->instruction->in_vectors] += nodes[node].start;
        delays[step->instruction->in_vectors] += (double)(node - nodes[node].origin) / count;
    }
    double room = pass->model->core->window;
    return fmax(waits[0] / (room * INTEGER_SHARE + delays[0]),
                waits[1] / (room * VECTOR_SHARE + delays[1]));
}
