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

/* `words` start with the tool's name, and end with NULL. It loads while the caller goes on. */
MUST_USE struct llvm_tool *llvm_tool_start(const char *const *words, GError **error);

/* Gives it all its input, and waits for its end. */
struct tool_result llvm_tool_finish(struct llvm_tool *tool, const char *input, size_t input_bytes);
void llvm_tool_free(struct llvm_tool *tool);

typedef struct llvm_tool LlvmTool;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlvmTool, llvm_tool_free)

void tool_result_release(struct tool_result *result);

/* A descriptor of a file that lies only in memory, or -1. */
int memory_file(const void *bytes, size_t size_bytes);
