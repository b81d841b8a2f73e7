/* Analyses each input as an ELF file. The models last, so that few inputs start llvm-mca. */
#include "analysis/code/llvm.h"
#include "analysis/cqa/request.h"
#include "merger/module_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static struct cqa_request request = {.tables = RESULT_BIT(RESULT_TABLES) - 1, .core_count = 2};
    static struct analyser *analyser;
    if (!analyser) {
        request.core = core_of_host();
        analyser = analyser_new(&request);
    }
    CLEANUP(module_file_release) struct module_file file = {0};
    CLEANUP(results_release) struct results results;
    results_init(&results);
    if (module_file_open(&file, "input", memory_file(bytes, size_bytes), NULL) &&
        !analyse_module(analyser, &file, "input", &results, NULL))
        return -1;
    return 0;
}
