#include "analysis/code/callees.h"

#include "analysis/code/patterns.h"

enum {
    LONGEST_STUB = 4,
};

enum ending {
    UNSEEN,
    NAME_SAYS_NOTHING,
    RETURNS,
    NEVER_RETURNS,
};

static bool decode_at(struct code_reader *reader, uint64_t address, struct instruction *found)
{
    const struct region *region = binary_region(reader->binary, address);
    if (!region || !region->is_code)
        return false;
    uint64_t offset = address - region->address;
    decode(reader->decoder, region->bytes + offset, region->size_bytes - offset, address, found);
    return true;
}

static const char *import_loaded_by(const struct binary *binary, const struct instruction *load,
                                    uint64_t base)
{
    base = binary->machine == MACHINE_X86 ? binary->offset_table : base;
    return load->loads && !load->place.index
               ? binary_import(binary,
                               (load->place.base ? base : 0) + (uint64_t)load->place.constant)
               : NULL;
}

static const char *stub_symbol(struct code_reader *reader, uint64_t address)
{
    struct instruction next;
    uint64_t page = 0;
    for (int count = 0; count < LONGEST_STUB && decode_at(reader, address, &next); count++) {
        if (next.loads)
            return import_loaded_by(reader->binary, &next, page);
        page = (uint64_t)next.value.constant;
        address += next.size_bytes;
    }
    return NULL;
}

const char *callee_symbol(struct code_reader *reader, const struct instruction *call)
{
    const struct binary *binary = reader->binary;
    if (call->target == NO_ADDRESS)
        return call->place.base && binary->machine != MACHINE_X86
                   ? NULL
                   : import_loaded_by(binary, call, 0);
    const struct region *region = binary_region(binary, call->target);
    const struct routine *routine = binary_routine(binary, call->target);
    if (region && region->has_stubs)
        return stub_symbol(reader, call->target);
    return routine ? routine->symbol : binary_import(binary, call->target);
}

static bool is_named_as_last(const char *symbol)
{
    return symbol &&
           pattern_starts(
               "(abort|_?exit|_Exit|__assert_fail|__stack_chk_fail(_local)?|_Unwind_Resume|"
               "__cxa_(re)?throw|__cxa_call_unexpected|(sig|_)?longjmp|__longjmp_chk|"
               "pthread_exit)$|__cxa_(throw_)?bad_|_ZSt\\d+(__throw_|terminate)|"
               "_gfortran_(runtime_error|os_error|(error_)?stop_)",
               symbol);
}

static bool has_way_out(struct code_reader *reader, const struct routine *routine)
{
    struct instruction next = {0};
    for (uint64_t at = routine->address; at < routine->end && decode_at(reader, at, &next);
         at += next.size_bytes) {
        bool leaves = next.target < routine->address || next.target >= routine->end;
        if (next.flow == FLOW_RETURN || (next.flow == FLOW_JUMP && leaves))
            return true;
    }
    return next.flow == FLOW_ON && next.operation != OP_NOTHING;
}

bool callee_never_returns(struct code_reader *reader, const struct instruction *call, bool may_read)
{
    if (call->target == NO_ADDRESS)
        return is_named_as_last(callee_symbol(reader, call));
    int64_t *ending = &int_map_get(&reader->endings, call->target)->first;
    if (*ending == UNSEEN)
        *ending = is_named_as_last(callee_symbol(reader, call)) ? NEVER_RETURNS : NAME_SAYS_NOTHING;
    if (*ending == NAME_SAYS_NOTHING && may_read) {
        const struct routine *routine = binary_routine(reader->binary, call->target);
        *ending = !routine || has_way_out(reader, routine) ? RETURNS : NEVER_RETURNS;
    }
    /* An answer must not depend on which calls were asked about before. */
    return *ending == NEVER_RETURNS && (may_read || is_named_as_last(callee_symbol(reader, call)));
}
