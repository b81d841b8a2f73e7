/* A loop's row, in words. */
#pragma once

#include "analysis/cqa/results.h"

/* Such as `solve, heat.c:12-15`. The caller frees it. */
char *loop_title(const struct value *loop);

/* Lines of plain text, without the advice. Free them with g_strfreev(). */
GStrv loop_notes(const struct value *loop);

/* What the figures rest on. The caller frees it. */
char *loop_model_note(const struct value *loop);

/* One advice's gain and line, to go before its text. The caller frees it. */
char *advice_lead(const struct value *advice);

/* The loops with their advice, and with their instructions if the results have them. */
void results_write_report(const struct results *results, size_t most_loops, FILE *out);
