/* The x86-64 code that counts. It changes no flag, and keeps clear of the stack's red zone. */
#pragma once

#include "analysis/trips/detour.h"

enum {
    RED_ZONE_BYTES = 128,
    /* By how much rsp is lower inside a loop that has borrowed a register. */
    BORROWED_STACK_BYTES = RED_ZONE_BYTES + 8,
};

struct machine_code {
    ByteVector bytes;
    VECTOR(struct copy_fixup) fixups;
};

#define EMIT(code, ...)                                                                            \
    bytes_append(&(code)->bytes, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static inline void emit_32(struct machine_code *code, int32_t number)
{
    bytes_append(&code->bytes, &number, sizeof number);
}

void emit_loop_entry(struct machine_code *code, const struct counted_loop *loop);
void emit_trip(struct machine_code *code, const struct counted_loop *loop);
void emit_block_run(struct machine_code *code, const struct counted_loop *loop, uint32_t block);

/* Only for a loop that counts in a register. An entry in memory is closed by the next one, so it
 * may end in any way, also by an exception. */
void emit_loop_exit(struct machine_code *code, const struct counted_loop *loop);
