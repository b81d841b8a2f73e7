#include "analysis/check/mpi/spins.h"

#include "analysis/code/callees.h"
#include "analysis/machine/modules.h"

enum {
    RESULT_REGISTER = FIRST_INTEGER,
};

/* What a register holds, at a point of a block. */
enum content {
    FROM_BEFORE,
    THE_SAME_EACH_PASS,
    FROM_MEMORY,
};

/* A loop of MPI_Testany or MPI_Testsome may instead go on until nothing more completes. */
static bool is_poll(const char *symbol)
{
    return symbol && g_regex_match_simple("^p?mpi_(test(?!any|some)|im?probe|request_get_status)",
                                          symbol, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Whether it can make the next pass differ from this one. */
static bool makes_progress(const struct instruction *instruction, const bool *is_written,
                           enum content *contents)
{
    uint8_t inputs[MOST_READS + 2] = {0};
    memcpy(inputs, instruction->reads, MOST_READS);
    if (instruction->place.base)
        register_list_add(inputs, sizeof inputs, instruction->place.base);
    if (instruction->place.index)
        register_list_add(inputs, sizeof inputs, instruction->place.index);
    enum content result = instruction->loads ? FROM_MEMORY : THE_SAME_EACH_PASS;
    EACH_REGISTER (input, inputs) {
        if (*input < FLAGS && is_written[*input] && contents[*input] == FROM_BEFORE)
            return true;
        result = MAX(result, contents[*input]);
    }
    EACH_REGISTER (output, instruction->writes)
        contents[*output] = result;
    return instruction->operation == OP_OPAQUE || (instruction->stores && result == FROM_MEMORY);
}

static bool loop_only_spins(const struct graph *graph, uint32_t loop, struct code_reader *reader)
{
    const struct instruction *all = graph->instructions.items;
    bool is_written[REGISTERS] = {0};
    EACH_MEMBER (block, graph, loop) {
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++) {
            EACH_REGISTER (output, all[at].writes)
                is_written[*output] |= all[at].flow != FLOW_CALL;
        }
    }
    EACH_MEMBER (block, graph, loop) {
        enum content contents[REGISTERS] = {0};
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++) {
            if (all[at].flow != FLOW_CALL ? makes_progress(&all[at], is_written, contents)
                                          : !is_poll(callee_symbol(reader, &all[at])))
                return false;
            if (all[at].flow == FLOW_CALL)
                contents[RESULT_REGISTER] = THE_SAME_EACH_PASS;
        }
    }
    return true;
}

static bool address_only_spins(const struct binary *binary, uint64_t return_address)
{
    CLEANUP(decoder_release) struct decoder decoder = {0};
    CLEANUP(graph_release) struct graph graph = {0};
    struct code_reader reader = {binary, &decoder};
    const struct routine *routine = binary_routine(binary, return_address - 1);
    uint32_t next = routine && decoder_start(&decoder, binary->machine, 128, NULL) &&
                            graph_build(&graph, &reader, routine)
                        ? graph_instruction_at(&graph, return_address)
                        : NOWHERE;
    uint32_t loop =
        next == NOWHERE ? NOWHERE : graph.blocks.items[graph_block_of(&graph, next - 1)].loop;
    bool spins = loop != NOWHERE && loop_only_spins(&graph, loop, &reader);
    int_map_release(&reader.endings);
    return spins;
}

bool site_only_spins(const struct timeline *timeline, uint32_t site)
{
    struct timeline_place place =
        timeline_place(timeline, timeline_frame(timeline, timeline->sites[site].frame).place);
    const char *path = timeline_text(timeline, place.module);
    CLEANUP(binary_release) struct binary binary = {0};
    return place.module_offset &&
           module_file_open_recorded(&binary.file, path, module_build_id(timeline, path),
                                     timeline->header.start_unix_ns, NULL) &&
           binary_read(&binary, path, NULL) && address_only_spins(&binary, place.module_offset);
}
