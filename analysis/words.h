/* Values as people read them. The caller frees each result: plain text. */
#pragma once

#include "analysis/table/table.h"

/* With its unit, and no more digits than a glance takes in. Empty if it is unknown. */
char *words_of_value(struct value value);
char *words_of_amount(enum value_type type, double amount);

/* `load_balance` gives `Load balance`, and `time_s` gives `Time`. */
char *words_of_name(const char *name);

/* A message, starting with a capital unless it starts with a path. */
char *words_of_sentence(const char *message);

/* `0-3,8`, as --ranks takes them. The first keeps their order, and the second sorts them. */
void append_rank_ranges(GString *text, const int32_t *ranks, size_t count, size_t most_ranges);
char *words_of_ranks(int32_t *ranks, size_t count);
