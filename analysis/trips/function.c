#include "analysis/trips/function.h"

enum {
    SHORT_JUMP_REACH_BYTES = 128,
    LONG_JUMP_BYTES = 5,
    LONGEST_INSTRUCTION_BYTES = 15,
};

/* Whether the four bytes after these two may be the distance of a call or jump. */
static bool may_end_opcode(uint8_t before, uint8_t last)
{
    return last == 0xe8 || last == 0xe9 || (before == 0x0f && last >> 4 == 8);
}

/* Trying every byte misses nothing, and takes far less time than decoding. */
void find_outsiders_targets(struct int_map *targets, const struct binary *binary)
{
    for (size_t index = 0; index < binary->regions.count; index++) {
        const struct region *code = &binary->regions.items[index];
        for (uint64_t at = 0; code->is_code && at + LONG_JUMP_BYTES <= code->size_bytes; at++) {
            if (!may_end_opcode(at ? code->bytes[at - 1] : 0, code->bytes[at]))
                continue;
            int32_t distance;
            memcpy(&distance, code->bytes + at + 1, sizeof distance);
            uint64_t source = code->address + at,
                     target = source + LONG_JUMP_BYTES + (uint64_t)(int64_t)distance;
            const struct routine *routine = binary_routine(binary, target);
            if (routine && target != routine->address &&
                (source < routine->address || source >= routine->end))
                int_map_get(targets, target);
        }
    }
}

static uint16_t register_bit(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? (uint16_t)(1U << (whole - ZYDIS_REGISTER_RAX))
               : 0;
}

static void take_address(struct mobility *move, const ZydisDecodedInstruction *whole,
                         const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *place = &operand->mem;
    move->registers |= register_bit(place->index);
    if (place->base == ZYDIS_REGISTER_RIP) {
        move->rip_offset = whole->raw.disp.offset;
        move->displacement = (int32_t)place->disp.value;
    } else if (place->base == ZYDIS_REGISTER_RSP && whole->attributes & ZYDIS_ATTRIB_HAS_SIB &&
               whole->length + sizeof(int32_t) <= LONGEST_INSTRUCTION_BYTES &&
               place->disp.value < INT32_MAX / 2) {
        move->modrm_offset = whole->raw.modrm.offset;
        move->displacement_bytes = whole->raw.disp.size / 8;
        move->displacement = (int32_t)place->disp.value;
    } else {
        move->registers |= register_bit(place->base);
        move->stays |= place->base == ZYDIS_REGISTER_EIP;
    }
}

static bool must_stay(const ZydisDecodedInstruction *whole, const struct instruction *instruction)
{
    uint8_t row = whole->opcode >> 4;
    switch (instruction->flow) {
    case FLOW_BRANCH:
        return row != (whole->opcode_map == ZYDIS_OPCODE_MAP_0F ? 8 : 7);
    case FLOW_JUMP:
        return instruction->target == NO_ADDRESS;
    case FLOW_ON:
        return whole->raw.imm[0].is_relative || whole->mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
               whole->meta.category == ZYDIS_CATEGORY_SYSCALL ||
               whole->meta.category == ZYDIS_CATEGORY_INTERRUPT;
    default:
        return instruction->flow != FLOW_RETURN;
    }
}

static void mark_target(struct function *function, uint64_t address, uint8_t marks)
{
    const struct routine *routine = function->graph.routine;
    if (address >= routine->address && address < routine->end)
        function->targets[address - routine->address] |= marks;
}

static bool read_instruction(struct function *function, const ZydisDecoder *zydis, uint32_t index)
{
    const struct instruction *instruction = &function->graph.instructions.items[index];
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(
            zydis, function->bytes + (instruction->address - function->graph.routine->address),
            instruction->size_bytes, &whole, operands)))
        return false;
    struct mobility *move = &function->moves[index];
    move->opcode = whole.opcode;
    move->stays = must_stay(&whole, instruction);
    for (int at = 0; at < whole.operand_count; at++) {
        if (operands[at].type == ZYDIS_OPERAND_TYPE_REGISTER)
            move->registers |= register_bit(operands[at].reg.value);
        else if (operands[at].type == ZYDIS_OPERAND_TYPE_MEMORY)
            take_address(move, &whole, &operands[at]);
    }
    mark_target(function, instruction->target, IS_TARGET);
    if (move->rip_offset)
        mark_target(function,
                    instruction->address + whole.length + (uint64_t)(int64_t)move->displacement,
                    IS_TARGET);
    return true;
}

static void follow_edges(struct function *function)
{
    const struct graph *graph = &function->graph;
    g_autofree uint32_t *waiting = g_new0(uint32_t, graph->blocks.count);
    function->is_reached[0] = true;
    for (size_t count = 1; count;) {
        uint32_t block = waiting[--count];
        EACH_SUCCESSOR (next, graph, block) {
            if (!function->is_reached[*next])
                waiting[count++] = *next;
            function->is_reached[*next] = true;
        }
    }
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        uint32_t last = graph->blocks.items[block].end - 1;
        /* A jump through a fixed place is a call by the offset table. */
        function->has_unknown_jump |=
            graph->blocks.items[block].has_unknown_jump && !function->moves[last].rip_offset;
        EACH_SUCCESSOR (next, graph, block) {
            if (graph->instructions.items[last].flow == FLOW_JUMP)
                mark_target(function, block_address(graph, *next), IS_TARGET);
        }
    }
}

/* In assembly, short jumps may cross from one symbol to the next. */
static void mark_neighbours_targets(struct function *function, struct code_reader *reader)
{
    const struct routine *own = function->graph.routine;
    for (size_t index = 0; index < reader->binary->routines.count; index++) {
        const struct routine *other = &reader->binary->routines.items[index];
        if (other == own || other->end + SHORT_JUMP_REACH_BYTES < own->address ||
            other->address > own->end + SHORT_JUMP_REACH_BYTES)
            continue;
        const uint8_t *bytes =
            binary_bytes(reader->binary, other->address, other->end - other->address);
        struct instruction next;
        for (uint64_t at = other->address; bytes && at < other->end; at += next.size_bytes) {
            decode(reader->decoder, bytes + (at - other->address), other->end - at, at, &next);
            mark_target(function, next.target, IS_TARGET | IS_OUTSIDERS_TARGET);
        }
    }
}

bool function_read(struct function *function, struct code_reader *reader,
                   const struct routine *routine, const struct int_map *outsiders_targets)
{
    const struct graph *graph = &function->graph;
    if (!graph_build(&function->graph, reader, routine) || !graph->blocks.count)
        return false;
    uint64_t size_bytes = routine->end - routine->address;
    function->bytes = binary_bytes(reader->binary, routine->address, size_bytes);
    function->moves = g_new0(struct mobility, graph->instructions.count);
    function->targets = g_new0(uint8_t, size_bytes);
    function->is_reached = g_new0(bool, graph->blocks.count);
    for (uint32_t index = 0; index < graph->instructions.count; index++) {
        if (!read_instruction(function, &reader->decoder->zydis, index))
            return false;
    }
    follow_edges(function);
    mark_neighbours_targets(function, reader);
    for (const struct int_map_entry *at = NULL; (at = int_map_next(outsiders_targets, at));)
        mark_target(function, int_map_key(at), IS_TARGET | IS_OUTSIDERS_TARGET);
    return true;
}

void function_release(struct function *function)
{
    graph_release(&function->graph);
    g_free(function->moves);
    g_free(function->targets);
    g_free(function->is_reached);
}
