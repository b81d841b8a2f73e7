/* Tables and plain values in dictionaries, which travel to the viewer or are kept for reports. A
 * value that is missing, or is of another type, reads as zero or empty, so a bad one does no harm.
 */
#pragma once

#include "analysis/picture/layer.h"

void put_number(GVariantDict *values, const char *name, int64_t number);
void put_text(GVariantDict *values, const char *name, const char *text);
void put_bytes(GVariantDict *values, const char *name, const void *bytes, size_t size_bytes);
void put_table(GVariantDict *values, const char *name, const struct table *table);
void put_layer(GVariantDict *values, const char *name, const struct layer *layer);

/* `values` may be NULL. What they return lasts as long as it does. */
int64_t get_number(GVariant *values, const char *name);
const char *get_raw_text(GVariant *values, const char *name);

/* Empty unless it is valid UTF-8. */
const char *get_text(GVariant *values, const char *name);
const void *get_items(GVariant *values, const char *name, size_t item_bytes, size_t *count);

/* Both replace what was there. The table owns its texts. The layer only borrows its spots, so just
 * its legend is to be released. Its keys may lie past that. */
void get_table(GVariant *values, const char *name, struct table *table);
void get_layer(GVariant *values, const char *name, struct layer *layer);
