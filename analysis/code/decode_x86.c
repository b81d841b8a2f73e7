#include "analysis/code/decoder.h"
#include "formats/checksum.h"

enum {
    CANCELS = 1, /* of a register with itself, the result is a constant */
    GATHERS = 2,
    PUSHES = 4, /* these three are of x87's stack */
    POPS = 8,
    POPS_AGAIN = 16,
    STOPS = 32,
    IS_SIGNED = 64,
};

static const struct mnemonic_rule rules[] = {
    {"nop|endbr|vzeroupper|fwait", OP_NOTHING},
    {"ud[012]|hlt|int3", OP_OPAQUE, STOPS},
    {"sys|cpuid|rdtsc|[lms]fence|pause|rdrand|rdseed|int$|xsave|xrstor|v?ldmxcsr|clflush|"
     "f(sin|cos|p|yl2x|2xm1|scale|xtract)",
     OP_OPAQUE},
    {"v?p?xor|sub$|v?psub[bwdq]$|v?pcmp(gt|eq)|kxn?or", OP_OTHER, CANCELS},
    {"vp?(gather|scatter)[dq]", OP_MOVE, GATHERS},
    {"vfn?m(add|sub)", OP_FUSED},
    {"fxch", OP_SWAP},
    {"fld(cw|env)", OP_OTHER},
    {"fld", OP_MOVE, PUSHES},
    {"fild", OP_CONVERT, PUSHES},
    {"fistt?p", OP_CONVERT, POPS},
    {"fstp|ffreep", OP_MOVE, POPS},
    {"f(add|subr?)p", OP_ADD, POPS},
    {"fmulp", OP_MULTIPLY, POPS},
    {"fdivr?p", OP_DIVIDE, POPS},
    {"fu?compp", OP_COMPARE, POPS | POPS_AGAIN},
    {"f[iu]?comi?p", OP_COMPARE, POPS},
    {"v?div|idiv|fi?div", OP_DIVIDE},
    {"[vf]?sqrt", OP_ROOT},
    {"v?p?h?(add|sub)|adc|sbb|inc$|dec$|neg|fi?(add|sub)", OP_ADD},
    {"v?p?mul|imul|fi?mul|v?pmadd", OP_MULTIPLY},
    {"v?p?(min|max)", OP_EXTREME},
    {"cmpxchg", OP_OTHER},
    {"v?p?cmp|v?u?comi|v?p?test|f[iu]?com|bt$|k(or)?test", OP_COMPARE},
    {"[vk]?p?(and|or|not)|vpternlog|fabs|fchs", OP_LOGIC},
    {"v?ps[lr][la]v?[wdq]$|s[ah][lr]|ro[lr]", OP_SHIFT},
    {"f?cmov|set|v?p?blend", OP_SELECT},
    {"v?cvt|fist", OP_CONVERT},
    {"lea$", OP_ADDRESS},
    {".*(shuf|perm|unpck|pack|insert|extr|insr|broadcast|dup|align|compress|expand)|"
     "v?(mov(hl|lh|[hl])p|pmov(?!msk)|ps[lr]ldq)",
     OP_SHUFFLE},
    {"movsx|cdqe|cwde", OP_MOVE, IS_SIGNED},
    {".*movmsk", OP_OTHER},
    {"[vk]?p?(mask)?mov|v?lddqu|push$|pop$|fst$|cdq|cqo", OP_MOVE},
    {NULL, OP_OTHER},
};

struct decoded {
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint8_t numbers[ZYDIS_MAX_OPERAND_COUNT]; /* a register, or LOADED */
    unsigned vector_bits;
    bool has_x87;
    uint16_t traits;
};

static uint8_t number_of(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_R15B) {
        int id = (int)name - ZYDIS_REGISTER_AL;
        return (uint8_t)(FIRST_INTEGER + (id < 4 ? id : id - 4));
    }
    if (name >= ZYDIS_REGISTER_AX && name <= ZYDIS_REGISTER_R15)
        return (uint8_t)(FIRST_INTEGER + (name - ZYDIS_REGISTER_AX) % 16);
    if (name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_ZMM31)
        return (uint8_t)(FIRST_VECTOR + (name - ZYDIS_REGISTER_XMM0) % 32);
    if (name >= ZYDIS_REGISTER_K0 && name <= ZYDIS_REGISTER_K7)
        return (uint8_t)(FIRST_MASK + name - ZYDIS_REGISTER_K0);
    if (name >= ZYDIS_REGISTER_MM0 && name <= ZYDIS_REGISTER_MM7)
        return (uint8_t)(FIRST_MASK + 8 + name - ZYDIS_REGISTER_MM0);
    if (name >= ZYDIS_REGISTER_ST0 && name <= ZYDIS_REGISTER_ST7)
        return (uint8_t)(FIRST_X87 + name - ZYDIS_REGISTER_ST0);
    return NO_REGISTER;
}

static bool is_vector(uint8_t number)
{
    return number >= FIRST_VECTOR && number < FIRST_MASK;
}

static struct sum sum_of_place(const ZydisDecodedOperandMem *place, uint64_t next_address)
{
    uint64_t origin = place->base == ZYDIS_REGISTER_RIP ? next_address : 0;
    /* Thread-local storage lies apart from everything else. */
    origin += (uint64_t)(place->segment == ZYDIS_REGISTER_FS || place->segment == ZYDIS_REGISTER_GS)
              << 46;
    return (struct sum){(int64_t)(origin + (uint64_t)place->disp.value), place->scale,
                        number_of(place->base), number_of(place->index)};
}

/* Writing a part of a register waits for the rest of it. */
static bool keeps_rest(const struct decoded *in, const struct instruction *out, int index)
{
    const ZydisDecodedOperand *operand = &in->operands[index];
    if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
        return true;
    if (in->numbers[index] < FIRST_VECTOR)
        return operand->size < 32;
    return is_vector(in->numbers[index]) &&
           in->whole.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && operand->size < 128 &&
           (out->operation != OP_MOVE || is_vector(in->numbers[1]));
}

static void take_memory(struct decoded *in, struct instruction *out, int index)
{
    const ZydisDecodedOperand *operand = &in->operands[index];
    struct sum place = sum_of_place(&operand->mem, out->address + out->size_bytes);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        out->value = place;
        out->has_sum = true;
        ADD_READ(out, place.base);
        ADD_READ(out, place.index);
    } else {
        bool is_hint = in->whole.meta.category == ZYDIS_CATEGORY_PREFETCH;
        out->place = place;
        out->access_bytes = operand->size / 8;
        out->loads |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ && !is_hint;
        out->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    }
}

static void take_operands(struct decoded *in, struct instruction *out)
{
    bool uses_stack = in->whole.meta.category == ZYDIS_CATEGORY_PUSH ||
                      in->whole.meta.category == ZYDIS_CATEGORY_POP;
    for (int index = 0; index < in->whole.operand_count; index++) {
        const ZydisDecodedOperand *operand = &in->operands[index];
        bool is_hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
        uint8_t number = in->numbers[index];
        if (is_hidden && (out->flow != FLOW_ON || (uses_stack && number != LOADED)))
            continue;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !instruction_accesses(out))
            take_memory(in, out, index);
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !out->has_constant) {
            out->has_constant = true;
            out->value.constant = operand->imm.value.s;
        }
        bool is_no_mask = number == FIRST_MASK && operand->encoding == ZYDIS_OPERAND_ENCODING_MASK;
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || !number || is_no_mask)
            continue;
        bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        if (writes)
            ADD_WRITE(out, number);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ||
            (writes && keeps_rest(in, out, index)))
            ADD_READ(out, in->traits & PUSHES && number >= FIRST_X87 ? number + 1 : number);
    }
    if (uses_stack) {
        bool pushes = in->whole.meta.category == ZYDIS_CATEGORY_PUSH;
        int64_t size_bytes = in->whole.operand_width / 8;
        out->step = (struct sum){pushes ? -size_bytes : size_bytes, 0, stack_pointer(MACHINE_X86)};
        out->place.constant -= pushes && out->stores ? size_bytes : 0;
    }
}

/* Cores rename the carry apart from the other flags. */
static void take_flags(const ZydisAccessedFlags *flags, struct instruction *out)
{
    const uint32_t others =
        ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF;
    uint32_t written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    ADD_READ(out, flags->tested & others ? FLAGS : NO_REGISTER);
    ADD_READ(out, flags->tested & ZYDIS_CPUFLAG_CF ? CARRY : NO_REGISTER);
    ADD_WRITE(out, written & others ? FLAGS : NO_REGISTER);
    ADD_WRITE(out, written & ZYDIS_CPUFLAG_CF ? CARRY : NO_REGISTER);
}

/* Names tell scalars from vectors more surely than operands do. */
static void take_shape(const struct decoded *in, struct instruction *out)
{
    out->in_vectors = in->vector_bits || in->has_x87;
    out->is_old = out->in_vectors && in->whole.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    out->is_float = in->has_x87;
    out->element_bits = in->has_x87 ? 64 : in->whole.operand_width;
    if (!in->vector_bits)
        return;
    const char *name = out->name + (*out->name == 'v');
    const char *suffix = out->operation == OP_CONVERT ? strchr(name, '2') : NULL;
    suffix = suffix && (suffix[-2] == 's' || suffix[-2] == 'p') && suffix[-1] != 'i' ? suffix - 2
             : suffix                                                                ? suffix + 1
                      : name + strlen(name) - 2;
    bool is_packed_integer = *name == 'p' && !g_str_has_prefix(name, "perm");
    out->is_float = !is_packed_integer && strchr("sp", suffix[0]) && strchr("sdh", suffix[1]);
    unsigned bits = !out->is_float     ? CLAMP(in->operands[0].element_size, 8, 64)
                    : suffix[1] == 'd' ? 64
                    : suffix[1] == 's' ? 32
                                       : 16;
    bool is_scalar = out->is_float ? *suffix == 's' && out->operation != OP_SHUFFLE
                                   : g_str_equal(name, "movd") || g_str_equal(name, "movq");
    out->element_bits = (uint8_t)(is_scalar && !out->is_float ? (name[3] == 'd' ? 32 : 64) : bits);
    out->lanes = (uint8_t)(is_scalar ? 1 : in->vector_bits / bits);
    if (out->is_gather) {
        unsigned index_bits = strstr(name, "erq") ? 64 : 32;
        out->element_bits = (uint8_t)(8 * out->access_bytes);
        out->lanes = (uint8_t)(in->vector_bits / MAX(index_bits, out->element_bits));
        out->access_bytes *= out->lanes;
    }
}

static bool take_sum(const struct decoded *in, struct instruction *out)
{
    struct sum *value = &out->value;
    uint8_t first = in->numbers[0],
            second = in->whole.operand_count_visible > 1 ? in->numbers[1] : 0;
    int64_t constant = value->constant;
    switch (in->whole.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
        *value = (struct sum){constant, 1, first, second};
        return true;
    case ZYDIS_MNEMONIC_SUB:
        *value = (struct sum){-constant, -1, first, second};
        return true;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        *value = (struct sum){in->whole.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1, 0, first};
        return true;
    case ZYDIS_MNEMONIC_NEG:
        *value = (struct sum){0, -1, .index = first};
        return true;
    case ZYDIS_MNEMONIC_SHL:
        *value = (struct sum){0, 1 << CLAMP(constant, 0, 30), .index = first};
        return out->has_constant && constant <= 30;
    case ZYDIS_MNEMONIC_IMUL:
        *value = out->has_constant ? (struct sum){0, (int32_t)constant, .index = second}
                                   : (struct sum){0, 1, .index = first, .factor = second};
        return second;
    default:
        break;
    }
    if (out->operation != OP_MOVE || out->is_gather || in->whole.mnemonic == ZYDIS_MNEMONIC_CDQ ||
        in->whole.mnemonic == ZYDIS_MNEMONIC_CQO)
        return out->has_sum;
    value->base = out->loads ? LOADED : out->has_constant ? NO_REGISTER : out->reads[0];
    if (second && !out->loads && in->whole.operand_count_visible == 2)
        value->base = second;
    return true;
}

static uint8_t key_input_of(const struct decoded *in, const struct instruction *out)
{
    int last = in->whole.operand_count_visible - 1;
    if (out->operation == OP_DIVIDE || (out->operation == OP_ADD && out->negates_key))
        return strstr(out->name, "divr") || strstr(out->name, "subr") ? out->writes[0]
                                                                      : in->numbers[MAX(last, 0)];
    if (out->operation != OP_FUSED || last < 1)
        return NO_REGISTER;
    return in->numbers[strstr(out->name, "231") ? 0 : strstr(out->name, "132") ? last - 1 : last];
}

static enum flow flow_of(const struct decoded *in)
{
    switch (in->whole.meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return FLOW_JUMP;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        return in->traits & STOPS ? FLOW_STOP : FLOW_ON;
    }
}

static void refine_operation(const struct decoded *in, struct instruction *out)
{
    int last = in->whole.operand_count_visible - 1;
    if (in->traits & CANCELS) {
        bool is_same = last > 0 && in->numbers[last] == in->numbers[last - 1];
        out->operation = is_same                    ? OP_ZERO
                         : strstr(out->name, "sub") ? OP_ADD
                         : strstr(out->name, "cmp") ? OP_COMPARE
                                                    : OP_LOGIC;
    }
    bool has_memory = memchr(in->numbers, LOADED, in->whole.operand_count);
    if (out->flow != FLOW_ON && out->flow != FLOW_STOP)
        out->operation = OP_BRANCH;
    else if (in->whole.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
             in->whole.meta.category == ZYDIS_CATEGORY_STRINGOP ||
             (in->whole.mnemonic == ZYDIS_MNEMONIC_XCHG && has_memory))
        out->operation = OP_OPAQUE;
    out->name = in->whole.attributes & ZYDIS_ATTRIB_HAS_LOCK ? "lock" : out->name;
}

static uint64_t form_of(const struct decoded *in, const struct instruction *out)
{
    uint16_t parts[4 + 2 * ZYDIS_MAX_OPERAND_COUNT] = {
        in->whole.mnemonic, out->operation,
        (uint16_t)(in->whole.encoding << 8 | in->whole.avx.mask.mode << 4 |
                   (in->whole.avx.broadcast.mode != 0))};
    if (out->operation == OP_ADDRESS)
        parts[3] = (uint16_t)((out->value.base == 0) | !out->value.index << 1 |
                              !out->value.constant << 2 | (out->value.scale > 1) << 3);
    for (int index = 0; index < in->whole.operand_count_visible; index++) {
        const ZydisDecodedOperand *operand = &in->operands[index];
        bool is_sized = operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
        parts[4 + 2 * index] = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                   ? 8 + ZydisRegisterGetClass(operand->reg.value)
                                   : operand->type;
        parts[5 + 2 * index] = is_sized ? operand->size : 0;
    }
    return hash_bytes(parts, sizeof parts, 0) / 2;
}

static void number_operands(struct decoded *in)
{
    in->vector_bits = 0;
    in->has_x87 = false;
    for (int index = 0; index < in->whole.operand_count; index++) {
        const ZydisDecodedOperand *operand = &in->operands[index];
        bool is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
        ZydisRegister name = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value
                             : is_memory                                  ? operand->mem.index
                                                                          : ZYDIS_REGISTER_NONE;
        uint8_t number = number_of(name);
        if (is_vector(number))
            in->vector_bits = MAX(in->vector_bits, 128U << (name - ZYDIS_REGISTER_XMM0) / 32);
        in->has_x87 |= number >= FIRST_X87;
        in->numbers[index] = is_memory ? LOADED : number;
    }
}

bool decode_x86(struct decoder *decoder, const uint8_t *bytes, size_t size_bytes,
                struct instruction *out)
{
    struct decoded in;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder->zydis, bytes, size_bytes, &in.whole, in.operands)))
        return false;
    const struct mnemonic *mnemonic =
        decoder_mnemonic(decoder, rules, ZydisMnemonicGetString(in.whole.mnemonic));
    in.traits = mnemonic->traits;
    in.numbers[0] = in.numbers[1] = NO_REGISTER;
    out->name = mnemonic->name;
    out->operation = mnemonic->operation;
    out->size_bytes = in.whole.length;
    out->flow = flow_of(&in);
    out->is_gather = in.traits & GATHERS;
    out->is_signed = in.traits & IS_SIGNED;
    out->x87_growth =
        (int8_t)(!!(in.traits & PUSHES) - !!(in.traits & POPS) - !!(in.traits & POPS_AGAIN));
    number_operands(&in);
    refine_operation(&in, out);
    if (out->operation != OP_NOTHING) {
        take_operands(&in, out);
        if (in.whole.cpu_flags && out->flow != FLOW_CALL)
            take_flags(in.whole.cpu_flags, out);
        take_shape(&in, out);
        out->has_sum = take_sum(&in, out);
        out->negates_key =
            (out->operation == OP_ADD || out->operation == OP_FUSED) && strstr(out->name, "sub");
        out->key_input = key_input_of(&in, out);
    }
    if (out->operation == OP_ZERO) {
        memset(out->reads, 0, sizeof out->reads);
        out->value = (struct sum){0};
        out->has_sum = true;
    }
    if (out->operation == OP_BRANCH && in.whole.raw.imm[0].is_relative)
        out->target = out->address + out->size_bytes + (uint64_t)in.whole.raw.imm[0].value.s;
    out->form = form_of(&in, out);
    return true;
}
