/* LLVM's disassembler, which is loaded when it is first needed, and its tools. */
#pragma once

#include "analysis/code/instruction.h"
#include "formats/error.h"

const char *llvm_triple(enum machine machine);

/* One thread at a time may use it. Release it with llvm_printer_free(). */
struct llvm_printer *llvm_printer_new(enum machine machine, GError **error);
void llvm_printer_free(struct llvm_printer *printer);

enum {
    LONGEST_INSTRUCTION_TEXT = 160,
};

/* As an assembler reads it, with a branch's target as a distance. False if LLVM does not know it.
 */
bool llvm_print(struct llvm_printer *printer, const uint8_t *bytes, size_t size_bytes,
                char text[LONGEST_INSTRUCTION_TEXT]);

struct tool_result {
    GBytes *output;
    char *complaints;
    bool has_succeeded;
};

/* `words` start with the tool's name, and end with NULL. It fails only if the tool cannot be
 * started. `result` starts zeroed, and needs tool_result_release() either way. */
MUST_USE bool llvm_run(const char *const *words, const char *input, size_t input_bytes,
                       struct tool_result *result, GError **error);
void tool_result_release(struct tool_result *result);

/* A descriptor of a file that lies only in memory, or -1. */
int memory_file(const void *bytes, size_t size_bytes);
