#include "analysis/check/engines/report.h"

#include "analysis/check/engines/source_clues.h"

static enum owner owner_at(const struct report_part *part, size_t depth)
{
    return owner_of(part->frames[depth].module, part->frames[depth].file);
}

static bool is_start_up(const struct report_frame *frame)
{
    return g_str_equal(frame->function, "(below main)") || g_str_equal(frame->function, "_start");
}

bool frame_is_region(const struct report_frame *frame)
{
    return strstr(frame->function, "omp_outlined") || strstr(frame->function, "._omp_fn.") ||
           strstr(frame->function, ".omp_task_entry.");
}

size_t part_own_frame(const struct report_part *part)
{
    size_t depth = 0;
    while (depth < part->frame_count && owner_at(part, depth) != OWNER_USER)
        depth++;
    return depth < part->frame_count && is_start_up(&part->frames[depth]) ? part->frame_count
                                                                          : depth;
}

/* Whether the user's code, or a library that it called, did this; and not a runtime for itself. */
static bool is_users_doing(const struct report_part *part)
{
    size_t own = part_own_frame(part);
    for (size_t depth = 0; depth < own; depth++) {
        if (owner_at(part, depth) == OWNER_MPI || owner_at(part, depth) == OWNER_OPENMP ||
            strstr(part->frames[depth].module, "/ld-linux"))
            return false;
    }
    return own < part->frame_count;
}

/* A compiler makes a function of each parallel region. GCC names it after the one that holds the
 * region, and Clang's is called from there. */
static const char *name_region(const struct report_part *part, size_t depth, GPtrArray *arrays)
{
    const char *name = part->frames[depth].function, *ending = strstr(name, "._omp_fn.");
    if (ending) {
        g_ptr_array_add(arrays, g_strndup(name, (size_t)(ending - name)));
        return arrays->pdata[arrays->len - 1];
    }
    while (depth < part->frame_count &&
           (owner_at(part, depth) != OWNER_USER || frame_is_region(&part->frames[depth])))
        depth++;
    return depth < part->frame_count ? part->frames[depth].function : "(parallel region)";
}

/* It ends at a parallel region, whose callers only one thread of the team has. */
struct problem_location part_locate(const struct report_part *part, const char *role,
                                    GPtrArray *arrays)
{
    struct problem_frame *frames = g_new(struct problem_frame, part->frame_count);
    size_t count = 0;
    g_ptr_array_add(arrays, frames);
    for (size_t depth = part_own_frame(part); depth < part->frame_count; depth++) {
        const struct report_frame *frame = &part->frames[depth];
        if (owner_at(part, depth) != OWNER_USER || is_start_up(frame))
            continue;
        frames[count++] = (struct problem_frame){frame->function, frame->file, frame->line};
        if (frame_is_region(frame))
            frames[count - 1].function = name_region(part, depth, arrays);
        if (frame_is_region(frame) || g_str_equal(frame->function, "MAIN__"))
            break;
    }
    return (struct problem_location){role, frames, count};
}

static const struct meaning {
    const char *pattern; /* of the engine's word */
    const char *kind;
    enum severity severity;
    const char *role;
} meanings[] = {
    {"Leak_DefinitelyLost", "leak", SEVERITY_ERROR, "allocated here"},
    {"Leak_*"},
    {"InvalidRead", "invalid_read", SEVERITY_ERROR, "read here"},
    {"InvalidWrite", "invalid_write", SEVERITY_ERROR, "written here"},
    {"@(InvalidJump|Overlap|heap-use-after-free*)", "invalid_access", SEVERITY_ERROR, "done here"},
    {"@(Invalid|Mismatched)Free", "invalid_free", SEVERITY_ERROR, "freed here"},
    {"Uninit*", "uninitialised_value", SEVERITY_ERROR, "used here"},
    {"@(SyscallParam|ClientCheck|FishyValue)", "invalid_argument", SEVERITY_WARNING, "passed here"},
    {"@(LockOrder|lock-order-inversion*)", "lock_order", SEVERITY_ERROR, "locked here"},
    {"@(Unlock*|* mutex*)", "lock_misuse", SEVERITY_ERROR, "done here"},
    {"@(fatal_signal|SEGV*|BUS*|FPE*|ILL*|stack-overflow*)", "crash", SEVERITY_ERROR,
     "crashed here"},
    {"@(PthAPIerror|Misc|thread leak|signal*)", "thread_misuse", SEVERITY_WARNING, "done here"},
    {"*", "other_fault", SEVERITY_WARNING, "done here"},
};

/* NULL for a stack that says little, such as where a thread was made. */
static const char *role_of(const char *heading)
{
    static const char *const roles[][2] = {
        {"*@(free'd|Previous write*)", "freed here"},
        {"*@(alloc'd|allocated by)*", "allocated here"},
        {"Uninitialised value was created*", "created here"},
        {"Observed (incorrect) order*", "while holding the lock from here"},
        {"*previously acquired by the same thread*", "while holding the lock from here"},
        {"Required order was established*", "elsewhere, locked first here"},
        {"*followed by a later acquisition*", "and then here"},
        {"*acquired here while holding*", "elsewhere, locked here"},
    };
    for (size_t at = 0; at < G_N_ELEMENTS(roles); at++) {
        if (glob_matches(roles[at][0], heading))
            return roles[at][1];
    }
    return NULL;
}

/* Addresses and numbers of records would make each rank's message another. */
static char *compose_message(const struct engine_report *report, const struct meaning *meaning,
                             const struct report_part *first)
{
    if (g_str_equal(meaning->kind, "lock_order"))
        return g_strdup("Locks are taken here in the opposite order to elsewhere, so two threads "
                        "can wait for each other for ever.");
    g_autoptr(GString) text =
        g_string_new(*report->parts->heading ? report->parts->heading : report->kind);
    size_t own = part_own_frame(first);
    const char *callee = own ? first->frames[own - 1].function : "";
    if (*callee && !g_str_equal(meaning->kind, "leak"))
        g_string_append_printf(text, ", inside %s",
                               callee + (g_str_has_prefix(callee, "wrap_") ? strlen("wrap_") : 0));
    for (size_t at = 1; at < report->part_count; at++) {
        if (glob_matches("@(Address|Uninitialised value was) *", report->parts[at].heading))
            g_string_append_printf(text, ". %s", report->parts[at].heading);
    }
    g_string_append_c(text, '.');
    *text->str = g_ascii_toupper(*text->str);
    g_autoptr(GRegex) varying =
        g_regex_new(" in loss record [\\d,]+ of [\\d,]+|(?<=Address) 0x[[:xdigit:]]+|:(?=[.,])",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(varying, text->str, -1, 0, "", 0, NULL);
}

/* MPI that runs over a block of the user's was given the wrong buffer or count. What MPI
 * allocates is its own, or a handle that the MPI checks look after. */
static bool is_real(const struct engine_report *report, const struct report_part *first)
{
    size_t own = part_own_frame(first);
    bool is_users_block = false;
    for (size_t depth = 0; depth < own && own < first->frame_count; depth++) {
        if (strstr(first->frames[depth].function, "MPI_Alloc_mem"))
            return g_str_has_prefix(report->kind, "Leak_");
    }
    for (const struct report_part *part = first + 1; part < report->parts + report->part_count;
         part++)
        is_users_block |= glob_matches("*alloc'd*", part->heading) && is_users_doing(part);
    return is_users_doing(first) ||
           (own < first->frame_count &&
            ((is_users_block && glob_matches("Invalid@(Read|Write)", report->kind)) ||
             g_str_equal(report->kind, "fatal_signal")));
}

void report_add(const struct log_reading *reading, const struct engine_report *report)
{
    reading->problems->finder =
        g_str_has_prefix(report->kind, "Leak_") ? FINDER_LEAKS : reading->finder;
    if (glob_matches("@(Race|data race*)", report->kind)) {
        race_add(reading, report);
        return;
    }
    const struct meaning *meaning = meanings;
    while (!glob_matches(meaning->pattern, report->kind))
        meaning++;
    const struct report_part *first = report->parts, *end = first + report->part_count;
    while (first < end && !first->frame_count)
        first++;
    if (!meaning->kind || first == end || !is_real(report, first))
        return;
    if (g_str_equal(meaning->kind, "leak") &&
        is_fortran_allocatable(&first->frames[part_own_frame(first)], reading->lines))
        return;
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    struct problem_location locations[MOST_REPORT_PARTS] = {
        part_locate(first, meaning->role, arrays)};
    size_t count = 1;
    for (const struct report_part *part = first + 1; part < end; part++) {
        locations[count] = part_locate(part, role_of(part->heading), arrays);
        count += locations[count].role && locations[count].frame_count;
    }
    g_autofree char *message = compose_message(report, meaning, first);
    problems_add(reading->problems,
                 &(struct problem){meaning->kind, meaning->severity, reading->rank, NOT_KNOWN,
                                   report->count, message, locations, count});
}
