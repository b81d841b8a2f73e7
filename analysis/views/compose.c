/* Compose functions, which change the values of a batch in place. */
#include "analysis/views/functions.h"
#include "analysis/views/stages.h"

#include <math.h>

struct composing {
    struct bursts bursts;
    struct bursts *input;
    const struct compose_function *function;
    const struct view_parameter *parameters;
    double unit_ns;
    double memory;
    VECTOR(double) stack;
    struct own_row own;
};

struct compose_function {
    struct function_traits traits;
    void (*change)(struct composing *self);
    struct bursts *(*reshape)(struct bursts *input, double parameter, int64_t duration_ns);
};

/* Defines a function by its result, in terms of `v`, `p`, `begin_ns` and `end_ns`. */
#define COMPOSE(name, result)                                                                      \
    static void name(struct composing *self)                                                       \
    {                                                                                              \
        G_GNUC_UNUSED const double p = self->parameters->values[0];                                \
        G_GNUC_UNUSED int64_t begin_ns = self->bursts.begin_ns;                                    \
        for (struct burst *at = self->bursts.at; at < self->bursts.end; begin_ns = at++->end_ns) { \
            G_GNUC_UNUSED const double v = at->value;                                              \
            G_GNUC_UNUSED const int64_t end_ns = at->end_ns;                                       \
            at->value = (result);                                                                  \
        }                                                                                          \
    }

/* The greatest values come first, and then the least. */
HOT_INLINE bool is_within(const struct composing *self, double value, bool has_greatest)
{
    const struct view_parameter *greatest = &self->parameters[0], *least = &self->parameters[1];
    for (size_t index = 0; index < MIN(greatest->count, least->count); index++) {
        if (value >= least->values[index] &&
            (value < greatest->values[index] || (has_greatest && value == greatest->values[index])))
            return true;
    }
    return false;
}

HOT_INLINE double push_or_pop(struct composing *self, double value)
{
    if (value != 0)
        *VECTOR_ADD(self->stack) = value;
    else if (self->stack.count)
        self->stack.count--;
    return self->stack.count ? self->stack.items[self->stack.count - 1] : 0;
}

/* The latest value is last in the stack. One that is not there gives one more than its size. */
static double recency(struct composing *self, double value, double size)
{
    size = floor(CLAMP(size, 0, MAX_LIST_VALUES));
    size_t count = self->stack.count, depth = 1;
    while (depth <= count && self->stack.items[count - depth] != value)
        depth++;
    bool is_known = depth <= count;
    if (count && (is_known || (double)count >= size)) {
        double *leaving = self->stack.items + (is_known ? count - depth : 0);
        memmove(leaving, leaving + 1,
                (size_t)(self->stack.items + --self->stack.count - leaving) * sizeof value);
    }
    if (size > 0)
        *VECTOR_ADD(self->stack) = value;
    return is_known ? (double)depth : size + 1;
}

static double translated(const struct view_parameter *pairs, double value)
{
    for (size_t index = 0; index + 1 < pairs->count; index += 2) {
        if (pairs->values[index] == value)
            return pairs->values[index + 1];
    }
    return value;
}

HOT_INLINE double change_from_last(struct composing *self, double value)
{
    double change = value - self->memory;
    self->memory = value;
    return change;
}

HOT_INLINE double quotient(double dividend, double divisor)
{
    return divisor != 0 ? dividend / divisor : 0;
}

static double finite_or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

/* Never below 0. The memory holds the base's logarithm. */
HOT_INLINE double logarithm_of(struct composing *self, double value, double base)
{
    if (UNLIKELY(self->memory == 0))
        self->memory = log(base);
    double result = value > 0 ? finite_or_zero(log(value) / self->memory) : 0;
    return result > 0 ? result : 0;
}

#define IN_UNITS(time_ns) ((double)(time_ns) / self->unit_ns)

/* clang-format off */
COMPOSE(sign, v != 0)
COMPOSE(no_sign, v == 0)
COMPOSE(modulo, fmod(v, p != 0 ? p : 1))
COMPOSE(modulo_from_one, fmod(v, p != 0 ? p : 1) + 1)
COMPOSE(divide, quotient(v, p))
COMPOSE(multiply, v * p)
COMPOSE(add, v + p)
COMPOSE(subtract, v - p)
COMPOSE(complement, p - v)
COMPOSE(invert, quotient(p, v))
COMPOSE(select_range, is_within(self, v, true) ? v : 0)
COMPOSE(select_open_range, is_within(self, v, false) ? v : 0)
COMPOSE(in_range, is_within(self, v, true))
COMPOSE(in_open_range, is_within(self, v, false))
COMPOSE(select_listed, parameter_lists(self->parameters, v) ? v : 0)
COMPOSE(is_listed, parameter_lists(self->parameters, v))
COMPOSE(round_down, floor(v))
COMPOSE(round_up, ceil(v))
COMPOSE(round_to_even, rint(v))
COMPOSE(absolute, fabs(v))
COMPOSE(stack_top, push_or_pop(self, v))
COMPOSE(listed_stack_top, push_or_pop(self, v) == p ? p : 0)
COMPOSE(nesting, self->memory += v != 0 ? 1 : -(self->memory > 0))
COMPOSE(recency_depth, v != 0 ? recency(self, v, p) : 0)
COMPOSE(enumerate, self->memory += v != 0)
COMPOSE(accumulate, self->memory += v)
COMPOSE(delta, change_from_last(self, v))
COMPOSE(burst_time, IN_UNITS(end_ns - begin_ns))
COMPOSE(per_burst_time, quotient(v, IN_UNITS(end_ns - begin_ns)))
COMPOSE(begin_time, IN_UNITS(begin_ns))
COMPOSE(end_time, IN_UNITS(end_ns))
COMPOSE(translate, translated(self->parameters, v))
COMPOSE(sine, sin(v))
COMPOSE(cosine, cos(v))
COMPOSE(arc_tangent, atan(v))
COMPOSE(root, sqrt(fabs(v)))
COMPOSE(logarithm, logarithm_of(self, v, p))
COMPOSE(power, finite_or_zero(pow(p, v)))
COMPOSE(ask_own, own_row_of_burst(&self->own, begin_ns, end_ns, v))
/* clang-format on */

static struct bursts *join(struct bursts *input, G_GNUC_UNUSED double unused, int64_t duration_ns)
{
    return join_bursts(input, duration_ns);
}

static const struct compose_function functions[] = {
    {{"As Is", MEANS_SAME}},
    {{"Sign"}, sign},
    {{"1-Sign"}, no_sign},
    {{"Mod", MEANS_NUMBER, {1}}, modulo},
    {{"Mod+1", MEANS_NUMBER, {1}}, modulo_from_one},
    {{"Div", MEANS_NUMBER, {1}}, divide},
    {{"Prod"}, multiply},
    {{"Add"}, add},
    {{"Subs"}, subtract},
    {{"Complement"}, complement},
    {{"Inverse Div", MEANS_NUMBER, {1}}, invert},
    {{"Select Range", MEANS_SAME, {1, 0}}, select_range},
    {{"Select Range [)", MEANS_SAME, {1, 0}}, select_open_range},
    {{"Is In Range", MEANS_NUMBER, {1, 0}}, in_range},
    {{"Is In Range [)", MEANS_NUMBER, {1, 0}}, in_open_range},
    {{"Is Equal", MEANS_SAME, {1}}, select_listed},
    {{"Is Equal (Sign)", MEANS_NUMBER, {1}}, is_listed},
    {{"Floor", MEANS_SAME}, round_down},
    {{"Ceil", MEANS_SAME}, round_up},
    {{"Round", MEANS_SAME}, round_to_even},
    {{"Abs", MEANS_SAME}, absolute},
    {{"Stacked Val", MEANS_SAME, {0}, true}, stack_top},
    {{"In Stacked Val", MEANS_NUMBER, {1}, true}, listed_stack_top},
    {{"Nesting level", .has_memory = true}, nesting},
    {{"LRU Depth", MEANS_NUMBER, {256}, true}, recency_depth},
    {{"Enumerate", .has_memory = true}, enumerate},
    {{"Accumulate", .has_memory = true}, accumulate},
    {{"Delta", .has_memory = true}, delta},
    {{"Burst Time"}, burst_time},
    {{"Divide by Burst Time"}, per_burst_time},
    {{"Begin Time"}, begin_time},
    {{"End Time"}, end_time},
    {{"Translate", MEANS_SAME}, translate},
    {{"sin"}, sine},
    {{"cos"}, cosine},
    {{"arc tan"}, arc_tangent},
    {{"sqrt (abs)"}, root},
    {{"log N", MEANS_NUMBER, {G_E}}, logarithm},
    {{"exp", MEANS_NUMBER, {G_E}}, power},
    {{"Join Bursts", MEANS_SAME, {0}, true}, .reshape = join},
    {{"Timer", MEANS_SAME, {1}, true}, .reshape = time_out_bursts},
};

const struct function_list compose_functions = FUNCTION_LIST(functions);

static const struct compose_function own = {{"", .has_memory = true}, ask_own};
const struct function_traits *const own_compose_function = &own.traits;

static void change_batch(struct composing *self)
{
    self->bursts.at = self->input->at;
    self->bursts.end = self->input->end;
    self->function->change(self);
}

static void refill(struct bursts *bursts)
{
    struct composing *self = (struct composing *)bursts;
    bursts_next_batch(self->input);
    change_batch(self);
}

static void release(struct bursts *bursts)
{
    struct composing *self = (struct composing *)bursts;
    bursts_close(self->input);
    own_row_close(&self->own);
    g_free(self->stack.items);
}

struct bursts *compose_bursts(struct window_worker *worker, const struct view_window *window,
                              const struct view_call *call, uint32_t object, struct bursts *input)
{
    const struct compose_function *function = (const struct compose_function *)call->function;
    if (function && function->reshape)
        return function->reshape(input, call->parameters->values[0], worker->windows->duration_ns);
    if (!function || !function->change)
        return input;
    struct composing *self = g_new(struct composing, 1);
    *self = (struct composing){{input->begin_ns, .refill = refill, .release = release},
                               input,
                               function,
                               call->parameters,
                               window->unit_ns};
    if (call->own)
        own_row_open(&self->own, worker, window, call, object);
    change_batch(self);
    return &self->bursts;
}
