#include "analysis/code/callees.h"
#include "analysis/cqa/rows.h"
#include "merger/function_names.h"

#include <inttypes.h>
#include <math.h>

void rows_end_with_loop(const struct row_source *source, struct table *table, uint32_t loop)
{
    const struct graph *graph = source->surveyor->graph;
    table_add(table, table_keep_text(table, source->surveyor->reader->binary->name));
    table_add(table, loop == NOWHERE
                         ? (struct value){0}
                         : table_keep_address(
                               table, block_address(graph, graph->loops.items[loop].header)));
}

void append_units(GString *text, const struct units *units, uint64_t chosen)
{
    for (uint64_t left = chosen; left; left &= left - 1) {
        g_string_append(text, left == chosen ? "" : "/");
        g_string_append(text, units->names[__builtin_ctzll(left)]);
    }
}

char *rows_instruction_text(const struct row_source *source, uint32_t index)
{
    const struct surveyor *surveyor = source->surveyor;
    const struct instruction *instruction = &surveyor->graph->instructions.items[index];
    char text[LONGEST_INSTRUCTION_TEXT];
    if (!llvm_print(surveyor->reader->decoder->printer,
                    binary_bytes(surveyor->reader->binary, instruction->address, 1),
                    instruction->size_bytes, text))
        return g_strdup(instruction->name);
    const char *callee =
        instruction->flow == FLOW_CALL ? callee_symbol(surveyor->reader, instruction) : NULL;
    const char *distance = instruction->target == NO_ADDRESS ? NULL : strrchr(text, ' ');
    g_autofree char *name = callee ? readable_name(callee) : NULL;
    if (!distance)
        return name ? g_strdup_printf("%s <%s>", text, name) : g_strdup(text);
    return g_strdup_printf(name ? "%.*s 0x%" PRIx64 " <%s>" : "%.*s 0x%" PRIx64 "%s",
                           (int)(distance - text), text, instruction->target, name ? name : "");
}

void rows_add_function(struct row_source *source, bool is_whole)
{
    struct table *table = &source->results->tables[RESULT_FUNCTIONS];
    const struct graph *graph = source->surveyor->graph;
    int64_t undecoded_count = 0;
    for (size_t at = 0; at < graph->instructions.count; at++)
        undecoded_count += !graph->instructions.items[at].form;
    table_add(table, table_keep_text(table, source->function));
    table_add(table, table_keep_address(table, graph->routine->address));
    table_add(table,
              value_number(VALUE_BYTES, (int64_t)(graph->routine->end - graph->routine->address)));
    table_add(table, value_number(VALUE_COUNT, (int64_t)graph->instructions.count));
    table_add(table, value_number(VALUE_COUNT, undecoded_count));
    table_add(table, value_if(is_whole, VALUE_COUNT, (int64_t)graph->blocks.count));
    table_add(table, value_if(is_whole, VALUE_COUNT, (int64_t)graph->loops.count));
    table_add(table, table_keep_text(table, source->surveyor->reader->binary->name));
}

void rows_add_block(struct row_source *source, uint32_t block)
{
    struct table *table = &source->results->tables[RESULT_BLOCKS];
    const struct graph *graph = source->surveyor->graph;
    const struct block *record = &graph->blocks.items[block];
    const struct instruction *last = &graph->instructions.items[record->end - 1];
    g_autoptr(GString) successors = g_string_new(record->has_unknown_jump ? "?" : "");
    EACH_SUCCESSOR (next, graph, block)
        g_string_append_printf(successors, "%s0x%" PRIx64, successors->len ? " " : "",
                               block_address(graph, *next));
    table_add(table, table_keep_text(table, source->function));
    table_add(table, table_keep_address(table, block_address(graph, block)));
    table_add(table, table_keep_address(table, last->address + last->size_bytes));
    table_add(table, value_number(VALUE_COUNT, record->end - record->first));
    table_add(table, table_keep_text_if_any(table, successors->str));
    rows_end_with_loop(source, table, record->loop);
}

static struct value ports_of(struct table *table, const struct model *model,
                             const struct cost *cost)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const struct use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%s%s ", text->len ? ", " : "",
                               g_ascii_formatd(number, sizeof number, "%.2g", use->cycles));
        append_units(text, &model->units, use->units);
    }
    return table_keep_text_if_any(table, text->str);
}

void rows_add_instructions(struct row_source *source, uint32_t block)
{
    struct table *table = &source->results->tables[RESULT_INSTRUCTIONS];
    const struct surveyor *surveyor = source->surveyor;
    const struct block *record = &surveyor->graph->blocks.items[block];
    for (uint32_t at = record->first; at < record->end; at++) {
        const struct instruction *instruction = &surveyor->graph->instructions.items[at];
        const struct cost *cost = record->loop == NOWHERE
                                      ? &(struct cost){0}
                                      : &surveyor->model->costs.items[instruction->cost];
        struct source_line place = surveyor->sources->lines.items[at];
        g_autofree char *text = rows_instruction_text(source, at);
        g_autofree char *path = sources_path(surveyor->sources, place.file);
        table_add(table, table_keep_address(table, instruction->address));
        table_add(table, (struct value){0});
        table_add(table, table_keep_text(table, text));
        table_add(table, value_if(place.line, VALUE_ID, place.line));
        table_add(table, cost->is_known ? value_real(round(cost->latency * 100.0) / 100)
                                        : (struct value){0});
        table_add(table, value_text_if_any(surveyor->is_on_chain.items[at] ? "yes" : ""));
        table_add(table, ports_of(table, surveyor->model, cost));
        table_add(table, table_keep_text_if_any(table, path ? path : ""));
        table_add(table, value_number(VALUE_BYTES, instruction->size_bytes));
        table_add(table, table_keep_address(table, block_address(surveyor->graph, block)));
        rows_end_with_loop(source, table, record->loop);
    }
}
