/* From bytes to instructions: x86 through Zydis, and Arm64 through LLVM. */
#pragma once

#include "analysis/code/llvm.h"

#include <Zydis/Zydis.h>

/* One thread at a time may use it. */
struct decoder {
    enum machine machine;
    unsigned scalable_bits; /* the length of SVE's vectors */
    ZydisDecoder zydis;
    struct llvm_printer *printer; /* on x86, only after decoder_need_texts() */
    GHashTable *mnemonics;
};

/* `decoder` starts zeroed, and needs decoder_release() either way. */
MUST_USE bool decoder_start(struct decoder *decoder, enum machine machine, unsigned scalable_bits,
                            GError **error);
MUST_USE bool decoder_need_texts(struct decoder *decoder, GError **error);
void decoder_release(struct decoder *decoder);

/* Always takes at least one byte. What is no instruction becomes an opaque one. */
void decode(struct decoder *decoder, const uint8_t *bytes, size_t size_bytes, uint64_t address,
            struct instruction *instruction);

/* The rest is for the two decoders. Each fills in an instruction that has only its address. */
bool decode_x86(struct decoder *decoder, const uint8_t *bytes, size_t size_bytes,
                struct instruction *instruction);
bool decode_arm64(struct decoder *decoder, const uint8_t *bytes, struct instruction *instruction);

/* The first rule whose regular expression matches a mnemonic's start holds. They end with NULL. */
struct mnemonic_rule {
    const char *pattern;
    uint8_t operation;
    uint16_t traits;
};

struct mnemonic {
    const char *name;
    uint8_t operation;
    uint16_t traits;
};

const struct mnemonic *decoder_mnemonic(struct decoder *decoder, const struct mnemonic_rule *rules,
                                        const char *name);
