/* Writes one function's rows into the results. */
#pragma once

#include "analysis/cqa/advice.h"
#include "analysis/cqa/results.h"

struct row_source {
    struct results *results;
    struct surveyor *surveyor;
    const char *function; /* the name of the function's code */
    unsigned core_count;
    AdviceVector advice;
};

void rows_add_function(struct row_source *source, bool is_whole);
void rows_add_loop(struct row_source *source, uint32_t loop);
void rows_add_advice(struct row_source *source, uint32_t loop);

/* While the surveyor holds that loop's paths. */
void rows_add_paths(struct row_source *source, uint32_t loop);
void rows_add_block(struct row_source *source, uint32_t block);
void rows_add_instructions(struct row_source *source, uint32_t block);

/* For the two files of rows. */
void rows_end_with_loop(const struct row_source *source, struct table *table, uint32_t loop);
char *rows_instruction_text(const struct row_source *source, uint32_t index);
void append_units(GString *text, const struct units *units, uint64_t chosen);
