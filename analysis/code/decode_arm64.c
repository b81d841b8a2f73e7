/* LLVM's C interface gives no roles for operands, but Arm's are regular: results come first. */
#include "analysis/code/arm64_operands.h"
#include "analysis/code/decoder.h"
#include "formats/checksum.h"

enum {
    UPDATES = 1, /* it reads its first operand too */
    NO_RESULT = 2,
    SETS_FLAGS = 4,
    READS_FLAGS = 8,
    LOADS = 16,
    STORES = 32,
    IS_PAIR = 64,
    IS_ORDERED = 128,
    FLOW_SHIFT = 8,
};

#define GOES(flow) (NO_RESULT | (flow) << FLOW_SHIFT)

static const struct mnemonic_rule rules[] = {
    {"nop|hint|bti|pac|aut|yield", OP_NOTHING, NO_RESULT},
    {"brk|udf|hlt", OP_OPAQUE, GOES(FLOW_STOP)},
    {"bc?\\.", OP_BRANCH, GOES(FLOW_BRANCH) | READS_FLAGS},
    {"[ct]bn?z", OP_BRANCH, GOES(FLOW_BRANCH)},
    {"b$|br$|bra[ab]", OP_BRANCH, GOES(FLOW_JUMP)},
    {"bl$|blr", OP_BRANCH, GOES(FLOW_CALL)},
    {"ret", OP_BRANCH, GOES(FLOW_RETURN)},
    {"svc|d[ms]b|isb|wf[ei]|msr|mrs|[di]c$|cas|swp|(ld|st)[al]?x[rp]|(ld|st)(add|clr|eor|set|[su]m)"
     "|"
     "cpy[fpme]|set[gpme]",
     OP_OPAQUE},
    {"prf", OP_OTHER, NO_RESULT},
    {"ldn?p", OP_MOVE, LOADS | IS_PAIR},
    {"ld", OP_MOVE, LOADS},
    {"stn?p", OP_MOVE, STORES | NO_RESULT | IS_PAIR},
    {"st", OP_MOVE, STORES | NO_RESULT},
    {"f?ccm[pn]", OP_COMPARE, NO_RESULT | SETS_FLAGS | READS_FLAGS},
    {"f?cmpe?$|cmn|p?tst$|ptest", OP_COMPARE, NO_RESULT | SETS_FLAGS},
    {"while|cmp", OP_COMPARE, SETS_FLAGS},
    {"fcmla|b?fn?ml[as]|fn?m(ad|sb)$|b?f(dot|mmla)", OP_FUSED, UPDATES},
    {"fn?m(add|sub)", OP_FUSED},
    {"f?cm|fac", OP_COMPARE},
    {"[su]?ml[as]|m(ad|sb)$|[su]dot", OP_MULTIPLY, UPDATES},
    {"[fsu]?n?mul|[su]?m(add|sub|neg)", OP_MULTIPLY},
    {"[fsu]div", OP_DIVIDE},
    {"fsqrt", OP_ROOT},
    {"fadda", OP_ADD, IS_ORDERED},
    {"(add|sub|neg)s", OP_ADD, SETS_FLAGS},
    {"(adc|sbc)s", OP_ADD, SETS_FLAGS | READS_FLAGS},
    {"adc|sbc", OP_ADD, READS_FLAGS},
    {"(inc|dec)[bhwdp]|[su]adalp|[su]r?sra", OP_ADD, UPDATES},
    {"[fsu]?(add|sub)|neg|fabd", OP_ADD},
    {"[fsu](min|max)", OP_EXTREME},
    {"(and|bic)s", OP_LOGIC, SETS_FLAGS},
    {"and|or[rn]|eo[rn]|bic|mvn|not|fabs|fneg", OP_LOGIC},
    {"movk|bf(i|xil|m)|s[lr]i", OP_LOGIC, UPDATES},
    {"ls[lr]|asr|ror|[su]?sh[lr]$|[su]bf", OP_SHIFT},
    {"f?csel|cs|c(inc|inv|neg)", OP_SELECT, READS_FLAGS},
    {"bsl|bi[tf]", OP_SELECT, UPDATES},
    {"sel", OP_SELECT},
    {"fcvtx?n2", OP_CONVERT, UPDATES},
    {"[fsu]cvt", OP_CONVERT},
    {"adr", OP_ADDRESS},
    {"xtn2|tbx|insr", OP_SHUFFLE, UPDATES},
    {"dup|ins|ext$|zip|uzp|trn|tbl|rev|[su]mov|[su]unpk|[su]shll|xtn|last|splice|compact",
     OP_SHUFFLE},
    {"f?mov|[su]xt[bhw]|cnt[bhwd]|rdvl", OP_MOVE},
    {NULL, OP_OTHER},
};

struct decoded {
    struct arm64_operands operands;
    const struct arm64_operand *at; /* the same, for short */
    uint16_t traits;
    unsigned scalable_bytes;
};

static bool is_named(const struct instruction *out, const char *name)
{
    return g_str_equal(out->name, name);
}

/* The size in memory of one element, which the end of a name may make smaller than the register. */
static unsigned stored_bytes(const struct instruction *out, const struct arm64_operand *first)
{
    char last = out->name[strlen(out->name) - 1];
    return (strchr("bhwd", last) ? arm64_letter_bits(last) : first->element_bits) / 8;
}

static void take_memory(const struct decoded *in, struct instruction *out)
{
    const struct arm64_operand *at = in->at, *end = at + in->operands.count;
    bool repeats = strstr(out->name, "1r");
    out->loads = in->traits & LOADS;
    out->stores = in->traits & STORES;
    out->is_signed = strstr(out->name, "rs");
    for (; at < end && !at->is_bracketed && at->kind != '#'; at++) {
        if (at->kind != 'p' || at == in->at)
            out->access_bytes += stored_bytes(out, at) * (repeats ? 1 : at->lanes);
    }
    if (at == end || !at->is_bracketed) {
        out->place.constant = (int64_t)out->address + (at < end ? at->constant : 0);
        return;
    }
    out->is_gather = at->kind == 'z';
    out->place.base = at++->number;
    if (at < end && at->is_bracketed) {
        int64_t unit_bytes =
            in->operands.counts_vectors ? stored_bytes(out, in->at) * in->at->lanes : 1;
        out->is_gather |= at->kind == 'z';
        out->place = (struct sum){at->constant * unit_bytes, 1 << at->shift % 8, out->place.base,
                                  at->number};
        at++;
    }
    if (at < end)
        out->step = (struct sum){at->constant, 1, out->place.base, at->number};
    else if (in->operands.steps_first)
        out->step = out->place;
}

static void take_registers(const struct decoded *in, struct instruction *out)
{
    const struct arm64_operand *at = in->at;
    bool keeps_rest = in->traits & UPDATES || at->is_lane;
    for (int index = 0; index < in->operands.count; index++)
        keeps_rest |= at[index].is_merging;
    for (int index = 0; index < in->operands.count && !at[index].is_bracketed; index++) {
        bool is_result =
            !(in->traits & NO_RESULT) && (!index || (at->is_listed && at[index].is_listed) ||
                                          (index == 1 && in->traits & IS_PAIR));
        if (is_result)
            ADD_WRITE(out, at[index].number);
        if (!is_result || keeps_rest)
            ADD_READ(out, at[index].number);
    }
    ADD_READ(out, in->traits & READS_FLAGS ? FLAGS : NO_REGISTER);
    ADD_WRITE(out, in->traits & SETS_FLAGS ? FLAGS : NO_REGISTER);
}

static void take_shape(const struct decoded *in, struct instruction *out)
{
    const struct arm64_operand *widest = in->at;
    for (const struct arm64_operand *at = in->at; at < in->at + in->operands.count; at++) {
        if (at->is_bracketed || at->number < FIRST_VECTOR || at->number >= FIRST_MASK)
            continue;
        if (!out->in_vectors || at->lanes * at->element_bits > widest->lanes * widest->element_bits)
            widest = at;
        out->in_vectors = true;
    }
    out->element_bits = widest->element_bits ? widest->element_bits : 64;
    out->lanes = MAX(widest->lanes, 1);
    out->is_float = out->in_vectors && (*out->name == 'f' || out->operation == OP_CONVERT);
    if (out->operation == OP_MOVE && !instruction_accesses(out) &&
        (in->at[0].is_lane || in->at[1].is_lane))
        out->operation = OP_SHUFFLE;
}

static struct sum plus(uint8_t base, const struct arm64_operand *addend, int32_t sign)
{
    return (struct sum){(int64_t)((uint64_t)addend->constant * (uint64_t)sign << addend->shift),
                        sign * (1 << MIN(addend->shift, 30)), base, addend->number};
}

/* Those that count in SVE's vectors. */
static bool take_scalable_sum(const struct decoded *in, struct instruction *out)
{
    const char *name = out->name;
    int64_t bytes = in->scalable_bytes;
    if (is_named(out, "addvl") || is_named(out, "rdvl")) {
        out->value =
            (struct sum){in->at[in->operands.count - 1].constant * bytes, 0, in->at[1].number};
        return true;
    }
    bool counts = g_str_has_prefix(name, "cnt"), lowers = g_str_has_prefix(name, "dec");
    if (strlen(name) != 4 || !(counts || lowers || g_str_has_prefix(name, "inc")) || name[3] == 'p')
        return false;
    int64_t count = in->operands.multiplier * bytes * 8 / arm64_letter_bits(name[3]);
    out->value = (struct sum){lowers ? -count : count, 0, counts ? NO_REGISTER : in->at->number};
    return true;
}

static bool take_sum(const struct decoded *in, struct instruction *out)
{
    const struct arm64_operand *at = in->at;
    struct sum *value = &out->value;
    const char *name = out->name;
    if (instruction_accesses(out)) {
        value->base = out->loads ? LOADED : at->number;
        return !out->is_gather && !at->is_lane;
    }
    if (take_scalable_sum(in, out))
        return true;
    if (out->operation == OP_MOVE) {
        *value = plus(at[in->operands.count - 1].number,
                      &(struct arm64_operand){.constant = at[1].constant}, 1);
        return true;
    }
    if (out->operation == OP_ADDRESS) {
        uint64_t origin = name[3] == 'p' ? out->address & ~UINT64_C(0xfff) : out->address;
        *value = (struct sum){(int64_t)(origin + (uint64_t)at[1].constant)};
        return !out->in_vectors;
    }
    if (out->in_vectors || at[2].is_shifted_down)
        return false;
    if (out->operation == OP_ADD && !(in->traits & (READS_FLAGS | UPDATES)))
        *value = *name == 'n' ? plus(NO_REGISTER, &at[1], -1)
                              : plus(at[1].number, &at[2], *name == 's' ? -1 : 1);
    else if ((is_named(out, "lsl") || g_str_has_suffix(name, "bfiz")) && at[2].kind == '#')
        *value = (struct sum){0, 1 << CLAMP(at[2].constant, 0, 30), .index = at[1].number};
    else if (out->operation == OP_MULTIPLY && !g_str_has_suffix(name, "h"))
        *value = (struct sum){0, strstr(name, "sub") || strstr(name, "neg") ? -1 : 1, at[3].number,
                              at[1].number, at[2].number};
    else
        return false;
    return true;
}

bool decode_arm64(struct decoder *decoder, const uint8_t *bytes, struct instruction *out)
{
    char text[LONGEST_INSTRUCTION_TEXT];
    out->size_bytes = 4;
    if (!llvm_print(decoder->printer, bytes, out->size_bytes, text))
        return false;
    char *rest = text + strcspn(text, " ");
    struct decoded in = {.scalable_bytes = decoder->scalable_bits / 8};
    arm64_operands_read(&in.operands, rest, decoder->scalable_bits);
    *rest = '\0';
    const struct mnemonic *mnemonic = decoder_mnemonic(decoder, rules, text);
    const struct arm64_operand *last = &in.operands.items[MAX(in.operands.count, 1) - 1];
    in.at = in.operands.items;
    in.traits = mnemonic->traits;
    out->name = mnemonic->name;
    out->operation = mnemonic->operation;
    out->flow = in.traits >> FLOW_SHIFT;
    out->is_ordered = in.traits & IS_ORDERED;
    out->has_constant = last->kind == '#';
    out->value.constant = last->constant;
    if (in.traits & (LOADS | STORES)) {
        out->value.constant = 0;
        take_memory(&in, out);
    }
    take_registers(&in, out);
    take_shape(&in, out);
    out->has_sum = take_sum(&in, out);
    if (out->operation == OP_BRANCH && out->has_constant)
        out->target = out->address + (uint64_t)last->constant;
    bool subtracts = out->operation == OP_ADD && strstr(text, "sub");
    out->negates_key = subtracts || (out->operation == OP_FUSED && text[1] == 'n');
    if (out->operation == OP_DIVIDE || subtracts)
        out->key_input = g_str_has_suffix(text, "r") ? in.at->number : last->number;
    if (out->operation == OP_FUSED)
        out->key_input = strstr(text, "ml") || !in.at[3].number ? in.at->number : last->number;
    out->form = hash_bytes(text, strlen(text), in.operands.shape) / 2;
    return true;
}
