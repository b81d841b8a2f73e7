#include "analysis/trips/copy.h"

#include "analysis/trips/counting_code.h"
#include "formats/checksum.h"

enum {
    JUMP = 0xe9,
    TRAP = 0xcc,
    LOOP_ALIGNMENT_BYTES = 64,
};

/* A jump whose distance, which ends at `end`, is still to be filled in. */
struct open_jump {
    uint32_t end;
    uint32_t from; /* NOWHERE once all that lies on the way has been counted */
    uint64_t target;
};

struct copying {
    const struct detour *detour;
    const struct graph *graph;
    struct machine_code code;
    uint32_t *offsets; /* by instruction */
    VECTOR(struct open_jump) jumps;
    VECTOR(struct copy_patch) patches;
};

/* The 4 bytes at `offset` get the distance to the module's address from what is emitted next. */
static void refer_to(struct copying *work, size_t offset, uint64_t address)
{
    *VECTOR_ADD(work->code.fixups) =
        (struct copy_fixup){address - work->code.bytes.count, (uint32_t)offset, FIXUP_DISTANCE};
}

static void emit_distance(struct copying *work, uint32_t from, uint64_t target)
{
    emit_32(&work->code, 0);
    *VECTOR_ADD(work->jumps) = (struct open_jump){(uint32_t)work->code.bytes.count, from, target};
}

static void emit_jump(struct copying *work, uint64_t target)
{
    EMIT(&work->code, JUMP);
    emit_distance(work, NOWHERE, target);
}

/* For the way between two instructions. Borrowed registers go back in the opposite order. */
static void emit_crossings(struct copying *work, uint32_t from, uint32_t to)
{
    for (uint32_t index = work->detour->loop_count; index--;) {
        const struct counted_loop *loop = &work->detour->loops[index];
        if (loop->counter != IN_MEMORY && counted_holds(work->graph, loop, from) &&
            !counted_holds(work->graph, loop, to))
            emit_loop_exit(&work->code, loop);
    }
    EACH_COUNTED (loop, work->detour) {
        if (counted_holds(work->graph, loop, to) && !counted_holds(work->graph, loop, from))
            emit_loop_entry(&work->code, loop);
    }
}

static void emit_plain(struct copying *work, uint32_t index)
{
    const struct instruction *instruction = &work->graph->instructions.items[index];
    const struct mobility *move = &work->detour->function->moves[index];
    const uint8_t *bytes =
        work->detour->function->bytes + (instruction->address - work->graph->routine->address);
    size_t start = work->code.bytes.count;
    int32_t lowered_bytes =
        (int32_t)detour_borrower_count(work->detour, index) * BORROWED_STACK_BYTES;
    if (move->modrm_offset && lowered_bytes) {
        const uint8_t *modrm = bytes + move->modrm_offset,
                      *rest = modrm + 2 + move->displacement_bytes;
        bytes_append(&work->code.bytes, bytes, move->modrm_offset);
        EMIT(&work->code, (modrm[0] & 0x3f) | 0x80, modrm[1]); /* with 4 bytes of displacement */
        emit_32(&work->code, move->displacement + lowered_bytes);
        bytes_append(&work->code.bytes, rest, (size_t)(bytes + instruction->size_bytes - rest));
        return;
    }
    bytes_append(&work->code.bytes, bytes, instruction->size_bytes);
    if (move->rip_offset)
        refer_to(work, start + move->rip_offset,
                 instruction->address + instruction->size_bytes +
                     (uint64_t)(int64_t)move->displacement);
}

static void emit_instruction(struct copying *work, uint32_t index)
{
    const struct detour *detour = work->detour;
    const struct instruction *instruction = &work->graph->instructions.items[index];
    const struct mobility *move = &detour->function->moves[index];
    work->offsets[index] = (uint32_t)work->code.bytes.count;
    EACH_COUNTED (loop, detour) {
        if (loop->trip_start == index)
            emit_trip(&work->code, loop);
        for (uint32_t block = 0; block < loop->block_count; block++) {
            if (loop->block_starts[block] == index)
                emit_block_run(&work->code, loop, block);
        }
    }
    if (move->stays) {
        EMIT(&work->code, JUMP, 0, 0, 0, 0);
        refer_to(work, work->code.bytes.count - sizeof(int32_t), instruction->address);
        return;
    }
    if (instruction->flow == FLOW_BRANCH)
        EMIT(&work->code, 0x0f, 0x80 | (move->opcode & 0x0f));
    else if (instruction->flow == FLOW_JUMP)
        EMIT(&work->code, JUMP);
    else
        emit_plain(work, index);
    if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP)
        emit_distance(work, index, instruction->target);
    if (instruction->flow > FLOW_BRANCH)
        return;
    uint32_t next = index + 1 < work->graph->instructions.count ? index + 1 : NOWHERE;
    emit_crossings(work, index, next);
    if (next == NOWHERE || !(detour->marks[next] & IS_COPIED))
        emit_jump(work, instruction->address + instruction->size_bytes);
}

static void add_patch(struct copying *work, uint32_t index)
{
    uint64_t address = work->graph->instructions.items[index].address;
    struct copy_patch *patch = VECTOR_ADD(work->patches);
    *patch = (struct copy_patch){address, work->offsets[index]};
    EACH_COUNTED (loop, work->detour) {
        if (counted_header(work->graph, loop) == index) {
            patch->offset = work->code.bytes.count;
            emit_loop_entry(&work->code, loop);
            emit_jump(work, address);
        }
    }
}

/* A jump that enters or leaves a loop goes by way of more code, which ends in another. */
static void close_jump(struct copying *work, struct open_jump jump)
{
    uint32_t to = graph_instruction_at(work->graph, jump.target),
             landing = (uint32_t)work->code.bytes.count, offset = jump.end - sizeof(int32_t);
    if (jump.from != NOWHERE)
        emit_crossings(work, jump.from, to);
    if (work->code.bytes.count > landing) {
        emit_jump(work, jump.target);
    } else if (to != NOWHERE && work->detour->marks[to] & IS_COPIED) {
        landing = work->offsets[to];
    } else {
        *VECTOR_ADD(work->code.fixups) =
            (struct copy_fixup){jump.target - jump.end, offset, FIXUP_DISTANCE};
        return;
    }
    memcpy(work->code.bytes.items + offset, &(uint32_t){landing - jump.end}, sizeof(uint32_t));
}

static void emit_instructions(struct copying *work, size_t lead_bytes)
{
    work->code.bytes.count = work->code.fixups.count = work->jumps.count = 0;
    while (work->code.bytes.count < sizeof(uint64_t) + lead_bytes)
        EMIT(&work->code, TRAP);
    for (uint32_t index = 0; index < work->graph->instructions.count; index++) {
        if (work->detour->marks[index] & IS_COPIED)
            emit_instruction(work, index);
    }
}

/* The hottest loop is aligned by moving all the code, since padding would have to be run. */
static void emit_aligned_instructions(struct copying *work)
{
    const struct counted_loop *hottest = work->detour->loops;
    EACH_COUNTED (loop, work->detour)
        hottest = loop->number < hottest->number ? loop : hottest;
    emit_instructions(work, 0);
    emit_instructions(work,
                      -work->offsets[counted_header(work->graph, hottest)] % LOOP_ALIGNMENT_BYTES);
}

void copy_append(ByteVector *plan, const struct detour *detour, uint64_t module_hash)
{
    const struct graph *graph = &detour->function->graph;
    g_autofree uint32_t *offsets = g_new0(uint32_t, graph->instructions.count);
    struct copying work = {detour, graph, .offsets = offsets};
    emit_aligned_instructions(&work);
    for (uint32_t index = 0; index < graph->instructions.count; index++) {
        if (detour->marks[index] & IS_PATCHED)
            add_patch(&work, index);
    }
    for (size_t index = 0; index < work.jumps.count; index++)
        close_jump(&work, work.jumps.items[index]);
    while (work.code.bytes.count % sizeof(uint64_t))
        EMIT(&work.code, TRAP);

    uint64_t size_bytes = graph->routine->end - graph->routine->address;
    struct planned_copy copy = {module_hash,
                                graph->routine->address,
                                size_bytes,
                                hash_bytes(detour->function->bytes, size_bytes, 0),
                                .fixup_count = (uint32_t)work.code.fixups.count,
                                .patch_count = (uint32_t)work.patches.count,
                                .code_bytes = (uint32_t)work.code.bytes.count};
    EACH_COUNTED (loop, detour)
        copy.loop_bits |= 1U << loop->number;
    bytes_append(plan, &copy, sizeof copy);
    bytes_append(plan, work.code.fixups.items, copy.fixup_count * sizeof(struct copy_fixup));
    bytes_append(plan, work.patches.items, copy.patch_count * sizeof(struct copy_patch));
    bytes_append(plan, work.code.bytes.items, copy.code_bytes);
    g_free(work.code.bytes.items);
    g_free(work.code.fixups.items);
    g_free(work.jumps.items);
    g_free(work.patches.items);
}
