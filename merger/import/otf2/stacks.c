#include "merger/import/otf2/stacks.h"

#include "merger/import/mpi_names.h"

#include <inttypes.h>

enum {
    MOST_KEPT_SCOPES = 1 << 20,
};

void stacks_release(struct stacks *stacks)
{
    int_map_release(&stacks->meanings);
    int_map_release(&stacks->by_caller);
    int_map_release(&stacks->frames);
    int_map_release(&stacks->texts);
    g_free(stacks->scopes.items);
}

uint32_t stacks_text(struct stacks *stacks, OTF2_StringRef string)
{
    struct int_map_entry *known = int_map_get(&stacks->texts, string);
    if (!known->second++)
        known->first = names_text(stacks->names, defined_text(stacks->definitions, string));
    return (uint32_t)known->first;
}

struct scope stacks_call(struct stacks *stacks, const char *name, enum call_class call_class)
{
    struct scope scope = {NATURE_CALL, .kind = names_kind(stacks->names, name, call_class)};
    scope.site = names_site(stacks->names, scope.kind, 0, &scope.call_class);
    return scope;
}

/* TAU writes `MPI_Send()`, and EZTrace `mpi_send_` for Fortran. NULL if it is not MPI's. */
static char *spell_as_in_c(const char *name)
{
    if (g_ascii_strncasecmp(name, "MPI_", strlen("MPI_")) != 0)
        return NULL;
    char *spelt = g_ascii_strdown(name, (gssize)strcspn(name, " ("));
    for (size_t end = strlen(spelt); end > strlen("MPI_") && spelt[end - 1] == '_'; end--)
        spelt[end - 1] = '\0';
    for (size_t at = 0; at <= strlen("MPI_"); at++)
        spelt[at] = g_ascii_toupper(spelt[at]);
    return spelt;
}

static const char *openmp_wait_of(const struct defined_region *region, const char *name)
{
    if (role_of_openmp_wait(name) != OTF2_REGION_ROLE_UNKNOWN)
        return name;
    /* Of the functions that are wrapped, only those that take a lock wait. */
    bool may_wait = region->role != OTF2_REGION_ROLE_WRAPPER || g_str_equal(name, "omp_set_lock") ||
                    g_str_equal(name, "omp_set_nest_lock");
    return may_wait ? openmp_wait_of_role(region->role) : NULL;
}

static struct scope meaning_of(struct stacks *stacks, const struct defined_region *region,
                               const char *name)
{
    struct scope scope = {NATURE_REGION};
    g_autofree char *spelt = spell_as_in_c(name);
    bool is_openmp = region->paradigm == OTF2_PARADIGM_OPENMP;
    const char *wait = is_openmp ? openmp_wait_of(region, name) : NULL;
    if (stacks->definitions->marks_mpi_regions
            ? region->paradigm == OTF2_PARADIGM_MPI && region->role != OTF2_REGION_ROLE_ARTIFICIAL
            : spelt != NULL) {
        scope = stacks_call(stacks, spelt ? spelt : name, class_of_mpi_name(spelt ? spelt : name));
    } else if (wait) {
        scope = stacks_call(stacks, wait, CLASS_OPENMP);
        scope.nature = NATURE_OPENMP_WAIT;
    } else if (is_openmp && region->role == OTF2_REGION_ROLE_PARALLEL) {
        scope.nature = NATURE_TEAM;
    } else if (region->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM &&
               g_str_equal(name, UNRECORDED_NAME)) {
        scope.nature = NATURE_CALL;
    } else if (region->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM &&
               g_str_equal(name, PAUSE_NAME)) {
        scope = stacks_call(stacks, name, CLASS_PAUSE);
    } else if (region->paradigm == OTF2_PARADIGM_NONE &&
               region->role == OTF2_REGION_ROLE_ARTIFICIAL) {
        scope = stacks_call(stacks, name, CLASS_STATE);
    }
    scope.text = names_text(stacks->names, name);
    return scope;
}

static const struct defined_region *region_of(const struct stacks *stacks, OTF2_RegionRef reference)
{
    static const struct defined_region undefined = {OTF2_UNDEFINED_STRING, OTF2_UNDEFINED_STRING};
    const struct defined_region *region =
        defined_find(stacks->definitions, DEFINED_REGION, reference);
    return region ? region : &undefined;
}

static uint32_t add_frame(struct stacks *stacks, uint32_t caller, const char *function,
                          OTF2_StringRef file, uint32_t line)
{
    const char *path = defined_text(stacks->definitions, file);
    return names_frame(stacks->names, caller, names_module(stacks->names, path, "", function),
                       line);
}

RARE static struct scope add_scope(struct stacks *stacks, uint32_t caller, OTF2_RegionRef reference)
{
    if (stacks->scopes.count >= MOST_KEPT_SCOPES) {
        int_map_clear(&stacks->meanings);
        int_map_clear(&stacks->by_caller);
        stacks->scopes.count = 0;
    }
    const struct defined_region *region = region_of(stacks, reference);
    const char *defined = defined_text(stacks->definitions, region->name);
    g_autofree char *name =
        *defined ? g_strdup(defined) : g_strdup_printf("Region %" PRIu32, reference);
    struct int_map_entry *meaning = int_map_get(&stacks->meanings, reference);
    if (!meaning->second++) {
        meaning->first = (int64_t)stacks->scopes.count;
        *VECTOR_ADD(stacks->scopes) = meaning_of(stacks, region, name);
    }
    struct scope scope = stacks->scopes.items[meaning->first];
    scope.frame = add_frame(stacks, caller, name, region->file, region->line);
    if (scope.kind)
        scope.site = names_site(stacks->names, scope.kind, caller, &scope.call_class);
    int_map_get(&stacks->by_caller, (uint64_t)caller << 32 | reference)->first =
        (int64_t)stacks->scopes.count;
    return *VECTOR_ADD(stacks->scopes) = scope;
}

struct scope stacks_enter(struct stacks *stacks, uint32_t caller, OTF2_RegionRef region)
{
    const struct int_map_entry *known =
        int_map_find(&stacks->by_caller, (uint64_t)caller << 32 | region);
    return LIKELY(known) ? stacks->scopes.items[known->first] : add_scope(stacks, caller, region);
}

uint32_t stacks_frame(struct stacks *stacks, OTF2_CallingContextRef context)
{
    VECTOR(OTF2_CallingContextRef) unknown = {0};
    const struct int_map_entry *known;
    const struct defined_context *defined;
    for (; !(known = int_map_find(&stacks->frames, context)) &&
           (defined = defined_find(stacks->definitions, DEFINED_CONTEXT, context));
         context = defined->parent)
        *VECTOR_ADD(unknown) = context;
    uint32_t frame = known ? (uint32_t)known->first : 0;
    while (unknown.count) {
        context = unknown.items[--unknown.count];
        defined = defined_find(stacks->definitions, DEFINED_CONTEXT, context);
        const struct defined_region *region = region_of(stacks, defined->region);
        const struct defined_source *source =
            defined_find(stacks->definitions, DEFINED_SOURCE, defined->source);
        frame =
            add_frame(stacks, frame, defined_text(stacks->definitions, region->name),
                      source ? source->file : region->file, source ? source->line : region->line);
        int_map_get(&stacks->frames, context)->first = frame;
    }
    g_free(unknown.items);
    return frame;
}
