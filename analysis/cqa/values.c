/* Finds counters and strides by working a few passes through on made-up numbers. Sums and products
 * are done in earnest, and anything else gives a hash of its inputs. So two pointers meet only if
 * the code itself derives one from the other. */
#include "analysis/cqa/pass.h"

enum {
    PASSES = 4, /* the first is often unlike the rest */
    LEADING_BLOCKS = 8,
    LEADING_INSTRUCTIONS = 128,
    ALIGNMENT_BYTES = 64,
    STACK_REACH_BYTES = 1 << 22,
};

struct state {
    enum machine machine;
    struct int_map *memory;
    uint64_t registers[REGISTERS];
    uint64_t call_count;
};

struct outcome {
    uint64_t address;
    uint64_t result;
    uint64_t key;
};

static uint64_t mix(uint64_t one, uint64_t other)
{
    uint64_t mixed = hash_top_bits(one + 0x632be59bd9b4e019) + other;
    mixed = hash_top_bits(mixed ^ mixed >> 29);
    return (mixed ^ mixed >> 32) * ALIGNMENT_BYTES;
}

static uint64_t value_of(const struct state *state, const struct sum *sum)
{
    const uint64_t *registers = state->registers;
    return registers[sum->base] + (uint64_t)sum->constant +
           registers[sum->index] * (uint64_t)sum->scale *
               (sum->factor ? registers[sum->factor] : 1);
}

/* Of the rest, each convention keeps some; a vector that is lost is loaded again anyway. */
static void forget_over_call(struct state *state)
{
    static const uint32_t lost_integers[MACHINES] = {0x0fc7, 0x0007, 0x7ffff};
    state->call_count++;
    for (unsigned id = 0; id < 32; id++) {
        if (lost_integers[state->machine] >> id & 1)
            state->registers[FIRST_INTEGER + id] = mix(state->call_count, id);
    }
    state->registers[FIRST_VECTOR] = state->registers[FIRST_X87] = mix(state->call_count, 32);
}

static struct outcome execute(struct state *state, const struct instruction *instruction)
{
    uint64_t *registers = state->registers;
    struct outcome outcome = {value_of(state, &instruction->place), instruction->address};
    uint64_t stepped = value_of(state, &instruction->step),
             slot = outcome.address & ~(UINT64_C(1) << 63);
    x87_begin(registers, instruction);
    if (instruction->loads) {
        const struct int_map_entry *stored = int_map_find(state->memory, slot);
        registers[LOADED] = stored ? (uint64_t)stored->first : mix(outcome.address, 1);
        outcome.result = mix(outcome.result, registers[LOADED]);
    }
    outcome.key = registers[instruction->key_input];
    EACH_REGISTER (read, instruction->reads)
        outcome.result = instruction->has_sum ? 0 : mix(outcome.result, registers[*read]);
    if (instruction->has_sum)
        outcome.result = value_of(state, &instruction->value);
    if (instruction->stores)
        int_map_get(state->memory, slot)->first = (int64_t)outcome.result;
    EACH_REGISTER (written, instruction->writes) {
        if (instruction->operation != OP_SWAP)
            registers[*written] =
                written == instruction->writes ? outcome.result : mix(outcome.result, *written);
    }
    if (instruction->step.base)
        registers[instruction->step.base] = stepped;
    if (instruction->flow == FLOW_CALL)
        forget_over_call(state);
    x87_end(registers, instruction);
    return outcome;
}

/* Clang finds the length of an SVE vector with these, from a number that is known. */
static void execute_exactly(struct state *state, const struct instruction *instruction)
{
    uint64_t input = state->registers[instruction->reads[0]],
             constant = (uint64_t)instruction->value.constant;
    execute(state, instruction);
    if (!instruction->has_constant || !instruction->writes[0] || instruction->in_vectors ||
        state->machine != MACHINE_ARM64 || instruction->reads[1] || input > LONGEST_KNOWN_STRIDE)
        return;
    if (g_str_equal(instruction->name, "lsr"))
        state->registers[instruction->writes[0]] = input >> constant % 64;
    else if (g_str_equal(instruction->name, "and"))
        state->registers[instruction->writes[0]] = input & constant;
}

/* The code that must come before the loop may say how its pointers are related. */
static void execute_lead(struct state *state, const struct graph *graph, uint32_t header)
{
    uint32_t lead[LEADING_BLOCKS], count = 0;
    for (uint32_t block = graph->blocks.items[header].entrance;
         block != NOWHERE && count < LEADING_BLOCKS; block = graph->blocks.items[block].entrance) {
        uint32_t loop = graph->blocks.items[block].loop;
        if (loop != NOWHERE && !loop_holds(graph, loop, header))
            break;
        lead[count++] = block;
        const struct block *record = &graph->blocks.items[block];
        if ((loop != NOWHERE && graph->loops.items[loop].header == block) ||
            record->end - record->first > LEADING_INSTRUCTIONS)
            break;
    }
    while (count--) {
        const struct block *block = &graph->blocks.items[lead[count]];
        for (uint32_t at = block->end - MIN(block->end - block->first, LEADING_INSTRUCTIONS);
             at < block->end; at++)
            execute_exactly(state, &graph->instructions.items[at]);
    }
}

static bool is_near(uint64_t address, uint64_t base)
{
    return address - base + STACK_REACH_BYTES < 2 * (uint64_t)STACK_REACH_BYTES;
}

static bool is_even(uint64_t first, uint64_t second, uint64_t third)
{
    return second - first == third - second;
}

static uint64_t stream_key(const struct step *step, bool of_place)
{
    uint64_t length = (uint64_t)ABS(step->stride_bytes);
    uint64_t stream = mix((uint64_t)step->stride_bytes,
                          (step->address + STACK_REACH_BYTES / 2) / STACK_REACH_BYTES);
    return (of_place ? mix(stream, step->address % length) + 1 : stream) / 2 + of_place;
}

/* An unrolled loop walks an array in long strides, with several accesses that fill them. */
static void find_unit_strides(struct pass *pass)
{
    int_map_clear(&pass->streams);
    for (int is_judging = 0; is_judging < 2; is_judging++) {
        EACH_STEP (step, pass) {
            if (step->access != ACCESS_STRIDED || step->stride_bytes < -LONGEST_KNOWN_STRIDE ||
                step->stride_bytes > LONGEST_KNOWN_STRIDE)
                continue;
            bool is_new =
                !is_judging && !int_map_get(&pass->streams, stream_key(step, true))->first++;
            int64_t *covered_bytes = &int_map_get(&pass->streams, stream_key(step, false))->second;
            unsigned size_bytes = step->instruction->access_bytes;
            if (size_bytes == LONG_DOUBLE_BYTES)
                size_bytes = pass->model->machine == MACHINE_X86 ? 12 : 16;
            *covered_bytes += is_new ? size_bytes : 0;
            if (is_judging && *covered_bytes >= ABS(step->stride_bytes))
                step->access = ACCESS_UNIT;
        }
    }
}

void pass_follow_values(struct pass *pass, const struct graph *graph, uint32_t header)
{
    enum machine machine = pass->model->machine;
    struct state state = {machine, &pass->memory};
    int_map_clear(&pass->memory);
    for (unsigned number = FIRST_INTEGER; number < REGISTERS; number++)
        state.registers[number] = mix(number, 0);
    execute_lead(&state, graph, header);
    uint64_t stack = state.registers[stack_pointer(machine)];
    uint64_t frame =
        graph_has_frame_pointer(graph, machine) ? state.registers[frame_pointer(machine)] : stack;

    g_autofree struct outcome *outcomes = g_new(struct outcome, PASSES * pass->steps.count);
    for (size_t number = 0; number < PASSES; number++) {
        for (size_t index = 0; index < pass->steps.count; index++)
            outcomes[PASSES * index + number] =
                execute(&state, pass->steps.items[index].instruction);
    }
    EACH_STEP (step, pass) {
        const struct outcome *seen = outcomes + PASSES * (step - pass->steps.items) + 1;
        step->address = seen->address;
        step->stride_bytes = (int64_t)(seen[1].address - seen->address);
        step->is_counter = is_even(seen->result, seen[1].result, seen[2].result);
        step->has_fixed_key = seen->key == seen[1].key;
        if (!instruction_accesses(step->instruction))
            step->access = ACCESS_NONE;
        else if (step->instruction->is_gather ||
                 !is_even(seen->address, seen[1].address, seen[2].address))
            step->access = ACCESS_INDIRECT;
        else if (step->stride_bytes)
            step->access = ACCESS_STRIDED;
        else
            step->access = is_near(step->address, stack) || is_near(step->address, frame)
                               ? ACCESS_STACK
                               : ACCESS_FIXED;
    }
    find_unit_strides(pass);
}
