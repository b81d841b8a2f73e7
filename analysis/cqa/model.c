#include "analysis/cqa/model.h"

static void add_question(struct model *model, const struct instruction *instruction,
                         const char *text)
{
    *VECTOR_ADD(model->asked) = *instruction;
    g_ptr_array_add(model->asked_texts, g_strdup(text));
}

static void ask_typical(struct model *model, enum typical which, unsigned element_bits)
{
    static const uint8_t operations[TYPICALS] = {OP_ADD,  OP_MULTIPLY, OP_FUSED, OP_DIVIDE,
                                                 OP_ROOT, OP_EXTREME,  OP_ADD,   OP_SHUFFLE,
                                                 OP_MOVE, OP_MOVE};
    unsigned bits = model->core->vector_bits;
    g_autoptr(GString) text = g_string_new(NULL);
    probe_append(text, model->machine == MACHINE_ARM64 ? probes[which].arm : probes[which].x86,
                 (struct probe_shape){model->machine, bits, element_bits});
    g_autofree char *name = g_strndup(text->str, strcspn(text->str, " "));
    add_question(model,
                 &(struct instruction){.name = g_intern_string(name),
                                       .operation = operations[which],
                                       .element_bits = (uint8_t)element_bits,
                                       .lanes = (uint8_t)(bits / element_bits),
                                       .access_bytes = (uint16_t)(bits / 8),
                                       .loads = which == TYPICAL_LOAD,
                                       .stores = which == TYPICAL_STORE,
                                       .is_float = which != TYPICAL_INTEGER,
                                       .in_vectors = true},
                 text->str);
}

/* The tables give only the sum of a load and an operation. These pairs tell the load's part. */
static const char *const load_pairs[LOAD_CLASSES][2] = {
    {"add %ebx, %ecx", "add (%eax), %ecx"},
    {"vmulsd %xmm1, %xmm2, %xmm2", "vmulsd (%eax), %xmm2, %xmm2"},
    {"vmulpd %xmm1, %xmm2, %xmm2", "vmulpd (%eax), %xmm2, %xmm2"},
    {"vmulpd %ymm1, %ymm2, %ymm2", "vmulpd (%eax), %ymm2, %ymm2"},
};

enum {
    FIRST_LOAD_PAIR = 2 * TYPICALS,
};

static float latency_or(const struct model *model, const char *key, float otherwise)
{
    float latency = figures_get(model->figures, key).latency;
    return latency < 0 ? otherwise : latency;
}

static char *describe(struct core_choice choice, bool is_calibrated)
{
    const struct core *core = choice.core;
    GString *text = g_string_new(core->title);
    if (choice.is_nearest)
        g_string_append(text, ", borrowed for a CPU that has no model");
    if (core->borrowed_from)
        g_string_append_printf(text, ", with tables borrowed from %s", core->borrowed_from);
    if (!(core->traits & CORE_IS_CHECKED) || choice.is_nearest)
        g_string_append(text, ", not checked on hardware");
    else
        g_string_append(text, ", checked on hardware");
    if (is_calibrated)
        g_string_append(text, ", calibrated here");
    return g_string_free(text, false);
}

bool model_start(struct model *model, struct core_choice choice, enum machine machine,
                 GError **error)
{
    model->core = choice.core;
    model->machine = machine;
    model->figures = figures_new();
    model->asked_texts = g_ptr_array_new_with_free_func(g_free);
    for (const struct figure *figure = choice.core->figures; figure && figure->key; figure++)
        figures_set(model->figures, *figure);
    g_autofree char *path = figures_path(choice.core);
    model->trust = describe(choice, g_file_test(path, G_FILE_TEST_IS_REGULAR));
    if (!figures_read(model->figures, path, error) ||
        !(model->first_tool = costs_start_tool(choice.core, machine, error)) ||
        !(model->printer = llvm_printer_new(machine, error)))
        return false;
    model->forward_latency[0] = latency_or(model, "forward.i", 4);
    model->forward_latency[1] = latency_or(model, "forward.v", 6);
    model->failed_forward_latency = latency_or(model, "forward.failed", 15);
    model->scaled_load_latency =
        MAX(latency_or(model, "load.scaled", 0) - latency_or(model, "load.i", 4), 0);
    model->accumulate_latency = latency_or(model, "accumulate", -1);

    for (unsigned index = 0; index < 2 * TYPICALS; index++)
        ask_typical(model, index / 2, index % 2 ? 64 : 32);
    for (unsigned index = 0; machine != MACHINE_ARM64 && index < 2 * LOAD_CLASSES; index++)
        add_question(model, &(struct instruction){.name = ""}, load_pairs[index / 2][index % 2]);
    return true;
}

void model_release(struct model *model)
{
    g_clear_pointer(&model->printer, llvm_printer_free);
    g_clear_pointer(&model->first_tool, llvm_tool_free);
    g_clear_pointer(&model->figures, g_hash_table_unref);
    g_clear_pointer(&model->asked_texts, g_ptr_array_unref);
    int_map_release(&model->cost_by_form);
    g_free(model->costs.items);
    g_free(model->asked.items);
    g_free(model->trust);
}

void model_ask(struct model *model, struct instruction *instruction, const struct binary *binary)
{
    struct int_map_entry *known = int_map_get(&model->cost_by_form, instruction->form);
    if (!known->first) {
        char text[LONGEST_INSTRUCTION_TEXT];
        bool is_listed = instruction->operation != OP_OPAQUE &&
                         llvm_print(model->printer, binary_bytes(binary, instruction->address, 1),
                                    instruction->size_bytes, text);
        known->first = (int64_t)(model->costs.count + model->asked.count);
        add_question(model, instruction, is_listed ? text : "");
    }
    instruction->cost = (uint32_t)known->first;
}

bool model_answer(struct model *model, GError **error)
{
    size_t first = model->costs.count, count = model->asked.count;
    if (!model->cost_by_form.count || !count)
        return true;
    VECTOR_RESERVE(model->costs, first + count);
    struct cost *costs = model->costs.items;
    g_autoptr(LlvmTool) tool = model->first_tool
                                   ? g_steal_pointer(&model->first_tool)
                                   : costs_start_tool(model->core, model->machine, error);
    if (!tool || !costs_look_up(tool, model->machine, (char **)model->asked_texts->pdata, count,
                                &model->units, costs + first, error))
        return false;
    for (size_t index = 0; !first && model->machine != MACHINE_ARM64 && index < LOAD_CLASSES;
         index++)
        model->listed_load_latency[index] = costs[FIRST_LOAD_PAIR + 2 * index + 1].latency -
                                            costs[FIRST_LOAD_PAIR + 2 * index].latency;
    for (size_t index = 0; index < count; index++)
        model_correct(model, &model->asked.items[index], &costs[first + index]);
    model->costs.count += count;
    model->asked.count = 0;
    g_ptr_array_set_size(model->asked_texts, 0);
    return true;
}
