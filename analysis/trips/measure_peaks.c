/* A neighbour can only slow a kernel, so each peak is the best of many short runs, which take
 * turns. */
#include "analysis/loops/recorded_cpu.h"
#include "analysis/machine/topology.h"
#include "analysis/trips/peak_kernels.h"
#include "analysis/trips/peaks.h"
#include "analysis/trips/trips.h"

#include <sys/mman.h>

enum {
    LEAST_ROUNDS = 2,
    MEASURING_US = 700000,
    SHORT_RUNS = 8, /* in a round, of all but memory's */
    COMPUTE_PASSES = 100000,
    STREAMED_BYTES = 32 << 20, /* at least, in one run */
    LEAST_MEMORY_BYTES = 128 << 20,
    MOST_MEMORY_BYTES = 1 << 30,
};

/* Each fits well into its level, and not into the one before. */
static void choose_sizes(size_t sizes_bytes[PEAKS], const struct timeline *profile)
{
    struct timeline_rank first = timeline_rank(profile, 0);
    hwloc_topology_t topology = topology_of_rank(profile, &first);
    size_t before_bytes = 0;
    for (enum peak peak = PEAK_FIRST_CACHE; topology && peak < PEAK_MEMORY; peak++) {
        hwloc_obj_t cache =
            hwloc_get_obj_by_type(topology, HWLOC_OBJ_L1CACHE + (peak - PEAK_FIRST_CACHE), 0);
        size_t own_bytes = cache ? MIN(cache->attr->cache.size, MOST_MEMORY_BYTES) : 0;
        if (own_bytes <= before_bytes)
            continue;
        size_t size_bytes =
            before_bytes ? MIN((own_bytes + before_bytes) / 2, 4 * before_bytes) : own_bytes / 2;
        sizes_bytes[peak] = size_bytes / STREAM_GRAIN_BYTES * STREAM_GRAIN_BYTES;
        before_bytes = own_bytes;
    }
    sizes_bytes[PEAK_MEMORY] = CLAMP(6 * before_bytes, LEAST_MEMORY_BYTES, MOST_MEMORY_BYTES) /
                               STREAM_GRAIN_BYTES * STREAM_GRAIN_BYTES;
    if (topology)
        hwloc_topology_destroy(topology);
}

static void keep_best(double *best, double amount, int64_t start_us)
{
    *best = MAX(*best, amount / 1000 / (double)MAX(g_get_monotonic_time() - start_us, 1));
}

static void run_round(struct peaks *peaks, const size_t sizes_bytes[PEAKS], void *data)
{
    struct peak_kernels kernels = peak_kernels_of_host();
    for (enum peak peak = 0; peak < PEAKS; peak++) {
        size_t size_bytes = sizes_bytes[peak];
        for (int run = 0; run < (peak == PEAK_MEMORY ? STREAM_KINDS : SHORT_RUNS); run++) {
            int64_t start_us = g_get_monotonic_time();
            double amount = peak < PEAK_FIRST_CACHE ? kernels.compute[peak](COMPUTE_PASSES)
                            : size_bytes ? kernels.stream(run % STREAM_KINDS, data, size_bytes,
                                                          (long)(STREAMED_BYTES / size_bytes + 1))
                                         : 0;
            keep_best(&peaks->rates[peak], amount, start_us);
        }
    }
}

bool peaks_measure_for(const struct timeline *profile, GError **error)
{
    const struct core *recorded = recorded_cpu_of(profile).choice.core, *own = core_of_host().core;
    if (recorded != own)
        return fail(error,
                    "the run's CPU is %s, but this one is %s; measure the peaks on a compute node",
                    recorded->title, own->title);
    size_t sizes_bytes[PEAKS] = {0};
    choose_sizes(sizes_bytes, profile);
    size_t all_bytes = sizes_bytes[PEAK_MEMORY];
    void *data = mmap(NULL, all_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return fail_with_errno(error, "the memory for measuring the peaks");
    madvise(data, all_bytes, MADV_HUGEPAGE);
    memset(data, 1, all_bytes);
    struct peaks peaks = {0};
    int64_t end_us = g_get_monotonic_time() + MEASURING_US;
    for (int round = 0; round < LEAST_ROUNDS || g_get_monotonic_time() < end_us; round++)
        run_round(&peaks, sizes_bytes, data);
    munmap(data, all_bytes);
    return peaks_write(&peaks, profile, error);
}
