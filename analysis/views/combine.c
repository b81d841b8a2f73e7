/* Functions that make one row of many. A change of one child costs the logarithm of their number:
 * a heap finds it, and a tree over the children's values gives the result. */
#include "analysis/views/functions.h"
#include "analysis/views/stages.h"
#include "analysis/waits/time_heap.h"

#include <math.h>

enum folding {
    FOLD_NONE,
    FOLD_SUM,
    FOLD_LISTED_SUM,
    FOLD_GREATEST,
    FOLD_LEAST,
    FOLD_COMMON, /* the value that all have, or 0 */
    FOLD_TALLY,
    FOLD_LATEST, /* notes the child that last had a number */
    FOLD_ACTIVE,
};

struct child {
    struct bursts *bursts;
    uint64_t turn; /* when it last changed */
    double weight;
};

struct combining {
    struct burst_maker maker;
    const struct combining_function *function;
    const struct view_parameter *parameters;
    struct child *children;
    size_t count;
    size_t row_count;
    double (*give)(struct combining *self);
    struct time_heap heap;
    bool is_started;
    double *tree; /* the root is at 1, and the children's values follow from `count` on */
    uint64_t turns;
    size_t latest;
    struct int_map tally; /* of the children, by the bits of their value */
    double mode;
};

struct combining_function {
    struct function_traits traits;
    enum folding fold;
    double (*give)(struct combining *self);
};

HOT_INLINE double folded(enum folding fold, double left, double right)
{
    return fold <= FOLD_LISTED_SUM ? left + right
           : fold == FOLD_GREATEST ? MAX(left, right)
           : fold == FOLD_LEAST    ? MIN(left, right)
           : left == right         ? left
                                   : 0;
}

static struct int_map_entry *tally_of(struct combining *self, double value)
{
    uint64_t bits;
    value = isnan(value) ? 0 : value + 0.0; /* one key for both zeros */
    memcpy(&bits, &value, sizeof bits);
    return int_map_get(&self->tally, bits);
}

static void move_tally(struct combining *self, double from, double to)
{
    tally_of(self, to)->first++;
    struct int_map_entry *left = tally_of(self, from);
    if (!--left->first)
        int_map_remove(&self->tally, left);
}

HOT_INLINE void set_value(struct combining *self, size_t child, double value)
{
    enum folding fold = self->function->fold;
    double *tree = self->tree;
    size_t at = self->count + child;
    value = fold == FOLD_LISTED_SUM ? value * self->children[child].weight : value;
    if (fold == FOLD_TALLY)
        move_tally(self, tree[at], value);
    tree[at] = value;
    for (; at > 1 && fold >= FOLD_SUM && fold <= FOLD_COMMON; at /= 2)
        tree[at / 2] = value = folded(fold, value, tree[at ^ 1]);
}

/* Of children that change at one instant, the last is the one whose burst began last. But a
 * thread that takes a CPU comes after the one that ends with 0 there. */
HOT_INLINE void note_latest(struct combining *self, size_t child, uint64_t *latest_turn)
{
    double value = self->tree[self->count + child];
    uint64_t turn = self->children[child].turn |
                    (uint64_t)(self->function->fold == FOLD_ACTIVE && value != 0) << 63;
    self->children[child].turn = ++self->turns;
    if (turn >= *latest_turn && !isnan(value)) {
        *latest_turn = turn;
        self->latest = child;
    }
}

HOT_INLINE struct burst make_burst(void *data, int64_t begin_ns)
{
    struct combining *self = data;
    uint64_t latest_turn = 0;
    for (size_t steps = 0;
         self->is_started && steps < self->count && self->heap.items[0].time_ns <= begin_ns;
         steps++) {
        size_t child = self->heap.items[0].what;
        struct bursts *bursts = self->children[child].bursts;
        bursts_advance(bursts);
        time_heap_replace_first(&self->heap, (struct timed){bursts->at->end_ns, child});
        set_value(self, child, bursts->at->value);
        if (self->function->fold >= FOLD_LATEST)
            note_latest(self, child, &latest_turn);
    }
    self->is_started = true;
    return self->count ? (struct burst){self->heap.items[0].time_ns, self->give(self)}
                       : (struct burst){self->maker.to_ns, 0};
}

static void refill(struct bursts *bursts)
{
    bursts_make(bursts, make_burst);
}

static void release(struct bursts *bursts)
{
    struct combining *self = (struct combining *)bursts;
    for (size_t child = 0; child < self->count; child++)
        bursts_close(self->children[child].bursts);
    g_free(self->children);
    g_free(self->heap.items);
    g_free(self->tree);
    int_map_release(&self->tally);
}

static double root(struct combining *self)
{
    return self->tree[1];
}

bool combines_in_groups(const struct view_call *call)
{
    enum folding fold = ((const struct combining_function *)call->function)->fold;
    return fold >= FOLD_SUM && fold <= FOLD_COMMON && fold != FOLD_LISTED_SUM;
}

struct bursts *combine_bursts(const struct view_call *call, struct bursts **children, size_t count,
                              size_t row_count, struct span span)
{
    struct combining *self = g_new0(struct combining, 1);
    self->function = (const struct combining_function *)call->function;
    self->parameters = call->parameters;
    self->children = g_new0(struct child, count);
    self->count = count;
    self->row_count = row_count;
    self->give = row_count ? self->function->give : root;
    self->tree = g_new0(double, 2 * count);
    if (self->function->fold == FOLD_TALLY)
        tally_of(self, 0)->first = (int64_t)count;
    for (size_t index = 0; index < call->parameters->count; index++) {
        double listed = call->parameters->values[index];
        if (listed >= 0 && listed < (double)count)
            self->children[(size_t)listed].weight++;
    }
    int64_t begin_ns = 0;
    for (size_t child = 0; child < count; child++) {
        struct bursts *bursts = self->children[child].bursts = children[child];
        if (span.from_ns)
            bursts_reach(bursts, span.from_ns);
        begin_ns = MAX(begin_ns, bursts->begin_ns);
        time_heap_push(&self->heap, (struct timed){bursts->at->end_ns, child});
        set_value(self, child, bursts->at->value);
        self->children[child].turn = ++self->turns;
        self->latest = isnan(self->tree[count + self->latest]) ? child : self->latest;
    }
    return bursts_start(&self->maker, (struct span){begin_ns, span.to_ns}, refill, release);
}

static double is_positive(struct combining *self)
{
    return self->tree[1] > 0;
}

static double mean(struct combining *self)
{
    return self->tree[1] / (double)self->row_count;
}

static double root_or_zero(struct combining *self)
{
    return MAX(self->tree[1], 0);
}

static double listed_root(struct combining *self)
{
    return parameter_lists(self->parameters, self->tree[1]) ? self->tree[1] : 0;
}

static double is_root_listed(struct combining *self)
{
    return listed_root(self) != 0;
}

static double chosen_child(struct combining *self)
{
    double place = self->parameters->values[0];
    return place >= 1 && place <= (double)self->count ? self->tree[self->count + (size_t)place - 1]
                                                      : 0;
}

/* Of equally frequent values, the one that gets there first as the children are counted. */
static double most_frequent(struct combining *self)
{
    struct int_map_entry *leader = tally_of(self, self->mode);
    if (2 * (size_t)leader->first > self->count)
        return self->mode;
    if (!leader->first)
        int_map_remove(&self->tally, leader);
    const double *values = self->tree + self->count;
    int64_t most = 0;
    for (size_t child = 0; child < self->count; child++) {
        struct int_map_entry *entry = tally_of(self, values[child]);
        if (++entry->second > most) {
            most = entry->second;
            self->mode = values[child];
        }
        entry->second = entry->second == entry->first ? 0 : entry->second;
    }
    return self->mode;
}

static double latest(struct combining *self)
{
    double value = self->tree[self->count + self->latest];
    return isnan(value) ? 0 : value;
}

static double latest_sign(struct combining *self)
{
    return latest(self) != 0;
}

static double is_latest_listed(struct combining *self)
{
    return parameter_lists(self->parameters, latest(self));
}

static double listed_latest(struct combining *self)
{
    return is_latest_listed(self) != 0 ? latest(self) : 0;
}

static const struct combining_function of_rows[] = {
    {{"Adding"}, FOLD_SUM, root},
    {{"AddingSign"}, FOLD_SUM, is_positive},
    {{"Adding Sign"}, FOLD_SUM, is_positive},
    {{"Average"}, FOLD_SUM, mean},
    {{"Add Tasks"}, FOLD_LISTED_SUM, root},
    {{"Maximum", MEANS_SAME}, FOLD_GREATEST, root_or_zero},
    {{"Minimum", MEANS_SAME}, FOLD_LEAST, root},
    {{"Activity", MEANS_NUMBER, {1}}, FOLD_COMMON, listed_root},
    {{"In Activity", MEANS_NUMBER, {1}}, FOLD_COMMON, is_root_listed},
    {{"Mode", MEANS_SAME}, FOLD_TALLY, most_frequent},
    {{"Thread i", MEANS_SAME, {1}}, FOLD_NONE, chosen_child},
    {{"Changed value", MEANS_SAME, {0}, true}, FOLD_LATEST, latest},
};

static const struct combining_function of_threads_on_cpu[] = {
    {{"Active Thd", MEANS_SAME, {0}, true}, FOLD_ACTIVE, latest},
    {{"Active Thd Sign", MEANS_NUMBER, {0}, true}, FOLD_ACTIVE, latest_sign},
    {{"Active Thd Val", MEANS_SAME, {1}, true}, FOLD_ACTIVE, listed_latest},
    {{"Active Thd Val Sign", MEANS_NUMBER, {1}, true}, FOLD_ACTIVE, is_latest_listed},
};

const struct function_list combining_functions = FUNCTION_LIST(of_rows);
const struct function_list cpu_functions = FUNCTION_LIST(of_threads_on_cpu);
