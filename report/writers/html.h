/* What the parts of the page share. */
#pragma once

#include "report/document.h"

/* The format is markup. Each argument is escaped, so that it stays text, also in an attribute. */
PRINTF_LIKE(2, 3) void html_put(FILE *out, const char *format, ...);

extern const char *const tone_classes[];

void html_write_timeline(const struct block *block, FILE *out);
void html_write_matrix(const struct block *block, FILE *out);
void html_write_flame(const struct block *block, FILE *out);
void html_write_plot(const struct block *block, FILE *out);
