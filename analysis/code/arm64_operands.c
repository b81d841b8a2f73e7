#include "analysis/code/arm64_operands.h"

#include "formats/checksum.h"

#include <glib.h>

struct reading {
    struct arm64_operands *operands;
    const char *next;
    unsigned scalable_bits;
    bool in_braces;
    bool in_brackets;
    enum {
        PLAIN,
        SHIFT,
        MULTIPLIER
    } constant_use;
};

unsigned arm64_letter_bits(char letter)
{
    static const char letters[] = "bhsdq";
    const char *found = letter ? strchr(letters, letter == 'w' ? 's' : letter) : NULL;
    return found ? 8U << (found - letters) : 64;
}

static struct arm64_operand *last_operand(struct reading *reading)
{
    return &reading->operands->items[MAX(reading->operands->count, 1) - 1];
}

static struct arm64_operand *add_operand(struct reading *reading, char kind, int number)
{
    struct arm64_operands *operands = reading->operands;
    operands->count = MIN(operands->count + 1, MOST_ARM64_OPERANDS);
    *last_operand(reading) = (struct arm64_operand){(uint8_t)number,
                                                    kind,
                                                    (uint8_t)arm64_letter_bits(kind),
                                                    1,
                                                    .is_listed = reading->in_braces,
                                                    .is_bracketed = reading->in_brackets};
    reading->constant_use = PLAIN;
    return last_operand(reading);
}

static void read_constant(struct reading *reading)
{
    char *end;
    const char *digits = reading->next + 1;
    int base = g_str_has_prefix(digits + (*digits == '-'), "0x") ? 16 : 10;
    int64_t constant = (int64_t)g_ascii_strtoull(digits, &end, base);
    reading->next = end + strspn(end, ".0123456789e+-");
    if (reading->constant_use == SHIFT)
        last_operand(reading)->shift = (uint8_t)(constant & 63);
    else if (reading->constant_use == MULTIPLIER)
        reading->operands->multiplier = constant;
    else
        add_operand(reading, '#', NO_REGISTER)->constant = constant;
}

static void read_register(struct reading *reading)
{
    char kind = *reading->next, *end;
    int id = (int)strtol(reading->next + 1, &end, 10) & 31;
    struct arm64_operand *operand = add_operand(reading, kind,
                                                kind == 'x' || kind == 'w' ? FIRST_INTEGER + id
                                                : kind == 'p'              ? FIRST_MASK + id % 16
                                                                           : FIRST_VECTOR + id);
    if (*end == '.') {
        long lanes = strtol(end + 1, &end, 10);
        operand->lanes = (uint8_t)MAX(lanes, 1);
        operand->element_bits = (uint8_t)arm64_letter_bits(*end);
        end += *end != '\0';
    }
    if (kind == 'q')
        operand->element_bits = 64, operand->lanes = 2;
    if (kind == 'z')
        operand->lanes = (uint8_t)(reading->scalable_bits / operand->element_bits);
    operand->is_merging = g_str_has_prefix(end, "/m");
    operand->is_lane = *end == '[';
    reading->next = end + (*end == '/' || *end == '[' ? strcspn(end, ",") : 0);
}

/* In a range such as { z0.d - z3.d }, only the two ends count. */
static void read_word(struct reading *reading)
{
    const char *word = reading->next;
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (g_ascii_isdigit(word[1]) && strchr("xwbhsdqvzp", *word)) {
        read_register(reading);
        return;
    }
    reading->next += MAX(length, 1);
    if (g_str_has_prefix(word, "sp") || g_str_has_prefix(word, "wsp")) {
        add_operand(reading, 'x', stack_pointer(MACHINE_ARM64));
    } else if (g_str_has_prefix(word + 1, "zr")) {
        add_operand(reading, *word, NO_REGISTER);
    } else if (g_str_has_prefix(word, "mul")) {
        reading->constant_use = MULTIPLIER;
    } else if (length == 2 && g_str_has_prefix(word, "vl")) {
        reading->operands->counts_vectors = true;
    } else if (length > 2) {
        reading->constant_use = SHIFT;
        last_operand(reading)->is_shifted_down = word[2] == 'r';
    }
}

void arm64_operands_read(struct arm64_operands *operands, const char *text, unsigned scalable_bits)
{
    *operands = (struct arm64_operands){.multiplier = 1};
    struct reading reading = {operands, text, scalable_bits};
    while (*reading.next) {
        char letter = *reading.next;
        if (letter == '#') {
            read_constant(&reading);
        } else if (g_ascii_isalpha(letter)) {
            read_word(&reading);
        } else if (letter == '}' && reading.next[1] == '[') {
            last_operand(&reading)->is_lane = operands->items[0].is_lane = true;
            reading.in_braces = false;
            reading.next += strcspn(reading.next, ",");
        } else {
            reading.in_braces = letter == '{' || (reading.in_braces && letter != '}');
            reading.in_brackets = letter == '[' || (reading.in_brackets && letter != ']');
            operands->steps_first |= letter == '!';
            reading.next++;
        }
    }
    operands->shape = operands->steps_first;
    for (const struct arm64_operand *at = operands->items; at < operands->items + operands->count;
         at++) {
        uint8_t parts[] = {at->kind,    at->element_bits, at->lanes,       at->shift != 0,
                           at->is_lane, at->is_merging,   at->is_bracketed};
        operands->shape = hash_bytes(parts, sizeof parts, operands->shape);
    }
}
