/* Operations that make one stream of two. */
#include "analysis/views/functions.h"
#include "analysis/views/stages.h"

#include <math.h>

struct deriving {
    struct burst_maker maker;
    struct bursts *left;
    struct bursts *right;
    double factors[2];
    bool is_started;
    bool is_left_new;
    double last_right;
    double memory;
};

struct deriving_function {
    struct function_traits traits;
    void (*refill)(struct bursts *bursts);
    bool is_per_burst;
};

/* A factor of 0.001 stands for a division by 1000, which rounds better. */
HOT_INLINE double scaled(double value, double factor)
{
    return LIKELY(factor == 1) ? value : fabs(factor) < 1 ? value / (1 / factor) : value * factor;
}

/* Parents whose bursts of no length fall on one instant go through them in step. */
HOT_INLINE int64_t step_both(struct deriving *self, int64_t begin_ns)
{
    self->is_left_new = !self->is_started || self->left->at->end_ns <= begin_ns;
    if (LIKELY(self->is_started)) {
        if (self->is_left_new)
            bursts_advance(self->left);
        if (self->right->at->end_ns <= begin_ns)
            bursts_advance(self->right);
    }
    self->is_started = true;
    return MIN(self->left->at->end_ns, self->right->at->end_ns);
}

/* Defines an operation by its result, in terms of `a` and `b`. */
#define OPERATION(name, result)                                                                    \
    HOT_INLINE struct burst make_##name(void *data, int64_t begin_ns)                              \
    {                                                                                              \
        struct deriving *self = data;                                                              \
        int64_t end_ns = step_both(self, begin_ns);                                                \
        double a = scaled(self->left->at->value, self->factors[0]);                                \
        double b = scaled(self->right->at->value, self->factors[1]);                               \
        return (struct burst){end_ns, (result)};                                                   \
    }                                                                                              \
    static void name(struct bursts *bursts)                                                        \
    {                                                                                              \
        bursts_make(bursts, make_##name);                                                          \
    }

HOT_INLINE bool has_dropped(struct deriving *self, double right)
{
    bool is_lower = right < self->last_right;
    self->last_right = right;
    return is_lower;
}

HOT_INLINE double unless_cleared(struct deriving *self, double left, double right)
{
    self->memory = has_dropped(self, right) || (self->memory != 0 && !self->is_left_new);
    return self->memory != 0 ? 0 : left;
}

HOT_INLINE double count_until_drop(struct deriving *self, double left, double right)
{
    return self->memory =
               has_dropped(self, right) ? 0 : self->memory + (self->is_left_new && left != 0);
}

/* clang-format off */
OPERATION(add, a + b)
OPERATION(multiply, a * b)
OPERATION(subtract, a - b)
OPERATION(divide, b != 0 ? a / b : 0)
OPERATION(greater, MAX(a, b))
OPERATION(lesser, MIN(a, b))
OPERATION(differ, a != b)
OPERATION(clear, unless_cleared(self, a, b))
OPERATION(enumerate, count_until_drop(self, a, b))
OPERATION(keep_on_cpu, b == self->memory ? a : NAN)
/* clang-format on */

struct gathered {
    int64_t end_ns;
    double sum;
    double greatest;
    double mean;
};

/* Over the bursts of the left parent that touch the right one's next. */
HOT_INLINE struct gathered gather(struct deriving *self, int64_t begin_ns)
{
    if (self->is_started)
        bursts_advance(self->right);
    self->is_started = true;
    struct bursts *left = self->left;
    struct gathered all = {self->right->at->end_ns};
    if (begin_ns >= self->maker.to_ns)
        return all;
    for (bursts_reach(left, begin_ns);; bursts_advance(left)) {
        double value = scaled(left->at->value, self->factors[0]);
        all.sum += value;
        all.greatest = MAX(all.greatest, value);
        all.mean +=
            value * (double)(MIN(left->at->end_ns, all.end_ns) - MAX(left->begin_ns, begin_ns));
        if (left->at->end_ns >= all.end_ns)
            break;
    }
    all.mean = all.end_ns > begin_ns ? all.mean / (double)(all.end_ns - begin_ns) : 0;
    return all;
}

#define GATHERING(member)                                                                          \
    HOT_INLINE struct burst make_##member(void *data, int64_t begin_ns)                            \
    {                                                                                              \
        struct gathered all = gather(data, begin_ns);                                              \
        return (struct burst){all.end_ns, all.member};                                             \
    }                                                                                              \
    static void gather_##member(struct bursts *bursts)                                             \
    {                                                                                              \
        bursts_make(bursts, make_##member);                                                        \
    }

GATHERING(sum)
GATHERING(greatest)
GATHERING(mean)

static const struct deriving_function operations[] = {
    {{"add"}, add},
    {{"product"}, multiply},
    {{"substract"}, subtract},
    {{"divide"}, divide},
    {{"maximum"}, greater},
    {{"minimum"}, lesser},
    {{"different"}, differ},
    {{"controlled: clear by", .has_memory = true}, clear},
    {{"controlled: enumerate", .has_memory = true}, enumerate},
    {{"controlled: add", .has_memory = true}, gather_sum, true},
    {{"controlled: maximum", .has_memory = true}, gather_greatest, true},
    {{"controlled: average", .has_memory = true}, gather_mean, true},
};

const struct function_list deriving_functions = FUNCTION_LIST(operations);

bool operation_is_per_burst(const struct function_traits *operation)
{
    return ((const struct deriving_function *)operation)->is_per_burst;
}

static void release(struct bursts *bursts)
{
    struct deriving *self = (struct deriving *)bursts;
    bursts_close(self->left);
    bursts_close(self->right);
}

static struct bursts *start(struct deriving parts, struct span span,
                            void (*refill)(struct bursts *))
{
    struct deriving *self = g_memdup2(&parts, sizeof parts);
    if (span.from_ns) {
        bursts_reach(self->left, span.from_ns);
        bursts_reach(self->right, span.from_ns);
    }
    span.from_ns = MAX(self->left->begin_ns, self->right->begin_ns);
    return bursts_start(&self->maker, span, refill, release);
}

struct bursts *derive_bursts(const struct view_window *window, struct bursts *left,
                             struct bursts *right, struct span span)
{
    return start((struct deriving){.left = left, right, {window->factors[0], window->factors[1]}},
                 span, ((const struct deriving_function *)window->operation.function)->refill);
}

struct bursts *bursts_on_cpu(struct bursts *values, struct bursts *cpus, uint32_t cpu,
                             struct span span)
{
    return start((struct deriving){.left = values, cpus, {1, 1}, .memory = cpu}, span, keep_on_cpu);
}
