#include "analysis/trips/counting_code.h"

enum opcode {
    PUSH = 0x50,
    POP = 0x58,
    STORE = 0x89,
    LOAD = 0x8b,
    LEA = 0x8d,
    SET = 0xb8,
    STORE_CONSTANT = 0xc7,
    JRCXZ = 0xe3,
    JUMP_SHORT = 0xeb,
};

enum {
    NO_INDEX = RSP,
};

struct address {
    uint8_t base;
    int32_t displacement;
    uint8_t index;
    uint8_t shift;
};

static struct address at(uint8_t base, int32_t displacement)
{
    return (struct address){base, displacement, NO_INDEX};
}

#define FIELD(loop, name)                                                                          \
    (int32_t)((loop)->number * sizeof(struct trip_tally) + offsetof(struct trip_tally, name))

static void emit_access(struct machine_code *code, enum opcode opcode, uint8_t operand,
                        struct address place)
{
    bool is_near = place.displacement == (int8_t)place.displacement;
    EMIT(code, 0x48 | operand >> 3 << 2 | place.index >> 3 << 1 | place.base >> 3, opcode,
         (is_near ? 0x44 : 0x84) | (operand & 7) << 3,
         place.shift << 6 | (place.index & 7) << 3 | (place.base & 7));
    bytes_append(&code->bytes, &place.displacement, is_near ? 1 : sizeof(int32_t));
}

static void emit_on_register(struct machine_code *code, enum opcode opcode, uint8_t operand)
{
    if (operand >= 8)
        EMIT(code, 0x41);
    EMIT(code, opcode | (operand & 7));
}

/* Returns the place for land(). */
static size_t emit_skip(struct machine_code *code, enum opcode opcode)
{
    EMIT(code, opcode, 0);
    return code->bytes.count;
}

static void land(struct machine_code *code, size_t skip)
{
    code->bytes.items[skip - 1] = (uint8_t)(code->bytes.count - skip);
}

static void borrow(struct machine_code *code, uint8_t operand)
{
    emit_access(code, LEA, RSP, at(RSP, -RED_ZONE_BYTES));
    emit_on_register(code, PUSH, operand);
}

static void give_back_rcx_and(struct machine_code *code, uint8_t operand)
{
    emit_on_register(code, POP, RCX);
    emit_on_register(code, POP, operand);
    emit_access(code, LEA, RSP, at(RSP, RED_ZONE_BYTES));
}

static void load_tallies_to_rcx(struct machine_code *code)
{
    EMIT(code, 0x64, 0x48, LOAD, 0x0c, 0x25); /* mov %fs:offset, %rcx */
    *VECTOR_ADD(code->fixups) = (struct copy_fixup){0, (uint32_t)code->bytes.count, FIXUP_TALLIES};
    emit_32(code, 0);
}

static void call_helper(struct machine_code *code, const struct counted_loop *loop, uint8_t mark)
{
    emit_on_register(code, PUSH, mark);
    EMIT(code, 0x6a, (uint8_t)loop->number, 0xff, 0x15); /* push $number; call *start(%rip) */
    emit_32(code, -(int32_t)(code->bytes.count + sizeof(int32_t)));
}

static void increment(struct machine_code *code, struct address place, uint8_t scratch)
{
    emit_access(code, LOAD, scratch, place);
    emit_access(code, LEA, scratch, at(scratch, 1));
    emit_access(code, STORE, scratch, place);
}

static void store_one(struct machine_code *code, struct address place)
{
    emit_access(code, STORE_CONSTANT, 0, place);
    emit_32(code, 1);
}

/* Spoils rcx and `mark`. */
static void close_entry(struct machine_code *code, const struct counted_loop *loop, uint8_t mark)
{
    _Static_assert(4 * SHORT_TALLIES == 256, "four times a short mark fits in cl");
    EMIT(code, 0x48 | mark >> 3 << 1, LEA, 0x0c, 0x85 | (mark & 7) << 3, 0, 0, 0, 0); /* 4 * mark */
    EMIT(code, 0xb1, 0); /* mov $0, %cl */
    size_t is_short = emit_skip(code, JRCXZ);
    call_helper(code, loop, mark);
    size_t is_done = emit_skip(code, JUMP_SHORT);
    land(code, is_short);
    load_tallies_to_rcx(code);
    EMIT(code, JRCXZ, (uint8_t)(is_short - code->bytes.count - 2));
    emit_access(code, LEA, RCX, (struct address){RCX, FIELD(loop, short_entries), mark, 3});
    increment(code, at(RCX, 0), mark);
    land(code, is_done);
}

/* Gives the thread its tallies if it has none yet. */
static void claim_tallies_to_rcx(struct machine_code *code, const struct counted_loop *loop)
{
    load_tallies_to_rcx(code);
    size_t has_none = emit_skip(code, JRCXZ), has_some = emit_skip(code, JUMP_SHORT);
    land(code, has_none);
    call_helper(code, loop, RCX);
    load_tallies_to_rcx(code);
    land(code, has_some);
}

void emit_loop_entry(struct machine_code *code, const struct counted_loop *loop)
{
    if (loop->counter != IN_MEMORY) {
        borrow(code, loop->counter);
        if (loop->block_count) {
            emit_on_register(code, PUSH, RCX);
            claim_tallies_to_rcx(code, loop);
            emit_on_register(code, POP, RCX);
        }
        emit_on_register(code, SET, loop->counter);
        emit_32(code, 1);
        return;
    }
    borrow(code, RAX);
    emit_on_register(code, PUSH, RCX);
    claim_tallies_to_rcx(code, loop);
    emit_access(code, LOAD, RAX, at(RCX, FIELD(loop, open_mark)));
    store_one(code, at(RCX, FIELD(loop, open_mark)));
    emit_access(code, STORE, RSP, at(RCX, FIELD(loop, open_stack)));
    close_entry(code, loop, RAX);
    give_back_rcx_and(code, RAX);
}

/* Another stack pointer than at the latest entry means that this trip is of an earlier one. */
static void check_stack(struct machine_code *code, const struct counted_loop *loop)
{
    emit_access(code, LEA, RAX, at(RCX, 0));
    emit_access(code, LOAD, RCX, at(RAX, FIELD(loop, open_stack)));
    EMIT(code, 0x48, 0xf7, 0xd1); /* not %rcx */
    emit_access(code, LEA, RCX, (struct address){RSP, 1, RCX});
    size_t is_same = emit_skip(code, JRCXZ);
    store_one(code, at(RAX, FIELD(loop, is_tangled)));
    land(code, is_same);
}

static void count_in_memory(struct machine_code *code, int32_t field,
                            const struct counted_loop *checked)
{
    borrow(code, RAX);
    emit_on_register(code, PUSH, RCX);
    load_tallies_to_rcx(code);
    size_t has_none = emit_skip(code, JRCXZ);
    increment(code, at(RCX, field), RAX);
    if (checked)
        check_stack(code, checked);
    land(code, has_none);
    give_back_rcx_and(code, RAX);
}

void emit_trip(struct machine_code *code, const struct counted_loop *loop)
{
    if (loop->counter == IN_MEMORY)
        count_in_memory(code, FIELD(loop, open_mark), loop->may_recurse ? loop : NULL);
    else
        emit_access(code, LEA, loop->counter, at(loop->counter, 1));
}

void emit_block_run(struct machine_code *code, const struct counted_loop *loop, uint32_t block)
{
    count_in_memory(code, FIELD(loop, block_runs) + (int32_t)(block * sizeof(uint64_t)), NULL);
}

void emit_loop_exit(struct machine_code *code, const struct counted_loop *loop)
{
    emit_on_register(code, PUSH, RCX);
    close_entry(code, loop, loop->counter);
    give_back_rcx_and(code, loop->counter);
}
