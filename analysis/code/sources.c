#include "analysis/code/sources.h"

#include "merger/function_names.h"

#include <dwarf.h>

/* elfutils reads debug information lazily, and not for several threads at once. */
static GMutex lock;
#define LOCK_DEBUG_INFORMATION                                                                     \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock)

static void add_ranges(const struct sources *sources, RangeVector *ranges, Dwarf_Die *entry)
{
    Dwarf_Addr base, begin, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &begin, &end)) > 0;) {
        /* The linker leaves code that it has dropped at address 0. */
        if (begin < end && (begin || sources->binary->is_object))
            *VECTOR_ADD(*ranges) =
                (struct code_range){begin + sources->shift, end + sources->shift, *entry};
    }
}

static int compare_ranges(const void *left, const void *right)
{
    uint64_t one = ((const struct code_range *)left)->address,
             other = ((const struct code_range *)right)->address;
    return (one > other) - (one < other);
}

static void sort_ranges(RangeVector *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
}

static Dwarf_Die *entry_at(const RangeVector *ranges, uint64_t address)
{
    size_t count = VECTOR_COUNT_UP_TO(*ranges, address, address);
    return count && address < ranges->items[count - 1].end ? &ranges->items[count - 1].entry : NULL;
}

static void list_units(struct sources *sources)
{
    Dwarf_Addr bias = 0;
    Dwarf *debug = dwfl_module_getdwarf(sources->binary->file.module, &bias);
    Dwarf_Die unit;
    sources->has_listed_units = true;
    sources->shift = bias - sources->binary->file.bias;
    sources->scoped_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (Dwarf_CU *at = NULL;
         debug && dwarf_get_units(debug, at, &at, NULL, NULL, &unit, NULL) == 0;)
        add_ranges(sources, &sources->units, &unit);
    sort_ranges(&sources->units);
}

/* A function may lie inside another, as an OpenMP region's does. */
static void list_functions(struct sources *sources, Dwarf_Die *parent, int depth)
{
    Dwarf_Die entry;
    for (int status = dwarf_child(parent, &entry); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram)
            add_ranges(sources, &sources->functions, &entry);
        if (tag != DW_TAG_inlined_subroutine)
            list_functions(sources, &entry, depth + 1);
    }
}

static void enter_unit(struct sources *sources, const Dwarf_Die *unit)
{
    Dwarf_Die whole = unit_with_entries(unit);
    Dwarf_Attribute value;
    const char *producer = dwarf_formstring(dwarf_attr_integrate(&whole, DW_AT_producer, &value));
    sources->producer = producer ? producer : sources->producer;
    if (sources->unit.addr == unit->addr)
        return;
    sources->unit = *unit;
    sources->functions.count = 0;
    list_functions(sources, &whole, 0);
    sort_ranges(&sources->functions);
}

static void mark_scopes(struct sources *sources, const struct graph *graph, Dwarf_Die *parent,
                        uint32_t scope, int depth)
{
    Dwarf_Die entry;
    RangeVector ranges = {0};
    for (int status = dwarf_child(parent, &entry); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) == DW_TAG_lexical_block)
            mark_scopes(sources, graph, &entry, scope, depth + 1);
        if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine)
            continue;
        uint32_t inner = (uint32_t)sources->scopes.count;
        *VECTOR_ADD(sources->scopes) =
            (struct scope){entry, scope, (uint32_t)entry_number(&entry, DW_AT_call_line),
                           entry_file_as_written(&entry, DW_AT_call_file, &(Dwarf_Die){0})};
        ranges.count = 0;
        add_ranges(sources, &ranges, &entry);
        for (const struct code_range *range = ranges.items;
             range && range < ranges.items + ranges.count; range++) {
            for (uint32_t at = graph_instruction_at(graph, range->address);
                 at < graph->instructions.count &&
                 graph->instructions.items[at].address < range->end;
                 at++)
                sources->lines.items[at].scope = inner;
        }
        mark_scopes(sources, graph, &entry, inner, depth + 1);
    }
    g_free(ranges.items);
}

void sources_read(struct sources *sources, const struct graph *graph)
{
    LOCK_DEBUG_INFORMATION;
    if (!sources->has_listed_units)
        list_units(sources);
    sources->producer = sources->binary->comment;
    sources->scopes.count = 0;
    *VECTOR_ADD(sources->scopes) = (struct scope){.parent = NOWHERE};
    VECTOR_RESERVE(sources->lines, graph->instructions.count + 1);
    memset(sources->lines.items, 0, graph->instructions.count * sizeof *sources->lines.items);
    const Dwarf_Die *unit = entry_at(&sources->units, graph->routine->address);
    if (!unit)
        return;
    enter_unit(sources, unit);
    for (size_t at = 0; at < graph->instructions.count; at++) {
        Dwarf_Line *row = dwarf_getsrc_die(&sources->unit,
                                           graph->instructions.items[at].address - sources->shift);
        int line;
        if (row && dwarf_lineno(row, &line) == 0)
            sources->lines.items[at] =
                (struct source_line){dwarf_linesrc(row, NULL, NULL), (uint32_t)line};
    }
    Dwarf_Die *function = entry_at(&sources->functions, graph->routine->address);
    if (function) {
        sources->scopes.items[0].entry = *function;
        mark_scopes(sources, graph, function, 0, 0);
    }
}

void sources_release(struct sources *sources)
{
    g_free(sources->units.items);
    g_free(sources->functions.items);
    g_free(sources->scopes.items);
    g_free(sources->lines.items);
    g_clear_pointer(&sources->scoped_names, g_hash_table_unref);
}

struct source_line sources_line_in(const struct sources *sources, uint32_t instruction,
                                   uint32_t scope)
{
    struct source_line seen = sources->lines.items[instruction];
    while (seen.scope > scope) {
        const struct scope *inner = &sources->scopes.items[seen.scope];
        seen = (struct source_line){inner->call_file, inner->call_line, inner->parent};
    }
    return seen.scope == scope ? seen : (struct source_line){.scope = NOWHERE};
}

char *sources_scope_name(struct sources *sources, uint32_t scope)
{
    LOCK_DEBUG_INFORMATION;
    Dwarf_Die *entry = &sources->scopes.items[scope].entry;
    return entry->addr && (scope || entry_has_full_name(entry))
               ? function_name(entry, sources->scoped_names)
               : NULL;
}

char *sources_path(struct sources *sources, const char *file)
{
    LOCK_DEBUG_INFORMATION;
    return file ? source_path(&sources->unit, file) : NULL;
}
