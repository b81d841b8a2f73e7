/* Counts what one pass of a loop does, as it is written. */
#include "analysis/fortran/walk.h"

enum {
    MOST_MULTIPLIED_POWER = 64,
    MOST_COUNT = 1 << 28,
};

static void count_product(struct work *work, unsigned complex_count, uint32_t times)
{
    work->multiplies += times << complex_count;
    work->adds += complex_count == 2 ? 2 * times : 0;
}

static void count_floating(struct work *work, char symbol, struct operand left,
                           struct operand right)
{
    bool is_complex = left.type.base == TYPE_COMPLEX;
    unsigned complex_count = is_complex + (right.type.base == TYPE_COMPLEX);
    if (symbol == '+' || symbol == '-') {
        work->adds += 1 + (complex_count == 2);
    } else if (symbol == '*') {
        count_product(work, complex_count, 1);
    } else if (symbol == '/') {
        /* By way of the conjugate and the squared modulus. */
        if (right.type.base == TYPE_COMPLEX) {
            count_product(work, complex_count, 1);
            work->multiplies += 2;
            work->adds++;
        }
        work->divides += 1 + (complex_count > 0);
    } else if (right.literal && right.literal <= MOST_MULTIPLIED_POWER) {
        count_product(work, 2 * is_complex,
                      g_bit_storage(right.literal) + (uint32_t)__builtin_popcount(right.literal) -
                          2);
    } else {
        work->functions++;
    }
}

struct operand count_operation(struct walk *walk, char symbol, struct operand left,
                               struct operand right)
{
    struct operand result = {left.type, MAX(left.rank, right.rank),
                             left.has_vague_rank || right.has_vague_rank,
                             left.is_constant && right.is_constant};
    struct work *work = walk_work(walk, result.rank);
    bool is_left_floating = type_is_floating(left.type),
         is_right_floating = type_is_floating(right.type);
    if (left.type.base == TYPE_DERIVED || right.type.base == TYPE_DERIVED ||
        (!is_left_floating && !is_right_floating)) {
        if (left.type.base != TYPE_INTEGER || right.type.base != TYPE_INTEGER) {
            result.type = (struct type){0};
            work->is_partial = true;
        }
        result.type.kind = result.type.base ? MAX(left.type.kind, right.type.kind) : 0;
        return result;
    }
    result.type = !is_right_floating  ? left.type
                  : !is_left_floating ? right.type
                                      : (struct type){MAX(left.type.base, right.type.base),
                                                      left.type.kind && right.type.kind
                                                          ? MAX(left.type.kind, right.type.kind)
                                                          : 0};
    if (!result.is_constant) {
        count_floating(work, symbol, left, right);
        work->has_doubles |= result.type.kind != USUAL_KIND;
    }
    return result;
}

/* Statement functions that use each other can count very far. */
void work_add(struct work *sum, const struct work *more)
{
    sum->adds = MIN(sum->adds + more->adds, MOST_COUNT);
    sum->multiplies = MIN(sum->multiplies + more->multiplies, MOST_COUNT);
    sum->divides = MIN(sum->divides + more->divides, MOST_COUNT);
    sum->functions = MIN(sum->functions + more->functions, MOST_COUNT);
    sum->has_doubles |= more->has_doubles;
    sum->is_partial |= more->is_partial;
}

/* How often the loop has so far written the names in its subscripts. */
static uint64_t subscript_writes(const struct walk *walk, const struct reference *reference)
{
    uint64_t count = 0;
    const char *at = reference->text;
    for (take_name(&at); at < reference->end;) {
        bool is_component = at[-1] == '%';
        struct name name = take_name(&at);
        const struct int_map_entry *writes =
            name.length && !is_component
                ? int_map_find(&walk->writes, hash_pair(reference->loop, name.hash))
                : NULL;
        count += writes ? (uint64_t)writes->first : 0;
        at += !name.length;
    }
    return count;
}

void work_commit(struct walk *walk, uint32_t array)
{
    struct node *nodes = walk->source->nodes.items;
    if (array != NO_NODE)
        work_add(nodes[array].work, &walk->for_each);
    if (walk->loop != NO_NODE)
        work_add(nodes[walk->loop].work, &walk->once);
    for (size_t at = 0; at < walk->references.count; at++) {
        struct reference reference = walk->references.items[at];
        if (reference.is_section && walk->loop != NO_NODE)
            nodes[walk->loop].work->is_partial = true;
        if ((reference.loop = reference.is_section ? array : walk->loop) == NO_NODE)
            continue;
        uint64_t element = hash_bytes(reference.text, (size_t)(reference.end - reference.text),
                                      subscript_writes(walk, &reference));
        struct int_map_entry *touched =
            int_map_get(&walk->touched, hash_pair(reference.loop, element));
        bool is_new = reference.is_store ? !touched->second++ : !touched->first;
        touched->first = true;
        if (!is_new)
            continue;
        struct work *work = nodes[reference.loop].work;
        work->loads += !reference.is_store;
        work->stores += reference.is_store;
        work->bytes += reference.size_bytes;
        *VECTOR_ADD(walk->counted) = reference;
    }
}

/* The same for neighbours, such as u(i-1,j) and u(i,j+1). */
static uint64_t stream_of(const struct reference *reference)
{
    uint64_t hash = reference->is_store;
    for (const char *at = reference->text; at < reference->end; at++) {
        const char *digits = at + (*at == '+' || *at == '-'), *after = digits;
        take_number(&after);
        bool is_offset = after > digits && (digits > at ? strchr(",):", *after) != NULL
                                                        : *after == ':' && !is_in_name(at[-1]));
        if (is_offset)
            at = after - 1;
        else
            hash = hash_letter(hash, *at);
    }
    return hash;
}

void work_count_streams(struct walk *walk)
{
    int_map_clear(&walk->touched);
    for (size_t at = 0; at < walk->counted.count; at++) {
        const struct reference *reference = &walk->counted.items[at];
        if ((reference->is_section || subscript_writes(walk, reference)) &&
            !int_map_get(&walk->touched, hash_pair(reference->loop, stream_of(reference)))->first++)
            walk->source->nodes.items[reference->loop].work->stream_bytes += reference->size_bytes;
    }
}
