/* Finds a binary's functions: by its symbols, then by its table for unwinding, then by its calls.
 */
#include "analysis/code/binary.h"
#include "analysis/code/decoder.h"
#include "merger/function_names.h"

enum {
    LONGEST_PADDING = 64,
};

static int compare_routines(const void *left, const void *right)
{
    const struct routine *one = left, *other = right;
    if (one->address != other->address)
        return one->address < other->address ? -1 : 1;
    if (one->end != other->end)
        return one->end > other->end ? -1 : 1;
    if (!one->symbol || !other->symbol)
        return !one->symbol - !other->symbol;
    int order = (int)strspn(one->symbol, "_") - (int)strspn(other->symbol, "_");
    return order ? order : strcmp(one->symbol, other->symbol);
}

static void sort_routines(RoutineVector *routines)
{
    if (routines->count)
        qsort(routines->items, routines->count, sizeof *routines->items, compare_routines);
}

static bool holds_code(const struct binary *binary, uint64_t address)
{
    const struct region *region = binary_region(binary, address);
    return region && region->is_code && !region->has_stubs;
}

/* Hand-written assembly often has bare labels for its functions. */
static void list_symbols(struct binary *binary)
{
    int count = dwfl_module_getsymtab(binary->file.module);
    for (int index = 1; index < count; index++) {
        GElf_Sym entry;
        GElf_Addr address;
        GElf_Word section;
        const char *name = dwfl_module_getsym_info(binary->file.module, index, &entry, &address,
                                                   &section, NULL, NULL);
        if (!name || !*name || *name == '$' || section == SHN_UNDEF || section == SHN_ABS)
            continue;
        unsigned type = GELF_ST_TYPE(entry.st_info);
        address -= binary->file.bias;
        bool is_label = type == STT_NOTYPE && (GELF_ST_BIND(entry.st_info) != STB_LOCAL ||
                                               (!address && !binary->symbols.count));
        if ((type == STT_FUNC || type == STT_GNU_IFUNC || is_label) && holds_code(binary, address))
            *VECTOR_ADD(binary->symbols) = (struct routine){address, address + entry.st_size, name};
    }
    sort_routines(&binary->symbols);
}

static bool add_call_targets(const struct binary *binary, RoutineVector *starts, GError **error)
{
    CLEANUP(decoder_release) struct decoder decoder = {0};
    if (!decoder_start(&decoder, binary->machine, 128, error))
        return false;
    for (size_t index = 0; index < binary->regions.count; index++) {
        const struct region *region = &binary->regions.items[index];
        struct instruction found;
        for (uint64_t at = 0; region->is_code && at < region->size_bytes; at += found.size_bytes) {
            decode(&decoder, region->bytes + at, region->size_bytes - at, region->address + at,
                   &found);
            if (found.flow == FLOW_CALL && found.target != found.address + found.size_bytes)
                *VECTOR_ADD(*starts) = (struct routine){found.target, found.target};
        }
    }
    return true;
}

/* One without a size reaches to the next, and a gap is one without a name. */
static void keep_outermost(struct binary *binary, const RoutineVector *starts)
{
    uint64_t covered_end = 0;
    bool is_open = false;
    for (size_t index = 0; index < starts->count; index++) {
        struct routine next = starts->items[index];
        if (next.address < covered_end || !holds_code(binary, next.address))
            continue;
        if (is_open) {
            struct routine *last = &binary->routines.items[binary->routines.count - 1];
            last->end = MIN(last->end, next.address);
        } else if (covered_end + LONGEST_PADDING < next.address &&
                   binary_region(binary, covered_end) == binary_region(binary, next.address)) {
            *VECTOR_ADD(binary->routines) = (struct routine){covered_end, next.address};
        }
        const struct region *region = binary_region(binary, next.address);
        uint64_t region_end = region->address + region->size_bytes;
        is_open = next.end <= next.address;
        next.end = is_open ? region_end : MIN(next.end, region_end);
        covered_end = is_open ? next.address + 1 : next.end;
        *VECTOR_ADD(binary->routines) = next;
    }
}

bool binary_find_routines(struct binary *binary, GError **error)
{
    RoutineVector starts = {0};
    list_symbols(binary);
    for (size_t index = 0; index < binary->symbols.count; index++)
        *VECTOR_ADD(starts) = binary->symbols.items[index];
    for (size_t index = 0; index < binary->regions.count; index++)
        *VECTOR_ADD(starts) = (struct routine){binary->regions.items[index].address};
    GElf_Ehdr header;
    if (gelf_getehdr(binary->file.elf, &header) && header.e_entry)
        *VECTOR_ADD(starts) = (struct routine){header.e_entry};
    uint64_t base;
    const struct frame_table *table = module_file_frame_table(&binary->file, &base);
    for (uint32_t index = 0; table && index < table->entry_count; index++)
        *VECTOR_ADD(starts) = (struct routine){base + (uint64_t)table->entries[index].start};
    bool is_done = table || binary->symbols.count || add_call_targets(binary, &starts, error);
    sort_routines(&starts);
    keep_outermost(binary, &starts);
    g_free(starts.items);
    return is_done;
}

size_t routines_mark_named(const struct binary *binary, const char *wanted, bool *is_chosen)
{
    /* Mangling keeps the letters of the last part, which saves demangling most names. */
    const char *scope = g_strrstr_len(wanted, (gssize)strcspn(wanted, "(<"), "::");
    const char *last = scope ? scope + 2 : wanted;
    g_autofree char *stem =
        g_strndup(last, strstr(wanted, "operator") ? 0 : strcspn(last, "(<.[ ~"));
    size_t count = 0;
    for (size_t index = 0; index < binary->symbols.count + binary->routines.count; index++) {
        bool is_symbol = index < binary->symbols.count;
        const struct routine *named = is_symbol
                                          ? &binary->symbols.items[index]
                                          : &binary->routines.items[index - binary->symbols.count];
        if (is_symbol ? !strcasestr(named->symbol, stem) : named->symbol || !strstr(wanted, "+0x"))
            continue;
        g_autofree char *name = routine_name(binary, named);
        const struct routine *routine = binary_routine(binary, named->address);
        if (routine && (!g_strcmp0(named->symbol, wanted) || function_is_named(name, wanted))) {
            is_chosen[routine - binary->routines.items] = true;
            count++;
        }
    }
    return count;
}
