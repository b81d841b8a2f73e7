#include "analysis/waits/call_traits.h"

/* Each row whose pattern fits a name counts, without "MPI_" and in lower case. */
static const struct {
    const char *pattern;
    uint32_t traits;
} rules[] = {
    {"*probe", TRAIT_POLLS},
    {"i*", TRAIT_DEFERS},
    {"start*", TRAIT_DEFERS | TRAIT_NO_MEETING},
    {"*_init", TRAIT_DEFERS | TRAIT_NO_MEETING},
    {"*_begin", TRAIT_NO_MEETING},
    {"file_i*", TRAIT_DEFERS},
    {"comm_idup*", TRAIT_DEFERS},
    {"*ssend", TRAIT_SYNCHRONOUS},
    {"*bcast", TRAIT_FROM_ROOT},
    {"scatter*", TRAIT_FROM_ROOT},
    {"iscatter*", TRAIT_FROM_ROOT},
    {"gather*", TRAIT_TO_ROOT},
    {"igather*", TRAIT_TO_ROOT},
    {"reduce", TRAIT_TO_ROOT},
    {"ireduce", TRAIT_TO_ROOT},
    {"*scan", TRAIT_MEETS_SOME},
    {"*neighbor_*", TRAIT_MEETS_SOME},
    {"win_*", TRAIT_ONE_SIDED},
    {"win_lock", TRAIT_LOCKS},
    {"win_flush", TRAIT_LOCKS},
    {"win_unlock", TRAIT_LOCKS | TRAIT_UNLOCKS},
    {"win_post", TRAIT_POSTS},
    {"win_start", TRAIT_AWAITS_POST},
    {"win_complete", TRAIT_AWAITS_POST | TRAIT_COMPLETES},
    {"win_wait", TRAIT_AWAITS_COMPLETE},
};

char *call_plain_name(const char *name)
{
    char *lower = g_ascii_strdown(name + (g_str_has_prefix(name, "MPI_") ? 4 : 0), -1);
    if (g_str_has_suffix(lower, "_c"))
        lower[strlen(lower) - 2] = '\0';
    return lower;
}

static uint32_t traits_of_mpi(const char *name, enum call_class call_class)
{
    g_autofree char *lower = call_plain_name(name);
    uint32_t traits = call_class == CLASS_POLL ? TRAIT_POLLS : 0;
    for (size_t index = 0; index < G_N_ELEMENTS(rules); index++)
        traits |= g_pattern_match_simple(rules[index].pattern, lower) ? rules[index].traits : 0;
    if (g_str_has_prefix(lower, "intercomm"))
        traits &= ~(uint32_t)TRAIT_DEFERS;
    bool is_no_traffic =
        call_class == CLASS_STARTUP || call_class == CLASS_SHUTDOWN || call_class == CLASS_FILE;
    return traits | (is_no_traffic ? TRAIT_KEEPS_TIME : 0);
}

static uint32_t traits_of(const struct timeline *timeline, uint32_t kind)
{
    const char *name = timeline_kind_name(timeline, kind);
    if (timeline_kind_is_mpi(timeline, kind))
        return traits_of_mpi(name, timeline->kinds[kind].call_class);
    if (kind < KIND_FIRST_CALL || timeline->kinds[kind].call_class != CLASS_OPENMP)
        return TRAIT_KEEPS_TIME;
    return TRAIT_KEEPS_TIME | (g_str_equal(name, OPENMP_IDLE_NAME) ? TRAIT_OPENMP_IDLE
                               : strstr(name, "barrier")           ? TRAIT_OPENMP_BARRIER
                                                                   : TRAIT_OPENMP_OTHER);
}

uint32_t *call_traits_by_site(const struct timeline *timeline)
{
    g_autofree uint32_t *by_kind = g_new(uint32_t, timeline->kind_count);
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        by_kind[kind] = traits_of(timeline, kind);
    uint32_t *by_site = g_new(uint32_t, timeline->site_count);
    for (uint32_t site = 0; site < timeline->site_count; site++)
        by_site[site] = by_kind[timeline->sites[site].kind];
    return by_site;
}
