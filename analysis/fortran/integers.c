#include "analysis/fortran/integers.h"

#include "analysis/fortran/text.h"

enum {
    DEEPEST = 64,
};

/* A longer one comes before the one that it starts with. */
static const struct infix {
    const char *text;
    char code;
    int binding;
} operators[] = {
    {"||", 'o', 1}, {"&&", 'a', 2}, {"|", '|', 3}, {"&", '&', 4}, {"==", '=', 5}, {"!=", '!', 5},
    {"<=", 'l', 6}, {">=", 'g', 6}, {"<", '<', 6}, {">", '>', 6}, {"+", '+', 7},  {"-", '-', 7},
    {"**", '^', 9}, {"*", '*', 8},  {"/", '/', 8}, {"%", '%', 8},
};

static bool apply(char code, int64_t left, int64_t right, int64_t *value)
{
    switch (code) {
    case '+':
        return !__builtin_add_overflow(left, right, value);
    case '-':
        return !__builtin_sub_overflow(left, right, value);
    case '*':
        return !__builtin_mul_overflow(left, right, value);
    case '/':
    case '%':
        if (!right || left == INT64_MIN)
            return false;
        *value = code == '/' ? left / right : left % right;
        return true;
    case '^':
        for (*value = 1; right > 0 && right < 64 && apply('*', *value, left, value);)
            right--;
        return !right;
    default:
        *value = code == 'o'   ? left || right
                 : code == 'a' ? left && right
                 : code == '|' ? left | right
                 : code == '&' ? left & right
                 : code == '=' ? left == right
                 : code == '!' ? left != right
                 : code == 'l' ? left <= right
                 : code == 'g' ? left >= right
                 : code == '<' ? left < right
                               : left > right;
        return true;
    }
}

static bool take_bound(struct integers *self, int binding, int64_t *value);

static bool take_operand(struct integers *self, int64_t *value)
{
    char first = *self->at;
    if (starts_name(first))
        return self->take_named(self, value);
    if (is_digit(first)) {
        char *end;
        *value = g_ascii_strtoll(self->at, &end, starts_with(self->at, "0x") ? 16 : 10);
        self->at = end;
        take_name(&self->at); /* a suffix, or a kind */
        return true;
    }
    if (take(&self->at, "("))
        return take_bound(self, 0, value) && take(&self->at, ")");
    if (first != '!' && first != '-' && first != '+')
        return false;
    self->at++;
    return take_bound(self, 8, value) && apply(first == '!' ? '=' : first, 0, *value, value);
}

static bool take_bound(struct integers *self, int binding, int64_t *value)
{
    bool is_known = ++self->depth < DEEPEST && take_operand(self, value);
    while (is_known) {
        const struct infix *next = operators, *end = operators + G_N_ELEMENTS(operators);
        while (next < end && !starts_with(self->at, next->text))
            next++;
        if (next == end || next->binding <= binding)
            break;
        int64_t right;
        self->at += strlen(next->text);
        is_known =
            take_bound(self, next->binding, &right) && apply(next->code, *value, right, value);
    }
    self->depth--;
    return is_known;
}

bool integers_take(struct integers *self, int64_t *value)
{
    return take_bound(self, 0, value);
}
