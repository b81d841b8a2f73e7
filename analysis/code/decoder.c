#include "analysis/code/decoder.h"

#include "analysis/code/patterns.h"

enum {
    ARM64_INSTRUCTION_BYTES = 4,
};

bool decoder_start(struct decoder *decoder, enum machine machine, unsigned scalable_bits,
                   GError **error)
{
    decoder->machine = machine;
    decoder->scalable_bits = scalable_bits;
    decoder->mnemonics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    bool is_long = machine == MACHINE_X86_64;
    ZydisDecoderInit(&decoder->zydis,
                     is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    return machine != MACHINE_ARM64 || decoder_need_texts(decoder, error);
}

bool decoder_need_texts(struct decoder *decoder, GError **error)
{
    return decoder->printer || (decoder->printer = llvm_printer_new(decoder->machine, error));
}

void decoder_release(struct decoder *decoder)
{
    g_clear_pointer(&decoder->printer, llvm_printer_free);
    g_clear_pointer(&decoder->mnemonics, g_hash_table_unref);
}

void decode(struct decoder *decoder, const uint8_t *bytes, size_t size_bytes, uint64_t address,
            struct instruction *instruction)
{
    bool is_arm = decoder->machine == MACHINE_ARM64;
    *instruction = (struct instruction){address, NO_ADDRESS, .lanes = 1};
    if (is_arm ? size_bytes >= ARM64_INSTRUCTION_BYTES && decode_arm64(decoder, bytes, instruction)
               : decode_x86(decoder, bytes, size_bytes, instruction))
        return;
    *instruction = (struct instruction){
        address,
        NO_ADDRESS,
        .name = "(unknown)",
        .operation = OP_OPAQUE,
        .lanes = 1,
        .size_bytes = (uint8_t)(is_arm ? MIN(size_bytes, ARM64_INSTRUCTION_BYTES) : 1)};
}

const struct mnemonic *decoder_mnemonic(struct decoder *decoder, const struct mnemonic_rule *rules,
                                        const char *name)
{
    struct mnemonic *known = g_hash_table_lookup(decoder->mnemonics, name);
    if (known)
        return known;
    while (rules->pattern && !pattern_starts(rules->pattern, name))
        rules++;
    known = g_new(struct mnemonic, 1);
    *known = (struct mnemonic){g_intern_string(name), rules->operation, rules->traits};
    g_hash_table_insert(decoder->mnemonics, (char *)known->name, known);
    return known;
}
