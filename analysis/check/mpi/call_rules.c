#include "analysis/check/mpi/call_rules.h"

#include "analysis/waits/call_traits.h"

/* A name is also that of the call's non-blocking and persistent forms. */
static const struct {
    const char *name;
    uint16_t habits;
    uint16_t sizes;
} rules[] = {
    {"bsend", HABIT_BUFFERS},
    {"ssend", HABIT_SYNCHRONOUS},
    {"sendrecv", HABIT_EXCHANGES},
    {"sendrecv_replace", HABIT_EXCHANGES},
    {"waitany", HABIT_TAKES_ANY},
    {"waitsome", HABIT_TAKES_ANY},
    {"test", HABIT_TAKES_ANY | HABIT_TESTS},
    {"testall", HABIT_TAKES_ANY | HABIT_TESTS},
    {"testany", HABIT_TAKES_ANY | HABIT_TESTS},
    {"testsome", HABIT_TAKES_ANY | HABIT_TESTS},
    {"request_get_status", HABIT_TESTS},
    {"request_free", HABIT_TAKES_ANY},
    {"probe", HABIT_PROBES},
    {"mprobe", HABIT_PROBES},
    {"abort", HABIT_ABORTS},
    {"win_start", HABIT_NEEDS_A_PEER},
    {"win_wait", HABIT_NEEDS_A_PEER},
    {"win_lock", HABIT_NEEDS_A_PEER},
    {"win_lock_all", HABIT_NEEDS_A_PEER},
    {"buffer_detach", HABIT_FLUSHES},
    {"comm_create_group", HABIT_SEEKS_PARTNERS},
    {"intercomm_create", HABIT_SEEKS_PARTNERS},
    {"barrier", HABIT_NEEDS_ALL},
    {"bcast", 0, SIZES_SAME_LARGER},
    {"reduce", 0, SIZES_SAME_SENT},
    {"allreduce", HABIT_NEEDS_ALL, SIZES_SAME_SENT},
    {"scan", 0, SIZES_SAME_SENT},
    {"exscan", 0, SIZES_SAME_SENT},
    {"reduce_scatter", 0, SIZES_SAME_SENT},
    {"reduce_scatter_block", HABIT_NEEDS_ALL, SIZES_SAME_SENT},
    {"gather", 0, SIZES_SAME_SENT | SIZES_BALANCE},
    {"gatherv", 0, SIZES_BALANCE},
    {"scatter", 0, SIZES_SAME_RECEIVED | SIZES_BALANCE},
    {"scatterv", 0, SIZES_BALANCE},
    {"allgather", HABIT_NEEDS_ALL, SIZES_SAME_SENT | SIZES_BALANCE_EACH},
    {"allgatherv", 0, SIZES_SAME_RECEIVED | SIZES_BALANCE_EACH},
    {"alltoall", HABIT_NEEDS_ALL, SIZES_SAME_SENT | SIZES_BALANCE},
    {"alltoallv", 0, SIZES_BALANCE},
    {"alltoallw", 0, SIZES_BALANCE},
};

static struct call_rule rule_of(const char *name)
{
    g_autofree char *plain = call_plain_name(name);
    struct call_rule rule = {g_str_hash(plain)};
    if (g_str_has_suffix(plain, "_init"))
        plain[strlen(plain) - strlen("_init")] = '\0';
    for (size_t index = 0; index < G_N_ELEMENTS(rules); index++) {
        if (g_str_equal(rules[index].name, plain) ||
            g_str_equal(rules[index].name, plain + (plain[0] == 'i')))
            return (struct call_rule){rule.name, rules[index].habits, rules[index].sizes};
    }
    return rule;
}

struct call_rule *call_rules_by_site(const struct timeline *timeline)
{
    g_autofree struct call_rule *by_kind = g_new0(struct call_rule, timeline->kind_count);
    uint16_t start_habits = 0;
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++) {
        const char *name = timeline_kind_name(timeline, kind);
        if (timeline_kind_is_mpi(timeline, kind))
            by_kind[kind] = rule_of(name);
        /* A start does not say which kind of send its request is. */
        start_habits |= strstr(name, "_init") ? by_kind[kind].habits & HABIT_BUFFERS : 0;
    }
    struct call_rule *by_site = g_new(struct call_rule, timeline->site_count);
    for (uint32_t site = 0; site < timeline->site_count; site++) {
        uint32_t kind = timeline->sites[site].kind;
        by_site[site] = by_kind[kind];
        if (g_str_has_prefix(timeline_kind_name(timeline, kind), "MPI_Start"))
            by_site[site].habits |= start_habits;
    }
    return by_site;
}
